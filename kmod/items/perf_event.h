/* SPDX-License-Identifier: GPL-2.0-only */
/* Kernel perf events, made from the ABI's descriptions. None of this needs kt_lock. */
#ifndef KT_PERF_EVENT_H
#define KT_PERF_EVENT_H

#include <linux/perf_event.h>

#include <ktracer.h>

/* Whether it counts nanoseconds. A checked event that is a clock has no other code. */
static inline bool kt_perf_event_is_clock(const struct kt_perf_event *event)
{
	const struct kt_event_code *code = &event->codes[0];

	return code->type == PERF_TYPE_SOFTWARE && (code->config == PERF_COUNT_SW_CPU_CLOCK ||
						    code->config == PERF_COUNT_SW_TASK_CLOCK);
}

/* Checks what a program sent, and terminates its name. Under lockdown it fails with EACCES. */
int kt_perf_event_check(struct kt_perf_event *event);

/*
 * Makes @event on @cpu, pinned, for every task. @attr brings whatever else is
 * wanted, such as a period; @overflow is NULL for plain counting. End it with
 * perf_event_release_kernel(). Do neither in a hotplug callback or under
 * cpus_read_lock(): software events switch a static key, which takes that lock.
 * The event of a CPU that goes offline stays PERF_EVENT_STATE_OFF for good.
 *
 * Errors: ENODEV this CPU has no such event, EOPNOTSUPP it cannot be used that
 * way, ENOSPC no counter is free (not seen if @attr says disabled), EACCES
 * lockdown, ENOMEM.
 */
struct perf_event *kt_perf_event_create(const struct kt_perf_event *event,
					struct perf_event_attr *attr, unsigned int cpu,
					perf_overflow_handler_t overflow, void *context);

#endif
