/* SPDX-License-Identifier: GPL-2.0-only */
/* What the parts of the writer need from each other, beyond file.h. */
#ifndef KT_FILE_WRITER_H
#define KT_FILE_WRITER_H

#include "lib/file/chunk.h"
#include "lib/file/file.h"

/* As kt_writer_open(), but @path changes only if kt_writer_end() succeeds. */
int kt_writer_open_staged(const char *path, struct kt_writer **writer);
/* As kt_writer_close(), for a copy of a trace that may be incomplete or have @damage. */
int kt_writer_end(struct kt_writer *writer, const struct kt_trace *trace, bool totals_final,
		  const char *damage);

int kt_writer_chunk(struct kt_writer *writer, struct kt_chunk *chunk);
/* The number of rings in the trace that was last given to kt_writer_metadata(). */
u32 kt_writer_nr_rings(struct kt_writer *writer);

/*
 * Has @writer give its chunks to @divert, until that is set to NULL. One thread passes
 * them on to kt_writer_emit() in the same order, with chunks of records among them.
 */
typedef int kt_divert_fn(void *data, const struct kt_chunk *chunk);
void kt_writer_divert(struct kt_writer *writer, kt_divert_fn *divert, void *data);
int kt_writer_emit(struct kt_writer *writer, struct kt_chunk *chunk);

/* Returns the size of the copy, which lacks a program's registers and stack, as they are secret. */
u16 kt_event_copy_for_file(struct kt_event *to, const struct kt_event *event);

/* Has @encoder write what is new in @trace before each of its chunks. */
void kt_encoder_follow(struct kt_encoder *encoder, const struct kt_trace *trace);

#endif
