// SPDX-License-Identifier: GPL-2.0-only
#include "lib/views/stop_reason.h"

#include "lib/out/number.h"
#include "lib/rows/names.h"

void kt_stop_put_point(struct kt_out *text, struct kt_trace *trace)
{
	const struct kt_stop *stop = &trace->status.stop;
	struct kt_names names = { .trace = trace };
	const struct kt_place *place = kt_names_place(&names, stop->ip, KT_PLACE_POINT, stop->time);

	kt_out_cell_raw(text, place->name);
	kt_vec_each(point, &trace->points) {
		if (place->symbol && point->offset && !(point->flags & KT_POINTF_EVENT) &&
		    point->address + point->offset == stop->ip) {
			kt_out_printf(text, "+0x%x", point->offset);
			break;
		}
	}
	kt_names_free(&names);
}

void kt_stop_put_cause(struct kt_out *text, struct kt_trace *trace)
{
	const struct kt_stop *stop = &trace->status.stop;

	if (stop->reason == KT_STOP_NONE)
		return;
	if (!kt_stop_is_trigger(stop)) {
		kt_out_printf(text, "%s on CPU %u", stop->reason == KT_STOP_CRASH ?
			      "an oops or a panic" : "an unknown cause", stop->cpu);
		return;
	}
	kt_out_str(text, "a trigger: ");
	kt_stop_put_point(text, trace);
	if (stop->reason == KT_STOP_SLOW)
		kt_out_printf(text, " took %s",
			      kt_human_ns(kt_trace_span_ns(trace, stop->duration)));
	else
		kt_out_str(text, " was hit");
	kt_out_printf(text, " on CPU %u, at ", stop->cpu);
	kt_out_fixed(text, kt_trace_mono_ns(trace, stop->time), 9);
}
