// SPDX-License-Identifier: GPL-2.0-only
#include <linux/kprobes.h>
#include <linux/spinlock.h>

#include "compat.h"
#include "core/count_table.h"
#include "items/held_locks.h"
#include "items/lock_calls.h"
#include "items/record.h"

#define NR_SLOTS	256
#define ATOMIC_CONTEXT	(PREEMPT_MASK | SOFTIRQ_OFFSET | HARDIRQ_MASK | NMI_MASK)

#ifdef CONFIG_DEBUG_LOCK_ALLOC
#define WITH_LOCKDEP(...)	__VA_ARGS__
#else
#define WITH_LOCKDEP(...)
#endif

static const void *const takers[] = KT_LOCK_FUNCTIONS(
	_raw_spin_lock, _raw_spin_lock_bh, _raw_spin_lock_irq, _raw_spin_lock_irqsave,
	_raw_read_lock, _raw_read_lock_bh, _raw_read_lock_irq, _raw_read_lock_irqsave,
	_raw_write_lock, _raw_write_lock_bh, _raw_write_lock_irq, _raw_write_lock_irqsave,
	_raw_write_lock_nested,
	KT_WITH_LOCK_IRQ_DISABLE(_raw_spin_lock_irq_disable)
	WITH_LOCKDEP(_raw_spin_lock_nested, _raw_spin_lock_irqsave_nested,
		     _raw_spin_lock_nest_lock));

static const void *const releasers[] = KT_LOCK_FUNCTIONS(
	_raw_spin_unlock, _raw_spin_unlock_bh, _raw_spin_unlock_irq, _raw_spin_unlock_irqrestore,
	_raw_read_unlock, _raw_read_unlock_bh, _raw_read_unlock_irq, _raw_read_unlock_irqrestore,
	_raw_write_unlock, _raw_write_unlock_bh, _raw_write_unlock_irq,
	KT_WITH_LOCK_IRQ_DISABLE(_raw_spin_unlock_irq_enable)
	_raw_write_unlock_irqrestore);

/* The control layer adds a pair of its own. */
static_assert(ARRAY_SIZE(takers) + ARRAY_SIZE(releasers) + 2 <= KT_MAX_LOCK_SITES);

/* A slot's flags are the type of record that its function makes. */
static struct kt_slot slots[NR_SLOTS + KT_MAX_LOCK_SITES] __read_mostly;
static const struct kt_index sites = { slots, (NR_SLOTS - 1) * sizeof(struct kt_slot) };
static bool some_lack_hooks;

void kt_lock_calls_add(const void *function, enum kt_record_type type)
{
	unsigned long ip = kt_hook_address((unsigned long)function);

	if (ip)
		*kt_index_probe(&sites, ip) = (struct kt_slot){ .ip = ip, .flags = type };
	else
		some_lack_hooks = true;
}

void kt_lock_calls_init(void)
{
	const void *const *function;

	for (function = takers; function != takers + ARRAY_SIZE(takers); function++)
		kt_lock_calls_add(*function, KT_REC_LOCK);
	for (function = releasers; function != releasers + ARRAY_SIZE(releasers); function++)
		kt_lock_calls_add(*function, KT_REC_UNLOCK);
}

int kt_lock_calls_sites(unsigned long ips[KT_MAX_LOCK_SITES])
{
	int i, count = 0;

	for (i = 0; i < ARRAY_SIZE(slots); i++)
		if (slots[i].ip != KT_SLOT_FREE)
			ips[count++] = slots[i].ip;
	return some_lack_hooks ? -EOPNOTSUPP : count;
}

/* Returns the record's time. @taken is the lock that an unlock ends, if that is known. */
static __always_inline u64 record(struct kt_cpu *cpu, u8 type, const struct kt_lock_call *call,
				  const struct kt_held_lock *taken)
{
	struct kt_record *rec;
	struct kt_draft draft;
	u64 time;

	if (!kt_gate_admits(cpu))
		return kt_cycles();
	kt_local_inc(&cpu->stats.lock_calls);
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

void kt_lock_calls_take(struct kt_cpu *cpu, const struct kt_lock_call *call)
{
	kt_held_locks_add(call->lock, call->caller, record(cpu, KT_REC_LOCK, call, NULL),
			  call->context);
}
NOKPROBE_SYMBOL(kt_lock_calls_take);

void kt_lock_calls_hit(struct kt_cpu *cpu, unsigned long ip, unsigned long caller,
		       struct ftrace_regs *fregs)
{
	const struct kt_slot *slot = kt_index_probe(&sites, ip);
	const struct kt_held_lock *taken;
	struct kt_lock_call call;

	if (slot->ip != ip)
		return;
	call = (struct kt_lock_call){
		.lock = kt_fregs_arg(fregs, 0),
		.ip = ip,
		.caller = caller,
		.sp = kt_fregs_sp(fregs),
		.context = kt_hooked_context(),
		.psr = kt_psr(),
	};
	if (slot->flags == KT_REC_LOCK) {
		/* Interrupt entry and exit have a count of 0 too, but keep interrupts off. */
		if (!(call.context & ATOMIC_CONTEXT) && !kt_psr_irqs_off(call.psr))
			kt_held_locks_none();
		return kt_lock_calls_take(cpu, &call);
	}
	taken = kt_held_locks_find(call.lock);
	record(cpu, KT_REC_UNLOCK, &call, taken);
	if (likely(taken))
		kt_held_locks_remove(taken);
}
NOKPROBE_SYMBOL(kt_lock_calls_hit);
