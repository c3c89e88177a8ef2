/* SPDX-License-Identifier: GPL-2.0-only */
/* Records in memory. */
#ifndef KT_TRACE_BATCH_H
#define KT_TRACE_BATCH_H

#include <ktracer.h>

#include "lib/base/util.h"

/*
 * Records of one CPU with consecutive sequence numbers, end to end, at least
 * one. Their sizes and those of their items have been checked, meaningless
 * bits and bytes need not be zero, and ->commit means nothing. From malloc().
 */
struct kt_batch {
	struct kt_batch *next;	/* for whoever owns it */
	u64 first_seq;
	u32 cpu;
	u32 count;
	size_t bytes;
	u64 data[];
};

static inline struct kt_batch *kt_batch_alloc(size_t room)
{
	return memset(kt_alloc(sizeof(struct kt_batch) + room), 0, sizeof(struct kt_batch));
}

#define kt_batch_first(batch)	((struct kt_record *)(batch)->data)
#define kt_record_next(rec)	((typeof(rec))((char *)(rec) + (rec)->size))
#define kt_batch_each(rec, batch) \
	for (struct kt_record *rec = kt_batch_first(batch); \
	     (char *)rec < (char *)(batch)->data + (batch)->bytes; rec = kt_record_next(rec))
#define kt_record_each_item(item, rec) \
	for (const struct kt_item *item = (const void *)((rec) + 1); \
	     (char *)item < (char *)(rec) + (rec)->size; \
	     item = (const void *)((char *)item + item->size))

/* Whether @rec lies within @room bytes, and its items and their counts within it. */
static inline bool kt_record_valid(const struct kt_record *rec, size_t room)
{
	if (room < sizeof(*rec) || rec->size < sizeof(*rec) || rec->size > room || rec->size % 8)
		return false;
	kt_record_each_item(item, rec) {
		size_t unit = item->type == KT_ITEM_TEXT ? 1 : sizeof(item->value[0]);

		if (item->size % 8 || item->size < sizeof(*item) + item->count * unit ||
		    item->size > (char *)rec + rec->size - (char *)item)
			return false;
	}
	return true;
}

static inline const struct kt_item *kt_record_item(const struct kt_record *rec, u8 type)
{
	kt_record_each_item(item, rec)
		if (item->type == type)
			return item;
	return NULL;
}

#endif
