// SPDX-License-Identifier: GPL-2.0-only
#include "lib/rows/counters.h"

#define NOT_SHOWN	KT_MAX_SHOWN_COUNTERS

/* A trace's counters, in the order that they first appear. */
struct shown {
	const struct kt_perf_event *event[KT_MAX_SHOWN_COUNTERS];
	u32 count;
};

static u32 find_or_add(struct shown *shown, const struct kt_perf_event *event)
{
	u32 i = 0;

	while (i < shown->count && strcasecmp(shown->event[i]->name, event->name))
		i++;
	if (i == shown->count && i != NOT_SHOWN)
		shown->event[shown->count++] = event;
	return i;
}

/*
 * Later layouts only add names at the end, so a counter keeps its index while a stream is
 * read. Old layouts do not pile up, as the module forgets them when the rings are cleared.
 */
static void find_shown(const struct kt_trace *trace, struct shown *shown)
{
	shown->count = 0;
	kt_vec_each(layout, &trace->layouts)
		for (u32 i = 0; i < layout->nr_counters; i++)
			find_or_add(shown, &layout->counters[i]);
	if (shown->count)
		return;
	/* The counters have not been started yet, so only the settings name them. */
	for (u32 i = 0; i < trace->config.nr_counters; i++)
		find_or_add(shown, &trace->config.counters[i]);
}

const char *kt_counter_name(const struct kt_trace *trace, unsigned int index)
{
	struct shown shown;

	find_shown(trace, &shown);
	return index < shown.count ? shown.event[index]->name : NULL;
}

int kt_counter_find(const struct kt_trace *trace, bool (*is)(const struct kt_perf_event *))
{
	struct shown shown;

	find_shown(trace, &shown);
	for (u32 i = 0; i < shown.count; i++)
		if (is(shown.event[i]))
			return i;
	return -1;
}

/* Maps the values of one layout to the trace's counters. */
struct slots {
	u32 layout_id;
	u32 count;
	u8 index[KT_MAX_COUNTERS];
	u8 subtract;		/* a bit for each */
};

struct readings {
	u32 info;
	u64 value[KT_MAX_COUNTERS];
};

struct kt_counters {
	struct slots slots;
	/* Only the pages of CPUs that have records are ever touched. */
	struct readings last[KT_MAX_CPUS];
};

struct kt_counters *kt_counters_new(void)
{
	return kt_zalloc(1, sizeof(struct kt_counters));
}

static void find_slots(struct slots *slots, const struct kt_trace *trace, u32 layout_id)
{
	const struct kt_layout *layout = kt_trace_layout(trace, layout_id);
	struct shown shown;

	*slots = (struct slots){ .layout_id = layout_id };
	slots->count = layout ? layout->nr_counters : 0;
	find_shown(trace, &shown);
	for (u32 i = 0; i < slots->count; i++) {
		slots->index[i] = find_or_add(&shown, &layout->counters[i]);
		slots->subtract |= !!(layout->counters[i].flags & KT_EVENT_SUBTRACT) << i;
	}
}

static void place(struct kt_counted *counted, const struct slots *slots, const u64 *value,
		  u32 info)
{
	for (u32 i = 0; i < slots->count; i++) {
		u32 at = slots->index[i];

		if (at == NOT_SHOWN)
			continue;
		if (!KT_PART_VALID(info, i)) {
			counted->known &= ~(1U << at);
		} else if (slots->subtract >> i & 1) {
			/*
			 * The two counters were read a moment apart, so the second may be
			 * larger.
			 */
			counted->value[at] -= KT_MIN(value[i], counted->value[at]);
		} else {
			counted->value[at] = value[i];
			counted->known |= 1U << at;
		}
	}
}

static const struct kt_part *find_part(const struct kt_row *row, const struct kt_trace *trace,
				       struct slots *slots, u8 type)
{
	const struct kt_part *part = row->parts[type];

	if (part && KT_PART_LAYOUT(part->info) != slots->layout_id)
		find_slots(slots, trace, KT_PART_LAYOUT(part->info));
	return part && part->count == slots->count ? part : NULL;
}

static void feed_deltas(struct kt_row *row, const struct kt_part *part,
			const struct slots *slots, struct readings *last)
{
	u32 both = KT_PART_LAYOUT(last->info) == slots->layout_id ? last->info & part->info : 0;
	u64 delta[KT_MAX_COUNTERS];

	for (u32 i = 0; i < slots->count; i++) {
		delta[i] = part->value[i] - last->value[i];
		/*
		 * A reading can go backwards if an NMI's record follows one that read its
		 * counters later.
		 */
		if (KT_PART_VALID(both, i) && part->value[i] < last->value[i])
			both &= ~(1U << i);
		else
			last->value[i] = part->value[i];
	}
	last->info = part->info;
	place(&row->counted, slots, delta, both);
}

void kt_counters_feed(struct kt_counters *counters, const struct kt_trace *trace,
		      struct kt_row *row)
{
	struct readings *last = &counters->last[row->cpu];
	struct slots *slots = &counters->slots;
	const struct kt_part *part;

	row->counted.known = 0;
	row->call_counted.known = 0;
	if (likely(!trace->layouts.n))
		return;

	part = find_part(row, trace, slots, KT_PART_COUNTERS);
	if (!part || row->lost_before)
		last->info = 0;
	if (part)
		feed_deltas(row, part, slots, last);
	part = find_part(row, trace, slots, KT_PART_CALL_COUNTERS);
	if (part)
		place(&row->call_counted, slots, part->value, part->info);
}
