// SPDX-License-Identifier: GPL-2.0-only
/* The columns that only samples have. */
#include "lib/columns/getters.h"
#include "lib/rows/frames.h"

KT_GETTER(event)
{
	const struct kt_event *event = row->event;
	const struct kt_sampler *sampler;

	sampler = event->type == KT_EVENT_SAMPLE ? kt_sample_sampler(field->trace, event) : NULL;
	if (!sampler)
		return kt_cell_unknown();
	kt_out_str(kt_field_start(field), sampler->event.name);
	return kt_field_finish(field);
}

KT_GETTER(period)
{
	if (row->event->type != KT_EVENT_SAMPLE)
		return kt_cell_unknown();
	return kt_cell_uint(row->event->sample.period);
}

KT_GETTER(stack)
{
	struct kt_frames frames;
	struct kt_out *text;

	if (row->event->type != KT_EVENT_SAMPLE)
		return kt_cell_unknown();
	kt_sample_frames(field->names, row, KT_FRAMES_ALL, &frames);
	text = kt_field_start(field);
	for (u32 i = frames.n; i--;) {
		if (kt_frames_cut_after(&frames, i))
			kt_out_str(text, KT_CUT_FRAME ";");
		kt_out_frame_name(text, &frames.at[i]);
		kt_out_str(text, i ? ";" : "");
	}
	return kt_field_finish(field);
}

struct kt_cell kt_field_user_frame(struct kt_field *field, const struct kt_row *row, u32 depth,
				   enum kt_frame_part part)
{
	struct kt_frame frame;

	if (!kt_sample_frame(field->names, row, depth, &frame))
		return kt_cell_unknown();
	if (part == KT_FRAME_OFFSET)
		return frame.function ? kt_cell_hex(frame.offset) : kt_cell_unknown();
	if (part == KT_FRAME_OBJECT && !frame.object)
		return kt_cell_unknown();
	/*
	 * The text is copied, since a cell's pointer would differ for equal names from
	 * different files.
	 */
	if (part == KT_FRAME_OBJECT)
		kt_out_str(kt_field_start(field), frame.object);
	else
		kt_out_frame_name(kt_field_start(field), &frame);
	return kt_field_finish(field);
}

bool kt_trace_has_samplers(const struct kt_trace *trace)
{
	return trace->config.nr_samplers;
}
