// SPDX-License-Identifier: GPL-2.0-only
/*
 * What the trampoline's assembly leaves to C: records with items, new blocks, lock calls,
 * and points that are roots or triggers. Run "make bench" after any change.
 */
#include <linux/kprobes.h>

#include "items/lock_calls.h"
#include "items/tracer_cpus.h"
#include "sources/trampoline.h"

u64 kt_trampoline_owner __read_mostly;

static __always_inline unsigned long ip_of(const struct kt_wrap_frame *frame)
{
	return frame->hook_end - MCOUNT_INSN_SIZE;
}

static __always_inline struct kt_place place_of(const struct kt_wrap_frame *frame)
{
	return (struct kt_place){
		.ip = ip_of(frame),
		.caller = kt_real_caller(kt_strip_signature(frame->caller), kt_frame_sp(frame)),
		.sp = kt_frame_sp(frame),
		.context = kt_context() - PREEMPT_DISABLE_OFFSET,
		.psr = kt_trampoline_psr(),
	};
}

/* Records a hit that has been counted, with everything that @point_flags may call for. */
static noinline enum kt_frame_kind enter(struct kt_hook *hook, u32 point_flags, bool in_graph)
{
	struct kt_cpu *cpu = raw_cpu_ptr(&kt_tracer_cpus);
	struct kt_call_state *state = &hook->extra.state;
	bool wanted = point_flags & KT_POINTF_WRAP;
	bool wrapped = wanted && !kt_stack_is_low((unsigned long)hook);

	if (wanted && !wrapped)
		kt_local_inc(&cpu->stats.missed_returns);
	hook->frame.entry_time = kt_call_entered(cpu, &(struct kt_entry){
		.place = place_of(&hook->frame),
		.arg = hook->arg,
		.point_flags = point_flags,
		.in_graph = in_graph,
		.wrapped = wrapped,
		.state = wrapped ? state : NULL,
	});
	if (!wrapped)
		return KT_NO_FRAME;
	if (!state->counts.count && !state->graph.changed && !(point_flags & KT_POINTF_STOP_SLOW))
		return KT_SHORT_FRAME;
	hook->extra.owner = kt_trampoline_owner;
	return KT_LONG_FRAME;
}
NOKPROBE_SYMBOL(enter);

static noinline enum kt_frame_kind lock_called(struct kt_hook *hook, u8 type,
					       enum kt_frame_kind kind)
{
	struct kt_place place = place_of(&hook->frame);

	kt_lock_call(raw_cpu_ptr(&kt_tracer_cpus), type, hook->arg[0], &place);
	preempt_enable_notrace();
	return kind;
}
NOKPROBE_SYMBOL(lock_called);

/* The same, for the usual case: a function that is no point, and no items but the locks. */
static __always_inline enum kt_frame_kind only_lock_called(struct kt_hook *hook, u8 type)
{
	struct kt_place place = place_of(&hook->frame);

	kt_lock_call_with(raw_cpu_ptr(&kt_tracer_cpus), type, hook->arg[0], &place,
			  (struct kt_wanted_items){ .locks = true });
	preempt_enable_notrace();
	return KT_NO_FRAME;
}

static noinline enum kt_frame_kind only_lock(struct kt_hook *hook)
{
	return only_lock_called(hook, KT_REC_LOCK);
}
NOKPROBE_SYMBOL(only_lock);

static noinline enum kt_frame_kind only_unlock(struct kt_hook *hook)
{
	return only_lock_called(hook, KT_REC_UNLOCK);
}
NOKPROBE_SYMBOL(only_unlock);

/* Every hit ends here. A lock function may be a point too, and its entry comes first. */
static __always_inline enum kt_frame_kind finish(struct kt_hook *hook, bool locks,
						 enum kt_frame_kind kind)
{
	u8 type = locks ? kt_lock_call_type(ip_of(&hook->frame)) : 0;

	if (type)
		return lock_called(hook, type, kind);
	preempt_enable_notrace();
	return kind;
}

static noinline enum kt_frame_kind enter_and_finish(struct kt_hook *hook, u32 point_flags,
						    bool in_graph)
{
	enum kt_frame_kind kind = enter(hook, point_flags, in_graph);

	return finish(hook, kt_gate_sees_every_task(raw_cpu_ptr(&kt_tracer_cpus)), kind);
}
NOKPROBE_SYMBOL(enter_and_finish);

enum kt_frame_kind kt_trampoline_hit(struct kt_hook *hook)
{
	struct kt_cpu *cpu = raw_cpu_ptr(&kt_tracer_cpus);
	struct kt_counts *counts = kt_admitted_counts(cpu);
	const struct kt_slot *slot = counts ? kt_find_hook(counts, ip_of(&hook->frame)) : NULL;
	struct kt_wanted_items items;
	u8 type;

	if (kt_count_hit(counts, slot))
		return enter_and_finish(hook, slot->flags, counts->graph);
	items = kt_wanted_items(cpu);
	type = items.locks ? kt_lock_call_type(ip_of(&hook->frame)) : 0;
	if (type && !items.globals && !items.counters)
		return type == KT_REC_LOCK ? only_lock(hook) : only_unlock(hook);
	return finish(hook, type, KT_NO_FRAME);
}
NOKPROBE_SYMBOL(kt_trampoline_hit);

/* The compiler makes a version of this for each set of items that is given as a constant. */
static __always_inline enum kt_frame_kind record(struct kt_hook *hook, struct kt_wanted_items items,
						 bool wrapped)
{
	struct kt_cpu *cpu = raw_cpu_ptr(&kt_tracer_cpus);
	u8 flags = wrapped ? KT_RECF_PAIRED | KT_RECF_WRAPPED : 0;
	struct kt_record *rec;
	struct kt_draft draft;
	struct kt_place place;

	rec = kt_record_open_with(cpu, &draft, KT_REC_ENTRY, flags, 0, items);
	if (wrapped)
		hook->frame.entry_time = rec ? rec->time : kt_cycles();
	if (likely(rec)) {
		kt_record_set_args(rec, hook->arg);
		place = place_of(&hook->frame);
		kt_record_set_place(rec, &place);
		kt_record_close(cpu, &draft);
	}
	return finish(hook, items.locks, wrapped ? KT_SHORT_FRAME : KT_NO_FRAME);
}

static noinline enum kt_frame_kind record_globals(struct kt_hook *hook,
						  const struct kt_globals *globals)
{
	return record(hook, (struct kt_wanted_items){ .globals = globals }, false);
}
NOKPROBE_SYMBOL(record_globals);

static noinline enum kt_frame_kind record_locks(struct kt_hook *hook)
{
	return record(hook, (struct kt_wanted_items){ .locks = true }, false);
}
NOKPROBE_SYMBOL(record_locks);

static noinline enum kt_frame_kind record_any(struct kt_hook *hook)
{
	return record(hook, kt_wanted_items(raw_cpu_ptr(&kt_tracer_cpus)), false);
}
NOKPROBE_SYMBOL(record_any);

enum kt_frame_kind kt_trampoline_record(struct kt_hook *hook)
{
	struct kt_wanted_items items = kt_wanted_items(raw_cpu_ptr(&kt_tracer_cpus));

	if (items.counters || (items.locks && items.globals))
		return record_any(hook);
	return items.locks ? record_locks(hook) : record_globals(hook, items.globals);
}
NOKPROBE_SYMBOL(kt_trampoline_record);

enum kt_frame_kind kt_trampoline_record_wrapped(struct kt_hook *hook)
{
	struct kt_wanted_items items = kt_wanted_items(raw_cpu_ptr(&kt_tracer_cpus));

	/* In a graph, only calls with no limit on depth come here, and those change nothing. */
	return items.counters ? enter_and_finish(hook, KT_POINTF_WRAP, false) :
				record(hook, items, true);
}
NOKPROBE_SYMBOL(kt_trampoline_record_wrapped);

void kt_trampoline_returned(u64 value, const struct kt_wrap_frame *frame,
			    const struct kt_long_extra *extra)
{
	struct kt_cpu *cpu = raw_cpu_ptr(&kt_tracer_cpus);
	const struct kt_slot *slot;
	struct kt_counts *counts;
	struct kt_return ret;

	if (extra && extra->owner != kt_trampoline_owner)
		goto out;
	if (extra)
		kt_graph_leave(extra->state.graph);
	counts = kt_admitted_counts(cpu);
	slot = counts ? kt_find_hook(counts, ip_of(frame)) : NULL;
	if (!slot || !(slot->flags & KT_POINTF_RETURNS))
		goto out;

	ret = (struct kt_return){
		.place = place_of(frame),
		.value = value,
		.entry_time = frame->entry_time,
		.wrapped = true,
		.counts = extra ? &extra->state.counts : NULL,
	};
	ret.place.sp += KT_PUSHED_BY_CALL;
	kt_call_returned(cpu, counts, slot, &ret);
out:
	preempt_enable_notrace();
}
NOKPROBE_SYMBOL(kt_trampoline_returned);

void kt_trampoline_reschedule(void)
{
	preempt_enable_notrace();
}
NOKPROBE_SYMBOL(kt_trampoline_reschedule);
