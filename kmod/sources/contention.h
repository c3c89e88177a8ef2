/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KT_CONTENTION_H
#define KT_CONTENTION_H

#include "sources/source.h"

extern const struct kt_source kt_contention_source;

#endif
