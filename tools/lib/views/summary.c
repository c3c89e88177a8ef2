// SPDX-License-Identifier: GPL-2.0-only
/* The header and footer of a report: where the trace is from, what it holds and what it lacks. */
#include <stdarg.h>
#include <stdio.h>
#include <time.h>

#include "lib/out/number.h"
#include "lib/overhead/overhead.h"
#include "lib/pmu/sampler.h"
#include "lib/rows/counters.h"
#include "lib/views/reload_losses.h"
#include "lib/views/stop_reason.h"
#include "lib/views/view.h"

static bool is_text(const struct kt_report *report)
{
	return !strcmp(report->format, "text");
}

void kt_report_note(struct kt_report *report, const char *fmt, ...)
{
	struct kt_out escaped = {};
	char text[2048];
	va_list args;

	va_start(args, fmt);
	vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);
	kt_out_text(&escaped, text, strlen(text));
	if (is_text(report)) {
		kt_out_printf(report->out, "%c%s%s\n", report->tags ? 'C' : '#', *text ? " " : "",
			      kt_out_string(&escaped));
	} else if (*text) {
		/* If both outputs go to one place, the note must not land inside a line. */
		kt_out_flush(report->out);
		kt_warn("%s", kt_out_string(&escaped));
	}
	kt_out_close(&escaped);
}

/* Prints @text, if there is any, and frees it. */
static void fact(struct kt_report *report, const char *label, struct kt_out *text)
{
	if (kt_out_length(text))
		kt_report_note(report, "%-*s %s", is_text(report) ? 10 : 0, label,
			       kt_out_string(text));
	kt_out_close(text);
}

static void show_kernel(struct kt_report *report, const struct kt_trace *trace)
{
	const struct kt_origin *origin = &trace->origin;
	struct kt_out text = {};

	kt_out_str(&text, *origin->release ? origin->release : "unknown");
	if (trace->info.arch == KT_ARCH_X86_64 || trace->info.arch == KT_ARCH_ARM64)
		kt_out_str(&text, trace->info.arch == KT_ARCH_ARM64 ? " arm64" : " x86-64");
	if (*origin->host)
		kt_out_printf(&text, " on %s", origin->host);
	if (*origin->version)
		kt_out_printf(&text, " (%s)", origin->version);
	fact(report, "Kernel:", &text);

	kt_out_str(&text, origin->command);
	fact(report, "Command:", &text);
}

static void show_clock(struct kt_report *report, const struct kt_trace *trace)
{
	struct kt_out text = {};

	kt_out_str(&text, trace->info.arch == KT_ARCH_X86_64 ? "TSC" :
			  trace->info.arch == KT_ARCH_ARM64 ? "CNTVCT" : "cycle counter");
	if (trace->info.clock_hz)
		kt_out_printf(&text, " at %.3f MHz", trace->info.clock_hz / 1e6);
	kt_out_str(&text, "; seconds are CLOCK_MONOTONIC");
	fact(report, "Clock:", &text);
}

static void describe_tasks(struct kt_out *text, const struct kt_trace *trace)
{
	const struct kt_status *status = &trace->status;
	bool cgroup = trace->config.cgroup_id;

	if (status->run_choice || (!status->nr_pids && !cgroup)) {
		kt_out_str(text, status->flags & KT_STATUS_SOME_TASKS &&
				 status->run_choice != KT_RUN_CHOSE_ALL ?
				 "one command and its children" : "all tasks");
		return;
	}
	for (u32 i = 0; i < status->nr_pids && i < KT_STATUS_PIDS; i++)
		kt_out_printf(text, "%s %u", i ? "," : "PID", status->pids[i]);
	if (status->nr_pids > KT_STATUS_PIDS)
		kt_out_printf(text, ", %u more", status->nr_pids - KT_STATUS_PIDS);
	if (status->nr_pids)
		kt_out_str(text, cgroup ? " and children, and " : " and children");
	if (cgroup)
		kt_out_printf(text, "cgroup %s", trace->config.cgroup_path);
}

static void show_selection(struct kt_report *report, const struct kt_trace *trace)
{
	struct kt_out text = {}, cpus = {};

	describe_tasks(&text, trace);
	if (kt_out_bit_list(&cpus, trace->config.cpus, KT_MAX_CPUS))
		kt_out_printf(&text, ", on CPUs %s", kt_out_string(&cpus));
	else
		kt_out_str(&text, ", on all CPUs");
	kt_out_close(&cpus);
	kt_out_str(&text, "; ids are those of the initial PID namespace");
	fact(report, "Selection:", &text);
}

/* Of the globals' layouts from before the trace began, only the last one matters. */
static bool was_replaced(const struct kt_trace *trace, size_t index)
{
	while (++index < trace->layouts.n)
		if (!trace->layouts.at[index].nr_counters)
			return trace->layouts.at[index].time <= trace->status.start_time;
	return false;
}

static void show_globals(struct kt_report *report, const struct kt_trace *trace, size_t first)
{
	const struct kt_status *status = &trace->status;
	struct kt_out text = {};
	bool changed = false;

	for (size_t i = first; i < trace->layouts.n; i++) {
		const struct kt_layout *layout = &trace->layouts.at[i];

		if (layout->nr_counters || was_replaced(trace, i) ||
		    (status->stop_time && layout->time > status->stop_time))
			continue;
		for (u32 n = 0; n < layout->nr_globals && n < KT_MAX_GLOBALS; n++)
			kt_out_printf(&text, "%sglobal%u=%.*s", n ? " " : "", n, KT_NAME_LEN,
				      layout->globals[n].name);
		if (!layout->nr_globals && changed)
			kt_out_str(&text, "none");
		if (kt_out_length(&text) && status->start_time &&
		    layout->time > status->start_time) {
			kt_out_str(&text, ", from ");
			kt_out_fixed(&text, kt_trace_mono_ns(trace, layout->time), 9);
		}
		changed |= kt_out_length(&text) > 0;
		fact(report, "Globals:", &text);
	}
	report->layouts_shown = trace->layouts.n;
}

static void show_counters(struct kt_report *report, const struct kt_trace *trace)
{
	struct kt_out text = {};
	const char *name;

	for (unsigned int i = 0; (name = kt_counter_name(trace, i)); i++)
		kt_out_printf(&text, "%s%s", i ? ", " : "", name);
	if (kt_out_length(&text))
		kt_out_str(&text, "; since the CPU's previous record, or in a call; - is unknown");
	fact(report, "Counters:", &text);
}

static void show_spin_depth(struct kt_report *report, const struct kt_trace *trace)
{
	if (trace->info.arch && !(trace->info.features & KT_FEAT_SPIN_BOUND))
		kt_report_note(report, "%-10s %s", "SpnD:",
			       "unavailable, as this kernel does not count the spinlocks held");
}

static void show_query(struct kt_report *report, const struct kt_query *query)
{
	struct kt_out text = {};

	kt_vec_each(filter, &query->filters)
		kt_out_printf(&text, "-f '%s' ", (*filter)->text);
	if (query->from.kind)
		kt_out_printf(&text, "--from '%s' ", query->from.text);
	if (query->to.kind)
		kt_out_printf(&text, "--to '%s' ", query->to.text);
	if (query->last)
		kt_out_printf(&text, "--last %llu ", query->last);
	if (kt_out_length(&text))
		text.pos--;
	fact(report, "Showing:", &text);
}

static void show_time(struct kt_report *report, const struct kt_trace *trace)
{
	struct kt_out text = {};
	char date[64];
	struct tm tm;
	time_t when;
	u64 start;

	if (!trace->status.start_time)
		return;
	start = kt_trace_mono_ns(trace, trace->status.start_time);
	kt_out_printf(&text, "%s, from ", kt_human_ns(trace->status.on_ns));
	kt_out_fixed(&text, start, 9);
	when = (start + trace->origin.wall_offset_ns) / NSEC_PER_SEC;
	/* UTC, so that a file reads the same everywhere. */
	if (trace->origin.wall_offset_ns && gmtime_r(&when, &tm) &&
	    strftime(date, sizeof(date), "%F %T UTC", &tm))
		kt_out_printf(&text, " (%s)", date);
	fact(report, "Traced:", &text);
}

static void show_points(struct kt_report *report, const struct kt_trace *trace)
{
	u64 removed = 0, hit = 0, hits = 0;
	struct kt_out text = {};

	kt_vec_each(point, &trace->points) {
		removed += kt_point_gone(point);
		hit += point->hits > 0;
		hits += point->hits;
	}
	kt_out_printf(&text, "%s listed", kt_human_count(trace->points.n - removed));
	if (removed)
		kt_out_printf(&text, " and %s removed", kt_human_count(removed));
	kt_out_printf(&text, "; %s hit%s on %s of them", kt_human_count(hits), kt_plural(hits),
		      kt_human_count(hit));
	fact(report, "Points:", &text);
}

static void show_cost(struct kt_report *report, const struct kt_trace *trace)
{
	struct kt_out text = {};

	/* A checkpoint from early in the run would make any trace look free. */
	if (!trace->totals_final) {
		kt_out_str(&text, "unknown, as the final totals are missing");
		fact(report, "Cost:", &text);
		return;
	}
	kt_overhead_describe(&text, trace);
	fact(report, "Cost:", &text);
	kt_overhead_describe_parts(&text, trace);
	fact(report, "", &text);
	kt_overhead_describe_omissions(&text, trace);
	fact(report, "", &text);
}

void kt_report_cpus(struct kt_report *report, struct kt_out *out)
{
	static const struct kt_heading headings[] = {
		{ "Cpu", 0 }, { "Hits", 0 }, { "Records", 0 }, { "Kept", 0 }, { "Streamed", 0 },
		{ "Overwritten", 0 }, { "Dropped", 0 }, { "MissedReturns", 0 }, { "Recursions", 0 },
	};
	struct kt_cpu_status sum = kt_trace_sum_cpus(report->rows->trace);
	size_t count = ARRAY_SIZE(headings);
	struct kt_table *table;

	if (is_text(report) && !sum.missed_returns && !sum.recursions)
		count -= 2;
	table = kt_table_begin(out, report->table_format, headings, count, KT_TABLE_FIT);
	kt_vec_each(cpu, &report->rows->trace->cpus)
		kt_table_row(table, (struct kt_cell[]){
			kt_cell_uint(cpu->cpu), kt_cell_uint(cpu->hits), kt_cell_uint(cpu->records),
			kt_cell_uint(cpu->kept), kt_cell_uint(cpu->streamed),
			kt_cell_uint(cpu->overwritten), kt_cell_uint(cpu->dropped),
			kt_cell_uint(cpu->missed_returns), kt_cell_uint(cpu->recursions),
		});
	kt_table_end(table);
}

static void show_records(struct kt_report *report, const struct kt_trace *trace)
{
	struct kt_cpu_status sum = kt_trace_sum_cpus(trace);
	u64 lost = sum.overwritten + sum.dropped;
	bool uncounted = trace->status.flags & KT_STATUS_KPROBES_OFF;
	struct kt_out text = {};

	kt_out_str(&text, kt_human_count(sum.records));
	if (lost)
		kt_out_printf(&text, ", of which %s lost (%s overwritten, %s dropped)",
			      kt_human_count(lost), kt_human_count(sum.overwritten),
			      kt_human_count(sum.dropped));
	else if (!uncounted)
		kt_out_str(&text, ", none lost");
	if (uncounted)
		kt_out_str(&text,
			   "; an unknown number more are missing, as kprobes were switched off");
	if (sum.missed_returns)
		kt_out_printf(&text, "; %s return%s missed", kt_human_count(sum.missed_returns),
			      kt_plural(sum.missed_returns));
	if (!trace->totals_final)
		kt_out_str(&text, ", as of the last checkpoint");
	if (!is_text(report) && !lost && !uncounted && !sum.missed_returns && trace->totals_final)
		kt_out_reset(&text);
	fact(report, "Records:", &text);
	if (!is_text(report) || !trace->cpus.n)
		return;

	kt_report_cpus(report, &text);
	kt_out_string(&text);
	for (char *rest = text.buf, *line; (line = strsep(&rest, "\n")) && *line;)
		kt_report_note(report, "%10s %s", "", line);
	kt_out_close(&text);
	if (report->tags)
		kt_out_printf(report->out, "Q %llu\n", sum.kept + sum.streamed);
}

/* Which entries lack a return is known only once every record has been read. */
static void show_orphans(struct kt_report *report)
{
	const struct kt_orphans *orphans = &report->rows->row.orphans;
	struct kt_out text = {};

	if (!report->rows->ended || report->rows->cut_short)
		return;
	if (orphans->returns || orphans->entries)
		kt_out_printf(&text, "%s return%s without an entry, %s %s without a return",
			      kt_human_count(orphans->returns), kt_plural(orphans->returns),
			      kt_human_count(orphans->entries),
			      orphans->entries == 1 ? "entry" : "entries");
	if (orphans->forgotten)
		kt_out_printf(&text, "; %s of those were given up, as too many calls were open",
			      kt_human_count(orphans->forgotten));
	fact(report, "Orphans:", &text);
}

static void show_warnings(struct kt_report *report, const struct kt_trace *trace)
{
	const struct kt_status *status = &trace->status;
	struct kt_out text = {};

	kt_reload_losses_put(&text, &status->reload_losses);
	fact(report, "Warning:", &text);
	kt_out_sample_losses(&text, trace);
	fact(report, "Warning:", &text);
	if (status->flags & KT_STATUS_BAD_CLOCK)
		kt_report_note(report, "Warning: the kernel does not trust this clock; %s",
			       "order and times hold within a CPU, but maybe not between CPUs");
	if (status->flags & KT_STATUS_ON && trace->totals_final)
		kt_report_note(report, "Warning: tracing was still on when this was read; %s",
			       "ktracer -h halts it");
	kt_stop_put_cause(&text, report->rows->trace);
	fact(report, "Stopped by", &text);
	if (status->missed_probes)
		kt_report_note(report, "Warning: kprobes skipped up to %llu hits, %s",
			       status->missed_probes, "as the CPU was in another probe");
	if (trace->totals_final && !trace->cpus.n)
		kt_report_note(report, "Nothing has been traced; ktracer -L starts a light trace");
	kt_vec_each(cpu, &trace->cpus)
		if (cpu->flags & KT_CPU_LOST_COUNTER)
			kt_report_note(report, "Warning: CPU %u lacked a counter, or lost one; %s",
				       cpu->cpu, "what it did not count is shown as unknown");
	if (status->history_lost)
		kt_report_note(report, "Warning: %llu history entries were lost; %s",
			       status->history_lost, "some module functions may lack their names");
}

static void show_totals(struct kt_report *report, const struct kt_trace *trace)
{
	struct kt_out text = {};

	if (is_text(report)) {
		show_time(report, trace);
		show_points(report, trace);
		show_cost(report, trace);
	}
	kt_overhead_describe_budget(&text, trace);
	fact(report, "Budget:", &text);
	show_records(report, trace);
	show_warnings(report, trace);
	report->totals_shown = true;
}

void kt_report_begin(struct kt_report *report)
{
	const struct kt_trace *trace = report->rows->trace;
	struct kt_out text = {};

	if (!is_text(report))
		return;
	show_kernel(report, trace);
	show_clock(report, trace);
	show_selection(report, trace);
	show_globals(report, trace, 0);
	kt_out_samplers(&text, &trace->config);
	fact(report, "Sampling:", &text);
	show_counters(report, trace);
	show_spin_depth(report, trace);
	show_query(report, report->rows->query);
	if (trace->totals_final)
		show_totals(report, trace);
	kt_out_str(report->out, "#\n");
}

int kt_report_end(struct kt_report *report)
{
	const struct kt_trace *trace = report->rows->trace;
	int err = kt_rows_read_totals(report->rows) ?: kt_out_flush(report->out);

	if (err)
		return err;
	if (!report->totals_shown)
		kt_report_note(report, "%s", "");
	if (is_text(report))
		show_globals(report, trace, report->layouts_shown);
	if (!report->totals_shown)
		show_totals(report, trace);
	show_orphans(report);
	return 0;
}
