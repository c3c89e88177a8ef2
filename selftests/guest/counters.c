// SPDX-License-Identifier: GPL-2.0-only
// kt-newest: !(*-arm64) *-arm64
// kt-full-only: *
/* --pmu, with the events that need no PMU. */
#include <sched.h>
#include <sys/mman.h>
#include <time.h>

#include "kselftest_harness.h"
#include "lib/dump.h"
#include "lib/report.h"
#include "lib/tracer.h"
#include "lib/truth.h"

#define PAGES		1000
#define SLEEP_NS	300000000

/* It gives the tracer a record to make, and faults no page in. */
#define hit()		ASSERT_EQ(0, kttest("burst"))

static void touch_pages(size_t count)
{
	size_t page = sysconf(_SC_PAGESIZE);
	char *at = mmap(NULL, count * page, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (at == MAP_FAILED)
		test_abort("cannot map pages: %m");
	/* A kernel without huge pages refuses. */
	madvise(at, count * page, MADV_NOHUGEPAGE);
	for (size_t i = 0; i < count; i++)
		at[i * page] = 1;
	munmap(at, count * page);
}

static u64 sum(const struct report *report, const char *column, size_t first, size_t last)
{
	u64 total = 0;

	while (first <= last)
		total += report_number(report, first++, column);
	return total;
}

/* A record's counters are read after its own time was, and before the next record's. */
static bool follows_clock(const struct report *report, const char *counter, const char *elapsed)
{
	size_t last = report->rows - 2;
	u64 counted = sum(report, counter, 1, last);

	return counted >= sum(report, elapsed, 2, last) * 0.99 &&
	       counted <= sum(report, elapsed, 1, last + 1) * 1.01;
}

TEST(deltas_are_what_happened_between_records)
{
	static const char * const contexts[] = { "softirq", "irq", KTTEST_HIGHEST_CONTEXT, "task" };
	struct report report = {};

	kttest_load();
	tracer("-f --pmu page-faults,minor-faults:k,cpu-clock,task-clock -a kttest_checked -b");
	ASSERT_EQ(0, pin_to_cpu(1));
	ASSERT_EQ(0, kttest("burst count=2"));
	touch_pages(PAGES);
	hit();
	for (size_t i = 0; i < ARRAY_SIZE(contexts); i++)
		ASSERT_EQ(0, kttest("burst count=2 in=%s", contexts[i]));
	EXPECT_HOLDS(tracer("-h -t --json"), "\"counters\":[\"page-faults\",\"minor-faults:k\",");

	/* From a file, which must carry the names too. */
	ASSERT_EQ(0, command_run(NULL, "ktracedump -o t.kt"));
	ASSERT_EQ(11, report_load(&report, "-J ElNSec t.kt"));
	EXPECT_STREQ("", report_text(&report, 0, "page-faults"));
	EXPECT_EQ(0, report_number(&report, 1, "page-faults"));
	EXPECT_GE(report_number(&report, 2, "page-faults"), PAGES);
	EXPECT_LT(report_number(&report, 2, "page-faults"), PAGES + 20);
	EXPECT_LT(report_number(&report, 2, "minor-faults:k"), 20);
	EXPECT_TRUE(follows_clock(&report, "cpu-clock", "ElNSec"));
	EXPECT_TRUE(follows_clock(&report, "task-clock", "ElNSec"));
	report_free(&report);
}

#ifdef __x86_64__
TEST(the_msr_pmu_counts_the_clock_of_records)
{
	struct report report = {};

	kttest_load();
	tracer("-f --pmu msr/tsc/ -a kttest_checked -b");
	ASSERT_EQ(0, pin_to_cpu(0));
	ASSERT_EQ(0, kttest("burst count=1000"));
	ASSERT_EQ(1000, report_load(&report, "-J ElTime"));
	EXPECT_TRUE(follows_clock(&report, "msr/tsc/", "ElTime"));
	EXPECT_REFUSED("ktracer --pmu cs,msr/tsc/u", 1, "msr/tsc/u: its PMU cannot tell user mode");
	EXPECT_HOLDS(tracer("-t"), "\nCounters: msr/tsc/\n");
	report_free(&report);
}
#endif

static u64 recursions(void)
{
	static const char label[] = "by the tracer itself, and skipped: ";
	const char *at = strstr(tracer("-t"), label);

	return at ? strtoull(at + strlen(label), NULL, 10) : 0;
}

TEST(the_calls_that_read_a_counter_are_skipped_and_counted)
{
	struct report report = {};
	u64 before;

	kttest_load();
	tracer("-f --pmu cpu-clock -a kttest_checked,cpu_clock_event_read -b");
	before = recursions();
	ASSERT_EQ(0, kttest("burst count=100"));
	EXPECT_EQ(before + 100, recursions());
	EXPECT_EQ(100, report_load(&report, "%s", ""));
	report_free(&report);
}

TEST(counting_stops_with_the_points_and_resumes_after_hotplug)
{
	struct report report = {};

	kttest_load();
	tracer("-f --pmu page-faults -a kttest_checked -b");
	ASSERT_EQ(0, pin_to_cpu(1));
	hit();
	tracer("-h -b");
	hit();
	touch_pages(PAGES);
	ASSERT_EQ(0, pin_to_cpu(0));
	ASSERT_EQ(0, command_run(NULL, "cd /sys/devices/system/cpu/cpu1; %s",
				 "echo 0 >online && echo 1 >online"));
	/* The module gives it new counters in the background. */
	while (strstr(tracer("-t"), "lacked a counter"))
		sched_yield();
	ASSERT_EQ(0, pin_to_cpu(1));
	hit();
	touch_pages(PAGES);
	hit();

	ASSERT_EQ(4, report_load(&report, "%s", ""));
	EXPECT_STREQ("", report_text(&report, 1, "page-faults"));
	EXPECT_GE(report_number(&report, 2, "page-faults"), PAGES);
	EXPECT_GE(report_number(&report, 3, "page-faults"), PAGES);
	EXPECT_LT(report_number(&report, 3, "page-faults"), PAGES + 20);
	report_free(&report);
}

TEST(a_call_counts_only_while_its_task_runs)
{
	struct timespec nap = { .tv_nsec = SLEEP_NS };
	struct report report = {};

	ASSERT_EQ(0, pin_to_cpu(0));
	tracer("-f --pmu cpu-clock,cs --returns hrtimer_nanosleep,sched_setaffinity -b");
	ASSERT_EQ(0, nanosleep(&nap, NULL));
	ASSERT_EQ(0, pin_to_cpu(1));
	tracer("-h");

	ASSERT_EQ(2, report_load(&report, "-A -f Type::return -f 'TID::^%d$'", getpid()));
	EXPECT_GT(report_number(&report, 0, "cpu-clock"), 0);
	EXPECT_LT(report_number(&report, 0, "cpu-clock"),
		  report_number(&report, 0, "DurNSec") - SLEEP_NS / 2);
	EXPECT_GE(report_number(&report, 0, "cs"), 1);
	/* This one began on the other CPU. */
	EXPECT_EQ(1, report_number(&report, 1, "Cpu"));
	EXPECT_GT(report_number(&report, 1, "cpu-clock"), 0);
	EXPECT_LT(report_number(&report, 1, "cpu-clock"), report_number(&report, 1, "DurNSec"));
	EXPECT_GE(report_number(&report, 1, "cs"), 1);
	report_free(&report);
}

TEST(a_run_reports_and_streams_its_counters)
{
	kttest_load();
	EXPECT_HOLDS(tracer("-f --pmu faults:u -a kttest_checked -D '-j0 -J faults:u' %s",
			    "-w 'echo burst count=2 >/dev/kttest'"), "# Counters:  faults:u; ");
	EXPECT_STREQ("faults:u\n\n0\n",
		     dump_output("ktracer -o - -w 'echo burst count=2 >/dev/kttest' | "
				 "ktracedump --format csv -j0 -J counters - | tr -d '\"'"));
	EXPECT_HOLDS(tracer("--no-pmu -t --json"), "\"counters\":[]");
}

TEST(an_event_that_is_missing_is_refused_with_the_cause)
{
	/* No CPU's driver offers stores to the instruction cache. */
	EXPECT_REFUSED("ktracer --pmu cs,L1-icache-stores", 1, "count L1-icache-stores: this ");
}

TEST_HARNESS_MAIN
