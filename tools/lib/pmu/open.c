// SPDX-License-Identifier: GPL-2.0-only
/* Classifies and opens perf events, and explains why an open failed. */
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

int kt_perf_event_core_kind(const struct kt_perf_event *event, u32 code)
{
	const struct kt_pmu *cores[KT_MAX_CORE_KINDS], *pmu = kt_pmu_of(&event->codes[code]);
	int kind = (int)kt_pmu_cores(cores) - 1;

	while (kind >= 0 && cores[kind] != pmu)
		kind--;
	return kind;
}

/* Every core PMU accepts the raw code 0. */
void kt_perf_event_stand_in(struct kt_perf_event *event)
{
	const struct kt_pmu *cores[KT_MAX_CORE_KINDS];

	*event = (struct kt_perf_event){
		.flags = KT_EVENT_NO_KERNEL,
		.nr_codes = kt_pmu_cores(cores),
		.name = "the time on each kind of core",
	};
	for (u32 kind = 0; kind < event->nr_codes; kind++)
		event->codes[kind].type = cores[kind]->type;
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

static int open_once(struct perf_event_attr *attr, int pid, int cpu, int group_fd)
{
	int fd = syscall(SYS_perf_event_open, attr, pid, cpu, group_fd, PERF_FLAG_FD_CLOEXEC);

	return fd < 0 ? -errno : fd;
}

/*
 * While a virtual machine has a mediated PMU, the kernel refuses core events
 * that would also count in guests. At other times a guest's work is counted.
 */
int kt_perf_event_open(struct perf_event_attr *attr, int pid, int cpu, int group_fd)
{
	int fd = open_once(attr, pid, cpu, group_fd);

	if (fd != -EOPNOTSUPP || attr->exclude_guest)
		return fd;
	attr->exclude_guest = 1;
	return open_once(attr, pid, cpu, group_fd);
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
	/* A missing PMU is reported first, since no other fix would help. */
	if (kt_perf_event_is_hardware(event) && !kt_pmu_core_names() && err != ESRCH &&
	    err != ENOSYS)
		return kt_fail(err, "cannot count %s: this machine has no PMU (%s); %s",
			       event->name, "a virtual machine needs one passed through",
			       "software events such as task-clock and page-faults still work");
	if (err == EACCES || err == EPERM)
		return explain_denial(event, err);
	return kt_fail(err, "cannot count %s: %s", event->name, cause(event, err));
}
