// SPDX-License-Identifier: GPL-2.0-only
#include "lib/live/device.h"

#include "lib/live/load.h"
#include "lib/pmu/perf_event.h"

#include <stdint.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

int kt_device_call(struct kt_device *dev, unsigned long request, void *arg)
{
	while (ioctl(dev->fd, request, arg) < 0)
		if (errno != EINTR)
			return -errno;
	return 0;
}

static int explain_busy(struct kt_device *dev, const char *action)
{
	struct kt_status status = { .size = sizeof(status) };

	if (kt_device_call(dev, KT_IOC_STATUS, &status) || !status.run_pid)
		return kt_fail(EBUSY, "cannot %s: the tracer is busy; try again", action);
	return kt_fail(EBUSY, "cannot %s: busy with the run of process %u; %s", action,
		       status.run_pid, "wait for it to end, or stop that process");
}

int kt_device_explain(struct kt_device *dev, int err, const char *action)
{
	const char *why;

	switch (-err) {
	case 0:
		return 0;
	case EBUSY:
		return explain_busy(dev, action);
	case EPERM:
		why = KT_NEED_ROOT;
		break;
	case EACCES:
		why = KT_LOCKED_DOWN;
		break;
	case ENOLINK:
		why = "ftrace is switched off; use sysctl kernel.ftrace_enabled=1";
		break;
	case ESHUTDOWN:
		why = "some returns, offsets and --locks need kprobes, which are switched off; "
		      "write 1 to " KT_KPROBES_SWITCH;
		break;
	case ENOMEM:
		why = "the kernel is out of memory; free some, or ask for smaller rings with -A";
		break;
	case ENOTTY:
	case E2BIG:
		why = "the loaded ktracer.ko is older than this tool; load the one built with it";
		break;
	default:
		why = strerror(-err);
	}
	return kt_fail(-err, "cannot %s: %s", action, why);
}

int kt_device_open(struct kt_device *dev, bool load)
{
	int err, fd = kt_load_device(load);

	*dev = (struct kt_device){ .fd = KT_MAX(fd, -1), .info.size = sizeof(dev->info) };
	if (fd < 0)
		return fd;

	err = kt_device_explain(dev, kt_device_call(dev, KT_IOC_INFO, &dev->info),
				"ask " KT_DEVICE " for its version");
	if (!err && dev->info.abi_version != KT_ABI_VERSION)
		err = kt_fail(EPROTO, "the loaded ktracer.ko has ABI version %u and this tool %u; %s",
			      dev->info.abi_version, KT_ABI_VERSION,
			      "rmmod ktracer, and load the module built with this tool");
	if (err)
		kt_device_close(dev);
	return err;
}

void kt_device_close(struct kt_device *dev)
{
	if (dev->fd >= 0)
		close(dev->fd);
	dev->fd = -1;
}

const char *kt_wrap_obstacle_text(const struct kt_info *info)
{
	switch (info->wrap_obstacle) {
	case KT_WRAP_CALL_DEPTH:
		return "the kernel tracks call depth (retbleed=stuff)";
	case KT_WRAP_XEN_PV:
		return "the kernel is a Xen PV guest";
	case KT_WRAP_NO_DIRECT_CALLS:
		return "the kernel lacks CONFIG_DYNAMIC_FTRACE_WITH_DIRECT_CALLS";
	case KT_WRAP_LOCKDOWN:
		return "the kernel is locked down, and may not take root's word for a prototype";
	case KT_WRAP_NO_LANDING:
		return KT_LANDING_MODULE ".ko is not loaded";
	default:
		return "ktracer.ko does not offer it on this kernel";
	}
}

int kt_device_enable_wrapping(struct kt_device *dev)
{
	int load_err = 0, err = 0;

	if (dev->info.wrap_obstacle == KT_WRAP_NO_LANDING) {
		load_err = kt_load_landing();
		dev->info = (struct kt_info){ .size = sizeof(dev->info) };
		err = kt_device_explain(dev, kt_device_call(dev, KT_IOC_INFO, &dev->info),
					"ask " KT_DEVICE " for its features");
	}
	if (err || dev->info.features & KT_FEAT_WRAP)
		return err;
	return load_err ?: kt_fail(EOPNOTSUPP, "%s", kt_wrap_obstacle_text(&dev->info));
}

static const char *command_action(enum kt_command command)
{
	static const char *const actions[] = {
		[KT_CMD_INSTALL]	= "install the points",
		[KT_CMD_UNINSTALL]	= "halt tracing",
		[KT_CMD_START]		= "start tracing",
		[KT_CMD_ALLOCATE]	= "allocate the rings",
		[KT_CMD_CLEAR]		= "clear the records",
		[KT_CMD_FREE]		= "free the tracer",
		[KT_CMD_SELECT]		= "select a process",
		[KT_CMD_SELECT_TREE]	= "select a process",
		[KT_CMD_BEGIN_RUN]	= "begin a run",
		[KT_CMD_END_RUN]	= "end the run",
		[KT_CMD_PRIVATE]	= "begin sampling",
		[KT_CMD_NOTE_BUDGET]	= "set the budget",
		[KT_CMD_NOTE_READERS]	= "note the cost of the run",
		[KT_CMD_NOTE_SPARE]	= "note the cost of the run",
	};

	return command < ARRAY_SIZE(actions) && actions[command] ? actions[command] :
								   "control the tracer";
}

static int control(struct kt_device *dev, enum kt_command command, u64 value, u32 flags,
		   u64 duration_ns)
{
	struct kt_control req = {
		.size = sizeof(req), .flags = flags, .command = command, .value = value,
		.duration_ns = duration_ns,
	};
	int err = kt_device_call(dev, KT_IOC_CONTROL, &req);
	const char *action = command_action(command);

	switch (-err) {
	case ENOENT:
		return kt_fail(ENOENT, "cannot %s: the function list is empty; %s", action,
			       "give one with -I FILE, -a, -L or -R");
	case EMFILE:
		return kt_fail(EMFILE, "cannot %s: the limit is %d sampling commands at once",
			       action, KT_MAX_PRIVATE_SESSIONS);
	case ENOSPC:
		return kt_fail(ENOSPC, "cannot %s: %s; stop their other users, or change --pmu",
			       action, "too few of the CPU's counters are free");
	case ESRCH:
		return kt_fail(ESRCH, "cannot %s: there is no process %llu", action, value);
	case ERANGE:
		if (command != KT_CMD_ALLOCATE)
			break;
		return kt_fail(ERANGE, "cannot %s: %llu records is past the limit of %u per CPU",
			       action, value, KT_MAX_RING_RECORDS);
	case EFBIG:
		return kt_fail(EFBIG, "cannot %s: the limit for all rings is %s (%llu MiB); %s",
			       action, "half of memory", dev->info.max_ring_bytes >> 20,
			       "ask for fewer records with -A, or fewer CPUs with --cpus");
	default:
		break;
	}
	return kt_device_explain(dev, err, action);
}

int kt_device_control(struct kt_device *dev, enum kt_command command, u64 value, u32 flags)
{
	return control(dev, command, value, flags, 0);
}

int kt_device_begin_run(struct kt_device *dev, u64 pid, u32 flags, u64 duration_ns)
{
	return control(dev, KT_CMD_BEGIN_RUN, pid, flags, duration_ns);
}

int kt_device_get_config(struct kt_device *dev, struct kt_config *config)
{
	*config = (struct kt_config){ .size = sizeof(*config) };
	return kt_device_explain(dev, kt_device_call(dev, KT_IOC_GET_CONFIG, config),
				 "read the settings");
}

int kt_device_set_config(struct kt_device *dev, struct kt_config *config, u32 set)
{
	int err;

	config->size = sizeof(*config);
	config->set = set;
	err = kt_device_call(dev, KT_IOC_SET_CONFIG, config);
	if (err == -ENXIO)
		return kt_fail(ENXIO, "cannot select those CPUs: this machine has only 0-%u",
			       dev->info.nr_cpus - 1);
	if (err == -EADDRNOTAVAIL && config->culprit < KT_MAX_GLOBALS)
		return kt_fail(EADDRNOTAVAIL, "cannot record %.*s: %s", KT_NAME_LEN,
			       config->globals[config->culprit].name,
			       "it is not an aligned variable in kernel or module data");
	if (set & KT_SET_SAMPLERS && config->culprit < KT_MAX_SAMPLERS &&
	    (err == -ENODEV || err == -EOPNOTSUPP || err == -ENOSPC))
		return kt_perf_event_explain(&config->samplers[config->culprit].event, err);
	if (set & KT_SET_COUNTERS && config->culprit < config->nr_counters &&
	    (err == -ENODEV || err == -EOPNOTSUPP || err == -ENOSPC))
		return kt_perf_event_explain(&config->counters[config->culprit], err);
	if (err == -ESRCH)
		return kt_fail(ESRCH, "cannot select the cgroup: %s",
			       "it has been removed, or lies outside this cgroup namespace");
	if (err == -EMEDIUMTYPE)
		return kt_fail(EMEDIUMTYPE, "cannot select the cgroup: %s; give the domain above it",
			       "it is threaded, and tasks are selected by process");
	if (err == -ENAMETOOLONG)
		return kt_fail(ENAMETOOLONG, "cannot select the cgroup: its path passes the limit of %d bytes",
			       KT_CGROUP_PATH_LEN - 1);
	if (err == -EFBIG)
		return kt_fail(EFBIG, "cannot change the settings: %s (%llu MiB); lower -A first",
			       "the rings would pass the limit of half of memory",
			       dev->info.max_ring_bytes >> 20);
	return kt_device_explain(dev, err, "change the settings");
}

int kt_device_update_points(struct kt_device *dev, enum kt_edit_op op, u32 flags,
			    struct kt_point *points, size_t count)
{
	static const char action[] = "change the function list";
	struct kt_points req = {
		.size = sizeof(req), .flags = flags, .op = op, .count = KT_MIN(count, UINT32_MAX),
		.point_size = sizeof(*points), .points_ptr = (uintptr_t)points,
	};
	int err = kt_device_call(dev, KT_IOC_EDIT_POINTS, &req);

	if (err == -ENOENT)
		return kt_fail(ENOENT, "cannot %s: %s of those functions %s", action,
			       flags & KT_EDIT_STRICT ? "not all" : "none",
			       op == KT_EDIT_REMOVE ? "are in it" : "can be traced");
	if (err == -ERANGE)
		return kt_fail(ERANGE, "cannot %s: the limit is %u points, %u with kretprobes and %u %s",
			       action, KT_MAX_POINTS, KT_MAX_RETURN_POINTS, KT_MAX_OFFSET_POINTS,
			       "at offsets, and as many with probes");
	if (err == -ESTALE)
		return kt_fail(ESTALE, "cannot %s: somebody has changed it meanwhile; try again",
			       action);
	if (err == -EOPNOTSUPP)
		return kt_fail(EOPNOTSUPP, "cannot %s: functions can no longer be wrapped; try again",
			       action);
	return kt_device_explain(dev, err, action);
}

int kt_device_mark(struct kt_device *dev, const char *text)
{
	struct kt_mark req = { .size = sizeof(req) };
	int err;

	if (snprintf(req.text, sizeof(req.text), "%s", text) > KT_MAX_MARK)
		return kt_fail(ERANGE, "cannot write the marker: its text passes the limit of %u bytes",
			       KT_MAX_MARK);
	err = kt_device_call(dev, KT_IOC_MARK, &req);
	if (err == -ENOBUFS)
		return kt_fail(ENOBUFS, "cannot write the marker: %s",
			       "no online CPU has a ring; start tracing first");
	return kt_device_explain(dev, err, "write the marker");
}

int kt_device_consume(struct kt_device *dev, u32 cpu, u64 index)
{
	struct kt_consume req = { .size = sizeof(req), .cpu = cpu, .index = index };

	return kt_device_explain(dev, kt_device_call(dev, KT_IOC_CONSUME, &req),
				 "hand saved records back to the ring");
}

int kt_device_map(struct kt_device *dev, const struct kt_cpu_status *cpu, void **map)
{
	*map = mmap(NULL, cpu->map_bytes, PROT_READ, MAP_SHARED, dev->fd, (off_t)cpu->map_offset);
	if (*map != MAP_FAILED)
		return 0;
	if (errno == EINVAL || errno == ENXIO || errno == ENOENT)
		return kt_fail(ESTALE, "cannot map the ring of CPU %u: it was freed or resized",
			       cpu->cpu);
	return kt_device_explain(dev, -errno, "map a ring");
}
