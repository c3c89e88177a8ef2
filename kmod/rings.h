/* SPDX-License-Identifier: GPL-2.0-only */
/* A session's rings: one for each chosen CPU that is present, online or not. */
#ifndef KT_RINGS_H
#define KT_RINGS_H

#include "ring.h"

struct kt_session;

/* Wide enough for the largest ring. */
#define KT_MAP_OFFSET_SHIFT	32

u64 kt_rings_max_bytes(void);

/* Gives a ring to each chosen CPU that has none, or to none of them. */
int kt_rings_complete(struct kt_session *session);

/* A whole new set, indexed by CPU, or an ERR_PTR. */
struct kt_ring **kt_rings_new(struct kt_session *session, u32 records);

/* For these three, no trace path may be in the session. */
void kt_rings_replace(struct kt_session *session, struct kt_ring **rings);
void kt_rings_clear(struct kt_session *session);
void kt_rings_free(struct kt_session *session);

/* Makes the rings linear or overwriting, as the settings and the run now ask. */
void kt_rings_apply_mode(struct kt_session *session);

/* Called without kt_lock. */
int kt_rings_consume(struct kt_session *session, const struct file *file,
		     const struct kt_consume *req);

/* Called without kt_lock, whose holder may fault on a user page. */
int kt_rings_mmap(struct kt_session *session, struct vm_area_struct *vma);

#endif
