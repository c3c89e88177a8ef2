/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the symbols that an entry matches, whether or not they can be traced. */
#ifndef KT_LIST_SELECT_H
#define KT_LIST_SELECT_H

#include "lib/list/list.h"
#include "lib/sym/trigrams.h"

/* Set @symtab and zero the rest. */
struct kt_selector {
	struct kt_symtab *symtab;
	bool data;				/* name@N counts variables, not functions */
	KT_VEC(const struct kt_symbol *) found;	/* what the last entry matched */
	size_t nr_namesakes;			/* how many name@N had to choose from */

	size_t nr_globs;
	struct kt_trigrams *trigrams;
	char *events;				/* available_events, once it has been read */
};

/* Only loaded images are searched, and a glob finds only text. */
void kt_select(struct kt_selector *selector, const struct kt_entry *entry);
void kt_selector_free(struct kt_selector *selector);
/* Gives the index of the functions' names, which is built at the first call. */
struct kt_trigrams *kt_selector_trigrams(struct kt_selector *selector);

/* Whether @image is loaded and, if @entry names a module, one that it means. */
bool kt_entry_covers(const struct kt_entry *entry, const struct kt_image *image);

#endif
