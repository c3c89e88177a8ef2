// SPDX-License-Identifier: GPL-2.0-only
/* --format perfetto: trace-event JSON, written as the rows come. */
#include <stdio.h>

#include "lib/columns/values.h"
#include "lib/rows/counters.h"
#include "lib/views/focus_options.h"
#include "lib/views/perfetto_states.h"
#include "lib/views/trace_events.h"
#include "lib/views/views.h"

#define UNTIMED_NOTE \
	"These slices have no measured duration: each ends at the last record within it"

enum { TYPE, FUNCTION, RET, VALUES, NR_FIELDS };

struct exporter {
	struct kt_nest nest;
	struct kt_trace *trace;
	const struct kt_row *fed;	/* the latest row */
	struct kt_clock_cache clock;
	struct kt_json json;
	struct state_tracks states;
	struct kt_field fields[NR_FIELDS];
	u64 globals[KT_MAX_GLOBALS];	/* the values that were last written */
	u32 globals_info;		/* the layout that they had, and which were valid */
};

static struct exporter *to_exporter(struct kt_nest *nest)
{
	return container_of(nest, struct exporter, nest);
}

static bool is_task(const struct kt_track *track)
{
	return track->level == KT_LEVEL_TASK && track->tid;
}

static void begin(struct kt_json *json, char phase, const struct kt_track *track, u64 ns,
		  struct kt_cell name)
{
	u32 pid = cpu_pid(track->cpu);

	if (is_task(track))
		begin_for(json, phase, track->pid, track->tid, ns, name);
	else
		begin_for(json, phase, pid, pid + track->level, ns, name);
}

/*
 * Slices must nest even if the CPUs' clocks disagree, so a track's timestamps never
 * go back. Its cookie holds the latest one.
 */
static u64 advance(struct exporter *exporter, struct kt_track *track, u64 time, u64 extra_ns)
{
	u64 ns = kt_clock_mono_ns(&exporter->clock, exporter->trace, time) + extra_ns;

	track->cookie = KT_MAX(track->cookie, ns);
	return track->cookie;
}

static u64 ns_of(struct exporter *exporter, const struct kt_row *row)
{
	return kt_clock_mono_ns(&exporter->clock, exporter->trace, row->event->time);
}

static void put_globals(struct exporter *exporter, const struct kt_row *row)
{
	const struct kt_part *part = row->parts[KT_PART_GLOBALS];
	const struct kt_layout *layout;

	layout = part ? kt_trace_layout(exporter->trace, KT_PART_LAYOUT(part->info)) : NULL;
	if (!layout)
		return;
	for (u32 i = 0; i < part->count && i < KT_MAX_GLOBALS; i++) {
		if (!KT_PART_VALID(part->info, i))
			continue;
		if (part->info == exporter->globals_info && part->value[i] == exporter->globals[i])
			continue;
		exporter->globals[i] = part->value[i];
		begin_for(&exporter->json, 'C', 0, 0, ns_of(exporter, row),
			  kt_cell_chars(layout->globals[i].name));
		end_with_argument(&exporter->json, "value", kt_cell_uint(part->value[i]));
	}
	exporter->globals_info = part->info;
}

/* Each counter has a graph on each CPU, of what it counted since that CPU's previous record. */
static void put_counters(struct exporter *exporter, const struct kt_row *row)
{
	u32 pid = cpu_pid(row->cpu);
	u64 delta;

	for (unsigned int i = 0; row->counted.known >> i; i++) {
		if (!kt_row_counter(row, i, &delta))
			continue;
		begin_for(&exporter->json, 'C', pid, pid, ns_of(exporter, row),
			  kt_cell_text(kt_counter_name(exporter->trace, i)));
		end_with_argument(&exporter->json, "value", kt_cell_uint(delta));
	}
}

static struct kt_cell categories(const struct kt_call *call)
{
	if (call->paired)
		return kt_cell_literal("timed");
	return kt_call_is_hit(call) ? kt_cell_literal("untimed") :
				      kt_cell_literal("untimed,unseen");
}

static void put_values(struct exporter *exporter, const struct kt_row *row)
{
	struct kt_named_value value;

	for (u32 n = 0; kt_row_value(&exporter->fields[VALUES], row, n, &value); n++)
		if (!value.is_pending)
			kt_json_put(&exporter->json, value.name, value.cell);
}

static void end_with_values(struct exporter *exporter, const struct kt_row *row)
{
	if (unlikely(row->parts[KT_PART_VALUES])) {
		kt_json_open(&exporter->json, "args", '{');
		put_values(exporter, row);
		kt_json_close(&exporter->json, '}');
	}
	end(&exporter->json);
}

/* An entry that is shown only later leaves its values to the return, which repeats them. */
static void enter(struct kt_nest *nest, struct kt_track *track, struct kt_call *call)
{
	struct exporter *exporter = to_exporter(nest);

	begin(&exporter->json, 'B', track, advance(exporter, track, call->time, 0), call->name);
	kt_json_put(&exporter->json, "cat", categories(call));
	if (kt_call_is_hit(call) && call->zseq == exporter->fed->zseq)
		end_with_values(exporter, exporter->fed);
	else
		end(&exporter->json);
}

static void end_with_return(struct exporter *exporter, const struct kt_row *row)
{
	struct kt_json *json = &exporter->json;

	kt_json_open(json, "args", '{');
	kt_json_put(json, "Ret", kt_field_get(&exporter->fields[RET], row));
	if (row->has_net) {
		kt_json_uint(json, "NetNSec", row->net_ns);
		kt_json_uint(json, "SelfNSec", row->self_ns);
	}
	put_values(exporter, row);
	kt_json_close(json, '}');
	end(json);
}

/* Without a return, a slice ends just after the last record in it, though the call took longer. */
static void leave(struct kt_nest *nest, struct kt_track *track, struct kt_call *call,
		  const struct kt_row *row)
{
	struct exporter *exporter = to_exporter(nest);
	struct kt_json *json = &exporter->json;

	begin(json, 'E', track, advance(exporter, track, track->time, !row), call->name);
	if (row)
		end_with_return(exporter, row);
	else if (call->paired)
		end_with_argument(json, "duration",
				  kt_cell_literal("not measured: no return was seen"));
	else
		end(json);
}

static void put_whole_call(struct exporter *exporter, struct kt_track *track,
			   const struct kt_row *row)
{
	u64 end_ns = advance(exporter, track, row->event->time, 0);

	begin(&exporter->json, 'X', track, end_ns - KT_MIN(end_ns, row->ns),
	      kt_field_get(&exporter->fields[FUNCTION], row));
	kt_json_put(&exporter->json, "dur", kt_cell_fixed(row->ns, 3));
	kt_json_text(&exporter->json, "cat", "timed");
	end_with_return(exporter, row);
}

static void other(struct kt_nest *nest, struct kt_track *track, const struct kt_row *row)
{
	struct exporter *exporter = to_exporter(nest);
	const struct kt_event *event = row->event;
	bool is_mark = event->type == KT_EVENT_MARK;
	struct kt_json *json = &exporter->json;

	if (event->flags & KT_EVENTF_ALONE && row->timed) {
		put_whole_call(exporter, track, row);
		return;
	}
	begin(json, 'i', track, ns_of(exporter, row),
	      is_mark ? kt_row_mark(row) : kt_field_get(&exporter->fields[FUNCTION], row));
	kt_json_put(json, "cat", kt_field_get(&exporter->fields[TYPE], row));
	/* The instant's scope: global, or one thread. */
	kt_json_text(json, "s", is_mark ? "g" : "t");
	end_with_values(exporter, row);
}

static void gap(struct kt_nest *nest, struct kt_track *track, const struct kt_row *row)
{
	struct exporter *exporter = to_exporter(nest);
	struct kt_json *json = &exporter->json;

	begin(json, 'i', track, ns_of(exporter, row),
	      kt_cell_literal("records may be missing before this"));
	kt_json_text(json, "cat", "gap");
	kt_json_text(json, "s", "t");
	end(json);
}

static void put_label(struct exporter *exporter, const struct kt_track *track, const char *what,
		      struct kt_cell label)
{
	begin(&exporter->json, 'M', track, 0, kt_cell_text(what));
	end_with_argument(&exporter->json, "name", label);
}

static void label_cpu(struct exporter *exporter, u32 cpu)
{
	char label[32];

	snprintf(label, sizeof(label), "CPU %u", cpu);
	put_label(exporter, &(struct kt_track){ .cpu = cpu }, "process_name", kt_cell_text(label));
}

static void retire(struct kt_nest *nest, struct kt_track *track)
{
	struct kt_cell label = kt_names_comm(nest->names, track->comm);

	if (nest->focus.root && !track->cookie)
		return;
	if (!is_task(track))
		label = kt_cell_text(track->level ? kt_level_name(track->level) : "idle");
	else if (track->pid == track->tid)
		put_label(to_exporter(nest), track, "process_name", label);
	put_label(to_exporter(nest), track, "thread_name", label);
}

static int export(struct exporter *exporter, struct kt_report *report)
{
	struct kt_json *json = &exporter->json;
	const struct kt_row *row;
	int got;

	kt_rows_stream_to(report->rows, report->out);
	kt_json_open(json, NULL, '{');
	kt_json_text(json, "displayTimeUnit", "ns");
	kt_json_open(json, "traceEvents", '[');
	while ((got = kt_rows_next(report->rows, &row) ?:
		      kt_rows_next_unfinished(report->rows, &row)) > 0) {
		exporter->fed = row;
		/* Wake-ups are on no track. */
		if (!kt_nest_feed(&exporter->nest, row) &&
		    (row->event->type != KT_EVENT_WAKEUP || kt_focus_narrows(&focus_options)))
			continue;
		if (row->interval)
			state_tracks_add(&exporter->states, row);
		put_globals(exporter, row);
		put_counters(exporter, row);
	}
	kt_nest_finish(&exporter->nest);
	kt_vec_each(cpu, &exporter->trace->cpus)
		label_cpu(exporter, cpu->cpu);
	kt_out_char(report->out, '\n');
	kt_json_close(json, ']');
	kt_json_open(json, "otherData", '{');
	kt_json_text(json, "untimed", UNTIMED_NOTE);
	if (kt_nest_losses(&exporter->nest)) {
		kt_json_text(json, "losses", kt_nest_losses(&exporter->nest));
		kt_report_note(report, "%s", kt_nest_losses(&exporter->nest));
	}
	kt_json_close(json, '}');
	kt_json_close(json, '}');
	kt_out_char(report->out, '\n');
	intervals_explain(&exporter->states.totals, report);
	return got ?: focus_check(report, &exporter->nest) ?: kt_report_end(report);
}

static int run(struct kt_report *report)
{
	static const char * const field_names[NR_FIELDS] = { "Type", "Function", "Ret", "Values" };
	static const struct kt_nest_ops ops = { enter, leave, other, gap, .retire = retire };
	struct exporter exporter = {
		.nest = { &ops, &report->rows->names, focus_options, .no_guesses = true },
		.trace = report->rows->trace,
		.json.out = report->out,
		.states = { &exporter.json, report->rows },
	};
	int err = 0;

	for (int i = 0; i < NR_FIELDS && !err; i++)
		err = kt_field_find(&exporter.fields[i], exporter.nest.names, field_names[i]);
	err = err ?: export(&exporter, report);
	for (int i = 0; i < NR_FIELDS; i++)
		kt_field_free(&exporter.fields[i]);
	state_tracks_free(&exporter.states);
	return err;
}

static const struct kt_option perfetto_options[] = {
	ROOT_OPTION, DEPTH_OPTION, MIN_TIME_OPTION, {}
};

const struct kt_view kt_perfetto_view = {
	.options = perfetto_options,
	.formats = "perfetto",
	.run = run,
};
