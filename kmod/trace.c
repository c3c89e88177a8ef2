// SPDX-License-Identifier: GPL-2.0-only
/*
 * The trace path for function entries. Every instruction here is paid at
 * every traced call: run "make bench" after any change.
 *
 * It calls nothing that can be traced, so it needs no guard against recursion,
 * and the ring lets interrupts nest in it. It may run where RCU is not
 * watching; having preemption off is what keeps its pointers valid.
 */
#include <linux/kprobes.h>
#include <linux/trace_recursion.h>

#include "compat.h"
#include "record.h"
#include "table.h"
#include "trace.h"

static __always_inline void set_call(struct kt_record *rec, unsigned long ip, unsigned long caller,
				     struct ftrace_regs *fregs)
{
	rec->ip = ip;
	rec->caller = caller;
	rec->psr = kt_psr();
	rec->sp = kt_fregs_sp(fregs);
	rec->arg[0] = kt_fregs_arg(fregs, 0);
	rec->arg[1] = kt_fregs_arg(fregs, 1);
	rec->arg[2] = kt_fregs_arg(fregs, 2);
	rec->arg[3] = kt_fregs_arg(fregs, 3);
	rec->arg[4] = kt_fregs_arg(fregs, 4);
	rec->arg[5] = kt_fregs_arg(fregs, 5);
}

/* When several tracers share a function, ftrace's loop over them holds preemption off. */
static __always_inline u32 without_ftrace(u32 context)
{
	bool in_loop = current->trace_recursion & BIT(TRACE_LIST_START + trace_get_context_bit());

	return context - (in_loop && context & KT_CTX_PREEMPT);
}

/* Every case but the plain one. Entered with preemption off, and turns it back on. */
static noinline void trace_general(unsigned long ip, unsigned long caller, u32 context,
				   struct ftrace_regs *fregs)
{
	struct kt_cpu *cpu = raw_cpu_ptr(&kt_main_cpus);
	struct kt_counts *counts = READ_ONCE(cpu->counts);
	const struct kt_slot *slot = counts ? kt_table_find(counts, ip) : NULL;
	struct kt_record *rec;
	struct kt_draft draft;

	if (!slot)
		goto out;
	kt_local_inc(&counts->hits[slot->index]);
	rec = kt_record_open(cpu, &draft, KT_REC_ENTRY, 0, 0);
	if (!rec)
		goto out;
	rec->context = without_ftrace(context);
	set_call(rec, ip, caller, fregs);
	kt_record_close(cpu, &draft);
out:
	preempt_enable_notrace();
}
NOKPROBE_SYMBOL(trace_general);

void kt_trace_entry(unsigned long ip, unsigned long caller, struct ftrace_ops *ops,
		    struct ftrace_regs *fregs)
{
	const struct task_struct *task = current;
	u32 context = kt_context();
	const struct kt_slot *slot;
	struct kt_ring_head *ring;
	struct kt_counts *counts;
	struct kt_claim claim;
	struct kt_cpu *cpu;
	u8 class;

	preempt_disable_notrace();
	cpu = raw_cpu_ptr(&kt_main_cpus);
	class = cpu->classes[(u32)task->tgid];
	if (unlikely(!(class & cpu->plain_gate))) {
		if (class & cpu->gate)
			goto general;
		goto out;
	}
	/* The gate, then what it guards. */
	barrier();
	counts = READ_ONCE(cpu->counts);
	ring = cpu->head;

	slot = kt_table_find(counts, ip);
	if (unlikely(!slot || task->trace_recursion ||
		     !kt_ring_try_reserve(ring, sizeof(struct kt_record), &claim)))
		goto general;

	kt_local_inc(&counts->hits[slot->index]);
	claim.rec->size = sizeof(struct kt_record);
	claim.rec->type = KT_REC_ENTRY;
	claim.rec->flags = 0;
	claim.rec->context = context;
	kt_record_set_task(claim.rec, task);
	set_call(claim.rec, ip, caller, fregs);
	kt_ring_commit(ring, &claim);
out:
	preempt_enable_notrace();
	return;

general:
	trace_general(ip, caller, context, fregs);
}
NOKPROBE_SYMBOL(kt_trace_entry);
