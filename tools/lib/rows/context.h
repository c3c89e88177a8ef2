/* SPDX-License-Identifier: GPL-2.0-only */
/* What a record's preemption count and status flags say about where it was made. */
#ifndef KT_ROWS_CONTEXT_H
#define KT_ROWS_CONTEXT_H

#include "lib/trace/trace.h"

/* Each can interrupt those before it. */
enum kt_level { KT_LEVEL_TASK, KT_LEVEL_SOFTIRQ, KT_LEVEL_IRQ, KT_LEVEL_NMI, KT_NR_LEVELS };

static inline enum kt_level kt_record_level(const struct kt_record *rec)
{
	if (rec->context & KT_CTX_IN_NMI)
		return KT_LEVEL_NMI;
	if (rec->context & KT_CTX_IN_HARDIRQ)
		return KT_LEVEL_IRQ;
	return rec->context & KT_CTX_IN_SOFTIRQ ? KT_LEVEL_SOFTIRQ : KT_LEVEL_TASK;
}

static inline const char *kt_level_name(enum kt_level level)
{
	static const char * const names[] = { "task", "softirq", "irq", "nmi" };

	return names[level];
}

static inline bool kt_record_irqs_masked(const struct kt_info *info, const struct kt_record *rec)
{
	if (info->arch == KT_ARCH_X86_64)
		return ~rec->psr & info->psr_mask & KT_PSR_X86_IF;
	return info->arch == KT_ARCH_ARM64 && rec->psr & info->psr_mask & KT_PSR_ARM64_I;
}

#endif
