// SPDX-License-Identifier: GPL-2.0-only
#include "lib/sym/trigrams.h"

/* Five bits tell the letters and '_' apart. Zero stands for what lies outside a name. */
#define CHAR_BITS	5
#define NR_TRIGRAMS	(1U << 3 * CHAR_BITS)
#define WORD_BITS	64

static u32 shift_in(u32 trigram, char c)
{
	return (trigram << CHAR_BITS | (c & ((1 << CHAR_BITS) - 1))) % NR_TRIGRAMS;
}

/* Counts a name under @trigram or, once @ids is there, files it in front of the others. */
static inline void note(u32 *starts, u32 *ids, u32 trigram, u32 id)
{
	if (ids)
		ids[--starts[trigram]] = id;
	else
		starts[trigram]++;
}

/* Each name is padded at both ends, so that every character starts and ends a trigram. */
static inline void note_names(const struct kt_trigrams *index, u32 *starts, u32 *ids)
{
	for (u32 id = 0; id < index->symbols.n; id++) {
		u32 trigram = 0;

		for (const char *c = index->symbols.at[id]->name; *c; c++) {
			trigram = shift_in(trigram, *c);
			note(starts, ids, trigram, id);
		}
		note(starts, ids, shift_in(trigram, 0), id);
		note(starts, ids, shift_in(shift_in(trigram, 0), 0), id);
	}
}

struct kt_trigrams *kt_trigrams_new(const struct kt_symtab *symtab)
{
	struct kt_trigrams *index = kt_zalloc(1, sizeof(*index));

	kt_vec_each(image, &symtab->images) {
		if ((*image)->unload_time)
			continue;
		kt_vec_reserve(&index->symbols, index->symbols.n + (*image)->nr_symbols + 1);
		for (size_t i = 0; i < (*image)->nr_symbols; i++)
			if ((*image)->symbols[i].flags & KT_SYM_TEXT)
				index->symbols.at[index->symbols.n++] = &(*image)->symbols[i];
	}
	index->starts = kt_zalloc(NR_TRIGRAMS + 1, sizeof(*index->starts));
	note_names(index, index->starts, NULL);
	for (u32 i = 0; i < NR_TRIGRAMS; i++)
		index->starts[i + 1] += index->starts[i];
	index->ids = kt_zalloc(index->starts[NR_TRIGRAMS], sizeof(*index->ids));
	note_names(index, index->starts, index->ids);

	index->marks = kt_zalloc(index->symbols.n / WORD_BITS + 1, sizeof(*index->marks));
	kt_vec_reserve(&index->candidates, index->symbols.n + 1);
	return index;
}

void kt_trigrams_free(struct kt_trigrams *index)
{
	if (!index)
		return;
	free(index->candidates.at);
	free(index->marks);
	free(index->ids);
	free(index->starts);
	free(index->symbols.at);
	free(index);
}

static struct kt_id_range id_range(const struct kt_trigrams *index, u32 first, u32 end)
{
	return (struct kt_id_range){
		index->starts[first], index->starts[end] - index->starts[first]
	};
}

struct kt_id_range kt_trigrams_find(const struct kt_trigrams *index, const char *text, size_t bytes,
				    bool at_start)
{
	struct kt_id_range best = id_range(index, 0, NR_TRIGRAMS);
	u32 trigram = 0;

	for (size_t i = 0; i < bytes; i++) {
		struct kt_id_range range;

		trigram = shift_in(trigram, text[i]);
		range = id_range(index, trigram, trigram + 1);
		if ((i >= 2 || at_start) && range.count < best.count)
			best = range;
	}
	/* The trigrams that start with one or two given characters lie side by side. */
	if (bytes < 3 && !at_start) {
		u32 shift = (3 - bytes) * CHAR_BITS;

		best = id_range(index, trigram << shift, (trigram + 1) << shift);
	}
	return best;
}

void kt_trigrams_collect(struct kt_trigrams *index, const struct kt_id_range *ranges, size_t count)
{
	size_t nr_words = index->symbols.n / WORD_BITS + 1;
	u32 *out = index->candidates.at;
	u64 *marks = index->marks;

	for (const struct kt_id_range *range = ranges; range < ranges + count; range++) {
		const u32 *id = index->ids + range->first, *end = id + range->count;

		for (; id < end; id++)
			marks[*id / WORD_BITS] |= 1ULL << *id % WORD_BITS;
	}
	for (size_t i = 0; i < nr_words; i++)
		for (; marks[i]; marks[i] &= marks[i] - 1)
			*out++ = i * WORD_BITS + __builtin_ctzll(marks[i]);
	index->candidates.n = out - index->candidates.at;
}
