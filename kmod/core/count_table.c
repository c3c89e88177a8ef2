// SPDX-License-Identifier: GPL-2.0-only
#include <linux/cpumask.h>
#include <linux/log2.h>
#include <linux/sched.h>
#include <linux/slab.h>

#include "core/count_table.h"

/* Sparse enough that nine lookups in ten end at the first slot. */
#define SLOTS_PER_POINT	4

/*
 * The CPUs that have ever been present. One that was unplugged may come back
 * during an edit and open its gates on the old table, so the new must cover it.
 */
static struct cpumask seen_cpus;

struct kt_count_table *kt_count_table_new(u32 nr_points, u32 nr_used, bool graph, bool probes)
{
	unsigned long nr_slots = roundup_pow_of_two(max(nr_used * SLOTS_PER_POINT, 256U));
	struct kt_count_table *table;
	unsigned int cpu;

	table = kvzalloc(struct_size(table, counts, nr_cpu_ids), GFP_KERNEL);
	if (!table)
		return NULL;
	table->graph = graph;
	table->index.offset_mask = (nr_slots - 1) * sizeof(struct kt_slot);
	/* With room past the end for the longest search that there can be. */
	table->index.slots = kvcalloc(nr_slots + nr_used, sizeof(struct kt_slot), GFP_KERNEL);
	if (probes)
		table->probes = kvcalloc(nr_points, sizeof(*table->probes), GFP_KERNEL);
	if (!table->index.slots || (probes && !table->probes))
		goto free_table;

	cpumask_or(&seen_cpus, &seen_cpus, cpu_present_mask);
	for_each_cpu(cpu, &seen_cpus) {
		struct kt_counts *counts;
		int node = cpu_online(cpu) ? cpu_to_node(cpu) : NUMA_NO_NODE;

		counts = kvzalloc_node(L1_CACHE_ALIGN(struct_size(counts, hits, nr_points + 1)),
				       GFP_KERNEL, node);
		if (!counts)
			goto free_table;
		counts->index = table->index;
		counts->probes = table->probes;
		counts->nr_points = nr_points;
		counts->graph = graph;
		table->counts[cpu] = counts;
	}
	return table;

free_table:
	kt_count_table_free(table);
	return NULL;
}

void kt_count_table_free(struct kt_count_table *table)
{
	unsigned int cpu;

	if (!table)
		return;
	for_each_possible_cpu(cpu)
		kvfree(table->counts[cpu]);
	kvfree(table->index.slots);
	kvfree(table->probes);
	kvfree(table);
}

void kt_count_table_kill(struct kt_count_table *table, unsigned long ip, unsigned long key)
{
	struct kt_slot *slot = kt_index_probe(&table->index, ip, key);

	if (slot->ip == key)
		WRITE_ONCE(slot->ip, KT_SLOT_DEAD);
}

u64 kt_count_table_hits(const struct kt_count_table *table, u32 index)
{
	unsigned int cpu;
	u64 hits = 0;

	for (cpu = 0; cpu < nr_cpu_ids; cpu++)
		if (table->counts[cpu])
			hits += READ_ONCE(table->counts[cpu]->hits[index]);
	return hits;
}

u64 kt_counts_sum(const struct kt_counts *counts)
{
	u64 hits = 0;
	u32 i;

	for (i = 0; counts && i < counts->nr_points; i++)
		hits += READ_ONCE(counts->hits[i]);
	cond_resched();
	return hits;
}

void kt_count_table_clear(struct kt_count_table *table)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		if (table->counts[cpu])
			memset(table->counts[cpu]->hits, 0, table->counts[cpu]->nr_points * sizeof(u64));
}
