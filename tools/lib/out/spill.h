/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Output that has to wait is put on piles, each of which gives it back in order.
 * Only the newest few MiB stay in memory; the rest is compressed into a temporary file.
 */
#ifndef KT_OUT_SPILL_H
#define KT_OUT_SPILL_H

#include <sys/queue.h>

#include "lib/out/out.h"

/* $TMPDIR, or /var/tmp, which unlike /tmp is seldom memory. */
const char *kt_temp_dir(void);
/* A descriptor for an unlinked file there, or an error. */
int kt_temp_file(void);

/* Zero it to start. It must stay in place until it is empty or its spill has been freed. */
struct kt_pile {
	u64 nr_chunks;			/* in the file */
	off_t first, last;		/* the offsets of the oldest and the newest of those */
	struct kt_out tail;		/* what has been added since */

	LIST_ENTRY(kt_pile) link;	/* among the piles that have a tail */
};

struct kt_spill *kt_spill_new(void);
/* Also frees what is left on its piles. */
void kt_spill_free(struct kt_spill *spill);

int kt_spill_add(struct kt_spill *spill, struct kt_pile *pile, const void *data, size_t bytes);
/*
 * Moves about 64 KiB from the start of @pile to @out, and never splits what was
 * added in one call. Returns 1, or 0 if the pile is empty, or an error.
 */
int kt_spill_take(struct kt_spill *spill, struct kt_pile *pile, struct kt_out *out);
/* Moves all of @pile to @out. */
int kt_spill_take_all(struct kt_spill *spill, struct kt_pile *pile, struct kt_out *out);
/* Empties @pile. */
void kt_spill_discard(struct kt_spill *spill, struct kt_pile *pile);

#endif
