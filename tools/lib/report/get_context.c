// SPDX-License-Identifier: GPL-2.0-only
/* Who, and in what state. */
#include "lib/report/getters.h"

KT_GETTER(pid)
{
	return kt_cell_uint(row->event.rec->pid);
}

KT_GETTER(tid)
{
	return kt_cell_uint(row->event.rec->tid);
}

KT_GETTER(comm)
{
	return kt_names_comm(field->names, row->event.rec->comm);
}

KT_GETTER(stack_pointer)
{
	return row->event.rec->sp ? kt_cell_hex(row->event.rec->sp) : kt_cell_unknown();
}

KT_GETTER(psr)
{
	u32 mask = field->trace->info.psr_mask;

	return mask ? kt_cell_hex(row->event.rec->psr & mask) : kt_cell_unknown();
}

static bool irqs_masked(const struct kt_info *info, u32 psr)
{
	if (info->arch == KT_ARCH_X86_64)
		return ~psr & info->psr_mask & KT_PSR_X86_IF;
	return info->arch == KT_ARCH_ARM64 && psr & info->psr_mask & KT_PSR_ARM64_I;
}

#define LEVEL(name) { \
	{ name, sizeof(name) - 1 }, \
	{ name "/bhoff", sizeof(name "/bhoff") - 1 }, \
	{ name "/irqoff", sizeof(name "/irqoff") - 1 }, \
	{ name "/bhoff/irqoff", sizeof(name "/bhoff/irqoff") - 1 }, \
}

KT_GETTER(tpr)
{
	static const struct {
		const char *text;
		u32 bytes;
	} names[][4] = { LEVEL("task"), LEVEL("softirq"), LEVEL("irq"), LEVEL("nmi") };
	const struct kt_record *rec = row->event.rec;
	unsigned int level, masked = 2 * irqs_masked(&field->trace->info, rec->psr);

	if (rec->context & KT_CTX_IN_NMI)
		level = 3;
	else if (rec->context & KT_CTX_IN_HARDIRQ)
		level = 2;
	else
		level = !!(rec->context & KT_CTX_IN_SOFTIRQ);
	/* Above task level no softirq can start anyway. */
	if (!level && rec->context & KT_CTX_BH_OFF)
		masked |= 1;
	return kt_cell_plain(names[level][masked].text, names[level][masked].bytes);
}

KT_GETTER(spin_depth)
{
	if (row->spin_kind == KT_SPIN_BOUND)
		return kt_cell_bound(row->spin_depth);
	if (row->spin_kind == KT_SPIN_TRACKED)
		return kt_cell_uint(row->spin_depth);
	return kt_cell_unknown();
}

KT_GETTER(spin_kind)
{
	if (row->spin_kind == KT_SPIN_BOUND)
		return kt_cell_literal("bound");
	if (row->spin_kind == KT_SPIN_TRACKED)
		return kt_cell_literal("tracked");
	return kt_cell_literal("none");
}
