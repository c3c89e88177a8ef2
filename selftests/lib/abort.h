/* SPDX-License-Identifier: GPL-2.0-only */
/* Failing a test from a helper, where the harness's ASSERT is out of reach. */
#ifndef KT_SELFTESTS_ABORT_H
#define KT_SELFTESTS_ABORT_H

#include "lib/base/util.h"

__printf(1, 2) void test_abort(const char *fmt, ...) __attribute__((noreturn));

/* @text as a decimal or 0x number, perhaps negative. Anything else aborts, naming @what. */
u64 test_number(const char *what, const char *text);

#endif
