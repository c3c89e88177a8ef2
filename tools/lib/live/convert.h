/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns the records of a ring into events. */
#ifndef KT_LIVE_CONVERT_H
#define KT_LIVE_CONVERT_H

#include "lib/trace/batch.h"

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
