/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes the messages that say why an entry gave no point. */
#ifndef KT_LIST_SKIP_H
#define KT_LIST_SKIP_H

#include "lib/list/select.h"
#include "lib/list/suggest.h"

/* Set the first two and zero the rest. Free @suggester at the end. */
struct kt_explainer {
	struct kt_selector *selector;	/* holds what the entry found */
	const struct kt_map *usable;		/* (address, 0) of the functions to suggest */
	struct kt_suggester suggester;
	size_t nr_searches;
};

/* Gives the reason for an entry that matched no symbol. */
enum kt_skip_reason kt_skip_reason_unfound(const struct kt_selector *selector,
					   const struct kt_entry *entry);
struct kt_skip kt_skip_explain(struct kt_explainer *explainer, const struct kt_entry *entry,
			       enum kt_skip_reason reason);
/* The one skip for @count lines that gave nothing. @first is an entry of the first of them. */
struct kt_skip kt_skip_explain_lines(const struct kt_entry *first, size_t count);
/* Gives @skip another reason in words. */
void kt_skip_reword(struct kt_skip *skip, const char *why);

#endif
