// SPDX-License-Identifier: GPL-2.0-only
#include <linux/slab.h>

#include "compat.h"
#include "core/rings.h"
#include "core/session.h"

/*
 * Consuming and mapping cannot take kt_lock. For them, this covers each CPU's ->ring,
 * the session's ->streamer and the reader's part of a ring. It nests inside mmap_lock.
 */
static DEFINE_MUTEX(rings_lock);

u64 kt_rings_max_bytes(void)
{
	return (u64)totalram_pages() * PAGE_SIZE / 2;
}

static u32 default_records(const struct kt_session *session, const struct cpumask *cpus)
{
	u64 total = min(kt_rings_max_bytes() / 8, session->max_ring_bytes);
	u32 records = KT_DEFAULT_RING_RECORDS;
	unsigned int cpu, count = 0;

	for_each_cpu_and(cpu, cpus, cpu_present_mask)
		count++;
	while (records > 1 && (u64)kt_ring_bytes(records) * count > total)
		records /= 2;
	return records;
}

static void set_ring(struct kt_session *session, unsigned int nr, struct kt_ring *ring)
{
	struct kt_cpu *cpu = per_cpu_ptr(session->cpus, nr);
	struct kt_ring *old = cpu->ring;

	if (ring)
		ring->head->linear = session->linear || session->streamer;
	mutex_lock(&rings_lock);
	WRITE_ONCE(cpu->ring, ring);
	mutex_unlock(&rings_lock);
	/* The empty ring before the pointer to it. Partner: update_gate(). */
	smp_store_release(&cpu->head, ring ? ring->head : NULL);
	kt_ring_free(old);
}

void kt_rings_discard(struct kt_ring **rings)
{
	unsigned int cpu;

	for (cpu = 0; rings && cpu < nr_cpu_ids; cpu++)
		kt_ring_free(rings[cpu]);
	kvfree(rings);
}

struct kt_ring **kt_rings_new(struct kt_session *session, const struct cpumask *cpus, u32 records)
{
	bool missing_only = !records;
	struct kt_ring **rings;
	unsigned int cpu;
	u64 bytes = 0;

	records = records ?: session->ring_records ?: default_records(session, cpus);
	/* A ring that stays counts against the limit, even if its CPU is no longer chosen. */
	for_each_possible_cpu(cpu) {
		const struct kt_ring *ring = per_cpu_ptr(session->cpus, cpu)->ring;

		if (missing_only && ring)
			bytes += ring->nr_pages << PAGE_SHIFT;
		else if (cpu_present(cpu) && cpumask_test_cpu(cpu, cpus))
			bytes += kt_ring_bytes(records);
	}
	if (bytes > session->max_ring_bytes)
		return ERR_PTR(-EFBIG);
	rings = kvcalloc(nr_cpu_ids, sizeof(*rings), GFP_KERNEL);
	if (!rings)
		return ERR_PTR(-ENOMEM);

	for_each_cpu_and(cpu, cpus, cpu_present_mask) {
		if (missing_only && per_cpu_ptr(session->cpus, cpu)->ring)
			continue;
		rings[cpu] = kt_ring_new(cpu, records);
		if (!rings[cpu]) {
			kt_rings_discard(rings);
			return ERR_PTR(-ENOMEM);
		}
	}
	return rings;
}

void kt_rings_adopt(struct kt_session *session, struct kt_ring **rings)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		if (rings[cpu])
			set_ring(session, cpu, rings[cpu]);
	kvfree(rings);
	session->allocated = true;
}

void kt_rings_replace(struct kt_session *session, struct kt_ring **rings)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		if (!rings[cpu])
			set_ring(session, cpu, NULL);
	kt_rings_adopt(session, rings);
}

int kt_rings_complete(struct kt_session *session)
{
	struct kt_ring **rings = kt_rings_new(session, &session->chosen_cpus, 0);

	if (!IS_ERR(rings))
		kt_rings_adopt(session, rings);
	return PTR_ERR_OR_ZERO(rings);
}

/* A CPU that is no longer chosen has kept its ring until now, for the records in it. */
void kt_rings_clear(struct kt_session *session)
{
	unsigned int nr;

	for_each_possible_cpu(nr) {
		struct kt_cpu *cpu = per_cpu_ptr(session->cpus, nr);

		if (!kt_session_chose(session, nr))
			set_ring(session, nr, NULL);
		if (cpu->ring)
			kt_ring_clear(cpu->ring);
	}
}

void kt_rings_free(struct kt_session *session)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		set_ring(session, cpu, NULL);
	session->allocated = false;
}

void kt_rings_set_mode(struct kt_session *session, bool linear, const struct file *streamer)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		struct kt_ring_head *head = per_cpu_ptr(session->cpus, cpu)->head;

		if (head)
			WRITE_ONCE(head->linear, linear || streamer);
	}
	session->linear = linear;
	mutex_lock(&rings_lock);
	session->streamer = streamer;
	mutex_unlock(&rings_lock);
}

static struct kt_ring *ring_of(struct kt_session *session, unsigned long cpu)
{
	if (cpu >= nr_cpu_ids || !cpu_possible(cpu))
		return NULL;
	return per_cpu_ptr(session->cpus, cpu)->ring;
}

int kt_rings_consume(struct kt_session *session, const struct file *file,
		     const struct kt_consume *req)
{
	struct kt_ring *ring;
	int err = -EINVAL;

	mutex_lock(&rings_lock);
	ring = ring_of(session, req->cpu);
	if (ring && session->streamer == file)
		err = kt_ring_consume(ring->head, req->index);
	mutex_unlock(&rings_lock);
	return err;
}

int kt_rings_mmap(struct kt_session *session, struct vm_area_struct *vma)
{
	const unsigned int shift = KT_MAP_OFFSET_SHIFT - PAGE_SHIFT;
	unsigned long nr_pages = vma_pages(vma);
	struct kt_ring *ring;
	int err = -ENXIO;

	if (vma->vm_flags & (VM_WRITE | VM_EXEC))
		return -EACCES;
	if (vma->vm_pgoff & (BIT(shift) - 1))
		return -EINVAL;
	/* Or mprotect() could undo the refusal. */
	kt_vma_forbid(vma, VM_MAYWRITE | VM_MAYEXEC);

	mutex_lock(&rings_lock);
	ring = ring_of(session, vma->vm_pgoff >> shift);
	if (ring && nr_pages <= ring->nr_pages)
		err = vm_insert_pages(vma, vma->vm_start, ring->pages, &nr_pages);
	mutex_unlock(&rings_lock);
	return err;
}
