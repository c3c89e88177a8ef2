/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reading a CPU's own counters from the trace path, which may be inside their
 * driver. Each architecture supplies:
 *
 * kt_pmu_is_core()  whether an event is one that kt_pmu_read() can read.
 * kt_pmu_read()     its count, if it is running on this CPU and not being
 *                   reprogrammed. Interrupts are off.
 * KT_PMU_READ_CALLS whether that calls the driver, which can be traced.
 */
#ifndef KT_PMU_H
#define KT_PMU_H

#include <linux/perf_event.h>

#include "compat.h"

/* An event is called active before it has been given a counter. */
static __always_inline bool kt_pmu_has_counter(const struct perf_event *event)
{
	return READ_ONCE(event->hw.idx) >= 0 && !(READ_ONCE(event->hw.state) & PERF_HES_STOPPED);
}

#ifdef CONFIG_X86_64

#define KT_PMU_READ_CALLS	false

static inline bool kt_pmu_is_core(const struct perf_event *event)
{
	/* Branch tracing and the topdown metrics are not plain counters. */
	return strstarts(event->pmu->name, "cpu") && event->hw.idx < INTEL_PMC_IDX_FIXED_BTS;
}

static inline u64 kt_pmu_mask(void)
{
	union cpuid10_eax eax = { .full = boot_cpu_data.cpuid_level >= 10 ? cpuid_eax(10) : 0 };

	/* AMD's have 48 bits, and no such leaf. */
	return GENMASK_ULL(min(eax.split.bit_width ?: 48, 64) - 1, 0);
}

/* Writes nothing, so that it cannot upset a driver that it has interrupted. */
static __always_inline bool kt_pmu_read(struct perf_event *event, u64 mask, u64 *count)
{
	u32 low, high;
	u64 prev;

	do {
		if (!kt_pmu_has_counter(event))
			return false;
		prev = local64_read(&event->hw.prev_count);
		*count = local64_read(&event->count);
		asm volatile("rdpmc" : "=a" (low), "=d" (high)
			     : "c" (event->hw.event_base_rdpmc) : "memory");
		/* The overflow NMI moves both. */
	} while (unlikely(prev != local64_read(&event->hw.prev_count) ||
			  *count != local64_read(&event->count)));

	*count += (((u64)high << 32 | low) - prev) & mask;
	return true;
}

#else /* arm64 */

#define KT_PMU_READ_CALLS	true
#define KT_PMCR_ENABLE		BIT(0)

/* Only the architected PMU has the register below. */
static inline bool kt_pmu_is_core(const struct perf_event *event)
{
	return strstarts(event->pmu->name, "armv");
}

static inline u64 kt_pmu_mask(void)
{
	return U64_MAX;
}

/*
 * A read while the driver reloads a counter would corrupt the count. It stops
 * the whole PMU to do that, both to schedule an event and at an overflow.
 */
static __always_inline bool kt_pmu_read(struct perf_event *event, u64 mask, u64 *count)
{
	if (!kt_pmu_has_counter(event) || !(read_sysreg(pmcr_el0) & KT_PMCR_ENABLE))
		return false;
	event->pmu->read(event);
	*count = local64_read(&event->count);
	return true;
}

#endif
#endif
