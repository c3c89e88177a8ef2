// SPDX-License-Identifier: GPL-2.0-only
#include "lib/views/tally.h"

#include <math.h>

#include "lib/out/number.h"
#include "lib/rows/counters.h"
#include "lib/rows/pairing.h"
#include "lib/sym/names.h"

/* These bound the memory. Functions need no limit, as the kernel has only so many. */
#define MAX_GROUPS	(1 << 16)
#define MAX_EDGES	(1 << 17)
#define MAX_HISTOGRAMS	1024
/* The durations of one function span few powers of two, so its histogram is small. */
#define MAX_FUNCTION_HISTOGRAMS	4096
/* How far out to look for a call of the same group. */
#define MAX_NESTING	256

#define SHORTCUT_BITS	13
#define NR_SHORTCUTS	(1 << SHORTCUT_BITS)

/* A cache from a return address to its group. It touches far less memory than a look-up by name. */
struct tally_shortcut {
	u64 address;
	u32 epoch;	/* of the names, which count from 1 */
	u32 group;
};

/* An open call. It is stale unless @time is that of the call in its slot. */
struct tally_call {
	u64 time;
	u64 key;	/* that of its entry's group, if groups are not functions */
	u64 inner_ns;	/* what calls within it have added to the net time of its group */
	u64 inner_sleep_ns, inner_wait_ns;
};

int tally_init(struct tally *tally, struct kt_rows *rows, const char *by)
{
	*tally = (struct tally){
		.rows = rows, .calls = kt_zalloc(KT_CALL_SLOTS, sizeof(*tally->calls)),
	};
	if (!by || !strcasecmp(by, "Function"))
		return 0;
	tally->skip_callers = true;
	if (!strcasecmp(by, "Caller"))
		tally->shortcuts = kt_zalloc(NR_SHORTCUTS, sizeof(*tally->shortcuts));
	/* In a sparse table nearly every key is found at the first try. */
	kt_map_reserve(&tally->group_ids, MAX_GROUPS / 4);
	return kt_field_find(&tally->by, &rows->names, by);
}

static void free_group(struct tally *tally, struct tally_group *group)
{
	if (group->owns_name)
		free((char *)group->name.text);
	if (group->measures) {
		tally->nr_histograms -= !!group->measures->ns.buckets;
		kt_histogram_free(&group->measures->ns);
		free(group->measures->slowest);
	}
	free(group->measures);
}

void tally_free(struct tally *tally)
{
	kt_vec_each(group, &tally->groups)
		free_group(tally, group);
	free(tally->groups.at);
	free(tally->edges.at);
	free(tally->shortcuts);
	free(tally->calls);
	kt_map_free(&tally->group_ids);
	kt_map_free(&tally->edge_ids);
	kt_field_free(&tally->by);
}

static u64 nr_returns(const struct tally_group *group)
{
	return group->measures ? group->measures->ns.count : 0;
}

static u64 nr_rows(const struct tally_group *group)
{
	return group->kept + nr_returns(group);
}

static int most_rows_first(const void *a, const void *b)
{
	return KT_CMP(nr_rows(b), nr_rows(a));
}

/*
 * Forgets the rarest groups to make room. A common value survives, and its count can be
 * too low by no more than that of the rarest survivor.
 */
static void forget_rare_half(struct tally *tally)
{
	struct tally_group *groups = tally->groups.at;

	qsort(groups, tally->groups.n, sizeof(*groups), most_rows_first);
	tally->undercount += nr_rows(&groups[MAX_GROUPS / 2]);
	while (tally->groups.n > MAX_GROUPS / 2)
		free_group(tally, &groups[--tally->groups.n]);
	kt_map_free(&tally->group_ids);
	kt_map_reserve(&tally->group_ids, MAX_GROUPS);
	kt_vec_each(group, &tally->groups)
		kt_map_insert(&tally->group_ids, group->key[0], group->key[1]);
	if (tally->shortcuts)
		memset(tally->shortcuts, 0, NR_SHORTCUTS * sizeof(*tally->shortcuts));
}

static struct tally_group *new_group(struct tally *tally, u64 a, u64 b, struct kt_cell name,
				     bool copy_name)
{
	struct tally_group *group;

	if (tally->by.column && tally->groups.n == MAX_GROUPS)
		forget_rare_half(tally);
	if (copy_name)
		name.text = memcpy(kt_alloc(name.bytes + 1), name.text, name.bytes);
	kt_map_insert(&tally->group_ids, a, b);
	group = kt_vec_push(&tally->groups);
	*group = (struct tally_group){
		.key = { a, b }, .name = name, .owns_name = copy_name, .partial = tally->undercount,
	};
	return group;
}

static inline struct tally_group *column_group(struct tally *tally, const struct kt_row *row)
{
	struct kt_cell cell = kt_field_get(&tally->by, row);
	/* One name may lie at several addresses, as when a module is loaded again. */
	u64 key = kt_cell_is_text(cell) ? kt_hash_bytes(cell.text, cell.bytes) : cell.u;
	u64 kind = kt_cell_is_text(cell) ? KT_CELL_TEXT : cell.kind;
	u32 id = kt_map_find(&tally->group_ids, key, kind);

	if (likely(id != KT_MAP_NONE))
		return &tally->groups.at[id];
	return new_group(tally, key, kind, cell, kt_field_is_fleeting(&tally->by, cell));
}

static inline struct tally_group *caller_group(struct tally *tally, const struct kt_row *row)
{
	const struct kt_event *event = row->event;
	struct kt_names *names = &tally->rows->names;
	struct tally_shortcut *shortcut;

	shortcut = &tally->shortcuts[event->caller * 0x9e3779b97f4a7c15ULL >> (64 - SHORTCUT_BITS)];
	kt_names_refresh(names, event->time);
	if (unlikely(shortcut->address != event->caller || shortcut->epoch != names->epoch)) {
		const struct tally_group *group = column_group(tally, row);

		*shortcut = (struct tally_shortcut){
			event->caller, names->epoch, group - tally->groups.at
		};
	}
	return &tally->groups.at[shortcut->group];
}

/*
 * Functions are grouped by address and image, since a record and its point may use
 * different aliases.
 */
static struct tally_group *function_group(struct tally *tally, const struct kt_symbol *symbol,
					  u64 address)
{
	u64 image = symbol ? (unsigned long)symbol->image : 0;
	u32 id = kt_map_find(&tally->group_ids, address, image);
	struct tally_group *group;

	if (likely(id != KT_MAP_NONE))
		return &tally->groups.at[id];
	if (!symbol)
		return new_group(tally, address, image, kt_cell_hex(address), false);
	group = new_group(tally, address, image, kt_cell_text(symbol->name), false);
	group->module = symbol->image->name;
	if (kt_tracepoint_at(symbol, address)) {
		group->name = kt_cell_text(kt_tracepoint_name(symbol));
	} else if (address != symbol->address) {
		group->name = kt_cell_text(kt_format("%s+%#llx", symbol->name,
						     address - symbol->address));
		group->owns_name = true;
	}
	return group;
}

static __always_inline struct tally_group *group_of(struct tally *tally, const struct kt_row *row)
{
	const struct kt_event *event = row->event;
	const struct kt_symbol *symbol;

	if (tally->shortcuts)
		return caller_group(tally, row);
	if (tally->by.column)
		return column_group(tally, row);
	symbol = kt_names_function(&tally->rows->names, event)->symbol;
	return function_group(tally, symbol,
			      symbol && event->type != KT_EVENT_PROBE &&
			      event->type != KT_EVENT_TRACEPOINT ? symbol->address : event->ip);
}

static void count_caller(struct tally *tally, u32 group, const struct kt_event *event)
{
	struct kt_cell caller = kt_names_caller(&tally->rows->names, event)->name;
	u32 id = kt_map_find(&tally->edge_ids, caller.u, group);

	if (unlikely(id == KT_MAP_NONE)) {
		if (caller.kind == KT_CELL_UNKNOWN)
			return;
		if (tally->edges.n == MAX_EDGES) {
			tally->callers_left_out++;
			return;
		}
		id = kt_map_insert(&tally->edge_ids, caller.u, group);
		*kt_vec_push(&tally->edges) = (struct tally_edge){ caller, 0, group };
	}
	tally->edges.at[id].count++;
}

static struct tally_measures *measures_of(struct tally_group *group)
{
	if (unlikely(!group->measures))
		group->measures = kt_zalloc(1, sizeof(*group->measures));
	return group->measures;
}

static void add_counters(struct tally_counters *counters, const struct kt_row *row,
			 bool (*get)(const struct kt_row *row, unsigned int index, u64 *value))
{
	u64 value;

	for (unsigned int i = 0; i < KT_MAX_SHOWN_COUNTERS; i++) {
		if (get(row, i, &value)) {
			counters->sum[i] += value;
			counters->known |= 1U << i;
		}
	}
}

/* Unlike a group's index, this outlasts forget_rare_half(). */
static u64 key_of(const struct tally_group *group)
{
	return group->key[0] ^ group->key[1] * 0x9e3779b97f4a7c15ULL;
}

/* The slot of the nearest call around @call that belongs to @group too, or 0. */
static u32 find_outer(const struct tally *tally, const struct kt_open_call *calls,
		      const struct kt_open_call *call, const struct tally_group *group)
{
	u64 bit = tally->by.column ? ~0ULL : kt_function_bit(call->ip);
	u32 slot = call->outer;

	for (u32 left = MAX_NESTING; left && calls[slot].functions & bit; left--) {
		const struct tally_call *seen = &tally->calls[slot];

		if (!tally->by.column && calls[slot].ip == call->ip)
			return slot;
		if (tally->by.column && seen->time == calls[slot].time &&
		    seen->key == key_of(group))
			return slot;
		slot = calls[slot].outer;
	}
	return 0;
}

/* A call adds only what those of its group within it have not, so recursion counts once. */
static void add_net(struct tally *tally, struct tally_group *group, const struct kt_row *row)
{
	const struct kt_open_call *calls = kt_pairing_calls(tally->rows->pairing);
	const struct kt_open_call *call = &calls[row->call_slot];
	struct tally_call own = tally->calls[row->call_slot];
	struct tally_measures *measures = group->measures;
	u32 outer = find_outer(tally, calls, call, group);
	u64 net_ns;

	tally->calls[row->call_slot].time = 0;
	if (own.time != call->time)
		own = (struct tally_call){ .key = ~key_of(group) };
	/* Calls within it looked for it under its entry's value. */
	measures->overlapping |= tally->by.column && own.key != key_of(group);
	net_ns = KT_MAX(row->net_ns, own.inner_ns);
	measures->net_ns += net_ns - own.inner_ns;
	measures->self_ns += row->self_ns;
	measures->nr_net++;
	if (row->has_off_cpu) {
		measures->sleep_ns += row->sleep_ns - KT_MIN(row->sleep_ns, own.inner_sleep_ns);
		measures->wait_ns += row->wait_ns - KT_MIN(row->wait_ns, own.inner_wait_ns);
		measures->nr_off_cpu++;
	}
	if (!outer)
		return;
	if (tally->calls[outer].time != calls[outer].time)
		tally->calls[outer] = (struct tally_call){ .time = calls[outer].time };
	tally->calls[outer].inner_ns += net_ns;
	tally->calls[outer].inner_sleep_ns += row->has_off_cpu ? row->sleep_ns : own.inner_sleep_ns;
	tally->calls[outer].inner_wait_ns += row->has_off_cpu ? row->wait_ns : own.inner_wait_ns;
}

static struct tally_group *add_return(struct tally *tally, const struct kt_row *row)
{
	u32 max_histograms = tally->by.column ? MAX_HISTOGRAMS : MAX_FUNCTION_HISTOGRAMS;
	struct tally_measures *measures;
	struct tally_group *group;

	if (!row->timed) {
		tally->orphans++;
		return NULL;
	}
	tally->returns++;
	group = group_of(tally, row);
	measures = measures_of(group);
	if (!measures->ns.count && tally->nr_histograms == max_histograms)
		measures->ns.summary_only = true;
	else if (!measures->ns.count)
		tally->nr_histograms++;
	kt_histogram_add(&measures->ns, row->ns);
	if (row->has_net)
		add_net(tally, group, row);
	else if (!(row->event->flags & KT_EVENTF_ALONE))
		tally->without_net++;
	if (unlikely(row->call_counted.known))
		add_counters(&measures->in_calls, row, kt_row_call_counter);
	return group;
}

static __always_inline void add_hit(struct tally *tally, const struct kt_row *row)
{
	const struct kt_event *event = row->event;
	struct tally_group *group = group_of(tally, row);

	group->kept++;
	tally->kept++;
	if (unlikely(row->counted.known))
		add_counters(&measures_of(group)->at_hits, row, kt_row_counter);
	if (!tally->skip_callers)
		count_caller(tally, group - tally->groups.at, event);
	if (tally->by.column && event->type == KT_EVENT_ENTRY && event->flags & KT_EVENTF_PAIRED)
		tally->calls[row->call_slot] = (struct tally_call){
			.time = event->time, .key = key_of(group),
		};
}

void tally_add_hit(struct tally *tally, const struct kt_row *row)
{
	add_hit(tally, row);
}

struct tally_group *tally_add(struct tally *tally, const struct kt_row *row)
{
	const struct kt_event *event = row->event;

	if (unlikely(!tally->first_time))
		tally->first_time = event->time;
	tally->last_time = event->time;
	if (kt_event_is_hit(event))
		add_hit(tally, row);
	else if (event->type != KT_EVENT_RETURN)
		tally->others++;
	return event->type == KT_EVENT_RETURN ? add_return(tally, row) : NULL;
}

static void rank_callers(struct tally *tally)
{
	const struct tally_edge *edges = tally->edges.at;

	for (u32 i = 0; i < tally->edges.n; i++) {
		u32 *best = tally->groups.at[edges[i].group].callers, carried = i + 1;

		for (size_t n = 0; n < TALLY_CALLERS && carried; n++) {
			u32 held = best[n];

			if (!held || edges[carried - 1].count > edges[held - 1].count) {
				best[n] = carried;
				carried = held;
			}
		}
	}
}

static void join_points(struct tally *tally, struct kt_trace *trace)
{
	kt_vec_each(point, &trace->points) {
		struct tally_group *group;

		tally->nr_partial_points += !!point->missed_ns;
		tally->silenced |= kt_point_silenced(trace, point);
		if (tally->by.column)
			continue;
		group = function_group(tally, kt_symtab_point(&trace->symtab, point),
				       point->address + point->offset);
		group->is_point = true;
		group->hits += point->hits;
		group->missed_ns = KT_MAX(group->missed_ns, point->missed_ns);
		group->silenced |= kt_point_silenced(trace, point);
		group->partial = group->missed_ns || group->silenced;
	}
}

static bool is_windowed(const struct kt_query *query)
{
	return query->from.kind || query->to.kind || query->last;
}

/* The period that the rows cover. A window shortens it, but a filter does not. */
static void find_span(struct tally *tally)
{
	const struct kt_rows *rows = tally->rows;
	const struct kt_status *status = &rows->trace->status;
	u64 start = kt_trace_mono_ns(rows->trace, status->start_time);
	u64 end = kt_trace_mono_ns(rows->trace, status->stop_time ?: status->time);

	tally->span_ns = status->on_ns;
	if (!is_windowed(rows->query))
		return;
	tally->paused = kt_trace_was_paused(rows->trace);
	if (rows->query->last) {
		start = kt_trace_mono_ns(rows->trace, tally->first_time);
		end = kt_trace_mono_ns(rows->trace, tally->last_time);
	}
	tally->span_ns = kt_window_length_ns(&rows->window, start, end);
}

static bool lacks_records(const struct kt_rows *rows)
{
	kt_vec_each(cpu, &rows->trace->cpus)
		if (cpu->overwritten || cpu->dropped)
			return true;
	return kt_rows_damage(rows) || !rows->trace->totals_final;
}

static int hottest_first(const void *left, const void *right)
{
	const struct tally_group *a = left, *b = right;

	return KT_CMP(b->hits, a->hits) ?: KT_CMP(nr_returns(b), nr_returns(a)) ?:
	       kt_cell_compare(a->name, b->name) ?: strcmp(a->module ?: "", b->module ?: "");
}

int tally_finish(struct tally *tally)
{
	struct kt_trace *trace = tally->rows->trace;
	int err = kt_rows_read_totals(tally->rows);

	if (err)
		return err;
	tally->exact = !tally->by.column && !kt_query_narrows(tally->rows->query) &&
		       !tally->narrowed && trace->totals_final;
	tally->lossy = !tally->exact && lacks_records(tally->rows);
	find_span(tally);
	rank_callers(tally);
	join_points(tally, trace);
	kt_vec_each(group, &tally->groups) {
		if (!tally->exact || !group->is_point)
			group->hits = group->kept;
		tally->hits += group->hits;
	}
	if (!tally->exact)
		tally->hits = tally->kept;
	kt_vec_sort(&tally->groups, hottest_first);
	return 0;
}

int tally_read(struct tally *tally)
{
	const struct kt_row *row;
	int got;

	while ((got = kt_rows_next(tally->rows, &row)) > 0)
		tally_add(tally, row);
	return got ?: tally_finish(tally);
}

const char *tally_basis(const struct tally *tally, const struct tally_group *group)
{
	if (group->partial)
		return "partial";
	return tally->exact && group->is_point ? "exact" : "kept";
}

double tally_rate(const struct tally *tally, const struct tally_group *group)
{
	/* Each CPU's kept records cover a different time. */
	if (tally->lossy)
		return NAN;
	if (tally->by.column ? tally->silenced : group->silenced)
		return NAN;
	/*
	 * A trace says for how long a point was off the list, but not when, or which group
	 * lost hits by it.
	 */
	if (group->missed_ns >= tally->span_ns ||
	    (group->missed_ns && is_windowed(tally->rows->query)) ||
	    (tally->by.column && (tally->nr_partial_points || group->partial)))
		return NAN;
	return (double)group->hits * NSEC_PER_SEC / (double)(tally->span_ns - group->missed_ns);
}

struct kt_cell tally_callers(const struct tally *tally, const struct tally_group *group,
			     struct kt_out *text)
{
	kt_out_reset(text);
	for (size_t n = 0; n < TALLY_CALLERS && group->callers[n]; n++) {
		const struct tally_edge *edge = &tally->edges.at[group->callers[n] - 1];
		u64 percent = edge->count * 100 / group->kept;

		if (n && !percent)
			break;
		kt_out_str(text, n ? ", " : "");
		kt_out_cell_raw(text, edge->caller);
		kt_out_printf(text, " %llu%%", percent);
	}
	return group->callers[0] ? kt_cell_bytes(text->buf, kt_out_length(text)) :
				   kt_cell_unknown();
}

void tally_explain(const struct tally *tally, struct kt_report *report)
{
	if (!tally->exact)
		kt_report_note(report, "Hits count kept records (%s), not the points' exact hits%s",
			       kt_human_count(tally->kept),
			       tally->lossy ? "; others were lost, so rates are unknown" : "");
	else if (tally->silenced)
		kt_report_note(report, "Points that use kprobes have partial counts, and no rates");
	else if (tally->kept < tally->hits)
		kt_report_note(report, "Hits are exact; callers and times are of the %s kept",
			       kt_human_count(tally->kept));
	if (tally->paused && !tally->lossy)
		kt_report_note(report, "Tracing was off for a time; " TALLY_PAUSE_EFFECT);
	if (tally->nr_partial_points)
		kt_report_note(report, "Points listed for only part of the time: %s; %s",
			       kt_human_count(tally->nr_partial_points),
			       tally->by.column ? "any count may lack their hits" :
			       "their counts are partial, and their rates are over that part");
	if (tally->undercount)
		kt_report_note(report, "%s has over %s values, so %s at most %s too low",
			       tally->by.name, kt_human_count(MAX_GROUPS),
			       "rare ones were forgotten; a partial count is",
			       kt_human_count(tally->undercount));
	if (tally->callers_left_out)
		kt_report_note(report, "Hits left out of Callers, past %s pairs of functions: %s",
			       kt_human_count(MAX_EDGES), kt_human_count(tally->callers_left_out));
	if (tally->orphans)
		kt_report_note(report, "Returns left out, as their start is unknown: %s",
			       kt_human_count(tally->orphans));
	if (tally->without_net)
		kt_report_note(report, "Returns left out of Net and Self, as %s: %s",
			       "records within were lost or their cost is unknown",
			       kt_human_count(tally->without_net));
	if (tally->others && (tally->by.column || !tally->hits))
		kt_report_note(report, "Samples, markers and other records, which are not hits: %s",
			       kt_human_count(tally->others));
}
