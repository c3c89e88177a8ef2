// SPDX-License-Identifier: GPL-2.0-only
/*
 * Prints a record as a line of text, quickly. Most of a line has been printed
 * before, for the same task or the same call site. So the line is divided into
 * segments by what their columns depend on, and each segment has a cache of
 * its finished text.
 */
#include "lib/views/record_table.h"

#define NR_TEXTS	8192
#define HASH_BITS	15
#define DEPENDENCIES	(KT_COL_OF_TASK | KT_COL_OF_SITE | KT_COL_OF_ARG)

/* All that the text of a segment depends on. */
struct key {
	u64 a, b, c, d;
};

/* Texts lie in the order of first use, which a loop repeats and the CPU can prefetch. */
struct text_cache {
	u16 by_hash[1 << HASH_BITS];
	size_t nr_added;	/* the oldest text gives way to a new one */
	struct cached_text {
		struct key key;
		struct kt_table_piece piece;
	} texts[NR_TEXTS];
};

void record_table_find_segments(struct record_table *records)
{
	struct segment *segment = NULL;

	for (size_t i = 0; i < records->columns.n; i++) {
		struct shown *shown = &records->columns.at[i];
		unsigned int of = shown->field.column->flags & DEPENDENCIES;

		if (!segment || segment->of != of || of == KT_COL_OF_ARG) {
			segment = kt_vec_push(&records->segments);
			*segment = (struct segment){
				.columns = shown, .first = records->tags + i, .of = of,
			};
			if (of)
				segment->cache = kt_zalloc(1, sizeof(*segment->cache));
		}
		segment->count++;
	}
}

/* Returns false if the segment's text for this row is not to be cached. */
static __always_inline bool find_key(const struct segment *segment, const struct kt_names *names,
				     const struct kt_row *row, struct key *key)
{
	const struct kt_event *event = row->event;

	if (segment->of == KT_COL_OF_TASK) {
		key->a = event->tid | (u64)event->pid << 32;
		key->b = row->cpu;
		memcpy(&key->c, event->comm, sizeof(key->c));
		memcpy(&key->d, event->comm + sizeof(key->c), sizeof(key->d));
		return true;
	}
	if (segment->of == KT_COL_OF_SITE) {
		bool masked = kt_event_irqs_masked(&names->trace->info, event);

		*key = (struct key){
			event->ip, event->caller,
			kt_context_word(event->context) | (u64)row->spin_depth << 32,
			names->epoch << 3 | row->spin_kind << 1 | masked,
		};
		return event->type == KT_EVENT_ENTRY || event->type == KT_EVENT_RETURN;
	}
	*key = (struct key){
		event->ip, event->arg[segment->columns->field.index], names->epoch, 0,
	};
	return kt_event_has_args(event);
}

static inline bool same_key(const struct key *x, const struct key *y)
{
	return !((x->a ^ y->a) | (x->b ^ y->b) | (x->c ^ y->c) | (x->d ^ y->d));
}

/* The piece for @key, which is empty if it is new. */
static inline struct kt_table_piece *find_piece(struct text_cache *cache, const struct key *key)
{
	const u64 mix = 0x9e3779b97f4a7c15ULL;
	u64 hash = ((key->a * mix + key->b) ^ (key->c * mix + key->d) << 1) * mix;
	u16 *slot = &cache->by_hash[hash >> (64 - HASH_BITS)];
	struct cached_text *text = &cache->texts[*slot];

	if (unlikely(!same_key(&text->key, key))) {
		*slot = cache->nr_added++ % NR_TEXTS;
		text = &cache->texts[*slot];
		text->key = *key;
		text->piece.bytes = 0;
	}
	return &text->piece;
}

static inline void get_cells(struct kt_cell *cell, struct shown *shown, size_t count,
			     const struct kt_row *row)
{
	for (; count--; shown++, cell++) {
		*cell = kt_field_get(&shown->field, row);
		if (unlikely(shown->format.conversion))
			*cell = kt_cellfmt_apply(&shown->format, *cell, &shown->formatted);
	}
}

void record_table_row(struct record_table *records, const struct kt_row *row)
{
	const struct segment *segment = records->segments.at, *end = segment + records->segments.n;
	struct kt_cell *cells = records->cells + records->tags;
	struct kt_names *names = records->columns.at->field.names;
	struct kt_table *table = records->table;

	if (!segment) {
		get_cells(cells, records->columns.at, records->columns.n, row);
		kt_table_row(table, cells);
		return;
	}
	if (records->tags)
		kt_table_part(table, records->cells, 0, 1);
	kt_names_refresh(names, row->event->time);
	for (; segment < end; segment++) {
		struct kt_table_piece *piece;
		struct key key;

		if (!segment->of || !find_key(segment, names, row, &key)) {
			get_cells(cells, segment->columns, segment->count, row);
			kt_table_part(table, cells, segment->first, segment->count);
			continue;
		}
		piece = find_piece(segment->cache, &key);
		if (kt_table_repeat_part(table, piece))
			continue;
		get_cells(cells, segment->columns, segment->count, row);
		kt_table_keep_part(table, cells, segment->first, segment->count, piece);
	}
	kt_table_end_row(table);
}
