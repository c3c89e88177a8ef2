/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Fetching a probe's values, and testing its condition. The probe has been checked. At an
 * entry, @operands are the arguments; at a return, they are indexed by KT_FROM_*.
 */
#ifndef KT_VALUES_H
#define KT_VALUES_H

#include <ktracer_probe.h>

#include "arch/arch.h"
#include "core/record.h"
#include "core/session.h"
#include "items/ram.h"

#define KT_MAX_VALUES_BYTES	(KT_ITEM_BYTES(KT_MAX_VALUES) + KT_MAX_VALUES * (KT_MAX_STRING + 1))
/* A task, a softirq, an interrupt and an NMI. Only faults in our own loads nest deeper. */
#define KT_VALUE_DEPTH		4
/* What a probe costs depends on what it reads, so one use in this many is timed. It is prime. */
#define KT_TIMED_ONE_IN		61

/* The size of a record is known only once its strings have been read, so they come here first. */
struct kt_value_stack {
	unsigned int depth;
	int until_timed;
	u64 items[KT_VALUE_DEPTH][(KT_MAX_VALUES_BYTES + KT_STRING_SLACK) / sizeof(u64)];
};

/* Once made, this stays until the module goes. */
extern struct kt_value_stack __percpu *kt_value_stacks;

/* This must have succeeded before a probe is put to use. */
int kt_values_prepare(void);
void kt_values_exit(void);

/* The rest is for the trace path. */

/* One use of a probe, between kt_probing_begin() and kt_probing_end(). */
struct kt_probing {
	struct kt_item *item;	/* room for a KT_ITEM_VALUES */
	u64 start;		/* 0 unless it is timed */
};

static __always_inline bool kt_probing_begin(struct kt_cpu *cpu, struct kt_probing *probing)
{
	struct kt_value_stack *stack = raw_cpu_ptr(kt_value_stacks);
	unsigned int depth = stack->depth;

	if (unlikely(depth >= KT_VALUE_DEPTH)) {
		kt_local_inc(&cpu->stats.recursions);
		return false;
	}
	probing->start = unlikely(--stack->until_timed < 0) ? kt_cycles() : 0;
	probing->item = (struct kt_item *)stack->items[depth];
	WRITE_ONCE(stack->depth, depth + 1);
	barrier();
	return true;
}

static __always_inline void kt_probing_end(struct kt_cpu *cpu, const struct kt_probing *probing)
{
	struct kt_value_stack *stack = raw_cpu_ptr(kt_value_stacks);

	barrier();
	stack->depth--;
	if (likely(!probing->start))
		return;
	stack->until_timed = KT_TIMED_ONE_IN - 1;
	cpu->stats.value_cycles += (kt_cycles() - probing->start) * KT_TIMED_ONE_IN;
}

static __always_inline u64 kt_fetch_start(const struct kt_fetch *fetch, const unsigned long *operands)
{
	if (likely(fetch->from < KT_FROM_CURRENT))
		return operands[fetch->from];
	return fetch->from == KT_FROM_CURRENT ? (unsigned long)current : READ_ONCE(fetch->address);
}

static __always_inline u64 kt_fetch_number(const struct kt_fetch *fetch, u64 word)
{
	word <<= fetch->left;
	if (fetch->is_signed)
		return (s64)word >> fetch->right;
	/* Without this, both shifts are done. */
	OPTIMIZER_HIDE_VAR(word);
	return word >> fetch->right;
}

static __always_inline bool kt_number_test_holds(const struct kt_test *test, u64 word)
{
	u64 value = kt_fetch_number(&test->fetch, word), operand = test->operand;

	if (test->holds_if == KT_IF_COMMON_BITS)
		return value & operand;
	if (value == operand)
		return test->holds_if & KT_IF_EQUAL;
	if (test->fetch.is_signed ? (s64)value < (s64)operand : value < operand)
		return test->holds_if & KT_IF_LESS;
	return test->holds_if & KT_IF_GREATER;
}

/* The head of an item of so many @bytes, in which all of @probe's values are known. */
static __always_inline u64 kt_whole_item(const struct kt_probe *probe, u32 bytes)
{
	u32 info = probe->head.id << 8 | ((1U << probe->nr_values) - 1);

	return KT_RECORD_HEAD(KT_ITEM_VALUES, bytes, probe->nr_values) | (u64)info << 32;
}

/* Returns the end of the copy. The compiler must not make this a call, which could be traced. */
static __always_inline void *kt_item_copy(void *to, const struct kt_item *item)
{
	const u64 *from = (const u64 *)item, *end = (const void *)item + item->size;
	u64 *word = to;

	do {
		*word++ = READ_ONCE(*from);
	} while (++from < end);
	return word;
}

/*
 * At an entry: returns a verdict, or the index of a late test on which that depends. It then
 * sets a bit in @passed for each early test after that one that holds. It overwrites @room,
 * which has the size of the largest item.
 */
u8 kt_probe_decide_early(const struct kt_probe *probe, const unsigned long *operands, void *room,
			 u8 *passed);
/* At the return: goes on from what that gave. */
bool kt_probe_accepts_late(const struct kt_probe *probe, u8 at, u8 passed,
			   const unsigned long *operands, void *room);
bool kt_probe_has_late_test(const struct kt_probe *probe);
/* Starts an item, with the values that are not late. With no @operands, they are unknown. */
void kt_values_fetch_early(struct kt_item *item, const struct kt_probe *probe,
			   const unsigned long *operands);
void kt_values_fetch_late(struct kt_item *item, const struct kt_probe *probe,
			  const unsigned long *operands);

#endif
