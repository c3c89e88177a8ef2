// SPDX-License-Identifier: GPL-2.0-only
/* The columns that give an event's CPU, its position in the timeline and its time. */
#include "lib/columns/getters.h"

KT_GETTER(seq)
{
	return kt_cell_uint(row->seq);
}

KT_GETTER(zseq)
{
	return kt_cell_uint(row->zseq);
}

KT_GETTER(cpu)
{
	return kt_cell_uint(row->cpu);
}

KT_GETTER(abs_time)
{
	return kt_cell_uint(row->event->time);
}

KT_GETTER(abs_sec)
{
	if (unlikely(!field->trace->clock.n))
		return kt_cell_unknown();
	return kt_cell_fixed(kt_clock_mono_ns(&field->clock, field->trace, row->event->time), 9);
}

/* Only a CPU's own times are ever subtracted, so skew between CPUs cannot wrap this. */
KT_GETTER(el_time)
{
	if (unlikely(!row->prev_time || row->prev_time > row->event->time))
		return kt_cell_unknown();
	return kt_cell_uint(row->event->time - row->prev_time);
}

KT_GETTER(el_nsec)
{
	struct kt_cell cycles = kt_column_el_time(field, row);

	return cycles.kind == KT_CELL_UNKNOWN ? cycles : kt_cell_span_ns(field, cycles.u);
}

KT_GETTER(el_usec)
{
	struct kt_cell ns = kt_column_el_nsec(field, row);

	return ns.kind == KT_CELL_UNKNOWN ? ns : kt_cell_fixed(ns.u, 3);
}
