// SPDX-License-Identifier: GPL-2.0-only
/* What a storm's actors do. A new kind of action is a row in the table at the end. */
#include <ktracer_probe.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/truth.h"
#include "lib/wrapping.h"
#include "storm.h"

#define TRACEFS		"/sys/kernel/tracing/"
#define CPU_ONLINE	"/sys/devices/system/cpu/cpu%u/online"
#define CGROUPS		"cgroups"
#define CGROUP		CGROUPS "/storm"
#define FULL_DISK	"full"
#define MAX_PAUSE_US	100000
#define SAMPLE_HZ	50
#define STALL_US	1000000

/* arm64 inlines its spinlocks. */
#ifdef __aarch64__
#define LOCK_FUNCTION	"mutex_lock"
#else
#define LOCK_FUNCTION	"_raw_spin_lock"
#endif

/* Together, these functions run in interrupts, in the scheduler, under locks and at exit. */
static const char *const busy_names[] = {
	"vfs_read", "vfs_write", "schedule", "try_to_wake_up", "handle_mm_fault", "do_exit",
	"hrtimer_interrupt", LOCK_FUNCTION, "kfree", "tick_nohz_idle_enter", "kttest_burst",
};

static const char *const tracepoints[] = {
	"__traceiter_sched_switch", "__traceiter_kfree", "__traceiter_softirq_entry",
	"__traceiter_sys_enter", "__traceiter_hrtimer_expire_entry",
};

static const char *const twins[] = { "kttwin_a", "kttwin_b" };

static u64 busy_functions[ARRAY_SIZE(busy_names)], idle_function, hookless_function, variable;

static void pause_a_little(void)
{
	usleep(storm_random(MAX_PAUSE_US));
}

static u64 busy_function(void)
{
	return busy_functions[storm_random(ARRAY_SIZE(busy_functions))];
}

/* No function that the actions name takes arguments on the stack. */
static u32 some_returns(void)
{
	return storm_random(3) ? WRAPPED : KT_POINTF_RETURNS;
}

/* ---- The session ---- */

static int start(struct kt_device *dev)
{
	return point_edit(dev, KT_EDIT_ADD, storm->checked_function, 0) ?:
	       kt_device_control(dev, KT_CMD_START, 0, 0);
}

static int halt(struct kt_device *dev)
{
	return kt_device_control(dev, KT_CMD_UNINSTALL, 0, 0) ?: start(dev);
}

static int resize(struct kt_device *dev)
{
	return kt_device_control(dev, KT_CMD_ALLOCATE, 1 + storm_random(2 << storm_random(16)), 0);
}

static int clear(struct kt_device *dev)
{
	return kt_device_control(dev, KT_CMD_CLEAR, 0, 0);
}

static int free_all(struct kt_device *dev)
{
	return kt_device_control(dev, KT_CMD_FREE, 0, 0) ?: resize(dev) ?: start(dev);
}

/* Begins a run that nobody reads. It ends when the descriptor is closed. */
static int abandon_run(struct kt_device *dev)
{
	int err = kt_device_control(dev, KT_CMD_BEGIN_RUN, storm_random(2) ? getppid() : 0,
				    storm_random(2) ? KT_RUN_STREAM : 0);

	pause_a_little();
	return err;
}

static int select_tasks(struct kt_device *dev)
{
	int err = kt_device_control(dev, storm_random(2) ? KT_CMD_SELECT : KT_CMD_SELECT_TREE,
				    getppid(), 0);

	pause_a_little();
	return err ?: kt_device_control(dev, KT_CMD_SELECT, 0, 0);
}

/* The actor's process passes through the cgroup while that is selected. */
static int select_cgroup(struct kt_device *dev)
{
	struct kt_config config = {}, none = {};
	struct stat folder;
	int err;

	if (!(dev->info.features & KT_FEAT_CGROUP))
		return 0;
	if (stat(CGROUP, &folder))
		return kt_fail_errno("cannot find " CGROUP);
	config.cgroup_id = folder.st_ino;
	err = kt_device_set_config(dev, &config, KT_SET_CGROUP) ?: file_put(CGROUP "/cgroup.procs", "0");
	pause_a_little();
	return err ?: file_put(CGROUPS "/cgroup.procs", "0") ?:
	       kt_device_set_config(dev, &none, KT_SET_CGROUP);
}

static int mark(struct kt_device *dev)
{
	char text[KT_MAX_MARK + 1] = "";

	memset(text, 'm', 1 + storm_random(KT_MAX_MARK));
	return kt_device_mark(dev, text);
}

static int look(struct kt_device *dev)
{
	free(state_describe(dev));
	return 0;
}

/* ---- Settings ---- */

static int choose_cpus(struct kt_device *dev)
{
	int err = cpus_set(dev, storm_random(1 << STORM_CPUS));

	pause_a_little();
	return err ?: cpus_set(dev, 0);
}

static int go_linear(struct kt_device *dev)
{
	struct kt_config on = { .linear = 1 }, off = {};
	int err = kt_device_set_config(dev, &on, KT_SET_LINEAR);

	pause_a_little();
	return err ?: kt_device_set_config(dev, &off, KT_SET_LINEAR);
}

static int record_global(struct kt_device *dev)
{
	struct kt_config none = {};
	int err = global_set(dev, variable);

	pause_a_little();
	return err ?: kt_device_set_config(dev, &none, KT_SET_GLOBALS);
}

static int track_locks(struct kt_device *dev)
{
	int err = dev->info.features & KT_FEAT_LOCKS ? locks_set(dev, true) : 0;

	pause_a_little();
	return err ?: locks_set(dev, false);
}

static int switch_on_and_off(struct kt_device *dev, u32 setting)
{
	struct kt_config config = { .sched = 1, .contention = 1 };
	int err = kt_device_set_config(dev, &config, setting);

	pause_a_little();
	config = (struct kt_config){};
	return err ?: kt_device_set_config(dev, &config, setting);
}

static int record_contention(struct kt_device *dev)
{
	return switch_on_and_off(dev, KT_SET_CONTENTION);
}

static int record_switches(struct kt_device *dev)
{
	return switch_on_and_off(dev, KT_SET_SCHED);
}

static int read_counter(struct kt_device *dev)
{
	int err = counter_set(dev, storm_random(2) ? PERF_COUNT_SW_CPU_CLOCK :
						     PERF_COUNT_SW_CONTEXT_SWITCHES);

	pause_a_little();
	return err ?: counter_set(dev, -1);
}

/* The samples come from a timer interrupt, from inside the scheduler, or from a page fault. */
static int set_some_sampler(struct kt_device *dev)
{
	static const int events[] = { PERF_COUNT_SW_CONTEXT_SWITCHES, PERF_COUNT_SW_PAGE_FAULTS };

	if (storm_random(2))
		return sampler_set(dev, PERF_COUNT_SW_CPU_CLOCK, NSEC_PER_SEC / SAMPLE_HZ);
	return sampler_set(dev, events[storm_random(ARRAY_SIZE(events))], 10);
}

static int sample(struct kt_device *dev)
{
	int err = set_some_sampler(dev);

	pause_a_little();
	return err ?: sampler_set(dev, -1, 0);
}

/* The sampling session is still running when its descriptor is closed. */
static int sample_privately(struct kt_device *dev)
{
	int err = kt_device_control(dev, KT_CMD_PRIVATE, 0, 0) ?: set_some_sampler(dev) ?:
		  kt_device_control(dev, KT_CMD_ALLOCATE, 1, 0) ?:
		  kt_device_control(dev, KT_CMD_BEGIN_RUN, 0, KT_RUN_COLLECT);

	pause_a_little();
	return err;
}

/* ---- The list ---- */

static int visit(struct kt_device *dev, struct kt_point point)
{
	int err = kt_device_update_points(dev, KT_EDIT_ADD, 0, &point, 1);

	pause_a_little();
	return err ?: kt_device_update_points(dev, KT_EDIT_REMOVE, 0, &point, 1);
}

static int edit_idle(struct kt_device *dev)
{
	return visit(dev, (struct kt_point){ .address = idle_function });
}

static int edit_busy(struct kt_device *dev)
{
	return visit(dev, (struct kt_point){ .address = busy_function() });
}

static int replace(struct kt_device *dev)
{
	return point_edit(dev, KT_EDIT_REPLACE, storm->checked_function, 0);
}

static int probe_function(struct kt_device *dev)
{
	return visit(dev, (struct kt_point){ .address = hookless_function,
					     .flags = KT_POINTF_KPROBE });
}

/* The module skips the offsets that fall inside an instruction. */
static int probe_offsets(struct kt_device *dev)
{
	struct kt_point points[8] = {};
	u64 function = busy_function();
	int err;

	for (u32 i = 0; i < ARRAY_SIZE(points); i++)
		points[i] = (struct kt_point){ .address = function, .offset = 12 + i };
	err = kt_device_update_points(dev, KT_EDIT_ADD, 0, points, ARRAY_SIZE(points));
	pause_a_little();
	return err ?: kt_device_update_points(dev, KT_EDIT_REMOVE, 0, points, ARRAY_SIZE(points));
}

static int trace_returns(struct kt_device *dev)
{
	return visit(dev, (struct kt_point){ .address = busy_function(), .flags = some_returns() });
}

/* Most of these lead nowhere, or into whatever memory lies near. */
static struct kt_fetch wild_fetch(bool may_be_late)
{
	struct kt_fetch fetch = {
		.address = variable,
		.from = storm_random(KT_FROM_ADDRESS + 1),
		.nr_loads = storm_random(1 + storm_random(KT_MAX_LOADS + 1)),
		.left = storm_random(64),
		.right = storm_random(64),
		.string_bytes = storm_random(3) ? 0 : 1 + storm_random(KT_MAX_STRING + 1),
	};

	if (KT_FETCH_IS_LATE(&fetch) && !may_be_late)
		fetch.from = KT_FROM_CURRENT;
	for (size_t i = 0; i < ARRAY_SIZE(fetch.offsets); i++)
		fetch.offsets[i] = (s32)storm_random(2 << storm_random(12)) * (storm_random(8) ? 8 : -1);
	return fetch;
}

static u64 wild_probe(bool may_be_late)
{
	const size_t bytes = sizeof(struct kt_probe) + sizeof(u64);
	struct kt_probe *probe = kt_zalloc(1, bytes);

	probe->head = (struct kt_history){ .size = bytes, .fixed_size = sizeof(*probe) };
	probe->nr_values = storm_random(1 + storm_random(KT_MAX_VALUES + 1));
	for (u32 n = 0; n < probe->nr_values; n++)
		probe->values[n] = (struct kt_value){ wild_fetch(may_be_late), { 'a' + n } };
	probe->nr_tests = storm_random(3);
	for (u32 n = 0; n < probe->nr_tests; n++)
		probe->tests[n] = (struct kt_test){
			wild_fetch(may_be_late), 0, KT_IF_GREATER,
			{ n + 1 < probe->nr_tests ? n + 1 : KT_TEST_REJECT, KT_TEST_ACCEPT },
		};
	return (unsigned long)probe;
}

static int probe_values(struct kt_device *dev)
{
	u32 flags = storm_random(2) ? some_returns() : 0;

	return visit(dev, (struct kt_point){ .address = busy_function(), .flags = flags,
					     .probe_ptr = wild_probe(flags) });
}

static int trace_tracepoint(struct kt_device *dev)
{
	return visit(dev, (struct kt_point){
		.address = symbol_address(tracepoints[storm_random(ARRAY_SIZE(tracepoints))]),
		.offset = KT_EVENT_OFFSET,
		.flags = KT_POINTF_EVENT,
		.probe_ptr = storm_random(2) ? wild_probe(false) : 0,
	});
}

static int trace_graph(struct kt_device *dev)
{
	u32 depth = storm_random(2) ? KT_POINTF_DEPTH(storm_random(4)) : 0;

	return visit(dev, (struct kt_point){ .address = busy_function(),
					     .flags = some_returns() | KT_POINTF_GRAPH | depth });
}

/* The checked function passes from one trace path to another, and no call may show twice. */
static int trace_checked_returns(struct kt_device *dev)
{
	return visit(dev, (struct kt_point){ .address = storm->checked_function,
					     .flags = some_returns() }) ?: start(dev);
}

static int stop_at_hit(struct kt_device *dev)
{
	struct kt_point point = { .address = busy_function(), .flags = KT_POINTF_STOP };

	return visit(dev, point) ?: start(dev);
}

static int stop_when_slow(struct kt_device *dev)
{
	struct kt_point point = {
		.address = busy_function(),
		.flags = some_returns() | KT_POINTF_STOP_SLOW,
		.slow_ns = 1ULL << storm_random(28),
	};

	return visit(dev, point) ?: start(dev);
}

/* ---- The machine ---- */

static int set_online(u32 cpu, bool online)
{
	char path[64];

	snprintf(path, sizeof(path), CPU_ONLINE, cpu);
	return file_put(path, "%d", online);
}

static int unplug_cpu(struct kt_device *dev)
{
	u32 cpu = STORM_STEADY_CPUS + storm_random(STORM_CPUS - STORM_STEADY_CPUS);
	int claim = storm_claim_cpu(cpu, LOCK_EX), err = set_online(cpu, false);

	pause_a_little();
	err = err ?: set_online(cpu, true);
	close(claim);
	return err;
}

static u64 section_address(const char *module, const char *section)
{
	char *path = kt_format("/sys/module/%s/sections/%s", module, section), *text;
	size_t bytes;

	return kt_read_file(path, 64, &text, &bytes) ? 0 : strtoull(text, NULL, 16);
}

/* Loads a module, and unloads it while its functions are listed and its variable is recorded. */
static int pass_module(struct kt_device *dev, u32 flags, u32 calls)
{
	const char *twin = twins[storm_random(ARRAY_SIZE(twins))];
	int err = module_load(twin, "");
	struct kt_point points[16] = {};
	u64 text = section_address(twin, ".text");

	for (u32 i = 0; i < ARRAY_SIZE(points); i++)
		points[i] = (struct kt_point){ .address = text + 16ULL * i, .flags = flags };
	err = err ?: kt_device_update_points(dev, KT_EDIT_ADD, 0, points, ARRAY_SIZE(points)) ?:
		     global_set(dev, section_address(twin, ".bss"));
	if (!err && calls)
		err = file_put(kt_format("/sys/module/%s/parameters/calls", twin), "%u", calls);
	pause_a_little();
	return module_unload(twin) ?: err;
}

static int pass_idle_module(struct kt_device *dev)
{
	return pass_module(dev, 0, 0);
}

static int pass_busy_module(struct kt_device *dev)
{
	return pass_module(dev, storm_random(2) ? some_returns() : 0, 1000);
}

/* The twin's functions are placed as it is loaded, and run while its parameters are set. */
static int await_module(struct kt_device *dev)
{
	struct kt_waiting entry = {
		.module = "kttwin_?", .function = "*",
		.point_flags = storm_random(2) ? KT_POINTF_RETURNS : 0,
	};
	struct kt_points req = {
		.size = sizeof(req), .op = KT_EDIT_ADD, .count = 1, .point_size = sizeof(entry),
		.points_ptr = (unsigned long)&entry,
	};
	const char *twin = twins[storm_random(ARRAY_SIZE(twins))];
	int err = kt_device_explain(dev, kt_device_call(dev, KT_IOC_EDIT_WAITING, &req), "wait");

	err = err ?: module_load(twin, "calls=1000");
	pause_a_little();
	err = module_unload(twin) ?: err;
	req.op = KT_EDIT_REPLACE;
	req.count = 0;
	return kt_device_explain(dev, kt_device_call(dev, KT_IOC_EDIT_WAITING, &req), "stop waiting") ?:
	       err;
}

static int run_ftrace(struct kt_device *dev)
{
	int err = file_put(TRACEFS "current_tracer", "function%s", storm_random(2) ? "_graph" : "");

	pause_a_little();
	return err ?: file_put(TRACEFS "current_tracer", "nop");
}

static int stall_stream(struct kt_device *dev)
{
	if (!storm->streamer)
		return 0;
	kill(storm->streamer, SIGSTOP);
	storm->flood = true;
	usleep(STALL_US);
	storm->flood = false;
	kill(storm->streamer, SIGCONT);
	return 0;
}

int actions_prepare(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(busy_names); i++)
		busy_functions[i] = symbol_address(busy_names[i]);
	idle_function = symbol_address("kttest_target");
	hookless_function = symbol_address("rb_insert_color");
	variable = symbol_address("kttest_u32");

	/* These fail on a kernel without cgroups. */
	mkdir(CGROUPS, 0700);
	mount("none", CGROUPS, "cgroup2", 0, NULL);
	mkdir(CGROUP, 0700);

	mkdir(FULL_DISK, 0700);
	if (mount("none", FULL_DISK, "tmpfs", 0, "size=2m"))
		return kt_fail_errno("cannot mount a small disk");
	return file_put(TRACEFS "set_ftrace_filter", "kttest_*");
}

int actions_clean_up(void)
{
	int err = file_put(TRACEFS "current_tracer", "nop") ?:
		  file_put(TRACEFS "set_ftrace_filter", "\n");

	for (u32 cpu = STORM_STEADY_CPUS; cpu < STORM_CPUS; cpu++)
		err = err ?: set_online(cpu, true);
	for (size_t i = 0; i < ARRAY_SIZE(twins); i++)
		module_unload(twins[i]);
	rmdir(CGROUP);
	umount2(CGROUPS, MNT_DETACH);
	umount2(FULL_DISK, MNT_DETACH);
	return err;
}

/* The refusals that an action can meet because another actor got there first. */
#define IN_A_RUN	"busy with the run of process|the tracer is busy"
#define LIST_EMPTY	"the function list is empty"
#define NOT_LISTED	"none of those functions are in it"
#define NO_RING		"no online CPU has a ring"
#define RINGS_CHANGED	"(was|were) (cleared|freed)"
#define MODULE_RACE	"cannot load kttwin_.: (File exists|Device or resource busy)|"		\
			"cannot unload kttwin_.: (No such file|Device or resource busy|"	\
			"Resource temporarily)|/sys/module/kttwin_./.*: No such (file|device)|"	\
			"none of those functions can be traced|not an aligned variable"

#define RUN		(ADDS | LOSES | SLOW)
#define STOP_REFUSALS	LIST_EMPTY "|" NOT_LISTED
#define RUN_REFUSALS	IN_A_RUN "|" LIST_EMPTY "|" RINGS_CHANGED

const struct storm_action storm_actions[] = {
	{ "start",		6, RESTORES,		start, LIST_EMPTY },
	{ "halt",		1, LOSES,		halt, LIST_EMPTY },
	{ "resize",		2, LOSES,		resize, IN_A_RUN },
	{ "clear",		2, LOSES,		clear, IN_A_RUN },
	{ "free",		1, LOSES | EMPTIES,	free_all, IN_A_RUN "|" LIST_EMPTY },
	{ "abandoned run",	1, LOSES,		abandon_run, IN_A_RUN "|" LIST_EMPTY },
	{ "select tasks",	1, LOSES,		select_tasks },
	{ "select a cgroup",	1, LOSES,		select_cgroup },
	{ "mark",		2, ADDS,		mark, NO_RING },
	{ "status",		2, 0,			look },
	{ "choose CPUs",	1, LOSES,		choose_cpus },
	{ "linear",		1, 0,			go_linear },
	{ "global",		1, 0,			record_global },
	{ "locks",		1, ADDS,		track_locks },
	{ "contention",		1, ADDS,		record_contention },
	{ "switches",		1, ADDS,		record_switches },
	{ "counter",		1, 0,			read_counter },
	{ "sampler",		1, ADDS,		sample },
	{ "sampling session",	1, 0,			sample_privately },
	{ "list idle point",	2, 0,			edit_idle, NOT_LISTED },
	{ "list busy point",	2, ADDS,		edit_busy, NOT_LISTED },
	{ "replace the list",	1, LOSES | EMPTIES,	replace },
	{ "kprobe",		1, ADDS,		probe_function, NOT_LISTED },
	{ "offsets",		1, ADDS,		probe_offsets, NOT_LISTED },
	{ "returns",		2, ADDS,		trace_returns, NOT_LISTED },
	{ "probe",		3, ADDS,		probe_values, NOT_LISTED },
	{ "tracepoint",		2, ADDS,		trace_tracepoint, NOT_LISTED },
	{ "checked returns",	1, ADDS | LOSES,	trace_checked_returns, STOP_REFUSALS },
	{ "graph",		1, ADDS | LOSES,	trace_graph, NOT_LISTED },
	{ "stop at a hit",	1, ADDS | LOSES,	stop_at_hit, STOP_REFUSALS },
	{ "stop when slow",	1, ADDS | LOSES,	stop_when_slow, STOP_REFUSALS },
	{ "CPU hotplug",	2, 0,			unplug_cpu },
	{ "idle module",	1, 0,			pass_idle_module, MODULE_RACE },
	{ "busy module",	1, ADDS,		pass_busy_module, MODULE_RACE },
	{ "awaited module",	1, ADDS,		await_module, MODULE_RACE },
	{ "ftrace",		1, 0,			run_ftrace },
	{ "stalled stream",	1, SPARED,		stall_stream },

	{ "perf",		1, SLOW, .command = "perf record -qag -F 100 -e cpu-clock -B "
						    "--no-bpf-event -o - sleep 1" },
	{ "dump",		1, SLOW, NULL, RINGS_CHANGED, "ktracedump -D -A --last 20" },
	{ "save",		1, SLOW, NULL, RINGS_CHANGED, "ktracedump -D -o -" },
	{ "list",		1, SLOW, .command = "ktracer -t --list" },
	{ "cpuwalk",		1, SLOW, .command = "cpuwalk 1" },
	{ "llcstat",		1, SLOW, .command = "llcstat -c 10 --events cs,page-faults 1" },
	{ "ktprof",		1, SLOW, .command = "ktprof -F 50 --by stack 1" },
	{ "light set",		1, RUN | EMPTIES, NULL, RUN_REFUSALS,
	  "ktracer -L -r 3 -a kttest_checked" },
	{ "report",		1, RUN,	NULL, RUN_REFUSALS, "ktracer -D --top -- true" },
	{ "budget",		1, RUN,	NULL, RUN_REFUSALS,
	  "ktracer --budget 1 -g 2 -D -N" },
	{ "stream",		1, RUN,	NULL, RUN_REFUSALS, "ktracer -g 1 -o -" },
	{ "stalled pipe",	1, RUN,	NULL, RUN_REFUSALS,
	  "ktracer -g 1 -o - | { sleep 3; cat; }" },
	{ "full disk",		1, RUN,	NULL, RUN_REFUSALS, "ktracer -g 2 -o " FULL_DISK "/run.kt",
	  .intended_error = "No space left on device" },
	{}
};

_Static_assert(ARRAY_SIZE(storm_actions) <= STORM_ACTIONS, "each action needs a score");
