/* SPDX-License-Identifier: GPL-2.0-only */
/* The least that a tracer written in C must do at a hook: save the arguments and call it. */
	.text
	.balign	64
	.globl	saving_stub
saving_stub:
	.irp	reg, rax, rdi, rsi, rdx, rcx, r8, r9, rbp
	push	%\reg
	.endr
	mov	64(%rsp), %rdi
	sub	$5, %rdi
	mov	72(%rsp), %rsi
	mov	%rsp, %rcx
	call	empty_callback
	.irp	reg, rbp, r9, r8, rcx, rdx, rsi, rdi, rax
	pop	%\reg
	.endr
	ret

/* What the trampoline refers to, and never reaches in this program. */
	.irp	name, graph_levels, graph_filter, held_locks, lock_slots, no_locks, trampoline_hit, \
		trampoline_lock, trampoline_unlock, trampoline_probe, trampoline_reschedule
	.globl	kt_\name
kt_\name:
	.endr
	ud2
