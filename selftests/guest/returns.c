// SPDX-License-Identifier: GPL-2.0-only
// kt-full-only: *
// kt-newest: !(6.1|*-arm64) *-arm64
/* Return records: values, durations, pairing, misses and callers. */
#include <fcntl.h>
#include <ktracer.h>
#include <signal.h>

#include "kselftest_harness.h"
#include "lib/report.h"
#include "lib/tracer.h"
#include "lib/truth.h"

#define TRACING		"/sys/kernel/tracing"
#define ONLY_RETURNS	"-A -f Type::return"

#define text(row, column)	report_text(&self->report, row, column)
#define number(row, column)	report_number(&self->report, row, column)

FIXTURE(returns) {
	struct report report;
};

FIXTURE_SETUP(returns)
{
	kttest_load();
	ASSERT_EQ(0, pin_to_cpu(0));
}

FIXTURE_TEARDOWN(returns)
{
	report_free(&self->report);
}

TEST_F(returns, values_are_shown_with_errnos_by_name)
{
	static const char * const cases[][2] = {
		{ "0", "0" },
		{ "4096", "4096" },
		{ "-2", "-ENOENT" },
		{ "-512", "-ERESTARTSYS" },
		{ "-4000", "-4000" },
		{ "0x7fffffff", "2147483647" },
	};

	tracer("-f --returns kttest_long,kttest_int -b");
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		ASSERT_EQ(0, kttest("return value=%s", cases[i][0]));
	ASSERT_EQ(2 * ARRAY_SIZE(cases), report_load(&self->report, "-f Type::return"));
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct truth truth;

		truth_read(&truth);
		EXPECT_STREQ("kttest_long", text(2 * i, "Function"));
		EXPECT_STREQ("kttest_values", text(2 * i, "Caller"));
		EXPECT_STREQ(cases[i][1], text(2 * i, "Ret"));
		EXPECT_STREQ(cases[i][1], text(2 * i + 1, "Ret"));
	}
}

TEST_F(returns, btf_tells_error_pointers_and_void_functions)
{
	if (access("/sys/kernel/btf/vmlinux", F_OK))
		SKIP(return, "this kernel lacks CONFIG_DEBUG_INFO_BTF");
	tracer("-f --returns do_sys_openat2,putname -p %d -b", getpid());
	ASSERT_EQ(-1, open("no-such-file", O_RDONLY));
	ASSERT_LE(2, report_load(&self->report, ONLY_RETURNS " -f 'PID::^%d$'", getpid()));
	EXPECT_EQ(1, report_count(&self->report, "Ret", "-ENOENT"));
	EXPECT_LE(1, report_count(&self->report, "Function", "putname"));
	EXPECT_EQ(report_count(&self->report, "Function", "putname"),
		  report_count(&self->report, "Ret", "void"));
}

TEST_F(returns, durations_match_sleeps_spins_and_a_move)
{
	static const char * const stays[] = { "us=20000", "us=5000 spin=1", "us=1000 cpu=1" };
	const size_t moved = 4;

	tracer("-f --returns kttest_dwell -b");
	for (size_t i = 0; i < ARRAY_SIZE(stays); i++)
		ASSERT_EQ(0, kttest("dwell %s", stays[i]));
	ASSERT_EQ(2 * ARRAY_SIZE(stays), report_load(&self->report, "-A"));
	for (size_t row = 1; row < self->report.rows; row += 2) {
		struct truth truth;

		/* The module's clock and the report's may differ by a little. */
		truth_read(&truth);
		EXPECT_GE(number(row, "DurNSec"), truth_number(&truth, "ns_min") / 100 * 99);
		EXPECT_LE(number(row, "DurNSec"), truth_number(&truth, "ns_max") / 100 * 101);
		EXPECT_STREQ("", text(row, "Note"));
		EXPECT_STREQ("", text(row - 1, "DurNSec"));
	}
	EXPECT_EQ(0, number(moved, "Cpu"));
	EXPECT_EQ(1, number(moved + 1, "Cpu"));
}

TEST_F(returns, recursion_and_crowds_pair_up_or_are_counted_as_missed)
{
	const size_t depth = 5, crowd = 200, too_many = 33000, slots = KT_MAX_OPEN_CALLS;
	struct counts counts;

	tracer_use_kretprobes();
	tracer("-f --returns kttest_nest -b");
	ASSERT_EQ(0, kttest("crowd depth=%zu", depth));
	ASSERT_EQ(0, kttest("crowd threads=%zu", crowd));
	ASSERT_EQ(2 * (depth + crowd), report_load(&self->report, "-A"));
	EXPECT_EQ(depth + crowd, report_count(&self->report, "Type", "return"));
	EXPECT_EQ(NULL, strstr(self->report.cmd.err, "Orphans"));
	EXPECT_EQ(NULL, strstr(self->report.cmd.err, "missed"));
	for (size_t entry = 0; entry < depth; entry++) {
		size_t ret = 2 * depth - 1 - entry;
		u64 span = report_ns(&self->report, ret, "AbsSec") -
			   report_ns(&self->report, entry, "AbsSec");

		EXPECT_EQ(number(entry, "arg0"), number(ret, "Ret"));
		EXPECT_LE(llabs((s64)(span - number(ret, "DurNSec"))), span / 100 + 2);
	}

	tracer("-Z");
	ASSERT_EQ(0, kttest("crowd threads=%zu depth=100", too_many / 100));
	counts = tracer_counts(ALL_CPUS);
	EXPECT_EQ(too_many, counts.hits);
	EXPECT_EQ(too_many + slots, counts.records);
	EXPECT_NE(NULL, strstr(tracer("-t"), "Missed returns: 232\n"));
}

TEST_F(returns, orphans_are_flagged_and_counted)
{
	/* The entry stays in CPU 0's ring until it is overwritten, and the return in CPU 1's. */
	tracer("-f -A 1000 --returns kttest_dwell,kttest_head -a kttest_checked %s",
	       "-S kttest_tail -b");
	ASSERT_EQ(0, kttest("dwell cpu=1") ?: pin_to_cpu(0) ?: kttest("burst count=5000"));
	ASSERT_EQ(0, kttest("tail"));
	ASSERT_EQ(1, report_load(&self->report, ONLY_RETURNS));
	EXPECT_STREQ("orphan", text(0, "Note"));
	EXPECT_NE(NULL, strstr(self->report.cmd.err,
			       "1 return without an entry, 1 entry without a return"));
	truth_read(&(struct truth){});
}

/* Tracing a return runs some of these functions, and so does measuring what it costs. */
TEST_F(returns, calibration_leaves_no_hits_and_no_losses)
{
	pid_t idle = fork();
	struct counts counts;

	if (!idle)
		_exit(pause());
	tracer_use_kretprobes();
	tracer("-f -a '*rcu_read*,*kprobe*,*rethook*,preempt_count_*' %s -p %d",
	       "--returns kttest_long", idle);
	tracer("-b");
	counts = tracer_counts(ALL_CPUS);
	EXPECT_EQ(NULL, strstr(tracer("-t --json"), "\"return_ns\":null"));
	kill(idle, SIGKILL);
	EXPECT_EQ(0, counts.dropped);
	EXPECT_EQ(counts.records, counts.hits);
}

TEST_F(returns, a_hook_from_an_earlier_install_does_not_stay_under_the_probe)
{
	struct command cmd = {};

	tracer_use_kretprobes();
	tracer("-f -a kttest_long -b");
	tracer("-h");
	tracer("--returns kttest_long -b");
	/* ftrace counts the users of a function, and on x86-64 the kprobe is one. */
	command_run(&cmd, "grep '^kttest_long ' " TRACING "/enabled_functions");
	EXPECT_EQ(NULL, strstr(cmd.out, "(2)"));
	EXPECT_EQ(0, kttest("return in=" KTTEST_HIGHEST_CONTEXT));
	EXPECT_EQ(1, report_load(&self->report, ONLY_RETURNS));
	truth_read(&(struct truth){});
}

/* The kernel sizes each kretprobe's pool again for every CPU, so they must be few. */
TEST_F(returns, all_points_share_two_pools)
{
	struct command cmd = {};

	tracer_use_kretprobes();
	tracer("-f --returns kttest_long,kttest_int,kttest_dwell,kttest_nest -b");
	command_run(&cmd, "grep -c '  r  ' /sys/kernel/debug/kprobes/list");
	EXPECT_STREQ("2\n", cmd.out);
}

static bool is_true_or_unknown(const char *caller)
{
	return !*caller || !strcmp(caller, "kttest_tail_run") || !strcmp(caller, "kttest_head");
}

TEST_F(returns, no_trampoline_is_named_as_a_caller)
{
	tracer_use_kretprobes();
	/* Under a return point: an ftrace hook, and another return point; then function_graph. */
	tracer("-f --returns kttest_head -a kttest_tail -b");
	ASSERT_EQ(0, kttest("tail"));
	ASSERT_EQ(0, command_run(NULL, "cd " TRACING "; echo kttest_head kttest_tail >%s && %s",
				 "set_ftrace_filter", "echo function_graph >current_tracer"));
	EXPECT_EQ(0, kttest("tail"));
	tracer("--returns kttest_tail");
	EXPECT_EQ(0, kttest("tail"));
	command_run(NULL, "cd " TRACING "; echo nop >current_tracer; echo >set_ftrace_filter");
	ASSERT_EQ(0, kttest("tail"));

	ASSERT_EQ(3 + 3 + 4 + 4, report_load(&self->report, "-A"));
	EXPECT_STREQ("kttest_tail_run", text(0, "Caller"));
	for (size_t row = 0; row < self->report.rows; row++) {
		EXPECT_TRUE(is_true_or_unknown(text(row, "Caller")))
			TH_LOG("row %zu was called by %s", row, text(row, "Caller"));
		EXPECT_STREQ(text(0, "SpnD"), text(row, "SpnD"));
	}
	EXPECT_EQ(4, listed_hits(tracer("--list --json"), "kttest_tail", NULL));
}

TEST_HARNESS_MAIN
