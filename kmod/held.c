// SPDX-License-Identifier: GPL-2.0-only
/*
 * Locks belong to CPUs, not tasks: a run queue's is taken by one task and
 * released by the next. They may be released in any order, so each has a slot.
 *
 * An interrupt or NMI may come at any instruction, but releases all that it
 * takes, and so leaves both masks as it found them. Plain loads and stores will
 * therefore do, if a slot is claimed before it is filled and shown only after.
 *
 * A lock is noted when its function is called, a few instructions before that
 * turns preemption off. Whatever comes in between is dealt with where it says
 * "only asked for".
 */
#include <linux/kprobes.h>

#include "held.h"
#include "locks.h"
#include "record.h"

#define CTX_BUSY (PREEMPT_MASK | SOFTIRQ_OFFSET | HARDIRQ_MASK | NMI_MASK)

struct slot {
	unsigned long lock;
	unsigned long caller;
	u64 time;
	const struct task_struct *task;		/* only ever compared */
	pid_t tid;
	u32 hides;				/* a slot that is not shown meanwhile */
};

struct held {
	u32 claimed;
	u32 shown;
	bool complete;		/* no lock is held but these */
	unsigned long missed;	/* kt_locks_missed(), when that was last known to be so */
	struct slot slots[KT_MAX_HELD_LOCKS];
};

static_assert(BITS_PER_TYPE(u32) == KT_MAX_HELD_LOCKS);

static DEFINE_PER_CPU_ALIGNED(struct held, held_locks);
unsigned long *kt_displaced;

static __always_inline void forget_all(struct held *held)
{
	WRITE_ONCE(held->shown, 0);
	WRITE_ONCE(held->claimed, 0);
}

void kt_held_reset(void)
{
	struct held *held = this_cpu_ptr(&held_locks);

	WRITE_ONCE(held->complete, false);
	forget_all(held);
}

/* Interrupt entry and exit pass for a task with a count of 0, but keep interrupts off. */
void kt_held_settle(const struct kt_lock_call *call)
{
	struct held *held = raw_cpu_ptr(&held_locks);

	if (call->context & CTX_BUSY || kt_psr_irqs_off(call->psr))
		return;
	forget_all(held);
	if (likely(READ_ONCE(held->complete)))
		return;
	if (test_bit(current->pid, kt_displaced))
		clear_bit(current->pid, kt_displaced);
	WRITE_ONCE(held->missed, kt_locks_missed());
	WRITE_ONCE(held->complete, true);
}
NOKPROBE_SYMBOL(kt_held_settle);

/* Gives the record's time. @taken is what an unlock ends, if that is known. */
static __always_inline u64 record(struct kt_cpu *cpu, u8 type, const struct kt_lock_call *call,
				  const struct slot *taken)
{
	struct kt_record *rec;
	struct kt_draft draft;
	u64 time;

	if (!kt_gate_admits(cpu))
		return kt_cycles();
	kt_local_inc(&cpu->lock_calls);
	rec = kt_record_open(cpu, &draft, type, 0, 0);
	if (!rec)
		return kt_cycles();
	rec->context = call->context;
	rec->psr = call->psr;
	rec->ip = call->ip;
	rec->caller = call->caller;
	rec->sp = call->sp;
	__builtin_memset(rec->arg, 0, sizeof(rec->arg));
	rec->lock.address = call->lock;
	if (taken) {
		rec->lock.taken_time = taken->time;
		rec->lock.taken_caller = taken->caller;
	}
	time = rec->time;
	kt_record_close(cpu, &draft);
	return time;
}

void kt_held_take(struct kt_cpu *cpu, const struct kt_lock_call *call)
{
	struct held *held = raw_cpu_ptr(&held_locks);
	u64 time = record(cpu, KT_REC_LOCK, call, NULL);
	u32 claimed = READ_ONCE(held->claimed), shown = READ_ONCE(held->shown);
	u32 nr = fls(claimed), hides = 0;

	/* Slots rise in the order of taking, unless a hand-over-hand chain has reached the top. */
	if (unlikely(nr == KT_MAX_HELD_LOCKS)) {
		if (claimed == U32_MAX) {
			WRITE_ONCE(held->complete, false);
			return;
		}
		nr = ffz(claimed);
	}
	/* We have interrupted the taking of the newest, which is only asked for. */
	if (unlikely(shown && hweight32(shown) > (call->context & PREEMPT_MASK)))
		hides = BIT(__fls(shown));

	WRITE_ONCE(held->claimed, claimed | BIT(nr));
	barrier();
	held->slots[nr] = (struct slot){
		call->lock, call->caller, time, current, current->pid, hides
	};
	barrier();
	WRITE_ONCE(held->shown, (shown | BIT(nr)) & ~hides);
}
NOKPROBE_SYMBOL(kt_held_take);

/*
 * The last task's run queue lock has been released. Any other that it left was
 * only asked for, and will be taken unseen when and where it runs again. So it
 * is marked, and a CPU that runs a marked task starts afresh. This is the one
 * write that CPUs share, and takes a preemption within those few instructions.
 */
static __always_inline void note_switch(struct held *held, pid_t last)
{
	if (unlikely(READ_ONCE(held->claimed))) {
		set_bit(last, kt_displaced);
		forget_all(held);
	}
	if (unlikely(test_bit(current->pid, kt_displaced)))
		WRITE_ONCE(held->complete, false);
}

void kt_held_release(struct kt_cpu *cpu, const struct kt_lock_call *call)
{
	struct held *held = raw_cpu_ptr(&held_locks);
	u32 shown = READ_ONCE(held->shown), left, nr = 0;
	const struct slot *slot;
	bool switched;
	pid_t taker;

	for (left = shown; left; left &= ~BIT(nr)) {
		nr = __fls(left);
		if (held->slots[nr].lock == call->lock)
			break;
	}
	slot = left ? &held->slots[nr] : NULL;
	if (unlikely(!slot))
		WRITE_ONCE(held->complete, false);
	record(cpu, KT_REC_UNLOCK, call, slot);
	if (unlikely(!slot))
		return;

	switched = slot->task != current;
	taker = slot->tid;
	WRITE_ONCE(held->shown, (shown & ~BIT(nr)) | slot->hides);
	barrier();
	WRITE_ONCE(held->claimed, READ_ONCE(held->claimed) & ~BIT(nr));
	if (switched)
		note_switch(held, taker);
}
NOKPROBE_SYMBOL(kt_held_release);

u32 kt_held_look(u32 *slots)
{
	struct held *held = raw_cpu_ptr(&held_locks);
	u32 depth;

	if (!READ_ONCE(held->complete))
		return 0;
	*slots = READ_ONCE(held->shown);
	depth = hweight32(*slots);
	/* A trylock that its probe missed can be held only if the count has room for it. */
	if ((preempt_count() & PREEMPT_MASK) > depth + PREEMPT_DISABLE_OFFSET &&
	    READ_ONCE(held->missed) != kt_locks_missed()) {
		WRITE_ONCE(held->complete, false);
		return 0;
	}
	return sizeof(struct kt_item) + depth * sizeof(u64);
}
NOKPROBE_SYMBOL(kt_held_look);

void kt_held_fill(struct kt_item *item, u32 slots)
{
	const struct held *held = raw_cpu_ptr(&held_locks);
	u32 depth = 0;

	for (; slots; slots &= slots - 1)
		item->value[depth++] = held->slots[__ffs(slots)].lock;
	item->size = sizeof(*item) + depth * sizeof(u64);
	item->type = KT_ITEM_LOCKS;
	item->count = depth;
	item->info = 0;
}
NOKPROBE_SYMBOL(kt_held_fill);
