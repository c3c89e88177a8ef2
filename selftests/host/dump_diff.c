// SPDX-License-Identifier: GPL-2.0-only
/* ktracedump --diff with several runs a side, on made-up runs with known noise. */
#include <math.h>

#include "kselftest_harness.h"
#include "lib/base/stats.h"
#include "lib/script.h"

#define NR_FUNCTIONS	2000
#define NR_TIMED	200
#define PLANTED		77

/* These fields of a comparison in JSON lines, for the rows that jq's @rows picks from all. */
#define PICK(options, rows, fields) \
	dump_output("ktracedump --format jsonl " options " 2>notes >o && " \
		    "jq -sj '" rows " | [" fields "] | map(tostring) | join(\",\") + \" \"' o")
#define CHANGES		".[] | select(.Verdict != \"noise\")"

static u64 seed = 1;

static double uniform(void)
{
	return (double)(synth_random(&seed) % 1000000) / 1000000;
}

/* Nearly normal, around 1. */
static double noisy(double spread)
{
	return 1 + spread * 2 * (uniform() + uniform() + uniform() - 1.5);
}

static void save_as(struct kt_source *source, const char *side, int run)
{
	char path[32];

	snprintf(path, sizeof(path), "%s%d.kt", side, run);
	source->trace.status.on_ns = NSEC_PER_SEC * noisy(0.2);
	dump_save(source);
	rename("t.kt", path);
}

static const char *name_of(int function)
{
	static char name[16];

	snprintf(name, sizeof(name), "f%d", function);
	return name;
}

/* Some functions are steady, some vary by a little or by half, and some run once or twice. */
static u64 hits_of(int function)
{
	static const double spreads[] = { 0, 0.01, 0.1, 0.3 };

	if (function % 5 == 4)
		return 1 + (uniform() < 0.5);
	return (100 + 50 * function) * noisy(spreads[function % 4]);
}

static void save_counts(const char *side, double planted)
{
	for (int run = 0; run < 5; run++) {
		struct synth *synth = synth_new(1);
		struct kt_source *source;

		for (int i = 0; i < NR_FUNCTIONS; i++)
			synth_call(synth, 0, 1000 + i, name_of(i), NULL);
		source = synth_source(synth);
		for (int i = 0; i < NR_FUNCTIONS; i++)
			source->trace.points.at[i].hits = hits_of(i) * (i == PLANTED ? planted : 1);
		save_as(source, side, run);
	}
}

static void save_times(const char *side, double planted)
{
	for (int run = 0; run < 5; run++) {
		begin("outer");
		for (int i = 0; i < NR_TIMED; i++)
			leaf(name_of(i), 5000 * noisy(0.01) * (i == PLANTED ? planted : 1), 0);
		end(0);
		save_as(synth_source(script.synth), side, run);
		script.synth = NULL;
	}
}

static void save_run(const char *side, int run, u64 hits)
{
	struct synth *synth = synth_new(1);

	for (u64 i = 0; i < hits; i++)
		synth_call(synth, 0, 1000 + i, "f", NULL);
	save_as(synth_source(synth), side, run);
}

TEST(runs_that_are_alike_show_no_change)
{
	save_counts("a", 1);
	save_counts("b", 1);
	EXPECT_STREQ("", PICK("--diff 'a?.kt' b?.kt", CHANGES, ".Function"));
	/* Many differ by more than the change that the next test finds. */
	EXPECT_LT(50, atoi(dump_output("jq -s 'map(select(.Percent > 10)) | length' o")));
}

TEST(a_tenth_more_calls_comes_first)
{
	save_counts("a", 1);
	save_counts("b", 1.1);
	EXPECT_STREQ("f77,up,hits ",
		     PICK("--diff 'a?.kt' b?.kt", ".[0]", ".Function, .Verdict, .Measure"));
	EXPECT_STREQ("f77,down ", PICK("--diff 'b?.kt' a?.kt", CHANGES, ".Function, .Verdict"));
	EXPECT_HOLDS(dump_output("ktracedump --diff 'a?.kt' b?.kt"), "Verdicts: 1 up and 0 down");
}

TEST(a_tenth_more_self_time_comes_first_and_spares_the_caller)
{
	save_times("a", 1);
	save_times("b", 1.1);
	EXPECT_STREQ("f77,up,self,noise ",
		     PICK("--diff 'a?.kt' b?.kt", ".[0]",
			  ".Function, .Verdict, .Measure, .HitsVerdict"));
	EXPECT_STREQ("f77,true ", PICK("--diff 'a?.kt' b?.kt", CHANGES,
				       ".Function, (.SelfPercent - 10 | fabs < 2)"));
	EXPECT_HOLDS(dump_output("ktracedump --diff a0.kt b0.kt"), "BaseSelfNSec");
}

TEST(each_side_has_its_mean_and_spread)
{
	dump_output("rm -f *.kt");
	for (int run = 0; run < 3; run++) {
		save_run("a", run, 10 + 2 * run);
		save_run("b", run, 30 + 3 * run);
	}
	EXPECT_STREQ("12,2,33,3,36,99,up ",
		     PICK("--diff a0.kt --diff a1.kt --diff a2.kt b?.kt", ".[]",
			  "(.Base, .BaseSpread, .New, .NewSpread, .BaseHits, .NewHits | . + 0), "
			  ".Verdict"));
	EXPECT_STREQ("", dump_output("cat notes"));
	EXPECT_STREQ("null,null ", PICK("--diff a0.kt b0.kt", ".[]", ".Verdict, .BaseSpread"));
	EXPECT_HOLDS(dump_output("cat notes"), "noise is unknown");
	EXPECT_STREQ("20 ", PICK("--diff a0.kt --per run b0.kt", ".[]", ".Change + 0"));
}

TEST(slips_in_naming_the_runs_are_pointed_out)
{
	dump_output("rm -f *.kt");
	for (int run = 0; run < 2; run++) {
		save_run("a", run, 10 + run);
		save_run("b", run, 30 + run);
	}
	EXPECT_HOLDS(dump_output("ktracedump --diff a?.kt b?.kt"), "each base needs its own --diff");
	EXPECT_HOLDS(dump_output("ktracedump --diff 'a?.kt' b?.kt b0.kt"), "b0.kt repeats");
	EXPECT_HOLDS(dump_output("cp a0.kt 'a[1].kt'; ktracedump --diff 'a[1].kt' b0.kt"),
		     "a[1].kt: 10 hits");
	EXPECT_REFUSED("ktracedump --diff 'c?.kt' b0.kt", 1, "c?.kt");
	EXPECT_REFUSED("ktracedump --diff a0.kt b0.kt nope.kt", 1, "nope.kt");
	EXPECT_REFUSED("ktracedump --diff a0.kt b0.kt -", 2, "must be the first");
	EXPECT_REFUSED("ktracedump --diff a0.kt -m b0.kt b1.kt", 2, "for one trace");
	EXPECT_REFUSED("ktracedump --top b0.kt b1.kt", 2, "one trace at a time");
}

/* For two sides of @count values, with means @t standard errors apart. */
static double p_value(u32 count, double t)
{
	struct kt_stats a = { .count = count, .squares = count - 1 }, b = a;

	b.mean = t * sqrt(2.0 / count);
	return kt_stats_p_value(&a, &b, 1e-9);
}

TEST(p_values_are_those_of_students_distribution)
{
	/* With two degrees of freedom it has a closed form. */
	for (int t = 0; t < 2000; t += 1 + t / 2)
		EXPECT_GT(1e-9, fabs(p_value(2, t) - (1 - t / sqrt(2.0 + t * t))));
	/* These are critical values for 8 and 60 degrees of freedom. */
	EXPECT_GT(1e-4, fabs(p_value(5, 2.306) - 0.05));
	EXPECT_GT(1e-5, fabs(p_value(5, 5.041) - 0.001));
	EXPECT_GT(1e-4, fabs(p_value(31, 2.660) - 0.01));
}

TEST_HARNESS_MAIN
