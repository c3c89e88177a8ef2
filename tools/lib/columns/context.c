// SPDX-License-Identifier: GPL-2.0-only
/* Who, and in what state. */
#include "lib/columns/getters.h"
#include "lib/rows/context.h"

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
	unsigned int masked = 2 * kt_record_irqs_masked(&field->trace->info, rec);
	enum kt_level level = kt_record_level(rec);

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
