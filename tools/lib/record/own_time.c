// SPDX-License-Identifier: GPL-2.0-only
#include "lib/record/own_time.h"

#include <time.h>

u64 kt_process_cpu_ns(void)
{
	struct timespec used;

	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
	return used.tv_sec * NSEC_PER_SEC + used.tv_nsec;
}

static double busy_share(const struct kt_trace *now)
{
	double busy_ns = 0, all_ns = 0;

	kt_vec_each(cpu, &now->cpus) {
		busy_ns += (double)cpu->busy_ns;
		all_ns += cpu->flags & KT_CPU_ONLINE ? (double)now->status.on_ns : 0;
	}
	return busy_ns < all_ns ? busy_ns / all_ns : 1;
}

/*
 * The threads that handle records know whether they held the work up. The rest, which is
 * mostly polling, does so only when it falls on a CPU that has work.
 */
int kt_own_time_note(const struct kt_own_time *own, struct kt_device *dev,
		     struct kt_recorder *recorder, const struct kt_trace *now)
{
	struct kt_drain_stats drain = kt_recorder_stats(recorder);
	u64 known_ns = own->ready_ns + drain.urgent_ns + drain.spare_ns;
	u64 total_ns = kt_process_cpu_ns();
	u64 rest_ns = total_ns - KT_MIN(total_ns, known_ns);
	u64 taken_ns = drain.urgent_ns + (u64)((double)rest_ns * busy_share(now));

	if (!(dev->info.features & KT_FEAT_WHOLE_COST))
		return 0;
	total_ns -= own->begun_ns;
	return kt_device_control(dev, KT_CMD_NOTE_READERS, taken_ns, 0) ?:
	       kt_device_control(dev, KT_CMD_NOTE_SPARE, total_ns - KT_MIN(total_ns, taken_ns), 0);
}
