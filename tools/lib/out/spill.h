/* SPDX-License-Identifier: GPL-2.0-only */
/* Output sorted into numbered piles in bounded memory; the rest waits in a temporary file. */
#ifndef KT_OUT_SPILL_H
#define KT_OUT_SPILL_H

#include "lib/out/out.h"

/* $TMPDIR, or /var/tmp, which unlike /tmp is seldom memory. */
const char *kt_temp_dir(void);
/* A descriptor for an unlinked file there, or an error. */
int kt_temp_file(void);

struct kt_spill *kt_spill_new(size_t nr_piles);
void kt_spill_free(struct kt_spill *spill);
int kt_spill_add(struct kt_spill *spill, size_t pile, const void *data, size_t bytes);
/* Writes all that was added to @pile. */
int kt_spill_replay(struct kt_spill *spill, size_t pile, struct kt_out *out);

#endif
