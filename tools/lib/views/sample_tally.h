/* SPDX-License-Identifier: GPL-2.0-only */
/* Sums samples by key for the views of samples, and reports the samples that are left out. */
#ifndef KT_VIEWS_SAMPLE_TALLY_H
#define KT_VIEWS_SAMPLE_TALLY_H

#include "lib/views/view.h"

struct sample_sum {
	const void *key;
	u64 count[2];
};

/* Keys are runs of bytes, without padding. Zero it to start. */
struct sample_tally {
	struct kt_dict keys;
	KT_VEC(struct sample_sum) sums;	/* may be sorted after the last sample_tally_sum() */
	u64 samples;		/* given by sample_tally_next() */

	/* Private. */
	u64 sampler;
	u64 left_out;
};

/* Returns the sum for @key, which is zero if it is new. It is valid until the next call. */
struct sample_sum *sample_tally_sum(struct sample_tally *tally, const void *key, size_t bytes);
void sample_tally_free(struct sample_tally *tally);

/*
 * Like kt_rows_next(), but gives only the samples of one sampler, since those of different
 * events do not add up. It prefers a timed sampler, and then the one that was set first.
 * If a better one appears, the tally starts again.
 */
int sample_tally_next(struct sample_tally *tally, struct kt_report *report,
		      const struct kt_row **row);

/* After the output: tells stderr of samples that were lost, throttled or left out. */
int sample_tally_warn(const struct sample_tally *tally, struct kt_report *report);

/* Copies a task's name with zeros after it, for use in a key. */
void kt_copy_comm(char to[KT_COMM_LEN], const char from[KT_COMM_LEN]);

/* Escaped, and padded to @width. */
void kt_out_comm(struct kt_out *out, const char name[KT_COMM_LEN], size_t width);

#endif
