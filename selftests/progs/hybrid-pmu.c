// SPDX-License-Identifier: GPL-2.0-only
/*
 * A fixture for LD_PRELOAD, which stands in for the PMUs of a hybrid Intel CPU.
 * CPU 0 is the P-core and CPU 1 the E-core. A hardware event becomes a count of
 * page faults that is tied to the CPU of its kind, so the real kernel keeps it
 * enabled all the time but runs it only there, as it does on a hybrid CPU.
 *
 * As in the kernel's driver, a group must fit on one PMU, and an E-core lacks
 * some events: here, every cache event that counts misses. $HYBRID_PMU may be:
 *
 *   no-e-cores   every E-core is offline
 *   mediated     a virtual machine has a mediated PMU
 */
#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define P_CORE_TYPE	PERF_TYPE_RAW
#define E_CORE_TYPE	10
#define P_CORE_COUNTERS	8
#define E_CORE_COUNTERS	6
#define MAX_FDS		1024

static struct {
	int cpu, members;
} groups[MAX_FDS];

static bool in_mode(const char *mode)
{
	return !strcmp(getenv("HYBRID_PMU") ?: "", mode);
}

/* The negative errno that the kernel would give, or 0. */
static int refusal(const struct perf_event_attr *attr, bool e_core, int group_fd)
{
	if (e_core && attr->type == PERF_TYPE_HW_CACHE &&
	    (attr->config >> 16 & 0xff) == PERF_COUNT_HW_CACHE_RESULT_MISS)
		return -ENOENT;
	if (e_core && in_mode("no-e-cores"))
		return -ENOMEM;
	if (group_fd >= 0 &&
	    (groups[group_fd].cpu != e_core ||
	     groups[group_fd].members == (e_core ? E_CORE_COUNTERS : P_CORE_COUNTERS)))
		return -EINVAL;
	return in_mode("mediated") && !attr->exclude_guest ? -EOPNOTSUPP : 0;
}

static long open_event(typeof(syscall) *real, struct perf_event_attr attr, int pid, int cpu,
		       int group_fd, long flags)
{
	bool generic = attr.type == PERF_TYPE_HARDWARE || attr.type == PERF_TYPE_HW_CACHE;
	__u32 type = generic ? attr.config >> PERF_PMU_TYPE_SHIFT ?: P_CORE_TYPE : attr.type;
	bool e_core = type == E_CORE_TYPE;
	long fd;

	if (!e_core && type != P_CORE_TYPE)
		return real(SYS_perf_event_open, &attr, pid, cpu, group_fd, flags);
	errno = -refusal(&attr, e_core, group_fd);
	if (errno)
		return -1;

	attr.type = PERF_TYPE_SOFTWARE;
	attr.config = PERF_COUNT_SW_PAGE_FAULTS;
	fd = real(SYS_perf_event_open, &attr, pid, (int)e_core, group_fd, flags);
	if (fd >= MAX_FDS)
		abort();
	if (fd >= 0) {
		groups[fd].cpu = e_core;
		groups[fd].members = 0;
		groups[group_fd < 0 ? fd : group_fd].members++;
	}
	return fd;
}

long syscall(long number, ...)
{
	typeof(syscall) *real = dlsym(RTLD_NEXT, "syscall");
	va_list list;
	long arg[6];

	va_start(list, number);
	for (int i = 0; i < 6; i++)
		arg[i] = va_arg(list, long);
	va_end(list);
	if (number != SYS_perf_event_open)
		return real(number, arg[0], arg[1], arg[2], arg[3], arg[4], arg[5]);
	return open_event(real, *(struct perf_event_attr *)arg[0], (int)arg[1], (int)arg[2],
			  (int)arg[3], arg[4]);
}
