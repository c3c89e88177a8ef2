/* SPDX-License-Identifier: GPL-2.0-only */
/* Recognises the kernel's entry and exit code, which is not traced and shows only as callers. */
#ifndef KT_ROWS_ENTRY_CODE_H
#define KT_ROWS_ENTRY_CODE_H

#include "lib/sym/symtab.h"

enum kt_entry_code {
	KT_ENTRY_NONE,
	KT_ENTRY_OUTERMOST,	/* only user mode, or nothing, lies beyond it */
	KT_ENTRY_EXCEPTION,	/* saved registers lie between it and what it interrupted */
};

/* No more than the smaller struct pt_regs of the two architectures. */
#define KT_SAVED_REGS_BYTES	168

/* @symbol may be NULL. */
enum kt_entry_code kt_symbol_entry_code(const struct kt_symbol *symbol);

/* Whether a call of @symbol, which may be NULL, ends its task and so never returns. */
bool kt_symbol_ends_task(const struct kt_symbol *symbol);

#endif
