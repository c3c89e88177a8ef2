/* SPDX-License-Identifier: GPL-2.0-only */
/* What the trampoline's assembly and its C share. */
#ifndef KT_TRAMPOLINE_H
#define KT_TRAMPOLINE_H

#include "core/wrap.h"
#include "sources/call.h"

/* The lower part of a long frame. */
struct kt_long_extra {
	u64 owner;			/* kt_trampoline_owner, at the time */
	struct kt_call_state state;
};

static_assert(sizeof(struct kt_long_extra) == KT_LONG_EXTRA_BYTES);

/* What the trampoline pushes before it calls C. It may leave the upper members as a frame. */
struct kt_hook {
	unsigned long arg[KT_SAVED_REGISTERS];
	struct kt_long_extra extra;
	struct kt_wrap_frame frame;
};

/* The frame that a call is to be given. Only a long one is sure to return through C. */
enum kt_frame_kind { KT_NO_FRAME, KT_SHORT_FRAME, KT_LONG_FRAME };

static __always_inline unsigned long kt_frame_ip(const struct kt_wrap_frame *frame)
{
	return frame->hook_end - MCOUNT_INSN_SIZE;
}

/* Tells this load of the module from earlier ones, whose frames may still be there. */
extern u64 kt_trampoline_owner;

/* An item with no locks in it, in the form that the assembly writes globals from. */
extern const struct kt_globals kt_no_locks;

/* These three are assembly, and cannot be called from C. */
void kt_trampoline(void);
void kt_trampoline_short_return(void);
void kt_trampoline_long_return(void);

/* The assembly calls these, with preemption off. They turn it on again. */

/* The general path, which decides everything afresh. */
asmlinkage enum kt_frame_kind kt_trampoline_hit(struct kt_hook *hook);
/* The same, but quicker, for a lock function in a task that has passed the lock gate. */
asmlinkage enum kt_frame_kind kt_trampoline_lock(struct kt_hook *hook);
asmlinkage enum kt_frame_kind kt_trampoline_unlock(struct kt_hook *hook);
/* These record a hit that has been counted. The first is a quicker form of the second. */
asmlinkage enum kt_frame_kind kt_trampoline_record(struct kt_hook *hook);
enum kt_frame_kind kt_trampoline_record_any(struct kt_hook *hook);
asmlinkage enum kt_frame_kind kt_trampoline_record_wrapped(struct kt_hook *hook);
/* These do the same for a point that has a probe, and no flags. */
asmlinkage void kt_trampoline_probe(struct kt_hook *hook, const struct kt_probe *probe);
enum kt_frame_kind kt_trampoline_probe_any(struct kt_hook *hook, const struct kt_probe *probe);
/* @extra is NULL for a short frame. */
asmlinkage void kt_trampoline_returned(u64 value, const struct kt_wrap_frame *frame,
				       const struct kt_long_extra *extra);
asmlinkage void kt_trampoline_reschedule(void);

#endif
