/* SPDX-License-Identifier: GPL-2.0-only */
/* What has to happen between the batches of a source, whoever reads it. */
#ifndef KT_QUERY_WATCH_H
#define KT_QUERY_WATCH_H

#include "lib/out/out.h"
#include "lib/trace/source.h"

/* From now on, reading @source shows progress on a terminal. Closing it frees the watch. */
struct kt_watch *kt_watch_source(struct kt_source *source);
/*
 * @out is written while the source is read: stop at its first write error,
 * flush it before waiting on a pipe, and show no progress unless it is a file.
 */
void kt_watch_output(struct kt_watch *watch, struct kt_out *out);
/* Wipes the progress line, which the end of the source does too. */
void kt_watch_clear(struct kt_watch *watch);

#endif
