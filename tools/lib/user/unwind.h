/* SPDX-License-Identifier: GPL-2.0-only */
/* Stepping from a frame to its caller's, by call frame information that libdw has decoded. */
#ifndef KT_USER_UNWIND_H
#define KT_USER_UNWIND_H

#include <elfutils/libdw.h>
#include <ktracer.h>

#include "lib/base/util.h"

#define KT_NR_USER_REGS	(sizeof_field(struct kt_user_state, regs) / sizeof(u64))

struct kt_unwind {
	u64 pc;
	bool called;		/* @pc is a return address, and the call lies before it */
	u64 regs[KT_NR_USER_REGS];
	const u8 *stack;	/* a copy of @stack_bytes from @stack_address */
	u64 stack_address, stack_bytes;
};

enum kt_step {
	KT_STEP_CALLER,
	KT_STEP_END,		/* that was the outermost frame */
	KT_STEP_LOST,
};

/* How to leave the frame at @address of @cfi's file. From malloc(); NULL if it does not say. */
struct kt_rule *kt_rule_new(Dwarf_CFI *cfi, u64 address);
/* The same for code that has not touched the stack since it was called. */
struct kt_rule *kt_rule_new_frameless(void);

void kt_unwind_start(struct kt_unwind *unwind, u64 pc, const struct kt_user_state *state,
		     u32 stack_bytes);
/* @rule may be NULL. */
enum kt_step kt_unwind_step(struct kt_unwind *unwind, const struct kt_rule *rule);
/* For code that has no rules, but is expected to keep a frame pointer. */
enum kt_step kt_unwind_step_by_frame_pointer(struct kt_unwind *unwind);

#endif
