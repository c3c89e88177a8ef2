// SPDX-License-Identifier: GPL-2.0-only
// kt-full-only: *
// kt-once: *
/* Points in modules that share names, unload, and take each other's addresses. */
#include "kselftest_harness.h"
#include "lib/report.h"
#include "lib/tracer.h"
#include "lib/truth.h"

#define MAX_LOADS 20

static int twin_call(char twin, int calls)
{
	return command_run(NULL, "echo %d >/sys/module/kttwin_%c/parameters/calls", calls, twin);
}

static u64 twin_address(char twin)
{
	struct command cmd = {};
	u64 address;

	command_run(&cmd, "cat /sys/module/kttwin_%c/sections/.text", twin);
	address = strtoull(cmd.out, NULL, 0);
	command_free(&cmd);
	return address;
}

/* To ftrace, an empty filter means every function. */
static void expect_nothing_traced(struct __test_metadata *_metadata, u64 hits_so_far)
{
	EXPECT_EQ(0, patched_functions());
	EXPECT_EQ(0, kttest("burst count=10"));
	EXPECT_EQ(hits_so_far, tracer_counts(ALL_CPUS).hits);
}

FIXTURE(twins) {
	struct report report;
};

FIXTURE_SETUP(twins)
{
	kttest_load();
	tracer("-f");
	ASSERT_EQ(0, command_run(NULL, "modprobe kttwin_a"));
}

FIXTURE_TEARDOWN(twins)
{
	command_run(&self->report.cmd, "rmmod kttwin_a; rmmod kttwin_b");
	report_free(&self->report);
}

TEST_F(twins, functions_of_one_name_are_separate_points)
{
	const char *out;

	ASSERT_EQ(0, command_run(NULL, "modprobe kttwin_b"));
	tracer("-a work -b");
	ASSERT_EQ(0, twin_call('a', 3) || twin_call('b', 5));
	out = tracer("--list --json");
	EXPECT_EQ(3, listed_hits(out, "work", "kttwin_a"));
	EXPECT_EQ(5, listed_hits(out, "work", "kttwin_b"));

	out = tracer("-r 1");
	EXPECT_NE(NULL, strstr(out, "kttwin_b"));
	EXPECT_EQ(NULL, strstr(out, "kttwin_a"));
	ASSERT_EQ(0, twin_call('a', 10) || twin_call('b', 100));

	EXPECT_EQ(18, report_load(&self->report, "-J Module"));
	EXPECT_EQ(18, report_count(&self->report, "Function", "work"));
	EXPECT_EQ(13, report_count(&self->report, "Module", "kttwin_a"));
	EXPECT_EQ(5, report_count(&self->report, "Module", "kttwin_b"));
}

TEST_F(twins, a_module_name_picks_one_and_its_removal_leaves_nothing_traced)
{
	ASSERT_EQ(0, command_run(NULL, "modprobe kttwin_b"));
	tracer("-a kttwin_a:work -b");
	ASSERT_EQ(0, twin_call('a', 3) || twin_call('b', 5));
	EXPECT_EQ(3, tracer_counts(ALL_CPUS).hits);

	tracer("-r 1");
	ASSERT_EQ(0, twin_call('a', 3));
	expect_nothing_traced(_metadata, 3);
}

TEST_F(twins, a_list_that_matches_nothing_traces_nothing)
{
	struct command *cmd = &self->report.cmd;

	EXPECT_EQ(1, command_run(cmd, "echo kttwin_c:work | ktracer -I -"));
	EXPECT_EQ(1, command_run(cmd, "ktracer -b"));
	expect_nothing_traced(_metadata, 0);
}

TEST_F(twins, unloading_the_only_traced_module_leaves_nothing_traced)
{
	tracer("-m kttwin_a -b");
	ASSERT_EQ(0, twin_call('a', 3));
	ASSERT_EQ(0, command_run(NULL, "rmmod kttwin_a"));
	expect_nothing_traced(_metadata, 3 + 1);
}

TEST_F(twins, records_keep_their_module_when_another_takes_its_address)
{
	struct report *report = &self->report;
	u64 address;

	/* Other allocations may get in the way. The second point keeps the hooks installed. */
	for (int loads = 0;; loads++) {
		ASSERT_LT(loads, MAX_LOADS);
		address = twin_address('a');
		tracer("-f -a kttwin_a:work -a kttest_target -b");
		ASSERT_EQ(0, twin_call('a', 3));
		ASSERT_EQ(0, command_run(NULL, "rmmod kttwin_a && modprobe kttwin_b calls=50"));
		if (twin_address('b') == address)
			break;
		ASSERT_EQ(0, command_run(NULL, "rmmod kttwin_b && modprobe kttwin_a"));
	}
	ASSERT_NE(0, address);
	ASSERT_EQ(0, twin_call('b', 50));
	EXPECT_EQ(3, tracer_counts(ALL_CPUS).hits);

	/* Once asked for, the newcomer has its own name and starts from nought. */
	tracer("-a kttwin_b:work");
	ASSERT_EQ(0, twin_call('b', 5));
	EXPECT_EQ(5, listed_hits(tracer("--list --json"), "work", "kttwin_b"));
	ASSERT_EQ(0, command_run(NULL, "rmmod kttwin_b && ktracedump -o twins.kt"));

	ASSERT_EQ(8, report_load(report, "-J Module twins.kt"));
	for (size_t row = 0; row < report->rows; row++) {
		EXPECT_STREQ(row < 3 ? "kttwin_a" : "kttwin_b", report_text(report, row, "Module"));
		EXPECT_STREQ("work", report_text(report, row, "Function"));
		EXPECT_STREQ("kttwin_call", report_text(report, row, "Caller"));
	}
}

TEST_HARNESS_MAIN
