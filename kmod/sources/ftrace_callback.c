// SPDX-License-Identifier: GPL-2.0-only
/*
 * The trace path for hooks that another tracer shares, and for all hooks on a kernel that
 * cannot use the trampoline. It cannot wrap a call. Run "make bench" after any change.
 *
 * It calls nothing that can be traced, so it needs no guard against recursion,
 * and the ring lets interrupts nest in it. It may run where RCU is not
 * watching; having preemption off is what keeps its pointers valid.
 */
#include <linux/kprobes.h>

#include "compat.h"
#include "core/wrap.h"
#include "items/lock_calls.h"
#include "items/tracer_cpus.h"
#include "sources/call.h"
#include "sources/ftrace.h"

#define ARGUMENTS(fregs) { \
	kt_fregs_arg(fregs, 0), kt_fregs_arg(fregs, 1), kt_fregs_arg(fregs, 2), \
	kt_fregs_arg(fregs, 3), kt_fregs_arg(fregs, 4), kt_fregs_arg(fregs, 5) }

/*
 * The general path, which turns preemption back on. It has kt_ftrace_callback()'s arguments,
 * and __used keeps the compiler from trimming them, so that the call is a plain jump.
 */
static noinline __used void general_hit(unsigned long ip, unsigned long caller, bool counted,
					struct ftrace_regs *fregs)
{
	struct kt_cpu *cpu = raw_cpu_ptr(&kt_tracer_cpus);
	struct kt_counts *counts = counted ? NULL : kt_admitted_counts(cpu);
	const struct kt_slot *slot = counts ? kt_find_hook(counts, ip) : NULL;
	const unsigned long arg[] = ARGUMENTS(fregs);
	struct kt_entry entry = {
		.place = {
			.ip = ip,
			.caller = kt_real_caller(caller, kt_fregs_sp(fregs)),
			.sp = kt_fregs_sp(fregs),
			.context = kt_hooked_context(),
			.psr = kt_psr(),
		},
		.arg = arg,
		.probe = slot ? kt_slot_probe(counts, slot) : NULL,
		.point_flags = slot ? slot->flags : 0,
	};
	u8 lock_type;

	if (counted || kt_count_hit(counts, slot)) {
		if (entry.point_flags & KT_POINTF_WRAP)
			kt_local_inc(&cpu->stats.missed_returns);
		kt_call_entered(cpu, &entry);
	} else {
		kt_count_detour(cpu, ip);
	}
	lock_type = kt_gate_sees_every_task(cpu) ? kt_lock_call_type(ip) : 0;
	if (lock_type)
		kt_lock_call(cpu, lock_type, arg[0], &entry.place);
	preempt_enable_notrace();
}
NOKPROBE_SYMBOL(general_hit);

void kt_ftrace_callback(unsigned long ip, unsigned long caller, struct ftrace_ops *ops,
			struct ftrace_regs *fregs)
{
	const struct task_struct *task = current;
	const struct kt_slot *slot;
	struct kt_counts *counts;
	struct kt_claim claim;
	struct kt_cpu *cpu;
	u64 cursor;
	u8 class;

	preempt_disable_notrace();
	cpu = raw_cpu_ptr(&kt_tracer_cpus);
	class = READ_ONCE(cpu->classes[(u32)task->tgid]);
	if (unlikely(!(class & READ_ONCE(cpu->plain_gate)))) {
		if (class & READ_ONCE(cpu->hook_gate))
			return general_hit(ip, caller, false, fregs);
		cpu->half_passes += 2;
		goto out;
	}

	counts = READ_ONCE(cpu->plain_counts);
	for (slot = kt_index_first(&counts->index, ip); unlikely(slot->ip != ip); slot++)
		if (READ_ONCE(slot->ip) == KT_SLOT_FREE)
			return general_hit(ip, caller, false, fregs);
	kt_local_inc(&counts->hits[slot->index]);

	cursor = READ_ONCE(cpu->head->cursor);
	if (unlikely(task->trace_recursion || kt_is_landing(caller) ||
		     (u16)cursor >= READ_ONCE(cpu->plain_room) ||
		     !kt_ring_claim(cpu->head, cursor, cursor, sizeof(struct kt_record), &claim)))
		return general_hit(ip, caller, true, fregs);

	claim.rec->size = sizeof(struct kt_record);
	claim.rec->type = KT_REC_ENTRY;
	claim.rec->flags = 0;
	kt_record_set_task(claim.rec, task);
	kt_record_set_place(claim.rec, &(struct kt_place){
		ip, caller, kt_fregs_sp(fregs), kt_context() - PREEMPT_DISABLE_OFFSET, kt_plain_psr()
	});
	kt_record_set_args(claim.rec, (const unsigned long [])ARGUMENTS(fregs));
	kt_ring_commit(cpu->head, &claim);
out:
	preempt_enable_notrace();
}
NOKPROBE_SYMBOL(kt_ftrace_callback);
