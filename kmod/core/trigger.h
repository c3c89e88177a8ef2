/* SPDX-License-Identifier: GPL-2.0-only */
/* Points that stop tracing. */
#ifndef KT_TRIGGER_H
#define KT_TRIGGER_H

#include "core/session.h"

/*
 * Freezes @cpu's session, from the trace path. @rec is the trigger's record,
 * still open and flagged KT_RECF_TRIGGER, or NULL if it was dropped; it loses
 * the flag if something else stopped tracing first. @entry_time is for
 * KT_STOP_SLOW.
 */
void kt_trigger_pull(struct kt_cpu *cpu, struct kt_record *rec, enum kt_stop_reason reason,
		     unsigned long ip, u64 entry_time);

#endif
