/* SPDX-License-Identifier: GPL-2.0-only */
/* The source of task switches and wake-ups. */
#ifndef KT_SOURCES_SCHED_H
#define KT_SOURCES_SCHED_H

#include "sources/source.h"

extern const struct kt_source kt_sched_source;

#endif
