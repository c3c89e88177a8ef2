/* SPDX-License-Identifier: GPL-2.0-only */
/* Watches a source as it is read, to show progress and to look after the output between batches. */
#ifndef KT_QUERY_WATCH_H
#define KT_QUERY_WATCH_H

#include "lib/out/out.h"
#include "lib/trace/source.h"

/* From now on, reading @source shows progress on a terminal. Closing it frees the watch. */
struct kt_watch *kt_watch_source(struct kt_source *source);
/*
 * Says that @out is written while the source is read. Reading then stops at the first
 * write error, and @out is flushed before any wait for a pipe. Progress is shown only if
 * @out is a regular file.
 */
void kt_watch_output(struct kt_watch *watch, struct kt_out *out);
/* Erases the progress line. That also happens at the end of the source. */
void kt_watch_clear(struct kt_watch *watch);

#endif
