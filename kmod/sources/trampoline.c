// SPDX-License-Identifier: GPL-2.0-only
/* The general path of the trampoline: whatever its quicker paths do not handle. */
#include <linux/kprobes.h>

#include "items/lock_calls.h"
#include "items/tracer_cpus.h"
#include "sources/trampoline.h"

u64 kt_trampoline_owner __read_mostly;

static __always_inline struct kt_place place_of(const struct kt_wrap_frame *frame)
{
	return (struct kt_place){
		.ip = kt_frame_ip(frame),
		.caller = kt_real_caller(kt_strip_signature(frame->caller), kt_frame_sp(frame)),
		.sp = kt_frame_sp(frame),
		.context = kt_context() - PREEMPT_DISABLE_OFFSET,
		.psr = kt_trampoline_psr(),
	};
}

/* Records a hit that has been counted, with everything that its point may call for. */
static noinline enum kt_frame_kind enter(struct kt_hook *hook, u32 point_flags,
					 const struct kt_probe *probe, bool in_graph)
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
		.probe = probe,
		.point_flags = point_flags,
		.in_graph = in_graph,
		.wrapped = wrapped,
		.state = wrapped ? state : NULL,
	});
	if (!wrapped || state->probing.fate == KT_CALL_REJECTED)
		return KT_NO_FRAME;
	if (!state->counts.count && !state->graph.changed && !probe &&
	    !(point_flags & KT_POINTF_STOP_SLOW))
		return KT_SHORT_FRAME;
	hook->extra.owner = kt_trampoline_owner;
	return KT_LONG_FRAME;
}
NOKPROBE_SYMBOL(enter);

/* Every hit ends here. A lock function may be a point too, and its entry comes first. */
static __always_inline enum kt_frame_kind finish(struct kt_hook *hook, enum kt_frame_kind kind)
{
	struct kt_cpu *cpu = raw_cpu_ptr(&kt_tracer_cpus);
	u8 type = kt_gate_sees_every_task(cpu) ? kt_lock_call_type(kt_frame_ip(&hook->frame)) : 0;

	if (type) {
		struct kt_place place = place_of(&hook->frame);

		kt_lock_call(cpu, type, hook->arg[0], &place);
	}
	preempt_enable_notrace();
	return kind;
}

enum kt_frame_kind kt_trampoline_hit(struct kt_hook *hook)
{
	struct kt_counts *counts = kt_admitted_counts(raw_cpu_ptr(&kt_tracer_cpus));
	const struct kt_slot *slot = counts ? kt_find_hook(counts, kt_frame_ip(&hook->frame)) : NULL;

	if (!kt_count_hit(counts, slot)) {
		kt_count_detour(raw_cpu_ptr(&kt_tracer_cpus), kt_frame_ip(&hook->frame));
		return finish(hook, KT_NO_FRAME);
	}
	return finish(hook, enter(hook, slot->flags, kt_slot_probe(counts, slot), counts->graph));
}
NOKPROBE_SYMBOL(kt_trampoline_hit);

enum kt_frame_kind kt_trampoline_record_any(struct kt_hook *hook)
{
	return finish(hook, enter(hook, 0, NULL, false));
}
NOKPROBE_SYMBOL(kt_trampoline_record_any);

enum kt_frame_kind kt_trampoline_probe_any(struct kt_hook *hook, const struct kt_probe *probe)
{
	return finish(hook, enter(hook, 0, probe, false));
}
NOKPROBE_SYMBOL(kt_trampoline_probe_any);

/* In a graph, only calls with no limit on their depth come here, and those do not change it. */
enum kt_frame_kind kt_trampoline_record_wrapped(struct kt_hook *hook)
{
	return finish(hook, enter(hook, KT_POINTF_WRAP, NULL, false));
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
	slot = counts ? kt_find_hook(counts, kt_frame_ip(frame)) : NULL;
	if (!slot || !(slot->flags & KT_POINTF_RETURNS)) {
		if (extra)
			kt_call_forget(&extra->state, frame->entry_time);
		goto out;
	}

	ret = (struct kt_return){
		.place = place_of(frame),
		.value = value,
		.entry_time = frame->entry_time,
		.wrapped = true,
		.state = extra ? &extra->state : NULL,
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
