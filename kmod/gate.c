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

#include "gate.h"
#include "held.h"
#include "locks.h"
#include "session.h"

static enum cpuhp_state hotplug_state;
static DEFINE_PER_CPU(struct work_struct, drain_work);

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
			  !READ_ONCE(session->counters));
	/* Do not undo a freeze. Partner: the xchg() in kt_session_freeze(). */
	smp_mb();
	if (!READ_ONCE(session->on))
		set_gates(cpu, 0, false);
}

void kt_gates_update(struct kt_session *session)
{
	on_each_cpu(update_gate, session, true);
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

static void drained(struct work_struct *work)
{
}

/*
 * The trace path runs where RCU is not watching, so only a task switch on each
 * CPU shows that it has left. synchronize_rcu_tasks_rude() does the same, but
 * rests for a tenth of a second between grace periods, with tracing paused.
 */
void kt_gates_drain(void)
{
	unsigned int cpu;

	lockdep_assert_held(&kt_lock);
	cpus_read_lock();
	for_each_online_cpu(cpu)
		queue_work_on(cpu, system_highpri_wq, per_cpu_ptr(&drain_work, cpu));
	for_each_online_cpu(cpu)
		flush_work(per_cpu_ptr(&drain_work, cpu));
	cpus_read_unlock();
}

void kt_gates_pause(struct kt_session *session)
{
	WRITE_ONCE(session->paused, true);
	kt_gates_update(session);
	kt_gates_drain();
}

void kt_gates_resume(struct kt_session *session)
{
	/* Partner: update_gate(), on a CPU that is just coming up. */
	smp_store_release(&session->paused, false);
	kt_gates_update(session);
}

/* Hotplug callbacks cannot take kt_lock, whose holder may be waiting for hotplug. */
static void set_online(struct kt_session *session, bool online)
{
	local_irq_disable();
	this_cpu_ptr(session->cpus)->online = online;
	update_gate(session);
	local_irq_enable();
}

static int cpu_came_up(unsigned int nr, struct hlist_node *node)
{
	struct kt_session *session = container_of(node, struct kt_session, hotplug);

	set_online(session, true);
	schedule_work(&session->grow);
	return 0;
}

static int cpu_goes_down(unsigned int nr, struct hlist_node *node)
{
	set_online(container_of(node, struct kt_session, hotplug), false);
	return 0;
}

int kt_gates_add(struct kt_session *session)
{
	return cpuhp_state_add_instance(hotplug_state, &session->hotplug);
}

void kt_gates_remove(struct kt_session *session)
{
	cpuhp_state_remove_instance(hotplug_state, &session->hotplug);
}

int kt_gates_init(void)
{
	unsigned int cpu;
	int state;

	for_each_possible_cpu(cpu)
		INIT_WORK(per_cpu_ptr(&drain_work, cpu), drained);
	state = cpuhp_setup_state_multi(CPUHP_AP_ONLINE_DYN, "trace/ktracer:online",
					cpu_came_up, cpu_goes_down);
	if (state < 0)
		return state;
	hotplug_state = state;
	return 0;
}

void kt_gates_exit(void)
{
	cpuhp_remove_multi_state(hotplug_state);
}
