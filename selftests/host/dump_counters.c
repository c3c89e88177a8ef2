// SPDX-License-Identifier: GPL-2.0-only
/* Counters' columns, on made-up traces. */
#include "kselftest_harness.h"
#include "lib/dump.h"
#include "lib/pmu/perf_event.h"

#define FIRST	7
#define SECOND	8

static void add_layout(struct synth *synth, u32 id, const char * const *names)
{
	struct kt_layout *layout = kt_vec_push(&synth_trace(synth)->layouts);
	struct kt_perf_event_spec spec;

	layout->head = (struct kt_history){ sizeof(*layout), KT_HIST_LAYOUT, id, sizeof(*layout) };
	kt_pmu_set_root("none");
	for (; *names; names++) {
		if (kt_perf_event_parse(*names, &spec))
			test_abort("%s", kt_error());
		spec.term[1].flags |= KT_EVENT_SUBTRACT;
		for (u32 i = 0; i < spec.nr_terms; i++)
			layout->counters[layout->nr_counters++] = spec.term[i];
	}
}

static void add_call(struct synth *synth, u32 cpu, u32 layout, u32 valid, u64 a, u64 b)
{
	static u64 time;

	synth_call(synth, cpu, ++time, "f", NULL);
	synth_part(synth, KT_PART_COUNTERS, 2, layout << 8 | valid, (u64[]){ a, b }, 16);
}

TEST(a_delta_needs_two_good_readings_of_one_cpu_and_layout)
{
	struct synth *synth = synth_new(2);

	add_layout(synth, FIRST, (const char *[]){ "cycles:u", "cs", NULL });
	add_layout(synth, SECOND, (const char *[]){ "cs", "faults", NULL });
	add_call(synth, 0, FIRST, 3, 100, 10);
	add_call(synth, 1, FIRST, 3, 5000, 50);
	add_call(synth, 0, FIRST, 3, 130, 10);
	add_call(synth, 1, FIRST, 2, 0, 52);
	add_call(synth, 1, FIRST, 3, 6000, 55);
	synth_lose(synth, 0, 9);
	add_call(synth, 0, FIRST, 3, 900, 20);
	add_call(synth, 0, SECOND, 3, 1000, 30);
	add_call(synth, 0, SECOND, 3, 1004, 35);
	dump_save(synth_source(synth));

	EXPECT_STREQ(",, ,, 30,0, ,2, ,3, ,, ,, ,4,5 ", DUMP_ROWS("-J counters"));
	EXPECT_STREQ("2 ", DUMP_ROWS("-J ZSeq -f cycles.u::30"));
	EXPECT_HOLDS(dump_output("ktracedump t.kt"), "# Counters:  cycles:u, cs, faults; ");
}

TEST(a_difference_is_one_column_and_a_return_shows_its_call)
{
	struct synth *synth = synth_new(1);

	add_layout(synth, FIRST, (const char *[]){ "EC_hit", NULL });
	add_call(synth, 0, FIRST, 3, 100, 10);
	add_call(synth, 0, FIRST, 3, 150, 30);
	add_call(synth, 0, FIRST, 1, 160, 0);
	synth_record(synth, 0, KT_EVENT_RETURN, 10);
	synth_part(synth, KT_PART_COUNTERS, 2, FIRST << 8 | 3, (u64[]){ 900, 90 }, 16);
	synth_part(synth, KT_PART_CALL_COUNTERS, 2, FIRST << 8 | 3, (u64[]){ 9, 2 }, 16);
	dump_save(synth_source(synth));
	EXPECT_STREQ("0, 1,30 2, 3,7 ", DUMP_ROWS("-J ZSeq,counters"));
}

TEST(fixture_the_header_tells_of_a_lost_counter)
{
	struct synth *synth = synth_new(2);
	struct kt_source *source;

	add_layout(synth, FIRST, (const char *[]){ "cycles", "cs", NULL });
	add_call(synth, 1, FIRST, 2, 0, 1);
	source = synth_source(synth);
	source->trace.cpus.at[1].flags |= KT_CPU_LOST_COUNTER;
	dump_save(source);
	EXPECT_HOLDS(dump_output("ktracedump t.kt"), "Warning: CPU 1 lacked a counter");
	EXPECT_REFUSED("ktracedump -J instructions t.kt", 2, "no column is called 'instructions'");
}

TEST(a_dry_run_takes_any_event_for_a_column)
{
	EXPECT_STREQ("", dump_output("ktracedump --dry-run -J cycles:u,cs -S -r1a8 -f cs.k::1"));
	EXPECT_REFUSED("ktracedump --dry-run -J cycles,cylces", 2, "no column is called 'cylces'");
}

TEST_HARNESS_MAIN
