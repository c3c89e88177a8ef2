/* SPDX-License-Identifier: GPL-2.0-only */
#include "arch/x86_asm.inc"
#include "arch/landing.h"

/*
 * The function's return has used up its caller's entry in the processor's return
 * predictor. The call to the handler, which never comes back here, replaces that entry, so
 * the returns further out are still predicted. With no handler the call is a NOP.
 */
.macro landing name, handler, bytes
	UNWIND_HINT sp_reg=ORC_REG_SP sp_offset=KT_FRAME_RECORD_BYTES+\bytes+8 type=UNWIND_HINT_TYPE_CALL
	nop				/* The unwinder looks up the byte before a return address. */
SYM_INNER_LABEL(\name, SYM_L_GLOBAL)
	ANNOTATE_NOENDBR
#if KT_FRAME_RECORD_BYTES
	mov	(%rsp), %rbp
	add	$KT_FRAME_RECORD_BYTES, %rsp
#endif
	call	\handler
	add	$\bytes, %rsp
	RET
.endm

	/* objtool can patch a static call only if its key is in the same object's symbols. */
	.section .discard.addressable, "aw"
	.quad	__SCK__kt_short_handler, __SCK__kt_long_handler

	.section .kprobes.text, "ax"
SYM_CODE_START_LOCAL(kt_landings)
	landing	kt_landing, __SCT__kt_short_handler, 16
	landing	kt_long_landing, __SCT__kt_long_handler, (16+KT_LONG_EXTRA_BYTES)
SYM_CODE_END(kt_landings)
