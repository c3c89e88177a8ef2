/* SPDX-License-Identifier: GPL-2.0-only */
/* Stands in for the kernel, so that the module's assembly runs in a program. %gs has base 0. */

#define __ASSEMBLY__

#define PER_CPU_VAR(var)		%gs:(var)(%rip)
#define KT_CURRENT			PER_CPU_VAR(current_task)
#define KT_PREEMPT_COUNT		PER_CPU_VAR(preempt_count)

#define SYM_CODE_START(name)		.globl name; name:
#define SYM_CODE_START_LOCAL(name)	name:
#define SYM_INNER_LABEL(name, linkage)	SYM_CODE_START(name)
#define SYM_CODE_END(name)
#define UNWIND_HINT_FUNC
#define ANNOTATE_NOENDBR
#define RET				ret

.macro UNWIND_HINT sp_reg, sp_offset, type
.endm

/* The kernel patches a static call into a direct one. */
#define __SCK__kt_short_handler		0
#define __SCK__kt_long_handler		0
#define __SCT__kt_short_handler		kt_trampoline_short_return
#define __SCT__kt_long_handler		kt_trampoline_long_return
