// SPDX-License-Identifier: GPL-2.0-only
/* Which rows ktracedump prints, in what order, and what it says about the rest. */
#include "kselftest_harness.h"
#include "lib/dump.h"

#define MS	1000000ULL

/* ZSeq N is at 10 s + N ms. CPU 0 loses 5 before ZSeq 4, and CPU 1 loses 2 at the end. */
static struct synth *story(void)
{
	static const char * const steps[] = {
		"vfs_read", "VFS_write", "#lap", "schedule", "vfs_open", "#lap", "vfs_read", "#5",
	};
	struct synth *synth = synth_new(2);

	for (size_t i = 0; i < ARRAY_SIZE(steps); i++) {
		u64 time = 10 * NSEC_PER_SEC + i * MS;

		if (i == 4)
			synth_lose(synth, 0, 5);
		if (steps[i][0] == '#')
			synth_mark(synth, i % 2, time, steps[i] + 1);
		else
			synth_call(synth, i % 2, time, steps[i], "main")->context.preempt = i * 3;
	}
	synth_lose(synth, 1, 2);
	return synth;
}

TEST(filters)
{
	dump_save(synth_source(story()));
	EXPECT_STREQ("0 4 6 ", DUMP_ROWS("-J ZSeq -f Function::^vfs_"));
	EXPECT_STREQ("0 1 4 6 ", DUMP_ROWS("-J ZSeq -f function:i:^vfs_"));
	EXPECT_STREQ("2 3 5 7 ", DUMP_ROWS("-J ZSeq -f Function:vi:^vfs_"));
	EXPECT_STREQ("4 6 ", DUMP_ROWS("-J ZSeq -f Function::^vfs_ -f 'SpnD::^[1-9]'"));
	EXPECT_STREQ("2 5 ", DUMP_ROWS("-J ZSeq -f 'Function::^mark: (lap|x)$'"));
	EXPECT_STREQ("2 5 7 ", DUMP_ROWS("-J ZSeq -f 'Caller::^$'"));
	EXPECT_STREQ("", DUMP_ROWS("-J ZSeq -f Cpu::9"));
	EXPECT_REFUSED("ktracedump -f Function:vfs t.kt", 2, "COL:FLAGS:REGEX");
	EXPECT_REFUSED("ktracedump -f Function:q:vfs t.kt", 2, "not 'q'");
	EXPECT_REFUSED("ktracedump -f 'Function::(' t.kt", 2, "Function::(");
	EXPECT_REFUSED("ktracedump -f Nope::x t.kt", 2, "'Nope'");
}

TEST(windows_by_time)
{
	dump_save(synth_source(story()));
	EXPECT_STREQ("3 4 5 ", DUMP_ROWS("-J ZSeq --from 10.003 --to 10.005000000s"));
	EXPECT_STREQ("4 ", DUMP_ROWS("-J ZSeq --from 10.003000001 --to 10004999999ns"));
	EXPECT_STREQ("2 3 ", DUMP_ROWS("-J ZSeq --from +1.5ms --to +3000us"));
	EXPECT_STREQ("0 ", DUMP_ROWS("-J ZSeq --to +0"));
	EXPECT_STREQ("", DUMP_ROWS("-J ZSeq --from 1h"));
	EXPECT_REFUSED("ktracedump --from 2 --to 1 t.kt", 2, "later than");
	EXPECT_REFUSED("ktracedump --from +2x t.kt", 2, "'2x' is not a time");
	EXPECT_REFUSED("ktracedump --to 18446744074 t.kt", 2, "too large");
	EXPECT_REFUSED("ktracedump --to '' t.kt", 2, "neither");
}

TEST(windows_by_marker)
{
	dump_save(synth_source(story()));
	EXPECT_STREQ("0 1 2 ", DUMP_ROWS("-J ZSeq --to lap"));
	EXPECT_STREQ("2 3 4 5 ", DUMP_ROWS("-J ZSeq --from lap --to lap"));
	EXPECT_STREQ("6 7 ", DUMP_ROWS("-J ZSeq --from +6ms --to mark:5"));
	EXPECT_STREQ("4 6 ", DUMP_ROWS("-J ZSeq --from lap -f Function::vfs"));
	EXPECT_REFUSED("ktracedump --from la t.kt", 1, "no such marker");
	EXPECT_REFUSED("ktracedump --from mark:5 --to lap t.kt", 1, "no such marker after");
}

TEST(last_comes_after_window_and_filters)
{
	dump_save(synth_source(story()));
	EXPECT_STREQ("6 7 ", DUMP_ROWS("-J ZSeq --last 2"));
	EXPECT_STREQ("0 4 6 ", DUMP_ROWS("-J ZSeq --last 99 -f Function::vfs"));
	EXPECT_STREQ("4 ", DUMP_ROWS("-J ZSeq --last 1 -f Function::vfs --to +5ms"));
	EXPECT_STREQ("ZSeq\n6\n7\n",
		     dump_output("cat t.kt | ktracedump -j0 -J ZSeq --format csv --last 2 -"));
	EXPECT_REFUSED("cat t.kt | TMPDIR=/nowhere ktracedump --last 2 -", 1, "/nowhere");
	EXPECT_REFUSED("ktracedump --last -1 t.kt", 2, "--last");
}

TEST(sorting)
{
	dump_save(synth_source(story()));
	EXPECT_STREQ("1 7 2 5 3 4 0 6 ", DUMP_ROWS("-J ZSeq -S Function"));
	EXPECT_STREQ("18 12 9 3 0 0 0 0 ", DUMP_ROWS("-J SpnD -S -spnd"));
	EXPECT_STREQ("2 3 5 6 7 0 1 4 ", DUMP_ROWS("-J ZSeq -S -ElUSec"));
	EXPECT_STREQ("6 4 2 0 7 5 3 1 ", DUMP_ROWS("-J ZSeq -S -AbsSec --per-cpu"));
	EXPECT_REFUSED("ktracedump -S Nope t.kt", 2, "'Nope'");
}

TEST(gaps_are_marked_even_where_a_filter_hides_the_next_record)
{
	dump_save(synth_source(story()));
	EXPECT_STREQ("0,0 0,1 1,0 1,1 7,0 2,1 8,0 3,1 ", DUMP_ROWS("-J SeqNum,Cpu"));
	EXPECT_STREQ("ZSeq\n0\n# gap on CPU 0: 5 records missing\n6\n"
		     "# gap on CPU 1: 2 records missing\n",
		     dump_output("ktracedump -j0 -J ZSeq%-1u -f Function::read t.kt | "
				 "sed '1,/^#$/d'"));
	EXPECT_STREQ("", dump_output("ktracedump --to +3ms t.kt | sed -n /gap/p"));
	EXPECT_HOLDS(dump_output("ktracedump --format csv t.kt 2>&1 >/dev/null"), "7 lost");
}

TEST(sections_per_cpu)
{
	dump_save(synth_source(story()));
	EXPECT_STREQ("# CPU 0: 4 records\nZSeq\n0\n2\n# gap on CPU 0: 5 records missing\n4\n6\n#\n"
		     "# CPU 1: 4 records\nZSeq\n1\n3\n5\n7\n# gap on CPU 1: 2 records missing\n",
		     dump_output("ktracedump --per-cpu -j0 -J ZSeq%-1u t.kt | sed '1,/^#$/d'"));
	EXPECT_STREQ("0 2 4 6 1 3 5 7 ", DUMP_ROWS("-J ZSeq --per-cpu"));
}

TEST(header)
{
	struct synth *synth = story();
	struct kt_trace *trace = synth_trace(synth);
	const char *text;

	trace->status.flags |= KT_STATUS_ON | KT_STATUS_SOME_TASKS;
	trace->status.nr_pids = 1;
	trace->status.pids[0] = 77;
	trace->config.cpus[0] = 0x17;
	dump_save(synth_source(synth));
	text = dump_output("ktracedump -N t.kt | tr -s ' '");
	EXPECT_HOLDS(text, "Kernel: 6.12.0-synth x86-64 on synth\n");
	EXPECT_HOLDS(text, "TSC at 1000.000 MHz");
	EXPECT_HOLDS(text, "PID 77 and children, on CPUs 0-2,4; ids are those of the initial");
	EXPECT_HOLDS(text, "Points: 4 listed; 5 hits");
	EXPECT_HOLDS(text, "Records: 15, of which 7 lost (7 overwritten, 0 dropped)");
	EXPECT_HOLDS(text, "# 0 3 9 4 0 5 0\n# 1 2 6 4 0 2 0\n");
	EXPECT_HOLDS(text, "tracing was still on");
	EXPECT_EQ(NULL, strstr(text, "ZSeq"));
	EXPECT_STREQ("5\n2\n", dump_output("ktracedump -N --format jsonl t.kt | jq .Overwritten"));
}

TEST(totals_of_a_pipe_come_last)
{
	dump_save(synth_workload(1, 2, 400000));
	EXPECT_STREQ("Kernel\nZSeq\nRecords\n",
		     dump_output("cat t.kt | ktracedump --to +1us - | "
				 "grep -Eo 'Kernel|ZSeq|Records:' | tr -d :"));
	EXPECT_HOLDS(dump_output("cat t.kt | ktracedump -N -"), "400,000, none lost\n");
}

TEST(function_list)
{
	dump_save(synth_source(story()));
	EXPECT_STREQ("vfs_read # 2 hits\nVFS_write # 1 hit\nschedule # 1 hit\nvfs_open # 1 hit\n",
		     dump_output("ktracedump -NF t.kt | grep -v '^#' | tr -s ' '"));
	EXPECT_STREQ("vfs_read,vmlinux,0xffffffff81000000,2,listed,vfs_read,,,exact\n",
		     dump_output("ktracedump -NF --format csv t.kt | sed -n 2p"));
	EXPECT_REFUSED("ktracedump -F --format csv t.kt", 2, "-F needs -N");
}

/* A fixture: no guest can skew its clocks. CPU 1 is 5 us behind, and the task moves there. */
TEST(fixture_of_a_skewed_and_unstable_clock)
{
	struct synth *synth = synth_new(2);

	synth_call(synth, 1, 90000 - 5000, "idle", NULL);
	synth_call(synth, 0, 100000, "first", NULL);
	synth_call(synth, 0, 101000, "second", NULL);
	synth_call(synth, 1, 102000 - 5000, "third", NULL);
	synth_call(synth, 1, 108000 - 5000, "fourth", NULL);
	synth_trace(synth)->status.flags |= KT_STATUS_BAD_CLOCK;
	dump_save(synth_source(synth));

	EXPECT_STREQ("idle, third,12000 first, second,1000 fourth,6000 ",
		     DUMP_ROWS("-J Function,ElNSec"));
	EXPECT_HOLDS(dump_output("ktracedump t.kt"), "does not trust this clock");
	EXPECT_HOLDS(dump_output("ktracedump --format jsonl t.kt 2>&1 >/dev/null"),
		     "does not trust this clock");
}

TEST(an_empty_trace)
{
	dump_save(synth_source(synth_new(1)));
	EXPECT_HOLDS(dump_output("ktracedump -F --per-cpu t.kt"), " 0, none lost\n");
	EXPECT_STREQ("", DUMP_ROWS("-A --last 1 -S Cpu"));
}

TEST_HARNESS_MAIN
