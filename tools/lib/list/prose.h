/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells a line of entries from a sentence, by how many of its words name functions. */
#ifndef KT_LIST_PROSE_H
#define KT_LIST_PROSE_H

#include "lib/list/select.h"

enum kt_line_kind {
	KT_LINE_ENTRIES,
	/* It is mostly entries, but reads as a sentence, like "vfs_read may schedule". */
	KT_LINE_MIXED,
	/* Only its frames, calls and exclusions count. */
	KT_LINE_PROSE,
};

/* @entries are all the entries of one line of a file. */
enum kt_line_kind kt_line_classify(struct kt_selector *selector, const struct kt_entry *entries,
				   size_t count);

#endif
