// SPDX-License-Identifier: GPL-2.0-only
#include <linux/kprobes.h>

#include "arch/arch.h"
#include "core/trigger.h"

void kt_trigger_pull(struct kt_cpu *cpu, struct kt_record *rec, enum kt_stop_reason reason,
		     unsigned long ip, u64 entry_time)
{
	struct kt_stop why = {
		.reason = reason,
		.cpu = raw_smp_processor_id(),
		.ip = ip,
		.time = rec ? rec->time : kt_cycles(),
	};

	if (reason == KT_STOP_SLOW)
		why.duration = why.time - entry_time;
	if (!kt_session_freeze(cpu->session, &why) && rec)
		rec->flags &= ~KT_RECF_TRIGGER;
}
NOKPROBE_SYMBOL(kt_trigger_pull);
