// SPDX-License-Identifier: GPL-2.0-only
/*
 * Quick versions of the records that have one kind of item. Each handles only the usual
 * case, and hands any other to trampoline.c before it has changed anything. So they make
 * almost no calls and need few registers. Run "make bench" after any change.
 */
#include <linux/kprobes.h>

#include "items/globals.h"
#include "items/lock_calls.h"
#include "sources/trampoline_quick.h"

const struct kt_globals kt_no_locks = KT_GLOBALS_INIT(KT_ITEM_LOCKS, 0);

static __always_inline enum kt_frame_kind close_record(const struct kt_claim *claim)
{
	kt_ring_commit(cpu_read(head), claim);
	preempt_enable_notrace();
	return KT_NO_FRAME;
}

static noinline enum kt_frame_kind record_counters(struct kt_hook *hook,
						   const struct kt_counters *counters)
{
	u32 psr = kt_plain_psr();
	struct kt_claim claim;
	unsigned long irqs;

	/* This makes the readings rise from one record to the next. */
	raw_local_irq_save(irqs);
	if (!open_record(&claim, hook, KT_REC_ENTRY, KT_ITEM_BYTES(counters->count), hook_context(),
			 psr)) {
		raw_local_irq_restore(irqs);
		return kt_trampoline_record_any(hook);
	}
	kt_record_set_args(claim.rec, hook->arg);
	kt_counters_fill((void *)(claim.rec + 1), counters);
	raw_local_irq_restore(irqs);
	return close_record(&claim);
}
NOKPROBE_SYMBOL(record_counters);

static __always_inline bool open_with_locks(struct kt_claim *claim, const struct kt_hook *hook,
					    u8 type, u32 context, u32 depth)
{
	if (!kt_held_locks_are_plain(depth) ||
	    !open_record(claim, hook, type, KT_ITEM_BYTES(depth), context, kt_plain_psr()))
		return false;
	kt_held_locks_fill_plain((void *)(claim->rec + 1), depth);
	return true;
}

static noinline enum kt_frame_kind record_locks(struct kt_hook *hook)
{
	u32 context = hook_context();
	struct kt_claim claim;

	if (!open_with_locks(&claim, hook, KT_REC_ENTRY, context, context & PREEMPT_MASK))
		return kt_trampoline_record_any(hook);
	kt_record_set_args(claim.rec, hook->arg);
	return close_record(&claim);
}
NOKPROBE_SYMBOL(record_locks);

static noinline enum kt_frame_kind record_globals(struct kt_hook *hook,
						  const struct kt_globals *globals)
{
	struct kt_claim claim;

	if (!open_record(&claim, hook, KT_REC_ENTRY, globals->bytes, hook_context(), kt_plain_psr()))
		return kt_trampoline_record_any(hook);
	kt_record_set_args(claim.rec, hook->arg);
	kt_globals_fill((void *)(claim.rec + 1), globals);
	return close_record(&claim);
}
NOKPROBE_SYMBOL(record_globals);

enum kt_frame_kind kt_trampoline_record(struct kt_hook *hook)
{
	const struct kt_items *items = cpu_read(items);
	const struct kt_counters *counters = READ_ONCE(items->counters);
	const struct kt_globals *globals = READ_ONCE(items->globals);

	if (was_tail_called(hook))
		return kt_trampoline_record_any(hook);
	if (cpu_read(hook_gate) == KT_GATE_EVERY_TASK)
		return cpu_read(lock_gate) ? record_locks(hook) : kt_trampoline_record_any(hook);
	if (globals)
		return counters ? kt_trampoline_record_any(hook) : record_globals(hook, globals);
	return counters ? record_counters(hook, counters) : kt_trampoline_record_any(hook);
}
NOKPROBE_SYMBOL(kt_trampoline_record);

/* Whether a call of a lock function makes only its own record, with only the locks as items. */
static __always_inline bool is_plain_lock_call(const struct kt_hook *hook)
{
	const struct kt_counts *counts;

	/* The gate may have been shut since the assembly tested it. */
	if (!cpu_read(lock_gate) || cpu_read(muted) || was_tail_called(hook))
		return false;
	/* The gate, then what it guards. */
	barrier();
	counts = cpu_read(counts);
	return !counts || !kt_find_hook(counts, kt_frame_ip(&hook->frame));
}

static __always_inline enum kt_frame_kind record_lock(struct kt_hook *hook, u32 context, u32 depth)
{
	struct kt_claim claim;

	if (unlikely(!is_plain_lock_call(hook) ||
		     !open_with_locks(&claim, hook, KT_REC_LOCK, context, depth)))
		return kt_trampoline_hit(hook);
	kt_record_set_lock(claim.rec, hook->arg[0], NULL);
	kt_held_locks_push(depth, hook->arg[0], claim.rec->caller, claim.rec->time);
	this_cpu_inc(kt_tracer_cpus.stats.lock_calls);
	return close_record(&claim);
}

static __always_inline enum kt_frame_kind record_unlock(struct kt_hook *hook, u32 context, u32 depth)
{
	struct kt_claim claim;

	if (unlikely(!is_plain_lock_call(hook) || !kt_held_locks_is_newest(depth, hook->arg[0]) ||
		     !open_with_locks(&claim, hook, KT_REC_UNLOCK, context, depth)))
		return kt_trampoline_hit(hook);
	kt_record_set_lock(claim.rec, hook->arg[0], kt_held_locks_slot(depth - 1));
	kt_held_locks_pop(depth);
	this_cpu_inc(kt_tracer_cpus.stats.lock_calls);
	return close_record(&claim);
}

static noinline enum kt_frame_kind record_inner_lock(struct kt_hook *hook, u32 context)
{
	return record_lock(hook, context, context & PREEMPT_MASK);
}
NOKPROBE_SYMBOL(record_inner_lock);

static noinline enum kt_frame_kind record_inner_unlock(struct kt_hook *hook, u32 context)
{
	return record_unlock(hook, context, context & PREEMPT_MASK);
}
NOKPROBE_SYMBOL(record_inner_unlock);

/* Most locks are taken with no other held. For those, the depth and the sizes are constants. */
enum kt_frame_kind kt_trampoline_lock(struct kt_hook *hook)
{
	u32 context = hook_context();

	return context & PREEMPT_MASK ? record_inner_lock(hook, context) :
					record_lock(hook, context, 0);
}
NOKPROBE_SYMBOL(kt_trampoline_lock);

enum kt_frame_kind kt_trampoline_unlock(struct kt_hook *hook)
{
	u32 context = hook_context();

	return (context & PREEMPT_MASK) != 1 ? record_inner_unlock(hook, context) :
					       record_unlock(hook, context, 1);
}
NOKPROBE_SYMBOL(kt_trampoline_unlock);
