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

#include "core/count_table.h"
#include "core/gate.h"
#include "core/ring.h"

struct workqueue_struct *kt_workqueue;
static enum cpuhp_state hotplug_state;

static struct kt_slot free_slot;
static struct kt_counts no_counts = { .index.slots = &free_slot };

static __always_inline void shut_gates(struct kt_cpu *cpu)
{
	WRITE_ONCE(cpu->gate, 0);
	WRITE_ONCE(cpu->plain_gate, 0);
	WRITE_ONCE(cpu->graph_gate, 0);
	WRITE_ONCE(cpu->lock_gate, 0);
	WRITE_ONCE(cpu->hook_gate, 0);
	WRITE_ONCE(cpu->plain_counts, &no_counts);
	WRITE_ONCE(cpu->plain_since, U64_MAX);
}

/* An NMI may come between any two of these, and finds at least the general path open. */
static void open_gates(struct kt_cpu *cpu, u8 classes, bool every_task)
{
	struct kt_counts *counts = READ_ONCE(cpu->counts);
	bool values = READ_ONCE(cpu->session->has_values), graph = counts && counts->graph;
	bool only_locks = every_task && !values && !graph && kt_plain_psr_works();

	WRITE_ONCE(cpu->plain_counts, &no_counts);
	WRITE_ONCE(cpu->plain_room,
		   values || every_task ? 0 : KT_CURSOR_SEALED - sizeof(struct kt_record));
	WRITE_ONCE(cpu->gate, classes);
	WRITE_ONCE(cpu->hook_gate, every_task ? KT_GATE_EVERY_TASK : classes);
	WRITE_ONCE(cpu->plain_gate, !graph && !every_task ? classes : 0);
	WRITE_ONCE(cpu->graph_gate, graph && !every_task ? classes : 0);
	WRITE_ONCE(cpu->lock_gate, only_locks ? classes : 0);
	if (counts && kt_plain_psr_works()) {
		WRITE_ONCE(cpu->plain_counts, counts);
		WRITE_ONCE(cpu->plain_since, kt_cycles());
	}
}

/* Called after opening a gate. Partner: the xchg() in kt_session_freeze(). */
static __always_inline void keep_any_freeze(struct kt_cpu *cpu)
{
	smp_mb(); /* The gate before the flag. */
	if (!READ_ONCE(cpu->session->on))
		shut_gates(cpu);
}

/* Runs on the CPU concerned, with interrupts off. */
static void update_gate(void *info)
{
	struct kt_session *session = info;
	struct kt_cpu *cpu = this_cpu_ptr(session->cpus);
	void (*on_every_task)(void);

	/* Partners: kt_session_start() and kt_gates_resume(). */
	if (!cpu->online || !smp_load_acquire(&session->on) || smp_load_acquire(&session->paused) ||
	    /* Partner: set_ring(). */
	    !smp_load_acquire(&cpu->head) || !kt_session_chose(session, smp_processor_id())) {
		shut_gates(cpu);
		return;
	}

	/* Partner: kt_items_set_locks(). */
	on_every_task = smp_load_acquire(&session->on_every_task);
	if (on_every_task && !kt_gate_sees_every_task(cpu))
		on_every_task();
	open_gates(cpu, READ_ONCE(session->tasks.wanted), on_every_task);
	keep_any_freeze(cpu);
}

void kt_gates_update(struct kt_session *session)
{
	on_each_cpu_mask(&session->used_cpus, update_gate, session, true);
}

void kt_gates_shut(struct kt_session *session)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		shut_gates(per_cpu_ptr(session->cpus, cpu));
}
NOKPROBE_SYMBOL(kt_gates_shut);

void kt_gate_mute(struct kt_cpu *cpu, struct kt_mute *saved)
{
	*saved = (struct kt_mute){ READ_ONCE(cpu->plain_counts), cpu->muted };
	WRITE_ONCE(cpu->plain_counts, &no_counts);
	WRITE_ONCE(cpu->muted, interrupt_context_level() + 1);
}
NOKPROBE_SYMBOL(kt_gate_mute);

void kt_gate_unmute(struct kt_cpu *cpu, const struct kt_mute *saved)
{
	WRITE_ONCE(cpu->muted, saved->muted);
	if (saved->plain_counts == &no_counts)
		return;
	WRITE_ONCE(cpu->plain_counts, saved->plain_counts);
	keep_any_freeze(cpu);
}
NOKPROBE_SYMBOL(kt_gate_unmute);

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
		queue_work(kt_workqueue, &session->cpu_added);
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

	kt_gates_shut(session);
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
	int state;

	kt_drain_init();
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
	kt_drain_exit();
	destroy_workqueue(kt_workqueue);
}
