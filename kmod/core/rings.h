/* SPDX-License-Identifier: GPL-2.0-only */
/* A session's rings: one for each chosen CPU that is present, online or not. */
#ifndef KT_RINGS_H
#define KT_RINGS_H

#include "core/ring.h"
#include "core/session.h"

/* Wide enough for the largest ring. */
#define KT_MAP_OFFSET_SHIFT	32

u64 kt_rings_max_bytes(void);

/*
 * Makes rings for @cpus, in an array indexed by CPU that the caller adopts or discards.
 * If @records is 0, it makes only those that the session lacks, in its usual size.
 */
struct kt_ring **kt_rings_new(struct kt_session *session, const struct cpumask *cpus, u32 records);
void kt_rings_adopt(struct kt_session *session, struct kt_ring **rings);
void kt_rings_discard(struct kt_ring **rings);
/* Gives a ring to each chosen CPU that has none, or fails with no change. */
int kt_rings_complete(struct kt_session *session);

/* For these three, no trace path may be in the session. */
void kt_rings_replace(struct kt_session *session, struct kt_ring **rings);
void kt_rings_clear(struct kt_session *session);
void kt_rings_free(struct kt_session *session);

/* A full ring overwrites its oldest records, unless it is @linear or has a @streamer. */
void kt_rings_set_mode(struct kt_session *session, bool linear, const struct file *streamer);

/* Called without kt_lock. */
int kt_rings_consume(struct kt_session *session, const struct file *file,
		     const struct kt_consume *req);

/* Called without kt_lock, whose holder may fault on a user page. */
int kt_rings_mmap(struct kt_session *session, struct vm_area_struct *vma);

#endif
