// SPDX-License-Identifier: GPL-2.0-only
/* --format perfetto: trace-event JSON, written as the rows come. */
#include "lib/columns/counters.h"
#include "lib/out/number.h"
#include "lib/rows/nest.h"
#include "lib/views/views.h"

/* Above any real id. Each CPU is a process, with threads for its idle task and its interrupts. */
#define CPU_ID_BASE	10000000

enum { TYPE, FUNCTION, RET, NR_FIELDS };

struct exporter {
	struct kt_nest nest;
	struct kt_trace *trace;
	struct kt_out *out;
	struct kt_field fields[NR_FIELDS];
	u64 globals[KT_MAX_GLOBALS];	/* as last written, under this layout: */
	u32 globals_info;
	u64 nr_events;
};

static struct exporter *to_exporter(struct kt_nest *nest)
{
	return container_of(nest, struct exporter, nest);
}

static bool is_task(const struct kt_track *track)
{
	return track->level == KT_LEVEL_TASK && track->tid;
}

static u32 cpu_pid(u32 cpu)
{
	return CPU_ID_BASE + cpu * KT_NR_LEVELS;
}

/* Each event is begun by one of these two, and ends with a brace. */
static void begin_for(struct exporter *exporter, char phase, u32 pid, u32 tid, u64 ns)
{
	struct kt_out *out = exporter->out;

	if (exporter->nr_events++)
		kt_out_char(out, ',');
	kt_out_str(out, "\n{\"ph\":\"");
	kt_out_char(out, phase);
	kt_out_str(out, "\",\"pid\":");
	kt_out_u64(out, pid);
	kt_out_str(out, ",\"tid\":");
	kt_out_u64(out, tid);
	kt_out_str(out, ",\"ts\":");
	kt_out_fixed(out, ns, 3);
}

static void begin(struct exporter *exporter, char phase, const struct kt_track *track, u64 ns)
{
	if (is_task(track))
		begin_for(exporter, phase, track->pid, track->tid, ns);
	else
		begin_for(exporter, phase, cpu_pid(track->cpu), cpu_pid(track->cpu) + track->level,
			  ns);
}

static void put_name(struct kt_out *out, struct kt_cell name)
{
	kt_out_str(out, ",\"name\":");
	kt_out_cell_json(out, name.kind == KT_CELL_UNKNOWN ? kt_cell_text("-") : name);
}

/* A track's cookie is its latest timestamp, as CPUs' clocks may disagree and slices must nest. */
static u64 advance(struct exporter *exporter, struct kt_track *track, u64 time, u64 extra_ns)
{
	u64 ns = kt_trace_mono_ns(exporter->trace, time) + extra_ns;

	track->cookie = KT_MAX(track->cookie, ns);
	return track->cookie;
}

static u64 ns_of(const struct exporter *exporter, const struct kt_row *row)
{
	return kt_trace_mono_ns(exporter->trace, row->event.rec->time);
}

static void put_value(struct kt_out *out, u64 value)
{
	kt_out_str(out, ",\"args\":{\"value\":");
	kt_out_u64(out, value);
	kt_out_str(out, "}}");
}

static void put_globals(struct exporter *exporter, const struct kt_row *row)
{
	const struct kt_item *item = kt_record_item(row->event.rec, KT_ITEM_GLOBALS);
	const struct kt_layout *layout;

	layout = item ? kt_trace_layout(exporter->trace, KT_ITEM_LAYOUT(item->info)) : NULL;
	if (!layout)
		return;
	for (u32 i = 0; i < item->count && i < KT_MAX_GLOBALS; i++) {
		const char *name = layout->globals[i].name;

		if (!KT_ITEM_VALID(item->info, i))
			continue;
		if (item->info == exporter->globals_info && item->value[i] == exporter->globals[i])
			continue;
		exporter->globals[i] = item->value[i];
		begin_for(exporter, 'C', 0, 0, ns_of(exporter, row));
		put_name(exporter->out, kt_cell_bytes(name, strnlen(name, KT_NAME_LEN)));
		put_value(exporter->out, item->value[i]);
	}
	exporter->globals_info = item->info;
}

/* A track for each counter and CPU, of what was counted since the CPU's previous record. */
static void put_counters(struct exporter *exporter, const struct kt_row *row)
{
	u32 pid = cpu_pid(row->event.cpu);
	u64 delta;

	for (unsigned int i = 0; row->counted.known >> i; i++) {
		if (!kt_row_counter(row, i, &delta))
			continue;
		begin_for(exporter, 'C', pid, pid, ns_of(exporter, row));
		put_name(exporter->out, kt_cell_text(kt_counter_name(exporter->trace, i)));
		put_value(exporter->out, delta);
	}
}

static void enter(struct kt_nest *nest, struct kt_track *track,
		  const struct kt_row *row __maybe_unused)
{
	const struct kt_call *call = kt_track_top(track);
	struct exporter *exporter = to_exporter(nest);
	struct kt_out *out = exporter->out;

	begin(exporter, 'B', track, advance(exporter, track, call->time, 0));
	put_name(out, call->name);
	kt_out_str(out, call->paired ? ",\"cat\":\"timed" : ",\"cat\":\"untimed");
	if (call->unseen)
		kt_out_str(out, ",unseen");
	if (kt_link_is_guess(call->link))
		kt_out_str(out, ",guessed");
	kt_out_str(out, "\"}");
}

/* With no return, a slice ends just after the last record within it: the call took longer. */
static void leave(struct kt_nest *nest, struct kt_track *track, const struct kt_row *row)
{
	const struct kt_call *call = kt_track_top(track);
	struct exporter *exporter = to_exporter(nest);
	struct kt_out *out = exporter->out;

	begin(exporter, 'E', track, advance(exporter, track, track->time, !row));
	put_name(out, call->name);
	if (row) {
		kt_out_str(out, ",\"args\":{\"Ret\":");
		kt_out_cell_json(out, kt_field_get(&exporter->fields[RET], row));
		kt_out_char(out, '}');
	} else if (call->paired) {
		kt_out_str(out, ",\"args\":{\"duration\":\"not measured: no return was seen\"}");
	}
	kt_out_char(out, '}');
}

static void other(struct kt_nest *nest, struct kt_track *track, const struct kt_row *row)
{
	struct exporter *exporter = to_exporter(nest);
	const struct kt_record *rec = row->event.rec;
	bool is_mark = rec->type == KT_REC_MARK;
	struct kt_out *out = exporter->out;

	begin(exporter, 'i', track, ns_of(exporter, row));
	put_name(out, is_mark ? kt_record_mark(rec) :
				kt_field_get(&exporter->fields[FUNCTION], row));
	kt_out_str(out, ",\"cat\":\"");
	kt_out_cell_raw(out, kt_field_get(&exporter->fields[TYPE], row));
	kt_out_str(out, is_mark ? "\",\"s\":\"g\"}" : "\",\"s\":\"t\"}");
}

static void gap(struct kt_nest *nest, struct kt_track *track, const struct kt_row *row)
{
	struct exporter *exporter = to_exporter(nest);

	begin(exporter, 'i', track, ns_of(exporter, row));
	kt_out_str(exporter->out,
		   ",\"name\":\"records may be missing before this\",\"cat\":\"gap\",\"s\":\"t\"}");
}

static void put_label(struct exporter *exporter, const struct kt_track *track, const char *what,
		      struct kt_cell label)
{
	begin(exporter, 'M', track, 0);
	kt_out_printf(exporter->out, ",\"name\":\"%s\",\"args\":{\"name\":", what);
	kt_out_cell_json(exporter->out, label);
	kt_out_str(exporter->out, "}}");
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

	if (!is_task(track))
		label = kt_cell_text(track->level ? kt_level_name(track->level) : "idle");
	else if (track->pid == track->tid)
		put_label(to_exporter(nest), track, "process_name", label);
	put_label(to_exporter(nest), track, "thread_name", label);
}

static int export(struct exporter *exporter, struct kt_report *report)
{
	const struct kt_row *row;
	int got;

	kt_rows_stream_to(report->rows, report->out);
	kt_out_str(report->out, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[");
	while ((got = kt_rows_next(report->rows, &row)) > 0) {
		kt_nest_feed(&exporter->nest, row);
		put_globals(exporter, row);
		put_counters(exporter, row);
	}
	kt_nest_finish(&exporter->nest);
	kt_vec_each(cpu, &exporter->trace->cpus)
		label_cpu(exporter, cpu->cpu);
	kt_out_printf(report->out, "\n],\"otherData\":{\"untimed\":\"%s%s\"}}\n",
		      "These slices have no measured duration: ",
		      "each ends at the last record within it");
	return got ?: kt_report_end(report);
}

static int run(struct kt_report *report)
{
	static const char * const field_names[NR_FIELDS] = { "Type", "Function", "Ret" };
	static const struct kt_nest_ops ops = { enter, leave, other, gap, retire };
	struct exporter exporter = {
		.nest = { &ops, .names = &report->rows->names },
		.trace = report->rows->trace,
		.out = report->out,
	};
	int err = 0;

	for (int i = 0; i < NR_FIELDS && !err; i++)
		err = kt_field_find(&exporter.fields[i], exporter.nest.names, field_names[i]);
	err = err ?: export(&exporter, report);
	for (int i = 0; i < NR_FIELDS; i++)
		kt_field_free(&exporter.fields[i]);
	return err;
}

const struct kt_view kt_perfetto_view = {
	.formats = "perfetto",
	.run = run,
};
