// SPDX-License-Identifier: GPL-2.0-only
/* Files of version 1 must stay readable for ever. Never write a fixture anew. */
#include "kselftest_harness.h"
#include "lib/digest.h"
#include "lib/dump.h"

/* What selftests/fixtures/version1.kt was saved from. */
static struct kt_source *original(void)
{
	struct synth *synth = synth_new(2);
	struct kt_trace *trace = synth_trace(synth);
	u64 seed = 1, time = 1000, stack[40];

	for (u32 i = 0; i < 200; i++) {
		struct kt_event *rec;

		time += synth_random(&seed) % (i % 50 ? 3000 : 1 << 30);
		if (i == 120)
			synth_lose(synth, 0, 9);
		rec = synth_call(synth, i / 7 % 2, time, i % 3 ? "vfs_read" : "schedule", "main");
		rec->tid += i / 30;
		rec->sp = 0xffffc90000004000ULL - i % 5 * 64;
		rec->arg[i % KT_NR_ARGS] = synth_random(&seed) >> i % 64;
		rec->arg[0] = 0xffff888000000000ULL + i / 4 % 3 * 4096;
		stack[i % ARRAY_SIZE(stack)] = rec->ip + i;
		if (i >= ARRAY_SIZE(stack) && i % 25 == 0)
			synth_part(synth, 99, ARRAY_SIZE(stack), i, stack, sizeof(stack));
	}
	synth_mark(synth, 1, time, "the end");
	*kt_vec_push(&trace->layouts) = (struct kt_layout){
		.head.id = 3, .nr_globals = 1, .globals = { { SYNTH_TEXT, 8, 0, "jiffies" } },
	};
	return synth_source(synth);
}

TEST(the_fixture_reads_as_it_was_saved)
{
	char *path = kt_format("%s/selftests/fixtures/version1.kt", getenv("KT_SRC"));
	struct kt_source *want = original(), *got;
	struct kt_trace *trace;

	ASSERT_EQ(0, kt_file_open(path, &got));
	trace = &got->trace;
	EXPECT_TRUE(trace->totals_final);
	EXPECT_STREQ("6.12.0-synth", trace->origin.release);
	EXPECT_EQ(NSEC_PER_SEC, trace->info.clock_hz);
	EXPECT_EQ(2, trace->clock.n);
	EXPECT_EQ(12345, kt_trace_mono_ns(trace, 12345));
	EXPECT_STREQ("jiffies", kt_trace_layout(trace, 3)->globals[0].name);
	ASSERT_EQ(2, trace->cpus.n);
	EXPECT_EQ(9, trace->cpus.at[0].overwritten);
	ASSERT_EQ(2, trace->points.n);
	EXPECT_EQ(133, trace->points.at[1].hits);
	EXPECT_STREQ("vfs_read", kt_symtab_point(&trace->symtab, &trace->points.at[1])->name);

	EXPECT_EQ(digest_source(want).timeline, digest_source(got).timeline);
	EXPECT_STREQ("", got->damage);
	kt_source_close(got);
	kt_source_close(want);
	free(path);
}

/* Made up, with every kind of metadata. A module comes and goes after the first watermark. */
#define RUN		"\"$KT_SRC/selftests/fixtures/version1-run.kt\""
#define RUN_ROWS	"ktracedump --format csv -j0 -J Function -J Module -J SymArg0 -J Ret " \
			"-J global0 -J instructions "

TEST(the_fixture_of_a_run_keeps_its_types_modules_counters_and_user_symbols)
{
	static const char rows[] = "Function,Module,SymArg0,Ret,global0,instructions\n"
				   "set_mode,vmlinux,mode=FAST,,0x2a,\n"
				   "set_mode,vmlinux,,-ENOENT,,20\n"
				   "work,late,0x0,,,\n"
				   "spin,bench,,,,\n"
				   "0xffffffffc0000000,,0x0,,,\n";

	EXPECT_STREQ(rows, dump_output(RUN_ROWS RUN));
	EXPECT_STREQ(rows, dump_output("cat " RUN " | " RUN_ROWS "-"));
	EXPECT_HOLDS(dump_output("ktracedump " RUN), "every 1000000 cpu-clock");
	EXPECT_HOLDS(dump_output("ktracedump " RUN), "a hit costs 40 ns");
}

/*
 * Streamed in the chained coding by release 2.0.0, on two CPUs, with most of kallsyms hidden:
 *
 *   ktracer --sched --returns ksys_read --probe 'vfs_read name=file count retval' \
 *	-e sched:sched_process_exit --mark begin -o FILE -- sh -c 'read x <note.txt; sleep 0.01'
 *
 * The shell reads its line, "one", a byte at a time.
 */
#define STREAMED	"\"$KT_SRC/selftests/fixtures/version1-streamed.kt\" "
#define STREAMED_ROWS	"ktracedump " STREAMED "--format csv -j0 "
#define ONE_BYTE	"ksys_read,1,1\n"

TEST(the_fixture_of_a_real_stream_keeps_its_values_events_and_switches)
{
	EXPECT_STREQ("Caller,count,Ret\n" ONE_BYTE ONE_BYTE ONE_BYTE ONE_BYTE,
		     dump_output(STREAMED_ROWS "-J Caller,count,Ret -f name::note.txt -f Type::return"));
	EXPECT_STREQ("Comm,Function\nsleep,sched_process_exit\nsh,sched_process_exit\n",
		     dump_output(STREAMED_ROWS "-J Comm,Function -f Type::event"));
	EXPECT_STREQ("Comm\nsleep\n",
		     dump_output(STREAMED_ROWS "-J Comm -f Type::switch-in -f Waker::hrtimer"));
	EXPECT_STREQ("313\n", dump_output(STREAMED_ROWS "-J Type | tail -n +2 | wc -l"));
	EXPECT_HOLDS(dump_output("ktracedump -N " STREAMED), "313, none lost");
	EXPECT_HOLDS(dump_output("ktracedump --states --format csv " STREAMED),
		     "\n216,216,598634646,484972896,41174018,72487732,0,18,42,sleep");
}

TEST_HARNESS_MAIN
