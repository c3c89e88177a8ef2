// SPDX-License-Identifier: GPL-2.0-only
// kt-full-only: *-arm64
/* Wrapped calls: that they do no harm, and what they record. */
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "kselftest_harness.h"
#include "lib/report.h"
#include "lib/truth.h"
#include "lib/wrapping.h"

#define TRACING		"/sys/kernel/tracing/"
#define PATCH		"/sys/kernel/livepatch/ktpatch/"
/* More than a block of the ring holds. */
#define CALLS		700
#define SLEEPERS	60
/* More than the functions take that are looked for in a call chain. */
#define FUNCTION_BYTES	1024

#define text(row, column)	report_text(&self->report, row, column)
#define number(row, column)	report_number(&self->report, row, column)
#define count(column, text)	report_count(&self->report, column, text)

FIXTURE(wrapped) {
	struct kt_device dev;
	struct report report;
};

FIXTURE_SETUP(wrapped)
{
	kttest_load();
	ASSERT_EQ(0, pin_to_cpu(0));
	wrapping_open(&self->dev);
	ASSERT_EQ(0, self->dev.info.wrap_obstacle);
}

FIXTURE_TEARDOWN(wrapped)
{
	report_free(&self->report);
}

/* Each step sends the calls down another path of the trampoline. */
TEST_F(wrapped, registers_survive_and_are_recorded_on_every_path)
{
	static const char *const places[] = { "task", "softirq", KTTEST_HIGHEST_CONTEXT };
	struct kt_point slow = {
		.address = symbol_address("kttest_digits"),
		.flags = WRAPPED | KT_POINTF_STOP_SLOW,
		.slow_ns = KT_MAX_SLOW_NS,
	};
	struct kt_device *dev = &self->dev;

	points_add(dev, WRAPPED, "kttest_digits");
	for (int step = 0; step < 4; step++) {
		if (step == 1)
			ASSERT_EQ(0, global_set(dev, symbol_address("kttest_u32")));
		if (step == 2)
			ASSERT_EQ(0, kt_device_update_points(dev, KT_EDIT_ADD, 0, &slow, 1));
		if (step == 3)
			ASSERT_EQ(0, point_edit(dev, KT_EDIT_REPLACE, slow.address, WRAPPED) ?:
				     counter_set(dev, PERF_COUNT_SW_PAGE_FAULTS));
		tracing_restart(dev);
		for (size_t i = 0; i < ARRAY_SIZE(places); i++)
			ASSERT_EQ(0, kttest("registers in=%s count=%d", places[i], i ? 1 : CALLS));

		ASSERT_EQ(2 * (CALLS + 2), report_load(&self->report, "-A"));
		EXPECT_EQ(self->report.rows, count("Caller", "kttest_registers"));
		EXPECT_EQ(self->report.rows, count("Note", ""));
		EXPECT_EQ(2, count("TPR", "softirq"));
		for (size_t row = 0; row < self->report.rows; row += 2) {
			ASSERT_EQ(6, number(row, "arg5"));
			ASSERT_STREQ("return", text(row + 1, "Type"));
			ASSERT_STREQ(text(row, "TPR"), text(row + 1, "TPR"));
			ASSERT_STREQ(text(row, "Comm"), text(row + 1, "Comm"));
			ASSERT_EQ(gettid(), number(row + 1, "TID"));
		}
		EXPECT_EQ(0, missed_returns(dev));
	}
}

TEST_F(wrapped, a_tail_call_names_the_real_caller)
{
	/* A root has a long frame, and a point with only _RETURNS a kretprobe. */
	static const u32 heads[] = { WRAPPED, ROOT }, tails[] = { 0, WRAPPED, KT_POINTF_RETURNS };
	size_t rows = 0;

	for (size_t head = 0; head < ARRAY_SIZE(heads); head++) {
		for (size_t tail = 0; tail < ARRAY_SIZE(tails); tail++) {
			ASSERT_EQ(0, point_edit(&self->dev, KT_EDIT_REPLACE,
						symbol_address("kttest_head"), heads[head]));
			points_add(&self->dev, tails[tail], "kttest_tail");
			ASSERT_EQ(0, kt_device_control(&self->dev, KT_CMD_START, 0, 0) ?: kttest("tail"));
			rows += tails[tail] ? 4 : 3;
		}
	}
	ASSERT_EQ(rows, report_load(&self->report, "-A"));
	/* A kernel with frame pointers makes no tail calls. */
	EXPECT_EQ(rows, count("Caller", "kttest_tail_run") + count("Caller", "kttest_head"));
}

TEST_F(wrapped, sleepers_outlive_the_module_and_a_second_load)
{
	pid_t first, second;

	points_add(&self->dev, ROOT, "kttest_parking");
	points_add(&self->dev, WRAPPED, "kttest_parked");
	tracing_restart(&self->dev);
	first = child_park();
	second = child_park();
	ASSERT_EQ(2, point_hits(&self->dev, symbol_address("kttest_parked")));
	kt_device_close(&self->dev);

	ASSERT_EQ(0, module_unload("ktracer"));
	EXPECT_EQ(-EWOULDBLOCK, module_unload(KT_LANDING_MODULE));
	EXPECT_TRUE(child_unpark(first));

	ASSERT_EQ(0, module_load("ktracer", ""));
	wrapping_open(&self->dev);
	points_add(&self->dev, WRAPPED, "kttest_long");
	tracing_restart(&self->dev);
	EXPECT_TRUE(child_unpark(second));
	EXPECT_EQ(0, report_load(&self->report, "%s", ""));
}

TEST_F(wrapped, calls_return_throughout_an_unload)
{
	pid_t child;

	points_add(&self->dev, WRAPPED, "kttest_parked");
	tracing_restart(&self->dev);
	kt_device_close(&self->dev);
	for (int i = 0; i < SLEEPERS; i++)
		child_park();
	child = fork();
	if (!child) {
		/* One wakes every few milliseconds, from when the device has gone. */
		while (!access(KT_DEVICE, F_OK))
			usleep(1000);
		for (int i = 0; i < SLEEPERS && !kttest("unpark"); i++)
			usleep(i * 200);
		_exit(0);
	}
	ASSERT_EQ(0, module_unload("ktracer"));
	for (int i = 0, status; i <= SLEEPERS; i++)
		EXPECT_TRUE(wait(&status) > 0 && !status);
	ASSERT_EQ(0, module_load("ktracer", ""));
}

TEST_F(wrapped, a_return_is_left_out_once_its_task_is)
{
	pid_t child, other;

	points_add(&self->dev, WRAPPED, "kttest_parked");
	tracing_restart(&self->dev);
	child = child_park();
	other = child_park();
	ASSERT_EQ(0, kt_device_control(&self->dev, KT_CMD_SELECT, other, 0));
	EXPECT_TRUE(child_unpark(child));
	EXPECT_TRUE(child_unpark(other));
	ASSERT_EQ(1, report_load(&self->report, "-A -f Type::return"));
	EXPECT_EQ(other, number(0, "PID"));
	EXPECT_STREQ("41", text(0, "Ret"));
}

TEST_F(wrapped, stacks_unwind_through_the_frames)
{
	struct command cmd = {};
	pid_t child;

	points_add(&self->dev, ROOT, "kttest_parking kttest_dwell");
	points_add(&self->dev, WRAPPED, "kttest_parked kttest_park kttest_write");
	tracing_restart(&self->dev);
	child = child_park();
	command_run(&cmd, "grep -o -e 'kttest_[a-z]*' -e ksys_write /proc/%d/stack | xargs", child);
	EXPECT_STREQ("kttest_parked kttest_parking kttest_park kttest_write ksys_write\n", cmd.out);
	EXPECT_TRUE(child_unpark(child));

	points_add(&self->dev, ROOT, "kttest_write");
	ASSERT_EQ(0, sampler_set(&self->dev, PERF_COUNT_SW_CPU_CLOCK, 20 * NSEC_PER_SEC / 1000));
	ASSERT_EQ(0, kttest("dwell us=300000 spin=1") ?: sampler_set(&self->dev, -1, 0));
	ASSERT_LE(1, report_load(&self->report, "-j0 -J Stack -f Stack::kttest_dwell"));
	for (size_t row = 0; row < self->report.rows; row++) {
		const char *stack = text(row, "Stack");

		EXPECT_TRUE(strstr(stack, "vfs_write;kttest_write;") && strstr(stack, "dwell_run;") &&
			    !strstr(stack, "kt_landing") && !strstr(stack, "kt_long_landing"))
			TH_LOG("%s", stack);
	}
	truth_read(&(struct truth){});
}

TEST_F(wrapped, perf_unwinds_through_the_frames)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_CONTEXT_SWITCHES,
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_CALLCHAIN,
		.exclude_callchain_user = 1,
	};
	u64 dwell = symbol_address("kttest_dwell"), write = symbol_address("ksys_write");
	struct perf_event_mmap_page *page;
	unsigned int whole = 0;
	const u64 *word, *end;

	points_add(&self->dev, ROOT, "kttest_dwell");
	points_add(&self->dev, WRAPPED, "kttest_write vfs_write");
	tracing_restart(&self->dev);
	page = mmap(NULL, 17 * getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED,
		    syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0), 0);
	ASSERT_NE(MAP_FAILED, page);
	ASSERT_EQ(0, kttest("dwell us=200000"));

	/* Each sample is a header, a count, and the chain from the inside out. */
	word = (void *)page + page->data_offset;
	for (end = word + page->data_head / sizeof(u64); word < end; word += 2 + word[1]) {
		bool in_dwell = false;

		for (u64 i = 0; i < word[1]; i++) {
			in_dwell |= word[2 + i] - dwell < FUNCTION_BYTES;
			whole += in_dwell && word[2 + i] - write < FUNCTION_BYTES;
		}
	}
	EXPECT_LE(1, whole);
	EXPECT_EQ(0, missed_returns(&self->dev));
	truth_read(&(struct truth){});
}

TEST_F(wrapped, a_low_stack_costs_counted_returns)
{
	struct truth truth;
	u64 calls, missed;

	points_add(&self->dev, WRAPPED, "kttest_descend");
	tracing_restart(&self->dev);
	ASSERT_EQ(0, kttest("descend"));
	truth_read(&truth);
	calls = truth_number(&truth, "calls");
	missed = missed_returns(&self->dev);
	EXPECT_LT(0, missed);
	EXPECT_GT(calls / 4, missed);
	EXPECT_EQ(2 * calls - missed, report_load(&self->report, "-A"));
	EXPECT_EQ(self->report.rows, count("Note", ""));
}

TEST_F(wrapped, a_slow_call_is_seen_however_many_are_open)
{
	const u64 open_calls = KT_MAX_OPEN_CALLS + 232;
	struct kt_point slow = {
		.address = symbol_address("kttest_nest"),
		.flags = WRAPPED | KT_POINTF_STOP_SLOW,
		.slow_ns = KT_MAX_SLOW_NS,
	};

	points_add(&self->dev, WRAPPED, "kttest_nest");
	tracing_restart(&self->dev);
	ASSERT_EQ(0, kttest("crowd threads=%llu depth=100", open_calls / 100));
	EXPECT_EQ(open_calls, point_hits(&self->dev, slow.address));
	EXPECT_EQ(0, missed_returns(&self->dev));

	slow.slow_ns = 1000;
	ASSERT_EQ(0, kt_device_update_points(&self->dev, KT_EDIT_ADD, 0, &slow, 1));
	ASSERT_EQ(0, kttest("crowd threads=2200"));
	EXPECT_EQ(1, report_load(&self->report, "-A -f Note::trigger"));
}

TEST_F(wrapped, a_shared_hook_costs_counted_returns)
{
	static const char *const others[][2] = {
		{ "echo function >current_tracer", "echo nop >current_tracer" },
		{ "echo function_graph >current_tracer", "echo nop >current_tracer" },
#ifdef __x86_64__
		{ "echo r:shared kttest:kttest_digits >kprobe_events; echo 1 >events/kprobes/enable",
		  "echo 0 >events/kprobes/enable; : >kprobe_events" },
#endif
	};
	const size_t shared = ARRAY_SIZE(others);

	points_add(&self->dev, WRAPPED, "kttest_digits kttest_registers");
	tracing_restart(&self->dev);
	ASSERT_EQ(0, file_put(TRACING "set_ftrace_filter", "kttest_digits"));
	for (size_t i = 0; i < shared; i++) {
		ASSERT_EQ(0, command_run(NULL, "cd " TRACING "; %s", others[i][0]));
		EXPECT_EQ(0, kttest("registers"));
		EXPECT_EQ(0, command_run(NULL, "grep -q kttest_digits " TRACING "trace"));
		ASSERT_EQ(0, command_run(NULL, "cd " TRACING "; %s", others[i][1]));
	}
	ASSERT_EQ(0, file_put(TRACING "set_ftrace_filter", "\n") ?: kttest("registers"));
	EXPECT_EQ(shared, missed_returns(&self->dev));
	EXPECT_EQ(3 * shared + 4, report_load(&self->report, "-A"));
	EXPECT_EQ(self->report.rows, count("Note", ""));
}

TEST_F(wrapped, a_live_patch_takes_effect_under_wrapped_calls)
{
	const char *settle = "while [ \"$(cat " PATCH "transition)\" = 1 ]; do sleep .1; done";

	if (access("/sys/kernel/livepatch", F_OK))
		SKIP(return, "this kernel lacks CONFIG_LIVEPATCH");
	points_add(&self->dev, WRAPPED, "kttest_values kttest_long");
	tracing_restart(&self->dev);
	ASSERT_EQ(0, module_load("ktpatch", "") ?: command_run(NULL, "%s", settle));
	EXPECT_EQ(0, command_run(NULL, "ktracer -a ktpatch_long") ?: kttest("return value=5"));
	ASSERT_EQ(0, file_put(PATCH "enabled", "0") ?: command_run(NULL, "%s 2>&-", settle));
	EXPECT_EQ(0, kttest("return value=5"));

	EXPECT_EQ(1, missed_returns(&self->dev));
	EXPECT_EQ(4 + 4, report_load(&self->report, "-A"));
	EXPECT_EQ(1, count("Function", "ktpatch_long"));
	EXPECT_EQ(1, count("Ret", "5"));
}

TEST_HARNESS_MAIN
