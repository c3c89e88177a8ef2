// SPDX-License-Identifier: GPL-2.0-only
/* This is never linked. Kbuild makes trampoline_offsets.h from it, for the assembly. */
#include <linux/kbuild.h>

#include "compat.h"
#include "items/globals.h"
#include "items/lock_calls.h"
#include "sources/trampoline.h"

#define MEMBER(prefix, type, member)	OFFSET(KT_##prefix##_##member, type, member)

static void __used offsets(void)
{
	MEMBER(TASK, task_struct, pid);
	MEMBER(TASK, task_struct, tgid);
	MEMBER(TASK, task_struct, comm);
	MEMBER(TASK, task_struct, stack);
#ifdef CONFIG_PREEMPT_RT
	MEMBER(TASK, task_struct, softirq_disable_cnt);
#endif
	DEFINE(KT_TASK_IDS_ADJOIN, KT_IDS_ADJOIN);
#if defined(CONFIG_ARM64)
	OFFSET(KT_TASK_preempt_count, task_struct, thread_info.preempt_count);
#elif defined(KT_HAVE_PCPU_HOT)
	MEMBER(HOT, pcpu_hot, current_task);
	MEMBER(HOT, pcpu_hot, preempt_count);
	DEFINE(KT_PREEMPT_COUNT_BYTES, sizeof(pcpu_hot.preempt_count));
#else
	DEFINE(KT_PREEMPT_COUNT_BYTES, sizeof(__preempt_count));
#endif
	DEFINE(KT_PREEMPT_DISABLE, PREEMPT_DISABLE_OFFSET);
	DEFINE(KT_HOOK_BYTES, MCOUNT_INSN_SIZE);
	DEFINE(KT_STACK_MARGIN, KT_WRAP_STACK_MARGIN);
	DEFINE(KT_STACK_LEFT_MASK, THREAD_SIZE - KT_WRAP_STACK_MARGIN);
	DEFINE(KT_UNLIMITED, KT_GRAPH_UNLIMITED);

	MEMBER(CPU, kt_cpu, plain_gate);
	MEMBER(CPU, kt_cpu, graph_gate);
	MEMBER(CPU, kt_cpu, lock_gate);
	MEMBER(CPU, kt_cpu, hook_gate);
	MEMBER(CPU, kt_cpu, plain_room);
	MEMBER(CPU, kt_cpu, plain_counts);
	MEMBER(CPU, kt_cpu, plain_since);
	MEMBER(CPU, kt_cpu, half_passes);
	MEMBER(CPU, kt_cpu, classes);
	MEMBER(CPU, kt_cpu, head);
	MEMBER(CPU, kt_cpu, items);
	OFFSET(KT_CPU_wrapped_returns, kt_cpu, stats.wrapped_returns);

	OFFSET(KT_COUNTS_slots, kt_counts, index.slots);
	OFFSET(KT_COUNTS_offset_mask, kt_counts, index.offset_mask);
	MEMBER(COUNTS, kt_counts, hits);
	MEMBER(COUNTS, kt_counts, probes);
	DEFINE(KT_PROBE_KEY_HIGH, (s32)upper_32_bits(kt_probe_key(~0UL)));
	MEMBER(SLOT, kt_slot, index);
	MEMBER(SLOT, kt_slot, flags);
	DEFINE(KT_SLOT_BYTES, sizeof(struct kt_slot));
	BUILD_BUG_ON(offsetof(struct kt_slot, ip) || KT_SLOT_FREE);

	MEMBER(ITEMS, kt_items, globals);
	MEMBER(ITEMS, kt_items, counters);
	MEMBER(GLOBALS, kt_globals, head);
	MEMBER(GLOBALS, kt_globals, count);
	MEMBER(GLOBALS, kt_globals, cursor_step);
	MEMBER(GLOBALS, kt_globals, record_head);
	MEMBER(GLOBALS, kt_globals, room);
	OFFSET(KT_GLOBALS_word, kt_globals, var[0].word);
	OFFSET(KT_GLOBALS_shift, kt_globals, var[0].shift);
	OFFSET(KT_GLOBALS_mask, kt_globals, var[0].mask);
	DEFINE(KT_GLOBAL_BYTES, sizeof_field(struct kt_globals, var[0]));
	BUILD_BUG_ON(KT_MAX_GLOBALS != 4);
	OFFSET(KT_HELD_claimed_and_shown, kt_held_locks, claimed);
	BUILD_BUG_ON(offsetof(struct kt_held_locks, shown) != 4);
	MEMBER(HELD, kt_held_locks, complete);
	DEFINE(KT_LOCK_SLOT_MASK, (KT_LOCK_SLOTS - 1) * sizeof(struct kt_slot));
	DEFINE(KT_TYPE_LOCK, KT_REC_LOCK);

	MEMBER(RING, kt_ring_head, cursor);
	MEMBER(RING, kt_ring_head, commits);
	DEFINE(KT_RING_DATA, KT_RING_DATA_OFFSET);

	MEMBER(REC, kt_record, size);
	MEMBER(REC, kt_record, commit);
	MEMBER(REC, kt_record, time);
	MEMBER(REC, kt_record, tid);
	MEMBER(REC, kt_record, pid);
	MEMBER(REC, kt_record, context);
	MEMBER(REC, kt_record, psr);
	MEMBER(REC, kt_record, comm);
	MEMBER(REC, kt_record, ip);
	MEMBER(REC, kt_record, caller);
	MEMBER(REC, kt_record, sp);
	MEMBER(REC, kt_record, arg);
	MEMBER(REC, kt_short_return, hook_end);
	MEMBER(REC, kt_short_return, value);
	MEMBER(REC, kt_short_return, entry_time);
	DEFINE(KT_ENTRY_BYTES, sizeof(struct kt_record));
	DEFINE(KT_RETURN_BYTES, sizeof(struct kt_short_return));
	DEFINE(KT_ENTRY_HEAD, KT_RECORD_HEAD(KT_REC_ENTRY, sizeof(struct kt_record), 0));
	DEFINE(KT_WRAPPED_HEAD, KT_RECORD_HEAD(KT_REC_ENTRY, sizeof(struct kt_record),
					       KT_RECF_PAIRED | KT_RECF_WRAPPED));
	DEFINE(KT_RETURN_HEAD, KT_RECORD_HEAD(KT_REC_SHORT_RETURN, sizeof(struct kt_short_return),
					      KT_RECF_WRAPPED));

	MEMBER(HOOK, kt_hook, extra);
	MEMBER(HOOK, kt_hook, frame);
	DEFINE(KT_FRAME_BYTES, sizeof(struct kt_wrap_frame));
	DEFINE(KT_KIND_SHORT, KT_SHORT_FRAME);
}
