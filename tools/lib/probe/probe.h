/* SPDX-License-Identifier: GPL-2.0-only */
/* Compiles the text of a probe into what the module follows. See ktracer-probe(7). */
#ifndef KT_PROBE_PROBE_H
#define KT_PROBE_PROBE_H

#include <ktracer_probe.h>

#include "lib/sym/symtab.h"
#include "lib/trace/types.h"

#define KT_MAX_PROBE_TEXT	2048

struct kt_probe_target {
	struct kt_symtab *symtab;		/* for variables */
	const struct kt_symbol *function;	/* or a tracepoint's iterator */
	bool is_tracepoint;
	/* That of the function's image. For a module with none, the kernel's serves for casts. */
	const struct btf *btf;
};

/*
 * @text is untrusted, and has the form "FUNC [[NAME=]EXPR]... [if COND]". This passes over
 * FUNC. The message of a failure starts with the place of the mistake. The caller frees *@probe.
 */
int kt_probe_compile(const struct kt_probe_target *target, const char *text, struct kt_probe **probe);

bool kt_probe_needs_return(const struct kt_probe *probe);

#endif
