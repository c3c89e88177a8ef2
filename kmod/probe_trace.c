// SPDX-License-Identifier: GPL-2.0-only
/*
 * The trace path for kprobes. They call it with preemption off, and never
 * while another of their handlers is running on the same CPU.
 */
#include "probe_trace.h"
#include "probes.h"
#include "record.h"
#include "table.h"
#include "trigger.h"

/* From kt_probe_diverted() to kt_probe_hit(), within which it runs. */
static DEFINE_PER_CPU(struct kt_call *, diverted_call);

/* NULL unless this CPU records the current task, and @probe's point is listed. */
static __always_inline const struct kt_slot *admit(const struct kt_cpu *cpu,
						   const struct kt_probe *probe,
						   struct kt_counts **counts)
{
	if (!kt_gate_admits(cpu))
		return NULL;
	/* The gate, then what it guards. */
	barrier();
	*counts = READ_ONCE(cpu->counts);
	return *counts ? kt_table_find(*counts, (unsigned long)probe) : NULL;
}

/* The preemption count as the probed code has it. */
static __always_inline u32 hit_context(struct kprobe *kp, const struct pt_regs *regs)
{
	if (kprobe_ftrace(kp))
		return kt_context_without_ftrace(kt_context() - PREEMPT_DISABLE_OFFSET);
	return kt_context() - kt_kprobe_share(regs);
}

static __always_inline void set_place(struct kt_record *rec, const struct kt_probe *probe,
				      unsigned long caller, struct pt_regs *regs)
{
	rec->ip = probe->ip;
	rec->caller = caller;
	rec->psr = kt_regs_psr(regs);
	rec->sp = kernel_stack_pointer(regs);
}

static __always_inline void set_arguments(struct kt_record *rec, struct pt_regs *regs)
{
	rec->arg[0] = regs_get_kernel_argument(regs, 0);
	rec->arg[1] = regs_get_kernel_argument(regs, 1);
	rec->arg[2] = regs_get_kernel_argument(regs, 2);
	rec->arg[3] = regs_get_kernel_argument(regs, 3);
	rec->arg[4] = regs_get_kernel_argument(regs, 4);
	rec->arg[5] = regs_get_kernel_argument(regs, 5);
}

int kt_probe_diverted(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	raw_cpu_write(diverted_call, (struct kt_call *)instance->data);
	kt_call_counts_learn(instance);
	return 0;
}
NOKPROBE_SYMBOL(kt_probe_diverted);

/* Has this call return through kt_probe_returned(). NULL if there is no slot for it. */
static __always_inline struct kt_call *divert(struct kt_cpu *cpu, struct kt_probe *probe,
					      struct pt_regs *regs)
{
	struct kt_call *call;

	raw_cpu_write(diverted_call, NULL);
	probe->divert(&probe->rp.kp, regs);
	call = raw_cpu_read(diverted_call);
	if (call)
		call->probe = probe;
	else
		kt_local_inc(&cpu->missed_returns);
	return call;
}

int kt_probe_hit(struct kprobe *kp, struct pt_regs *regs)
{
	struct kt_probe *probe = container_of(kp, struct kt_probe, rp.kp);
	struct kt_cpu *cpu = raw_cpu_ptr(&kt_main_cpus);
	const struct kt_slot *slot;
	struct kt_counts *counts;
	struct kt_record *rec;
	struct kt_draft draft;
	struct kt_call *call;
	unsigned long caller;
	bool stops;

	slot = admit(cpu, probe, &counts);
	if (!slot)
		return 0;
	kt_local_inc(&counts->hits[slot->index]);
	stops = slot->flags & KT_POINTF_STOP;
	/* Diverting overwrites the return address. */
	caller = probe->at_entry ? kt_regs_caller(regs) : 0;
	call = probe->returns ? divert(cpu, probe, regs) : NULL;

	rec = kt_record_open(cpu, &draft, probe->at_entry ? KT_REC_ENTRY : KT_REC_PROBE,
			     (call ? KT_RECF_PAIRED : 0) | (stops ? KT_RECF_TRIGGER : 0), 0);
	if (call) {
		call->entry_time = rec ? rec->time : kt_cycles();
		kt_call_counts_begin(&call->counts, rec ? draft.counters : NULL);
	}
	if (stops)
		kt_trigger_pull(cpu, rec, KT_STOP_HIT, probe->ip, 0);
	if (!rec)
		return 0;

	rec->context = hit_context(kp, regs);
	set_place(rec, probe, caller, regs);
	if (probe->at_entry)
		set_arguments(rec, regs);
	else
		memset(rec->arg, 0, sizeof(rec->arg));
	kt_record_close(cpu, &draft);
	return 0;
}
NOKPROBE_SYMBOL(kt_probe_hit);

/* After a move to a CPU whose clock is behind, a call may seem to end before it began. */
static __always_inline bool was_slow(const struct kt_call *call)
{
	return (s64)(kt_cycles() - call->entry_time) > (s64)READ_ONCE(call->probe->slow_cycles);
}

int kt_probe_returned(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct kt_call *call = (struct kt_call *)instance->data;
	struct kt_cpu *cpu = raw_cpu_ptr(&kt_main_cpus);
	const struct kt_slot *slot;
	struct kt_counts *counts;
	struct kt_record *rec;
	struct kt_draft draft;
	bool stops;

	slot = admit(cpu, call->probe, &counts);
	if (!slot)
		return 0;
	kt_local_inc(&cpu->returns);
	stops = slot->flags & KT_POINTF_STOP_SLOW && was_slow(call);

	rec = kt_record_open(cpu, &draft, KT_REC_RETURN, stops ? KT_RECF_TRIGGER : 0,
			     kt_call_counts_bytes(&call->counts));
	if (stops)
		kt_trigger_pull(cpu, rec, KT_STOP_SLOW, call->probe->ip, call->entry_time);
	if (!rec)
		return 0;

	rec->context = kt_context() - KT_KRETPROBE_SHARE;
	set_place(rec, call->probe, instruction_pointer(regs), regs);
	memset(rec->arg, 0, sizeof(rec->arg));
	rec->ret.value = regs_return_value(regs);
	rec->ret.entry_time = call->entry_time;
	if (call->counts.count)
		kt_call_counts_end(&call->counts, draft.counters, draft.items);
	kt_record_close(cpu, &draft);
	return 0;
}
NOKPROBE_SYMBOL(kt_probe_returned);
