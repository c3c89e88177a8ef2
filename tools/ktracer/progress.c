// SPDX-License-Identifier: GPL-2.0-only
/* What a run says about itself on standard error. */
#include "lib/out/number.h"
#include "run.h"

#define UNKNOWN	"an unknown number"

static bool kprobes_were_off(const struct run *run)
{
	return run->now.status.flags & KT_STATUS_KPROBES_OFF;
}

/* The spaces at the end keep it apart from whatever the command prints next. */
int progress_tick(struct run *run)
{
	u64 seconds = run->elapsed_ns / NSEC_PER_SEC;
	struct kt_cpu_status sum = kt_trace_sum_cpus(&run->now);

	kt_progress_show(&run->progress, "%llu:%02llu, %s records, %s lost  ", seconds / 60,
			 seconds % 60, kt_human_count(sum.records),
			 kprobes_were_off(run) ? UNKNOWN :
			 kt_human_count(sum.overwritten + sum.dropped));
	return 0;
}

void progress_summary(struct run *run)
{
	const struct run_request *request = &run->line->run;
	struct kt_cpu_status sum = kt_trace_sum_cpus(&run->now);
	u64 lost = sum.overwritten + sum.dropped;
	u64 saved = sum.records - lost;

	kt_warn("wrote %s record%s to %s, %s lost%s%s", kt_human_count(saved), kt_plural(saved),
		request->output_to_stdout ? "standard output" : request->output,
		kprobes_were_off(run) ? UNKNOWN : kt_human_count(lost),
		kprobes_were_off(run) ? ", as kprobes were switched off" : "",
		lost ? "; larger rings (-A) or fewer hot points (-r) would help" : "");
}
