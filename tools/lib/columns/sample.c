// SPDX-License-Identifier: GPL-2.0-only
/* The columns of samples, and that of stacks. */
#include "lib/columns/getters.h"
#include "lib/rows/sched_names.h"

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

	frames.n = 0;
	if (row->event->type == KT_EVENT_SAMPLE)
		kt_sample_frames(field->names, row, KT_FRAMES_ALL, &frames);
	else if (row->event->type == KT_EVENT_WAIT && row->parts[KT_PART_KERNEL_STACK])
		kt_sample_frames(field->names, row, KT_FRAMES_KERNEL, &frames);
	else if (kt_interval_is_off_cpu(row->interval))
		kt_interval_frames(field->names, row->interval, &frames);
	else if (kt_event_is_sched(row->event))
		kt_sched_frames(field->names, row->event, &frames);
	if (!frames.n)
		return kt_cell_unknown();
	kt_out_frames(kt_field_start(field), &frames);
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
