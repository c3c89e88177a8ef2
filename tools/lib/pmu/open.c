// SPDX-License-Identifier: GPL-2.0-only
/* Opening an event, saying why that failed, and making sense of what it counted. */
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/pmu/pmu.h"

bool kt_perf_event_is_hardware(const struct kt_perf_event *event)
{
	u32 type = event->codes[0].type;
	const struct kt_pmu *pmu;

	if (type < PERF_TYPE_MAX)
		return type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE ||
		       type == PERF_TYPE_RAW;
	pmu = kt_pmu_of(event->codes);
	return pmu && pmu->core;
}

bool kt_perf_event_is_generic(const struct kt_perf_event *event, u32 id)
{
	return event->nr_codes && event->codes[0].type == PERF_TYPE_HARDWARE &&
	       (event->codes[0].config & PERF_HW_EVENT_MASK) == id;
}

bool kt_perf_event_is_cycles(const struct kt_perf_event *event)
{
	return kt_perf_event_is_generic(event, PERF_COUNT_HW_CPU_CYCLES);
}

bool kt_perf_event_is_instructions(const struct kt_perf_event *event)
{
	return kt_perf_event_is_generic(event, PERF_COUNT_HW_INSTRUCTIONS);
}

void kt_perf_event_attr(const struct kt_perf_event *event, u32 code, struct perf_event_attr *attr)
{
	memset(attr, 0, sizeof(*attr));
	attr->size = sizeof(*attr);
	attr->type = event->codes[code].type;
	attr->config = event->codes[code].config;
	attr->config1 = event->codes[code].config1;
	attr->config2 = event->codes[code].config2;
	attr->exclude_user = !!(event->flags & KT_EVENT_NO_USER);
	attr->exclude_kernel = !!(event->flags & KT_EVENT_NO_KERNEL);
	attr->exclude_hv = attr->exclude_kernel;
}

int kt_perf_event_open(struct perf_event_attr *attr, int pid, int cpu, int group_fd)
{
	int fd = syscall(SYS_perf_event_open, attr, pid, cpu, group_fd, PERF_FLAG_FD_CLOEXEC);

	return fd < 0 ? -errno : fd;
}

static int explain_denial(const struct kt_perf_event *event, int err)
{
	bool user_only = event->flags & KT_EVENT_NO_KERNEL;
	int level, needed = user_only ? 2 : 1;

	if (!geteuid() || !kt_read_paranoid(&level) || level <= needed)
		return kt_fail(err, "cannot count %s: permission denied; %s", event->name,
			       "look for a container's system call filter, or kernel lockdown");
	return kt_fail(err, "cannot count %s%s: kernel.perf_event_paranoid is %d; %s=%d'",
		       event->name, user_only ? "" : " in kernel mode", level,
		       "run as root, or have root run 'sysctl kernel.perf_event_paranoid", needed);
}

static const char *cause(const struct kt_perf_event *event, int err)
{
	switch (err) {
	case ENOENT:
	case ENODEV:
	case ENXIO:
		return "this CPU does not have that event; cputrack -h lists those that it has";
	case EINVAL:
	case EOPNOTSUPP:
		if (!kt_perf_event_is_hardware(event) && event->flags & ~KT_EVENT_SUBTRACT)
			return "its PMU cannot tell user mode from kernel mode; count both";
		return "this machine cannot use the event in this way; cputrack -h lists others";
	case ENOSPC:
	case EBUSY:
		return "too many events for the CPU's free counters; name fewer, or stop their "
		       "other users (kernel.nmi_watchdog=0 frees one)";
	case EMFILE:
		return "too many open files; raise the limit with ulimit -n";
	case ENOSYS:
		return "this kernel was built without CONFIG_PERF_EVENTS";
	default:
		return strerror(err);
	}
}

int kt_perf_event_explain(const struct kt_perf_event *event, int err)
{
	err = abs(err);
	/* Comes first, as no other remedy would help. */
	if (kt_perf_event_is_hardware(event) && !kt_pmu_core_names() && err != ESRCH && err != ENOSYS)
		return kt_fail(err, "cannot count %s: this machine has no PMU (%s); %s",
			       event->name, "a virtual machine needs one passed through",
			       "software events such as task-clock and page-faults still work");
	if (err == EACCES || err == EPERM)
		return explain_denial(event, err);
	return kt_fail(err, "cannot count %s: %s", event->name, cause(event, err));
}

/*
 * With several kinds of core, each code is enabled all the time but runs only
 * while the task is on its kind, so the running times add up.
 */
enum kt_count_quality kt_counter_scale(const struct kt_counter_reading *readings, u32 nr, u64 *count)
{
	u64 enabled = 0, running = 0;
	__uint128_t scaled;

	*count = 0;
	for (u32 i = 0; i < nr; i++) {
		*count += readings[i].value;
		running += readings[i].running_ns;
		enabled = KT_MAX(enabled, readings[i].enabled_ns);
	}
	/* Several codes are read a moment apart, so their times never agree exactly. */
	if (running >= enabled - (nr > 1 ? enabled / 1000 : 0))
		return KT_COUNT_EXACT;
	if (!running)
		return KT_COUNT_NONE;
	scaled = (__uint128_t)*count * enabled / running;
	*count = scaled >> 64 ? ~0ULL : (u64)scaled;
	return KT_COUNT_SCALED;
}
