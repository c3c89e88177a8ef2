// SPDX-License-Identifier: GPL-2.0-only
/* A record's line. Most of it was printed before, for the same task or the same call site. */
#include "lib/views/layout.h"

#define MEMO_BITS	13

struct memo {
	struct facts facts;
	struct kt_table_piece piece;
};

void layout_find_parts(struct layout *layout)
{
	struct part *part = NULL;

	for (size_t i = 0; i < layout->columns.n; i++) {
		unsigned int of = layout->columns.at[i].field.column->flags &
				  (KT_COL_OF_TASK | KT_COL_OF_SITE);

		if (!part || part->of != of) {
			part = kt_vec_push(&layout->parts);
			*part = (struct part){ .first = i, .of = of };
			if (of)
				part->memos = kt_zalloc(1 << MEMO_BITS, sizeof(*part->memos));
		}
		part->count++;
	}
}

static inline struct facts task_facts(const struct kt_row *row)
{
	const struct kt_event *event = row->event;
	u64 comm[2];

	memcpy(comm, event->comm, sizeof(comm));
	return (struct facts){ {
		event->tid | (u64)event->pid << 32, row->cpu, comm[0], comm[1],
	} };
}

static inline struct facts site_facts(struct kt_names *names, const struct kt_row *row)
{
	const struct kt_event *event = row->event;
	bool masked = kt_event_irqs_masked(&names->trace->info, event);

	kt_names_refresh(names, event->time);
	return (struct facts){ {
		event->ip, event->caller,
		kt_context_word(event->context) | (u64)row->spin_depth << 32,
		names->epoch << 3 | row->spin_kind << 1 | masked,
	} };
}

/* The memo is seldom in the CPU's cache, so it is sent for well before it is read. */
static inline void seek_memo(struct part *part, struct kt_names *names, const struct kt_row *row)
{
	u8 type = row->event->type;
	struct facts facts;
	u64 hash = 0;

	part->memo = NULL;
	if (part->of == KT_COL_OF_TASK)
		facts = task_facts(row);
	else if (part->of == KT_COL_OF_SITE && (type == KT_EVENT_ENTRY || type == KT_EVENT_RETURN))
		facts = site_facts(names, row);
	else
		return;

#pragma GCC unroll 4
	for (size_t i = 0; i < ARRAY_SIZE(facts.word); i++) {
		hash = (hash + facts.word[i]) * 0x9e3779b97f4a7c15ULL;
		part->facts.word[i] = facts.word[i];
	}
	part->memo = &part->memos[hash >> (64 - MEMO_BITS)];
	__builtin_prefetch(part->memo);
	__builtin_prefetch((char *)part->memo + 64);
	__builtin_prefetch((char *)part->memo + 128);
}

static inline bool repeat_memo(struct kt_table *table, const struct part *part)
{
	return part->memo && !memcmp(&part->memo->facts, &part->facts, sizeof(part->facts)) &&
	       kt_table_repeat_part(table, &part->memo->piece);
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

void layout_row(struct layout *layout, const struct kt_row *row)
{
	struct kt_cell *cells = layout->cells + layout->tags;
	struct shown *columns = layout->columns.at;
	struct kt_table *table = layout->table;

	if (!layout->parts.n) {
		get_cells(cells, columns, layout->columns.n, row);
		kt_table_row(table, cells);
		return;
	}
	if (layout->tags)
		kt_table_part(table, layout->cells, 0, 1);
	kt_vec_each(part, &layout->parts)
		if (part->of)
			seek_memo(part, columns->field.names, row);
	kt_vec_each(part, &layout->parts) {
		size_t first = layout->tags + part->first;

		if (repeat_memo(table, part))
			continue;
		get_cells(cells, columns + part->first, part->count, row);
		if (part->memo) {
			part->memo->facts = part->facts;
			kt_table_keep_part(table, cells, first, part->count, &part->memo->piece);
		} else {
			kt_table_part(table, cells, first, part->count);
		}
	}
	kt_table_end_row(table);
}
