// SPDX-License-Identifier: GPL-2.0-only
#include <linux/kprobes.h>

#include "core/clock.h"
#include "items/values.h"
#include "sources/call.h"

static __always_inline u8 type_of(const struct kt_entry *entry)
{
	if (unlikely(entry->point_flags & KT_POINTF_EVENT))
		return KT_REC_EVENT;
	return entry->arg ? KT_REC_ENTRY : KT_REC_PROBE;
}

static __always_inline void start_state(const struct kt_entry *entry, bool enters_graph)
{
	entry->state->graph = enters_graph ? kt_graph_enter(entry->point_flags) :
					     (struct kt_graph_mark){};
	entry->state->counts.count = 0;
	entry->state->probing = (struct kt_call_probing){};
}

/* @values is an item to add, or NULL. */
static __always_inline u64 record_entry(struct kt_cpu *cpu, const struct kt_entry *entry,
					const struct kt_item *values)
{
	static const unsigned long no_arguments[KT_NR_ARGS];
	bool stops = entry->point_flags & KT_POINTF_STOP;
	struct kt_call_state *state = entry->state;
	u8 flags = (state ? KT_RECF_PAIRED : 0) | (entry->wrapped ? KT_RECF_WRAPPED : 0) |
		   (stops ? KT_RECF_TRIGGER : 0);
	struct kt_record *rec;
	struct kt_draft draft;
	u64 time;

	rec = kt_record_open(cpu, &draft, type_of(entry), flags, values ? values->size : 0);
	time = rec ? rec->time : kt_cycles();
	if (state) {
		start_state(entry, entry->in_graph);
		if (rec && draft.counters)
			kt_call_counts_begin(&state->counts, draft.counters, draft.reading,
					     entry->place.context & NMI_MASK);
	}
	if (stops)
		kt_trigger_pull(cpu, rec, KT_STOP_HIT, entry->place.ip, 0);
	if (rec) {
		kt_record_set_place(rec, &entry->place);
		kt_record_set_args(rec, entry->arg ?: no_arguments);
		if (values)
			kt_item_copy(draft.items, values);
		kt_record_close(cpu, &draft);
	}
	return time;
}

static __always_inline u64 reject(const struct kt_entry *entry)
{
	if (entry->state) {
		start_state(entry, false);
		entry->state->probing.fate = KT_CALL_REJECTED;
	}
	return 0;
}

static __always_inline u64 probe_entry(struct kt_cpu *cpu, const struct kt_entry *entry,
				       struct kt_item *values)
{
	const struct kt_probe *probe = entry->probe;
	u8 passed, next = kt_probe_decide_early(probe, entry->arg, values, &passed);
	bool deferred = kt_probe_has_late_test(probe);
	u64 time;

	/* The caller has counted a return that cannot be seen as missed. */
	if (next == KT_TEST_REJECT || (deferred && !entry->state))
		return reject(entry);
	kt_values_fetch_early(values, probe, entry->arg);
	if (deferred)
		start_state(entry, entry->in_graph);
	time = deferred ? kt_cycles() : record_entry(cpu, entry, values);
	if (entry->state)
		entry->state->probing = (struct kt_call_probing){
			.fate = deferred ? KT_CALL_DEFERRED : KT_CALL_RECORDED,
			.place = kt_held_values_put(values, time),
			.tag = probe->head.id % BIT(KT_PROBE_TAG_BITS),
			.next_test = min_t(u8, next, KT_MAX_TESTS),
			.passed = passed,
		};
	return time;
}

static noinline u64 probed_call_entered(struct kt_cpu *cpu, const struct kt_entry *entry)
{
	struct kt_probing probing;
	u64 time;

	if (!kt_probing_begin(cpu, &probing))
		return reject(entry);
	time = probe_entry(cpu, entry, probing.item);
	kt_probing_end(cpu, &probing);
	return time;
}
NOKPROBE_SYMBOL(probed_call_entered);

u64 kt_call_entered(struct kt_cpu *cpu, const struct kt_entry *entry)
{
	return unlikely(entry->probe) ? probed_call_entered(cpu, entry) :
					record_entry(cpu, entry, NULL);
}
NOKPROBE_SYMBOL(kt_call_entered);

/* After a move to a CPU whose clock is behind, a call may seem to end before it began. */
static __always_inline s64 cycles_taken(const struct kt_return *ret)
{
	return kt_cycles() - ret->entry_time;
}

static __always_inline enum kt_stop_reason stop_reason(const struct kt_counts *counts,
						       const struct kt_slot *slot,
						       const struct kt_return *ret, bool alone)
{
	const struct kt_slot *limit;

	if (alone && slot->flags & KT_POINTF_STOP)
		return KT_STOP_HIT;
	if (!(slot->flags & KT_POINTF_STOP_SLOW))
		return KT_STOP_NONE;
	limit = kt_counts_find(counts, kt_slow_key(ret->place.ip));
	return limit && cycles_taken(ret) > (s64)limit->value ? KT_STOP_SLOW : KT_STOP_NONE;
}

static __always_inline void record_return(struct kt_cpu *cpu, const struct kt_counts *counts,
					  const struct kt_slot *slot, const struct kt_return *ret,
					  const struct kt_item *values, bool alone)
{
	enum kt_stop_reason stop = stop_reason(counts, slot, ret, alone);
	u32 count_bytes = ret->state ? kt_call_counts_bytes(&ret->state->counts) : 0;
	u8 flags = (ret->wrapped ? KT_RECF_WRAPPED : 0) | (stop ? KT_RECF_TRIGGER : 0) |
		   (alone ? KT_RECF_ALONE : 0);
	struct kt_record *rec;
	struct kt_draft draft;

	rec = kt_record_open(cpu, &draft, KT_REC_RETURN, flags,
			     count_bytes + (values ? values->size : 0));
	if (stop)
		kt_trigger_pull(cpu, rec, stop, ret->place.ip, ret->entry_time);
	if (!rec)
		return;

	kt_record_set_place(rec, &ret->place);
	__builtin_memset(rec->arg, 0, sizeof(rec->arg));
	rec->ret.value = ret->value;
	rec->ret.entry_time = ret->entry_time;
	if (count_bytes)
		kt_call_counts_end(&ret->state->counts, draft.counters, draft.reading, draft.items);
	if (values)
		kt_item_copy((void *)draft.items + count_bytes, values);
	kt_record_close(cpu, &draft);
}

static __always_inline void probe_return(struct kt_cpu *cpu, const struct kt_counts *counts,
					 const struct kt_slot *slot, const struct kt_return *ret,
					 struct kt_item *values)
{
	const struct kt_probe *probe = kt_slot_probe(counts, slot);
	struct kt_call_probing call = ret->state->probing;
	bool alone = call.fate == KT_CALL_DEFERRED;
	unsigned long operands[KT_FROM_DURATION + 1];

	operands[KT_FROM_RETVAL] = ret->value;
	operands[KT_FROM_DURATION] = kt_cycles_to_ns(max_t(s64, cycles_taken(ret), 0));
	if (!probe || probe->head.id % BIT(KT_PROBE_TAG_BITS) != call.tag) {
		kt_call_forget(ret->state, ret->entry_time);
		if (alone)
			kt_local_inc(&cpu->stats.missed_returns);
		else
			record_return(cpu, counts, slot, ret, NULL, false);
		return;
	}
	if (call.next_test < KT_MAX_TESTS &&
	    !kt_probe_accepts_late(probe, call.next_test, call.passed, operands, values)) {
		kt_call_forget(ret->state, ret->entry_time);
		return;
	}
	/* The tag is short, and the rest of the item must fit this probe's. */
	if (!kt_held_values_take(call.place, ret->entry_time, values) ||
	    KT_ITEM_LAYOUT(values->info) != KT_ITEM_LAYOUT(probe->head.id << 8))
		kt_values_fetch_early(values, probe, NULL);
	kt_values_fetch_late(values, probe, operands);
	record_return(cpu, counts, slot, ret, values, alone);
}

static noinline void probed_call_returned(struct kt_cpu *cpu, const struct kt_counts *counts,
					  const struct kt_slot *slot, const struct kt_return *ret)
{
	struct kt_probing probing;

	if (ret->state->probing.fate == KT_CALL_REJECTED || !kt_probing_begin(cpu, &probing)) {
		kt_call_forget(ret->state, ret->entry_time);
		return;
	}
	probe_return(cpu, counts, slot, ret, probing.item);
	kt_probing_end(cpu, &probing);
}
NOKPROBE_SYMBOL(probed_call_returned);

void kt_call_returned(struct kt_cpu *cpu, const struct kt_counts *counts,
		      const struct kt_slot *slot, const struct kt_return *ret)
{
	kt_local_inc(ret->wrapped ? &cpu->stats.wrapped_returns : &cpu->stats.returns);
	if (ret->state && unlikely(ret->state->probing.fate))
		probed_call_returned(cpu, counts, slot, ret);
	else
		record_return(cpu, counts, slot, ret, NULL, false);
}
NOKPROBE_SYMBOL(kt_call_returned);
