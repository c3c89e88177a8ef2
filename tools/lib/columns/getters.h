/* SPDX-License-Identifier: GPL-2.0-only */
/* The functions behind the table of columns, by the file that holds them. */
#ifndef KT_COLUMNS_GETTERS_H
#define KT_COLUMNS_GETTERS_H

#include "lib/columns/column.h"

#define KT_GETTER(name) \
	struct kt_cell kt_column_##name(struct kt_field *field __maybe_unused, \
					const struct kt_row *row)

static inline struct kt_cell kt_cell_span_ns(struct kt_field *field, u64 cycles)
{
	const struct kt_trace *trace = field->trace;

	if (unlikely(trace->clock.n < 2 && !trace->info.clock_hz))
		return kt_cell_unknown();
	return kt_cell_uint(kt_clock_span_ns(&field->clock, trace, cycles));
}

/* position.c */
KT_GETTER(seq);
KT_GETTER(zseq);
KT_GETTER(cpu);
KT_GETTER(abs_time);
KT_GETTER(abs_sec);
KT_GETTER(el_time);
KT_GETTER(el_nsec);
KT_GETTER(el_usec);

/* context.c */
KT_GETTER(pid);
KT_GETTER(tid);
KT_GETTER(comm);
KT_GETTER(stack_pointer);
KT_GETTER(psr);
KT_GETTER(tpr);
KT_GETTER(spin_depth);
KT_GETTER(spin_kind);

/* counter.c */
KT_GETTER(counter);

/* call.c */
KT_GETTER(type);
KT_GETTER(module);
KT_GETTER(function);
KT_GETTER(caller);
KT_GETTER(caller_offset);
KT_GETTER(arg);
KT_GETTER(global);
KT_GETTER(mark);
bool kt_default_with_types(const struct kt_trace *trace);

/* locks.c */
KT_GETTER(locks);
KT_GETTER(lock);
KT_GETTER(lock_kind);
KT_GETTER(lock_wait_nsec);
KT_GETTER(hold_nsec);
bool kt_trace_has_locks(const struct kt_trace *trace);
bool kt_trace_has_contention(const struct kt_trace *trace);
/* Adds the name of the lock that @row takes, releases or waits for to the field's text. */
struct kt_cell kt_field_finish_row_lock(struct kt_field *field, const struct kt_row *row);

/* source.c */
KT_GETTER(nr_args);
KT_GETTER(typed_arg);
KT_GETTER(line);
bool kt_trace_has_lines(const struct kt_trace *trace);

/* return.c */
KT_GETTER(ret);
KT_GETTER(raw_ret);
KT_GETTER(duration);
KT_GETTER(net_nsec);
KT_GETTER(self_nsec);
KT_GETTER(note);
bool kt_default_with_returns(const struct kt_trace *trace);
bool kt_trace_has_returns_or_events(const struct kt_trace *trace);
bool kt_default_with_notes(const struct kt_trace *trace);
/* A number, or the name of a negative errno. */
struct kt_cell kt_field_signed_result(struct kt_field *field, s64 value);

/* values.c */
KT_GETTER(value);
KT_GETTER(values);
const char *kt_value_name(const struct kt_trace *trace, unsigned int index);

/* sched.c */
KT_GETTER(sleep_nsec);
KT_GETTER(wait_nsec);
KT_GETTER(state);
KT_GETTER(other_task);
KT_GETTER(waker);
bool kt_default_with_sched(const struct kt_trace *trace);

/* sample.c */
KT_GETTER(event);
KT_GETTER(period);
KT_GETTER(stack);
bool kt_trace_has_samplers(const struct kt_trace *trace);

enum kt_frame_part { KT_FRAME_NAME, KT_FRAME_OBJECT, KT_FRAME_OFFSET };

static inline bool kt_event_in_user_mode(const struct kt_event *event)
{
	return unlikely(event->type == KT_EVENT_SAMPLE) && event->sample.flags & KT_SAMPLED_USER;
}

/* Names a frame of a sample taken in user mode, which the kernel's symbols do not cover. */
struct kt_cell kt_field_user_frame(struct kt_field *field, const struct kt_row *row, u32 depth,
				   enum kt_frame_part part);

#endif
