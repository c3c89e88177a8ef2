/* SPDX-License-Identifier: GPL-2.0-only */
#include <linux/linkage.h>
#include <asm/assembler.h>

#include "arch/arm64_wrap.inc"

/* The handler never comes back here. Calling it keeps the return predictor in step. */
.macro landing name, handler, extra
SYM_INNER_LABEL(\name, SYM_L_GLOBAL)
	ldr_l	x16, \handler
	cbz	x16, .Lunhandled\@
	blr	x16
.Lunhandled\@:
	kt_unwrap \extra
.endm

	.section .kprobes.text, "ax"
	.balign	4
SYM_CODE_START_LOCAL_NOALIGN(kt_landings)
	nop
	landing	kt_landing, kt_short_handler, 0
	landing	kt_long_landing, kt_long_handler, KT_LONG_EXTRA_BYTES
SYM_CODE_END(kt_landings)

	.bss
	.balign	8
SYM_DATA(kt_short_handler, .zero 8)
SYM_DATA(kt_long_handler, .zero 8)
