/* SPDX-License-Identifier: GPL-2.0-only */
/* The code that the assembly defines. */
#ifndef KT_BENCH_SYMBOLS_H
#define KT_BENCH_SYMBOLS_H

extern char kt_trampoline[], kt_landing[], saving_stub[];

#endif
