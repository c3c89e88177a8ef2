/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KT_BASE_DURATION_H
#define KT_BASE_DURATION_H

#include "lib/base/util.h"

/* A decimal number and ns, us, ms, s (the default), m or h. EINVAL if not that; ERANGE. */
int kt_parse_duration(const char *text, u64 *ns);

#endif
