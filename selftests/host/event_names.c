// SPDX-License-Identifier: GPL-2.0-only
/* Event names, against fixtures: made-up sysfs trees that stand for machines that no guest is. */
#include <linux/perf_event.h>

#include "kselftest_harness.h"
#include "lib/dump.h"
#include "lib/pmu/perf_event.h"

#define P_CORES	4
#define E_CORES	10

static struct kt_perf_event_spec spec;

static void add_pmu(const char *root, const char *name, int type, const char *more)
{
	if (command_run(NULL, "d=%s/sys/bus/event_source/devices/%s; mkdir -p $d/events $d/format; "
			"cd $d; echo %d >type; echo config:0-7,32-35 >format/event; "
			"echo config:8-15 >format/umask; echo config1:0-15 >format/ldlat; %s",
			root, name, type, more))
		test_abort("cannot make the fixture");
	kt_pmu_set_root(root);
}

static void use_no_pmu(void)
{
	add_pmu("none", "msr", 9, "echo event=0x04 >events/smi");
}

static void use_one_pmu(void)
{
	add_pmu("plain", "cpu", PERF_TYPE_RAW, "echo event=0xcd,umask=1,ldlat=3 >events/mem-loads");
}

static void use_two_kinds_of_core(void)
{
	add_pmu("hybrid", "cpu_core", P_CORES, "echo 0-7 >cpus; echo event=0xcd >events/only-big");
	add_pmu("hybrid", "cpu_atom", E_CORES, "echo 8-15 >cpus");
}

/* Each code as type:config, "-" before a term that is subtracted; or the error. */
static const char *parsed(const char *name)
{
	static char text[256];
	char *at = text;

	if (kt_perf_event_parse(name, &spec))
		return kt_error();
	for (u32 t = 0; t < spec.nr_terms; t++)
		for (u32 i = 0; i < spec.term[t].nr_codes; i++)
			at += sprintf(at, "%s%u:%llx", i ? " " : t ? " - " : "",
				      spec.term[t].codes[i].type, spec.term[t].codes[i].config);
	return text;
}

static const char *explained(const char *name, int err)
{
	parsed(name);
	kt_perf_event_explain(spec.term, err);
	return kt_error();
}

TEST(each_kind_of_name_has_the_code_that_the_kernel_documents)
{
	static const char * const names[][2] = {
		{ "cycles", "0:0" }, { "Branch-Misses", "0:5" }, { "cs", "1:3" },
		{ "LLC-store-misses", "3:10102" }, { "dTLB-prefetches", "3:203" },
		{ "PAPI_tot_ins", "0:1" }, { "PAPI_br_prc", "0:4 - 0:5" }, { "Cycle_cnt", "0:0" },
		{ "Instr_cnt", "0:1" }, { "inst_retired", "0:1" },
		{ "r1a8", "4:1a8" }, { "0x1a8", "4:1a8" }, { "010", "4:8" }, { "60", "4:3c" },
		{ "cpu/event=0x1c0,umask=2/", "4:1000002c0" }, { "cpu/mem-loads/", "4:1cd" },
		{ "mem-loads", "4:1cd" },
	};

	use_one_pmu();
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		EXPECT_STREQ(names[i][1], parsed(names[i][0]));
	EXPECT_EQ(3, spec.term[0].codes[0].config1);
	EXPECT_EQ(0, kt_perf_event_set_field(spec.term, "umask", 0x42));
	EXPECT_EQ(0x42cd, spec.term[0].codes[0].config);
	EXPECT_EQ(strlen("cpu/event=1,umask=2/u"), kt_perf_name_length("cpu/event=1,umask=2/u,cs"));
	EXPECT_EQ(strlen("cycles/100"), kt_perf_name_length("cycles/100,cs/5"));
}

#ifdef __x86_64__
TEST(native_names_come_from_libpfm)
{
	use_one_pmu();
	setenv("LIBPFM_FORCE_PMU", "skl", 1);
	EXPECT_STREQ("0:2 - 0:3", parsed("EC_hit"));
	EXPECT_STREQ("4:412e", parsed("longest_lat_cache.miss"));
	EXPECT_STREQ("4:c0", parsed("INST_RETIRED:ANY_P:k"));
	EXPECT_EQ(KT_EVENT_NO_USER, spec.term[0].flags);
	EXPECT_HOLDS(parsed("INST_RETIRD:ANY_P"), "did you mean INST_RETIRED:ANY_P");
}
#endif

TEST(suffixes_choose_the_modes)
{
	static const struct { const char *name; u32 flags; } cases[] = {
		{ "task-clock", 0 }, { "cycles:u", KT_EVENT_NO_KERNEL }, { "cycles:uk", 0 },
		{ "cycles:k:u", 0 }, { "r1:k", KT_EVENT_NO_USER },
		{ "cpu/event=1/u", KT_EVENT_NO_KERNEL }, { "cpu/event=1/:k", KT_EVENT_NO_USER },
	};

	use_one_pmu();
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		ASSERT_EQ(0, kt_perf_event_parse(cases[i].name, &spec));
		EXPECT_EQ(cases[i].flags, spec.term[0].flags);
		EXPECT_STREQ(cases[i].name, spec.term[0].name);
	}
}

TEST(a_bad_name_is_told_what_is_wrong)
{
	static const char * const names[][2] = {
		{ "cylces", "did you mean cycles?" }, { "tot_ins", "did you mean PAPI_tot_ins?" },
		{ "", "is missing" }, { ":u", "unknown event" }, { "a b", "the byte 0x20" },
		{ "r11112222333344445", "64-bit" }, { "cpu/event=1", "the form is" },
		{ "cpu/../", "no event or field '..'" }, { "gpu/x/", "no PMU called gpu" },
		{ "cpu/umask=256/", "too large" }, { "cpu/umask=x/", "needs a number" },
	};

	use_one_pmu();
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		EXPECT_HOLDS(parsed(names[i][0]), names[i][1]);
}

TEST(fixture_two_kinds_of_core_each_get_a_code)
{
	use_two_kinds_of_core();
	EXPECT_STREQ("cpu_atom, cpu_core", kt_pmu_core_names());
	EXPECT_STREQ("0:a00000001 0:400000001", parsed("instructions"));
	EXPECT_TRUE(kt_perf_event_is_instructions(spec.term));
	EXPECT_STREQ("10:c0 4:c0", parsed("rc0"));
	EXPECT_STREQ("10:3c 4:3c", parsed("cpu/event=0x3c/"));
	EXPECT_STREQ("10:3c", parsed("cpu_atom/event=0x3c/"));
	EXPECT_STREQ("4:cd", parsed("only-big"));
	EXPECT_STREQ("1:2", parsed("page-faults"));
}

static void count_name(void *count, enum kt_perf_name_kind kind, const char *name)
{
	++*(int *)count;
}

TEST(fixture_a_failed_open_gets_its_cause)
{
	int count = 0;

	use_no_pmu();
	EXPECT_HOLDS(explained("cycles", ENOENT), "this machine has no PMU");
	EXPECT_HOLDS(explained("cycles", EACCES), "this machine has no PMU");
	EXPECT_HOLDS(explained("msr/smi/u", EINVAL), "cannot tell user mode");
	kt_perf_event_list(~(KT_PERF_NAMES_SOFTWARE | KT_PERF_NAMES_SYSFS), count_name, &count);
	EXPECT_EQ(0, count);

	use_one_pmu();
	EXPECT_HOLDS(explained("bus-cycles", -ENOENT), "does not have that event");
	EXPECT_HOLDS(explained("cycles", ENOSPC), "too many events");
	ASSERT_EQ(0, command_run(NULL, "d=plain/proc/sys/kernel; mkdir -p $d; %s",
				 "echo 3 >$d/perf_event_paranoid; chmod -R a+rX ."));
	if (!geteuid())
		ASSERT_EQ(0, seteuid(65534));
	EXPECT_HOLDS(explained("cycles:u", EACCES), "kernel.perf_event_paranoid=2");
	EXPECT_HOLDS(explained("cycles", EACCES), "kernel.perf_event_paranoid=1");
}

TEST(fixture_a_denial_that_the_sysctl_does_not_explain)
{
	use_one_pmu();
	ASSERT_EQ(0, command_run(NULL, "d=plain/proc/sys/kernel; mkdir -p $d; %s",
				 "echo 2 >$d/perf_event_paranoid; chmod -R a+rX ."));
	if (!geteuid())
		ASSERT_EQ(0, seteuid(65534));
	EXPECT_HOLDS(explained("cycles:u", EPERM), "system call filter");
}

TEST(fixture_a_shared_counter_is_scaled_and_one_that_never_ran_is_not_zero)
{
	const struct kt_counter_reading quarter = { 100, 4000, 1000 }, never = { 0, 4000, 0 };
	const struct kt_counter_reading both_kinds[] = { quarter, { 50, 4000, 3000 } };
	u64 count;

	EXPECT_EQ(KT_COUNT_SCALED, kt_counter_scale(&quarter, 1, &count));
	EXPECT_EQ(400, count);
	EXPECT_EQ(KT_COUNT_NONE, kt_counter_scale(&never, 1, &count));
	EXPECT_EQ(KT_COUNT_EXACT, kt_counter_scale(both_kinds, 2, &count));
	EXPECT_EQ(150, count);
}

TEST(ktracer_refuses_a_bad_list_of_events)
{
	EXPECT_REFUSED("ktracer --dry-run --pmu cs,cylces", 2, "did you mean cycles?");
	EXPECT_REFUSED("ktracer --dry-run --pmu cs,", 2, "is missing");
	EXPECT_REFUSED("ktracer --dry-run --pmu cs,CS", 2, "named twice");
	EXPECT_REFUSED("ktracer --dry-run --pmu r1,r2,r3,r4,r5,r6,r7", 2, "limit is 6");
	EXPECT_REFUSED("ktracer --dry-run --pmu r1,r2,r3,r4,r5,EC_hit", 2, "takes two");
}

TEST_HARNESS_MAIN
