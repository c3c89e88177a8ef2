/* SPDX-License-Identifier: GPL-2.0-only */
/* One ring's memory. */
#ifndef KT_RING_H
#define KT_RING_H

#include <linux/mm.h>

#include "arch/arch.h"
#include "core/ring_account.h"

struct kt_ring {
	struct kt_ring_head *head;	/* all of @pages, in a row */
	unsigned long nr_pages;
	struct page *pages[];
};

size_t kt_ring_bytes(u32 records);
struct kt_ring *kt_ring_new(unsigned int cpu, u32 records);
void kt_ring_free(struct kt_ring *ring);

/* No writer may be running. */
void kt_ring_clear(struct kt_ring *ring);

#endif
