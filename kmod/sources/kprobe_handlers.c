// SPDX-License-Identifier: GPL-2.0-only
/*
 * The trace path for kprobes. They call it with preemption off, and never
 * while another of their handlers is running on the same CPU.
 */
#include "core/wrap.h"
#include "items/tracer_cpus.h"
#include "sources/kprobe_handlers.h"

struct kretprobe kt_return_pools[2];

/* Carries the new call from kt_kprobe_diverted() out to kt_kprobe_hit(). */
static DEFINE_PER_CPU(struct kt_open_call *, diverted_call);

/* The preemption count as the probed code has it. */
static __always_inline u32 hit_context(struct kprobe *kp, const struct pt_regs *regs)
{
	return kprobe_ftrace(kp) ? kt_hooked_context() : kt_context() - kt_kprobe_share(regs);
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

static __always_inline const struct kt_slot *find(const struct kt_counts *counts,
						  unsigned long address)
{
	return counts ? kt_counts_find(counts, kt_kprobe_key(address)) : NULL;
}

static __always_inline void count_pass(struct kt_cpu *cpu, struct kprobe *kp, struct pt_regs *regs)
{
	struct kt_cpu_stats *stats = &cpu->stats;

	if (!READ_ONCE(cpu->gate))
		return;
	/* Where ftrace has a site, only a return calls for a kprobe. */
	if (kprobe_ftrace(kp))
		kt_local_inc(&stats->return_passes);
	else
		kt_local_inc(kt_kprobe_trapped(regs) ? &stats->trap_passes : &stats->jump_passes);
}

int kt_kprobe_hit(struct kprobe *kp, struct pt_regs *regs)
{
	struct kt_kprobe *probe = container_of(kp, struct kt_kprobe, kp);
	struct kt_cpu *cpu = raw_cpu_ptr(&kt_tracer_cpus);
	struct kt_counts *counts = kt_admitted_counts(cpu);
	const struct kt_slot *slot = find(counts, probe->address);
	unsigned long sp = kernel_stack_pointer(regs), arg[KT_NR_ARGS];
	struct kt_open_call *call = NULL;
	struct kt_entry entry;
	u64 time;

	if (!kt_count_hit(counts, slot)) {
		count_pass(cpu, kp, regs);
		return 0;
	}
#pragma GCC unroll 6
	for (int i = 0; i < KT_NR_ARGS; i++)
		arg[i] = regs_get_kernel_argument(regs, i);
	entry = (struct kt_entry){
		.place = {
			.ip = probe->ip,
			.caller = probe->at_entry ? kt_real_caller(kt_regs_caller(regs), sp) : 0,
			.sp = sp,
			.context = hit_context(kp, regs),
			.psr = kt_regs_psr(regs),
		},
		.arg = probe->at_entry ? arg : NULL,
		.probe = kt_slot_probe(counts, slot),
		.point_flags = slot->flags,
		.in_graph = counts->graph,
	};
	/* This overwrites the return address. */
	if (slot->flags & KT_POINTF_RETURNS)
		call = divert(cpu, probe, regs, entry.place.context);
	else
		kt_local_inc(!kprobe_ftrace(kp) && kt_kprobe_trapped(regs) ? &cpu->stats.traps :
									      &cpu->stats.jumps);
	entry.state = call ? &call->state : NULL;
	time = kt_call_entered(cpu, &entry);
	if (call)
		call->entry_time = time;
	return 0;
}
NOKPROBE_SYMBOL(kt_kprobe_hit);

int kt_kprobe_returned(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct kt_open_call *call = (struct kt_open_call *)instance->data;
	struct kt_cpu *cpu = raw_cpu_ptr(&kt_tracer_cpus);
	struct kt_counts *counts = kt_admitted_counts(cpu);
	const struct kt_slot *slot = find(counts, call->address);

	kt_graph_leave(call->state.graph);
	if (!slot) {
		kt_call_forget(&call->state, call->entry_time);
		return 0;
	}
	kt_call_returned(cpu, counts, slot, &(struct kt_return){
		.place = {
			.ip = call->ip,
			.caller = kt_returning_to(regs),
			.sp = kernel_stack_pointer(regs),
			.context = kt_context() - KT_KRETPROBE_SHARE,
			.psr = kt_regs_psr(regs),
		},
		.value = regs_return_value(regs),
		.entry_time = call->entry_time,
		.state = &call->state,
	});
	return 0;
}
NOKPROBE_SYMBOL(kt_kprobe_returned);
