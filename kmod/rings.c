// SPDX-License-Identifier: GPL-2.0-only
#include <linux/slab.h>

#include "compat.h"
#include "rings.h"
#include "session.h"

/*
 * For the two calls that cannot take kt_lock: covers each CPU's ->ring, the
 * session's ->streamer and the reader's part of a ring. Nests inside mmap_lock.
 */
static DEFINE_MUTEX(rings_lock);

u64 kt_rings_max_bytes(void)
{
	return (u64)totalram_pages() * PAGE_SIZE / 2;
}

/* Private sessions may take a quarter of memory between them. */
static u64 max_bytes(const struct kt_session *session)
{
	return kt_rings_max_bytes() / (session == &kt_main ? 1 : 2 * KT_MAX_PRIVATE_SESSIONS);
}

static bool wants_ring(const struct kt_session *session, unsigned int cpu)
{
	return cpu_present(cpu) && kt_session_chose(session, cpu);
}

static unsigned int count_wanted(const struct kt_session *session)
{
	unsigned int cpu, count = 0;

	for_each_possible_cpu(cpu)
		count += wants_ring(session, cpu);
	return count;
}

static u32 default_records(const struct kt_session *session)
{
	u64 total = min((u64)totalram_pages() * PAGE_SIZE / 16, max_bytes(session));
	u64 share = total / max(count_wanted(session), 1U);
	u32 records = KT_DEFAULT_RING_RECORDS;

	while (records > 1 && kt_ring_bytes(records) > share)
		records /= 2;
	return records;
}

static bool is_linear(const struct kt_session *session)
{
	return session->linear || session->run.flags & KT_RUN_STREAM;
}

static void set_ring(struct kt_session *session, unsigned int nr, struct kt_ring *ring)
{
	struct kt_cpu *cpu = per_cpu_ptr(session->cpus, nr);
	struct kt_ring *old = cpu->ring;

	if (ring)
		ring->head->linear = is_linear(session);
	mutex_lock(&rings_lock);
	WRITE_ONCE(cpu->ring, ring);
	mutex_unlock(&rings_lock);
	/* The empty ring, then the way to it. Partner: update_gate(). */
	smp_store_release(&cpu->head, ring ? ring->head : NULL);
	kt_ring_free(old);
}

/* A ring that stays counts too, even if its CPU is no longer chosen. */
static u64 set_bytes(const struct kt_session *session, u32 records, bool missing_only)
{
	unsigned int cpu;
	u64 bytes = 0;

	for_each_possible_cpu(cpu) {
		const struct kt_ring *ring = per_cpu_ptr(session->cpus, cpu)->ring;

		if (missing_only && ring)
			bytes += ring->nr_pages << PAGE_SHIFT;
		else if (wants_ring(session, cpu))
			bytes += kt_ring_bytes(records);
	}
	return bytes;
}

static struct kt_ring **new_set(struct kt_session *session, u32 records, bool missing_only)
{
	struct kt_ring **rings;
	unsigned int cpu;

	if (set_bytes(session, records, missing_only) > max_bytes(session))
		return ERR_PTR(-EFBIG);
	rings = kvcalloc(nr_cpu_ids, sizeof(*rings), GFP_KERNEL);
	if (!rings)
		return ERR_PTR(-ENOMEM);

	for_each_possible_cpu(cpu) {
		if (!wants_ring(session, cpu) ||
		    (missing_only && per_cpu_ptr(session->cpus, cpu)->ring))
			continue;
		rings[cpu] = kt_ring_new(cpu, records);
		if (!rings[cpu])
			goto free_rings;
	}
	return rings;

free_rings:
	for_each_possible_cpu(cpu)
		kt_ring_free(rings[cpu]);
	kvfree(rings);
	return ERR_PTR(-ENOMEM);
}

static void adopt_set(struct kt_session *session, struct kt_ring **rings, bool missing_only)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		if (rings[cpu] || !missing_only)
			set_ring(session, cpu, rings[cpu]);
	kvfree(rings);
	session->allocated = true;
}

int kt_rings_complete(struct kt_session *session)
{
	struct kt_ring **rings;

	rings = new_set(session, session->ring_records ?: default_records(session), true);
	if (IS_ERR(rings))
		return PTR_ERR(rings);
	adopt_set(session, rings, true);
	return 0;
}

struct kt_ring **kt_rings_new(struct kt_session *session, u32 records)
{
	return new_set(session, records, false);
}

void kt_rings_replace(struct kt_session *session, struct kt_ring **rings)
{
	adopt_set(session, rings, false);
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
		cpu->missed_returns = 0;
		cpu->recursions = 0;
	}
}

void kt_rings_free(struct kt_session *session)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		set_ring(session, cpu, NULL);
	session->allocated = false;
}

void kt_rings_apply_mode(struct kt_session *session)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		struct kt_ring_head *head = per_cpu_ptr(session->cpus, cpu)->head;

		if (head)
			WRITE_ONCE(head->linear, is_linear(session));
	}
	mutex_lock(&rings_lock);
	session->streamer = session->run.flags & KT_RUN_STREAM ? session->run.owner : NULL;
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
