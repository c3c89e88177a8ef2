// SPDX-License-Identifier: GPL-2.0-only
#include <linux/kprobes.h>

#include "sources/call.h"

u64 kt_call_entered(struct kt_cpu *cpu, const struct kt_entry *entry)
{
	static const unsigned long no_arguments[KT_NR_ARGS];
	bool stops = entry->point_flags & KT_POINTF_STOP;
	struct kt_call_state *state = entry->state;
	u8 flags = (state ? KT_RECF_PAIRED : 0) | (entry->wrapped ? KT_RECF_WRAPPED : 0) |
		   (stops ? KT_RECF_TRIGGER : 0);
	struct kt_record *rec;
	struct kt_draft draft;
	u64 time;

	rec = kt_record_open(cpu, &draft, entry->arg ? KT_REC_ENTRY : KT_REC_PROBE, flags, 0);
	time = rec ? rec->time : kt_cycles();
	if (state) {
		state->graph = entry->in_graph ? kt_graph_enter(entry->point_flags) :
						 (struct kt_graph_mark){};
		state->counts.count = 0;
		if (rec && draft.counters)
			kt_call_counts_begin(&state->counts, draft.counters, draft.reading,
					     entry->place.context & NMI_MASK);
	}
	if (stops)
		kt_trigger_pull(cpu, rec, KT_STOP_HIT, entry->place.ip, 0);
	if (rec) {
		kt_record_set_place(rec, &entry->place);
		kt_record_set_args(rec, entry->arg ?: no_arguments);
		kt_record_close(cpu, &draft);
	}
	return time;
}
NOKPROBE_SYMBOL(kt_call_entered);

/* After a move to a CPU whose clock is behind, a call may seem to end before it began. */
static __always_inline bool was_slow(const struct kt_counts *counts, const struct kt_return *ret)
{
	const struct kt_slot *limit = kt_counts_find(counts, kt_slow_key(ret->place.ip));

	return limit && (s64)(kt_cycles() - ret->entry_time) > (s64)limit->value;
}

void kt_call_returned(struct kt_cpu *cpu, const struct kt_counts *counts,
		      const struct kt_slot *slot, const struct kt_return *ret)
{
	bool stops = slot->flags & KT_POINTF_STOP_SLOW && was_slow(counts, ret);
	u32 count_bytes = ret->counts ? kt_call_counts_bytes(ret->counts) : 0;
	u8 flags = (ret->wrapped ? KT_RECF_WRAPPED : 0) | (stops ? KT_RECF_TRIGGER : 0);
	struct kt_record *rec;
	struct kt_draft draft;

	kt_local_inc(ret->wrapped ? &cpu->stats.wrapped_returns : &cpu->stats.returns);
	rec = kt_record_open(cpu, &draft, KT_REC_RETURN, flags, count_bytes);
	if (stops)
		kt_trigger_pull(cpu, rec, KT_STOP_SLOW, ret->place.ip, ret->entry_time);
	if (!rec)
		return;

	kt_record_set_place(rec, &ret->place);
	__builtin_memset(rec->arg, 0, sizeof(rec->arg));
	rec->ret.value = ret->value;
	rec->ret.entry_time = ret->entry_time;
	if (count_bytes)
		kt_call_counts_end(ret->counts, draft.counters, draft.reading, draft.items);
	kt_record_close(cpu, &draft);
}
NOKPROBE_SYMBOL(kt_call_returned);
