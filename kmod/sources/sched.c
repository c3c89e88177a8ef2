// SPDX-License-Identifier: GPL-2.0-only
/*
 * The probes on the scheduler run with interrupts off. Those on interrupts only note what
 * is being served, so that a wake-up can name that and not the task that it landed on.
 */
#include <linux/interrupt.h>
#include <linux/kprobes.h>
#include <linux/mm_types.h>
#include <trace/events/irq.h>
#include <trace/events/sched.h>
#include <trace/events/timer.h>

#include "compat.h"
#include "core/tracepoints.h"
#include "items/record.h"
#include "items/stack.h"
#include "items/tracer_cpus.h"
#include "sources/sched.h"

/* A wake-up that is over in 10 us needs only one record. */
#define QUICK_WAKEUP_HZ	100000

struct sched_cpu {
	/* What is being served, or NULL. */
	const struct irqaction *handler;
	const void *timer_function;		/* in a hard interrupt */
	/* On PREEMPT_RT, other tasks run in the middle of a softirq. */
	const struct task_struct *softirq_task;
	unsigned int irq, softirq;

	/* An interrupt wakes the thread that takes over its work only when its handler is over. */
	bool raised_by_interrupt;		/* the latest softirq */
	struct {
		pid_t tid;
		unsigned int irq;
		char name[KT_WAKER_LEN];
	} threaded;				/* the latest handler that asked for its thread */

	/* The task that this CPU last began to wake. It is only ever compared. */
	const struct task_struct *waking;
	u32 waking_switches;
	u64 waking_time;

	struct kt_kernel_stack stack;
	struct kt_frame_sizes frame_sizes;
};

/* NULL while the source is detached. */
static struct sched_cpu __percpu *sched_cpus;

static const char softirq_names[NR_SOFTIRQS][KT_COMM_LEN] = {
	[HI_SOFTIRQ] = "HI", [TIMER_SOFTIRQ] = "TIMER", [NET_TX_SOFTIRQ] = "NET_TX",
	[NET_RX_SOFTIRQ] = "NET_RX", [BLOCK_SOFTIRQ] = "BLOCK", [IRQ_POLL_SOFTIRQ] = "IRQ_POLL",
	[TASKLET_SOFTIRQ] = "TASKLET", [SCHED_SOFTIRQ] = "SCHED", [HRTIMER_SOFTIRQ] = "HRTIMER",
	[RCU_SOFTIRQ] = "RCU",
};

static __always_inline const char *handler_name(const struct irqaction *action)
{
	return action->name ?: "unnamed";
}

static void handler_began(void *data, int irq, struct irqaction *action)
{
	this_cpu_write(sched_cpus->irq, irq);
	this_cpu_write(sched_cpus->handler, action);
}

static void handler_ended(void *data, int irq, struct irqaction *action, int result)
{
	struct sched_cpu *own = this_cpu_ptr(sched_cpus);
	const char *name = handler_name(action);

	own->handler = NULL;
	if (result != IRQ_WAKE_THREAD || !action->thread)
		return;
	own->threaded.tid = action->thread->pid;
	own->threaded.irq = irq;
	for (int i = 0; i < KT_WAKER_LEN; i++)
		own->threaded.name[i] = READ_ONCE(*name) ? *name++ : 0;
}

static void timer_began(void *data, struct hrtimer *timer, kt_hrtimer_now_t now)
{
	if (in_hardirq())
		this_cpu_write(sched_cpus->timer_function, ACCESS_PRIVATE(timer, function));
}

static void timer_ended(void *data, struct hrtimer *timer)
{
	this_cpu_write(sched_cpus->timer_function, NULL);
}

static void softirq_raised(void *data, unsigned int nr)
{
	this_cpu_write(sched_cpus->raised_by_interrupt, !!in_hardirq());
}

static void softirq_began(void *data, unsigned int nr)
{
	this_cpu_write(sched_cpus->softirq, nr);
	this_cpu_write(sched_cpus->softirq_task, current);
}

/* Idle tasks neither sleep nor wait, so they appear only as the other task of a record. */
static __always_inline bool is_selected(const struct kt_cpu *cpu, const struct task_struct *task)
{
	return READ_ONCE(cpu->gate) & cpu->classes[task->tgid] && task->pid;
}

/* With this in every record, a reader knows whether it has missed a switch of the task. */
static __always_inline u32 switches_of(const struct task_struct *task)
{
	return READ_ONCE(task->nvcsw) + READ_ONCE(task->nivcsw);
}

static __always_inline void set_name(struct kt_record *rec, const char *name, size_t limit)
{
	for (size_t i = 0; i < limit && READ_ONCE(name[i]); i++)
		rec->sched.name[i] = name[i];
}

static __always_inline void name_task(struct kt_record *rec, const struct task_struct *task)
{
	rec->sched.tid = task->pid;
	rec->sched.pid = task->tgid;
	set_name(rec, task->comm, KT_COMM_LEN);
}

/* Returns the stack above the probe that @from describes. */
static const struct kt_kernel_stack *take_stack(struct kt_cpu *cpu, struct kt_stack_start from)
{
	struct sched_cpu *own = this_cpu_ptr(sched_cpus);
	struct kt_mute mute;

	if (!kt_stack_retrace(&own->stack, &own->frame_sizes, from)) {
		/* The kernel's unwinder can be traced. */
		kt_gate_mute(cpu, &mute);
		kt_stack_walk_from(&own->stack, &own->frame_sizes, from);
		kt_gate_unmute(cpu, &mute);
	}
	return &own->stack;
}

/* Opens a record of @task, made at @ip. @stack may be NULL. */
static __always_inline struct kt_record *open_record(struct kt_cpu *cpu, struct kt_draft *draft,
						     u8 type, u8 flags,
						     const struct task_struct *task,
						     unsigned long ip,
						     const struct kt_kernel_stack *stack)
{
	struct kt_record *rec = kt_record_open(cpu, draft, type, flags,
					       stack ? KT_ITEM_BYTES(stack->nr_frames) : 0);

	if (!rec)
		return NULL;
	kt_record_set_task(rec, task);
	kt_record_set_place(rec, &(struct kt_place){
		.ip = ip,
		.caller = stack && stack->nr_frames > 1 ? stack->frames[1] : 0,
		.context = kt_context(),
		.psr = kt_psr(),
	});
	for (int i = 0; i < KT_NR_ARGS; i++)
		WRITE_ONCE(rec->arg[i], 0);
	rec->sched.switches = switches_of(task);
	if (stack)
		kt_stack_put(draft->items, KT_ITEM_KERNEL_STACK, stack->frames, stack->nr_frames,
			     stack->cut);
	return rec;
}

static __always_inline char state_letter(bool preempted, const struct task_struct *task,
					 unsigned int state)
{
	/* A pending signal cancels a sleep, and some kernels leave that out of @state. */
	if (preempted || state == TASK_RUNNING || task_is_running(task))
		return 'R';
	if (state & TASK_INTERRUPTIBLE)
		return 'S';
	if (state & TASK_DEAD)
		return 'X';
	if (state & (__TASK_STOPPED | __TASK_TRACED))
		return 'T';
	if (state & TASK_PARKED)
		return 'P';
	return state & TASK_NOLOAD ? 'I' : 'D';
}

static void switched(void *data, bool preempted, struct task_struct *prev, struct task_struct *next,
		     unsigned int prev_state)
{
	struct kt_cpu *cpu = this_cpu_ptr(&kt_tracer_cpus);
	bool out = is_selected(cpu, prev), in = is_selected(cpu, next);
	struct kt_record *rec;
	struct kt_draft draft;
	u64 begin;

	if (!out && !in)
		return;
	begin = kt_cycles();
	if (out) {
		char state = state_letter(preempted, prev, prev_state);
		bool sleeps = state != 'R' && state != 'X';

		rec = open_record(cpu, &draft, KT_REC_SWITCH, 0, prev, _RET_IP_,
				  sleeps ? take_stack(cpu, kt_stack_here()) : NULL);
		if (rec) {
			rec->sched.state = state;
			name_task(rec, next);
			kt_record_close(cpu, &draft);
		}
	}
	rec = in ? open_record(cpu, &draft, KT_REC_SWITCH, KT_RECF_SWITCH_IN, next, _RET_IP_, NULL) :
		   NULL;
	if (rec) {
		name_task(rec, prev);
		kt_record_close(cpu, &draft);
	}
	cpu->stats.event_cycles += kt_cycles() - begin;
}
NOKPROBE_SYMBOL(switched);

/* Compares the first eight bytes, without a call that could be traced. */
#define NAMED(task, start)	(*(const u64 *)(task)->comm == *(const u64 *)(start))

/* The kernel exports no other way to know ksoftirqd and ktimers. */
static __always_inline bool serves_softirqs(const struct task_struct *task)
{
	return task->flags & PF_KTHREAD && (NAMED(task, "ksoftirq") || NAMED(task, "ktimers/"));
}

static __always_inline enum kt_sched_by find_waker(const struct sched_cpu *own,
						   const struct task_struct *task)
{
	if (in_hardirq())
		return own->timer_function ? KT_BY_HRTIMER : KT_BY_IRQ;
	if (in_serving_softirq())
		return KT_BY_SOFTIRQ;
	/* On its way out, an interrupt has already left the preemption count. */
	return own->raised_by_interrupt && serves_softirqs(task) ? KT_BY_IRQ : KT_BY_TASK;
}

static __always_inline void name_waker(struct kt_record *rec, const struct sched_cpu *own,
				       const struct task_struct *task, enum kt_sched_by by)
{
	rec->sched.by = by;
	if (by == KT_BY_TASK || by == KT_BY_FORK) {
		name_task(rec, current);
	} else if (by == KT_BY_HRTIMER) {
		rec->sched.timer_function = (unsigned long)own->timer_function;
	} else if (by == KT_BY_SOFTIRQ && own->softirq_task == current) {
		set_name(rec, softirq_names[own->softirq], KT_COMM_LEN);
	} else if (by == KT_BY_IRQ && own->handler) {
		rec->sched.irq = own->irq;
		set_name(rec, handler_name(own->handler), KT_WAKER_LEN);
	} else if (by == KT_BY_IRQ && own->threaded.tid == task->pid) {
		rec->sched.irq = own->threaded.irq;
		set_name(rec, own->threaded.name, KT_WAKER_LEN);
	}
}

static void record_wakeup(struct kt_cpu *cpu, const struct task_struct *task, enum kt_sched_by by,
			  struct kt_stack_start from)
{
	const struct sched_cpu *own = this_cpu_ptr(sched_cpus);
	bool nameless = by == KT_BY_IRQ && !own->handler && own->threaded.tid != task->pid;
	u64 begin = kt_cycles();
	struct kt_record *rec;
	struct kt_draft draft;

	/* The system vectors of x86-64 have no handler to be named by. */
	rec = open_record(cpu, &draft, KT_REC_WAKEUP, 0, task, from.ip,
			  nameless ? take_stack(cpu, from) : NULL);
	if (rec) {
		name_waker(rec, own, task, by);
		kt_record_close(cpu, &draft);
	}
	cpu->stats.event_cycles += kt_cycles() - begin;
}
NOKPROBE_SYMBOL(record_wakeup);

/* Interrupts may be on if a task wakes itself, which only cancels a sleep that has not begun. */
static void waking(void *data, struct task_struct *task)
{
	struct kt_cpu *cpu = this_cpu_ptr(&kt_tracer_cpus);
	struct sched_cpu *own = this_cpu_ptr(sched_cpus);

	if (task == current || !is_selected(cpu, task))
		return;
	own->waking = task;
	own->waking_switches = switches_of(task);
	record_wakeup(cpu, task, find_waker(own, task), kt_stack_here());
	own->waking_time = kt_cycles();
}
NOKPROBE_SYMBOL(waking);

/*
 * A waker may have to wait before it queues the task, or leave that to the task's own CPU.
 * The kernel counts the wait for a CPU from then, so that gets a record of its own.
 */
static void queued(void *data, struct task_struct *task)
{
	struct kt_cpu *cpu = this_cpu_ptr(&kt_tracer_cpus);
	struct sched_cpu *own = this_cpu_ptr(sched_cpus);

	if (task == current || !is_selected(cpu, task))
		return;
	if (own->waking != task || own->waking_switches != switches_of(task) ||
	    kt_cycles() - own->waking_time > kt_cycles_hz() / QUICK_WAKEUP_HZ)
		record_wakeup(cpu, task, KT_BY_QUEUE, (struct kt_stack_start){ _RET_IP_ });
}
NOKPROBE_SYMBOL(queued);

static void forked(void *data, struct task_struct *task)
{
	struct kt_cpu *cpu = this_cpu_ptr(&kt_tracer_cpus);

	if (is_selected(cpu, task))
		record_wakeup(cpu, task, KT_BY_FORK, (struct kt_stack_start){ _RET_IP_ });
}
NOKPROBE_SYMBOL(forked);

/* The branch that is not chosen checks the function's type. */
#define PROBE(name, function) \
	{ #name, __builtin_choose_expr(1, function, check_trace_callback_type_##name(function)) }

/* The end of an interrupt is watched before its beginning is, so that nothing stale is named. */
static const struct probe {
	const char *tracepoint;
	void *function;
} probes[] = {
	PROBE(irq_handler_exit, handler_ended),
	PROBE(irq_handler_entry, handler_began),
	PROBE(hrtimer_expire_exit, timer_ended),
	PROBE(hrtimer_expire_entry, timer_began),
	PROBE(softirq_raise, softirq_raised),
	PROBE(softirq_entry, softirq_began),
	PROBE(sched_waking, waking),
	PROBE(sched_wakeup, queued),
	PROBE(sched_wakeup_new, forked),
	PROBE(sched_switch, switched),
};

static void remove_probes(unsigned int count)
{
	while (count--)
		tracepoint_probe_unregister(kt_tracepoint_find(probes[count].tracepoint),
					    probes[count].function, NULL);
	tracepoint_synchronize_unregister();
	free_percpu(sched_cpus);
	sched_cpus = NULL;
}

static int sched_attach(const struct kt_plan *plan)
{
	if (!plan->session->sched || sched_cpus)
		return 0;
	sched_cpus = alloc_percpu(struct sched_cpu);
	if (!sched_cpus)
		return -ENOMEM;
	for (unsigned int i = 0; i < ARRAY_SIZE(probes); i++) {
		struct tracepoint *tracepoint = kt_tracepoint_find(probes[i].tracepoint);
		int err = tracepoint ? tracepoint_probe_register(tracepoint, probes[i].function, NULL) :
				       -EOPNOTSUPP;

		if (err) {
			remove_probes(i);
			return err;
		}
	}
	return 0;
}

static void sched_detach(const struct kt_plan *plan)
{
	if (sched_cpus && !(plan->installed && plan->session->sched))
		remove_probes(ARRAY_SIZE(probes));
}

const struct kt_source kt_sched_source = {
	.attach	= sched_attach,
	.detach	= sched_detach,
};
