/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns the bytes of a function list into plain lines of text. */
#ifndef KT_LIST_TEXT_H
#define KT_LIST_TEXT_H

#include "lib/base/util.h"

/* What messages call the standard input. */
#define KT_LIST_STDIN	"stdin"

/*
 * Gives a copy of @data, from malloc(), whose lines end in \n and whose blanks
 * are spaces or tabs. Fails with EILSEQ unless @data is UTF-8 text. The message
 * gives the file's @name, which is NULL for the argument of an option.
 */
int kt_list_text(const char *name, const char *data, size_t bytes, char **text);

#endif
