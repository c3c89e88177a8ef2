// SPDX-License-Identifier: GPL-2.0-only
/* The helper through which other tests see our commands. */
#include <signal.h>

#include "kselftest_harness.h"
#include "lib/command.h"

TEST(keeps_output_errors_and_status_apart)
{
	struct command cmd = {};

	EXPECT_EQ(3, command_run(&cmd, "echo %s; echo two >&2; exit 3", "one"));
	EXPECT_STREQ("one\n", cmd.out);
	EXPECT_STREQ("two\n", cmd.err);
	command_free(&cmd);
}

TEST(reports_a_signal_as_a_shell_does)
{
	EXPECT_EQ(128 + SIGKILL, command_run(NULL, "kill -KILL $$"));
}

TEST_HARNESS_MAIN
