// SPDX-License-Identifier: GPL-2.0-only
/* Loading ktracer.ko, tracing, and unloading it with the trace still running. */
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "kselftest_harness.h"
#include "lib/tracer.h"
#include "lib/truth.h"
#include "lib/wrapping.h"

#define CYCLES	100
#define CALLS	1000
#define TIMEOUT	100

FIXTURE(module) {
	u64 checked, busy, variable;
	pid_t caller;
};

/* Another process keeps calling a traced function throughout. */
FIXTURE_SETUP(module)
{
	kttest_load();
	self->checked = symbol_address("kttest_checked");
	self->busy = symbol_address("kttest_direct");
	self->variable = symbol_address("kttest_u32");
	self->caller = fork();
	if (self->caller)
		return;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	while (!kttest("hooks"))
		usleep(100);
	_exit(1);
}

FIXTURE_TEARDOWN(module)
{
	EXPECT_EQ(0, waitpid(self->caller, NULL, WNOHANG));
	kill(self->caller, SIGKILL);
	waitpid(self->caller, NULL, 0);
}

/* Each cycle uses a different combination of features. */
static int start(struct kt_device *dev, FIXTURE_DATA(module) * self, int cycle)
{
	static const u32 flags[7] = { KT_POINTF_RETURNS, WRAPPED, 0, WRAPPED, 0, WRAPPED };

	return point_edit(dev, KT_EDIT_ADD, self->checked, 0) ?:
	       point_edit(dev, KT_EDIT_ADD, self->busy, flags[cycle % ARRAY_SIZE(flags)]) ?:
	       (cycle % 3 ? 0 : global_set(dev, self->variable)) ?:
	       (cycle % 5 ? 0 : kt_device_control(dev, KT_CMD_SELECT, getpid(), 0)) ?:
	       kt_device_control(dev, KT_CMD_ALLOCATE, CALLS, 0) ?:
	       kt_device_control(dev, KT_CMD_START, 0, 0);
}

TEST_F_TIMEOUT(module, is_unloaded_while_tracing_again_and_again, TIMEOUT)
{
	for (int cycle = 0; cycle < CYCLES; cycle++) {
		struct kt_device dev;

		wrapping_open(&dev);
		ASSERT_EQ(0, start(&dev, self, cycle))
			TH_LOG("cycle %d: %s", cycle, kt_error());
		ASSERT_EQ(0, kttest("burst count=%d", CALLS));
		ASSERT_EQ(CALLS, point_hits(&dev, self->checked));
		kt_device_close(&dev);
		ASSERT_EQ(0, module_unload("ktracer"));
		ASSERT_EQ(0, module_load("ktracer", ""));
	}
	EXPECT_EQ(0, patched_functions());
}

TEST_F_TIMEOUT(module, is_unloaded_with_every_function_traced, TIMEOUT)
{
	tracer("--returns '*' -b");
	ASSERT_EQ(0, module_unload("ktracer"));
	EXPECT_EQ(0, patched_functions());
	ASSERT_EQ(0, module_load("ktracer", ""));
}

TEST_HARNESS_MAIN
