/* SPDX-License-Identifier: GPL-2.0-only */
/* The count table leads from a hook's address to its point, and holds each CPU's hits on it. */
#ifndef KT_COUNT_TABLE_H
#define KT_COUNT_TABLE_H

#include <linux/compiler.h>
#include <linux/types.h>

#define KT_SLOT_FREE	0
#define KT_SLOT_DEAD	1

/* In a slot's flags, beside those of its point. */
#define KT_SLOTF_PROBE	(1 << 15)

struct kt_probe;

struct kt_slot {
	unsigned long ip;	/* or another key that is no code address, or KT_SLOT_* */
	union {
		struct {
			u32 index;	/* of the point, in the list that the table was made for */
			u32 flags;	/* the point's */
		};
		u64 value;
	};
};

struct kt_index {
	struct kt_slot *slots;
	unsigned long offset_mask;
};

/* One CPU's counts, with copies of the table's other members beside them. */
struct kt_counts {
	struct kt_index index;
	const struct kt_probe **probes;
	u32 nr_points;
	bool graph;
	u64 hits[];
};

struct kt_count_table {
	struct kt_index index;
	const struct kt_probe **probes;	/* by the points' indexes; NULL if none has one */
	bool graph;			/* some of the points are, or were, roots */
	struct kt_counts *counts[];	/* by CPU; NULL for those not present */
};

/*
 * Functions lie at least a slot's size apart, so the low bits of an address
 * serve as its hash, and as a byte offset with no shift. Neighbours in the
 * kernel, which tend to be hot together, are then neighbours here.
 */
static __always_inline struct kt_slot *kt_index_first(const struct kt_index *index,
						      unsigned long ip)
{
	return (void *)index->slots + (ip & index->offset_mask);
}

/*
 * The slot of @key, or else the free one that ends the search, which starts where @ip
 * belongs. No search wraps round.
 */
static __always_inline struct kt_slot *kt_index_probe(const struct kt_index *index,
						      unsigned long ip, unsigned long key)
{
	struct kt_slot *slot = kt_index_first(index, ip);

	while (slot->ip != key && slot->ip != KT_SLOT_FREE)
		slot++;
	return slot;
}

static __always_inline const struct kt_slot *kt_counts_find(const struct kt_counts *counts,
							    unsigned long ip)
{
	const struct kt_slot *slot = kt_index_probe(&counts->index, ip, ip);

	return slot->ip == ip ? slot : NULL;
}

static __always_inline const struct kt_probe *kt_slot_probe(const struct kt_counts *counts,
							    const struct kt_slot *slot)
{
	return unlikely(slot->flags & KT_SLOTF_PROBE) ? counts->probes[slot->index] : NULL;
}

/* Makes room for @nr_used slots. Index @nr_points is a spare count that no sum includes. */
struct kt_count_table *kt_count_table_new(u32 nr_points, u32 nr_used, bool graph, bool probes);
void kt_count_table_free(struct kt_count_table *table);

/* Slots are inserted only before the table is in use. */
static inline void kt_count_table_insert(struct kt_count_table *table, unsigned long ip,
					 struct kt_slot slot)
{
	*kt_index_probe(&table->index, ip, slot.ip) = slot;
}

/* A slot may be killed at any time. Its counts stay. */
void kt_count_table_kill(struct kt_count_table *table, unsigned long ip, unsigned long key);

u64 kt_count_table_hits(const struct kt_count_table *table, u32 index);
/* @counts may be NULL. */
u64 kt_counts_sum(const struct kt_counts *counts);
void kt_count_table_clear(struct kt_count_table *table);

#endif
