/* SPDX-License-Identifier: GPL-2.0-only */
/* Sorts any number of lines in bounded memory, with a temporary file if they do not fit. */
#ifndef KT_OUT_SORTER_H
#define KT_OUT_SORTER_H

#include "lib/out/cell.h"

/* Lines are ordered by @section, then by @key with unknown keys last. Ties keep their order. */
struct kt_sorter_line {
	struct kt_cell key;
	const char *text;
	u32 bytes;
	u32 section;
};

/* @descending applies to known keys only. @memory_bytes is for the lines that are being added. */
struct kt_sorter *kt_sorter_new(bool descending, size_t memory_bytes);
void kt_sorter_free(struct kt_sorter *sorter);

/* Copies @line, with its text and its key's. */
int kt_sorter_add(struct kt_sorter *sorter, const struct kt_sorter_line *line);
/* Call this once, after the last line has been added. */
int kt_sorter_finish(struct kt_sorter *sorter);
/* Returns 1 and the next line, which is valid until the next call; 0 at the end; or an error. */
int kt_sorter_next(struct kt_sorter *sorter, const struct kt_sorter_line **line);

#endif
