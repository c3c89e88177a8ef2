/* SPDX-License-Identifier: GPL-2.0-only */
/* Running ktracedump on a made-up trace. Include it after the harness. */
#ifndef KT_SELFTESTS_DUMP_H
#define KT_SELFTESTS_DUMP_H

#include "lib/abort.h"
#include "lib/command.h"
#include "lib/file/file.h"
#include "lib/synth.h"

/* Saves @source as t.kt, and closes it. */
static inline void dump_save(struct kt_source *source)
{
	remove("t.kt");
	if (kt_file_save(source, "t.kt"))
		test_abort("%s", kt_error());
	kt_source_close(source);
}

/* The output of a shell line, which must succeed. It lasts until the next call. */
static inline const char *dump_output(const char *line)
{
	static struct command cmd;

	if (command_run(&cmd, "%s", line))
		test_abort("%s: status %d: %s", line, cmd.status, cmd.err);
	return cmd.out;
}

/* The rows of t.kt in CSV, each followed by a space. */
#define DUMP_ROWS(options) \
	dump_output("ktracedump --format csv -j0 " options " t.kt >o && sed 1d o | tr '\\n' ' '")

#define EXPECT_HOLDS(text, part) do { \
	const char *text_ = (text); \
	EXPECT_NE(NULL, strstr(text_, part)) \
		TH_LOG("no '%s' in:\n%s", part, text_); \
} while (0)

/* @line ends with @wanted_status, and one line on stderr that holds @part. */
#define EXPECT_REFUSED(line, wanted_status, part) do { \
	struct command cmd_ = {}; \
	EXPECT_EQ(wanted_status, command_run(&cmd_, "%s", line)); \
	EXPECT_HOLDS(cmd_.err, part); \
	EXPECT_EQ(cmd_.err + strlen(cmd_.err) - 1, strchr(cmd_.err, '\n')); \
	command_free(&cmd_); \
} while (0)

#endif
