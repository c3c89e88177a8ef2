// SPDX-License-Identifier: GPL-2.0-only
/* The command of a run gets each signal that is meant for it, and its end is noticed. */
#include <signal.h>
#include <sys/syscall.h>

#include "kselftest_harness.h"
#include "lib/base/child.h"

/* As a terminal sends it, but to this process alone. */
static void type_ctrl_c(void)
{
	siginfo_t info = { .si_signo = SIGINT, .si_code = SI_KERNEL };

	syscall(SYS_rt_sigqueueinfo, getpid(), SIGINT, &info);
}

FIXTURE(command) {
	struct child child;
};

FIXTURE_SETUP(command)
{
	/* A test that runs in the background inherits it ignored. */
	signal(SIGINT, SIG_DFL);
}

FIXTURE_TEARDOWN(command)
{
}

static char *nap[] = { "sleep", "1", NULL };

TEST_F(command, its_status_is_known_if_sigchld_came_ignored)
{
	char *argv[] = { "sh", "-c", "exit 7", NULL };

	signal(SIGCHLD, SIG_IGN);
	signals_block();
	ASSERT_EQ(0, child_fork(&self->child, argv, false, -1));
	child_release(&self->child);
	ASSERT_TRUE(child_wait(&self->child, 20 * NSEC_PER_SEC));
	EXPECT_EQ(7, child_finish(&self->child));
}

TEST_F(command, it_gets_a_ctrl_c_from_before_its_birth)
{
	signals_block();
	type_ctrl_c();
	ASSERT_EQ(0, child_fork(&self->child, nap, false, -1));
	child_release(&self->child);
	EXPECT_EQ(128 + SIGINT, child_finish(&self->child));
}

TEST_F(command, it_gets_a_ctrl_c_in_a_process_group_of_its_own)
{
	signals_block();
	ASSERT_EQ(0, child_fork(&self->child, nap, false, -1));
	ASSERT_EQ(0, setpgid(self->child.pid, 0));
	child_release(&self->child);
	type_ctrl_c();
	EXPECT_EQ(128 + SIGINT, child_finish(&self->child));
}

TEST_F(command, it_gets_no_second_ctrl_c_in_our_group)
{
	signals_block();
	ASSERT_EQ(0, child_fork(&self->child, nap, false, -1));
	child_release(&self->child);
	type_ctrl_c();
	EXPECT_TRUE(child_wait(&self->child, 0));
	EXPECT_EQ(0, child_finish(&self->child));
}

TEST_HARNESS_MAIN
