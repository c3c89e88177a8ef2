/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The trace path of x86-64. A hook that no other tracer shares calls kt_trampoline directly.
 * Every instruction here is paid at every traced call: run "make bench" after any change.
 *
 * It writes short returns and the commonest entries, by the protocol of core/ring_write.h,
 * and leaves all else to C. At a hook only %rax, %r10 and %r11 are free, and at a return
 * everything is but %rax, %rdx and the callee-saved registers.
 */
#include "arch/x86_asm.inc"
#include "arch/landing.h"
#include "trampoline_offsets.h"

#define CPU(member)	PER_CPU_VAR(kt_tracer_cpus + KT_CPU_##member)
/* A field of the record that "reserve" has found room for. */
#define REC(field)	KT_RING_DATA + KT_REC_##field(%r10, %rax)
#define REC_AT(field, n) KT_RING_DATA + KT_REC_##field + (n)(%r10, %rax)

/* Leaves the ring in %r10, the record's offset in %rax, the cursor in %r11 and the time in %rdx. */
.macro reserve step, no_room, room:vararg
	mov	CPU(head), %r10
.Lretry\@:
	mov	KT_RING_cursor(%r10), %r11
	cmp	\room, %r11w
	jae	\no_room
	rdtsc
	shl	$32, %rdx
	or	%rax, %rdx
	add	kt_tsc_offset(%rip), %rdx
	mov	%r11, %rax
	add	\step, %r11
	cmpxchg	%r11, KT_RING_cursor(%r10)
	jne	.Lretry\@
	mov	%eax, %eax
.endm

/*
 * Fills in what all records have, with the context popped from the stack. That and the flags
 * take 8 bytes for a field of 4, so the order matters. Clobbers %rcx and %rdx.
 */
.macro fill_common
	mov	%rdx, REC(time)
	popq	REC(context)
	pushfq
	popq	REC(psr)
	mov	KT_CURRENT, %rcx
#if KT_TASK_IDS_ADJOIN
	mov	KT_TASK_pid(%rcx), %rdx
	mov	%rdx, REC(tid)
#else
	mov	KT_TASK_pid(%rcx), %edx
	mov	%edx, REC(tid)
	mov	KT_TASK_tgid(%rcx), %edx
	mov	%edx, REC(pid)
#endif
	mov	KT_TASK_comm(%rcx), %rdx
	mov	%rdx, REC(comm)
	mov	KT_TASK_comm + 8(%rcx), %rdx
	mov	%rdx, REC_AT(comm, 8)
#ifdef CONFIG_PREEMPT_RT
	mov	KT_TASK_softirq_disable_cnt(%rcx), %edx
	or	%edx, REC(context)
#endif
.endm

.macro commit
	shr	$32, %r11
	mov	%r11d, REC(commit)
	incq	KT_RING_commits(%r10)
.endm

.macro preempt_off
#if KT_PREEMPT_DISABLE
	incl	KT_PREEMPT_COUNT
#endif
.endm

.macro preempt_on reschedule
#if KT_PREEMPT_DISABLE && KT_PREEMPT_COUNT_BYTES == 8
	decq	KT_PREEMPT_COUNT
#elif KT_PREEMPT_DISABLE
	decl	KT_PREEMPT_COUNT
#endif
#if KT_PREEMPT_DISABLE
	jz	\reschedule
#endif
.endm

/*
 * C may reschedule, and a live patch then relies on the task's stack. With frame pointers,
 * each return address that lies at one of these offsets from %rsp needs a frame record.
 */
.macro call_c function, caller, hook_end
#if KT_FRAME_RECORD_BYTES
	pushq	\caller(%rsp)
	push	%rbp
.ifnb \hook_end
	/* objtool loses track of the stack if %rbp is set twice. */
	mov	%rsp, %rax
	pushq	\hook_end + 16(%rsp)
	push	%rax
	mov	%rsp, %rbp
	call	\function
	mov	16(%rsp), %rbp
	add	$32, %rsp
.else
	mov	%rsp, %rbp
	call	\function
	pop	%rbp
	add	$8, %rsp
.endif
#else
	call	\function
#endif
.endm

/* Calls C with a struct kt_hook, and leaves that struct's frame and its extra on the stack. */
.macro call_with_hook function, second_argument
	sub	$8 + KT_LONG_EXTRA_BYTES, %rsp
	push	%r9
	push	%r8
	push	%rcx
	push	%rdx
	push	%rsi
	push	%rdi
	mov	%rsp, %rdi
.ifnb \second_argument
	mov	\second_argument, %rsi
.endif
	call_c	\function, KT_HOOK_frame+16, KT_HOOK_frame+8
.endm

.macro pop_arguments
	pop	%rdi
	pop	%rsi
	pop	%rdx
	pop	%rcx
	pop	%r8
	pop	%r9
.endm

/*
 * With a frame on the stack, starts the function so that it returns to a landing. Under IBT
 * only a return can reach the middle of a function, and the hook's call has predicted this one.
 */
.macro start_wrapped landing, extra
#if KT_FRAME_RECORD_BYTES
	pushq	\extra + 16(%rsp)
	push	%rbp
	mov	%rsp, %rbp
#endif
	pushq	\landing(%rip)
	pushq	\extra + KT_FRAME_RECORD_BYTES + 16(%rsp)
	RET
.endm

/* Fills in all of an entry but its head and arguments. The hook is in %rcx. */
.macro fill_entry pushed, tail_called
	mov	%rcx, REC(ip)
	fill_common
	lea	\pushed + 8(%rsp), %rcx
	mov	%rcx, REC(sp)
	mov	(%rcx), %rdx
	mov	%rdx, REC(caller)
	sub	kt_short_landing(%rip), %rdx
	cmp	$KT_LANDINGS_BYTES, %rdx
	jb	\tail_called
\tail_called\()_done:
.endm

.macro fill_arguments
	pop	%rcx
	pop	%rdx
	mov	%rdi, REC_AT(arg, 0)
	mov	%rsi, REC_AT(arg, 8)
	mov	%rdx, REC_AT(arg, 16)
	mov	%rcx, REC_AT(arg, 24)
	mov	%r8, REC_AT(arg, 32)
	mov	%r9, REC_AT(arg, 40)
.endm

/* Takes the counts in %r10, the slot in %rax and the hook in %rcx. */
.macro record_entry head, no_room, tail_called
	mov	KT_SLOT_index(%rax), %eax
	incq	KT_COUNTS_hits(%r10, %rax, 8)
	reserve	.Lentry_step(%rip), \no_room, CPU(plain_room)
	movl	$\head, REC(size)
	fill_entry 16, \tail_called
	fill_arguments
.endm

/* As kt_globals_fill(), for one variable of the set in %rsi. */
.macro fill_global n
	cmpb	$\n, KT_GLOBALS_count(%rsi)
	je	.Lglobals_filled
	mov	KT_GLOBALS_word + \n * KT_GLOBAL_BYTES(%rsi), %rdx
	mov	KT_GLOBALS_shift + \n * KT_GLOBAL_BYTES(%rsi), %ecx
	mov	(%rdx), %rdx
	shr	%cl, %rdx
	and	KT_GLOBALS_mask + \n * KT_GLOBAL_BYTES(%rsi), %rdx
	mov	%rdx, REC_AT(size, KT_ENTRY_BYTES + 8 + \n * 8)
.endm

/* As kt_wrap_skip_frames(). %rcx points to a landing, and %rdx is 0 if it is the short one. */
.macro skip_frames name
\name:
	add	$KT_FRAME_RECORD_BYTES + KT_FRAME_BYTES, %rcx
	test	%edx, %edx
	jz	.Lshort\@
	add	$KT_LONG_EXTRA_BYTES, %rcx
.Lshort\@:
	mov	(%rcx), %rdx
	mov	%rdx, REC(caller)
	sub	kt_short_landing(%rip), %rdx
	cmp	$KT_LANDINGS_BYTES, %rdx
	jb	\name
	jmp	\name\()_done
.endm

/* Undoes the pushes at .Ladmitted, and lets C finish. */
.macro hand_over function, second_argument
	add	$8, %rsp
	pop	%rcx
	pop	%rdx
	call_with_hook \function, \second_argument
.endm

.macro reschedule_at_hook
	preempt_off
	call_with_hook kt_trampoline_reschedule
	pop_arguments
	add	$8 + KT_LONG_EXTRA_BYTES, %rsp
.endm

	.section .rodata
	.balign	8
/* What a record adds to the cursor. */
.Lentry_step:	.quad	1 << 32 | KT_ENTRY_BYTES
.Lreturn_step:	.quad	1 << 32 | KT_RETURN_BYTES

	.section .kprobes.text, "ax"
	.balign	64
SYM_CODE_START(kt_trampoline)
	UNWIND_HINT_FUNC
	ANNOTATE_NOENDBR
	/* Preemption is still on. If the gate shuts after this, .plain_counts has no points. */
	mov	KT_CURRENT, %r11
	mov	KT_TASK_tgid(%r11), %eax
	add	CPU(classes), %rax
	movzbl	(%rax), %eax
	test	%al, CPU(plain_gate)
	jz	.Lnot_plain

.Ladmitted:
	push	%rdx
	push	%rcx
	pushq	KT_PREEMPT_COUNT
	preempt_off
	mov	24(%rsp), %rdx
	lea	-KT_HOOK_BYTES(%rdx), %rcx
	mov	CPU(plain_counts), %r10
	mov	KT_COUNTS_offset_mask(%r10), %rax
	and	%rcx, %rax
	add	KT_COUNTS_slots(%r10), %rax
.Lprobe:
	cmp	%rcx, (%rax)
	jne	.Lnot_plain_point
	record_entry KT_ENTRY_HEAD, .Litems, .Ltail_called
	commit
	preempt_on .Lreschedule
	RET

.Lnot_plain:
	test	%al, CPU(graph_gate)
	jnz	.Lgraph
	test	%al, CPU(hook_gate)
	jnz	.Lwanted
	addq	$2, CPU(half_passes)
	RET
.Lwanted:
	test	%al, CPU(lock_gate)
	jz	.Lgeneral
	/* As kt_lock_slot(). */
	mov	(%rsp), %r10
	sub	$KT_HOOK_BYTES, %r10
	mov	%r10d, %eax
	and	$KT_LOCK_SLOT_MASK, %eax
.Lprobe_locks:
	cmp	%r10, kt_lock_slots(%rax)
	je	.Llock_function
	cmpq	$0, kt_lock_slots(%rax)
	je	.Ladmitted
	add	$KT_SLOT_BYTES, %eax
	jmp	.Lprobe_locks
.Llock_function:
	preempt_off
	cmpb	$KT_TYPE_LOCK, kt_lock_slots + KT_SLOT_flags(%rax)
	jne	.Lunlock_function
	call_with_hook kt_trampoline_lock
	jmp	.Lafter_c
.Lunlock_function:
	call_with_hook kt_trampoline_unlock
	jmp	.Lafter_c

.Lgraph:
	mov	KT_TASK_pid(%r11), %eax
	add	kt_graph_levels(%rip), %rax
	cmpb	$KT_UNLIMITED, (%rax)
	je	.Ladmitted
	/* Outside, only a root matters; see kt_graph_hash(). */
	movzbl	1(%rsp), %r10d
	movzbl	kt_graph_filter(%r10), %r10d
	or	(%rax), %r10b
	jnz	.Lgeneral
	addq	$3, CPU(half_passes)
	RET

.Lnot_plain_point:
	cmp	%rdx, (%rax)
	jne	.Lnext_slot
	/* Task stacks are aligned to their size. */
	test	$KT_STACK_LEFT_MASK, %esp
	jz	.Lstack_may_be_low
.Lwrap:
	record_entry KT_WRAPPED_HEAD, .Lrecord_wrapped, .Lwrapped_tail_called
	pushq	REC(time)
	commit
	preempt_on .Lreschedule_wrapped
.Lshort_frame:
	start_wrapped kt_short_landing, 0

.Lnext_slot:
	cmp	%ecx, (%rax)
	je	.Lother_key
.Lstep:
	cmpq	$0, (%rax)
	lea	KT_SLOT_BYTES(%rax), %rax
	jne	.Lprobe
.Lno_slot:
	add	$8, %rsp
	pop	%rcx
	pop	%rdx
	jmp	.Lgeneral_preempt_off

	/* The slot is for this hook, but a high bit of its key is cleared. */
.Lother_key:
	cmpl	$KT_PROBE_KEY_HIGH, 4(%rax)
	jne	.Lstep
	mov	KT_SLOT_index(%rax), %eax
	incq	KT_COUNTS_hits(%r10, %rax, 8)
	mov	KT_COUNTS_probes(%r10), %r10
	mov	(%r10, %rax, 8), %r10
	hand_over kt_trampoline_probe, %r10
	pop_arguments
	add	$8 + KT_LONG_EXTRA_BYTES, %rsp
	RET

.Lstack_may_be_low:
	mov	KT_CURRENT, %r11
	mov	%rsp, %rdx
	sub	KT_TASK_stack(%r11), %rdx
	cmp	$KT_STACK_MARGIN, %rdx
	jae	.Lwrap
	jmp	.Lno_slot

	/* The block is full, or records have items. Those of a fixed size are written here. */
.Litems:
	cmpb	$0, CPU(lock_gate)
	jne	.Llocks
	mov	CPU(items), %rax
	cmpq	$0, KT_ITEMS_counters(%rax)
	jne	.Lrecord
	mov	KT_ITEMS_globals(%rax), %rax
	test	%rax, %rax
	jz	.Lrecord
.Lglobals:
	pushq	(%rsp)
	mov	%rsi, 8(%rsp)
	mov	%rax, %rsi
	reserve	KT_GLOBALS_cursor_step(%rsi), .Lno_room_for_items, KT_GLOBALS_room(%rsi)
	fill_entry 24, .Litems_tail_called
	mov	KT_GLOBALS_record_head(%rsi), %edx
	mov	%edx, REC(size)
	.irp	n, 0, 1, 2, 3
	fill_global \n
	.endr
.Lglobals_filled:
	mov	KT_GLOBALS_head(%rsi), %rdx
	mov	%rdx, REC_AT(size, KT_ENTRY_BYTES)
	pop	%rsi
	fill_arguments
	commit
	preempt_on .Lreschedule
	RET
.Lno_room_for_items:
	mov	8(%rsp), %rsi
	add	$8, %rsp
	jmp	.Lrecord

	/* As kt_held_locks_are_plain(0). An empty list of locks is written as an empty set. */
.Llocks:
	movzbl	(%rsp), %eax
	or	PER_CPU_VAR(kt_held_locks + KT_HELD_claimed_and_shown), %rax
	jnz	.Lrecord
	lea	kt_no_locks(%rip), %rax
	cmpb	$0, PER_CPU_VAR(kt_held_locks + KT_HELD_complete)
	jne	.Lglobals
	jmp	.Lrecord

	skip_frames .Litems_tail_called
	skip_frames .Ltail_called
	skip_frames .Lwrapped_tail_called

.Lgeneral:
	preempt_off
.Lgeneral_preempt_off:
	call_with_hook kt_trampoline_hit
.Lafter_c:
	pop_arguments
	test	%eax, %eax
	jnz	.Lframe_wanted
	add	$8 + KT_LONG_EXTRA_BYTES, %rsp
	RET
.Lframe_wanted:
	cmp	$KT_KIND_SHORT, %eax
	jne	.Llong_frame
	add	$KT_LONG_EXTRA_BYTES, %rsp
	jmp	.Lshort_frame
.Llong_frame:
	start_wrapped kt_long_landing, KT_LONG_EXTRA_BYTES

.Lrecord:
	hand_over kt_trampoline_record
	pop_arguments
	add	$8 + KT_LONG_EXTRA_BYTES, %rsp
	RET
.Lrecord_wrapped:
	hand_over kt_trampoline_record_wrapped
	jmp	.Lafter_c

#if KT_PREEMPT_DISABLE
.Lreschedule:
	reschedule_at_hook
	RET
.Lreschedule_wrapped:
	reschedule_at_hook
	jmp	.Lshort_frame
#endif
SYM_CODE_END(kt_trampoline)

/* Calls C about a return. The stack has the landing's return address, and then the frame. */
.macro call_with_frame function, extra
	push	%rax
	push	%rdx
	mov	%rax, %rdi
	lea	24 + \extra(%rsp), %rsi
.if \extra
	lea	24(%rsp), %rdx
.else
	xor	%edx, %edx
.endif
	call_c	\function, 40+\extra
	pop	%rdx
	pop	%rax
.endm

.macro unwrap extra
	add	$24 + \extra, %rsp
	RET
.endm

/* The unwinder is to skip the landing and the frame. */
.macro handler_hint extra
	UNWIND_HINT sp_reg=ORC_REG_SP sp_offset=8+KT_FRAME_BYTES+\extra type=UNWIND_HINT_TYPE_CALL
	ANNOTATE_NOENDBR
.endm

	.balign	64
SYM_CODE_START(kt_trampoline_short_return)
	handler_hint 0
	mov	8(%rsp), %r8
	mov	%rax, %rdi
	mov	%rdx, %rsi
	pushq	KT_PREEMPT_COUNT
	preempt_off
	/* If no gate has changed since the entry was admitted, its return needs no other test. */
	cmp	CPU(plain_since), %r8
	jb	.Lgeneral_return
	reserve	.Lreturn_step(%rip), .Lgeneral_return, CPU(plain_room)
	movl	$KT_RETURN_HEAD, REC(size)
	fill_common
	mov	16(%rsp), %rdx
	mov	%rdx, REC(hook_end)
	mov	%rdi, REC(value)
	mov	%r8, REC(entry_time)
	commit
	incq	CPU(wrapped_returns)
	mov	%rdi, %rax
	mov	%rsi, %rdx
	preempt_on .Lreschedule_at_return
	unwrap	0

.Lgeneral_return:
	add	$8, %rsp
	mov	%rdi, %rax
	mov	%rsi, %rdx
	call_with_frame kt_trampoline_returned, 0
	unwrap	0

#if KT_PREEMPT_DISABLE
.Lreschedule_at_return:
	preempt_off
	call_with_frame kt_trampoline_reschedule, 0
	unwrap	0
#endif
SYM_CODE_END(kt_trampoline_short_return)

SYM_CODE_START(kt_trampoline_long_return)
	handler_hint KT_LONG_EXTRA_BYTES
	preempt_off
	call_with_frame kt_trampoline_returned, KT_LONG_EXTRA_BYTES
	unwrap	KT_LONG_EXTRA_BYTES
SYM_CODE_END(kt_trampoline_long_return)
