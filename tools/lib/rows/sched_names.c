// SPDX-License-Identifier: GPL-2.0-only
#include "lib/rows/sched_names.h"

#include "lib/out/number.h"

void kt_out_task(struct kt_out *out, const char name[KT_COMM_LEN], u32 tid)
{
	kt_out_bytes(out, name, strnlen(name, KT_COMM_LEN));
	kt_out_char(out, '[');
	kt_out_u64(out, tid);
	kt_out_char(out, ']');
}

/* On x86-64, the entry code of a system vector is all that names it. */
static void put_vector(struct kt_out *out, struct kt_names *names, const struct kt_event *wakeup)
{
	struct kt_frames frames;

	kt_sched_frames(names, wakeup, &frames);
	for (u32 i = 0; i < frames.n; i++) {
		const char *vector = strstr(frames.at[i].function ?: "", "sysvec_");

		if (vector) {
			kt_out_printf(out, " %s", vector + strlen("sysvec_"));
			return;
		}
	}
}

void kt_out_waker(struct kt_out *out, struct kt_names *names, const struct kt_event *wakeup)
{
	const char *name = wakeup->sched.name;

	if (kt_woken_by_task(wakeup)) {
		kt_out_task(out, name, wakeup->sched.tid);
	} else if (wakeup->sched.by == KT_BY_HRTIMER) {
		kt_out_str(out, "hrtimer ");
		kt_out_cell_raw(out, kt_names_place(names, wakeup->sched.timer_function,
						    KT_PLACE_EXACT, wakeup->time)->name);
	} else if (wakeup->sched.by == KT_BY_SOFTIRQ) {
		kt_out_printf(out, "softirq%s%.*s", *name ? " " : "", KT_WAKER_LEN, name);
	} else if (wakeup->sched.by == KT_BY_IRQ && *name) {
		kt_out_printf(out, "irq %llu %.*s", wakeup->sched.irq, KT_WAKER_LEN, name);
	} else if (wakeup->sched.by == KT_BY_IRQ) {
		kt_out_str(out, "irq");
		put_vector(out, names, wakeup);
	}
}

static const char *stand_in(const struct kt_interval *interval)
{
	if (interval->kind == KT_INTERVAL_RUNNABLE)
		return "[runnable]";
	return interval->wakeup && interval->wakeup->sched.by == KT_BY_FORK ? "[new]" : "[unknown]";
}

void kt_interval_frames(struct kt_names *names, const struct kt_interval *interval,
			struct kt_frames *frames)
{
	if (interval->out)
		kt_sched_frames(names, interval->out, frames);
	if (interval->out && frames->n)
		return;
	frames->n = 1;
	frames->cut = 0;
	frames->at[0] = (struct kt_frame){ .function = stand_in(interval) };
}

struct kt_cell kt_interval_function(struct kt_names *names, const struct kt_interval *interval)
{
	struct kt_frames frames;

	if (!interval->out)
		return kt_cell_unknown();
	kt_sched_frames(names, interval->out, &frames);
	for (const struct kt_frame *frame = frames.at; frame < frames.at + frames.n; frame++) {
		if (!frame->function)
			return kt_cell_hex(frame->offset);
		if (strncmp(frame->function, "schedule", strlen("schedule")) &&
		    strncmp(frame->function, "io_schedule", strlen("io_schedule")))
			return kt_cell_text(frame->function);
	}
	return kt_cell_unknown();
}
