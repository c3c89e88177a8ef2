// SPDX-License-Identifier: GPL-2.0-only
#include "lib/views/off_cpu.h"

bool intervals_take(struct interval_totals *totals, const struct kt_rows *rows,
		    const struct kt_row *row, struct kt_interval *interval)
{
	if (!row->interval)
		return false;
	*interval = kt_interval_within(row->interval, &rows->window);
	if (!kt_interval_ns(interval) && kt_interval_ns(row->interval))
		return false;
	totals->count++;
	if (interval->kind == KT_INTERVAL_UNKNOWN)
		totals->unknown_ns += kt_interval_ns(interval);
	totals->missing_wakeups += interval->wakeup_missing;
	totals->unfinished_sleeps += interval->unfinished && interval->kind == KT_INTERVAL_SLEEP;
	return true;
}

int intervals_next(struct interval_totals *totals, struct kt_rows *rows, const struct kt_row **row,
		   struct kt_interval *interval)
{
	int got;

	while ((got = kt_rows_next(rows, row) ?: kt_rows_next_unfinished(rows, row)) > 0)
		if (intervals_take(totals, rows, *row, interval))
			break;
	return got;
}

int need_sched(const struct kt_report *report, const char *option)
{
	if (report->rows->intervals || kt_trace_has_sched(report->rows->trace))
		return 0;
	return kt_fail(ENODATA, "%s needs task switches, and the trace has none; %s", option,
		       "ktracer --sched records them");
}

void intervals_explain(const struct interval_totals *totals, struct kt_report *report)
{
	struct kt_interval_losses losses = kt_intervals_losses(report->rows->intervals);

	if (totals->unfinished_sleeps && !strcmp(report->format, "text"))
		kt_report_note(report, "Sleeps that were not over, and count up to the end: %s",
			       kt_human_count(totals->unfinished_sleeps));
	if (totals->unknown_ns)
		kt_report_note(report, "Time in no known state, as switches are missing: %s",
			       kt_human_ns(totals->unknown_ns));
	if (totals->missing_wakeups)
		kt_report_note(report, "Sleeps that include the wait for a CPU, as %s: %s",
			       "their wake-ups are missing",
			       kt_human_count(totals->missing_wakeups));
	if (losses.unended)
		kt_report_note(report, "Tasks that count only up to their last switch, as %s: %s",
			       "later ones may be missing", kt_human_count(losses.unended));
	if (losses.forgotten)
		kt_report_note(report, "Sleeps and waits left out, as too many tasks were alive: %s",
			       kt_human_count(losses.forgotten));
}
