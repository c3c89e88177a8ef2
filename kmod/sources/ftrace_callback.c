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

#include "compat.h"
#include "core/count_table.h"
#include "core/trigger.h"
#include "items/lock_calls.h"
#include "items/record.h"
#include "items/tracer_cpus.h"
#include "sources/ftrace.h"
#include "sources/source.h"

#define cpu_read(cpu, member)	kt_percpu_read(cpu, kt_tracer_cpus, member)

static __always_inline void set_call(struct kt_record *rec, unsigned long ip, unsigned long caller,
				     struct ftrace_regs *fregs, bool plain)
{
	rec->ip = ip;
	rec->caller = caller;
	rec->psr = plain ? kt_plain_psr() : kt_psr();
	rec->sp = kt_fregs_sp(fregs);
	rec->arg[0] = kt_fregs_arg(fregs, 0);
	rec->arg[1] = kt_fregs_arg(fregs, 1);
	rec->arg[2] = kt_fregs_arg(fregs, 2);
	rec->arg[3] = kt_fregs_arg(fregs, 3);
	rec->arg[4] = kt_fregs_arg(fregs, 4);
	rec->arg[5] = kt_fregs_arg(fregs, 5);
}

/* A hook that has no plain slot may be a stop point's. */
static noinline void stop_if_asked(struct kt_counts *counts, unsigned long ip, unsigned long caller,
				   struct ftrace_regs *fregs)
{
	const struct kt_slot *slot = kt_counts_find(counts, kt_stop_key(ip));
	struct kt_cpu *cpu = raw_cpu_ptr(&kt_tracer_cpus);
	struct kt_record *rec;
	struct kt_draft draft;

	if (!slot)
		return;
	kt_local_inc(&counts->hits[slot->index]);
	rec = kt_record_open(cpu, &draft, KT_REC_ENTRY, KT_RECF_TRIGGER, 0);
	kt_trigger_pull(cpu, rec, KT_STOP_HIT, ip, 0);
	if (rec) {
		rec->context = kt_hooked_context();
		set_call(rec, ip, caller, fregs, false);
		kt_record_close(cpu, &draft);
	}
}
NOKPROBE_SYMBOL(stop_if_asked);

static __always_inline void write_entry(struct kt_cpu *cpu, unsigned long ip, unsigned long caller,
					struct ftrace_regs *fregs)
{
	struct kt_record *rec;
	struct kt_draft draft;

	rec = kt_record_open(cpu, &draft, KT_REC_ENTRY, 0, 0);
	if (rec) {
		rec->context = kt_hooked_context();
		set_call(rec, ip, caller, fregs, false);
		kt_record_close(cpu, &draft);
	}
}

/*
 * The next two finish what kt_ftrace_callback() began, up to turning preemption
 * back on. They take its arguments, and __used keeps the compiler from trimming
 * those, so that it can jump to them with its registers as they came.
 */
static noinline __used void record_counted(unsigned long ip, unsigned long caller,
				    struct ftrace_ops *ops, struct ftrace_regs *fregs)
{
	write_entry(raw_cpu_ptr(&kt_tracer_cpus), ip, caller, fregs);
	preempt_enable_notrace();
}
NOKPROBE_SYMBOL(record_counted);

/* While locks are tracked, unselected tasks come here too. */
static noinline __used void count_and_record(unsigned long ip, unsigned long caller,
				      struct ftrace_ops *ops, struct ftrace_regs *fregs)
{
	struct kt_cpu *cpu = raw_cpu_ptr(&kt_tracer_cpus);
	struct kt_counts *counts = kt_gate_admits(cpu) ? READ_ONCE(cpu->counts) : NULL;
	const struct kt_slot *slot = counts ? kt_counts_find(counts, ip) : NULL;

	if (slot) {
		kt_local_inc(&counts->hits[slot->index]);
		write_entry(cpu, ip, caller, fregs);
	} else if (counts) {
		stop_if_asked(counts, ip, caller, fregs);
	}
	if (kt_gate_sees_every_task(cpu))
		kt_lock_calls_hit(cpu, ip, caller, fregs);
	preempt_enable_notrace();
}
NOKPROBE_SYMBOL(count_and_record);

/* Values are fetched as late as they can be, to stay within the registers that need no saving. */
void kt_ftrace_callback(unsigned long ip, unsigned long caller, struct ftrace_ops *ops,
			struct ftrace_regs *fregs)
{
	const struct task_struct *task = current;
	const struct kt_slot *slot;
	struct kt_ring_head *ring;
	struct kt_counts *counts;
	struct kt_claim claim;
	struct kt_cpu *cpu;
	const u8 *class;

	preempt_disable_notrace();
	cpu = kt_percpu_base(kt_tracer_cpus);
	class = &cpu_read(cpu, classes)[(u32)task->tgid];
	if (unlikely(!(READ_ONCE(*class) & cpu_read(cpu, plain_gate)))) {
		if (READ_ONCE(*class) & cpu_read(cpu, hook_gate))
			return count_and_record(ip, caller, NULL, fregs);
		goto out;
	}
	/* The gate, then what it guards. */
	barrier();

	counts = cpu_read(cpu, counts);
	for (slot = kt_index_first(&counts->index, ip); unlikely(slot->ip != ip); slot++)
		if (READ_ONCE(slot->ip) == KT_SLOT_FREE)
			return count_and_record(ip, caller, NULL, fregs);
	kt_local_inc(&counts->hits[slot->index]);

	ring = cpu_read(cpu, head);
	if (unlikely(task->trace_recursion ||
		     !kt_ring_try_reserve(ring, sizeof(struct kt_record), &claim)))
		return record_counted(ip, caller, NULL, fregs);

	claim.rec->size = sizeof(struct kt_record);
	claim.rec->type = KT_REC_ENTRY;
	claim.rec->flags = 0;
	claim.rec->context = kt_context() - PREEMPT_DISABLE_OFFSET;
	kt_record_set_task(claim.rec, task);
	set_call(claim.rec, ip, caller, fregs, true);
	kt_ring_commit(ring, &claim);
out:
	preempt_enable_notrace();
}
NOKPROBE_SYMBOL(kt_ftrace_callback);
