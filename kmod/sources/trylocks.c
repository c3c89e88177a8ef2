// SPDX-License-Identifier: GPL-2.0-only
/* The source of trylocks. Only a probe on the return can tell whether one succeeded. */
#include <linux/kprobes.h>
#include <linux/security.h>
#include <linux/spinlock.h>

#include "core/wrap.h"
#include "items/lock_calls.h"
#include "items/tracer_cpus.h"
#include "sources/kprobe_switch.h"
#include "sources/source.h"

#define NR_PROBES	4
#define BH_PROBE	1
/* A trylock is in progress for an instant, unless its task is preempted. */
#define MAX_IN_PROGRESS	1024
/* One that takes longer was interrupted. */
#define MAX_TRYLOCK_CYCLES 10000

/* The kernel has stubs for the rest of what we use. */
#ifndef CONFIG_KRETPROBES
#define get_kretprobe(instance)	((void)(instance), NULL)
#endif

static const void *const functions[NR_PROBES] = KT_LOCK_FUNCTIONS(
	_raw_spin_trylock, _raw_spin_trylock_bh, _raw_read_trylock, _raw_write_trylock);

struct trylock {
	unsigned long lock;
	u64 time;
};

static struct kretprobe probes[NR_PROBES];
static struct kretprobe *batch[NR_PROBES];
static bool armed;

static int trylock_called(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	*(struct trylock *)instance->data = (struct trylock){
		regs_get_kernel_argument(regs, 0), kt_cycles()
	};
	return 0;
}
NOKPROBE_SYMBOL(trylock_called);

static int trylock_returned(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct kt_cpu *cpu = raw_cpu_ptr(&kt_tracer_cpus);
	struct kretprobe *probe = get_kretprobe(instance);
	u32 share = probe == &probes[BH_PROBE] ? SOFTIRQ_LOCK_OFFSET : PREEMPT_LOCK_OFFSET;
	const struct trylock *call = (const void *)instance->data;
	u64 cycles = kt_cycles() - call->time;

	if (!probe || !kt_gate_sees_every_task(cpu))
		return 0;
	/* The time between our two handlers is about half of what the probe takes. */
	if (cycles < MAX_TRYLOCK_CYCLES)
		cpu->stats.trylock_cycles += 2 * cycles;
	if (!(int)regs_return_value(regs))
		return 0;
	kt_lock_taken(cpu, call->lock, &(struct kt_place){
		.ip = (unsigned long)probe->kp.addr,
		.caller = kt_returning_to(regs),
		.context = kt_context() - KT_KRETPROBE_SHARE - share,
		.psr = kt_regs_psr(regs),
	});
	return 0;
}
NOKPROBE_SYMBOL(trylock_returned);

static unsigned long missed_trylocks(void)
{
	unsigned long missed = 0;
	int i;

	if (unlikely(kt_kprobes_are_off()))
		return kt_cycles();
	for (i = 0; i < NR_PROBES; i++)
		missed += READ_ONCE(probes[i].nmissed) + READ_ONCE(probes[i].kp.nmissed);
	return missed;
}
NOKPROBE_SYMBOL(missed_trylocks);

static int trylocks_attach(const struct kt_plan *plan)
{
	int i, err;

	if (!plan->locks || armed)
		return 0;
	if (security_locked_down(LOCKDOWN_KPROBES))
		return -EACCES;
	err = kt_kprobe_switch_watch();
	if (err)
		return err;
	err = kt_held_locks_alloc(missed_trylocks);
	if (err)
		goto unwatch;

	for (i = 0; i < NR_PROBES; i++) {
		probes[i] = (struct kretprobe){
			.kp.addr = (kprobe_opcode_t *)functions[i],
			.entry_handler = trylock_called,
			.handler = trylock_returned,
			.data_size = sizeof(struct trylock),
			.maxactive = MAX_IN_PROGRESS,
		};
		batch[i] = &probes[i];
	}
	err = register_kretprobes(batch, NR_PROBES);
	armed = !err;
	if (armed)
		return 0;

	kt_held_locks_free();
unwatch:
	kt_kprobe_switch_unwatch();
	return err;
}

static void trylocks_detach(const struct kt_plan *plan)
{
	if (!armed || (plan->installed && plan->locks))
		return;
	armed = false;
	unregister_kretprobes(batch, NR_PROBES);
	kt_drain(cpu_possible_mask);
	kt_held_locks_free();
	kt_kprobe_switch_unwatch();
}

const struct kt_source kt_trylock_source = {
	.attach	= trylocks_attach,
	.detach	= trylocks_detach,
};
