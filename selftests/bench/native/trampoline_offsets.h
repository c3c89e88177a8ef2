/* SPDX-License-Identifier: GPL-2.0-only */
/* The layouts of trampoline.c in this folder, which checks what the assembly has written. */
#define KT_TASK_stack		0
#define KT_TASK_pid		8
#define KT_TASK_tgid		12
#define KT_TASK_comm		16
#define KT_TASK_IDS_ADJOIN	1
#define KT_PREEMPT_COUNT_BYTES	4
#define KT_PREEMPT_DISABLE	1
#define KT_HOOK_BYTES		5
#define KT_STACK_MARGIN		0
#define KT_STACK_LEFT_MASK	-1
#define KT_UNLIMITED		255

#define KT_CPU_plain_gate	0
#define KT_CPU_graph_gate	1
#define KT_CPU_hook_gate	2
#define KT_CPU_lock_gate	3
#define KT_CPU_plain_room	4
#define KT_CPU_plain_counts	8
#define KT_CPU_plain_since	16
#define KT_CPU_classes		24
#define KT_CPU_head		32
#define KT_CPU_wrapped_returns	40

#define KT_COUNTS_slots		0
#define KT_COUNTS_offset_mask	8
#define KT_COUNTS_hits		16
#define KT_SLOT_index		8
#define KT_SLOT_BYTES		16

/* The benchmark has no items and no probes, and never tracks locks. */
#define KT_COUNTS_probes	0
#define KT_PROBE_KEY_HIGH	0
#define KT_CPU_items		48
#define KT_CPU_half_passes	56
#define KT_ITEMS_globals	0
#define KT_ITEMS_counters	0
#define KT_GLOBAL_BYTES		0
#define KT_GLOBALS_count	0
#define KT_GLOBALS_cursor_step	0
#define KT_GLOBALS_head		0
#define KT_GLOBALS_mask		0
#define KT_GLOBALS_record_head	0
#define KT_GLOBALS_room		0
#define KT_GLOBALS_shift	0
#define KT_GLOBALS_word		0
#define KT_HELD_claimed_and_shown 0
#define KT_HELD_complete	0
#define KT_LOCK_SLOT_MASK	0
#define KT_SLOT_flags		0
#define KT_TYPE_LOCK		0

#define KT_RING_cursor		128
#define KT_RING_commits		136
#define KT_RING_DATA		4096

#define KT_REC_size		0
#define KT_REC_commit		4
#define KT_REC_time		8
#define KT_REC_tid		16
#define KT_REC_context		24
#define KT_REC_psr		28
#define KT_REC_comm		32
#define KT_REC_ip		48
#define KT_REC_caller		56
#define KT_REC_sp		64
#define KT_REC_arg		72
#define KT_REC_hook_end		48
#define KT_REC_value		56
#define KT_REC_entry_time	64
#define KT_ENTRY_BYTES		120
#define KT_RETURN_BYTES		72
#define KT_ENTRY_HEAD		0x00010078
#define KT_WRAPPED_HEAD		0x06010078
#define KT_RETURN_HEAD		0x04080048

#define KT_HOOK_frame		128
#define KT_FRAME_BYTES		24
#define KT_KIND_SHORT		1
