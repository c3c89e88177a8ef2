// SPDX-License-Identifier: GPL-2.0-only
/* Sorting more rows than fit in memory, against sort(1) where that can say. */
#include <sys/resource.h>

#include "kselftest_harness.h"
#include "lib/dump.h"
#include "lib/out/sorter.h"
#include "lib/story.h"

/* In memory, these rows would take about 140 MiB. */
#define NR_ROWS	600000

TEST(a_long_trace_is_sorted_in_bounded_memory)
{
	struct rusage usage;

	dump_save(story_churn(NR_ROWS));
	EXPECT_STREQ("600000\n", dump_output("ktracedump -S -DurNSec t.kt | grep -c function_"));
	getrusage(RUSAGE_CHILDREN, &usage);
	EXPECT_LT(usage.ru_maxrss, 100 * 1024);

	dump_output("export LC_ALL=C; rows='--format csv -j0 -JZSeq -JCpu -JFunction t.kt'; "
		    "ktracedump $rows | sed 1d >plain && "
		    "ktracedump -S -Function $rows | sed 1d >ours && "
		    "sort -s -t, -k3,3r plain | cmp - ours && "
		    "ktracedump -S Function --per-cpu $rows | sed 1d >ours && "
		    "sort -s -t, -k2,2n -k3,3 plain | cmp - ours");
}

TEST(a_lack_of_temporary_space_is_an_error)
{
	dump_save(story_churn(NR_ROWS / 3));
	EXPECT_REFUSED("trap '' XFSZ; ulimit -f 100; TMPDIR=. ktracedump -S TID t.kt", 1,
		       "cannot write a temporary file: File too large (in .; TMPDIR can");
	EXPECT_REFUSED("TMPDIR=missing ktracedump -S TID t.kt", 1,
		       "cannot make a temporary file in missing");
}

/* Two lines make a run, so there are more runs than two passes can merge. */
TEST(runs_are_merged_in_passes_and_ties_keep_their_order)
{
	struct kt_sorter *sorter = kt_sorter_new(true, 3 * sizeof(struct kt_sorter_line));
	const u32 nr_keys = 100, count = 1500 * nr_keys;
	const struct kt_sorter_line *line;

	for (u32 i = 0; i < count; i++) {
		struct kt_sorter_line new = {
			.key = i % nr_keys ? kt_cell_uint(i % nr_keys) : kt_cell_unknown(),
			.text = (const char *)&i, .bytes = sizeof(i),
		};

		ASSERT_EQ(0, kt_sorter_add(sorter, &new));
	}
	ASSERT_EQ(0, kt_sorter_finish(sorter));
	for (u32 key = nr_keys; key--;) {
		for (u32 i = key; i < count; i += nr_keys) {
			ASSERT_EQ(1, kt_sorter_next(sorter, &line));
			ASSERT_EQ(0, memcmp(line->text, &i, sizeof(i)));
		}
	}
	EXPECT_EQ(0, kt_sorter_next(sorter, &line));
	kt_sorter_free(sorter);
}

TEST_HARNESS_MAIN
