// SPDX-License-Identifier: GPL-2.0-only
#include <linux/kprobes.h>
#include <linux/spinlock.h>

#include "compat.h"
#include "items/lock_calls.h"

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

struct kt_slot kt_lock_slots[KT_LOCK_SLOTS + KT_MAX_LOCK_SITES] __read_mostly;
static bool some_lack_hooks;

void kt_lock_calls_add(const void *function, enum kt_record_type type)
{
	unsigned long ip = kt_hook_address((unsigned long)function);

	if (ip)
		*kt_lock_slot(ip) = (struct kt_slot){ .ip = ip, .flags = type };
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

	for (i = 0; i < ARRAY_SIZE(kt_lock_slots); i++)
		if (kt_lock_slots[i].ip != KT_SLOT_FREE)
			ips[count++] = kt_lock_slots[i].ip;
	return some_lack_hooks ? -EOPNOTSUPP : count;
}

/* Returns the record's time. */
static __always_inline u64 record(struct kt_cpu *cpu, u8 type, unsigned long lock,
				  const struct kt_place *place, const struct kt_held_lock *taken)
{
	struct kt_record *rec;
	struct kt_draft draft;
	u64 time;

	if (!kt_gate_admits(cpu)) {
		kt_local_inc(&cpu->stats.lock_detours);
		return kt_cycles();
	}
	kt_local_inc(&cpu->stats.general_lock_calls);
	rec = kt_record_open(cpu, &draft, type, 0, 0);
	if (!rec)
		return kt_cycles();
	kt_record_set_place(rec, place);
	kt_record_set_lock(rec, lock, taken);
	time = rec->time;
	kt_record_close(cpu, &draft);
	return time;
}

void kt_lock_taken(struct kt_cpu *cpu, unsigned long lock, const struct kt_place *place)
{
	kt_held_locks_add(lock, place->caller, record(cpu, KT_REC_LOCK, lock, place, NULL),
			  place->context);
}
NOKPROBE_SYMBOL(kt_lock_taken);

void kt_lock_call(struct kt_cpu *cpu, u8 type, unsigned long lock, const struct kt_place *place)
{
	const struct kt_held_lock *taken;

	if (type == KT_REC_LOCK) {
		/* Interrupt entry and exit have a count of 0 too, but keep interrupts off. */
		if (!(place->context & ATOMIC_CONTEXT) && !kt_psr_irqs_off(place->psr))
			kt_held_locks_none();
		return kt_lock_taken(cpu, lock, place);
	}
	taken = kt_held_locks_find(lock);
	record(cpu, KT_REC_UNLOCK, lock, place, taken);
	if (likely(taken))
		kt_held_locks_remove(taken);
}
NOKPROBE_SYMBOL(kt_lock_call);
