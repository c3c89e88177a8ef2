/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Which functions may have KT_POINTF_WRAP. Wrapping moves a function's frame, so one
 * that takes arguments on the stack would read garbage and corrupt the kernel.
 */
#ifndef KT_LIST_WRAP_RULE_H
#define KT_LIST_WRAP_RULE_H

#include "lib/base/map.h"
#include "lib/sym/symtab.h"

struct btf;

/* Where several apply to one function, the last of them is given. */
enum kt_wrap_verdict {
	KT_VERDICT_NO_PROTOTYPE,
	KT_VERDICT_WRAP,
	KT_VERDICT_PROMOTION,		/* Clang may have given it more arguments */
	KT_VERDICT_NAMESAKE,		/* the prototype may be another function's */
	KT_VERDICT_STACK_ARGUMENTS,
	KT_VERDICT_VARIADIC,
	KT_VERDICT_CLONE,
	KT_VERDICT_SWITCHES_CONTEXT,
	KT_NR_VERDICTS
};

/* Set the first two and zero the rest. */
struct kt_wrap_rule {
	struct kt_symtab *symtab;
	enum kt_arch arch;
	bool clang;
	struct kt_map globals;	/* (address, 0) of the functions that Clang cannot change */
};

/* Says that Clang built the kernel. @kallsyms is the text of /proc/kallsyms. */
void kt_wrap_rule_set_clang(struct kt_wrap_rule *rule, const char *kallsyms);
void kt_wrap_rule_free(struct kt_wrap_rule *rule);

/* Gives a verdict for each of @image's symbols, from malloc(). @btf is the image's, or NULL. */
u8 *kt_wrap_rule_judge(const struct kt_wrap_rule *rule, const struct kt_image *image,
		       const struct btf *btf);

/* A phrase that can follow a function's name or a count, such as "variadic". */
const char *kt_wrap_verdict_text(enum kt_wrap_verdict verdict);

#endif
