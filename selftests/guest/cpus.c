// SPDX-License-Identifier: GPL-2.0-only
// kt-full-only: *
// kt-once: *
/* Chosen CPUs, and CPUs that come and go. */
#include "kselftest_harness.h"
#include "lib/report.h"
#include "lib/tracer.h"
#include "lib/truth.h"

static int set_online(int cpu, bool online)
{
	return command_run(NULL, "echo %d >/sys/devices/system/cpu/cpu%d/online", online, cpu);
}

/* The calls carry the number of their CPU. */
static int call_on(int cpu, int calls)
{
	return pin_to_cpu(cpu) ?: kttest("burst id=%d count=%d", cpu, calls);
}

static void expect_calls(struct __test_metadata *_metadata, const u64 wanted[GUEST_CPUS])
{
	struct report report = {};
	u64 seen[GUEST_CPUS] = {}, total = 0;

	report_load(&report, "-j0 -J Cpu -J SeqNum -a");
	for (size_t row = 0; row < report.rows; row++) {
		u64 cpu = report_number(&report, row, "arg0");

		ASSERT_LT(cpu, GUEST_CPUS);
		ASSERT_EQ(cpu, report_number(&report, row, "Cpu"));
		ASSERT_EQ(seen[cpu]++, report_number(&report, row, "SeqNum"));
		truth_check_args(&report, row);
	}
	for (int cpu = 0; cpu < GUEST_CPUS; cpu++) {
		EXPECT_EQ(wanted[cpu], seen[cpu]);
		EXPECT_EQ(wanted[cpu], tracer_counts(cpu).hits);
		total += wanted[cpu];
	}
	EXPECT_EQ(total, listed_hits(tracer("--list --json"), "kttest_checked", "kttest"));
	report_free(&report);
}

FIXTURE(cpus) {
};

FIXTURE_SETUP(cpus)
{
	kttest_load();
	tracer("-f");
}

FIXTURE_TEARDOWN(cpus)
{
	for (int cpu = 1; cpu < GUEST_CPUS; cpu++)
		EXPECT_EQ(0, set_online(cpu, true));
}

TEST_F(cpus, only_the_chosen_record_and_count)
{
	static const u64 wanted[GUEST_CPUS] = { [1] = 11, [3] = 13 };

	tracer("--cpus 1,3 -a kttest_checked -b");
	for (int cpu = 0; cpu < GUEST_CPUS; cpu++)
		ASSERT_EQ(0, call_on(cpu, 10 + cpu));
	EXPECT_EQ(2, tracer_counts(ALL_CPUS).rings);
	expect_calls(_metadata, wanted);
}

TEST_F(cpus, one_comes_up_and_another_goes_down_while_tracing)
{
	static const u64 wanted[GUEST_CPUS] = { [0] = 10, [2] = 20, [3] = 30 };
	static const u64 wanted_later[GUEST_CPUS] = { [0] = 10, [2] = 20, [3] = 35 };

	ASSERT_EQ(0, set_online(1, false) || set_online(2, false));
	tracer("-a kttest_checked -b");
	ASSERT_EQ(0, call_on(3, 30) || call_on(0, 10));
	ASSERT_EQ(0, set_online(2, true) || set_online(3, false));
	ASSERT_EQ(0, call_on(2, 20));
	expect_calls(_metadata, wanted);

	ASSERT_EQ(0, set_online(3, true));
	ASSERT_EQ(0, call_on(3, 5));
	expect_calls(_metadata, wanted_later);
}

TEST_HARNESS_MAIN
