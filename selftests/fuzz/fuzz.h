/* SPDX-License-Identifier: GPL-2.0-only */
/* What the libFuzzer targets share. */
#ifndef KT_SELFTESTS_FUZZ_H
#define KT_SELFTESTS_FUZZ_H

#include "lib/views/view.h"

/* Each target defines these. The second starts an empty corpus, with fuzz_seed(). */
int LLVMFuzzerTestOneInput(const u8 *data, size_t bytes);
void fuzz_write_seeds(void);

int LLVMFuzzerInitialize(int *argc, char ***argv);

void fuzz_seed(const void *data, size_t bytes);
/* Each string, without its NUL, up to a NULL. */
void fuzz_seed_texts(const char *const *texts);

/* A copy with a NUL added, from malloc(). */
char *fuzz_text(const u8 *data, size_t bytes);
/* The path of a file that holds @data until the next call. */
const char *fuzz_file(const void *data, size_t bytes);

/* Prints every column of @query's rows, and closes @source. */
void fuzz_read_columns(struct kt_source *source, const struct kt_query *query);

#endif
