/* SPDX-License-Identifier: GPL-2.0-only */
/* Trace files, written and read as streams. docs/file-format.md describes them. */
#ifndef KT_FILE_FILE_H
#define KT_FILE_FILE_H

#include "lib/trace/source.h"

/* @path "-" is stdin. The totals are final at once, unless the file is a pipe or was cut short. */
int kt_file_open(const char *path, struct kt_source **source);

/*
 * Saves all that @source has to give, its ->damage included. A failure leaves
 * a regular file at @path as it was.
 */
int kt_file_save(struct kt_source *source, const char *path);

/*
 * Writing piece by piece. @path "-" is stdout. Calls may come from several
 * threads, each with an encoder of its own and CPUs of its own.
 */
struct kt_writer;
struct kt_encoder;

/* @path stays as it was until the first totals, records or watermark. */
int kt_writer_open(const char *path, struct kt_writer **writer);
/* Writes the metadata that @trace has gained since the last call, but not the totals. */
int kt_writer_metadata(struct kt_writer *writer, const struct kt_trace *trace);
/* A checkpoint of the totals. */
int kt_writer_totals(struct kt_writer *writer, const struct kt_trace *trace);
/* Promises that no record earlier than @time is still to be written. */
int kt_writer_watermark(struct kt_writer *writer, u64 time);
/* Marks the trace as that of a failed run, so that it never displaces a good one. */
void kt_writer_mark_failed(struct kt_writer *writer);
/* With @trace, ends the file with its metadata and totals; with NULL leaves it cut. */
int kt_writer_close(struct kt_writer *writer, const struct kt_trace *trace);

struct kt_encoder *kt_encoder_new(struct kt_writer *writer);
void kt_encoder_free(struct kt_encoder *encoder);
/* Encodes @batch, which stays the caller's. It may wait in memory until the next flush. */
int kt_encoder_add(struct kt_encoder *encoder, const struct kt_batch *batch);
int kt_encoder_flush(struct kt_encoder *encoder);

#endif
