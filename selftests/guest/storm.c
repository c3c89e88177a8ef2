// SPDX-License-Identifier: GPL-2.0-only
/*
 * Two short stress tests with a fixed seed. "make stress" has the long ones.
 *
 * kt-kernels: !(6.1|*-*)
 * kt-newest: !(*-*)
 * kt-full-only: *
 */
#include "kselftest_harness.h"
#include "stress/lib/storm.h"

TEST(every_call_is_streamed_or_counted_as_dropped)
{
	struct storm_plan plan = {
		.without = ADDS | LOSES | SLOW, .seconds = 3, .records = 100000, .stream = true,
		.completions = 1,
	};

	EXPECT_TRUE(storm_run(&plan));
}

TEST(quick_actions_at_once)
{
	struct storm_plan plan = { .without = SLOW, .seconds = 7, .records = 1, .completions = 1 };

	EXPECT_TRUE(storm_run(&plan));
}

TEST_HARNESS_MAIN
