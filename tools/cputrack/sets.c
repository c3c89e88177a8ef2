// SPDX-License-Identifier: GPL-2.0-only
#include "sets.h"

#include <linux/perf_event.h>
#include <stdio.h>
#include <unistd.h>

#include "arch.h"

struct sets layout;

/*
 * The time stamp counter and the PMU's kernel mode are closed to ordinary users,
 * but task-clock always covers both modes, and the TSC has a constant rate.
 */
static int add_cycles_column(struct set *set)
{
	struct column *column = kt_vec_push(&set->columns);

	column->factor = arch_tsc_per_ns();
	strcpy(column->heading, column->factor ? "tsc" : "%tick");
	return kt_perf_event_parse(column->factor ? "task-clock:u" : "cycles", &column->event);
}

static void add_slots(struct column *column)
{
	column->first_slot = layout.slots.n;
	for (u32 term = 0; term < column->event.nr_terms; term++) {
		const struct kt_perf_event *event = &column->event.term[term];

		for (u32 code = 0; code < event->nr_codes; code++) {
			*kt_vec_push(&layout.slots) = (struct slot){ event, code };
			debug("%s: type %u config 0x%llx%s%s (%s)", column->heading,
			      event->codes[code].type, event->codes[code].config,
			      event->flags & KT_EVENT_NO_USER ? "" : " user",
			      event->flags & KT_EVENT_NO_KERNEL ? "" : " sys", event->name);
		}
	}
}

static int add_set(const struct spec *spec)
{
	struct set *set = kt_vec_push(&layout.sets);
	int err = options.cycles ? add_cycles_column(set) : 0;

	if (err)
		return err;
	set->text = spec->text;
	for (const struct pic *pic = spec->pics; pic < spec->pics + spec->nr_pics; pic++) {
		struct column *column = kt_vec_push(&set->columns);

		snprintf(column->heading, sizeof(column->heading), "pic%u", pic->number);
		column->event = pic->event;
	}
	set->first_slot = layout.slots.n;
	kt_vec_each(column, &set->columns)
		add_slots(column);
	set->end_slot = layout.slots.n;
	return 0;
}

static int open_on_self(const struct slot *slot, int group_fd)
{
	struct perf_event_attr attr;

	kt_perf_event_attr(slot->event, slot->code, &attr);
	return kt_perf_event_open(&attr, 0, -1, group_fd);
}

/* Whether @slot is sure to be on the same PMU as every other one for which this holds. */
static bool on_first_pmu(const struct slot *slot)
{
	bool hybrid = strchr(kt_pmu_core_names() ?: "", ',');

	return kt_perf_event_is_hardware(slot->event) && !slot->code &&
	       (!hybrid || slot->event->nr_codes > 1);
}

/* The kernel refuses a group that the PMU could never hold at once. */
static int try_together(const struct set *set)
{
	int *fds = kt_zalloc(set->end_slot - set->first_slot, sizeof(*fds));
	int nr = 0, err = 0;

	for (u32 i = set->first_slot; i < set->end_slot && !err; i++) {
		const struct slot *slot = &layout.slots.at[i];
		int fd;

		if (!on_first_pmu(slot))
			continue;
		fd = open_on_self(slot, nr ? fds[0] : -1);
		if (fd >= 0)
			fds[nr++] = fd;
		else if (fd == -EINVAL || fd == -ENOSPC)
			err = kt_fail(ENOSPC, "too many counters in '%.200s': only the first %d %s",
				      set->text, nr,
				      "hardware events fit at once; divide them among several -c");
		else
			err = kt_perf_event_explain(slot->event, fd);
	}
	while (nr--)
		close(fds[nr]);
	free(fds);
	return err;
}

static void warn_if_always_zero(const struct kt_perf_event *event)
{
	const struct kt_event_code *code = &event->codes[0];

	if (code->type == PERF_TYPE_SOFTWARE && event->flags & KT_EVENT_NO_KERNEL &&
	    (code->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
	     code->config == PERF_COUNT_SW_CGROUP_SWITCHES ||
	     code->config == PERF_COUNT_SW_CPU_MIGRATIONS))
		kt_warn("%s counts only in kernel mode, and will read 0: add the attribute sys",
			event->name);
}

static int try_alone(const struct column *column, const struct slot *slot)
{
	int fd = open_on_self(slot, -1), err;

	if (fd >= 0) {
		close(fd);
		warn_if_always_zero(slot->event);
		return 0;
	}
	err = kt_perf_event_explain(slot->event, fd);
	return *column->heading == '%' ? kt_fail(-err, "-t: %s", kt_error()) : err;
}

static int try_set(const struct set *set)
{
	const struct column *column = set->columns.at, *last = column + set->columns.n - 1;

	for (u32 i = set->first_slot; i < set->end_slot; i++) {
		int err;

		if (column < last && i == column[1].first_slot)
			column++;
		err = try_alone(column, &layout.slots.at[i]);
		if (err)
			return err;
	}
	return try_together(set);
}

int sets_init(void)
{
	int err = 0;

	kt_vec_each(spec, &options.specs)
		err = err ?: add_set(spec);
	kt_vec_each(set, &layout.sets)
		err = err ?: try_set(set);
	return err;
}

enum kt_count_quality column_count(const struct column *column, const struct kt_counter_reading *readings,
				   u64 *count)
{
	const struct kt_perf_event *term = column->event.term;
	enum kt_count_quality quality, other;
	u64 less;

	readings += column->first_slot;
	quality = kt_counter_scale(readings, term[0].nr_codes, count);
	if (column->event.nr_terms > 1) {
		other = kt_counter_scale(readings + term[0].nr_codes, term[1].nr_codes, &less);
		quality = KT_MAX(quality, other);
		*count -= KT_MIN(*count, less);
	}
	if (column->factor)
		*count = (u64)((double)*count * column->factor);
	return quality;
}
