/* SPDX-License-Identifier: GPL-2.0-only */
/* Records out of the running kernel: a look at what the rings hold now. */
#ifndef KT_LIVE_LIVE_H
#define KT_LIVE_LIVE_H

#include "lib/live/device.h"
#include "lib/trace/source.h"

/* What the rings hold now, with totals that match. Consumes nothing. */
int kt_live_open(struct kt_source **source);
/* Tells the module that the recording with @status was printed or saved, if it had halted. */
void kt_live_note_read(const struct kt_status *status);

#endif
