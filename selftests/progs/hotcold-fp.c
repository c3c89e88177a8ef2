// SPDX-License-Identifier: GPL-2.0-only
/* The same program, with frame pointers. */
#include "progs/hotcold.c" /* NOLINT(bugprone-suspicious-include) */
