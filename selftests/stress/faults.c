// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each allocation and user copy that the module makes fails in turn, and a call
 * that fails for it must change nothing. The guest looks for leaks at its end.
 *
 * kt-kernels: *-debug
 */
#include <fcntl.h>
#include <linux/perf_event.h>

#include "kselftest_harness.h"
#include "lib/abort.h"
#include "lib/command.h"
#include "lib/direct.h"
#include "lib/truth.h"

#define TIMEOUT		100
/* With KASLR, the kernel itself may lie anywhere below this. */
#define MODULES_START	0xffffffffc0000000ULL
#define MODULES_END	0xffffffffff000000ULL
/* Enough to reach the module from what it calls, but not from the depths of KASAN. */
#define STACK_DEPTH	10
#define FUNCTION_BYTES	256

static u64 checked, other, hookless, variable;

static void set_knob(const char *kind, const char *knob, u64 value)
{
	char *path = kt_format("/sys/kernel/debug/%s/%s", kind, knob);

	if (file_put(path, "%llu", value))
		test_abort("%s", kt_error());
	free(path);
}

/* The kernel's kprobes warn, and do not recover, if their own ftrace filter cannot change. */
static void aim_at_modules(const char *kind)
{
	u64 spared = symbol_address("ftrace_set_filter_ip");

	set_knob(kind, "verbose", 0);
	set_knob(kind, "stacktrace-depth", STACK_DEPTH);
	set_knob(kind, "require-start", MODULES_START);
	set_knob(kind, "require-end", MODULES_END);
	set_knob(kind, "reject-start", spared);
	set_knob(kind, "reject-end", spared + FUNCTION_BYTES);
}

static void prepare_faults(void)
{
	kttest_load();
	checked = symbol_address("kttest_checked");
	other = symbol_address("kttest_target");
	variable = symbol_address("kttest_u32");
	hookless = symbol_address("bitmap_parselist");

	aim_at_modules("failslab");
	aim_at_modules("fail_page_alloc");
	aim_at_modules("fail_usercopy");
	set_knob("failslab", "ignore-gfp-wait", 0);
	set_knob("fail_page_alloc", "ignore-gfp-wait", 0);
	set_knob("fail_page_alloc", "ignore-gfp-highmem", 0);
	set_knob("fail_page_alloc", "min-order", 0);
}

/* Makes the @nth allocation or copy in @step fail. *@reached says whether it had that many. */
static int with_fault(int (*step)(struct kt_device *), struct kt_device *dev, int nth,
		      bool *reached)
{
	int fd = open("/proc/thread-self/fail-nth", O_RDWR | O_CLOEXEC), err;
	char left[16] = "";

	if (dprintf(fd, "%d", nth) < 0)
		test_abort("cannot inject faults: %m");
	err = step(dev);
	/* If @step did not use up the fault, one of these calls may fail with it. */
	if ((pread(fd, left, sizeof(left) - 1, 0) < 0 || write(fd, "0", 1) < 0) && errno != EFAULT)
		test_abort("cannot stop injecting faults: %m");
	close(fd);
	*reached = left[0] == '0';
	return err;
}

static int start(struct kt_device *dev)
{
	return kt_device_control(dev, KT_CMD_START, 0, 0);
}

static int halt(struct kt_device *dev)
{
	return kt_device_control(dev, KT_CMD_UNINSTALL, 0, 0);
}

static int resize(struct kt_device *dev)
{
	return kt_device_control(dev, KT_CMD_ALLOCATE, 1, 0);
}

static int free_all(struct kt_device *dev)
{
	return kt_device_control(dev, KT_CMD_FREE, 0, 0);
}

static int select_self(struct kt_device *dev)
{
	return kt_device_control(dev, KT_CMD_SELECT, getpid(), 0);
}

static int begin_run(struct kt_device *dev)
{
	return kt_device_control(dev, KT_CMD_BEGIN_RUN, getppid(), KT_RUN_STREAM);
}

static int add_point(struct kt_device *dev)
{
	return point_edit(dev, KT_EDIT_ADD, other, 0);
}

static int remove_point(struct kt_device *dev)
{
	return point_edit(dev, KT_EDIT_REMOVE, checked, 0);
}

static int add_returns(struct kt_device *dev)
{
	return point_edit(dev, KT_EDIT_ADD, checked, KT_POINTF_RETURNS);
}

static int add_root(struct kt_device *dev)
{
	return point_edit(dev, KT_EDIT_ADD, checked, KT_POINTF_RETURNS | KT_POINTF_GRAPH);
}

static int add_kprobe(struct kt_device *dev)
{
	return point_edit(dev, KT_EDIT_ADD, hookless, KT_POINTF_KPROBE);
}

static int add_cpu_and_global(struct kt_device *dev)
{
	struct kt_config config = {
		.cpus[0] = 3,
		.nr_globals = 1,
		.globals[0] = { .address = variable, .bytes = 4 },
	};

	return kt_device_set_config(dev, &config, KT_SET_CPUS | KT_SET_GLOBALS);
}

static int add_locks(struct kt_device *dev)
{
	return locks_set(dev, true);
}

static int add_counter(struct kt_device *dev)
{
	return counter_set(dev, PERF_COUNT_SW_PAGE_FAULTS);
}

/* The period is so long that no sample is ever taken, and the rings do not change. */
static int add_sampler(struct kt_device *dev)
{
	return sampler_set(dev, PERF_COUNT_SW_PAGE_FAULTS, 1ULL << 40);
}

/* A sampling session must leave the tracer's state alone, whether it fails or not. */
static int sample_privately(struct kt_device *dev)
{
	struct kt_device own;
	int err = kt_device_open(&own, false) ?: kt_device_control(&own, KT_CMD_PRIVATE, 0, 0) ?:
		  add_sampler(&own);

	kt_device_close(&own);
	return err;
}

static int mark(struct kt_device *dev)
{
	return kt_device_mark(dev, "text");
}

FIXTURE(call) {
	struct kt_device dev;
};

FIXTURE_VARIANT(call) {
	int (*step)(struct kt_device *dev);
	bool running;
	int (*first)(struct kt_device *dev);
};

FIXTURE_VARIANT_ADD(call, start) { start, false, add_kprobe };
FIXTURE_VARIANT_ADD(call, run) { begin_run, false };
FIXTURE_VARIANT_ADD(call, halt) { halt, true, select_self };
FIXTURE_VARIANT_ADD(call, resize) { resize, true };
FIXTURE_VARIANT_ADD(call, free) { free_all, true, add_kprobe };
FIXTURE_VARIANT_ADD(call, select) { select_self, true };
FIXTURE_VARIANT_ADD(call, add) { add_point, true };
FIXTURE_VARIANT_ADD(call, remove) { remove_point, true, add_point };
FIXTURE_VARIANT_ADD(call, returns) { add_returns, true };
FIXTURE_VARIANT_ADD(call, root) { add_root, true };
FIXTURE_VARIANT_ADD(call, kprobe) { add_kprobe, true };
FIXTURE_VARIANT_ADD(call, settings) { add_cpu_and_global, true };
FIXTURE_VARIANT_ADD(call, locks) { add_locks, true };
FIXTURE_VARIANT_ADD(call, counter) { add_counter, true };
FIXTURE_VARIANT_ADD(call, sampler) { add_sampler, true };
FIXTURE_VARIANT_ADD(call, private) { sample_privately, true };
FIXTURE_VARIANT_ADD(call, mark) { mark, true };

/* One point and one small ring, on the test's own CPU. */
static void set_scene(struct kt_device *dev, const FIXTURE_VARIANT(call) * variant)
{
	/* Closing the device ends any run. */
	kt_device_close(dev);
	if (kt_device_open(dev, false) || free_all(dev) || cpus_set(dev, 1) || resize(dev) ||
	    point_edit(dev, KT_EDIT_ADD, checked, 0) || (variant->first && variant->first(dev)) ||
	    (variant->running && start(dev)))
		test_abort("%s", kt_error());
}

FIXTURE_SETUP(call)
{
	self->dev.fd = -1;
	ASSERT_EQ(0, pin_to_cpu(0));
	prepare_faults();
	set_scene(&self->dev, variant);
}

FIXTURE_TEARDOWN(call)
{
	kt_device_close(&self->dev);
}

TEST_F_TIMEOUT(call, fails_whole_or_succeeds, TIMEOUT)
{
	int nth, failures = 0;

	for (nth = 1;; nth++) {
		char *before = state_describe(&self->dev), *after;
		u64 hits = point_hits(&self->dev, checked);
		bool reached;
		int err = with_fault(variant->step, &self->dev, nth, &reached);

		if (!reached) {
			ASSERT_EQ(0, err) TH_LOG("%s", kt_error());
			break;
		}
		if (!err) {
			set_scene(&self->dev, variant);
			continue;
		}
		failures++;
		EXPECT_TRUE(err == -ENOMEM || err == -EFAULT)
			TH_LOG("fault %d: %s", nth, kt_error());
		after = state_describe(&self->dev);
		ASSERT_STREQ(before, after) TH_LOG("after fault %d", nth);
		ASSERT_EQ(0, kttest("burst"));
		ASSERT_EQ(hits + variant->running, point_hits(&self->dev, checked));
		free(before);
		free(after);
	}
	TH_LOG("%d faults, of which %d failed the call", nth - 1, failures);
	EXPECT_GT(failures, 0);
}

static int load(struct kt_device *dev)
{
	return module_load("ktracer", "");
}

static int pass_module(struct kt_device *dev)
{
	return module_load("kttwin_a", "") ?: module_unload("kttwin_a");
}

TEST(another_module_comes_and_goes_whatever_fails)
{
	bool reached = true;
	int nth;

	ASSERT_EQ(0, command_run(NULL, "ktracer -f -m kttwin_a -b"));
	prepare_faults();
	for (nth = 1; reached; nth++) {
		int err = with_fault(pass_module, NULL, nth, &reached);

		ASSERT_EQ(0, err) TH_LOG("%s", kt_error());
	}
	EXPECT_GT(nth, 2);
}

TEST(loading_fails_whole_or_succeeds)
{
	bool reached = true;
	int failures = 0;

	prepare_faults();
	for (int nth = 1, err = 0; reached || err; nth++) {
		ASSERT_EQ(err ? -ENOENT : 0, module_unload("ktracer"));
		err = with_fault(load, NULL, nth, &reached);
		if (!err)
			continue;
		failures++;
		ASSERT_TRUE(reached) TH_LOG("%s", kt_error());
		EXPECT_NE(0, access(KT_DEVICE, F_OK));
	}
	TH_LOG("%d faults failed the load", failures);
	EXPECT_GT(failures, 0);
}

TEST_HARNESS_MAIN
