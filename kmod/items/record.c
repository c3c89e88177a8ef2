// SPDX-License-Identifier: GPL-2.0-only
#include <linux/kprobes.h>

#include "items/record.h"

struct kt_claim kt_record_reserve(struct kt_ring_head *ring, u32 size, bool urgent)
{
	struct kt_claim claim;

	return kt_ring_reserve(ring, size, urgent, &claim) ? claim : (struct kt_claim){};
}
NOKPROBE_SYMBOL(kt_record_reserve);

struct kt_record *kt_record_open(struct kt_cpu *cpu, struct kt_draft *draft, u8 type, u8 flags,
				 u32 item_bytes)
{
	return kt_record_open_with(cpu, draft, type, flags, item_bytes, kt_wanted_items(cpu));
}
NOKPROBE_SYMBOL(kt_record_open);
