/* SPDX-License-Identifier: GPL-2.0-only */
/* Lines of entries. */
#ifndef KT_LIST_WORDS_H
#define KT_LIST_WORDS_H

#include "lib/list/reader.h"

/*
 * Adds an entry for each word of @text, mistyped ones included. If @text is not
 * written as a line of entries, adds nothing and returns false. A sentence can
 * pass for such a line; only the symbols can tell, which is the job of prose.c.
 */
bool kt_words_read(struct kt_reader *reader, const char *text);

#endif
