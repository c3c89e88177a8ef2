/* SPDX-License-Identifier: GPL-2.0-only */
/* A thread that writes one buffer while its owner fills the next. Private to this folder. */
#ifndef KT_OUT_WRITE_BEHIND_H
#define KT_OUT_WRITE_BEHIND_H

#include "lib/out/out.h"

/* Starts writing what @out holds, and leaves it empty. Sets ->error if an earlier write failed. */
void kt_write_behind(struct kt_out *out);
/* Waits for the last write, and sets @out->error if it failed. */
void kt_write_behind_wait(struct kt_out *out);
/* After kt_write_behind_wait(). */
void kt_write_behind_stop(struct kt_out *out);

#endif
