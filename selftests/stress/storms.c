// SPDX-License-Identifier: GPL-2.0-only
/* The tests of "make stress". lib/storm.h describes them, and lib/actions.c their actions. */
#include "kselftest_harness.h"
#include "stress/lib/storm.h"

/* Seconds, before $KT_TIMEOUT_SCALE. */
#define TIMEOUT 100

FIXTURE(storm) {
	struct storm_plan plan;
};

FIXTURE_SETUP(storm)
{
	self->plan = (struct storm_plan){
		.seconds = storm_setting("KT_STRESS_SECONDS", 60),
		.records = 1,
		.completions = 2,
	};
}

FIXTURE_TEARDOWN(storm)
{
}

TEST_F_TIMEOUT(storm, every_call_is_streamed_or_counted_as_dropped, TIMEOUT)
{
	self->plan.without = ADDS | LOSES;
	self->plan.stream = true;
	self->plan.records = storm_setting("KT_STRESS_RECORDS", 10000000);
	EXPECT_TRUE(storm_run(&self->plan));
}

TEST_F_TIMEOUT(storm, every_call_is_counted_in_rings_that_wrap, TIMEOUT)
{
	self->plan.without = ADDS | LOSES | SLOW;
	EXPECT_TRUE(storm_run(&self->plan));
}

/* With the slow commands left out, far more actions overlap. */
TEST_F_TIMEOUT(storm, quick_actions_at_once, TIMEOUT)
{
	self->plan.without = SLOW;
	EXPECT_TRUE(storm_run(&self->plan));
}

TEST_F_TIMEOUT(storm, every_action_at_once, TIMEOUT)
{
	EXPECT_TRUE(storm_run(&self->plan));
}

TEST_F_TIMEOUT(storm, hits_stay_exact_with_every_function_traced, TIMEOUT)
{
	self->plan.without = LOSES | SLOW;
	self->plan.every_function = "-R";
	self->plan.load = true;
	EXPECT_TRUE(storm_run(&self->plan));
}

TEST_F_TIMEOUT(storm, actions_at_once_with_every_function_traced, TIMEOUT)
{
	self->plan.without = EMPTIES;
	self->plan.every_function = "-R";
	self->plan.load = true;
	EXPECT_TRUE(storm_run(&self->plan));
}

/* Under emulation, the storm's own processes are all the load that such a kernel can bear. */
TEST_F_TIMEOUT(storm, actions_at_once_with_every_return_traced, TIMEOUT)
{
	self->plan.without = EMPTIES | SLOW;
	self->plan.every_function = "--returns '*' -b";
	self->plan.completions = 1;
	EXPECT_TRUE(storm_run(&self->plan));
}

TEST_HARNESS_MAIN
