// SPDX-License-Identifier: GPL-2.0-only
/*
 * Locks and unlocks are hooked through our one ftrace_ops, as a second would
 * slow down any that is also a point. A trylock needs a probe on its return.
 */
#include <linux/kprobes.h>
#include <linux/security.h>
#include <linux/spinlock.h>
#include <linux/vmalloc.h>

#include "arch.h"
#include "compat.h"
#include "cost_target.h"
#include "gate.h"
#include "held.h"
#include "kprobe_switch.h"
#include "locks.h"
#include "record.h"
#include "table.h"

/* An architecture inlines the lock functions all together, or else only the plain unlocks. */
#if defined(CONFIG_PREEMPT_RT)
#define OBSTACLE	KT_LOCKS_SLEEP
#elif !defined(CONFIG_SMP) || !defined(CONFIG_UNINLINE_SPIN_UNLOCK) || \
	defined(CONFIG_INLINE_SPIN_LOCK) || defined(CONFIG_INLINE_SPIN_UNLOCK_IRQ) || \
	defined(CONFIG_INLINE_READ_UNLOCK) || defined(CONFIG_INLINE_WRITE_UNLOCK)
#define OBSTACLE	KT_LOCKS_INLINED
#elif !defined(CONFIG_PREEMPT_COUNT)
#define OBSTACLE	KT_LOCKS_NO_COUNT
#elif !defined(CONFIG_KRETPROBES)
#define OBSTACLE	KT_LOCKS_NO_KRETPROBES
#endif

#ifdef OBSTACLE
#define FUNCTIONS(...)	{}
#else
#define OBSTACLE	0
#define FUNCTIONS(...)	{ __VA_ARGS__ }
#endif

/* The kernel has stubs for the rest of what the trylocks' probes use. */
#ifndef CONFIG_KRETPROBES
#define get_kretprobe(instance)	((void)(instance), NULL)
#endif

#ifdef CONFIG_DEBUG_LOCK_ALLOC
#define WITH_LOCKDEP(...)	__VA_ARGS__
#else
#define WITH_LOCKDEP(...)
#endif

static const void *const takers[] = FUNCTIONS(
	_raw_spin_lock, _raw_spin_lock_bh, _raw_spin_lock_irq, _raw_spin_lock_irqsave,
	_raw_read_lock, _raw_read_lock_bh, _raw_read_lock_irq, _raw_read_lock_irqsave,
	_raw_write_lock, _raw_write_lock_bh, _raw_write_lock_irq, _raw_write_lock_irqsave,
	_raw_write_lock_nested, kt_cost_lock,
	KT_WITH_LOCK_IRQ_DISABLE(_raw_spin_lock_irq_disable)
	WITH_LOCKDEP(_raw_spin_lock_nested, _raw_spin_lock_irqsave_nested,
		     _raw_spin_lock_nest_lock));

static const void *const releasers[] = FUNCTIONS(
	_raw_spin_unlock, _raw_spin_unlock_bh, _raw_spin_unlock_irq, _raw_spin_unlock_irqrestore,
	_raw_read_unlock, _raw_read_unlock_bh, _raw_read_unlock_irq, _raw_read_unlock_irqrestore,
	_raw_write_unlock, _raw_write_unlock_bh, _raw_write_unlock_irq,
	KT_WITH_LOCK_IRQ_DISABLE(_raw_spin_unlock_irq_enable)
	_raw_write_unlock_irqrestore, kt_cost_unlock);

static const void *const triers[] = FUNCTIONS(
	_raw_spin_trylock, _raw_spin_trylock_bh, _raw_read_trylock, _raw_write_trylock);

#define NR_TRIERS	4
#define BH_TRIER	1
#define NR_SLOTS	256
/* Trylocks in progress, each for an instant, unless its task is preempted. */
#define MAX_TRYING	(256 + 4 * num_possible_cpus())

static_assert(ARRAY_SIZE(takers) + ARRAY_SIZE(releasers) <= KT_MAX_LOCK_SITES);
static_assert(OBSTACLE != 0 || ARRAY_SIZE(triers) == NR_TRIERS);

/* A slot's flags are the type of record that its function makes. */
static struct kt_slot slots[NR_SLOTS + KT_MAX_LOCK_SITES] __read_mostly;
static const struct kt_index sites = { slots, (NR_SLOTS - 1) * sizeof(struct kt_slot) };
static struct kretprobe probes[NR_TRIERS];
static bool armed;

void kt_locks_hit(struct kt_cpu *cpu, unsigned long ip, unsigned long caller,
		  struct ftrace_regs *fregs)
{
	const struct kt_slot *slot = kt_table_probe(&sites, ip);
	struct kt_lock_call call;

	if (slot->ip != ip)
		return;
	call = (struct kt_lock_call){
		.lock = kt_fregs_arg(fregs, 0),
		.ip = ip,
		.caller = caller,
		.sp = kt_fregs_sp(fregs),
		.context = kt_context_without_ftrace(kt_context() - PREEMPT_DISABLE_OFFSET),
		.psr = kt_psr(),
	};
	if (slot->flags == KT_REC_UNLOCK) {
		kt_held_release(cpu, &call);
	} else {
		kt_held_settle(&call);
		kt_held_take(cpu, &call);
	}
}
NOKPROBE_SYMBOL(kt_locks_hit);

static int trylock_called(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	*(unsigned long *)instance->data = regs_get_kernel_argument(regs, 0);
	return 0;
}
NOKPROBE_SYMBOL(trylock_called);

static int trylock_returned(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct kt_cpu *cpu = raw_cpu_ptr(&kt_main_cpus);
	struct kretprobe *probe = get_kretprobe(instance);
	u32 share = probe == &probes[BH_TRIER] ? SOFTIRQ_LOCK_OFFSET : PREEMPT_LOCK_OFFSET;

	if (!(int)regs_return_value(regs) || !probe || !kt_locks_tracked(cpu))
		return 0;
	kt_held_take(cpu, &(struct kt_lock_call){
		.lock = *(unsigned long *)instance->data,
		.ip = (unsigned long)probe->kp.addr,
		.caller = instruction_pointer(regs),
		.context = kt_context() - KT_KRETPROBE_SHARE - share,
		.psr = kt_regs_psr(regs),
	});
	return 0;
}
NOKPROBE_SYMBOL(trylock_returned);

unsigned long kt_locks_missed(void)
{
	unsigned long missed = 0;
	int i;

	if (unlikely(kt_kprobes_are_off()))
		return kt_cycles();
	for (i = 0; i < NR_TRIERS; i++)
		missed += READ_ONCE(probes[i].nmissed) + READ_ONCE(probes[i].kp.nmissed);
	return missed;
}
NOKPROBE_SYMBOL(kt_locks_missed);

u32 kt_locks_obstacle(void)
{
	return OBSTACLE;
}

int kt_locks_check(const struct kt_session *session, u32 value)
{
	if (value > 1 || session != &kt_main)
		return -EINVAL;
	return value && OBSTACLE != 0 ? -EOPNOTSUPP : 0;
}

static int index_sites(const void *const *functions, size_t count, u32 type)
{
	while (count--) {
		unsigned long ip = kt_hook_address((unsigned long)*functions++);

		if (!ip)
			return -EOPNOTSUPP;
		*kt_table_probe(&sites, ip) = (struct kt_slot){ .ip = ip, .flags = type };
	}
	return 0;
}

u32 kt_locks_sites(unsigned long ips[KT_MAX_LOCK_SITES])
{
	u32 i, count = 0;

	for (i = 0; armed && i < ARRAY_SIZE(slots); i++)
		if (slots[i].ip != KT_SLOT_FREE)
			ips[count++] = slots[i].ip;
	return count;
}

static void point_to_probes(struct kretprobe *each[NR_TRIERS])
{
	int i;

	for (i = 0; i < NR_TRIERS; i++)
		each[i] = &probes[i];
}

static int arm(void)
{
	const void *const *trier = triers;
	struct kretprobe *each[NR_TRIERS];
	int i, err;

	if (OBSTACLE)
		return -EOPNOTSUPP;
	if (security_locked_down(LOCKDOWN_KPROBES))
		return -EACCES;
	err = index_sites(takers, ARRAY_SIZE(takers), KT_REC_LOCK) ?:
	      index_sites(releasers, ARRAY_SIZE(releasers), KT_REC_UNLOCK) ?:
	      kt_kprobe_switch_watch();
	if (err)
		return err;
	kt_displaced = vzalloc(KT_DISPLACED_BYTES);
	if (!kt_displaced) {
		kt_kprobe_switch_unwatch();
		return -ENOMEM;
	}

	for (i = 0; i < NR_TRIERS; i++)
		probes[i] = (struct kretprobe){
			.kp.addr = (kprobe_opcode_t *)*trier++,
			.entry_handler = trylock_called,
			.handler = trylock_returned,
			.data_size = sizeof(unsigned long),
			.maxactive = MAX_TRYING,
		};
	point_to_probes(each);
	err = register_kretprobes(each, NR_TRIERS);
	if (err) {
		vfree(kt_displaced);
		kt_kprobe_switch_unwatch();
	}
	armed = !err;
	return err;
}

/* No CPU may be tracking any more. */
static void disarm(void)
{
	struct kretprobe *each[NR_TRIERS];

	armed = false;
	point_to_probes(each);
	unregister_kretprobes(each, NR_TRIERS);
	kt_kprobe_switch_unwatch();
	kt_gates_drain_all();
	vfree(kt_displaced);
}

int kt_locks_install(struct kt_session *session)
{
	return session->locks ? arm() : 0;
}

void kt_locks_uninstall(struct kt_session *session)
{
	if (session->locks)
		disarm();
}

static int start_tracking(struct kt_session *session)
{
	int err = arm();

	if (err)
		return err;
	err = kt_points_install(session);
	if (err)
		disarm();
	return err;
}

int kt_locks_set(struct kt_session *session, bool on)
{
	int err;

	if (on == session->locks)
		return 0;
	err = on && session->installed ? start_tracking(session) : 0;
	if (err)
		return err;
	/* The hooks, then the setting. Partner: update_gate(). */
	smp_store_release(&session->locks, on);
	kt_gates_update(session);
	if (!on && session->installed) {
		disarm();
		/* If this fails, the hooks stay, and are ignored. */
		kt_points_install(session);
	}
	return 0;
}
