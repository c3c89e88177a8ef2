// SPDX-License-Identifier: GPL-2.0-only
/* Calls with known arguments: one that is described in full, or many that can be checked. */
#include <linux/sched/signal.h>
#include <linux/timekeeping.h>
#include <linux/timex.h>

#include "../check.h"
#include "kttest.h"

#define MAX_BATCH	4096

#define CALL_WITH_ARGS(function, id, n)							\
	function(kttest_check_arg(id, n, 0), kttest_check_arg(id, n, 1),		\
		 kttest_check_arg(id, n, 2), kttest_check_arg(id, n, 3),		\
		 kttest_check_arg(id, n, 4), kttest_check_arg(id, n, 5))

/* As they were at a function's first instruction. Small enough to return in registers. */
struct call_frame {
	unsigned long return_address;
	unsigned long sp;
};

struct call {
	u64 seed;
	struct call_frame frame;
	u64 cycles_min, cycles_max;
	u64 ns_min, ns_max;
	int cpu, pid, tid;
	int preempt_count;
	bool irqs_off;
	char comm[TASK_COMM_LEN];
};

struct burst {
	u64 id;
	u64 next;
	u64 batch_end;
};

static __traced struct call_frame kttest_target(u64 a, u64 b, u64 c, u64 d, u64 e, u64 f)
{
	/* An x86 call pushes its return address below the caller's frame. */
	unsigned long pushed = IS_ENABLED(CONFIG_X86) ? sizeof(long) : 0;
	struct call_frame frame = { .return_address = _RET_IP_ };

	kttest_use(a ^ b ^ c ^ d ^ e ^ f);
#ifndef __CHECKER__
	frame.sp = (unsigned long)__builtin_dwarf_cfa();
#endif
	frame.sp -= pushed;
	return frame;
}

static __traced void kttest_call(void *data)
{
	struct call *call = data;

	call->cpu = raw_smp_processor_id();
	call->pid = current->tgid;
	call->tid = current->pid;
	call->preempt_count = preempt_count();
	call->irqs_off = irqs_disabled();
	memcpy(call->comm, current->comm, sizeof(call->comm));

	call->ns_min = ktime_get_mono_fast_ns();
	call->cycles_min = get_cycles();
	call->frame = CALL_WITH_ARGS(kttest_target, call->seed, 0);
	call->cycles_max = get_cycles();
	call->ns_max = ktime_get_mono_fast_ns();
}

static int call_run(const struct kttest_args *args)
{
	struct call call = { .seed = kttest_number(args, "seed", 0) };
	struct kttest_where where;
	int err;

	err = kttest_where_parse(&where, args) ?: kttest_run(&where, kttest_call, &call);
	if (err)
		return err;
	return kttest_note("cpu=%d pid=%d tid=%d comm=%s caller=kttest_call offset=%#lx sp=%#lx preempt_count=%#x irqs_off=%d cycles_min=%llu cycles_max=%llu ns_min=%llu ns_max=%llu\n",
			   call.cpu, call.pid, call.tid, call.comm,
			   call.frame.return_address - (unsigned long)kttest_call, call.frame.sp,
			   call.preempt_count, call.irqs_off, call.cycles_min, call.cycles_max,
			   call.ns_min, call.ns_max);
}

static __traced void kttest_checked(u64 id, u64 counter, u64 c, u64 d, u64 e, u64 f)
{
	kttest_use(id ^ counter ^ c ^ d ^ e ^ f);
}

static __traced void kttest_burst(void *data)
{
	struct burst *burst = data;

	for (; burst->next != burst->batch_end; burst->next++)
		CALL_WITH_ARGS(kttest_checked, burst->id, burst->next);
}

static int burst_run(const struct kttest_args *args)
{
	struct burst burst = {
		.id = kttest_number(args, "id", current->pid),
		.next = kttest_number(args, "first", 0),
	};
	u64 end = burst.next + kttest_number(args, "count", 1);
	u64 batch = kttest_number(args, "batch", 64);
	struct kttest_where where;
	int err;

	if (!batch || batch > MAX_BATCH)
		return kttest_refuse("a batch is 1 to %d calls", MAX_BATCH);
	err = kttest_where_parse(&where, args);
	while (!err && burst.next != end) {
		if (fatal_signal_pending(current))
			return -EINTR;
		burst.batch_end = burst.next + min(batch, end - burst.next);
		err = kttest_run(&where, kttest_burst, &burst);
		cond_resched();
	}
	return err;
}

static const struct kttest_command calls_commands[] = {
	{ "call", call_run, "seed " KTTEST_WHERE_NUMBERS, KTTEST_WHERE_WORDS },
	{ "burst", burst_run, "count id first batch " KTTEST_WHERE_NUMBERS, KTTEST_WHERE_WORDS },
	{}
};

const struct kttest_subject kttest_calls = { .commands = calls_commands };
