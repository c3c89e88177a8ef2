// SPDX-License-Identifier: GPL-2.0-only
/*
 * A near match is at most KT_NEAR_MAX_EDITS edits away, or has the typed name as its end.
 * So cut the typed name into one piece more than that, with a character between the pieces
 * so that a swap cannot touch two. Every near match then contains a whole piece, and only
 * the names that the index gives for the pieces need to be compared.
 */
#include "lib/list/suggest.h"

#include "lib/sym/names.h"

#define NR_PIECES	(KT_NEAR_MAX_EDITS + 1)
/* A shorter name would give pieces that are too common to narrow the search. */
#define MIN_CUT_BYTES	(NR_PIECES * 3 - 1)

void kt_suggester_free(struct kt_suggester *suggester)
{
	kt_near_free(&suggester->all);
	kt_near_free(&suggester->candidates);
	free(suggester->short_ids.at);
}

static void describe_names(struct kt_suggester *suggester, const struct kt_trigrams *index,
			   const struct kt_map *usable)
{
	for (u32 id = 0; id < index->symbols.n; id++) {
		const struct kt_symbol *sym = index->symbols.at[id];
		bool offered = kt_symbol_is_function(sym) &&
			       kt_map_find(usable, sym->address, 0) != KT_MAP_NONE;

		kt_near_add(&suggester->all, offered ? sym->name : "");
		if (offered &&
		    suggester->all.names.at[id].bytes < MIN_CUT_BYTES + KT_NEAR_MAX_EDITS)
			*kt_vec_push(&suggester->short_ids) = id;
	}
	kt_vec_reserve(&suggester->candidates.names, 2 * index->symbols.n + 1);
}

static void offer(struct kt_suggester *suggester, u32 id, size_t typed_bytes)
{
	const struct kt_near_name *name = &suggester->all.names.at[id];
	struct kt_near *candidates = &suggester->candidates;

	if (name->bytes && name->bytes + KT_NEAR_MAX_EDITS >= typed_bytes)
		candidates->names.at[candidates->names.n++] = *name;
}

char *kt_suggest_function(struct kt_suggester *suggester, struct kt_trigrams *index,
			  const struct kt_map *usable, const char *name)
{
	size_t bytes = strchrnul(name, '.') - name;
	size_t nr_pieces = bytes < MIN_CUT_BYTES ? 1 : NR_PIECES;
	struct kt_id_range ranges[NR_PIECES];

	if (!bytes)
		return kt_strdup("");
	if (!suggester->all.names.n)
		describe_names(suggester, index, usable);
	suggester->candidates.names.n = 0;
	if (nr_pieces == 1)
		kt_vec_each(id, &suggester->short_ids)
			offer(suggester, *id, bytes);

	for (size_t i = 0; i < nr_pieces; i++) {
		size_t start = (bytes + 1) * i / nr_pieces, end = (bytes + 1) * (i + 1) / nr_pieces;

		ranges[i] = kt_trigrams_find(index, name + start, end - start - 1, false);
	}
	kt_trigrams_collect(index, ranges, nr_pieces);
	kt_vec_each(id, &index->candidates)
		offer(suggester, *id, bytes);
	return kt_near_suggest(&suggester->candidates, name);
}
