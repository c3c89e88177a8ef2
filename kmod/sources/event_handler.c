// SPDX-License-Identifier: GPL-2.0-only
/*
 * The trace path for tracepoints. One handler serves them all, and takes whatever the first
 * six arguments' places hold. Run "make bench" after any change.
 */
#include <linux/kprobes.h>

#include "compat.h"
#include "items/tracer_cpus.h"
#include "sources/call.h"
#include "sources/events.h"

/* Turning a tracepoint away takes about as long as so many halves of a hook's pass. */
#define HALF_PASSES	8
/* An iterator makes its call within so many bytes, and only other tracing code lies beside it. */
#define ITERATOR_BYTES	256

static noinline void record_any(struct kt_cpu *cpu, const struct kt_counts *counts,
				const struct kt_slot *slot, const struct kt_place *place,
				const unsigned long *arg)
{
	kt_call_entered(cpu, &(struct kt_entry){
		.place = *place,
		.arg = arg,
		.point_flags = slot->flags,
		.probe = kt_slot_probe(counts, slot),
	});
}
NOKPROBE_SYMBOL(record_any);

static __always_inline bool record_plain(struct kt_cpu *cpu, const struct kt_place *place,
					 const unsigned long *arg)
{
	u64 cursor = READ_ONCE(cpu->head->cursor);
	struct kt_claim claim;

	if ((u16)cursor >= READ_ONCE(cpu->plain_room) ||
	    !kt_ring_claim(cpu->head, cursor, cursor, sizeof(struct kt_record), &claim))
		return false;
	*(u32 *)claim.rec = KT_RECORD_HEAD(KT_REC_EVENT, sizeof(struct kt_record), 0);
	kt_record_set_task(claim.rec, current);
	kt_record_set_place(claim.rec, place);
	kt_record_set_args(claim.rec, arg);
	kt_ring_commit(cpu->head, &claim);
	return true;
}

/* The caller has turned preemption off, and @context is without its share. */
static __always_inline void hit(unsigned long ip, unsigned long caller, u32 context,
				const unsigned long *arg)
{
	struct kt_cpu *cpu = raw_cpu_ptr(&kt_tracer_cpus);
	struct kt_counts *counts = kt_admitted_counts(cpu);
	const struct kt_slot *slot = counts ? kt_counts_find(counts, kt_event_key(ip)) : NULL;
	struct kt_place place = { .ip = ip, .caller = caller, .context = context };

	if (!kt_count_hit(counts, slot)) {
		cpu->half_passes += HALF_PASSES;
		return;
	}
	/* The tracepoints of system calls may leave preemption on, even then. */
	if (KT_TRACEPOINTS_HOLD_CPU && context & PREEMPT_MASK)
		place.context -= PREEMPT_DISABLE_OFFSET;
	place.psr = kt_plain_psr_works() ? kt_plain_psr() : kt_psr();
	/* A probe times itself. */
	if (!(slot->flags & KT_SLOTF_PROBE))
		kt_local_inc(&cpu->stats.events);
	if (unlikely(slot->flags != KT_POINTF_EVENT || !record_plain(cpu, &place, arg)))
		record_any(cpu, counts, slot, &place, arg);
}

/*
 * Without static calls, a handler is called by the tracepoint's iterator, whose @frame then has
 * the real caller. But the file that defines a tracepoint may have inlined its iterator.
 */
static __always_inline unsigned long past_iterator(unsigned long ip, unsigned long caller,
						   const unsigned long *frame)
{
	if (!IS_ENABLED(CONFIG_HAVE_STATIC_CALL) && caller - ip < ITERATOR_BYTES)
		return kt_strip_signature(frame[1]);
	return caller;
}

void kt_event_hit(unsigned long ip, unsigned long arg0, unsigned long arg1, unsigned long arg2,
		  unsigned long arg3, unsigned long arg4, unsigned long arg5)
{
	const unsigned long *frame = IS_ENABLED(CONFIG_HAVE_STATIC_CALL) ? NULL :
				     *(unsigned long **)__builtin_frame_address(0);
	u32 context = kt_context();

	preempt_disable_notrace();
	hit(ip, past_iterator(ip, kt_strip_signature(_RET_IP_), frame), context,
	    (const unsigned long []){ arg0, arg1, arg2, arg3, arg4, arg5 });
	preempt_enable_notrace();
}
NOKPROBE_SYMBOL(kt_event_hit);

#if !KT_CFI

bool kt_event_can_connect(struct tracepoint *tracepoint)
{
	return true;
}

int kt_event_connect(struct tracepoint *tracepoint, unsigned long ip)
{
	return tracepoint_probe_register(tracepoint, kt_event_hit, (void *)ip);
}

void kt_event_disconnect(struct tracepoint *tracepoint, unsigned long ip)
{
	tracepoint_probe_unregister(tracepoint, kt_event_hit, (void *)ip);
}

#else

/*
 * Under kCFI, a tracepoint may call only a function of its own type. Each has an empty one,
 * its stub, so we have it call that, and hook the stub.
 */
static void stub_hit(unsigned long stub, unsigned long caller, struct ftrace_ops *ops,
		     struct ftrace_regs *fregs)
{
	const unsigned long arg[] = {
		kt_fregs_arg(fregs, 1), kt_fregs_arg(fregs, 2), kt_fregs_arg(fregs, 3),
		kt_fregs_arg(fregs, 4), kt_fregs_arg(fregs, 5), kt_fregs_seventh_arg(fregs),
	};

	/* A tracepoint probe of tracefs has the stub called too, with no data. */
	if (!kt_fregs_arg(fregs, 0))
		return;
	preempt_disable_notrace();
	hit(kt_fregs_arg(fregs, 0), caller, kt_hooked_context(), arg);
	preempt_enable_notrace();
}
NOKPROBE_SYMBOL(stub_hit);

/* An empty filter means every function, so this is registered only while it has stubs. */
static struct ftrace_ops stub_ops = { .func = stub_hit, .flags = FTRACE_OPS_FL_PERMANENT };
static u32 nr_stubs;

static int filter(struct ftrace_ops *ops, struct tracepoint *tracepoint, bool remove)
{
	return ftrace_set_filter_ip(ops, (unsigned long)kt_tracepoint_stub(tracepoint), remove, false);
}

bool kt_event_can_connect(struct tracepoint *tracepoint)
{
	struct ftrace_ops scratch = {};
	bool has_hook = kt_tracepoint_stub(tracepoint) && filter(&scratch, tracepoint, false) != -EINVAL;

	ftrace_free_filter(&scratch);
	return has_hook;
}

static void unhook(struct tracepoint *tracepoint)
{
	if (!--nr_stubs)
		unregister_ftrace_function(&stub_ops);
	filter(&stub_ops, tracepoint, true);
}

int kt_event_connect(struct tracepoint *tracepoint, unsigned long ip)
{
	int err = filter(&stub_ops, tracepoint, false);

	if (err)
		return err;
	err = nr_stubs++ ? 0 : register_ftrace_function(&stub_ops);
	err = err ?: tracepoint_probe_register(tracepoint, kt_tracepoint_stub(tracepoint), (void *)ip);
	if (err)
		unhook(tracepoint);
	return err;
}

void kt_event_disconnect(struct tracepoint *tracepoint, unsigned long ip)
{
	tracepoint_probe_unregister(tracepoint, kt_tracepoint_stub(tracepoint), (void *)ip);
	unhook(tracepoint);
}

#endif
