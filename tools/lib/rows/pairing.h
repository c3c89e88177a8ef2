/* SPDX-License-Identifier: GPL-2.0-only */
/* Pairs returns with their entries, and works out how much of each call's time was its own. */
#ifndef KT_ROWS_PAIRING_H
#define KT_ROWS_PAIRING_H

#include "lib/rows/merge.h"

/*
 * A call whose return is still to come. Those of one task form a stack, which includes
 * the calls of the interrupts that landed on it.
 */
struct kt_open_call {
	u64 time, ip;
	u64 functions;		/* kt_function_bit() of this call and of those around it */
	u32 outer;		/* the slot of the call around it, or 0 */
	bool unknown;		/* its net time cannot be known, nor that of the calls around it */

	/* Private. */
	bool off_cpu_unknown;	/* the same for these two */
	u64 sleep_ns, wait_ns;
	u64 caller, sp;
	u64 cost_ps;		/* of the records within it so far */
	u64 callees_ns;		/* their net times */
	u32 task;
	/* These are kept up only in a task's innermost call. */
	u32 next;		/* in its hash chain */
	u32 cpu, nr_gaps;	/* as of the task's latest record */
};

static inline u64 kt_function_bit(u64 ip)
{
	return 1ULL << (ip * 0x9e3779b97f4a7c15ULL >> 58);
}

struct kt_pairing *kt_pairing_new(struct kt_names *names, const struct kt_merge *merge);
void kt_pairing_free(struct kt_pairing *pairing);

/*
 * It must be fed every row from the first entry or return that is paired. A return that
 * lacks its caller and stack pointer is given its entry's.
 */
void kt_pairing_feed(struct kt_pairing *pairing, struct kt_row *row);

/* The calls by slot. That of a return which has just been fed is still there. */
const struct kt_open_call *kt_pairing_calls(const struct kt_pairing *pairing);

#endif
