/* SPDX-License-Identifier: GPL-2.0-only */
/* What the quick paths behind the trampoline share. */
#ifndef KT_TRAMPOLINE_QUICK_H
#define KT_TRAMPOLINE_QUICK_H

#include "items/tracer_cpus.h"
#include "sources/trampoline.h"

#define cpu_read(member)	raw_cpu_read(kt_tracer_cpus.member)

static __always_inline u32 hook_context(void)
{
	return kt_context() - PREEMPT_DISABLE_OFFSET;
}

/* Reserves a record and fills in all but its arguments and items, or returns false. */
static __always_inline bool open_record(struct kt_claim *claim, const struct kt_hook *hook, u8 type,
					u32 item_bytes, u32 context, u32 psr)
{
	u32 size = sizeof(struct kt_record) + item_bytes;

	if (unlikely(!kt_ring_try_reserve(cpu_read(head), size, claim)))
		return false;
	*(u32 *)claim->rec = KT_RECORD_HEAD(type, 0, 0) + size;
	kt_record_set_task(claim->rec, current);
	kt_record_set_place(claim->rec, &(struct kt_place){
		.ip = kt_frame_ip(&hook->frame),
		.caller = kt_strip_signature(hook->frame.caller),
		.sp = kt_frame_sp(&hook->frame),
		.context = context,
		.psr = psr,
	});
	return true;
}

static __always_inline bool was_tail_called(const struct kt_hook *hook)
{
	return kt_is_landing(kt_strip_signature(hook->frame.caller));
}

#endif
