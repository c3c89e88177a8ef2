// SPDX-License-Identifier: GPL-2.0-only
/* -t: the state, the settings and each ring's accounts, as text or JSON. */
#include "actions.h"
#include "graph.h"
#include "lib/out/number.h"
#include "lib/out/table.h"
#include "lib/overhead/overhead.h"
#include "lib/pmu/sampler.h"
#include "lib/views/reload_losses.h"
#include "lib/views/stop_reason.h"

#define MAX_ROOTS_SHOWN	8

#define COUNT(key, heading) { #key, heading, offsetof(struct kt_cpu_status, key) }

static const struct count {
	const char *key, *heading;
	size_t offset;
} counts[] = {
	COUNT(hits, "Hits"),
	COUNT(records, "Records"),
	COUNT(kept, "Kept"),
	COUNT(streamed, "Streamed"),
	COUNT(overwritten, "Overwritten"),
	COUNT(dropped, "Dropped"),
};

static u64 count_of(const struct kt_cpu_status *cpu, const struct count *count)
{
	return *(const u64 *)((const char *)cpu + count->offset);
}

struct return_counts {
	size_t wrapped, kretprobes;
};

static struct return_counts count_returns(const struct kt_trace *trace)
{
	struct return_counts returns = {};

	for_each_listed(point, trace) {
		returns.wrapped += !!(point->flags & KT_POINTF_WRAP);
		returns.kretprobes += kt_point_uses_kretprobe(point);
	}
	return returns;
}

/* ---- Text ---- */

static void print_returns(struct kt_out *out, const struct kt_trace *trace)
{
	struct return_counts returns = count_returns(trace);

	if (returns.wrapped || returns.kretprobes)
		kt_out_printf(out, "Returns:  %zu wrapped, %zu by kretprobe\n", returns.wrapped,
			      returns.kretprobes);
}

static void describe_roots(struct kt_out *text, struct kt_trace *trace)
{
	char name[KT_SPELLING_MAX];
	size_t count = 0;

	for_each_listed(point, trace) {
		struct kt_point bare = *point;

		if (!(point->flags & KT_POINTF_GRAPH) || count++ >= MAX_ROOTS_SHOWN)
			continue;
		bare.flags = 0;
		kt_out_printf(text, "%s%s", count > 1 ? ", " : "only inside ",
			      kt_point_spelling(&trace->symtab, &bare, name));
		if (KT_POINTF_LEVELS(point->flags))
			kt_out_printf(text, " (depth %u)", KT_POINTF_LEVELS(point->flags) - 1);
	}
	if (count > MAX_ROOTS_SHOWN)
		kt_out_printf(text, " and %zu more", count - MAX_ROOTS_SHOWN);
}

static void print_rings(struct kt_out *out, const struct kt_trace *trace)
{
	u64 bytes = kt_trace_sum_cpus(trace).map_bytes;

	kt_out_printf(out, "Rings:    %s", trace->config.linear ?
		      "linear (keep the oldest)" : "circular (keep the newest)");
	if (trace->cpus.n)
		kt_out_printf(out, ", %s records per CPU, %s in all",
			      kt_human_count(trace->cpus.at[0].capacity), kt_human_bytes(bytes));
	kt_out_str(out, "\nCPUs:     ");
	kt_out_str(out, kt_out_bit_list(out, trace->config.cpus, KT_MAX_CPUS) ? "\n" : "all\n");
}

static void print_globals(struct kt_out *out, const struct kt_config *config)
{
	for (u32 i = 0; i < config->nr_globals; i++) {
		const struct kt_global *global = &config->globals[i];

		kt_out_textf(out, "Global %u: %.*s, %u byte%s%s\n", i, KT_NAME_LEN, global->name,
			     global->bytes, kt_plural(global->bytes),
			     global->flags & KT_GLOBAL_GONE ? " (its module was unloaded)" : "");
	}
}

/* Prints @text, if there is any, and frees it. */
static void print_fact(struct kt_out *out, const char *label, struct kt_out *text)
{
	if (kt_out_length(text))
		kt_out_textf(out, "%-9s %s\n", label, kt_out_string(text));
	kt_out_close(text);
}

static void print_accounts(struct kt_out *out, const struct kt_trace *trace)
{
	struct kt_heading headings[1 + ARRAY_SIZE(counts)] = { { "CPU", 0 } };
	struct kt_cell cells[ARRAY_SIZE(headings)];
	struct kt_table *table;

	for (size_t i = 0; i < ARRAY_SIZE(counts); i++)
		headings[1 + i] = (struct kt_heading){ counts[i].heading, 11 };
	kt_out_char(out, '\n');
	table = kt_table_begin(out, KT_TABLE_TEXT, headings, ARRAY_SIZE(headings), KT_TABLE_FIT);
	kt_vec_each(cpu, &trace->cpus) {
		cells[0] = kt_cell_uint(cpu->cpu);
		for (size_t i = 0; i < ARRAY_SIZE(counts); i++)
			cells[1 + i] = kt_cell_uint(count_of(cpu, &counts[i]));
		kt_table_row(table, cells);
	}
	kt_table_end(table);
}

static void print_notes(struct kt_out *out, const struct kt_trace *trace)
{
	struct kt_cpu_status sum = kt_trace_sum_cpus(trace);

	kt_vec_each(cpu, &trace->cpus)
		if (cpu->flags & KT_CPU_LOST_COUNTER)
			kt_out_printf(out, "CPU %u lacked a counter, or lost one.\n", cpu->cpu);
	if (sum.recursions)
		kt_out_printf(out, "Calls made by the tracer itself, and skipped: %llu\n",
			      sum.recursions);
	if (sum.missed_returns)
		kt_out_printf(out, "Missed returns: %llu\n", sum.missed_returns);
	if (trace->status.missed_probes)
		kt_out_printf(out, "Probes skipped, as the CPU was in another: %llu\n",
			      trace->status.missed_probes);
	if (trace->status.flags & KT_STATUS_KPROBES_OFF)
		kt_out_str(out, "An unknown number of hits and records is missing: "
			   "kprobes were switched off.\n");
	if (trace->status.history_lost)
		kt_out_printf(out, "Entries lost from the history of modules and settings: %llu\n",
			      trace->status.history_lost);
	if (trace->status.flags & KT_STATUS_BAD_CLOCK)
		kt_out_str(out, "The CPUs' clocks may disagree: trust only each CPU's own order.\n");
}

static void print_text(struct kt_out *out, struct kt_trace *trace,
		       const struct kt_waiting_list *waiting)
{
	const struct kt_status *status = &trace->status;
	struct kt_out text = {};

	kt_out_printf(out, "%s; Funcs %s; %s;\n",
		      status->flags & KT_STATUS_ON ? "ON; Trace ACTIVE" : "OFF; Trace NOT active",
		      status->flags & KT_STATUS_INSTALLED ? "INSTALLED" : "NOT installed",
		      status->flags & KT_STATUS_ALLOCATED ? "ALLOCATED" : "NOT allocated");
	kt_out_printf(out, "Points:   %u\n", status->nr_points);
	waiting_describe(&text, waiting);
	print_fact(out, "Waiting:", &text);
	kt_reload_losses_put(&text, &status->reload_losses);
	print_fact(out, "Warning:", &text);
	print_returns(out, trace);
	describe_roots(&text, trace);
	print_fact(out, "Graph:", &text);
	if (status->flags & KT_STATUS_RUN)
		kt_out_printf(out, "Run:      process %u%s\n", status->run_pid,
			      status->flags & KT_STATUS_STREAM ? ", streaming" : "");
	kt_stop_put_cause(&text, trace);
	print_fact(out, "Stopped:  by", &text);
	tasks_print(out, trace);
	print_rings(out, trace);
	print_globals(out, &trace->config);
	if (trace->config.locks)
		kt_out_str(out, "Locks:    tracked\n");
	if (trace->config.contention)
		kt_out_str(out, "Waits:    contention for locks is recorded\n");
	if (trace->config.sched)
		kt_out_str(out, "Sched:    switches and wake-ups are recorded\n");
	kt_out_samplers(&text, &trace->config);
	print_fact(out, "Sampling:", &text);
	kt_out_sample_losses(&text, trace);
	print_fact(out, "Warning:", &text);
	if (trace->config.nr_counters) {
		kt_out_str(out, "Counters: ");
		for (u32 i = 0; i < trace->config.nr_counters; i++)
			if (!(trace->config.counters[i].flags & KT_EVENT_SUBTRACT))
				kt_out_textf(out, "%s%.*s", i ? "," : "", KT_NAME_LEN,
					     trace->config.counters[i].name);
		kt_out_char(out, '\n');
	}
	if (status->on_ns)
		kt_out_printf(out, "Traced:   %s\n", kt_human_ns(status->on_ns));
	kt_overhead_describe(&text, trace);
	print_fact(out, "Cost:", &text);
	kt_overhead_describe_parts(&text, trace);
	print_fact(out, "", &text);
	kt_overhead_describe_omissions(&text, trace);
	print_fact(out, "", &text);
	kt_overhead_describe_budget(&text, trace);
	print_fact(out, "Budget:", &text);
	if (trace->cpus.n)
		print_accounts(out, trace);
	print_notes(out, trace);
}

/* ---- JSON ---- */

static void print_json_settings(struct kt_json *json, const struct kt_trace *trace)
{
	const struct kt_config *config = &trace->config;
	struct kt_out cpus = {};

	kt_json_bool(json, "linear", config->linear);
	kt_json_bool(json, "locks", config->locks);
	kt_json_bool(json, "contention", config->contention);
	kt_json_bool(json, "sched", config->sched);
	kt_json_text(json, "cpu_list", kt_out_bit_list(&cpus, config->cpus, KT_MAX_CPUS) ?
		     kt_out_string(&cpus) : NULL);
	kt_out_close(&cpus);
	kt_json_open(json, "pids", '[');
	for (u32 i = 0; i < KT_MIN(trace->status.nr_pids, KT_STATUS_PIDS); i++)
		kt_json_uint(json, NULL, trace->status.pids[i]);
	kt_json_close(json, ']');
	kt_json_open(json, "counters", '[');
	for (u32 i = 0; i < config->nr_counters; i++)
		if (!(config->counters[i].flags & KT_EVENT_SUBTRACT))
			kt_json_put(json, NULL, kt_cell_chars(config->counters[i].name));
	kt_json_close(json, ']');
	kt_json_open(json, "globals", '[');
	for (u32 i = 0; i < config->nr_globals; i++) {
		kt_json_open(json, NULL, '{');
		kt_json_put(json, "name", kt_cell_chars(config->globals[i].name));
		kt_json_uint(json, "bytes", config->globals[i].bytes);
		kt_json_close(json, '}');
	}
	kt_json_close(json, ']');
}

static struct kt_cell unit_cost_cell(u32 ps)
{
	return ps ? kt_cell_fixed(ps, 3) : kt_cell_unknown();
}

static void print_json_cost(struct kt_json *json, const struct kt_trace *trace)
{
	const struct kt_status *status = &trace->status;
	struct kt_out note = {};
	struct kt_overhead cost;

	kt_json_put(json, "budget_percent",
		    status->budget_ppm ? kt_cell_fixed(status->budget_ppm, 4) : kt_cell_unknown());
	if (!kt_overhead_of(trace, &cost)) {
		kt_json_put(json, "cost", kt_cell_unknown());
		return;
	}
	kt_json_open(json, "cost", '{');
	kt_json_put(json, "ns", kt_cell_real(cost.ns, 0));
	kt_json_put(json, "hit_ns", unit_cost_cell(status->hit_ps));
	kt_json_put(json, "return_ns", unit_cost_cell(status->return_ps));
	kt_json_put(json, "lock_ns", unit_cost_cell(status->lock_ps));
	kt_json_put(json, "wrap_ns", unit_cost_cell(status->wrap_ps));
	kt_json_put(json, "percent", kt_cell_real(cost.percent, 4));
	kt_json_uint(json, "busiest_cpu", cost.busiest_cpu);
	kt_json_put(json, "busiest_percent", kt_cell_real(cost.busiest_percent, 4));
	kt_json_put(json, "hooks_ns", kt_cell_real(cost.hook_ns, 0));
	kt_json_put(json, "readers_ns", kt_cell_real(cost.reader_ns, 0));
	kt_json_put(json, "samples_ns", kt_cell_real(cost.sample_ns, 0));
	kt_json_put(json, "slowdown",
		    cost.slowdown ? kt_cell_real(cost.slowdown, 4) : kt_cell_unknown());
	kt_overhead_describe_omissions(&note, trace);
	kt_json_text(json, "note", kt_out_string(&note));
	kt_json_close(json, '}');
	kt_out_close(&note);
}

static void print_json_stop(struct kt_json *json, struct kt_trace *trace)
{
	static const char * const reasons[] = {
		[KT_STOP_CRASH] = "crash", [KT_STOP_HIT] = "hit", [KT_STOP_SLOW] = "slow",
	};
	const struct kt_stop *stop = &trace->status.stop;
	struct kt_out point = {};

	if (stop->reason == KT_STOP_NONE) {
		kt_json_put(json, "stop", kt_cell_unknown());
		return;
	}
	if (kt_stop_is_trigger(stop))
		kt_stop_put_point(&point, trace);
	kt_json_open(json, "stop", '{');
	kt_json_uint(json, "cpu", stop->cpu);
	kt_json_text(json, "reason",
		     stop->reason < ARRAY_SIZE(reasons) ? reasons[stop->reason] : NULL);
	kt_json_text(json, "function", kt_out_length(&point) ? kt_out_string(&point) : NULL);
	kt_json_put(json, "duration_ns", stop->reason == KT_STOP_SLOW ?
		    kt_cell_uint(kt_trace_span_ns(trace, stop->duration)) : kt_cell_unknown());
	kt_json_close(json, '}');
	kt_out_close(&point);
}

static void print_json_samplers(struct kt_json *json, const struct kt_trace *trace)
{
	struct kt_cpu_status sum = kt_trace_sum_cpus(trace);

	kt_json_open(json, "samplers", '[');
	for (u32 i = 0; i < trace->config.nr_samplers; i++) {
		kt_json_open(json, NULL, '{');
		kt_json_text(json, "event", trace->config.samplers[i].event.name);
		kt_json_uint(json, "period", trace->config.samplers[i].period);
		kt_json_close(json, '}');
	}
	kt_json_close(json, ']');
	kt_json_uint(json, "missed_samples", sum.missed_samples);
	kt_json_uint(json, "throttles", sum.throttles);
}

static void print_json_returns(struct line *line, struct kt_json *json)
{
	struct return_counts returns = count_returns(&line->trace);

	kt_json_uint(json, "wrapped_points", returns.wrapped);
	kt_json_uint(json, "kretprobe_points", returns.kretprobes);
	kt_json_open(json, "roots", '[');
	for_each_listed(point, &line->trace) {
		if (!(point->flags & KT_POINTF_GRAPH))
			continue;
		kt_json_open(json, NULL, '{');
		print_point_keys(line, json, point);
		kt_json_put(json, "depth", graph_depth_cell(point));
		kt_json_close(json, '}');
	}
	kt_json_close(json, ']');
}

static void print_json(struct line *line, const struct kt_waiting_list *waiting)
{
	struct kt_trace *trace = &line->trace;
	struct kt_out *out = &line->out;
	const struct kt_status *status = &trace->status;
	struct kt_json json = { .out = out };

	kt_json_open(&json, NULL, '{');
	kt_json_bool(&json, "on", status->flags & KT_STATUS_ON);
	kt_json_bool(&json, "installed", status->flags & KT_STATUS_INSTALLED);
	kt_json_bool(&json, "allocated", status->flags & KT_STATUS_ALLOCATED);
	kt_json_uint(&json, "points", status->nr_points);
	kt_json_open(&json, "cpus", '[');
	kt_vec_each(cpu, &trace->cpus) {
		kt_json_open(&json, NULL, '{');
		kt_json_uint(&json, "cpu", cpu->cpu);
		for (size_t i = 0; i < ARRAY_SIZE(counts); i++)
			kt_json_uint(&json, counts[i].key, count_of(cpu, &counts[i]));
		kt_json_close(&json, '}');
	}
	kt_json_close(&json, ']');
	kt_json_put(&json, "run_pid", status->flags & KT_STATUS_RUN ?
		    kt_cell_uint(status->run_pid) : kt_cell_unknown());
	print_json_cost(&json, trace);
	print_json_settings(&json, trace);
	print_json_samplers(&json, trace);
	kt_json_uint(&json, "missed_returns", kt_trace_sum_cpus(trace).missed_returns);
	kt_json_uint(&json, "missed_probes", status->missed_probes);
	kt_json_bool(&json, "kprobes_were_off", status->flags & KT_STATUS_KPROBES_OFF);
	kt_json_bool(&json, "pids_exited", status->flags & KT_STATUS_TASKS_GONE);
	tasks_print_json(&json, trace);
	waiting_print_status(&json, waiting, &status->reload_losses);
	print_json_returns(line, &json);
	print_json_stop(&json, trace);
	kt_json_close(&json, '}');
	kt_out_char(out, '\n');
}

int status_read_trigger(struct line *line)
{
	if (!kt_stop_is_trigger(&line->trace.status.stop))
		return 0;
	return kernel_read_points(line) ?: kernel_read_symbols(line);
}

static int apply_status(struct line *line, struct action *action __maybe_unused)
{
	struct kt_trace *trace = &line->trace;
	struct kt_waiting_list waiting = {};
	int err = kernel_read_status(line) ?: kernel_read_points(line) ?: waiting_read(line, &waiting);

	if (!err && (kt_stop_is_trigger(&trace->status.stop) ||
		     graph_has_root(trace->points.at, trace->points.n)))
		err = kernel_read_symbols(line);
	if (!err && line->json)
		print_json(line, &waiting);
	else if (!err)
		print_text(&line->out, trace, &waiting);
	free(waiting.at);
	return err;
}

const struct action_ops status_ops = {
	.apply = apply_status,
	.preview = apply_status,
	.flags = ACTION_PRINTS,
};
