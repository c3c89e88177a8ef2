/* SPDX-License-Identifier: GPL-2.0-only */
/* The trace in a kernel crash dump. */
#ifndef KT_VMCORE_VMCORE_H
#define KT_VMCORE_VMCORE_H

#include "lib/trace/source.h"

int kt_vmcore_open(const char *path, struct kt_source **source);

#endif
