/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The trace path of arm64. For a hook that no other tracer shares, ftrace_caller branches to
 * kt_trampoline before it saves anything. Run "make bench" after any change.
 *
 * It writes plain entries and short returns, by the protocol of core/ring_write.h, and leaves
 * all else to C. At a hook, x9 is the function's return address, x30 the end of
 * the hook, and x10 to x17 are free. A return must keep x0 and x1.
 */
#include <linux/linkage.h>
#include <asm/assembler.h>

#include "arch/arm64_wrap.inc"
#include "trampoline_offsets.h"

task	.req	x10
count	.req	w11		/* the preemption count as we found it */
cpu	.req	x12
ring	.req	x13		/* the address of its cursor */
rec	.req	x14
cursor	.req	x15
time	.req	x16

.macro preempt_off
	mrs	task, sp_el0
	ldr	count, [task, #KT_TASK_preempt_count]
#if KT_PREEMPT_DISABLE
	add	w12, count, #KT_PREEMPT_DISABLE
	str	w12, [task, #KT_TASK_preempt_count]
#endif
	adr_l	cpu, kt_tracer_cpus
	get_this_cpu_offset x13
	add	cpu, cpu, x13
.endm

.macro preempt_on reschedule
#if KT_PREEMPT_DISABLE
	str	count, [task, #KT_TASK_preempt_count]
#endif
#ifdef CONFIG_PREEMPTION
	ldr	x17, [task, #KT_TASK_preempt_count]
	cbz	x17, \reschedule
#endif
.endm

.macro local_inc address, tmp, wstatus
.Lretry\@:
	ldxr	\tmp, [\address]
	add	\tmp, \tmp, #1
	stxr	\wstatus, \tmp, [\address]
	cbnz	\wstatus, .Lretry\@
.endm

/* Sets ring, rec, cursor and time. The clock may trap, so it is read outside the exclusives. */
.macro reserve bytes, no_room
	ldr	ring, [cpu, #KT_CPU_head]
	add	ring, ring, #KT_RING_cursor
.Lretry\@:
	ldr	x14, [ring]
	ldrh	w15, [cpu, #KT_CPU_plain_room]
	cmp	w15, w14, uxth
	b.ls	\no_room
	isb
	mrs	time, cntvct_el0
	mov	cursor, #1 << 32
	movk	cursor, #\bytes
	add	cursor, cursor, x14
	ldxr	x17, [ring]
	cmp	x17, x14
	b.ne	.Lretry\@
	stxr	w17, cursor, [ring]
	cbnz	w17, .Lretry\@
	add	rec, ring, w14, uxtw
	add	rec, rec, #KT_RING_DATA
	sub	rec, rec, #KT_RING_cursor
.endm

/* Fills in what all records have. After this, cpu's register is free. */
.macro fill_common head
	movz	w17, #\head & 0xffff
	movk	w17, #\head >> 16, lsl #16
	str	w17, [rec, #KT_REC_size]
	str	time, [rec, #KT_REC_time]
	ldr	w12, [task, #KT_TASK_pid]
	ldr	w17, [task, #KT_TASK_tgid]
	stp	w12, w17, [rec, #KT_REC_tid]
	mrs	x17, daif
#ifdef CONFIG_PREEMPT_RT
	ldr	w12, [task, #KT_TASK_softirq_disable_cnt]
	orr	w12, w12, count
	stp	w12, w17, [rec, #KT_REC_context]
#else
	stp	count, w17, [rec, #KT_REC_context]
#endif
	mov	x17, #KT_TASK_comm
	add	x17, task, x17
	ldp	x12, x17, [x17]
	stp	x12, x17, [rec, #KT_REC_comm]
.endm

.macro commit
	lsr	cursor, cursor, #32
	str	w15, [rec, #KT_REC_commit]
	/* PUBLISH. Partner: kt_ring_look(). */
	dmb	ishst
	add	ring, ring, #KT_RING_commits - KT_RING_cursor
	local_inc ring, x15, w17
.endm

/* Takes the counts in x14 and the slot in x15, and leaves the time. */
.macro record_entry head, no_room
	ldr	w15, [x15, #KT_SLOT_index]
	add	x14, x14, #KT_COUNTS_hits
	add	x14, x14, x15, lsl #3
	local_inc x14, x15, w17
	reserve	KT_ENTRY_BYTES, \no_room
	fill_common \head
	sub	x12, x30, #KT_HOOK_BYTES
	stp	x12, x9, [rec, #KT_REC_ip]
	mov	x12, sp
	stp	x12, x0, [rec, #KT_REC_sp]
	stp	x1, x2, [rec, #KT_REC_arg + 8]
	stp	x3, x4, [rec, #KT_REC_arg + 24]
	str	x5, [rec, #KT_REC_arg + 40]
	commit
.endm

/* Calls C with a struct kt_hook, and leaves that struct's frame and its extra on the stack. */
.macro call_with_hook function
	mov	x17, x30
	mov	x30, x9
	kt_push_frame time, x17
	sub	sp, sp, #KT_HOOK_frame
	stp	x0, x1, [sp]
	stp	x2, x3, [sp, #16]
	stp	x4, x5, [sp, #32]
	stp	x6, x7, [sp, #48]
	str	x8, [sp, #64]
	mov	x0, sp
	/* A second frame record puts the hooked function itself in a backtrace. */
	stp	x29, x17, [sp, #-16]!
	mov	x29, sp
	bl	\function
	ldp	x29, x10, [sp], #16
	mov	w11, w0
	ldp	x0, x1, [sp]
	ldp	x2, x3, [sp, #16]
	ldp	x4, x5, [sp, #32]
	ldp	x6, x7, [sp, #48]
	ldr	x8, [sp, #64]
	add	sp, sp, #KT_HOOK_extra
.endm

	.section .kprobes.text, "ax"
SYM_CODE_START(kt_trampoline)
	bti	c
	preempt_off
	ldr	w13, [task, #KT_TASK_tgid]
	ldr	x14, [cpu, #KT_CPU_classes]
	ldrb	w13, [x14, x13]
	ldrb	w14, [cpu, #KT_CPU_plain_gate]
	tst	w13, w14
	b.eq	.Lnot_plain

.Ladmitted:
	/* A function that a wrapped one has jumped to needs its caller worked out. */
	ldr_l	x14, kt_short_landing
	sub	x14, x9, x14
	cmp	x14, #KT_LANDINGS_BYTES
	b.lo	.Lgeneral
	sub	x13, x30, #KT_HOOK_BYTES
	ldr	x14, [cpu, #KT_CPU_plain_counts]
	ldp	x15, x16, [x14, #KT_COUNTS_slots]
	and	x16, x16, x13
	add	x15, x15, x16
.Lprobe:
	ldr	x16, [x15]
	cmp	x16, x13
	b.ne	.Lnot_plain_point
	record_entry KT_ENTRY_HEAD, .Lrecord
.Ldone:
	preempt_on .Lreschedule
	mov	x10, x30
	mov	x30, x9
	ret	x10

.Lnot_plain_point:
	cmp	x16, x30
	b.ne	.Lnext_slot
	mov	x16, sp
	tst	x16, #KT_STACK_LEFT_MASK
	b.eq	.Lgeneral
	record_entry KT_WRAPPED_HEAD, .Lrecord_wrapped
	preempt_on .Lreschedule_wrapped
	mov	x10, x30
	mov	x30, x9
	kt_push_frame time, x10
.Lshort_frame:
	ldr_l	x30, kt_short_landing
	ret	x10

.Lnext_slot:
	add	x15, x15, #KT_SLOT_BYTES
	cbnz	x16, .Lprobe
	b	.Lgeneral

.Lnot_plain:
	ldrb	w14, [cpu, #KT_CPU_graph_gate]
	tst	w13, w14
	b.ne	.Lgraph
	ldrb	w14, [cpu, #KT_CPU_hook_gate]
	tst	w13, w14
	b.eq	.Lpass
	ldrb	w14, [cpu, #KT_CPU_lock_gate]
	tst	w13, w14
	b.eq	.Lgeneral
	/* As kt_lock_slot(). */
	sub	x13, x30, #KT_HOOK_BYTES
	adr_l	x14, kt_lock_slots
	and	x15, x13, #KT_LOCK_SLOT_MASK
	add	x14, x14, x15
.Lprobe_locks:
	ldp	x15, x16, [x14], #KT_SLOT_BYTES
	cbz	x15, .Ladmitted
	cmp	x15, x13
	b.ne	.Lprobe_locks
	lsr	x16, x16, #8 * (KT_SLOT_flags - 8)
	cmp	x16, #KT_TYPE_LOCK
	b.ne	.Lunlock_function
	call_with_hook kt_trampoline_lock
	b	.Lafter_c
.Lunlock_function:
	call_with_hook kt_trampoline_unlock
	b	.Lafter_c

.Lgraph:
	ldr	w13, [task, #KT_TASK_pid]
	ldr_l	x14, kt_graph_levels
	ldrb	w13, [x14, x13]
	cmp	w13, #KT_UNLIMITED
	b.eq	.Ladmitted
	/* Outside, only a root matters; see kt_graph_hash(). */
	ubfx	x15, x30, #8, #8
	adr_l	x14, kt_graph_filter
	ldrb	w14, [x14, x15]
	orr	w13, w13, w14
	cbnz	w13, .Lgeneral
.Lpass:
	ldr	x14, [cpu, #KT_CPU_half_passes]
	add	x14, x14, #2
	str	x14, [cpu, #KT_CPU_half_passes]
	b	.Ldone

.Lgeneral:
	call_with_hook kt_trampoline_hit
.Lafter_c:
	cbz	w11, .Lno_frame
	cmp	w11, #KT_KIND_SHORT
	b.eq	.Ldrop_extra
	ldr_l	x30, kt_long_landing
	ret	x10
.Ldrop_extra:
	add	sp, sp, #KT_LONG_EXTRA_BYTES
	b	.Lshort_frame
.Lno_frame:
	kt_unwrap KT_LONG_EXTRA_BYTES, x10

.Lrecord:
	call_with_hook kt_trampoline_record
	b	.Lno_frame
.Lrecord_wrapped:
	call_with_hook kt_trampoline_record_wrapped
	b	.Lafter_c

#ifdef CONFIG_PREEMPTION
.Lreschedule:
	preempt_off
	call_with_hook kt_trampoline_reschedule
	b	.Lno_frame
.Lreschedule_wrapped:
	preempt_off
	call_with_hook kt_trampoline_reschedule
	b	.Ldrop_extra
#endif
SYM_CODE_END(kt_trampoline)

/* Calls C about a return, and then returns to the function's caller. */
.macro finish_in_c function, extra
.if \extra
	mov	x2, sp
.else
	mov	x2, xzr
.endif
	stp	x0, x1, [sp, #-16]!
	add	x1, sp, #16 + \extra
	bl	\function
	ldp	x0, x1, [sp], #16
	kt_unwrap \extra
.endm

SYM_CODE_START(kt_trampoline_short_return)
	bti	c
	preempt_off
	ldp	x2, x3, [sp]
	/* If no gate has changed since the entry was admitted, its return needs no other test. */
	ldr	x4, [cpu, #KT_CPU_plain_since]
	cmp	x2, x4
	b.lo	.Lgeneral_return
	reserve	KT_RETURN_BYTES, .Lgeneral_return
	add	x4, cpu, #KT_CPU_wrapped_returns
	local_inc x4, x5, w17
	fill_common KT_RETURN_HEAD
	stp	x3, x0, [rec, #KT_REC_hook_end]
	str	x2, [rec, #KT_REC_entry_time]
	commit
	preempt_on .Lreschedule_at_return
	kt_unwrap 0

.Lgeneral_return:
	finish_in_c kt_trampoline_returned, 0

#ifdef CONFIG_PREEMPTION
.Lreschedule_at_return:
	preempt_off
	finish_in_c kt_trampoline_reschedule, 0
#endif
SYM_CODE_END(kt_trampoline_short_return)

SYM_CODE_START(kt_trampoline_long_return)
	bti	c
	preempt_off
	finish_in_c kt_trampoline_returned, KT_LONG_EXTRA_BYTES
SYM_CODE_END(kt_trampoline_long_return)
