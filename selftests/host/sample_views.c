// SPDX-License-Identifier: GPL-2.0-only
/* The views of samples, on made-up traces, and the usage of the commands that run them live. */
#include "kselftest_harness.h"
#include "lib/dump.h"
#include "lib/pmu/perf_event.h"
#include "lib/pmu/sampler.h"

enum { TIMER = 1, REFS, MISSES };

static u64 now;

static void add_sampler(struct synth *synth, u32 id, const char *event)
{
	struct kt_config *config = &synth_trace(synth)->config;
	struct kt_sampler *sampler = &config->samplers[config->nr_samplers++];

	/* With no PMU, every cache name parses, whatever CPU runs the test. */
	kt_pmu_set_root("none");
	if (id == TIMER ? kt_sampler_parse_rate(event, sampler) : kt_sampler_parse(event, sampler))
		test_abort("%s", kt_error());
	sampler->id = id;
}

static struct kt_event *sample(struct synth *synth, u32 cpu, u32 pid, const char *name, u32 id)
{
	struct kt_event *rec = synth_record(synth, cpu, KT_EVENT_SAMPLE, ++now);

	rec->pid = pid;
	rec->tid = pid + 1;
	snprintf(rec->sample.process, KT_COMM_LEN, "%s", name);
	rec->sample.sampler = id;
	rec->sample.period = 5000;
	rec->sample.flags = id == TIMER ? KT_SAMPLED_TIME : 0;
	return rec;
}

static void samples(struct synth *synth, u32 count, u32 cpu, u32 pid, const char *name, u32 id)
{
	while (count--)
		sample(synth, cpu, pid, name, id);
}

TEST(cpuwalk_draws_as_dtrace_does)
{
	static const u32 counts[] = { 470, 920, 3840, 850 };
	struct synth *synth = synth_new(4);

	add_sampler(synth, TIMER, "1000");
	for (u32 cpu = 0; cpu < 4; cpu++)
		samples(synth, counts[cpu], cpu, 12194, "cpuserial", TIMER);
	samples(synth, 30, 2, 3, "fsflush", TIMER);
	samples(synth, 9, 1, 0, "swapper/1", TIMER);
	dump_save(synth_source(synth));
	EXPECT_STREQ("\n     PID: 3        CMD: fsflush\n\n"
		     "           value  ------------- Distribution ------------- count\n"
		     "               1 |                                         0\n"
		     "               2 |@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@ 30\n"
		     "               3 |                                         0\n"
		     "\n     PID: 12194    CMD: cpuserial\n\n"
		     "           value  ------------- Distribution ------------- count\n"
		     "             < 0 |                                         0\n"
		     "               0 |@@@                                      470\n"
		     "               1 |@@@@@@                                   920\n"
		     "               2 |@@@@@@@@@@@@@@@@@@@@@@@@@                3840\n"
		     "               3 |@@@@@@                                   850\n"
		     "               4 |                                         0\n",
		     dump_output("ktracedump --cpuwalk t.kt"));
	EXPECT_STREQ("PID,Comm,Cpu,Samples\n3,fsflush,2,30\n",
		     dump_output("ktracedump --cpuwalk --format csv -f PID::^3$ t.kt"));
}

static struct synth *cache_trace(void)
{
	struct synth *synth = synth_new(16);

	add_sampler(synth, MISSES, "LLC-misses/5000");
	add_sampler(synth, REFS, "LLC-references/5000");
	return synth;
}

TEST(llcstat_has_no_negative_rate)
{
	struct synth *synth = cache_trace();

	samples(synth, 703, 15, 0, "swapper/15", REFS);
	samples(synth, 128, 15, 0, "swapper/15", MISSES);
	samples(synth, 1, 2, 7, "unlucky", REFS);
	samples(synth, 3, 2, 7, "unlucky", MISSES);
	samples(synth, 1, 3, 8, "misses-only", MISSES);
	dump_save(synth_source(synth));
	EXPECT_STREQ("PID      NAME             CPU     REFERENCE         MISS   HIT%\n"
		     "0        swapper/15       15        3515000       640000  81.79%\n"
		     "7        unlucky          2            5000        15000   0.00%\n"
		     "8        misses-only      3               0         5000       -\n"
		     "Total References: 3520000 Total Misses: 660000 Hit Rate: 81.25%\n",
		     dump_output("ktracedump --llcstat t.kt"));
	EXPECT_HOLDS(dump_output("ktracedump --llcstat --tid t.kt"), "\n7        8        synth ");
	EXPECT_HOLDS(dump_output("ktracedump --llcstat -f PID::7 t.kt"), "Hit Rate: 0.00%\n");
	EXPECT_HOLDS(dump_output("ktracedump --llcstat --format csv t.kt"), ",3,0,5000,,LLC\n");
}

static void save_pair(u32 arch, const char *references, const char *misses)
{
	struct synth *synth = synth_new(1);

	synth_trace(synth)->info.arch = arch;
	add_sampler(synth, MISSES, misses);
	add_sampler(synth, REFS, references);
	samples(synth, 4, 0, 7, "a", REFS);
	samples(synth, 1, 0, 7, "a", MISSES);
	dump_save(synth_source(synth));
}

TEST(llcstat_names_the_level_that_a_saved_trace_counted)
{
	save_pair(KT_ARCH_X86_64, "L2-references", "L2-misses");
	EXPECT_HOLDS(dump_output("ktracedump --llcstat t.kt"),
		     " CPU  L2_REFERENCE      L2_MISS   HIT%\n"
		     "7        a                0           20000         5000  75.00%\n");
	EXPECT_HOLDS(dump_output("ktracedump --llcstat --format csv t.kt"), ",75.00,L2\n");

	save_pair(KT_ARCH_ARM64, "cache-references", "cache-misses");
	EXPECT_HOLDS(dump_output("ktracedump --llcstat t.kt"), " L1_REFERENCE      L1_MISS ");

	save_pair(KT_ARCH_X86_64, "cache-references", "cache-misses");
	EXPECT_HOLDS(dump_output("ktracedump --llcstat --format csv t.kt"), ",75.00,\n");
	EXPECT_HOLDS(dump_output("ktracedump --llcstat t.kt 2>&1"), "cache level is unknown");
}

TEST(llcstat_can_take_cache_misses_for_the_references)
{
	struct synth *synth = synth_new(1);

	add_sampler(synth, REFS, "cache-misses/5000");
	add_sampler(synth, MISSES, "node-load-misses/5000");
	samples(synth, 4, 0, 7, "numa", REFS);
	samples(synth, 1, 0, 7, "numa", MISSES);
	dump_save(synth_source(synth));
	EXPECT_HOLDS(dump_output("ktracedump --llcstat t.kt"), "Hit Rate: 75.00%\n");
}

TEST(llcstat_has_no_totals_for_events_that_were_not_sampled)
{
	struct synth *synth = synth_new(1);

	add_sampler(synth, MISSES, "cache-misses");
	dump_save(synth_source(synth));
	EXPECT_REFUSED("ktracedump --llcstat t.kt", 1, "does not sample two events");
}

TEST(no_samples_at_all)
{
	dump_save(synth_source(cache_trace()));
	EXPECT_HOLDS(dump_output("ktracedump --llcstat t.kt"),
		     "HIT%\nTotal References: 0 Total Misses: 0 Hit Rate: -\n");
	EXPECT_STREQ("", dump_output("ktracedump --cpuwalk t.kt"));
	EXPECT_STREQ("\n# 0 samples\n", dump_output("ktracedump --profile stack t.kt"));
}

/* In write() from main(), and with @cut, from a caller that is not known. */
static void stack_sample(struct synth *synth, u32 offset, bool cut)
{
	u64 kernel[] = { synth_function(synth, "vfs_write") + offset,
			 synth_function(synth, "ksys_write") + 0x15 };
	u64 user[] = { 0x7f0000001010, 0x555500002020 }, names[] = { 1ULL << 32 | 4, 2ULL << 32 };
	const char secret[16] = "a secret";

	sample(synth, 0, 5, "prog", TIMER)->ip = kernel[0];
	synth_part(synth, KT_PART_KERNEL_STACK, 2, 0, kernel, sizeof(kernel));
	synth_part(synth, KT_PART_USER_STATE, 0, 0, secret, sizeof(secret));
	synth_part(synth, KT_PART_USER_STACK, 2 - cut, cut ? KT_PART_CUT : 0, user, sizeof(user));
	synth_part(synth, KT_PART_USER_NAMES, 2 - cut, 0, names, sizeof(names));
}

static void save_stacks(const char *function)
{
	struct synth *synth = synth_new(1);
	struct kt_trace *trace = synth_trace(synth);

	add_sampler(synth, TIMER, "97");
	add_sampler(synth, REFS, "page-faults");
	*kt_vec_push(&trace->user_symbols) =
		(struct kt_user_symbol){ kt_strdup("/lib/libc.so.6"), kt_strdup("write") };
	*kt_vec_push(&trace->user_symbols) =
		(struct kt_user_symbol){ kt_strdup("/bin/prog"), kt_strdup(function) };
	samples(synth, 2, 0, 5, "prog", REFS);
	stack_sample(synth, 0, false);
	stack_sample(synth, 8, false);
	stack_sample(synth, 8, false);
	stack_sample(synth, 8, true);
	synth_lose(synth, 0, 6);
	dump_save(synth_source(synth));
}

TEST(profiles)
{
	save_stacks("main");
	EXPECT_STREQ("\n              vmlinux`vfs_write\n              vmlinux`ksys_write+0x15\n"
		     "                1\n"
		     "\n              vmlinux`vfs_write+0x8\n"
		     "              vmlinux`ksys_write+0x15\n"
		     "                3\n\n# 4 samples; 0 with a cut stack (0.0%)\n",
		     dump_output("ktracedump --profile kstack t.kt"));
	EXPECT_HOLDS(dump_output("ktracedump --profile ustack t.kt"), "1 with a cut stack (25.0%)");
	EXPECT_STREQ("prog;[cut];write;ksys_write;vfs_write 1\n"
		     "prog;main;write;ksys_write;vfs_write 3\n",
		     dump_output("ktracedump --profile stack --format folded t.kt"));
	EXPECT_STREQ("{\"PID\":5,\"Comm\":\"prog\",\"Samples\":4,\"Percent\":100.00}\n",
		     dump_output("ktracedump --profile pid --format jsonl t.kt"));
	EXPECT_STREQ("prog 2\n",
		     dump_output("ktracedump --profile exec --format folded -f Event::page t.kt"));
	EXPECT_STREQ("profile,5000,\"[cut];write;ksys_write;vfs_write\" ",
		     DUMP_ROWS("-J Event -J Period -J Stack --last 1"));
}

TEST(what_is_not_counted_is_reported)
{
	const char *warnings;

	save_stacks("main");
	warnings = dump_output("ktracedump --profile exec t.kt 2>&1 >/dev/null");
	EXPECT_HOLDS(warnings, "6 of 12 records were lost");
	EXPECT_HOLDS(warnings, "2 samples of other samplers left out");
}

TEST(files_hold_no_stack_contents)
{
	struct kt_source *source;
	struct kt_batch *batch;
	u32 stacks = 0;

	save_stacks("main");
	ASSERT_EQ(0, kt_file_open("t.kt", &source));
	while (source->ops->next(source, &batch) > 0) {
		kt_batch_each(rec, batch) {
			EXPECT_EQ(NULL, kt_event_part(rec, KT_PART_USER_STATE));
			stacks += !!kt_event_part(rec, KT_PART_USER_NAMES);
		}
		free(batch);
	}
	EXPECT_EQ(4, stacks);
	kt_source_close(source);
}

TEST(names_stay_text)
{
	struct synth *synth = cache_trace();

	sample(synth, 0, 1, "=1+1\033[2J\"<b>", REFS);
	dump_save(synth_source(synth));
	EXPECT_HOLDS(dump_output("ktracedump --cpuwalk t.kt"), "CMD: =1+1\\x1b[2J\"<b>\n");
	EXPECT_HOLDS(dump_output("ktracedump --llcstat t.kt"), " =1+1\\x1b[2J");
	EXPECT_HOLDS(dump_output("ktracedump --profile exec t.kt"), " =1+1\\x1b[2J");
	EXPECT_HOLDS(dump_output("ktracedump --profile exec --format csv t.kt"), "\n\"'=1+1\\x1b");
	save_stacks("a;b\n\033");
	EXPECT_HOLDS(dump_output("ktracedump --profile ustack --format folded t.kt"),
		     "\nprog;a\\x3bb\\x0a\\x1b;write 3\n");
}

TEST(usage)
{
	EXPECT_STREQ("Would sample: 97 Hz\n", dump_output("ktprof 1 --dry-run"));
	EXPECT_STREQ("Would sample: 1000 Hz\n", dump_output("cpuwalk --dry-run"));
	EXPECT_STREQ("Would sample: every 5000 LLC-references, every 5000 LLC-misses\n",
		     dump_output("KT_EVENT_ROOT=none llcstat 20 -c 5000 --dry-run"));
	EXPECT_HOLDS(dump_output("llcstat --dry-run -h"), "--sample_period");
	EXPECT_REFUSED("ktprof --dry-run -F 10001", 2, "10000 Hz");
	EXPECT_REFUSED("ktprof --dry-run --by colour", 2, "'colour'");
	EXPECT_REFUSED("ktprof --dry-run ls", 2, "follows --");
	EXPECT_REFUSED("ktprof --dry-run 1 -- ls", 2, "not both");
	EXPECT_REFUSED("ktprof --dry-run -- no-such-command", 127, "not found");
	EXPECT_REFUSED("cpuwalk --dry-run --format folded", 2, "'folded'");
	EXPECT_REFUSED("cpuwalk --dry-run -x", 2, "-x");
	EXPECT_REFUSED("cpuwalk --dry-run -xy", 2, "option -x;");
	EXPECT_REFUSED("cpuwalk --dry-run 5 --colour", 2, "option --colour;");
	EXPECT_REFUSED("cpuwalk --dry-run -o", 2, "-o needs an argument");
	EXPECT_REFUSED("cpuwalk --dry-run -o -h", 2, "needs a file name");
	EXPECT_REFUSED("cpuwalk --dry-run 1 2", 2, "unexpected '2'");
	EXPECT_REFUSED("cpuwalk --help >/dev/full", 1, "cannot write standard output");
	EXPECT_REFUSED("ktprof --dry-run -p 4294967297", 2, "needs a process id");
	EXPECT_REFUSED("ktprof --dry-run -p 1 -- ls", 2, "give one");
	EXPECT_STREQ("llcstat " KT_VERSION "\n", dump_output("llcstat --version"));
	EXPECT_STREQ("Would sample: every 7 faults, every 7 cs\n",
		     dump_output("llcstat --dry-run --tid --sample_period 7 --events faults,cs"));
	EXPECT_REFUSED("llcstat --dry-run -c 0", 2, "'0'");
	EXPECT_REFUSED("llcstat --dry-run --events cycles", 2, "REFS,MISSES");
	EXPECT_REFUSED("llcstat --dry-run --events cpu-clock,cs", 2, "at least 100000");
	EXPECT_EQ(2, command_run(NULL, "ktracer --dry-run --profile 0"));
	EXPECT_EQ(2, command_run(NULL, "ktracer --dry-run --sample cycles/0"));
}

TEST_HARNESS_MAIN
