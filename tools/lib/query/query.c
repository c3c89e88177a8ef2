// SPDX-License-Identifier: GPL-2.0-only
#include "lib/query/query.h"

#include <stdio.h>
#include <unistd.h>

#include "lib/file/file.h"
#include "lib/out/spill.h"
#include "lib/query/watch.h"
#include "lib/rows/counters.h"
#include "lib/rows/intervals.h"
#include "lib/rows/lock_waits.h"
#include "lib/rows/pairing.h"

int kt_query_add_filter(struct kt_query *query, const char *text)
{
	struct kt_filter *filter = kt_alloc(sizeof(*filter));
	int err = kt_filter_parse(filter, text);

	if (err)
		free(filter);
	else
		*kt_vec_push(&query->filters) = filter;
	return err;
}

void kt_query_free(struct kt_query *query)
{
	kt_vec_each(filter, &query->filters) {
		kt_filter_free(*filter);
		free(*filter);
	}
	free(query->filters.at);
}

static void use_source(struct kt_rows *rows, struct kt_source *source)
{
	kt_source_close(rows->source);
	rows->source = source;
	rows->watch = kt_watch_source(source);
	rows->trace = &source->trace;
	rows->names.trace = rows->trace;
}

static int spool(struct kt_rows *rows)
{
	struct kt_source *copy;
	int fd = kt_temp_file(), err;
	char path[32];

	if (fd < 0)
		return fd;
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	err = kt_file_save(rows->source, path) ?: kt_file_open(path, &copy);
	close(fd);
	if (err)
		return kt_fail(-err, "cannot keep a copy of the pipe in %s: %s", kt_temp_dir(),
			       kt_error());
	memcpy(rows->damage, rows->source->damage, sizeof(rows->damage));
	use_source(rows, copy);
	return 0;
}

static void stop_pass(struct kt_rows *rows)
{
	kt_merge_free(rows->merge);
	kt_pairing_free(rows->pairing);
	kt_intervals_free(rows->intervals);
	kt_lock_waits_free(rows->lock_waits);
	free(rows->counters);
	free(rows->cpus);
}

static void start_pass(struct kt_rows *rows)
{
	rows->merge = kt_merge_new(rows->source);
	rows->pairing = kt_pairing_new(&rows->names, rows->merge);
	rows->intervals = NULL;
	rows->lock_waits = NULL;
	rows->counters = kt_counters_new();
	rows->cpus = kt_zalloc(KT_MAX_CPUS, sizeof(*rows->cpus));
	rows->window = (struct kt_window){ .from = rows->query->from, .to = rows->query->to };
	rows->row = (struct kt_row){};
	rows->spin_bound = rows->trace->info.features & KT_FEAT_SPIN_BOUND;
	rows->tracking = false;
	rows->nr_given = 0;
	rows->ended = false;
	rows->cut_short = false;
	rows->past_window = false;
}

int kt_rows_open(struct kt_source *source, const struct kt_query *query, struct kt_rows **result)
{
	struct kt_rows *rows = kt_zalloc(1, sizeof(*rows));
	int err = 0;

	rows->query = query;
	rows->narrows = kt_query_narrows(query);
	use_source(rows, source);
	if (query->last && !source->ops->rewind)
		err = spool(rows);
	for (size_t i = 0; !err && i < query->filters.n; i++) {
		struct kt_matcher *matcher;

		err = kt_matcher_new(query->filters.at[i], &rows->names, &matcher);
		if (!err)
			*kt_vec_push(&rows->matchers) = matcher;
	}
	start_pass(rows);
	if (err)
		kt_rows_close(rows);
	else
		*result = rows;
	return err;
}

void kt_rows_close(struct kt_rows *rows)
{
	if (!rows)
		return;
	stop_pass(rows);
	kt_vec_each(matcher, &rows->matchers)
		kt_matcher_free(*matcher);
	free(rows->matchers.at);
	kt_names_free(&rows->names);
	kt_source_close(rows->source);
	free(rows);
}

/* Tracking starts at the first such event, so it costs nothing in a trace of plain entries. */
static inline bool needs_tracking(const struct kt_event *event)
{
	return kt_event_has_parts(event) || event->type == KT_EVENT_RETURN ||
	       event->flags & KT_EVENTF_PAIRED || kt_event_is_sched(event) ||
	       kt_event_is_lock_wait(event);
}

/* Fills in what @row's parts and earlier events tell about it, before any window or filter. */
static __attribute__((noinline)) void track(struct kt_rows *rows, struct kt_row *row)
{
	const struct kt_part *locks = row->parts[KT_PART_LOCKS];

	rows->tracking = true;
	/* Where an event lists its locks, the exact depth replaces the bound. */
	if (locks && rows->spin_bound && rows->trace->info.features & KT_FEAT_LOCKS) {
		row->spin_kind = KT_SPIN_TRACKED;
		row->spin_depth = KT_MIN(locks->count, row->event->context.preempt);
	}
	if (unlikely(!rows->intervals && kt_event_is_sched(row->event)))
		rows->intervals = kt_intervals_new(rows->trace);
	if (rows->intervals) {
		rows->last_time = row->event->time;
		kt_intervals_feed(rows->intervals, row);
	}
	if (unlikely(!rows->lock_waits && kt_event_is_lock_wait(row->event)))
		rows->lock_waits = kt_lock_waits_new(&rows->names, rows->merge);
	if (rows->lock_waits)
		kt_lock_waits_feed(rows->lock_waits, row);
	kt_pairing_feed(rows->pairing, row);
	kt_counters_feed(rows->counters, rows->trace, row);
}

static inline int next_record(struct kt_rows *rows)
{
	struct kt_row *row = &rows->row;
	int got = kt_merge_next(rows->merge, row);

	if (unlikely(got <= 0)) {
		rows->ended = true;
		return got;
	}
	rows->cpus[row->cpu].next_seq = row->seq + 1;
	/* Each spinlock adds one to the preemption count, and so do other things. */
	if (rows->spin_bound) {
		row->spin_kind = KT_SPIN_BOUND;
		row->spin_depth = row->event->context.preempt;
	}
	if (rows->tracking || unlikely(needs_tracking(row->event)))
		track(rows, row);
	return 1;
}

static bool passes_filters(struct kt_rows *rows)
{
	kt_vec_each(matcher, &rows->matchers)
		if (!kt_matcher_keeps(*matcher, &rows->row))
			return false;
	return true;
}

static int next_match(struct kt_rows *rows)
{
	bool windowed = rows->query->from.kind || rows->query->to.kind;
	struct kt_row *row = &rows->row;
	int got;

	while ((got = next_record(rows)) > 0) {
		enum kt_window_side side = KT_WINDOW_INSIDE;
		struct kt_rows_cpu *cpu = &rows->cpus[row->cpu];

		if (windowed)
			side = kt_window_place(&rows->window, rows->trace, row);
		if (side == KT_WINDOW_BEFORE)
			continue;
		if (side == KT_WINDOW_AFTER) {
			rows->ended = true;
			rows->cut_short = true;
			rows->past_window = true;
			kt_watch_clear(rows->watch);
			return 0;
		}
		cpu->lost += row->lost_before;
		if (passes_filters(rows)) {
			row->lost_before = cpu->lost;
			cpu->lost = 0;
			return 1;
		}
	}
	return got ?: kt_window_check(&rows->window);
}

static int start_again(struct kt_rows *rows)
{
	int err;

	stop_pass(rows);
	err = rows->source->ops->rewind(rows->source);
	start_pass(rows);
	return err;
}

/* One pass to count the rows, so that the last N need no memory however large N is. */
static int count_rows(struct kt_rows *rows)
{
	u64 count = 0;
	int got;

	while ((got = next_match(rows)) > 0)
		count++;
	rows->counted = true;
	rows->skip = count - KT_MIN(count, rows->query->last);
	return got ?: start_again(rows);
}

static __attribute__((noinline)) int next_narrowed(struct kt_rows *rows)
{
	int got;

	if (rows->query->last && !rows->nr_given) {
		got = rows->counted ? 0 : count_rows(rows);
		if (got)
			return got;
		for (u64 i = 0; i < rows->skip; i++) {
			got = next_match(rows);
			if (got <= 0)
				return got;
		}
	}
	return next_match(rows);
}

int kt_rows_next(struct kt_rows *rows, const struct kt_row **row)
{
	int got;

	if (unlikely(rows->ended))
		return 0;
	got = rows->narrows ? next_narrowed(rows) : next_record(rows);
	rows->nr_given += got > 0;
	*row = &rows->row;
	return got;
}

int kt_rows_read_totals(struct kt_rows *rows)
{
	struct kt_batch *batch;
	int got = 0;

	if (rows->trace->totals_final || (rows->ended && !rows->cut_short))
		return 0;
	rows->ended = true;
	rows->cut_short = true;
	while ((got = rows->source->ops->next(rows->source, &batch)) > 0)
		free(batch);
	return got;
}

/* Whether no record can be missing between any CPU's last row and the end. */
static bool is_whole_to_end(const struct kt_rows *rows)
{
	if (!rows->trace->totals_final || kt_rows_damage(rows) || kt_trace_was_paused(rows->trace))
		return false;
	kt_vec_each(cpu, &rows->trace->cpus)
		if (cpu->records > rows->cpus[cpu->cpu].next_seq &&
		    (!rows->cut_short || cpu->dropped ||
		     cpu->overwritten > rows->cpus[cpu->cpu].next_seq))
			return false;
	return true;
}

static int find_end(struct kt_rows *rows)
{
	const struct kt_trace *trace = rows->trace;
	int err = kt_rows_read_totals(rows);

	rows->found_end = true;
	rows->whole = is_whole_to_end(rows);
	if (!rows->cut_short)
		rows->last_time = KT_MAX(rows->last_time,
					 trace->status.stop_time ?: trace->status.time);
	if (!trace->config.sched && trace->config.sched_time)
		rows->last_time = KT_MIN(rows->last_time, trace->config.sched_time);
	return err;
}

int kt_rows_next_unfinished(struct kt_rows *rows, const struct kt_row **row)
{
	int err = !rows->intervals || rows->found_end ? 0 : find_end(rows);

	*row = &rows->row;
	if (err || !rows->intervals || (rows->query->from.kind && !rows->window.opened))
		return err;
	if (rows->past_window) {
		rows->past_window = false;
		if (rows->row.interval && passes_filters(rows))
			return 1;
	}
	while (kt_intervals_next_unfinished(rows->intervals, rows->last_time, rows->whole,
					    &rows->row))
		if (passes_filters(rows))
			return 1;
	return 0;
}

u64 kt_rows_lost_after(const struct kt_rows *rows, u32 cpu)
{
	u64 lost = rows->cpus[cpu].lost, next_seq = rows->cpus[cpu].next_seq;

	if (rows->cut_short)
		return lost;
	kt_vec_each(status, &rows->trace->cpus)
		if (status->cpu == cpu && status->records > next_seq)
			return lost + status->records - next_seq;
	return lost;
}

const char *kt_rows_damage(const struct kt_rows *rows)
{
	if (*rows->damage)
		return rows->damage;
	return *rows->source->damage ? rows->source->damage : NULL;
}

int kt_rows_outcome(const struct kt_rows *rows, int err)
{
	const char *damage = kt_rows_damage(rows);

	if (!damage)
		return err;
	if (err == -ENOENT || err == -ENODATA)
		return kt_fail(-err, "%s (but %s)", kt_error(), damage);
	return err ?: kt_fail(EBADMSG, "%s", damage);
}

void kt_rows_stream_to(struct kt_rows *rows, struct kt_out *out)
{
	kt_watch_output(rows->watch, out);
}
