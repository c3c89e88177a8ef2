// SPDX-License-Identifier: GPL-2.0-only
/* --tree: each task's calls, nested, and each CPU's interrupts apart from them. */
#include "lib/columns/getters.h"
#include "lib/columns/values.h"
#include "lib/out/number.h"
#include "lib/out/spill.h"
#include "lib/views/focus_options.h"
#include "lib/views/off_cpu.h"
#include "lib/views/views.h"

enum { RET, DURATION, NET, SELF, SLEEP, WAIT, WAKER, FUNCTION, VALUES, NR_FIELDS };

static const char * const field_names[NR_FIELDS] = {
	"Ret", "DurNSec", "NetNSec", "SelfNSec", "SleepNSec", "WaitNSec", "Waker", "Function", "Values",
};

static const struct kt_heading text_headings[] = {
	{ "ZSeq", 9 }, { "Cpu", 3 }, { "AbsSec", 16 }, { "Duration", 9 }, { "Call", -1 },
};

static const struct kt_heading timed_headings[] = {
	{ "ZSeq", 9 }, { "Cpu", 3 }, { "AbsSec", 16 }, { "Duration", 9 }, { "Net", 9 },
	{ "Self", 9 }, { "Call", -1 },
};

static const struct kt_heading data_headings[] = {
	{ "ZSeq", 0 }, { "Cpu", 0 }, { "TID", 0 }, { "Comm", 0 }, { "Level", 0 }, { "AbsSec", 0 },
	{ "Depth", 0 }, { "Event", 0 }, { "Function", 0 }, { "Link", 0 }, { "DurNSec", 0 },
	{ "Ret", 0 }, { "NetNSec", 0 }, { "SelfNSec", 0 },
	{ "SleepNSec", 0 }, { "WaitNSec", 0 }, { "Waker", 0 }, { "Values", 0 },
};

/* Only a trace with values has the last of those. The three before it need values or switches. */
#define NR_SCHED_HEADINGS	3

enum event {
	ENTRY, UNSEEN, RETURN, NO_RETURN, STRAY_RETURN, WHOLE_CALL, PROBE, TRACEPOINT, MARK, GAP,
	SLEPT, WAITED, UNTRACED
};

/* In text, the function's name stands between @before and @after, if there are those. */
static const struct {
	const char *name, *before, *after;
} events[] = {
	[ENTRY] = { "entry", "", "" },
	[UNSEEN] = { "unseen", "(", ")" },
	[RETURN] = { "return", "} ", " = " },
	[NO_RETURN] = { "no-return", "} ", ", no return seen" },
	[STRAY_RETURN] = { "stray-return", "... ", " = " },
	[WHOLE_CALL] = { "call", "", " = " },
	[PROBE] = { "probe", "@ ", "" },
	[TRACEPOINT] = { "event", "* ", "" },
	[MARK] = { "mark", "", "" },
	[GAP] = { "gap", "-- records may be missing here --", "" },
	[SLEPT] = { "sleep" },
	[WAITED] = { "wait" },
	[UNTRACED] = { "unknown" },
};

static const char * const link_names[] = {
	[KT_LINK_CALLER] = "caller", [KT_LINK_OPEN] = "open",
	[KT_LINK_TAIL] = "tail", [KT_LINK_DEPTH] = "depth",
};

struct line {
	enum event event;
	size_t depth;
	struct kt_cell name;
	enum kt_link link;
	bool opens;
	const struct kt_call *entry;	/* if the line is of an entry record; or else NULL */
	const struct kt_row *row;	/* the same for any other record */
};

struct tree {
	struct kt_nest nest;
	struct kt_report *report;
	const struct kt_row *fed;	/* the latest row */
	bool text;
	bool timed;			/* the text has columns for net and self times */
	struct kt_clock_cache clock;
	struct kt_field fields[NR_FIELDS];
	struct kt_table *table;		/* writes to @written */
	struct kt_out written, call;
	struct kt_spill *spill;		/* has a pile of lines for each track */
	int err;
};

static struct tree *to_tree(struct kt_nest *nest)
{
	return container_of(nest, struct tree, nest);
}

static struct kt_cell get(struct tree *tree, const struct line *line, int field)
{
	if (field == DURATION && line->row && line->row->interval)
		return kt_cell_uint(kt_interval_ns(line->row->interval));
	/* An entry that is shown only later leaves its values to the return, which repeats them. */
	if (field == VALUES && line->entry && line->entry->zseq == tree->fed->zseq)
		return kt_field_get(&tree->fields[field], tree->fed);
	return line->row ? kt_field_get(&tree->fields[field], line->row) : kt_cell_unknown();
}

/* Fills in ZSeq, Cpu and AbsSec. Returns false if @line has no record. */
static bool get_position(struct tree *tree, const struct line *line, struct kt_cell cells[3])
{
	const struct kt_trace *trace = tree->nest.names->trace;
	const struct kt_call *entry = line->entry;
	const struct kt_row *row = line->row;
	u64 time;

	if (!entry && (!row || (row->interval && row->interval->unfinished)))
		return false;
	time = entry ? entry->time : row->event->time;
	cells[0] = kt_cell_uint(entry ? entry->zseq : row->zseq);
	cells[1] = kt_cell_uint(entry ? entry->cpu : row->cpu);
	cells[2] = trace->clock.n ? kt_cell_fixed(kt_clock_mono_ns(&tree->clock, trace, time), 9) :
				    kt_cell_unknown();
	return true;
}

static void describe_pause(struct tree *tree, const struct line *line, struct kt_out *text)
{
	const struct kt_interval *interval = line->row->interval;

	kt_out_str(text, "-- ");
	if (line->event == UNTRACED) {
		kt_out_str(text, "switches are missing");
	} else if (line->event == SLEPT) {
		kt_out_printf(text, "%s %s", interval->wakeup_missing ? "slept and waited" : "slept",
			      kt_human_ns(kt_interval_sleep_ns(interval)));
		kt_out_str(text, line->name.kind == KT_CELL_UNKNOWN ? "" : " in ");
		kt_out_cell_raw(text, line->name);
	} else {
		kt_out_printf(text, "waited %s for a CPU",
			      kt_human_ns(kt_interval_wait_ns(interval)));
	}
	if (interval->wakeup) {
		kt_out_str(text, interval->wakeup->sched.by == KT_BY_FORK ? ", made by " :
									    ", woken by ");
		kt_out_waker(text, tree->nest.names, interval->wakeup);
	}
	if (line->event == SLEPT && kt_interval_wait_ns(interval))
		kt_out_printf(text, ", then waited %s for a CPU",
			      kt_human_ns(kt_interval_wait_ns(interval)));
	kt_out_str(text, interval->unfinished ? ", until the trace ended --" : " --");
}

static void put_values(struct tree *tree, const struct line *line, struct kt_out *text)
{
	struct kt_cell values = get(tree, line, VALUES);

	if (values.kind == KT_CELL_UNKNOWN)
		return;
	kt_out_char(text, '(');
	kt_out_cell_raw(text, values);
	kt_out_char(text, ')');
}

static void write_text(struct tree *tree, const struct line *line)
{
	bool returns = line->row && line->row->event->type == KT_EVENT_RETURN;
	struct kt_cell cells[ARRAY_SIZE(timed_headings)], *times = cells + 3;
	char formatted[SELF - DURATION + 1][KT_NUMBER_ROOM];
	int nr_times = tree->timed ? ARRAY_SIZE(formatted) : 1;
	struct kt_out *call = &tree->call;
	bool pauses = !events[line->event].before;

	for (size_t i = 0; i < ARRAY_SIZE(cells); i++)
		cells[i] = kt_cell_literal("");
	get_position(tree, line, cells);
	for (int i = 0; i < (returns ? nr_times : pauses); i++) {
		times[i] = get(tree, line, DURATION + i);
		if (times[i].kind != KT_CELL_UNKNOWN)
			times[i] = kt_cell_text(kt_format_ns(formatted[i], times[i].u));
	}

	kt_out_reset(call);
	kt_out_repeat(call, ' ', 2 * line->depth);
	if (pauses) {
		describe_pause(tree, line, call);
	} else {
		kt_out_str(call, events[line->event].before);
		kt_out_cell_raw(call, line->name);
		put_values(tree, line, call);
		kt_out_str(call, events[line->event].after);
	}
	if (returns)
		kt_out_cell_raw(call, get(tree, line, RET));
	if (kt_link_is_guess(line->link))
		kt_out_str(call, line->link == KT_LINK_TAIL ? " [tail?]" : " [?]");
	if (line->opens)
		kt_out_str(call, " {");
	times[nr_times] = kt_cell_bytes(call->buf, kt_out_length(call));
	kt_table_row(tree->table, cells);
}

static void write_data(struct tree *tree, const struct kt_track *track, const struct line *line)
{
	struct kt_cell position[3] = { [1] = kt_cell_uint(track->cpu) };

	get_position(tree, line, position);
	kt_table_row(tree->table, (struct kt_cell[]){
		position[0],
		position[1],
		kt_cell_uint(track->tid),
		kt_names_comm(tree->nest.names, track->comm),
		kt_cell_text(kt_level_name(track->level)),
		position[2],
		kt_cell_uint(line->depth),
		kt_cell_text(events[line->event].name),
		line->name,
		kt_cell_text(link_names[line->link]),
		get(tree, line, DURATION),
		get(tree, line, RET),
		get(tree, line, NET),
		get(tree, line, SELF),
		get(tree, line, SLEEP),
		get(tree, line, WAIT),
		get(tree, line, WAKER),
		get(tree, line, VALUES),
	});
}

static void add_line(struct tree *tree, struct kt_track *track, const struct line *line)
{
	if (tree->err)
		return;
	kt_out_reset(&tree->written);
	if (tree->text)
		write_text(tree, line);
	else
		write_data(tree, track, line);
	track->data = track->data ?: kt_zalloc(1, sizeof(struct kt_pile));
	tree->err = kt_spill_add(tree->spill, track->data, tree->written.buf,
				 kt_out_length(&tree->written));
}

static void enter(struct kt_nest *nest, struct kt_track *track, struct kt_call *call)
{
	add_line(to_tree(nest), track, &(struct line){
		call->unseen ? UNSEEN : ENTRY, call->depth, call->name, call->link, call->paired,
		.entry = call->unseen ? NULL : call,
	});
}

static void leave(struct kt_nest *nest, struct kt_track *track, struct kt_call *call,
		  const struct kt_row *row)
{
	if (call->paired)
		add_line(to_tree(nest), track, &(struct line){
			row ? RETURN : NO_RETURN, call->depth, call->name, .row = row,
		});
}

/* The depth of what lies within the innermost call that is sure to be in progress. */
static size_t open_depth(const struct kt_track *track)
{
	for (const struct kt_call *call = kt_track_top(track); call; call = kt_call_parent(track, call))
		if (call->paired && call->shown)
			return call->depth + 1;
	return 0;
}

static void other(struct kt_nest *nest, struct kt_track *track, const struct kt_row *row)
{
	struct line line = { .row = row };
	struct tree *tree = to_tree(nest);

	if (row->event->type == KT_EVENT_RETURN)
		line.event = row->event->flags & KT_EVENTF_ALONE ? WHOLE_CALL : STRAY_RETURN;
	else if (row->event->type == KT_EVENT_TRACEPOINT)
		line.event = TRACEPOINT;
	else if (row->event->type == KT_EVENT_PROBE)
		line.event = PROBE;
	else if (row->event->type == KT_EVENT_MARK)
		line.event = MARK;
	else
		return;
	if (line.event == WHOLE_CALL || line.event == TRACEPOINT)
		line.depth = open_depth(track);
	line.name = get(tree, &line, FUNCTION);
	add_line(tree, track, &line);
}

static void gap(struct kt_nest *nest, struct kt_track *track,
		const struct kt_row *row __maybe_unused)
{
	add_line(to_tree(nest), track, &(struct line){ .event = GAP });
}

static void paused(struct kt_nest *nest, struct kt_track *track, const struct kt_call *host,
		   const struct kt_row *row)
{
	const struct kt_interval *interval = row->interval;
	struct line line = {
		.event = interval->kind == KT_INTERVAL_SLEEP ? SLEPT : WAITED,
		.name = kt_interval_function(nest->names, interval),
		.row = row,
	};

	if (interval->kind == KT_INTERVAL_UNKNOWN)
		line.event = UNTRACED;
	if (host) {
		line.depth = host->depth + 1;
		line.link = host->paired ? KT_LINK_OPEN : interval->out ? KT_LINK_CALLER :
									  KT_LINK_DEPTH;
	}
	add_line(to_tree(nest), track, &line);
}

static void print_title(struct tree *tree, const struct kt_track *track)
{
	struct kt_report *report = tree->report;

	kt_report_note(report, "%s", "");
	if (track->level != KT_LEVEL_TASK)
		kt_report_note(report, "CPU %u, %s", track->cpu, kt_level_name(track->level));
	else if (!track->tid)
		kt_report_note(report, "CPU %u, idle task", track->cpu);
	else
		kt_report_note(report, "TID %u of PID %u, %.*s", track->tid, track->pid,
			       KT_COMM_LEN, track->comm);
}

static void print_heading(struct tree *tree)
{
	kt_out_reset(&tree->written);
	kt_table_heading(tree->table);
	kt_out_bytes(tree->report->out, tree->written.buf, kt_out_length(&tree->written));
}

static int print_track(struct tree *tree, const struct kt_track *track)
{
	kt_rows_stream_to(tree->report->rows, tree->report->out);
	if (tree->text) {
		print_title(tree, track);
		print_heading(tree);
	}
	return kt_spill_take_all(tree->spill, track->data, tree->report->out);
}

static void retire(struct kt_nest *nest, struct kt_track *track)
{
	struct tree *tree = to_tree(nest);

	if (!track->data)
		return;
	tree->err = tree->err ?: print_track(tree, track);
	kt_spill_discard(tree->spill, track->data);
	free(track->data);
}

static int print(struct tree *tree)
{
	struct kt_report *report = tree->report;
	int got = 0;

	kt_report_begin(report);
	if (tree->text) {
		kt_report_note(report, "(f)      f has no record here, and is known as a caller");
		kt_report_note(report, "[?]      placed by stack depth: the call around it %s",
			       "may have been over");
		kt_report_note(report, "[tail?]  a tail call, or else the next call %s",
			       "through the same pointer");
	} else {
		print_heading(tree);
	}
	while (!tree->err && (got = kt_rows_next(report->rows, &tree->fed) ?:
				    kt_rows_next_unfinished(report->rows, &tree->fed)) > 0)
		kt_nest_feed(&tree->nest, tree->fed);
	tree->err = tree->err ?: got;
	kt_nest_finish(&tree->nest);
	if (!tree->err && kt_nest_losses(&tree->nest))
		kt_report_note(report, "%s", kt_nest_losses(&tree->nest));
	return tree->err ?: focus_check(report, &tree->nest) ?: kt_report_end(report);
}

static struct kt_table *begin_table(struct tree *tree)
{
	const struct kt_heading *headings = data_headings;
	size_t count = ARRAY_SIZE(data_headings);

	if (!kt_trace_has_values(tree->report->rows->trace))
		count -= kt_trace_has_sched(tree->report->rows->trace) ? 1 : 1 + NR_SCHED_HEADINGS;
	if (tree->text) {
		headings = tree->timed ? timed_headings : text_headings;
		count = tree->timed ? ARRAY_SIZE(timed_headings) : ARRAY_SIZE(text_headings);
	}
	return kt_table_begin(&tree->written, tree->report->table_format, headings, count,
			      KT_TABLE_NO_HEADING);
}

static int run(struct kt_report *report)
{
	static const struct kt_nest_ops ops = { enter, leave, other, gap, retire, paused };
	bool text = report->table_format == KT_TABLE_TEXT;
	struct tree tree = {
		.nest = { &ops, &report->rows->names, focus_options },
		.report = report,
		.text = text,
		.timed = kt_default_with_returns(report->rows->trace),
		.spill = kt_spill_new(),
	};
	int err = 0;

	tree.table = begin_table(&tree);
	for (int i = 0; i < NR_FIELDS && !err; i++)
		err = kt_field_find(&tree.fields[i], tree.nest.names, field_names[i]);
	err = err ?: print(&tree);
	for (int i = 0; i < NR_FIELDS; i++)
		kt_field_free(&tree.fields[i]);
	kt_table_end(tree.table);
	kt_spill_free(tree.spill);
	kt_out_close(&tree.written);
	kt_out_close(&tree.call);
	return err;
}

static const struct kt_option tree_options[] = {
	{ "tree", NULL, "each task's calls, nested, with interrupts apart",
	  .flags = KT_OPT_SELECTS },
	ROOT_OPTION, DEPTH_OPTION, MIN_TIME_OPTION,
	{}
};

const struct kt_view kt_tree_view = {
	.options = tree_options,
	.formats = KT_TABLE_FORMATS,
	.run = run,
};
