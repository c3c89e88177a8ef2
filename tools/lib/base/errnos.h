/* SPDX-License-Identifier: GPL-2.0-only */
/* The names of the kernel's error numbers. */
#ifndef KT_BASE_ERRNOS_H
#define KT_BASE_ERRNOS_H

#include "lib/base/util.h"

#define KT_MAX_ERRNO	4095

/* As in "ENOENT", for a positive @error; NULL if it has no name. */
const char *kt_errno_name(int error);
/* Ignores case. */
bool kt_errno_is(int error, const char *name);

#endif
