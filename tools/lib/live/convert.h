/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns the records of a ring into events. */
#ifndef KT_LIVE_CONVERT_H
#define KT_LIVE_CONVERT_H

#include "lib/trace/batch.h"

struct kt_converter {
	struct kt_context_layout layout;
	u32 psr_mask, hook_bytes;

	/* Neighbouring records mostly share these, so the last of each is kept with its result. */
	u32 preempt_count;
	struct kt_context context;
	char raw_comm[KT_COMM_LEN], comm[KT_COMM_LEN];
};

void kt_converter_init(struct kt_converter *conv, const struct kt_info *info);
/* Fills in all of @event but its parts, from a @record that is sound and stands still. */
void kt_convert_fixed(struct kt_converter *conv, struct kt_event *event,
		      const struct kt_record *record);

/*
 * Converts the @count records that fill @bytes at @records, which the module of
 * @info wrote. Returns NULL if they are malformed. They may change meanwhile:
 * the batch is then still valid, though what it says is worthless.
 */
struct kt_batch *kt_convert_records(const struct kt_info *info, const void *records, size_t bytes,
				    u32 count);

/* Whether @record, which stands still, lies within @room bytes and would convert. */
bool kt_record_valid(const struct kt_record *record, size_t room);

#endif
