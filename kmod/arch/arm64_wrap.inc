/* SPDX-License-Identifier: GPL-2.0-only */
/* Assembly macros that push and drop the frame of a wrapped call; see landing.h. */
#include "arch/landing.h"

/* Pushes a struct kt_wrap_frame. The return address, in x30, is signed as a function's is. */
.macro kt_push_frame time, hook_end
#ifdef CONFIG_ARM64_PTR_AUTH_KERNEL
	paciasp
#endif
	stp	x29, x30, [sp, #-16]!
	mov	x29, sp
	stp	\time, \hook_end, [sp, #-16]!
.endm

/* Drops that frame, with so many bytes below it, and goes to the function's caller or @to. */
.macro kt_unwrap extra, to=x30
	add	sp, sp, #16 + \extra
	ldp	x29, x30, [sp], #16
#ifdef CONFIG_ARM64_PTR_AUTH_KERNEL
	autiasp
#endif
	ret	\to
.endm
