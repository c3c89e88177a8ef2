// SPDX-License-Identifier: GPL-2.0-only
// kt-kernels: !(*-*)
// kt-needs: CONFIG_PM_SLEEP
// kt-full-only: *
// kt-vm: --smp 1
// kt-once: 6.*
/* Times stay true when the TSC and CLOCK_MONOTONIC part ways in a suspend. */
#include "kselftest_harness.h"
#include "lib/report.h"
#include "lib/tracer.h"
#include "lib/truth.h"
#include "lib/wrapping.h"

#define SUSPEND_MS	2000
#define SLACK_NS	5000000

TEST(records_on_both_sides_keep_their_monotonic_times)
{
	struct report report = {};
	struct truth truth;

	kttest_load();
	tracer("-f -a kttest_target -b");
	ASSERT_EQ(0, kttest("call") ?: kttest("suspend ms=%d", SUSPEND_MS) ?: kttest("call"));
	ASSERT_EQ(2, report_load(&report, "-j0 -J AbsSec"));
	for (size_t row = 0; row < report.rows; row++) {
		truth_read(&truth);
		EXPECT_GE(report_ns(&report, row, "AbsSec"), truth_number(&truth, "ns_min") - SLACK_NS);
		EXPECT_LE(report_ns(&report, row, "AbsSec"), truth_number(&truth, "ns_max") + SLACK_NS);
	}
	report_free(&report);
}

/* One call is open as recording pauses, one as it resumes, and one throughout. */
TEST(wrapped_calls_come_through)
{
	struct report report = {};
	struct kt_device dev;

	kttest_load();
	wrapping_open(&dev);
	points_add(&dev, WRAPPED, "suspend_run syscore_suspend syscore_resume");
	tracing_restart(&dev);
	ASSERT_EQ(0, kttest("suspend ms=10"));
	EXPECT_EQ(2, report_load(&report, "-A -f Function::suspend_run"));
	EXPECT_EQ(2, report_count(&report, "Note", ""));
	report_free(&report);
}

TEST_HARNESS_MAIN
