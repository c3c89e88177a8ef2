// SPDX-License-Identifier: GPL-2.0-only
#include "sets.h"

#include <linux/perf_event.h>
#include <stdio.h>
#include <unistd.h>

#include "arch.h"

struct sets layout;

static struct kt_perf_event stand_in;

/*
 * An ordinary user may not count the TSC, or cycles in kernel mode. But task-clock
 * always covers both modes, and the TSC has a constant rate, so on x86-64 the column
 * is converted from task-clock.
 */
static int add_cycles_column(struct set *set)
{
	struct column *column = kt_vec_push(&set->columns);

	column->factor = arch_tsc_per_ns();
	strcpy(column->heading, column->factor ? "tsc" : "%tick");
	return kt_perf_event_parse(column->factor ? "task-clock:u" : "cycles", &column->event);
}

static void describe_column(const struct column *column)
{
	for (u32 term = 0; term < column->event.nr_terms; term++) {
		const struct kt_perf_event *event = &column->event.term[term];

		for (u32 code = 0; code < event->nr_codes; code++)
			debug("%s: type %u config 0x%llx%s%s (%s)", column->heading,
			      event->codes[code].type, event->codes[code].config,
			      event->flags & KT_EVENT_NO_USER ? "" : " user",
			      event->flags & KT_EVENT_NO_KERNEL ? "" : " sys", event->name);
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
	kt_vec_each(column, &set->columns)
		describe_column(column);
	return 0;
}

static int open_on_self(const struct slot *slot, int group_fd)
{
	struct perf_event_attr attr;

	kt_perf_event_attr(slot->event, slot->code, &attr);
	return kt_perf_event_open(&attr, 0, -1, group_fd);
}

/* The kernel refuses a group that the PMU of one @kind of core could never hold at once. */
static int try_together(const struct set *set, int kind)
{
	int *fds = kt_zalloc(set->end_slot - set->first_slot, sizeof(*fds));
	int nr = 0, err = 0;

	for (u32 i = set->first_slot; i < set->end_slot && !err; i++) {
		const struct slot *slot = &layout.slots.at[i];
		int fd;

		if (kt_perf_event_core_kind(slot->event, slot->code) != kind)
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

/* Clears the bit in @kinds of each kind of core that cannot count @event. Fails if none can. */
static int try_alone(const struct kt_perf_event *event, u32 *kinds)
{
	int err = -ENODEV;
	u32 able = 0;

	for (u32 code = 0; code < event->nr_codes; code++) {
		int kind = kt_perf_event_core_kind(event, code), fd;
		u32 bits = kind < 0 ? ~0U : 1U << kind;

		if (kind >= 0 && !(*kinds & bits))
			continue;
		fd = open_on_self(&(struct slot){ event, code }, -1);
		if (fd >= 0) {
			close(fd);
			able |= bits;
		} else if (fd == -ENOENT || fd == -EINVAL || fd == -EOPNOTSUPP) {
			err = fd;
		} else {
			return kt_perf_event_explain(event, fd);
		}
	}
	*kinds &= able;
	return able ? 0 : kt_perf_event_explain(event, err);
}

/* A difference of two events is counted only on the kinds of core that have both. */
static int add_column_slots(struct column *column)
{
	const struct kt_perf_event *terms = column->event.term;
	const struct kt_perf_event *end = terms + column->event.nr_terms;
	u32 kinds = kt_pmu_online_kinds();

	for (const struct kt_perf_event *event = terms; event < end; event++) {
		int err = try_alone(event, &kinds);

		if (err)
			return *column->heading == '%' ? kt_fail(-err, "-t: %s", kt_error()) : err;
		warn_if_always_zero(event);
	}

	column->first_slot = layout.slots.n;
	for (const struct kt_perf_event *event = terms; event < end; event++) {
		for (u32 code = 0; code < event->nr_codes; code++) {
			int kind = kt_perf_event_core_kind(event, code);

			if (kind < 0 || kinds & 1U << kind)
				*kt_vec_push(&layout.slots) = (struct slot){ event, code };
		}
		if (event == terms)
			column->slots_per_term = layout.slots.n - column->first_slot;
	}
	column->missing_kinds = kt_pmu_online_kinds() & ~kinds;
	return 0;
}

/*
 * A counter that is not running may be waiting for its turn on the PMU, or its
 * thread may be on a kind of core that lacks the event. Only the first is to be
 * scaled for, so a stand-in on each such kind measures the time spent there.
 */
static int add_set_slots(struct set *set)
{
	u32 missing_kinds = 0;
	int err = 0;

	set->first_slot = layout.slots.n;
	kt_vec_each(column, &set->columns) {
		err = add_column_slots(column);
		if (err)
			return err;
		missing_kinds |= column->missing_kinds;
	}
	for (u32 kind = 0; kind < KT_MAX_CORE_KINDS; kind++) {
		if (!(missing_kinds & 1U << kind))
			continue;
		set->stand_in_slot[kind] = layout.slots.n;
		*kt_vec_push(&layout.slots) = (struct slot){ &stand_in, kind };
	}
	set->end_slot = layout.slots.n;

	for (int kind = 0; !err && kind < KT_MAX_CORE_KINDS; kind++)
		err = try_together(set, kind);
	return err;
}

int sets_init(void)
{
	int err = 0;

	kt_perf_event_stand_in(&stand_in);
	kt_vec_each(spec, &options.specs)
		err = err ?: add_set(spec);
	kt_vec_each(set, &layout.sets)
		err = err ?: add_set_slots(set);
	return err;
}

u32 column_count(const struct set *set, const struct column *column,
		 const struct kt_counter_reading *readings, u64 *count)
{
	u32 nr = column->slots_per_term, flags;
	u64 elsewhere_ns = 0, less;

	for (u32 kind = 0; kind < KT_MAX_CORE_KINDS; kind++)
		if (column->missing_kinds & 1U << kind)
			elsewhere_ns += readings[set->stand_in_slot[kind]].running_ns;

	readings += column->first_slot;
	flags = kt_counter_total(readings, nr, elsewhere_ns, count);
	if (column->event.nr_terms > 1) {
		flags |= kt_counter_total(readings + nr, nr, elsewhere_ns, &less);
		*count -= KT_MIN(*count, less);
	}
	if (column->factor)
		*count = (u64)((double)*count * column->factor);
	return flags;
}
