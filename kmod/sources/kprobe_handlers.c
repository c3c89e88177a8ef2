// SPDX-License-Identifier: GPL-2.0-only
/*
 * The trace path for kprobes. They call it with preemption off, and never
 * while another of their handlers is running on the same CPU.
 */
#include "core/count_table.h"
#include "core/trigger.h"
#include "items/record.h"
#include "items/tracer_cpus.h"
#include "sources/kprobe_handlers.h"
#include "sources/source.h"

struct kretprobe kt_return_pools[2];

/* Carries the new call from kt_kprobe_diverted() out to kt_kprobe_hit(). */
static DEFINE_PER_CPU(struct kt_open_call *, diverted_call);

/* Returns NULL unless this CPU records the current task, and a listed point is at @address. */
static __always_inline const struct kt_slot *admit(struct kt_cpu *cpu, unsigned long address,
						   struct kt_counts **counts)
{
	if (!kt_gate_admits(cpu))
		return NULL;
	/* The gate, then what it guards. */
	barrier();
	*counts = READ_ONCE(cpu->counts);
	return *counts ? kt_counts_find(*counts, kt_kprobe_key(address)) : NULL;
}

/* The preemption count as the probed code has it. */
static __always_inline u32 hit_context(struct kprobe *kp, const struct pt_regs *regs)
{
	return kprobe_ftrace(kp) ? kt_hooked_context() : kt_context() - kt_kprobe_share(regs);
}

static __always_inline void set_place(struct kt_record *rec, unsigned long ip,
				      unsigned long caller, struct pt_regs *regs)
{
	rec->ip = ip;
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

int kt_kprobe_diverted(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	raw_cpu_write(diverted_call, (struct kt_open_call *)instance->data);
	return 0;
}
NOKPROBE_SYMBOL(kt_kprobe_diverted);

/* Makes this call return through kt_kprobe_returned(). Returns NULL if the pool is empty. */
static __always_inline struct kt_open_call *divert(struct kt_cpu *cpu, struct kt_kprobe *probe,
						   struct pt_regs *regs, u32 context)
{
	struct kprobe *pool = &kt_return_pools[!!(context & NMI_MASK)].kp;
	struct kt_open_call *call;

	raw_cpu_write(diverted_call, NULL);
	pool->pre_handler(pool, regs);
	call = raw_cpu_read(diverted_call);
	if (!call) {
		kt_local_inc(&cpu->stats.missed_returns);
		return NULL;
	}
	call->address = probe->address;
	call->ip = probe->ip;
	return call;
}

int kt_kprobe_hit(struct kprobe *kp, struct pt_regs *regs)
{
	struct kt_kprobe *probe = container_of(kp, struct kt_kprobe, kp);
	struct kt_cpu *cpu = raw_cpu_ptr(&kt_tracer_cpus);
	const struct kt_slot *slot;
	struct kt_counts *counts;
	struct kt_record *rec;
	struct kt_draft draft;
	struct kt_open_call *call;
	unsigned long caller;
	u32 context;
	bool stops;

	slot = admit(cpu, probe->address, &counts);
	if (!slot)
		return 0;
	kt_local_inc(&counts->hits[slot->index]);
	stops = slot->flags & KT_POINTF_STOP;
	context = hit_context(kp, regs);
	/* Diverting overwrites the return address. */
	caller = probe->at_entry ? kt_regs_caller(regs) : 0;
	call = slot->flags & KT_POINTF_RETURNS ? divert(cpu, probe, regs, context) : NULL;

	rec = kt_record_open(cpu, &draft, probe->at_entry ? KT_REC_ENTRY : KT_REC_PROBE,
			     (call ? KT_RECF_PAIRED : 0) | (stops ? KT_RECF_TRIGGER : 0), 0);
	if (call) {
		call->entry_time = rec ? rec->time : kt_cycles();
		kt_call_counts_begin(&call->counts, rec ? draft.counters : NULL,
				     rec && draft.counters ? draft.reading : NULL);
	}
	if (stops)
		kt_trigger_pull(cpu, rec, KT_STOP_HIT, probe->ip, 0);
	if (!rec)
		return 0;

	rec->context = context;
	set_place(rec, probe->ip, caller, regs);
	if (probe->at_entry)
		set_arguments(rec, regs);
	else
		memset(rec->arg, 0, sizeof(rec->arg));
	kt_record_close(cpu, &draft);
	return 0;
}
NOKPROBE_SYMBOL(kt_kprobe_hit);

/* After a move to a CPU whose clock is behind, a call may seem to end before it began. */
static __always_inline bool was_slow(const struct kt_open_call *call, struct kt_counts *counts)
{
	const struct kt_slot *limit = kt_counts_find(counts, kt_slow_key(call->address));

	return (s64)(kt_cycles() - call->entry_time) > (s64)limit->value;
}

int kt_kprobe_returned(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct kt_open_call *call = (struct kt_open_call *)instance->data;
	struct kt_cpu *cpu = raw_cpu_ptr(&kt_tracer_cpus);
	const struct kt_slot *slot;
	struct kt_counts *counts;
	struct kt_record *rec;
	struct kt_draft draft;
	bool stops;

	slot = admit(cpu, call->address, &counts);
	if (!slot)
		return 0;
	kt_local_inc(&cpu->stats.returns);
	stops = slot->flags & KT_POINTF_STOP_SLOW && was_slow(call, counts);

	rec = kt_record_open(cpu, &draft, KT_REC_RETURN, stops ? KT_RECF_TRIGGER : 0,
			     kt_call_counts_bytes(&call->counts));
	if (stops)
		kt_trigger_pull(cpu, rec, KT_STOP_SLOW, call->ip, call->entry_time);
	if (!rec)
		return 0;

	rec->context = kt_context() - KT_KRETPROBE_SHARE;
	set_place(rec, call->ip, instruction_pointer(regs), regs);
	memset(rec->arg, 0, sizeof(rec->arg));
	rec->ret.value = regs_return_value(regs);
	rec->ret.entry_time = call->entry_time;
	if (call->counts.count)
		kt_call_counts_end(&call->counts, draft.counters, draft.reading, draft.items);
	kt_record_close(cpu, &draft);
	return 0;
}
NOKPROBE_SYMBOL(kt_kprobe_returned);
