// SPDX-License-Identifier: GPL-2.0-only
#include "lib/views/activity.h"


#define MAX_BINS	1024
#define MAX_ALL_BINS	(1 << 17)
#define MAX_MARKS	500

void activity_init(struct activity *activity, const struct kt_trace *trace)
{
	*activity = (struct activity){
		.trace = trace,
		.cpus = kt_zalloc(KT_MAX_CPUS, sizeof(struct activity_bin *)),
		.max_bins = MAX_BINS,
	};
	while (activity->max_bins * KT_MIN(trace->info.nr_cpus, KT_MAX_CPUS) > MAX_ALL_BINS)
		activity->max_bins /= 2;
}

void activity_free(struct activity *activity)
{
	for (u32 cpu = 0; cpu < activity->nr_cpus; cpu++)
		free(activity->cpus[cpu]);
	free(activity->cpus);
	kt_vec_each(mark, &activity->marks)
		free(mark->text);
	free(activity->marks.at);
}

static void widen_bins(struct activity *activity)
{
	for (u32 cpu = 0; cpu < activity->nr_cpus; cpu++) {
		struct activity_bin *bins = activity->cpus[cpu];

		for (u32 i = 1; bins && i < activity->nr_bins; i++) {
			bins[i / 2].task += bins[i].task;
			bins[i / 2].interrupt += bins[i].interrupt;
			bins[i / 2].lost += bins[i].lost;
			bins[i / 2].unknown |= bins[i].unknown;
			bins[i] = (struct activity_bin){};
		}
	}
	activity->shift++;
	activity->nr_bins = (activity->nr_bins + 1) / 2;
}

static struct activity_bin *bins_of(struct activity *activity, u32 cpu)
{
	if (unlikely(!activity->cpus[cpu])) {
		activity->cpus[cpu] = kt_zalloc(activity->max_bins, sizeof(struct activity_bin));
		activity->nr_cpus = KT_MAX(activity->nr_cpus, cpu + 1);
	}
	return activity->cpus[cpu];
}

/* Marks @last and the bins before it as unknown, back to one with a record, and returns that. */
static struct activity_bin *mark_gap(struct activity_bin *bins, u32 last)
{
	for (;; last--) {
		bins[last].unknown = true;
		if (!last || bins[last].task || bins[last].interrupt)
			return &bins[last];
	}
}

void activity_add(struct activity *activity, const struct kt_row *row)
{
	const struct kt_event *event = row->event;
	u64 ns = kt_trace_mono_ns(activity->trace, event->time);
	u32 cpu = row->cpu, index;
	struct activity_bin *bin;

	if (unlikely(!activity->nr_bins))
		activity->start_ns = ns;
	ns = KT_MAX(ns, activity->start_ns);
	activity->end_ns = KT_MAX(activity->end_ns, ns);
	while (unlikely((ns - activity->start_ns) >> activity->shift >= activity->max_bins))
		widen_bins(activity);
	index = (ns - activity->start_ns) >> activity->shift;
	activity->nr_bins = KT_MAX(activity->nr_bins, index + 1);
	bin = &bins_of(activity, cpu)[index];
	if (unlikely(row->lost_before)) {
		mark_gap(activity->cpus[cpu], index);
		bin->lost += row->lost_before;
	}
	if (kt_event_level(event) == KT_LEVEL_TASK)
		bin->task++;
	else
		bin->interrupt++;

	if (unlikely(event->type == KT_EVENT_MARK) && activity->nr_marks++ < MAX_MARKS) {
		struct kt_cell text = kt_row_mark(row);

		*kt_vec_push(&activity->marks) = (struct activity_mark){
			ns - activity->start_ns,
			kt_format("%.*s", (int)text.bytes, text.text ?: ""),
		};
	}
}

void activity_finish(struct activity *activity, const struct kt_rows *rows)
{
	/* In a file that was cut short, any CPU may have had more records. */
	bool cut = kt_rows_damage(rows) && !rows->trace->totals_final;

	for (u32 cpu = 0; activity->nr_bins && cpu < KT_MAX_CPUS; cpu++) {
		u64 lost = kt_rows_lost_after(rows, cpu);

		if (lost || (cut && activity->cpus[cpu]))
			mark_gap(bins_of(activity, cpu), activity->nr_bins - 1)->lost += lost;
	}
}

void activity_put_json(const struct activity *activity, struct kt_json *json)
{
	kt_json_uint(json, "startNs", activity->start_ns);
	kt_json_uint(json, "spanNs", activity->end_ns - activity->start_ns);
	kt_json_uint(json, "binNs", 1ULL << activity->shift);
	kt_json_open(json, "cpus", '[');
	for (u32 cpu = 0; cpu < activity->nr_cpus; cpu++) {
		const struct activity_bin *bins = activity->cpus[cpu];

		if (!bins)
			continue;
		kt_json_open(json, NULL, '{');
		kt_json_uint(json, "cpu", cpu);
		kt_json_open(json, "bins", '[');
		for (u32 i = 0; i < activity->nr_bins; i++)
			kt_json_tuple(json, bins[i].task, bins[i].interrupt, bins[i].lost,
				      bins[i].unknown);
		kt_json_close(json, ']');
		kt_json_close(json, '}');
	}
	kt_json_close(json, ']');
	kt_json_uint(json, "nrMarks", activity->nr_marks);
	kt_json_open(json, "marks", '[');
	kt_vec_each(mark, &activity->marks) {
		kt_json_open(json, NULL, '{');
		kt_json_uint(json, "ns", mark->ns);
		kt_json_text(json, "text", mark->text);
		kt_json_close(json, '}');
	}
	kt_json_close(json, ']');
}
