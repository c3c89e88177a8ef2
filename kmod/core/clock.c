// SPDX-License-Identifier: GPL-2.0-only
#include <linux/clocksource.h>
#include <linux/ktime.h>

#include "arch/arch.h"
#include "core/clock.h"
#include "core/history.h"

#define MAX_PAIRS	512
#define READINGS	3

static struct {
	struct kt_history_clock fixed;
	struct kt_clock_pair pairs[MAX_PAIRS];
} *entry;

static u32 nr_kept;

struct kt_clock_scale kt_clock_scale __read_mostly;

/* Of a few readings, take the one that an interrupt or a hypervisor disturbed least. */
struct kt_clock_pair kt_clock_read(void)
{
	struct kt_clock_pair pair = {};
	u64 best = U64_MAX;
	int i;

	preempt_disable();
	for (i = 0; i < READINGS; i++) {
		u64 before = kt_cycles();
		u64 ns = ktime_get_mono_fast_ns();
		u64 width = kt_cycles() - before;

		if (width <= best) {
			best = width;
			pair = (struct kt_clock_pair){ before + width / 2, ns };
		}
	}
	preempt_enable();
	return pair;
}

void kt_clock_refresh(void)
{
	entry->pairs[nr_kept] = kt_clock_read();
	entry->fixed.nr_pairs = nr_kept + 1;
	entry->fixed.head.size = sizeof(entry->fixed) + (nr_kept + 1) * sizeof(entry->pairs[0]);
}

/* Every other pair of the older half goes, so the recent past stays the sharpest. */
static void thin(void)
{
	u32 from, to = 0;

	for (from = 0; from < nr_kept; from++)
		if (from % 2 == 0 || from >= nr_kept / 2)
			entry->pairs[to++] = entry->pairs[from];
	nr_kept = to;
}

void kt_clock_note(void)
{
	if (nr_kept == MAX_PAIRS - 1)
		thin();
	kt_clock_refresh();
	nr_kept++;
}

int kt_clock_init(void)
{
	u32 khz = DIV_ROUND_CLOSEST_ULL(kt_cycles_hz(), MSEC_PER_SEC);

	if (khz)
		clocks_calc_mult_shift(&kt_clock_scale.mult, &kt_clock_scale.shift, khz,
				       NSEC_PER_MSEC, 0);
	entry = kt_history_add(KT_HIST_CLOCK, sizeof(entry->fixed), sizeof(*entry));
	if (!entry)
		return -ENOMEM;
	kt_clock_note();
	return 0;
}
