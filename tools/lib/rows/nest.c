// SPDX-License-Identifier: GPL-2.0-only
/*
 * Stacks grow downwards, so an entry ends every frame whose stack pointer is
 * not above its own. Its caller then says which of the rest it belongs to.
 */
#include "lib/rows/nest.h"

#include "lib/rows/entry_code.h"
#include "lib/rows/intervals.h"
#include "lib/rows/tracks.h"

#define STACK_BYTES	16384
/* No less than what a wrapper puts on the stack, on either architecture. */
#define WRAPPER_BYTES	144

struct kt_nest_cpu {
	struct kt_track *tracks[KT_NR_LEVELS];	/* the latest, or NULL */
	enum kt_level level;
	u64 gap_zseq;		/* 1 + the zseq of the row after its last gap */
	u64 irq_sp;		/* on its interrupt stack; 0 if unknown */
};

static bool same_stack(u64 a, u64 b)
{
	return a - b + STACK_BYTES < 2ULL * STACK_BYTES;
}

void kt_nest_finish(struct kt_nest *nest)
{
	kt_tracks_retire_all(nest);
	free(nest->cpus);
}

static void make_room(struct kt_nest *nest)
{
	if (unlikely(!nest->cpus))
		nest->cpus = kt_zalloc(KT_MAX_CPUS, sizeof(*nest->cpus));
	if (likely(!kt_tracks_full(nest)))
		return;
	kt_tracks_retire_some(nest);
	for (u32 cpu = 0; cpu < KT_MAX_CPUS; cpu++)
		nest->cpus[cpu].tracks[KT_LEVEL_TASK] = NULL;
}

/*
 * An interrupt's first and last calls come while the preemption count still says
 * "task". If they are on the interrupt stack, that gives them away.
 */
static enum kt_level true_level(struct kt_nest_cpu *cpu, const struct kt_event *event, bool masked)
{
	const struct kt_track *task = cpu->tracks[KT_LEVEL_TASK];
	enum kt_level level = kt_event_level(event);

	if (!event->sp || event->type != KT_EVENT_ENTRY)
		return level;
	if (level == KT_LEVEL_IRQ && task && task->tid == event->tid && task->home_sp &&
	    !same_stack(task->home_sp, event->sp))
		cpu->irq_sp = event->sp;
	if (level == KT_LEVEL_TASK && masked && same_stack(cpu->irq_sp, event->sp))
		return KT_LEVEL_IRQ;
	return level;
}

/* The depth of the frame that the return @event ends, or 0. */
static size_t find_entry(const struct kt_track *track, const struct kt_event *event)
{
	for (size_t depth = track ? track->frames.n : 0; depth; depth--) {
		const struct kt_call *frame = &track->frames.at[depth - 1];

		if (frame->paired && frame->time == event->ret.entry_time && frame->ip == event->ip)
			return depth;
	}
	return 0;
}

/* The functions that begin and end interrupts return at another level than they were called at. */
static enum kt_level level_of_return(const struct kt_nest_cpu *cpu, const struct kt_event *event)
{
	enum kt_level own = kt_event_level(event);

	if (likely(find_entry(cpu->tracks[own], event)))
		return own;
	for (enum kt_level level = 0; level < KT_NR_LEVELS; level++)
		if (find_entry(cpu->tracks[level], event) && cpu->tracks[level]->tid == event->tid)
			return level;
	return own;
}

/* Leaves the frames above the innermost one whose return is still to come. */
static void unwind_to_open(struct kt_nest *nest, struct kt_track *track)
{
	while (track->frames.n && !kt_track_top(track)->paired)
		kt_track_pop(nest, track, NULL);
}

static struct kt_track *switch_track(struct kt_nest *nest, const struct kt_row *row,
				     enum kt_level level)
{
	struct kt_nest_cpu *cpu = &nest->cpus[row->cpu];
	struct kt_track *track = cpu->tracks[level];
	const struct kt_event *event = row->event;

	/* Whatever had interrupted this level is over, unless softirqs run on its way out. */
	for (; cpu->level > level; cpu->level--)
		if (cpu->tracks[cpu->level])
			unwind_to_open(nest, cpu->tracks[cpu->level]);
	cpu->level = level;

	if (!track || track->tid != event->tid || track->pid != event->pid) {
		track = kt_tracks_find(nest, row, level);
		cpu->tracks[level] = track;
		if (level != KT_LEVEL_TASK)
			kt_track_unwind(nest, track, 0);
	}
	if (unlikely(row->lost_before))
		cpu->gap_zseq = row->zseq + 1;
	if (unlikely(KT_MAX(cpu->gap_zseq, nest->cpus[track->cpu].gap_zseq) > track->zseq)) {
		const struct kt_call *top = kt_track_top(track);
		bool wanted = !nest->focus.root || (top && top->in_root);

		kt_track_unwind(nest, track, 0);
		if (wanted)
			kt_nest_notify(nest, gap, track, row);
	}
	track->zseq = row->zseq + 1;
	track->cpu = row->cpu;
	track->pid = event->pid;
	track->tid = event->tid;
	memcpy(track->comm, event->comm, sizeof(track->comm));
	return track;
}

/* A function's unlikely paths have a symbol of their own, but run in its frame. */
static bool is_cold_part(const struct kt_symbol *part, const struct kt_symbol *whole)
{
	size_t length;

	if (part->name[0] != whole->name[0] || part->image != whole->image)
		return false;
	length = strlen(whole->name);
	return !strncmp(part->name, whole->name, length) &&
	       !strncmp(part->name + length, ".cold", strlen(".cold"));
}

/* A caller is unknown if a tracer has replaced the return address with its trampoline's. */
static bool is_known(const struct kt_place *caller)
{
	return caller->name.kind != KT_CELL_UNKNOWN;
}

static bool holds(const struct kt_call *frame, const struct kt_place *place)
{
	if (!frame->symbol || !place->symbol)
		return frame->unseen && frame->ip == place->address;
	return frame->symbol->address == place->symbol->address ||
	       is_cold_part(place->symbol, frame->symbol);
}

/* The depth of the innermost frame that @place is in, or 0. An open call hides those around it. */
static size_t find_frame(const struct kt_track *track, const struct kt_place *place, u64 sp)
{
	for (size_t depth = track->frames.n; depth; depth--) {
		const struct kt_call *frame = &track->frames.at[depth - 1];

		/* With no entry to go by, only the stack pointer says that it is the same call. */
		if (holds(frame, place) && (!frame->unseen || frame->call_sp == sp))
			return depth;
		if (frame->paired && sp)
			break;
	}
	return 0;
}

/*
 * Leaves the frames that are deeper than @sp. With @keep_others, frames stay if none of
 * them is on the same stack as @sp, which may then be an interrupt stack.
 */
static void unwind_deeper(struct kt_nest *nest, struct kt_track *track, u64 sp, bool keep_others)
{
	size_t depth = track->frames.n;
	bool seen_stack = false;

	for (; depth; depth--) {
		u64 frame_sp = track->frames.at[depth - 1].sp;

		if (!same_stack(frame_sp, sp))
			continue;
		seen_stack = true;
		if (frame_sp >= sp)
			break;
	}
	if (seen_stack || !keep_others)
		kt_track_unwind(nest, track, depth);
}

/*
 * A tail call has the stack pointer and the return address of the call that it
 * continues. So has the next call through a pointer from the same place, which
 * is the likelier of the two if the caller could have come and gone unseen.
 * If it is no tail call, leaves the frames at its stack pointer.
 */
static enum kt_link follow_tail(struct kt_nest *nest, struct kt_track *track,
				const struct kt_event *event, const struct kt_place *caller)
{
	const struct kt_call *frames = track->frames.at;
	size_t depth = track->frames.n;
	bool possible = true, open = false;

	for (; depth && frames[depth - 1].sp == event->sp; depth--) {
		const struct kt_call *frame = &frames[depth - 1];

		open |= frame->paired;
		if (frame->ip == event->ip ||
		    (frame->caller != event->caller && frame->caller && is_known(caller)))
			possible = false;
	}
	if (depth == track->frames.n)
		return KT_LINK_NONE;
	if (possible && open)
		return kt_track_top(track)->paired ? KT_LINK_OPEN : KT_LINK_TAIL;
	if (possible && depth && !frames[depth - 1].unseen && holds(&frames[depth - 1], caller))
		return KT_LINK_TAIL;
	kt_track_unwind(nest, track, depth);
	return KT_LINK_NONE;
}

/* After a wrapped call's tail call, only the wrapper's frame lies between the two. */
static bool continues_wrapped(const struct kt_call *top, const struct kt_event *event)
{
	return top && top->wrapped && top->caller == event->caller &&
	       top->sp - event->sp <= WRAPPER_BYTES;
}

/* Guesses the parent of a call that came through untraced functions, whose frames lie above @sp. */
static enum kt_link link_by_depth(struct kt_nest *nest, struct kt_track *track, u64 sp)
{
	const struct kt_call *top;

	while ((top = kt_track_top(track))) {
		if (top->paired)
			return KT_LINK_OPEN;
		if (sp && (top->call_sp > sp || !same_stack(top->sp, sp)))
			return KT_LINK_DEPTH;
		kt_track_pop(nest, track, NULL);
	}
	return KT_LINK_NONE;
}

/* Returns whether the new frame has been shown. */
static bool push(struct kt_nest *nest, struct kt_track *track, const struct kt_call *frame)
{
	if (unlikely(track->frames.n == track->frames.cap)) {
		nest->bytes -= kt_track_bytes(track);
		kt_vec_reserve(&track->frames, track->frames.n + 1);
		nest->bytes += kt_track_bytes(track);
	}
	track->frames.at[track->frames.n++] = *frame;
	if (unlikely(frame->never_returns))
		kt_vec_each(outer, &track->frames)
			outer->never_returns = true;
	return kt_focus_enter(nest, track);
}

/* Makes the top frame the one that @row's call belongs in. */
static enum kt_link find_parent(struct kt_nest *nest, struct kt_track *track,
				const struct kt_row *row)
{
	const struct kt_event *event = row->event;
	const struct kt_place *caller = kt_names_caller(nest->names, event);
	enum kt_link link = event->sp ? follow_tail(nest, track, event, caller) : KT_LINK_NONE;
	size_t depth;

	if (link != KT_LINK_NONE)
		return link;
	if (continues_wrapped(kt_track_top(track), event))
		return KT_LINK_OPEN;
	if (!is_known(caller))
		return link_by_depth(nest, track, event->sp ? event->sp - 1 : 0);
	depth = find_frame(track, caller, event->sp);
	if (depth) {
		kt_track_unwind(nest, track, depth);
		kt_track_top(track)->call_sp = event->sp;
		return KT_LINK_CALLER;
	}
	if (caller->entry_code == KT_ENTRY_OUTERMOST)
		unwind_to_open(nest, track);
	if (caller->entry_code == KT_ENTRY_EXCEPTION && event->sp)
		link = link_by_depth(nest, track, event->sp + KT_SAVED_REGS_BYTES);
	else
		link = link_by_depth(nest, track, event->sp);
	push(nest, track, &(struct kt_call){
		.name = caller->name, .symbol = caller->symbol, .time = event->time, .link = link,
		.unseen = true, .ip = event->caller, .sp = event->sp + 1, .call_sp = event->sp,
		.never_returns = caller->ends_task, .cpu = row->cpu,
	});
	return KT_LINK_CALLER;
}

static bool enter(struct kt_nest *nest, struct kt_track *track, const struct kt_row *row,
		  bool masked)
{
	/* The least that a call adds to the stack: a return address, or a frame record. */
	u64 least_frame = nest->names->trace->info.arch == KT_ARCH_ARM64 ? 16 : 8;
	const struct kt_event *event = row->event;
	const struct kt_place *function;
	enum kt_link link;
	u64 caller;
	bool shown;

	if (event->sp)
		unwind_deeper(nest, track, event->sp, masked && track->level == KT_LEVEL_TASK);
	if (event->sp && !masked)
		track->home_sp = event->sp;
	if (unlikely(track->frames.n > KT_NEST_MAX_DEPTH - 2))
		kt_track_abandon(nest, track, KT_NEST_MAX_DEPTH - 2);
	link = find_parent(nest, track, row);
	caller = is_known(kt_names_caller(nest->names, event)) ? event->caller : 0;
	function = kt_names_function(nest->names, event);
	shown = push(nest, track, &(struct kt_call){
		.name = function->name, .symbol = function->symbol, .time = event->time,
		.link = link, .paired = event->flags & KT_EVENTF_PAIRED, .ip = event->ip,
		.caller = caller, .sp = event->sp, .call_sp = event->sp - least_frame,
		.never_returns = function->ends_task, .wrapped = event->flags & KT_EVENTF_WRAPPED,
		.zseq = row->zseq, .cpu = row->cpu,
	});
	track->time = event->time;
	return shown;
}

static bool other(struct kt_nest *nest, struct kt_track *track, const struct kt_row *row)
{
	if (!kt_focus_wants(nest, track, row))
		return false;
	kt_nest_notify(nest, other, track, row);
	return true;
}

static bool leave(struct kt_nest *nest, struct kt_track *track, const struct kt_row *row)
{
	size_t depth = find_entry(track, row->event);

	if (!depth)
		return other(nest, track, row);
	kt_track_unwind(nest, track, depth);
	track->time = row->event->time;
	return kt_track_pop(nest, track, row);
}

static bool is_on_stack(struct kt_nest *nest, const struct kt_call *frame,
			const struct kt_part *stack, u64 time)
{
	for (u32 i = 0; i < stack->count; i++)
		if (holds(frame, kt_names_place(nest->names, stack->value[i], KT_PLACE_RETURN, time)))
			return true;
	return stack->info & KT_PART_CUT;
}

/* The stack that a task slept in shows which of the calls without returns were over. */
static bool resume(struct kt_nest *nest, struct kt_track *track, const struct kt_row *row)
{
	const struct kt_event *out = row->interval->out;
	const struct kt_part *stack = out ? kt_event_part(out, KT_PART_KERNEL_STACK) : NULL;
	struct kt_call *call;

	while (stack && (call = kt_track_top(track)) && !call->paired &&
	       !is_on_stack(nest, call, stack, out->time))
		kt_track_pop(nest, track, NULL);
	if (!kt_focus_wants_pause(nest, track, row, &call))
		return false;
	kt_nest_notify(nest, pause, track, call, row);
	return true;
}

/* A wake-up is on no track, as its task is not the one that made it. */
static struct kt_track *feed_sched(struct kt_nest *nest, const struct kt_row *row)
{
	struct kt_track *track;

	if (row->event->type == KT_EVENT_WAKEUP) {
		if (row->lost_before)
			nest->cpus[row->cpu].gap_zseq = row->zseq + 1;
		return NULL;
	}
	track = switch_track(nest, row, KT_LEVEL_TASK);
	if (row->interval && kt_event_is_switch_in(row->event))
		return resume(nest, track, row) ? track : NULL;
	return kt_focus_wants(nest, track, row) ? track : NULL;
}

struct kt_track *kt_nest_feed(struct kt_nest *nest, const struct kt_row *row)
{
	const struct kt_event *event = row->event;
	bool masked = kt_event_irqs_masked(&nest->names->trace->info, event);
	struct kt_nest_cpu *cpu;
	struct kt_track *track;

	make_room(nest);
	if (unlikely(kt_event_is_sched(event)))
		return feed_sched(nest, row);
	cpu = &nest->cpus[row->cpu];
	track = switch_track(nest, row, event->type == KT_EVENT_RETURN ?
			     level_of_return(cpu, event) : true_level(cpu, event, masked));
	if (event->type == KT_EVENT_ENTRY)
		return enter(nest, track, row, masked) ? track : NULL;
	if (event->type == KT_EVENT_RETURN)
		return leave(nest, track, row) ? track : NULL;
	return other(nest, track, row) ? track : NULL;
}
