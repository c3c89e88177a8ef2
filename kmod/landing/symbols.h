/* SPDX-License-Identifier: GPL-2.0-only */
/* What this module's assembly defines. */
#ifndef KT_LANDING_SYMBOLS_H
#define KT_LANDING_SYMBOLS_H

extern const char kt_landing[], kt_long_landing[];

#ifdef CONFIG_ARM64
/* Declared together, these send the genksyms of some kernels into an endless loop. */
extern void (*kt_short_handler)(void);
extern void (*kt_long_handler)(void);
#endif

#endif
