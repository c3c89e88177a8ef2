/* SPDX-License-Identifier: GPL-2.0-only */
/* Keeping our own commands out of the trace that they control or read. */
#ifndef KT_LIVE_LEAVE_OUT_H
#define KT_LIVE_LEAVE_OUT_H

/*
 * Leaves this process out of the tracer's records and counts until it exits, and
 * each process that it forks until that one execs. Call it as early as possible,
 * and again after loading the module. It does nothing if the device cannot be
 * opened: the command finds that out, and explains it, when it needs the device.
 */
void kt_leave_out_self(void);

#endif
