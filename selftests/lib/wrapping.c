// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <sys/wait.h>

#include "abort.h"
#include "truth.h"
#include "wrapping.h"

static void must(int err)
{
	if (err)
		test_abort("%s", kt_error());
}

void wrapping_open(struct kt_device *dev)
{
	int err = module_load(KT_LANDING_MODULE, "");

	must(err == -EEXIST ? 0 : err);
	must(kt_device_open(dev, false) ?: kt_device_control(dev, KT_CMD_FREE, 0, 0));
}

void points_add(struct kt_device *dev, u32 flags, const char *names)
{
	char *copy = kt_format("%s", names), *rest = copy;

	while (rest)
		must(point_edit(dev, KT_EDIT_ADD, symbol_address(strsep(&rest, " ")), flags));
	free(copy);
}

void tracing_restart(struct kt_device *dev)
{
	must(kt_device_control(dev, KT_CMD_START, 0, 0) ?: kt_device_control(dev, KT_CMD_CLEAR, 0, 0));
}

u64 missed_returns(struct kt_device *dev)
{
	struct kt_cpu_status cpus[GUEST_CPUS];
	struct kt_status status = {
		.size = sizeof(status),
		.nr_cpus = GUEST_CPUS,
		.cpu_size = sizeof(cpus[0]),
		.cpus_ptr = (unsigned long)cpus,
	};
	u64 missed = 0;

	must(kt_device_call(dev, KT_IOC_STATUS, &status));
	for (u32 i = 0; i < status.nr_cpus && i < GUEST_CPUS; i++)
		missed += cpus[i].missed_returns;
	return missed;
}

static bool is_parked(pid_t child)
{
	char path[64], *stack;
	size_t bytes;
	bool parked;

	snprintf(path, sizeof(path), "/proc/%d/stack", child);
	must(kt_read_file(path, 1 << 16, &stack, &bytes));
	parked = strstr(stack, "kttest_parked+");
	free(stack);
	return parked;
}

pid_t child_park(void)
{
	pid_t child = fork();

	if (!child) {
		/* The device must not stay open in here, or the module could not be unloaded. */
		closefrom(STDERR_FILENO + 1);
		_exit(!!file_put("/dev/kttest", "park"));
	}
	while (!is_parked(child))
		usleep(1000);
	return child;
}

bool child_unpark(pid_t child)
{
	int status;

	return !kttest("unpark") && waitpid(child, &status, 0) == child && !status;
}
