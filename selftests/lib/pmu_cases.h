/* SPDX-License-Identifier: GPL-2.0-only */
/* --pmu with hardware counters: the cases of the tests for each kind of PMU. */
#ifndef KT_SELFTESTS_PMU_CASES_H
#define KT_SELFTESTS_PMU_CASES_H

#include <linux/perf_event.h>
#include <signal.h>
#include <time.h>

#include "kselftest_harness.h"
#include "lib/dump.h"
#include "lib/pmu/perf_event.h"
#include "lib/report.h"
#include "lib/tracer.h"
#include "lib/truth.h"

#define POINT		"'*_sys_getppid'"
#define LOOP		10000000ULL
#define MAX_HOGS	64

#define EXPECT_WITHIN_1_PERCENT(wanted, got) do { \
	u64 wanted_ = (wanted), got_ = (got); \
	TH_LOG("%s: wanted %llu, got %llu", #got, wanted_, got_); \
	EXPECT_LE(llabs((s64)(wanted_ - got_)), wanted_ / 100); \
} while (0)

static void run_instructions(u64 count)
{
	count /= 2;
#ifdef __x86_64__
	asm volatile("1: dec %0; jnz 1b" : "+r" (count) : : "cc");
#else
	asm volatile("1: subs %0, %0, #1; b.ne 1b" : "+r" (count) : : "cc");
#endif
}

/* One of perf's own, pinned, for all that CPU 0 does. */
static int open_counter(const char *name)
{
	struct perf_event_attr attr;
	struct kt_perf_event_spec spec;
	int fd;

	if (kt_perf_event_parse(name, &spec))
		test_abort("%s", kt_error());
	kt_perf_event_attr(spec.term, 0, &attr);
	attr.pinned = 1;
	fd = kt_perf_event_open(&attr, -1, 0, -1);
	if (fd < 0)
		test_abort("cannot open %s: %s", name, strerror(-fd));
	return fd;
}

/* All ones if it found no counter. */
static u64 read_counter(int fd)
{
	u64 count;

	return read(fd, &count, sizeof(count)) == sizeof(count) ? count : ~0ULL;
}

FIXTURE(pmu) {
	struct report report;
};

FIXTURE_SETUP(pmu)
{
	if (!kt_pmu_core_names())
		SKIP(return, "this machine has no PMU");
	ASSERT_EQ(0, pin_to_cpu(0));
}

FIXTURE_TEARDOWN(pmu)
{
	report_free(&self->report);
}

static u64 known_sum(const struct report *report, const char *column)
{
	u64 total = 0;

	for (size_t row = 0; row < report->rows; row++)
		if (*report_text(report, row, column))
			total += report_number(report, row, column);
	return total;
}

TEST_F(pmu, a_loop_of_known_length_is_counted)
{
	tracer("-f --pmu instructions:u,Instr_cnt:k -p %d -a " POINT " -b", getpid());
	getppid();
	run_instructions(LOOP);
	getppid();
	ASSERT_EQ(2, report_load(&self->report, "-f 'TID::^%d$'", getpid()));
	EXPECT_WITHIN_1_PERCENT(LOOP, report_number(&self->report, 1, "instructions:u"));
	EXPECT_GT(report_number(&self->report, 1, "Instr_cnt:k"), 0);
	EXPECT_LT(report_number(&self->report, 1, "Instr_cnt:k"), LOOP / 10);
}

TEST_F(pmu, totals_agree_with_perf)
{
	int cycles = open_counter("cycles"), instructions = open_counter("instructions");
	u64 nr_cycles, nr_instructions;

	tracer("-f --pmu cycles,instructions -p %d -a " POINT " -b", getpid());
	nr_cycles = read_counter(cycles);
	nr_instructions = read_counter(instructions);
	getppid();
	for (int i = 0; i < 1000; i++) {
		run_instructions(LOOP / 200);
		getppid();
	}
	nr_cycles = read_counter(cycles) - nr_cycles;
	nr_instructions = read_counter(instructions) - nr_instructions;

	ASSERT_EQ(1001, report_load(&self->report, "-f 'TID::^%d$'", getpid()));
	EXPECT_WITHIN_1_PERCENT(nr_cycles, known_sum(&self->report, "cycles"));
	EXPECT_WITHIN_1_PERCENT(nr_instructions, known_sum(&self->report, "instructions"));
}

TEST_F(pmu, a_sleeping_call_leaves_out_other_tasks)
{
	struct timespec nap = { .tv_nsec = 100000000 };
	int all = open_counter("instructions");
	u64 meanwhile;
	pid_t busy;

	tracer("-f --pmu instructions,instructions:u --returns hrtimer_nanosleep -b");
	busy = fork();
	ASSERT_GE(busy, 0);
	while (!busy)
		run_instructions(LOOP);
	meanwhile = read_counter(all);
	nanosleep(&nap, NULL);
	meanwhile = read_counter(all) - meanwhile;
	kill(busy, SIGKILL);

	ASSERT_EQ(1, report_load(&self->report, "-f Type::return -f 'TID::^%d$'", getpid()));
	TH_LOG("the call: %s of %llu", report_text(&self->report, 0, "instructions"), meanwhile);
	EXPECT_GT(meanwhile, LOOP);
	EXPECT_GT(report_number(&self->report, 0, "instructions"), 100);
	EXPECT_LT(report_number(&self->report, 0, "instructions"), meanwhile / 100);
	EXPECT_EQ(0, report_number(&self->report, 0, "instructions:u"));
}

/* Each event that comes or goes has the driver stop, move and reload ours. */
TEST_F(pmu, records_from_inside_the_driver_spoil_no_count)
{
	int all = open_counter("instructions");
	u64 before = read_counter(all);

	tracer("-f --pmu instructions --cpus 0 -a " POINT ",'*pmu_*,perf_event_update_*' -b");
	for (int i = 0; i < 20; i++)
		close(open_counter("instructions"));
	getppid();
	run_instructions(LOOP);
	getppid();
	tracer("-h");

	ASSERT_GT(report_load(&self->report, "-j0 -J instructions,Function"), 100);
	EXPECT_GT(known_sum(&self->report, "instructions"), LOOP);
	EXPECT_LT(known_sum(&self->report, "instructions"), read_counter(all) - before);
}

TEST_F(pmu, counters_are_held_only_while_installed_and_never_shared)
{
	int hogs[MAX_HOGS], count = 0;

	tracer("-f --pmu instructions -a " POINT " -b -h");
	do
		hogs[count] = open_counter("instructions");
	while (read_counter(hogs[count++]) != ~0ULL && count < MAX_HOGS);
	EXPECT_REFUSED("ktracer -b", 1, "too few of the CPU's counters are free");
	EXPECT_REFUSED("ktracer --pmu cs,Instr_cnt", 1, "cannot count Instr_cnt: too many events");
	while (count)
		close(hogs[--count]);
	EXPECT_HOLDS(tracer("-b -t"), "\nCounters: instructions\n");
}

TEST_HARNESS_MAIN

#endif
