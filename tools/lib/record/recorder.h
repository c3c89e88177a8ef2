/* SPDX-License-Identifier: GPL-2.0-only */
/* Drains a KT_RUN_STREAM run into a trace file, on threads of its own. */
#ifndef KT_RECORD_RECORDER_H
#define KT_RECORD_RECORDER_H

#include "lib/record/drain.h"

struct kt_recorder;

/*
 * Does the slow parts before the run: opens @path and reads the symbols into
 * @trace, if they are not there yet. @trace is the recorder's until it is closed.
 */
int kt_recorder_open(struct kt_device *dev, struct kt_trace *trace, const char *path,
		     struct kt_recorder **recorder);
/* After KT_CMD_BEGIN_RUN. @collector, which may be NULL and stays the caller's, unwinds stacks. */
int kt_recorder_start(struct kt_recorder *recorder, struct kt_collector *collector);
/* 0, or the error, such as a full disk, that has stopped it. @status is the latest, or NULL. */
int kt_recorder_check(struct kt_recorder *recorder, const struct kt_status *status);
/* All zeros if @recorder is NULL or has not started. */
struct kt_drain_stats kt_recorder_stats(struct kt_recorder *recorder);
/*
 * Drains the rest and ends the file, which notes whether the run or its command
 * has @failed. Call it after KT_CMD_UNINSTALL and before KT_CMD_END_RUN.
 */
int kt_recorder_close(struct kt_recorder *recorder, bool failed);

#endif
