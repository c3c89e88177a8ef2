// SPDX-License-Identifier: GPL-2.0-only
/*
 * Quick versions of the records that have one kind of item. Each handles only the usual
 * case, and hands any other to trampoline.c before it has changed anything. So they make
 * almost no calls and need few registers. Run "make bench" after any change.
 */
#include <linux/kprobes.h>

#include "items/globals.h"
#include "items/lock_calls.h"
#include "items/tracer_cpus.h"
#include "sources/trampoline.h"

#define cpu_read(member)	raw_cpu_read(kt_tracer_cpus.member)

static __always_inline u32 hook_context(void)
{
	return kt_context() - PREEMPT_DISABLE_OFFSET;
}

/* Reserves a record and fills in all but its arguments and items, or returns false. */
static __always_inline bool open_record(struct kt_claim *claim, const struct kt_hook *hook, u8 type,
					u32 item_bytes, u32 psr)
{
	u32 size = sizeof(struct kt_record) + item_bytes;

	if (unlikely(!kt_ring_try_reserve(cpu_read(head), size, claim)))
		return false;
	claim->rec->size = size;
	claim->rec->type = type;
	claim->rec->flags = 0;
	kt_record_set_task(claim->rec, current);
	kt_record_set_place(claim->rec, &(struct kt_place){
		.ip = kt_frame_ip(&hook->frame),
		.caller = kt_strip_signature(hook->frame.caller),
		.sp = kt_frame_sp(&hook->frame),
		.context = hook_context(),
		.psr = psr,
	});
	return true;
}

static __always_inline enum kt_frame_kind close_record(const struct kt_claim *claim)
{
	kt_ring_commit(cpu_read(head), claim);
	preempt_enable_notrace();
	return KT_NO_FRAME;
}

static __always_inline bool was_tail_called(const struct kt_hook *hook)
{
	return kt_is_landing(kt_strip_signature(hook->frame.caller));
}

static noinline enum kt_frame_kind record_counters(struct kt_hook *hook,
						   const struct kt_counters *counters)
{
	u32 psr = kt_plain_psr();
	struct kt_claim claim;
	unsigned long irqs;

	/* This makes the readings rise from one record to the next. */
	raw_local_irq_save(irqs);
	if (!open_record(&claim, hook, KT_REC_ENTRY, kt_counters_bytes(counters), psr)) {
		raw_local_irq_restore(irqs);
		return kt_trampoline_record_any(hook);
	}
	kt_record_set_args(claim.rec, hook->arg);
	kt_counters_fill((void *)(claim.rec + 1), counters);
	raw_local_irq_restore(irqs);
	return close_record(&claim);
}
NOKPROBE_SYMBOL(record_counters);

enum kt_frame_kind kt_trampoline_record(struct kt_hook *hook)
{
	const struct kt_globals *globals = READ_ONCE(cpu_read(items)->globals);
	const struct kt_counters *counters = READ_ONCE(cpu_read(items)->counters);
	struct kt_claim claim;

	if (unlikely(cpu_read(hook_gate) == KT_GATE_EVERY_TASK || was_tail_called(hook)))
		return kt_trampoline_record_any(hook);
	if (counters && !globals)
		return record_counters(hook, counters);
	if (counters || !globals ||
	    !open_record(&claim, hook, KT_REC_ENTRY, kt_globals_bytes(globals), kt_plain_psr()))
		return kt_trampoline_record_any(hook);
	kt_record_set_args(claim.rec, hook->arg);
	kt_globals_fill((void *)(claim.rec + 1), globals);
	return close_record(&claim);
}
NOKPROBE_SYMBOL(kt_trampoline_record);

/* In the next three, this CPU's @depth locks are as kt_held_locks_are_plain() wants them. */

static __always_inline bool open_with_locks(struct kt_claim *claim, const struct kt_hook *hook,
					    u8 type, u32 depth)
{
	if (!open_record(claim, hook, type, kt_held_locks_bytes(depth), kt_plain_psr()))
		return false;
	kt_held_locks_fill_plain((void *)(claim->rec + 1), depth);
	return true;
}

static __always_inline enum kt_frame_kind record_lock(struct kt_hook *hook, u32 depth)
{
	struct kt_claim claim;

	if (!open_with_locks(&claim, hook, KT_REC_LOCK, depth))
		return kt_trampoline_hit(hook);
	kt_record_set_lock(claim.rec, hook->arg[0], NULL);
	kt_held_locks_push(depth, hook->arg[0], claim.rec->caller, claim.rec->time);
	this_cpu_inc(kt_tracer_cpus.stats.lock_calls);
	return close_record(&claim);
}

static __always_inline enum kt_frame_kind record_unlock(struct kt_hook *hook, u32 depth)
{
	const struct kt_held_lock *taken = kt_held_locks_newest(depth, hook->arg[0]);
	struct kt_claim claim;

	if (!taken || !open_with_locks(&claim, hook, KT_REC_UNLOCK, depth))
		return kt_trampoline_hit(hook);
	kt_record_set_lock(claim.rec, hook->arg[0], taken);
	kt_held_locks_pop(depth);
	this_cpu_inc(kt_tracer_cpus.stats.lock_calls);
	return close_record(&claim);
}

enum kt_frame_kind kt_trampoline_with_locks(struct kt_hook *hook)
{
	const struct kt_items *items = cpu_read(items);
	unsigned long ip = kt_frame_ip(&hook->frame);
	u32 depth = hook_context() & PREEMPT_MASK;
	const struct kt_slot *slot;
	struct kt_counts *counts;
	struct kt_claim claim;
	u8 type;

	/* The gate may have been shut since the assembly tested it. */
	if (unlikely(!cpu_read(lock_gate) || cpu_read(muted) || READ_ONCE(items->globals) ||
		     READ_ONCE(items->counters) || was_tail_called(hook) ||
		     !kt_held_locks_are_plain(depth)))
		return kt_trampoline_hit(hook);
	/* The gate, then what it guards. */
	barrier();
	counts = cpu_read(counts);
	slot = counts ? kt_find_hook(counts, ip) : NULL;
	type = kt_lock_call_type(ip);
	if (!slot && type)
		return type == KT_REC_LOCK ? record_lock(hook, depth) : record_unlock(hook, depth);

	if (type || !slot || slot->ip != ip || counts->graph ||
	    !open_with_locks(&claim, hook, KT_REC_ENTRY, depth))
		return kt_trampoline_hit(hook);
	kt_local_inc(&counts->hits[slot->index]);
	kt_record_set_args(claim.rec, hook->arg);
	return close_record(&claim);
}
NOKPROBE_SYMBOL(kt_trampoline_with_locks);
