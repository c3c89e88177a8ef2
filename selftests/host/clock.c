// SPDX-License-Identifier: GPL-2.0-only
/* Clock conversion, and the history entries that feed it. */
#include "kselftest_harness.h"
#include "lib/trace/trace.h"

static void add(struct kt_trace *trace, u64 time, u64 mono_ns)
{
	kt_trace_add_clock(trace, (struct kt_clock_pair){ time, mono_ns });
}

TEST(follows_the_pairs_on_either_side)
{
	struct kt_trace trace = { .info.clock_hz = 2100000000 };
	const u64 base = 1ULL << 60;

	add(&trace, base, 5000000000);
	add(&trace, base + 2000000000, 6000000000);
	add(&trace, base + 6000000000, 7000000000);
	EXPECT_EQ(5000000001, kt_trace_mono_ns(&trace, base + 2));
	EXPECT_EQ(6500000000, kt_trace_mono_ns(&trace, base + 4000000000));
	EXPECT_EQ(4999999500, kt_trace_mono_ns(&trace, base - 1000));
	EXPECT_EQ(7000000500, kt_trace_mono_ns(&trace, base + 6000001000));
	EXPECT_EQ(0, kt_trace_mono_ns(&trace, 1));
	EXPECT_EQ(500, kt_trace_span_ns(&trace, 1000));
	kt_trace_free(&trace);
}

TEST(takes_the_nominal_rate_across_a_suspend)
{
	struct kt_trace trace = { .info.clock_hz = 2000000000 };

	add(&trace, 1000, 1000);
	add(&trace, 7200000000000, 1000000000);
	EXPECT_EQ(500, kt_trace_span_ns(&trace, 1000));
	kt_trace_free(&trace);
}

/* Of every magnitude, and often at the very top. */
static u64 wild(void)
{
	u64 value = ((u64)mrand48() << 32 ^ (u32)mrand48()) >> lrand48() % 64;

	return lrand48() % 4 ? value : ~value;
}

TEST(never_runs_backwards_whatever_the_pairs)
{
	srand48(1);
	for (int round = 0; round < 2000; round++) {
		struct kt_trace trace = { .info.clock_hz = wild() };

		for (int i = 0; i < round % 40; i++)
			add(&trace, wild(), wild());
		for (int i = 0; i < 200; i++) {
			u64 a = wild(), b = wild(), low = KT_MIN(a, b), high = KT_MAX(a, b);

			ASSERT_LE(kt_trace_mono_ns(&trace, low), kt_trace_mono_ns(&trace, high));
		}
		kt_vec_each(pair, &trace.clock)
			ASSERT_EQ(pair->mono_ns, kt_trace_mono_ns(&trace, pair->time));
		kt_trace_free(&trace);
	}
}

TEST(ignores_repeated_history_and_refuses_an_overlong_count)
{
	struct {
		struct kt_history_clock clock;
		struct kt_clock_pair pairs[2];
	} entry = {
		{ { sizeof(entry), KT_HIST_CLOCK, 0, sizeof(entry.clock) }, 2 },
		{ { 10, 100 }, { 20, 200 } },
	};
	struct kt_trace trace = {};

	EXPECT_EQ(0, kt_trace_add_history(&trace, &entry.clock.head, sizeof(entry)));
	EXPECT_EQ(0, kt_trace_add_history(&trace, &entry.clock.head, sizeof(entry)));
	EXPECT_EQ(2, trace.clock.n);
	EXPECT_EQ(-EBADMSG, kt_trace_add_history(&trace, &entry.clock.head, sizeof(entry) - 1));
	entry.clock.nr_pairs = 3;
	EXPECT_EQ(-EBADMSG, kt_trace_add_history(&trace, &entry.clock.head, sizeof(entry)));
	kt_trace_free(&trace);
}

TEST_HARNESS_MAIN
