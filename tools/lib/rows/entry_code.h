/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel's ways in, which cannot be traced and so show only as callers. */
#ifndef KT_ROWS_ENTRY_CODE_H
#define KT_ROWS_ENTRY_CODE_H

#include "lib/sym/symtab.h"

enum kt_gate {
	KT_GATE_NONE,
	KT_GATE_OUTERMOST,	/* only user mode, or nothing, lies beyond it */
	KT_GATE_EXCEPTION,	/* saved registers lie between it and what it interrupted */
};

/* No more than the smaller struct pt_regs of the two architectures. */
#define KT_GATE_REGS_BYTES	168

/* @symbol may be NULL. */
enum kt_gate kt_symbol_gate(const struct kt_symbol *symbol);

/* Whether a call of @symbol, which may be NULL, ends its task and so never returns. */
bool kt_symbol_ends_task(const struct kt_symbol *symbol);

#endif
