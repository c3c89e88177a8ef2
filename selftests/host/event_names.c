// SPDX-License-Identifier: GPL-2.0-only
/* Event names, against fixtures: made-up sysfs trees that stand for machines that no guest is. */
#include <linux/perf_event.h>

#include "kselftest_harness.h"
#include "lib/dump.h"
#include "lib/pmu/cache.h"
#include "lib/pmu/counter.h"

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

/* Gives the machine in @root this many @levels of cache. */
static void add_caches(const char *root, int levels)
{
	if (command_run(NULL, "d=%s/sys/devices/system/cpu/cpu0/cache; rm -rf $d; "
			"i=0; for level in 1 $(seq %d); do mkdir -p $d/index$i; "
			"echo $level >$d/index$i/level; i=$((i + 1)); done", root, levels))
		test_abort("cannot make the fixture");
}

static void use_x86(const char *vendor, int family, int model, int levels)
{
	if (command_run(NULL, "mkdir -p plain/proc; printf '%s' %s %d %d >plain/proc/cpuinfo",
			"processor\\t: 0\\nvendor_id\\t: %s\\ncpu family\\t: %d\\n"
			"model\\t\\t: %d\\nmodel name\\t: 99\\n\\n", vendor, family, model))
		test_abort("cannot make the fixture");
	add_caches("plain", levels);
	add_pmu("plain", "cpu", PERF_TYPE_RAW, "echo event=0xcd,umask=1,ldlat=3 >events/mem-loads");
}

static void use_one_pmu(void)
{
	use_x86("GenuineIntel", 6, 0x55, 3);
}

/* @events are NAME=CODE, with the codes of the Arm architecture. */
static void use_arm(const char *events, int levels)
{
	char *script = kt_format("echo 0-3 >cpus; rm -f events/*; for e in %s; do %s; done", events,
				 "echo event=${e#*=} >events/${e%=*}");

	add_caches("arm", levels);
	add_pmu("arm", "armv8_pmuv3_0", 8, script);
	free(script);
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

TEST(fixture_last_level_names_count_the_l3_of_each_zen)
{
	static const struct { int family, model; const char *hits; } cpus[] = {
		{ 0x17, 0x31, "4:5a43 - 4:5843" },		/* Zen 2, Rome */
		{ 0x19, 0x01, "4:5e44 - 4:5c44" },		/* Zen 3, Milan */
		{ 0x19, 0x50, "4:5e44 - 4:5c44" },		/* Zen 3, Cezanne */
		{ 0x19, 0x11, "4:de44 - 4:dc44" },		/* Zen 4, Genoa */
		{ 0x19, 0x61, "4:de44 - 4:dc44" },		/* Zen 4, Raphael */
		{ 0x1a, 0x02, "4:10000de65 - 4:10000dc65" },	/* Zen 5, Turin */
	};

	for (size_t i = 0; i < ARRAY_SIZE(cpus); i++) {
		use_x86("AuthenticAMD", cpus[i].family, cpus[i].model, 3);
		EXPECT_STREQ(cpus[i].hits, parsed("EC_hit"));
		EXPECT_STREQ(cpus[i].hits, parsed("PAPI_l3_tch"));
		EXPECT_STREQ("0:3", parsed("L2-misses"));
		EXPECT_STREQ("LLC-references,LLC-misses", kt_cache_default_events());
	}
}

TEST(fixture_a_cpu_that_counts_only_l2_refuses_the_last_level)
{
	static const struct { const char *vendor; int family; } cpus[] = {
		{ "AuthenticAMD", 0x15 }, { "AuthenticAMD", 0x17 }, { "HygonGenuine", 0x18 },
		{ "AuthenticAMD", 0x7f },
	};
	static const char * const names[] = {
		"EC_ref", "EC_hit", "PAPI_l3_tcm", "PAPI_l3_ldm", "LLC-loads", "llc-misses:u",
	};

	for (size_t i = 0; i < ARRAY_SIZE(cpus); i++) {
		use_x86(cpus[i].vendor, cpus[i].family, 1, 3);
		for (size_t n = 0; n < ARRAY_SIZE(names); n++)
			EXPECT_HOLDS(parsed(names[n]), "last-level cache; L2-references and");
		EXPECT_STREQ("Would sample: every 100 L2-references, every 100 L2-misses\n",
			     dump_output("KT_EVENT_ROOT=plain llcstat --dry-run"));
	}
}

TEST(fixture_without_an_l3_the_last_level_is_l2)
{
	use_x86("GenuineIntel", 6, 0x5c, 2);
	EXPECT_STREQ("0:2 - 0:3", parsed("EC_hit"));
	EXPECT_STREQ("0:3", parsed("L2-misses"));
	EXPECT_HOLDS(parsed("PAPI_l3_tcm"), "has no L3 cache");
	use_x86("AuthenticAMD", 0x16, 0, 2);
	EXPECT_STREQ("0:2 - 0:3", parsed("EC_hit"));
	use_one_pmu();
	EXPECT_STREQ("0:3", parsed("PAPI_l3_tcm"));
	EXPECT_HOLDS(parsed("L2-misses"), "no known events for its L2");
}

#define ARM_L2	"l2d_cache=0x16 l2d_cache_refill=0x17 "
#define ARM_L3	"l3d_cache=0x2b l3d_cache_refill=0x2a "

TEST(fixture_arm_counts_the_outermost_level_that_its_pmu_lists)
{
	use_arm(ARM_L2 ARM_L3 "ll_cache_rd=0x36 ll_cache_miss_rd=0x37", 3);
	EXPECT_STREQ("8:36 - 8:37", parsed("EC_hit"));
	use_arm(ARM_L2 ARM_L3, 3);
	EXPECT_STREQ("8:2b - 8:2a", parsed("PAPI_l3_tch"));
	use_arm(ARM_L2, 2);
	EXPECT_STREQ("8:16 - 8:17", parsed("EC_hit"));
	use_arm(ARM_L2, 3);
	EXPECT_HOLDS(parsed("EC_hit"), "no known events for its last-level");
	EXPECT_STREQ("L2-references,L2-misses", kt_cache_default_events());
	use_arm("l1d_cache=0x04", 3);
	EXPECT_STREQ("cache-references,cache-misses", kt_cache_default_events());
}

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

	EXPECT_EQ(KT_COUNT_SCALED, kt_counter_total(&quarter, 1, 0, &count));
	EXPECT_EQ(400, count);
	EXPECT_EQ(KT_COUNT_NONE, kt_counter_total(&never, 1, 0, &count));
	EXPECT_EQ(0, kt_counter_total(both_kinds, 2, 0, &count));
	EXPECT_EQ(150, count);
}

TEST(fixture_time_on_another_kind_of_core_is_not_scaled_for)
{
	const struct kt_counter_reading quarter = { 100, 4000, 1000 };
	/* The second was read a little later, and the thread never left the first kind. */
	const struct kt_counter_reading read_apart[] = { { 100, 4000, 4000 }, { 0, 4500, 0 } };
	u64 count;

	EXPECT_EQ(KT_COUNT_PARTIAL, kt_counter_total(&quarter, 1, 3000, &count));
	EXPECT_EQ(100, count);
	EXPECT_EQ(KT_COUNT_PARTIAL | KT_COUNT_SCALED, kt_counter_total(&quarter, 1, 2000, &count));
	EXPECT_EQ(200, count);
	EXPECT_EQ(0, kt_counter_total(read_apart, 2, 0, &count));
	EXPECT_EQ(100, count);
}

TEST(ktracer_refuses_a_bad_list_of_events)
{
	setenv("KT_EVENT_ROOT", "none", 1);
	EXPECT_REFUSED("ktracer --dry-run --pmu cs,cylces", 2, "did you mean cycles?");
	EXPECT_REFUSED("ktracer --dry-run --pmu cs,", 2, "is missing");
	EXPECT_REFUSED("ktracer --dry-run --pmu cs,CS", 2, "named twice");
	EXPECT_REFUSED("ktracer --dry-run --pmu r1,r2,r3,r4,r5,r6,r7", 2, "limit is 6");
	EXPECT_REFUSED("ktracer --dry-run --pmu r1,r2,r3,r4,r5,EC_hit", 2, "takes two");
}

TEST_HARNESS_MAIN
