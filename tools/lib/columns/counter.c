// SPDX-License-Identifier: GPL-2.0-only
/* The columns of ktracer --pmu. */
#include "lib/columns/getters.h"
#include "lib/rows/counters.h"

KT_GETTER(counter)
{
	u64 value;

	if (row->event->type == KT_EVENT_RETURN ? kt_row_call_counter(row, field->index, &value) :
						  kt_row_counter(row, field->index, &value))
		return kt_cell_uint(value);
	return kt_cell_unknown();
}
