/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KT_BASE_DURATION_H
#define KT_BASE_DURATION_H

#include "lib/base/util.h"

/*
 * Reads a decimal number followed by ns, us, ms, s (the default), m or h. Fails with
 * EINVAL for any other text, and with ERANGE if the time does not fit.
 */
int kt_parse_duration(const char *text, u64 *ns);

#endif
