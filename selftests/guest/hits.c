// SPDX-License-Identifier: GPL-2.0-only
// kt-full-only: *-arm64
// kt-once: *
/* Each call counts once, for the right point, whatever becomes of its record. */
#include "kselftest_harness.h"
#include "lib/report.h"
#include "lib/tracer.h"
#include "lib/truth.h"

TEST(counts_outlast_wraps_and_halts_until_cleared)
{
	const char *list;

	kttest_load();
	tracer("-f -A 2048 -a kttest_checked -a kttest_burst -a kttest_target -b");
	ASSERT_EQ(0, kttest("burst count=30000 batch=100"));
	ASSERT_EQ(0, kttest("burst count=2000 batch=100 in=softirq"));
	ASSERT_EQ(0, kttest("burst count=100 batch=100 in=irq"));
	tracer("-h");
	ASSERT_EQ(0, kttest("burst count=50000"));
	tracer("-b");
	ASSERT_EQ(0, kttest("burst count=23 in=" KTTEST_HIGHEST_CONTEXT));

	list = tracer("--list --json");
	EXPECT_EQ(32123, listed_hits(list, "kttest_checked", "kttest"));
	EXPECT_EQ(322, listed_hits(list, "kttest_burst", "kttest"));
	EXPECT_EQ(0, listed_hits(list, "kttest_target", "kttest"));
	EXPECT_EQ(32123 + 322, tracer_counts(ALL_CPUS).hits);

	tracer("-Z");
	ASSERT_EQ(0, kttest("burst count=7"));
	EXPECT_EQ(7, listed_hits(tracer("--list --json"), "kttest_checked", "kttest"));
	EXPECT_EQ(8, tracer_counts(ALL_CPUS).records);
}

TEST(clones_are_counted_apart)
{
	static const char *const names[] = {
		"foo", "foo.isra.0", "foo.constprop.0", "foo.part.0", "foo.llvm.12",
	};
	struct report report = {};
	const char *list;

	kttest_load();
	tracer("-f -a kttest:foo -b");
	ASSERT_EQ(0, kttest("lookalikes"));

	EXPECT_EQ(1 + 2 + 3 + 4 + 5, report_load(&report, "-j0 -J Function"));
	list = tracer("--list --json");
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		EXPECT_EQ(i + 1, listed_hits(list, names[i], "kttest"));
		EXPECT_EQ(i + 1, report_count(&report, "Function", names[i]));
	}
	report_free(&report);
}

/* With IBT, one of these hooks is at its function's start and the other is 4 bytes in. */
TEST(hooks_at_different_offsets_get_plain_names)
{
	struct report report = {};
	const char *list;

	kttest_load();
	tracer("-f -a kttest_direct -a kttest_indirect -b");
	ASSERT_EQ(0, kttest("hooks"));

	list = tracer("--list --json");
	EXPECT_EQ(3, listed_hits(list, "kttest_direct", "kttest"));
	EXPECT_EQ(5, listed_hits(list, "kttest_indirect", "kttest"));
	EXPECT_EQ(8, report_load(&report, "-j0 -J Function"));
	EXPECT_EQ(3, report_count(&report, "Function", "kttest_direct"));
	EXPECT_EQ(5, report_count(&report, "Function", "kttest_indirect"));
	report_free(&report);
}

TEST(editing_the_list_loses_no_call_to_another_point)
{
	int status;
	pid_t pid;

	kttest_load();
	tracer("-f -a kttest_checked -b");
	pid = fork();
	ASSERT_GE(pid, 0);
	if (!pid)
		_exit(command_run(NULL, "ktracer -a kttest:foo -a kttest_direct -r kttest:foo"));

	for (s64 calls = 1000;; calls += 1000) {
		ASSERT_EQ(0, kttest("burst count=1000"));
		if (waitpid(pid, &status, WNOHANG) != pid)
			continue;
		EXPECT_EQ(0, status);
		EXPECT_EQ(calls, listed_hits(tracer("--list --json"), "kttest_checked", "kttest"));
		EXPECT_EQ(calls, tracer_counts(ALL_CPUS).records);
		break;
	}
}

TEST_HARNESS_MAIN
