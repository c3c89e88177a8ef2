// SPDX-License-Identifier: GPL-2.0-only
/* What a run says about itself on standard error. */
#include "lib/out/number.h"
#include "lib/record/recorder.h"
#include "run.h"

#define UNKNOWN	"an unknown number"
/* The rates in a warning about the output are measured over this long, and then ever longer. */
#define FIRST_WINDOW_NS	NSEC_PER_SEC

static bool kprobes_were_off(const struct run *run)
{
	return run->now.status.flags & KT_STATUS_KPROBES_OFF;
}

static const char *output_name(const struct run *run)
{
	return run->line->run.output_to_stdout ? "standard output" : run->line->run.output;
}

static u64 per_second(double amount, u64 ns)
{
	return (u64)(amount * NSEC_PER_SEC / (double)ns);
}

/* Warns if records were lost in the last window for want of room in the spool. */
static void watch_output(struct run *run, const struct kt_cpu_status *sum)
{
	struct kt_spool_stats now = kt_recorder_stats(run->recorder).spool;
	struct output_watch *then = &run->output_watch;
	u64 ns = run->elapsed_ns - then->elapsed_ns;
	double record_bytes = now.records ? (double)now.record_bytes / (double)now.records :
			      (double)now.held / (double)(sum->streamed ?: 1);

	if (ns < FIRST_WINDOW_NS << then->warnings)
		return;
	if (now.waits > then->spool.waits && sum->dropped > then->dropped) {
		kt_progress_clear(&run->progress);
		kt_warn("records are being lost: %s takes %s a second, and the trace needs %s; %s",
			output_name(run),
			kt_human_bytes(per_second((double)(now.written_bytes -
							   then->spool.written_bytes), ns)),
			kt_human_bytes(per_second((double)(sum->records - then->records) *
						  record_bytes, ns)),
			"write to a faster disk or /dev/shm, or trace less with -r or --budget");
		then->warnings++;
	}
	*then = (struct output_watch){ run->elapsed_ns, now, sum->records, sum->dropped,
				       then->warnings };
}

/* The spaces at the end keep it apart from whatever the command prints next. */
int progress_tick(struct run *run)
{
	u64 seconds = run->elapsed_ns / NSEC_PER_SEC;
	struct kt_cpu_status sum = kt_trace_sum_cpus(&run->now);

	watch_output(run, &sum);
	kt_progress_show(&run->progress, "%llu:%02llu, %s records, %s lost  ", seconds / 60,
			 seconds % 60, kt_human_count(sum.records),
			 kprobes_were_off(run) ? UNKNOWN :
			 kt_human_count(sum.overwritten + sum.dropped));
	return 0;
}

static const char *remedy(const struct run *run)
{
	if (run->output_watch.spool.waits)
		return "; the output was too slow: use a faster disk, or fewer hot points (-r)";
	return "; larger rings (-A) or fewer hot points (-r) would help";
}

void progress_summary(struct run *run)
{
	struct kt_cpu_status sum = kt_trace_sum_cpus(&run->now);
	u64 lost = sum.overwritten + sum.dropped;
	u64 saved = sum.records - lost;

	kt_warn("wrote %s record%s to %s, %s lost%s%s", kt_human_count(saved), kt_plural(saved),
		output_name(run), kprobes_were_off(run) ? UNKNOWN : kt_human_count(lost),
		kprobes_were_off(run) ? ", as kprobes were switched off" : "",
		lost ? remedy(run) : "");
}
