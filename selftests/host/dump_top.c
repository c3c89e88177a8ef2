// SPDX-License-Identifier: GPL-2.0-only
/* ktracedump --top, --latency and --diff. */
#include <linux/perf_event.h>

#include "kselftest_harness.h"
#include "lib/dump.h"
#include "lib/story.h"

/* These fields of a CSV report on t.kt, with a space after each row. */
#define FIELDS(options, list) \
	dump_output("ktracedump --format csv " options " t.kt >o && " \
		    "sed 1d o | cut -d, -f" list " | tr '\\n' ' '")

static void calls(struct synth *synth, u64 *time, int count, const char *name, const char *caller)
{
	while (count--)
		synth_call(synth, 0, *time += 1000, name, caller);
}

/* In 2 s: 6 calls of hot, 3 of warm and 1 of cold, a microsecond apart. */
static struct kt_source *ten_calls(u64 lost)
{
	struct synth *synth = synth_new(1);
	struct kt_source *source;
	u64 time = NSEC_PER_SEC;

	synth_lose(synth, 0, lost);
	calls(synth, &time, 2, "hot", "b");
	calls(synth, &time, 4, "hot", "a");
	calls(synth, &time, 3, "warm", "a");
	calls(synth, &time, 1, "cold", NULL);
	source = synth_source(synth);
	source->trace.status.on_ns = 2 * NSEC_PER_SEC;
	source->trace.points.at[0].hits += lost;
	return source;
}

TEST(top_counts_lost_hits_too)
{
	dump_save(ten_calls(10));
	EXPECT_STREQ("16,exact,8.000,80.00,hot 3,exact,1.500,15.00,warm 1,exact,0.500,5.00,cold ",
		     FIELDS("--top", "1-4,10"));
	EXPECT_STREQ("\"a 66%, b 33%\",,, ", FIELDS("--top=1", "12-"));
	EXPECT_STREQ("16 ", dump_output("cat t.kt | ktracedump --top=1 --format jsonl - | "
					"jq -j '.Hits, \" \"'"));
	EXPECT_HOLDS(dump_output("ktracedump --top=1 t.kt"), "# 2 more");
	EXPECT_REFUSED("ktracedump --top=0 t.kt", 2, "from 1 up");
	EXPECT_REFUSED("ktracedump --by Cpu t.kt", 2, "--by needs --top");
	EXPECT_REFUSED("ktracedump --top --by Nope t.kt", 2, "'Nope'");
}

TEST(narrowed_or_regrouped_counts_are_of_kept_records)
{
	dump_save(ten_calls(10));
	EXPECT_STREQ("7,kept,,a 2,kept,,b 1,kept,, ", FIELDS("--top --by caller", "1-3,10"));
	EXPECT_HOLDS(dump_output("ktracedump --top -f Caller::a t.kt"), "kept records (7)");
	dump_save(ten_calls(0));
	EXPECT_STREQ("4,kept,2.000,hot 3,kept,1.500,warm ",
		     FIELDS("--top -f Caller::a", "1-3,10"));
	/* The window is 4 us long, whatever the filter leaves of it. */
	EXPECT_STREQ("2,500000.000 ", FIELDS("--top --to +4us -f Caller::b", "1,3"));
}

/* Tracing is on from 1 s to 11 s, with markers at 2 s and 6 s and a burst of calls at 5 s. */
static void save_burst(u64 on_ns)
{
	struct synth *synth = synth_new(1);
	u64 time = 5 * NSEC_PER_SEC;

	synth_mark(synth, 0, 2 * NSEC_PER_SEC, "go");
	calls(synth, &time, 8, "f", NULL);
	synth_mark(synth, 0, 6 * NSEC_PER_SEC, "done");
	synth_trace(synth)->status.start_time = NSEC_PER_SEC;
	synth_trace(synth)->status.stop_time = 11 * NSEC_PER_SEC;
	synth_trace(synth)->status.on_ns = on_ns;
	dump_save(synth_source(synth));
}

TEST(a_rate_is_over_the_whole_window_however_its_records_bunch)
{
	save_burst(10 * NSEC_PER_SEC);
	EXPECT_STREQ("8.000 ", FIELDS("--top --from 4.5 --to 5.5", "3"));
	EXPECT_STREQ("4.000 ", FIELDS("--top --from +2 --to done", "3"));
	EXPECT_STREQ("2.000 ", FIELDS("--top --from go --to done", "3"));
	EXPECT_STREQ("1.000 ", FIELDS("--top --from 3", "3"));
	EXPECT_STREQ("0.800 ", FIELDS("--top --from 0 --to 1h", "3"));
	EXPECT_EQ(NULL, strstr(dump_output("ktracedump --top --from 3 t.kt"), "was off"));
	save_burst(7 * NSEC_PER_SEC);
	EXPECT_HOLDS(dump_output("ktracedump --top --from 3 t.kt"), "Tracing was off for a time");
}

TEST(kept_records_give_no_rate_if_others_are_missing)
{
	struct kt_source *source = ten_calls(0);

	kt_source_damage(source, "a chunk is bad");
	dump_save(source);
	EXPECT_STREQ("6,kept,\n", dump_output("ktracedump --top=1 -f Cpu::0 --format csv t.kt | "
					      "sed 1d | cut -d, -f1-3"));
	dump_save(ten_calls(10));
	EXPECT_STREQ(",,,6 ", FIELDS("--diff t.kt -f Function::hot", "3-5,7"));
	EXPECT_STREQ("2.000000 1.000000 ",
		     FIELDS("--diff t.kt -f 'Function::hot|warm' --per warm", "3"));
}

TEST(a_point_that_was_away_is_partial)
{
	struct kt_source *source = ten_calls(0);

	source->trace.points.at[0].missed_ns = NSEC_PER_SEC / 2;
	dump_save(source);
	EXPECT_STREQ("6,partial,4.000 3,exact,1.500 ", FIELDS("--top=2", "1-3"));
	EXPECT_HOLDS(dump_output("ktracedump --top t.kt"), ">=6");
	EXPECT_HOLDS(dump_output("ktracedump -NF t.kt"), "# 6 hits, traced for part of the time\n");
	EXPECT_STREQ("hot,partial warm,exact cold,exact ", FIELDS("-NF", "1,9"));
	EXPECT_HOLDS(dump_output("ktracedump --top --by Caller t.kt"), "may lack their hits");
	EXPECT_HOLDS(dump_output("ktracedump --format html t.kt"), "\"partial\":true");
	EXPECT_HOLDS(dump_output("ktracedump --format folded t.kt 2>&1"), "counts are partial");
	EXPECT_STREQ("cold,exact hot,partial warm,exact ",
		     dump_output("ktracedump --diff t.kt --format csv t.kt | sed 1d | "
				 "cut -d, -f1,9 | sort | tr '\\n' ' '"));
}

TEST(a_common_value_survives_among_endless_others)
{
	dump_save(story_churn(480000));
	/* A third of the entries, which are seven of each eight records. */
	EXPECT_STREQ("140000,kept,0x2a ", FIELDS("--top=1 --by arg0", "1,2,10"));
	EXPECT_HOLDS(dump_output("ktracedump --top --by arg0 t.kt"), "rare ones were forgotten");
}

/* Calls of 1 to 1,000 us, an orphan return of a second, and an entry that never returns. */
static void save_thousand_calls(void)
{
	struct synth *synth = synth_new(2);
	struct kt_source *source;
	struct kt_event entry;

	for (u64 i = 1; i <= 1001; i++) {
		struct kt_event *rec;

		rec = story_call(synth, 0, i * NSEC_PER_SEC, "f.isra.0", "g", 0, 8);
		rec->flags = KT_EVENTF_PAIRED;
		rec->arg[0] = i;
		entry = *rec;
		if (i <= 1000)
			story_return(synth, 1, entry.time + i * 1000, entry, i + 1);
	}
	entry.time++;
	story_return(synth, 1, entry.time + NSEC_PER_SEC, entry, 0);
	synth_call(synth, 0, 2000 * NSEC_PER_SEC, "plain", NULL);
	source = synth_source(synth);
	source->trace.points.at[0].missed_ns = 1;
	dump_save(source);
}

static double error_of(const char *text, double wanted)
{
	return __builtin_fabs(strtod(text, NULL) / wanted - 1);
}

TEST(times_leave_out_orphans)
{
	save_thousand_calls();
	EXPECT_STREQ("1001,1000,500500000,500500,1000000 1,,,, ", FIELDS("--top", "1,5-7,9"));
	EXPECT_TRUE(error_of(FIELDS("--top=1", "8"), 990000) < 0.01);
}

#define LATENCY(kind, list) \
	dump_output("ktracedump --latency f --format csv t.kt | grep ^" kind ", | " \
		    "cut -d, -f" list " | tr '\\n' ' '")

TEST(latency)
{
	save_thousand_calls();
	EXPECT_STREQ("1000,1000 ", LATENCY("min", "2,4"));
	EXPECT_TRUE(error_of(LATENCY("p50", "2"), 500000) < 0.01);
	EXPECT_TRUE(error_of(LATENCY("p90", "2"), 900000) < 0.01);
	EXPECT_STREQ("1 1 2 4 8 16 33 66 131 262 476 ", LATENCY("bucket", "4"));
	EXPECT_HOLDS(LATENCY("call", "2,5-7,12"),
		     "1000000,1998,1000.000000000,0,0x3e8 999000,1996,999.000000000,0,0x3e7 ");
	EXPECT_HOLDS(dump_output("ktracedump --latency vmlinux:f t.kt"), "start is unknown: 1\n");
	EXPECT_HOLDS(dump_output("ktracedump --latency f --last 1 t.kt"), "No whole call");
	/* Both edges of this window cut a call. */
	EXPECT_HOLDS(dump_output("ktracedump --latency f --from 5.000001 --to 7.000001 t.kt"),
		     "return is not among the rows: 1\n");
	EXPECT_HOLDS(dump_output("ktracedump --latency f t.kt"), "only part of the time");
	EXPECT_REFUSED("ktracedump --latency plain t.kt", 1, "ktracer --returns plain");
	EXPECT_REFUSED("ktracedump --latency other:f t.kt", 1, "not among the trace's points");
}

TEST(counters_are_summed)
{
	struct synth *synth = synth_new(1);
	struct kt_layout *layout = kt_vec_push(&synth_trace(synth)->layouts);
	struct kt_event entry;

	*layout = (struct kt_layout){
		.head = { sizeof(*layout), KT_HIST_LAYOUT, 1, sizeof(*layout) },
		.nr_counters = 2,
		.counters = {
			{ 0, 1, { { .config = PERF_COUNT_HW_CPU_CYCLES } }, "cycles" },
			{ 0, 1, { { .config = PERF_COUNT_HW_INSTRUCTIONS } }, "instructions" },
		},
	};
	for (u64 i = 1; i <= 3; i++) {
		struct kt_event *rec = synth_call(synth, 0, i * 1000, "f", NULL);

		rec->flags = KT_EVENTF_PAIRED;
		entry = *rec;
		synth_part(synth, KT_PART_COUNTERS, 2, 0x103, (u64[]){ i * 100, i * 250 }, 16);
	}
	story_return(synth, 0, 4000, entry, 0);
	synth_part(synth, KT_PART_CALL_COUNTERS, 2, 0x103, (u64[]){ 40, 20 }, 16);
	dump_save(synth_source(synth));
	EXPECT_STREQ("200,500,2.50,40,20,0.50 ", FIELDS("--top", "10-15"));
	EXPECT_STREQ("[200,100]\n", dump_output("ktracedump --top=1 --by cycles --format jsonl "
						"t.kt | jq -c '[.cycles, .\"By:cycles\"]'"));
	EXPECT_STREQ("100 100 ",
		     dump_output("ktracedump --format perfetto t.kt | jq -j '.traceEvents[]"
				 "| select(.name == \"cycles\") | .args.value, \" \"'"));
}

TEST(diff_matches_by_name)
{
	struct synth *synth = synth_new(1);
	struct kt_source *source;
	u64 time = NSEC_PER_SEC;

	dump_save(ten_calls(0));
	dump_output("mv t.kt base.kt");
	/* Other addresses, a clone, and twice as long. */
	calls(synth, &time, 4, "extra", NULL);
	calls(synth, &time, 6, "warm", NULL);
	calls(synth, &time, 2, "hot.isra.0", NULL);
	source = synth_source(synth);
	source->trace.status.on_ns = 4 * NSEC_PER_SEC;
	dump_save(source);

	EXPECT_STREQ("hot,-2.500000,-83.3,6,2 warm,0.000000,0.0,3,6 extra,,,,4 cold,,,1, ",
		     FIELDS("--diff base.kt", "1,5-8"));
	EXPECT_HOLDS(FIELDS("--diff base.kt --per warm", "1,3,4"),
		     "hot,2.000000,0.333333 warm,1.0");
	EXPECT_STREQ("warm,kept ", FIELDS("--diff base.kt -f Function::warm", "1,9"));
	EXPECT_HOLDS(dump_output("ktracedump --diff base.kt t.kt"), "1 only in the base (cold)");
	EXPECT_EQ(NULL, strstr(dump_output("ktracedump --diff t.kt t.kt"), "differ"));
	EXPECT_REFUSED("ktracedump --diff base.kt --per extra t.kt", 1, "no hits in the base");
	EXPECT_REFUSED("ktracedump --diff nope.kt t.kt", 1, "nope.kt");
	EXPECT_REFUSED("ktracedump --diff - -", 2, "only one");
}

TEST(a_table_that_lacks_something_says_so)
{
	struct synth *synth = synth_new(1);

	for (u64 i = 1; i <= (1 << 17) + 3; i++)
		synth_call(synth, 0, i, "f", NULL)->caller = i;
	dump_save(synth_source(synth));
	EXPECT_HOLDS(dump_output("ktracedump --top t.kt"), "past 131,072 pairs of functions: 3\n");

	synth = synth_new(1);
	synth_record(synth, 0, KT_EVENT_SAMPLE, 1);
	dump_save(synth_source(synth));
	EXPECT_HOLDS(dump_output("ktracedump --top t.kt"), "which are not hits: 1\n");
}

TEST_HARNESS_MAIN
