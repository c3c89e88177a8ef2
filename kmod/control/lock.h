/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KT_LOCK_H
#define KT_LOCK_H

#include <linux/mutex.h>

/* Serialises everything in this module but the trace path. */
extern struct mutex kt_lock;

/* Releases kt_lock, leaving what it covers fit to be read from a crash dump. */
void kt_unlock(void);

#endif
