// SPDX-License-Identifier: GPL-2.0-only
/*
 * A gate is opened only by its own CPU, so a trace path that finds it open
 * also sees all that was set up before, and needs no barrier. It is shut while
 * its CPU is on the way up or down, where nothing could wait for it.
 */
#include <linux/cpu.h>
#include <linux/cpuhotplug.h>
#include <linux/kprobes.h>
#include <linux/smp.h>
#include <asm/irq_regs.h>

#include "arch.h"
#include "gate.h"
#include "held.h"
#include "locks.h"
#include "session.h"

#define DRAIN_PATIENCE	(HZ / 100 + 1)

struct drain {
	struct work_struct work;
	struct completion done;
};

struct workqueue_struct *kt_workqueue;
static enum cpuhp_state hotplug_state;
static DEFINE_PER_CPU(struct drain, drains);

static __always_inline void set_gates(struct kt_cpu *cpu, u8 classes, bool plain)
{
	WRITE_ONCE(cpu->plain_gate, plain ? classes : 0);
	WRITE_ONCE(cpu->gate, classes);
	WRITE_ONCE(cpu->hook_gate, classes);
}

/* Locks came and went unseen while the gate was shut. */
static void open_for_locks(struct kt_cpu *cpu, u8 classes)
{
	if (!kt_locks_tracked(cpu))
		kt_held_reset();
	WRITE_ONCE(cpu->plain_gate, 0);
	WRITE_ONCE(cpu->gate, classes);
	WRITE_ONCE(cpu->hook_gate, KT_GATE_EVERY_TASK);
}

/* On the CPU concerned, with interrupts off. */
static void update_gate(void *info)
{
	struct kt_session *session = info;
	struct kt_cpu *cpu = this_cpu_ptr(session->cpus);

	/* Partners: switch_on() and kt_gates_resume(). */
	if (!cpu->online || !smp_load_acquire(&session->on) || smp_load_acquire(&session->paused) ||
	    /* Partner: set_ring(). */
	    !smp_load_acquire(&cpu->head) || !kt_session_chose(session, smp_processor_id())) {
		set_gates(cpu, 0, false);
		return;
	}

	/* Partner: kt_locks_set(). */
	if (smp_load_acquire(&session->locks))
		open_for_locks(cpu, READ_ONCE(session->tasks.wanted));
	else
		set_gates(cpu, READ_ONCE(session->tasks.wanted),
			  READ_ONCE(cpu->counts) && !READ_ONCE(session->globals) &&
			  !READ_ONCE(session->counters) && kt_plain_psr_works());
	/* Do not undo a freeze. Partner: the xchg() in kt_session_freeze(). */
	smp_mb();
	if (!READ_ONCE(session->on))
		set_gates(cpu, 0, false);
}

void kt_gates_update(struct kt_session *session)
{
	on_each_cpu_mask(&session->used_cpus, update_gate, session, true);
}

void kt_gates_slam(struct kt_session *session)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		set_gates(per_cpu_ptr(session->cpus, cpu), 0, false);
}
NOKPROBE_SYMBOL(kt_gates_slam);

void kt_gates_mute(struct kt_mute *saved)
{
	struct kt_cpu *cpu = this_cpu_ptr(&kt_main_cpus);

	*saved = (struct kt_mute){ READ_ONCE(cpu->plain_gate), cpu->muted };
	WRITE_ONCE(cpu->plain_gate, 0);
	WRITE_ONCE(cpu->muted, interrupt_context_level() + 1);
}
NOKPROBE_SYMBOL(kt_gates_mute);

void kt_gates_unmute(const struct kt_mute *saved)
{
	struct kt_cpu *cpu = this_cpu_ptr(&kt_main_cpus);

	WRITE_ONCE(cpu->muted, saved->muted);
	if (!saved->plain_gate)
		return;
	WRITE_ONCE(cpu->plain_gate, saved->plain_gate);
	/* Do not undo a freeze. Partner: the xchg() in kt_session_freeze(). */
	smp_mb();
	if (!READ_ONCE(kt_main.on))
		set_gates(cpu, 0, false);
}
NOKPROBE_SYMBOL(kt_gates_unmute);

static void drain_work(struct work_struct *work)
{
	complete(&container_of(work, struct drain, work)->done);
}

/* Code that could have been preempted is not on the trace path. */
static void drain_interrupt(void *data)
{
	struct pt_regs *regs = get_irq_regs();
	struct drain *drain = data;

	if (IS_ENABLED(CONFIG_PREEMPT_COUNT) ? preempt_count() == HARDIRQ_OFFSET :
					       regs && user_mode(regs))
		complete(&drain->done);
}

/*
 * The trace path runs where RCU is not watching, so it takes a task switch to
 * show that a CPU has left it. A real-time task may allow none, so a CPU that
 * keeps us waiting is interrupted until it is caught elsewhere.
 */
static void drain_cpus(const struct cpumask *cpus)
{
	unsigned int cpu;

	lockdep_assert_held(&kt_lock);
	cpus_read_lock();
	for_each_cpu_and(cpu, cpus, cpu_online_mask) {
		struct drain *drain = per_cpu_ptr(&drains, cpu);

		reinit_completion(&drain->done);
		queue_work_on(cpu, system_highpri_wq, &drain->work);
	}
	for_each_cpu_and(cpu, cpus, cpu_online_mask) {
		struct drain *drain = per_cpu_ptr(&drains, cpu);

		while (!wait_for_completion_timeout(&drain->done, DRAIN_PATIENCE))
			smp_call_function_single(cpu, drain_interrupt, drain, true);
		cancel_work_sync(&drain->work);
	}
	cpus_read_unlock();
}

void kt_gates_drain(const struct kt_session *session)
{
	drain_cpus(&session->used_cpus);
}

void kt_gates_drain_all(void)
{
	drain_cpus(cpu_possible_mask);
}

void kt_gates_pause(struct kt_session *session)
{
	WRITE_ONCE(session->paused, true);
	kt_gates_update(session);
	kt_gates_drain(session);
}

void kt_gates_resume(struct kt_session *session)
{
	/* Partner: update_gate(), on a CPU that is just coming up. */
	smp_store_release(&session->paused, false);
	kt_gates_update(session);
}

void kt_gate_set_online(struct kt_session *session, bool online)
{
	this_cpu_ptr(session->cpus)->online = online;
	update_gate(session);
}

/* Hotplug callbacks cannot take kt_lock, whose holder may be waiting for hotplug. */
static int cpu_changed(struct hlist_node *node, bool online)
{
	struct kt_session *session = container_of(node, struct kt_session, hotplug);

	local_irq_disable();
	kt_gate_set_online(session, online);
	local_irq_enable();
	if (online)
		queue_work(kt_workqueue, &session->grow);
	return 0;
}

static int cpu_came_up(unsigned int nr, struct hlist_node *node)
{
	return cpu_changed(node, true);
}

static int cpu_goes_down(unsigned int nr, struct hlist_node *node)
{
	return cpu_changed(node, false);
}

/* Neither of these runs the callbacks, as that would wake a thread on every CPU. */
int kt_gates_add(struct kt_session *session)
{
	int err = cpuhp_state_add_instance_nocalls(hotplug_state, &session->hotplug);
	unsigned int cpu;

	cpus_read_lock();
	for_each_online_cpu(cpu)
		per_cpu_ptr(session->cpus, cpu)->online = true;
	cpus_read_unlock();
	return err;
}

void kt_gates_remove(struct kt_session *session)
{
	cpuhp_state_remove_instance_nocalls(hotplug_state, &session->hotplug);
}

int kt_gates_init(void)
{
	unsigned int cpu;
	int state;

	for_each_possible_cpu(cpu) {
		INIT_WORK(&per_cpu_ptr(&drains, cpu)->work, drain_work);
		init_completion(&per_cpu_ptr(&drains, cpu)->done);
	}
	kt_workqueue = alloc_workqueue(KBUILD_MODNAME, WQ_UNBOUND, 0);
	if (!kt_workqueue)
		return -ENOMEM;
	state = cpuhp_setup_state_multi(CPUHP_AP_ONLINE_DYN, "trace/ktracer:online",
					cpu_came_up, cpu_goes_down);
	if (state < 0) {
		destroy_workqueue(kt_workqueue);
		return state;
	}
	hotplug_state = state;
	return 0;
}

void kt_gates_exit(void)
{
	cpuhp_remove_multi_state(hotplug_state);
	destroy_workqueue(kt_workqueue);
}
