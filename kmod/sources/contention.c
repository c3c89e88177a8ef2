// SPDX-License-Identifier: GPL-2.0-only
/*
 * The source of waits for locks. The kernel has these tracepoints only in its slow paths, so
 * a lock that is free costs nothing. A wait is two records, which readers pair: it may end on
 * another CPU, and one that never ends is the one that a crash dump should show.
 */
#include <linux/fdtable.h>
#include <linux/kprobes.h>
#include <linux/sched/signal.h>
#include <trace/events/lock.h>

#include "compat.h"
#include "core/tracepoints.h"
#include "items/record.h"
#include "items/stack.h"
#include "items/tracer_cpus.h"
#include "sources/contention.h"

static_assert(KT_WAITF_SPIN == LCB_F_SPIN && KT_WAITF_READ == LCB_F_READ &&
	      KT_WAITF_WRITE == LCB_F_WRITE && KT_WAITF_RT == LCB_F_RT &&
	      KT_WAITF_PERCPU == LCB_F_PERCPU && KT_WAITF_MUTEX == LCB_F_MUTEX);

#ifdef CONFIG_PREEMPT_RT
#define RTMUTEX_OFFSET	offsetof(struct rwbase_rt, rtmutex)
#else
#define RTMUTEX_OFFSET	0
#endif

struct scratch {
	bool busy;	/* an NMI must then do without a stack */
	struct kt_kernel_stack stack;
	struct kt_frame_sizes frame_sizes;
};

/* NULL while the source is detached. */
static struct scratch __percpu *scratches;
static u32 nr_attaches;

/*
 * A mutex announces a wait again whenever it changes between spinning and sleeping. It starts
 * by spinning, and spins again only as the first waiter, whose entry is on its own stack.
 */
static __always_inline bool is_same_wait(const void *lock, unsigned int flags)
{
	const void *waiter;

	if (!(flags & LCB_F_MUTEX))
		return false;
	if (!(flags & LCB_F_SPIN))
		return true;
	waiter = kt_mutex_first_waiter(lock);
	return waiter && object_is_on_stack(waiter);
}

static __always_inline void match_member(struct kt_record *rec, enum kt_lock_member member,
					 const void *start, size_t bytes)
{
	unsigned long offset = rec->wait.address - (unsigned long)start;

	if (offset < bytes) {
		rec->wait.member = member;
		rec->wait.member_offset = offset;
	}
}

/* This only compares addresses, so the task may lack any of these objects or be losing them. */
#define MATCH(rec, member, object, field) \
	match_member(rec, member, (void *)READ_ONCE(object) + offsetof(typeof(*(object)), field), \
		     sizeof((object)->field))

static __always_inline void find_member(struct kt_record *rec)
{
	struct task_struct *task = current;

	MATCH(rec, KT_MEMBER_MMAP_LOCK, task->mm, mmap_lock);
	MATCH(rec, KT_MEMBER_PAGE_TABLE_LOCK, task->mm, page_table_lock);
	MATCH(rec, KT_MEMBER_SIGLOCK, *(struct sighand_struct __force **)&task->sighand, siglock);
	MATCH(rec, KT_MEMBER_FILE_LOCK, task->files, file_lock);
	MATCH(rec, KT_MEMBER_PI_LOCK, task, pi_lock);
	MATCH(rec, KT_MEMBER_ALLOC_LOCK, task, alloc_lock);
	MATCH(rec, KT_MEMBER_EXEC_UPDATE_LOCK, task->signal, exec_update_lock);
}

/* Writes a record of either type. @stack may be NULL. */
static void record_wait(struct kt_cpu *cpu, u8 type, const struct kt_place *place, const void *lock,
			u32 flags, int error, const struct kt_kernel_stack *stack)
{
	struct kt_record *rec;
	struct kt_draft draft;

	rec = kt_record_open(cpu, &draft, type, 0, stack ? KT_ITEM_BYTES(stack->nr_frames) : 0);
	if (!rec)
		return;
	kt_record_set_place(rec, place);
	for (int i = 0; i < KT_NR_ARGS; i++)
		WRITE_ONCE(rec->arg[i], 0);
	rec->wait.address = (unsigned long)lock;
	rec->wait.switches = current->nvcsw + current->nivcsw;
	rec->wait.stretch = READ_ONCE(cpu->session->start_ns) + nr_attaches;
	rec->wait.flags = flags;
	rec->wait.error = error;
	rec->wait.rtmutex_offset = RTMUTEX_OFFSET;
	find_member(rec);
	if (stack)
		kt_stack_put(draft.items, KT_ITEM_KERNEL_STACK, stack->frames, stack->nr_frames,
			     stack->cut);
	kt_record_close(cpu, &draft);
}
NOKPROBE_SYMBOL(record_wait);

static __always_inline void take_stack(struct kt_cpu *cpu, struct scratch *scratch,
				       struct kt_stack_start from)
{
	struct kt_mute mute;

	if (kt_stack_retrace(&scratch->stack, &scratch->frame_sizes, from))
		return;
	/* The kernel's unwinder can be traced. */
	kt_gate_mute(cpu, &mute);
	kt_stack_walk_from(&scratch->stack, &scratch->frame_sizes, from);
	kt_gate_unmute(cpu, &mute);
}

#define PLACE_HERE	{ .ip = _RET_IP_, .context = kt_context(), .psr = kt_psr() }

/*
 * The stack is taken now, while the task would only be waiting, and not once it holds the lock.
 * Some kernels let a probe be preempted, so both of these turn interrupts off.
 */
static void wait_began(void *data, void *lock, unsigned int flags)
{
	struct kt_place place = PLACE_HERE;
	struct scratch *scratch;
	struct kt_cpu *cpu;
	unsigned long irqs;
	u64 begin;

	if (is_same_wait(lock, flags))
		return;
	local_irq_save(irqs);
	cpu = this_cpu_ptr(&kt_tracer_cpus);
	if (kt_gate_admits(cpu)) {
		begin = kt_cycles();
		scratch = this_cpu_ptr(scratches);
		if (READ_ONCE(scratch->busy)) {
			record_wait(cpu, KT_REC_WAIT, &place, lock, flags, 0, NULL);
		} else {
			WRITE_ONCE(scratch->busy, true);
			barrier();
			take_stack(cpu, scratch, kt_stack_here());
			record_wait(cpu, KT_REC_WAIT, &place, lock, flags, 0, &scratch->stack);
			barrier();
			WRITE_ONCE(scratch->busy, false);
		}
		cpu->stats.event_cycles += kt_cycles() - begin;
	}
	local_irq_restore(irqs);
}
NOKPROBE_SYMBOL(wait_began);

static void wait_ended(void *data, void *lock, int error)
{
	struct kt_place place = PLACE_HERE;
	struct kt_cpu *cpu;
	unsigned long irqs;
	u64 begin;

	local_irq_save(irqs);
	cpu = this_cpu_ptr(&kt_tracer_cpus);
	if (kt_gate_admits(cpu)) {
		begin = kt_cycles();
		record_wait(cpu, KT_REC_WAITED, &place, lock, 0, error, NULL);
		cpu->stats.event_cycles += kt_cycles() - begin;
	}
	local_irq_restore(irqs);
}
NOKPROBE_SYMBOL(wait_ended);

/* Ends are watched for longer than beginnings, so that no wait seems to go on for ever. */
static int contention_attach(const struct kt_plan *plan)
{
	int err;

	if (!plan->session->contention || scratches)
		return 0;
	scratches = alloc_percpu(struct scratch);
	if (!scratches)
		return -ENOMEM;
	nr_attaches++;
	err = kt_tracepoint_register(contention_end, wait_ended, NULL);
	if (err)
		goto free_scratches;
	err = kt_tracepoint_register(contention_begin, wait_began, NULL);
	if (!err)
		return 0;

	kt_tracepoint_unregister(contention_end, wait_ended, NULL);
free_scratches:
	free_percpu(scratches);
	scratches = NULL;
	return err;
}

static void contention_detach(const struct kt_plan *plan)
{
	if (!scratches || (plan->installed && plan->session->contention))
		return;
	kt_tracepoint_unregister_nosync(contention_begin, wait_began, NULL);
	kt_tracepoint_unregister(contention_end, wait_ended, NULL);
	free_percpu(scratches);
	scratches = NULL;
}

const struct kt_source kt_contention_source = {
	.attach	= contention_attach,
	.detach	= contention_detach,
};
