// SPDX-License-Identifier: GPL-2.0-only
// kt-full-only: *-arm64
// kt-once: !(*-arm64) *-arm64
/* Roots: only what a thread does inside one is counted and recorded. */
#include "kselftest_harness.h"
#include "lib/report.h"
#include "lib/truth.h"
#include "lib/wrapping.h"

#define hits(name)	point_hits(&self->dev, symbol_address(name))

FIXTURE(graph) {
	struct kt_device dev;
	struct report report;
};

FIXTURE_SETUP(graph)
{
	kttest_load();
	wrapping_open(&self->dev);
}

FIXTURE_TEARDOWN(graph)
{
	report_free(&self->report);
}

/* kttest's tree has six leaves. Two are in the recursion, and one of those a level deeper. */
TEST_F(graph, calls_count_only_inside_a_root_and_down_to_its_depth)
{
	static const struct {
		const char *root;
		u32 flags;
		u64 recursions, leaves;
	} cases[] = {
		{ "kttest_tree_root",	 ROOT,				2, 6 },
		{ "kttest_tree_root",	 ROOT | KT_POINTF_DEPTH(0),	0, 0 },
		{ "kttest_tree_root",	 ROOT | KT_POINTF_DEPTH(1),	1, 4 },
		{ "kttest_tree_root",	 ROOT | KT_POINTF_DEPTH(2),	2, 5 },
		{ "kttest_tree_recurse", ROOT,				2, 2 },
		{ "kttest_tree_aside",	 ROOT,				0, 1 },
		{ "kttest_tree_detour",	 KT_POINTF_RETURNS | KT_POINTF_GRAPH, 0, 2 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		ASSERT_EQ(0, point_edit(&self->dev, KT_EDIT_REPLACE, symbol_address(cases[i].root),
					cases[i].flags));
		points_add(&self->dev, WRAPPED, "kttest_tree_recurse kttest_tree_leaf kttest_long");
		tracing_restart(&self->dev);
		ASSERT_EQ(0, kttest("tree") ?: kttest("return"));
		EXPECT_EQ(cases[i].recursions, hits("kttest_tree_recurse")) TH_LOG("case %zu", i);
		EXPECT_EQ(cases[i].leaves, hits("kttest_tree_leaf")) TH_LOG("case %zu", i);
		EXPECT_EQ(0, hits("kttest_long"));
	}
	EXPECT_EQ(2 * 3, report_load(&self->report, "%s", ""));
}

TEST_F(graph, a_thread_inside_lets_no_other_in)
{
	pid_t child;

	points_add(&self->dev, ROOT, "kttest_parking");
	points_add(&self->dev, 0, "kttest_parked kttest_long");
	tracing_restart(&self->dev);
	child = child_park();
	ASSERT_EQ(0, kttest("return"));
	EXPECT_TRUE(child_unpark(child));
	EXPECT_EQ(1, hits("kttest_parked"));
	EXPECT_EQ(0, hits("kttest_long"));
}

/* Every CPU's idle task has the same id. */
TEST_F(graph, interrupts_on_idle_cpus_enter_and_leave)
{
	ASSERT_EQ(0, pin_to_cpu(0));
	points_add(&self->dev, ROOT, "kttest_registers");
	points_add(&self->dev, WRAPPED, "kttest_digits kttest_long");
	tracing_restart(&self->dev);
	for (int cpu = 1; cpu < GUEST_CPUS; cpu++)
		ASSERT_EQ(0, kttest("registers in=irq cpu=%d", cpu) ?: kttest("return in=irq cpu=%d", cpu));
	EXPECT_EQ(GUEST_CPUS - 1, hits("kttest_digits"));
	EXPECT_EQ(0, hits("kttest_long"));
}

TEST_F(graph, a_task_that_exits_inside_leaves_its_id_outside)
{
	pid_t first, second;

	points_add(&self->dev, ROOT, "do_exit");
	points_add(&self->dev, 0, "kttest_long");
	tracing_restart(&self->dev);
	first = fork();
	if (!first)
		_exit(0);
	ASSERT_EQ(first, waitpid(first, NULL, 0));
	ASSERT_EQ(0, file_put("/proc/sys/kernel/ns_last_pid", "%d", first - 1));
	second = fork();
	if (!second)
		_exit(kttest("return"));
	ASSERT_EQ(first, waitpid(second, NULL, 0));
	EXPECT_LE(2, hits("do_exit"));
	EXPECT_EQ(0, hits("kttest_long"));
}

TEST_HARNESS_MAIN
