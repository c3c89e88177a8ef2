/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finds the functions whose names may contain a piece of text, without a pass over all of
 * them. The index lists, for every run of three characters, the names that have that run.
 * It ignores case and confuses some characters, so callers must check each candidate.
 */
#ifndef KT_SYM_TRIGRAMS_H
#define KT_SYM_TRIGRAMS_H

#include "lib/sym/symtab.h"

struct kt_trigrams {
	/* The text symbols of the loaded images, image by image. A place here is an id. */
	KT_VEC(const struct kt_symbol *) symbols;
	u32 *starts;		/* For each trigram, where its ids start in @ids. */
	u32 *ids;
	u64 *marks;		/* A bit for each id. */
	KT_VEC(u32) candidates;
};

/* A run of ids, which may repeat, that includes every name with some piece of text. */
struct kt_id_range {
	u32 first, count;
};

/* The index is valid until @symtab changes. */
struct kt_trigrams *kt_trigrams_new(const struct kt_symtab *symtab);
void kt_trigrams_free(struct kt_trigrams *index);

/* The shortest range for the @bytes, at least one, at @text. With @at_start it is a prefix. */
struct kt_id_range kt_trigrams_find(const struct kt_trigrams *index, const char *text, size_t bytes,
				    bool at_start);
/* Sets index->candidates to the ids in any of @ranges, in order and each once. */
void kt_trigrams_collect(struct kt_trigrams *index, const struct kt_id_range *ranges, size_t count);

#endif
