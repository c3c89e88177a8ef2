// SPDX-License-Identifier: GPL-2.0-only
/* The columns that describe the task and the state of the CPU. */
#include "lib/columns/getters.h"

KT_GETTER(pid)
{
	return kt_cell_uint(row->event->pid);
}

KT_GETTER(tid)
{
	return kt_cell_uint(row->event->tid);
}

KT_GETTER(comm)
{
	return kt_names_comm(field->names, row->event->comm);
}

KT_GETTER(stack_pointer)
{
	return row->event->sp ? kt_cell_hex(row->event->sp) : kt_cell_unknown();
}

KT_GETTER(psr)
{
	u32 mask = field->trace->info.psr_mask;

	return mask ? kt_cell_hex(row->event->psr & mask) : kt_cell_unknown();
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
	const struct kt_event *event = row->event;
	unsigned int masked = 2 * kt_event_irqs_masked(&field->trace->info, event);
	enum kt_level level = kt_event_level(event);

	/* Above task level no softirq can start anyway. */
	if (!level && event->context.bh_off)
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
