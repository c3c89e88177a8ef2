// SPDX-License-Identifier: GPL-2.0-only
// kt-once: *-arm64
/* Every field of a record, in every context, against what the caller noted for itself. */
#include <pthread.h>
#include <sys/utsname.h>

#include "kselftest_harness.h"
#include "ktracer.h"
#include "lib/report.h"
#include "lib/tracer.h"
#include "lib/truth.h"

/* What converting cycles to CLOCK_MONOTONIC may be off by. */
#define CLOCK_SLACK_NS	20000
#define MAX_CALLS	64

#ifdef __x86_64__
#define PSR_IRQS_OFF(psr)	(!((psr) & KT_PSR_X86_IF))
#else
#define PSR_IRQS_OFF(psr)	(!!((psr) & KT_PSR_ARM64_I))
#endif

static const char *const places[] = {
	"in=task", "in=task irqs_off=1", "in=task bh_off=1", "in=task preempt_off=1",
	"in=task irqs_off=1 bh_off=1",
	"in=softirq", "in=softirq irqs_off=1", "in=softirq bh_off=1",
	"in=irq", "in=irq cpu=0",
#ifdef __x86_64__
	"in=nmi", "in=nmi cpu=0",
#endif
};

struct call {
	const char *place;
	unsigned int locks;
	struct truth truth;
};

static struct call calls[MAX_CALLS];
static size_t nr_calls;

/* Runs in a second thread, so that PID and TID differ. */
static void *make_calls(void *unused)
{
	for (size_t i = 0; i < ARRAY_SIZE(places) * 3; i++) {
		struct call *call = &calls[i];

		call->place = places[i / 3];
		call->locks = i % 3;
		if (pin_to_cpu(i % GUEST_CPUS) ||
		    kttest("call seed=%zu locks=%u %s", i, call->locks, call->place))
			break;
		truth_read(&call->truth);
		nr_calls++;
	}
	return NULL;
}

static void check_identity(struct __test_metadata *_metadata, const struct report *report,
			   size_t row, const struct truth *truth)
{
	EXPECT_STREQ("entry", report_text(report, row, "Type"));
	EXPECT_STREQ("kttest_target", report_text(report, row, "Function"));
	EXPECT_STREQ("kttest", report_text(report, row, "Module"));
	EXPECT_STREQ(truth_text(truth, "caller"), report_text(report, row, "Caller"));
	EXPECT_EQ(truth_number(truth, "offset"), report_number(report, row, "COff"));
	EXPECT_EQ(truth_number(truth, "sp"), report_number(report, row, "StkPtr"));
	EXPECT_EQ(truth_number(truth, "cpu"), report_number(report, row, "Cpu"));
	EXPECT_EQ(truth_number(truth, "pid"), report_number(report, row, "PID"));
	EXPECT_EQ(truth_number(truth, "tid"), report_number(report, row, "TID"));
	EXPECT_STREQ(truth_text(truth, "comm"), report_text(report, row, "Comm"));
	EXPECT_EQ(row, report_number(report, row, "arg0"));
	EXPECT_EQ(0, report_number(report, row, "arg1"));
	truth_check_args(report, row);
}

static void check_time(struct __test_metadata *_metadata, const struct report *report,
		       size_t row, const struct truth *truth)
{
	u64 cycles = report_number(report, row, "AbsTime");
	u64 ns = report_ns(report, row, "AbsSec");

	EXPECT_GE(cycles, truth_number(truth, "cycles_min"));
	EXPECT_LE(cycles, truth_number(truth, "cycles_max"));
	EXPECT_GE(ns, truth_number(truth, "ns_min") - CLOCK_SLACK_NS);
	EXPECT_LE(ns, truth_number(truth, "ns_max") + CLOCK_SLACK_NS);
}

/* The fields that depend on the previous record of the same CPU. */
static void check_order(struct __test_metadata *_metadata, const struct report *report, size_t row)
{
	u64 cpu = report_number(report, row, "Cpu"), earlier = 0;
	size_t previous = 0;
	s64 ns;

	for (size_t i = 0; i < row; i++) {
		if (report_number(report, i, "Cpu") == cpu) {
			previous = i;
			earlier++;
		}
	}
	EXPECT_EQ(row, report_number(report, row, "ZSeq"));
	EXPECT_EQ(earlier, report_number(report, row, "SeqNum"));
	if (!earlier) {
		EXPECT_STREQ("", report_text(report, row, "ElTime"));
		return;
	}
	EXPECT_EQ(report_number(report, previous, "AbsTime") + report_number(report, row, "ElTime"),
		  report_number(report, row, "AbsTime"));
	ns = report_ns(report, row, "AbsSec") - report_ns(report, previous, "AbsSec");
	/* Spans use one rate for the whole trace, and a slow clock's pairs are coarse. */
	EXPECT_LE(llabs(ns - (s64)report_number(report, row, "ElNSec")), 2 + ns / 1000);
}

/* Whether a spinlock raises the preemption count: the first calls differ only in their locks. */
static bool locks_are_counted(void)
{
	struct utsname kernel;

	uname(&kernel);
	return !strstr(kernel.version, "PREEMPT_RT") &&
	       truth_number(&calls[0].truth, "preempt_count") !=
	       truth_number(&calls[1].truth, "preempt_count");
}

static void check_context(struct __test_metadata *_metadata, const struct report *report,
			  size_t row, const struct call *call)
{
	u64 count = truth_number(&call->truth, "preempt_count");
	bool irqs_off = truth_number(&call->truth, "irqs_off");
	const char *context = call->place + strlen("in=");
	bool bh_off = strstr(context, "task") && strstr(context, "bh_off");
	char priority[32];

	EXPECT_EQ(irqs_off, PSR_IRQS_OFF(report_number(report, row, "PSR")));
	snprintf(priority, sizeof(priority), "%.*s%s%s", (int)strcspn(context, " "), context,
		 bh_off ? "/bhoff" : "", irqs_off ? "/irqoff" : "");
	EXPECT_STREQ(priority, report_text(report, row, "TPR"));

	if (!locks_are_counted()) {
		EXPECT_STREQ("none", report_text(report, row, "SpnKind"));
		EXPECT_STREQ("", report_text(report, row, "SpnD"));
		return;
	}
	EXPECT_STREQ("bound", report_text(report, row, "SpnKind"));
	EXPECT_EQ(count & KT_CTX_PREEMPT, report_number(report, row, "SpnD"));
	EXPECT_LE(call->locks, report_number(report, row, "SpnD"));
}

static void check_calls(struct __test_metadata *_metadata)
{
	struct report report = {};
	pthread_t thread;

	ASSERT_EQ(0, pthread_create(&thread, NULL, make_calls, NULL));
	ASSERT_EQ(0, pthread_join(thread, NULL));
	ASSERT_EQ(ARRAY_SIZE(places) * 3, nr_calls);

	ASSERT_EQ(nr_calls, report_load(&report, "-A"));
	for (size_t row = 0; row < nr_calls; row++) {
		check_identity(_metadata, &report, row, &calls[row].truth);
		check_time(_metadata, &report, row, &calls[row].truth);
		check_order(_metadata, &report, row);
		check_context(_metadata, &report, row, &calls[row]);
		ASSERT_TRUE(__test_passed(_metadata))
			TH_LOG("%s locks=%u: %s", calls[row].place, calls[row].locks,
			       calls[row].truth.line);
	}
	report_free(&report);
}

FIXTURE(fields) {
};

FIXTURE_SETUP(fields)
{
	kttest_load();
	tracer("-f -a kttest_target -b");
}

FIXTURE_TEARDOWN(fields)
{
	command_run(NULL, "cd /sys/kernel/tracing && echo nop >current_tracer && "
		    "echo >set_ftrace_filter");
}

TEST_F(fields, match_the_truth)
{
	check_calls(_metadata);
}

/* Two users of one hook are called through a list, which raises the preemption count. */
TEST_F(fields, match_the_truth_when_ftrace_shares_the_hook)
{
	ASSERT_EQ(0, command_run(NULL, "cd /sys/kernel/tracing && "
				 "echo kttest_target >set_ftrace_filter && "
				 "echo function >current_tracer"));
	check_calls(_metadata);
}

TEST_HARNESS_MAIN
