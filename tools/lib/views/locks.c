// SPDX-License-Identifier: GPL-2.0-only
/* --locks: acquisitions and hold times, by lock and by the function that took it. */
#include <stdint.h>

#include "lib/columns/value.h"
#include "lib/out/number.h"
#include "lib/views/views.h"

#define DEFAULT_LIMIT	20
/*
 * There is no limit to the locks inside objects. At this many, the half with the least
 * hold time are merged into one row.
 */
#define MAX_GROUPS	65536

static u64 limit = DEFAULT_LIMIT;

/* A lock or a function. */
struct name {
	const struct kt_symbol *symbol;	/* or NULL */
	u64 address;			/* 0: unknown */
};

struct group {
	struct name name;
	u64 taken, holds;
	u64 total_ns, max_ns;
	/* Of the longest hold: its caller or its lock, and where it ended. */
	struct name max_with;
	u64 max_zseq;
};

struct grouping {
	const char *by, *heading, *with_heading;
	struct kt_map ids;
	KT_VEC(struct group) groups;
	struct group others;
};

struct tally {
	struct grouping locks, callers;
	u64 unmatched;		/* unlocks whose lock record is missing */
};

static int heaviest_first(const void *left, const void *right)
{
	const struct group *a = left, *b = right;

	return KT_CMP(b->total_ns, a->total_ns) ?: KT_CMP(b->taken, a->taken) ?:
	       KT_CMP(a->name.address, b->name.address);
}

static void merge(struct group *sum, const struct group *part)
{
	if (part->holds && (!sum->holds || part->max_ns > sum->max_ns)) {
		sum->max_ns = part->max_ns;
		sum->max_with = part->max_with;
		sum->max_zseq = part->max_zseq;
	}
	sum->taken += part->taken;
	sum->holds += part->holds;
	sum->total_ns += part->total_ns;
}

static void make_room(struct grouping *grouping)
{
	kt_vec_sort(&grouping->groups, heaviest_first);
	while (grouping->groups.n > MAX_GROUPS / 2)
		merge(&grouping->others, &grouping->groups.at[--grouping->groups.n]);
	kt_map_free(&grouping->ids);
	kt_vec_each(group, &grouping->groups)
		kt_map_insert(&grouping->ids, group->name.address, (uintptr_t)group->name.symbol);
}

static void add(struct grouping *grouping, struct name name, const struct group *part)
{
	u32 id = kt_map_find(&grouping->ids, name.address, (uintptr_t)name.symbol);

	if (id == KT_MAP_NONE) {
		if (grouping->groups.n == MAX_GROUPS)
			make_room(grouping);
		id = kt_map_insert(&grouping->ids, name.address, (uintptr_t)name.symbol);
		kt_vec_push(&grouping->groups)->name = name;
	}
	merge(&grouping->groups.at[id], part);
}

static struct name name_lock(struct kt_names *names, const struct kt_event *event)
{
	const struct kt_place *place = kt_names_data(names, event->lock.address, event->time);

	return (struct name){ place ? place->symbol : NULL, event->lock.address };
}

static struct name name_caller(struct kt_names *names, u64 address, u64 time)
{
	const struct kt_symbol *symbol;

	symbol = kt_names_place(names, address, KT_PLACE_RETURN, time)->symbol;
	return (struct name){ symbol, symbol ? symbol->address : address };
}

/*
 * An unlock record says when and where its lock was taken, so a filter or a loss cannot
 * pair it with the wrong lock record.
 */
static void count(struct tally *tally, struct kt_rows *rows, const struct kt_row *row)
{
	const struct kt_event *event = row->event;
	struct name lock = name_lock(&rows->names, event), caller;
	struct group part = { .max_zseq = row->zseq };
	u64 cycles;

	if (event->type == KT_EVENT_LOCK) {
		caller = name_caller(&rows->names, event->caller, event->time);
		part.taken = 1;
	} else if (kt_event_hold(event, &cycles)) {
		caller = name_caller(&rows->names, event->lock.taken_caller, event->time);
		part.holds = 1;
		part.total_ns = kt_trace_span_ns(rows->trace, cycles);
		part.max_ns = part.total_ns;
	} else {
		tally->unmatched++;
		return;
	}
	part.max_with = caller;
	add(&tally->locks, lock, &part);
	part.max_with = lock;
	add(&tally->callers, caller, &part);
}

static struct kt_cell spell(struct kt_out *text, struct name name)
{
	if (!name.address)
		return kt_cell_unknown();
	kt_out_reset(text);
	kt_out_address(text, name.symbol, name.address);
	return kt_cell_text(kt_out_string(text));
}

static struct kt_cell time_cell(char *room, bool known, u64 ns)
{
	if (!known)
		return kt_cell_unknown();
	return room ? kt_cell_text(kt_format_ns(room, ns)) : kt_cell_uint(ns);
}

/* Text has a table for each grouping, and so leaves out the first column. */
static void print_group(struct kt_table *table, bool text, const struct grouping *grouping,
			const struct group *group)
{
	struct kt_out name = {}, with = {};
	char room[3][KT_NUMBER_ROOM];
	struct kt_cell cells[] = {
		kt_cell_text(grouping->by),
		group == &grouping->others ? kt_cell_text("(others)") : spell(&name, group->name),
		kt_cell_uint(group->taken),
		kt_cell_uint(group->holds),
		time_cell(text ? room[0] : NULL, group->holds, group->total_ns),
		time_cell(text ? room[1] : NULL, group->holds,
			  group->total_ns / (group->holds ?: 1)),
		time_cell(text ? room[2] : NULL, group->holds, group->max_ns),
		group->holds ? kt_cell_uint(group->max_zseq) : kt_cell_unknown(),
		spell(&with, group->max_with),
	};

	kt_table_row(table, cells + text);
	kt_out_close(&name);
	kt_out_close(&with);
}

static void print_grouping(struct kt_report *report, struct kt_table *shared,
			   struct grouping *grouping)
{
	const struct kt_heading headings[] = {
		{ grouping->heading, -1 }, { "Taken", 1 }, { "Holds", 1 }, { "Total", 1 },
		{ "Mean", 1 }, { "Max", 1 }, { "MaxZSeq", 1 }, { grouping->with_heading, -1 },
	};
	bool merged = grouping->others.taken || grouping->others.holds;
	struct kt_table *table = shared;

	if (!shared) {
		kt_report_note(report, "%s", "");
		kt_report_note(report, "By %s, longest total first:", grouping->by);
		table = kt_table_begin(report->out, KT_TABLE_TEXT, headings, ARRAY_SIZE(headings),
				       KT_TABLE_FIT);
	}
	kt_vec_sort(&grouping->groups, heaviest_first);
	for (size_t i = 0; i < grouping->groups.n && i < limit; i++)
		print_group(table, !shared, grouping, &grouping->groups.at[i]);
	if (merged)
		print_group(table, !shared, grouping, &grouping->others);
	if (!shared)
		kt_table_end(table);

	if (grouping->groups.n > limit)
		kt_report_note(report, "%s more by %s; --locks=all shows them",
			       kt_human_count(grouping->groups.n - limit), grouping->by);
	if (merged)
		kt_report_note(report, "Too many %ss: %s", grouping->by,
			       "the lightest went into (others), and other rows may lack a part");
}

static void print(struct kt_report *report, struct tally *tally)
{
	static const struct kt_heading headings[] = {
		{ "By", 0 }, { "Name", 0 }, { "Taken", 0 }, { "Holds", 0 }, { "TotalNSec", 0 },
		{ "MeanNSec", 0 }, { "MaxNSec", 0 }, { "MaxZSeq", 0 }, { "MaxWith", 0 },
	};
	struct kt_table *table = NULL;

	if (report->table_format == KT_TABLE_TEXT)
		kt_report_note(report, "Counts are of kept records. %s",
			       "Hold times include waiting for the lock, and tracing.");
	else
		table = kt_table_begin(report->out, report->table_format, headings,
				       ARRAY_SIZE(headings), 0);
	if (tally->unmatched)
		kt_report_note(report, "Left out: %s release%s whose taking was not seen",
			       kt_human_count(tally->unmatched), kt_plural(tally->unmatched));
	print_grouping(report, table, &tally->locks);
	print_grouping(report, table, &tally->callers);
	kt_table_end(table);
}

static void grouping_free(struct grouping *grouping)
{
	kt_map_free(&grouping->ids);
	free(grouping->groups.at);
}

static int run(struct kt_report *report)
{
	struct tally tally = {
		.locks = { .by = "lock", .heading = "Lock", .with_heading = "MaxCaller" },
		.callers = { .by = "caller", .heading = "Caller", .with_heading = "MaxLock" },
	};
	struct kt_rows *rows = report->rows;
	const struct kt_row *row;
	int err;

	while ((err = kt_rows_next(rows, &row)) > 0)
		if (kt_event_is_lock(row->event))
			count(&tally, rows, row);
	if (!err && !tally.locks.groups.n && !rows->trace->config.locks)
		err = kt_fail(ENODATA, "there are no lock records: %s",
			      kt_locks_obstacle(&rows->trace->info) ?: "use ktracer --locks");
	if (!err) {
		kt_report_begin(report);
		print(report, &tally);
		err = kt_report_end(report);
	}
	grouping_free(&tally.locks);
	grouping_free(&tally.callers);
	return err;
}

static int parse_locks(const char *arg)
{
	return kt_option_parse_limit("locks", arg, &limit);
}

static const struct kt_option locks_options[] = {
	{ "locks", "N", "the N locks and callers with most time held (20; or all)",
	  .parse = parse_locks, .flags = KT_OPT_SELECTS | KT_OPT_OPTIONAL_ARG },
	{}
};

const struct kt_view kt_locks_view = {
	.options = locks_options,
	.formats = KT_TABLE_FORMATS,
	.run = run,
};
