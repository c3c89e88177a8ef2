// SPDX-License-Identifier: GPL-2.0-only
#include "lib/views/lock_tally.h"

#include <stdint.h>

#include "lib/columns/value.h"

/*
 * There is no limit to the locks inside objects. At this many, the half with the least
 * time are merged into one row.
 */
#define MAX_GROUPS	65536

static int heaviest_first(const void *left, const void *right)
{
	const struct lock_group *a = left, *b = right;

	return KT_CMP(b->holds.total_ns + b->waits.total_ns,
		      a->holds.total_ns + a->waits.total_ns) ?:
	       KT_CMP(b->taken, a->taken) ?: KT_CMP(a->name.address, b->name.address);
}

static void merge_times(struct lock_times *sum, const struct lock_times *part)
{
	if (part->count && (!sum->count || part->max_ns > sum->max_ns)) {
		sum->max_ns = part->max_ns;
		sum->max_with = part->max_with;
		sum->max_zseq = part->max_zseq;
	}
	sum->count += part->count;
	sum->total_ns += part->total_ns;
}

static void merge(struct lock_group *sum, const struct lock_group *part)
{
	sum->taken += part->taken;
	sum->kinds |= part->kinds;
	sum->modes |= part->modes;
	merge_times(&sum->holds, &part->holds);
	merge_times(&sum->waits, &part->waits);
}

static void sort(struct lock_grouping *grouping, size_t keep)
{
	kt_vec_sort(&grouping->groups, heaviest_first);
	while (grouping->groups.n > keep)
		merge(&grouping->others, &grouping->groups.at[--grouping->groups.n]);
	kt_map_free(&grouping->ids);
	kt_vec_each(group, &grouping->groups)
		kt_map_insert(&grouping->ids, group->name.address, (uintptr_t)group->name.symbol);
}

static u32 find(const struct lock_grouping *grouping, const struct lock_name *name)
{
	return kt_map_find(&grouping->ids, name->address, (uintptr_t)name->symbol);
}

static void add(struct lock_grouping *grouping, struct lock_name name, struct lock_name with,
		struct lock_group *part)
{
	u32 id = find(grouping, &name);

	if (id == KT_MAP_NONE) {
		if (grouping->groups.n == MAX_GROUPS)
			sort(grouping, MAX_GROUPS / 2);
		id = kt_map_insert(&grouping->ids, name.address, (uintptr_t)name.symbol);
		kt_vec_push(&grouping->groups)->name = name;
	}
	/* Only some of those who ask for a lock show what it is a member of. */
	if (name.member)
		grouping->groups.at[id].name = name;
	part->holds.max_with = with;
	part->waits.max_with = with;
	merge(&grouping->groups.at[id], part);
}

static struct lock_name name_lock(struct kt_names *names, const struct kt_row *row)
{
	const struct kt_lock_wait *wait = row->lock_wait;
	u64 address = wait ? wait->address : row->event->lock.address;
	const struct kt_place *place = kt_names_data(names, address, row->event->time);

	return (struct lock_name){
		place ? place->symbol : NULL, address,
		wait ? wait->member : NULL, wait ? wait->member_offset : 0,
	};
}

static struct lock_name name_caller(struct kt_names *names, u64 address, u64 time)
{
	const struct kt_symbol *symbol;

	symbol = kt_names_place(names, address, KT_PLACE_RETURN, time)->symbol;
	return (struct lock_name){ .symbol = symbol, .address = symbol ? symbol->address : address };
}

static struct lock_times one_time(struct kt_rows *rows, const struct kt_row *row, u64 cycles)
{
	u64 ns = kt_trace_span_ns(rows->trace, cycles);

	return (struct lock_times){ .count = 1, .total_ns = ns, .max_ns = ns, .max_zseq = row->zseq };
}

static u32 kind_bit(enum kt_lock_kind kind)
{
	return kind ? 1U << kind : 0;
}

static void add_both(struct lock_tally *tally, struct kt_rows *rows, const struct kt_row *row,
		     u64 caller_address, struct lock_group *part)
{
	struct lock_name caller = name_caller(&rows->names, caller_address, row->event->time);
	struct lock_name lock = name_lock(&rows->names, row);

	if (!row->lock_wait)
		lock.member = kt_lock_code_member(&tally->code,
						  kt_lock_code_find(&tally->code, caller.symbol),
						  lock.address);
	add(&tally->locks, lock, caller, part);
	add(&tally->callers, caller, lock, part);
}

/*
 * An unlock record says when and where its lock was taken, so a filter or a loss cannot
 * pair it with the wrong lock record.
 */
static void add_hold(struct lock_tally *tally, struct kt_rows *rows, const struct kt_row *row)
{
	const struct kt_event *event = row->event;
	const struct kt_lock_function *function;
	struct lock_group part = {};
	u64 cycles;

	tally->has_holds = true;
	function = kt_lock_code_find(&tally->code, kt_names_function(&rows->names, event)->symbol);
	part.kinds = function ? kind_bit(function->kind) : 0;
	if (event->type == KT_EVENT_LOCK) {
		part.taken = 1;
		add_both(tally, rows, row, event->caller, &part);
	} else if (kt_row_hold(row, &cycles)) {
		part.holds = one_time(rows, row, cycles);
		add_both(tally, rows, row, event->lock.taken_caller, &part);
	} else {
		tally->unmatched++;
	}
}

static void add_wait(struct lock_tally *tally, struct kt_rows *rows, const struct kt_row *row)
{
	const struct kt_lock_wait *wait = row->lock_wait;
	struct lock_group part = { .kinds = kind_bit(wait->kind), .modes = wait->mode };
	u64 cycles;

	tally->has_waits = true;
	if (wait->inner)
		return;
	if (row->event->type == KT_EVENT_WAIT) {
		tally->begun++;
	} else if (kt_row_lock_waited(row, &cycles)) {
		tally->ended++;
		tally->given_up += !!row->event->wait.error;
		part.waits = one_time(rows, row, cycles);
		add_both(tally, rows, row, row->event->caller, &part);
	} else {
		tally->untimed++;
	}
}

void lock_tally_add(struct lock_tally *tally, struct kt_rows *rows, const struct kt_row *row)
{
	if (kt_event_is_lock(row->event))
		add_hold(tally, rows, row);
	else if (kt_event_is_lock_wait(row->event))
		add_wait(tally, rows, row);
}

static void use_best_name(const struct lock_tally *tally, struct lock_name *lock)
{
	u32 id = find(&tally->locks, lock);

	if (id != KT_MAP_NONE)
		*lock = tally->locks.groups.at[id].name;
}

void lock_tally_finish(struct lock_tally *tally)
{
	sort(&tally->locks, MAX_GROUPS);
	sort(&tally->callers, MAX_GROUPS);
	kt_vec_each(caller, &tally->callers.groups) {
		use_best_name(tally, &caller->holds.max_with);
		use_best_name(tally, &caller->waits.max_with);
	}
}

void lock_tally_free(struct lock_tally *tally)
{
	kt_map_free(&tally->locks.ids);
	kt_map_free(&tally->callers.ids);
	free(tally->locks.groups.at);
	free(tally->callers.groups.at);
	kt_lock_code_free(&tally->code);
}

struct kt_cell lock_name_cell(struct kt_out *text, struct lock_name name)
{
	if (!name.address)
		return kt_cell_unknown();
	kt_out_reset(text);
	if (name.member && !name.symbol)
		kt_out_member(text, name.member, name.member_offset);
	else
		kt_out_address(text, name.symbol, name.address);
	return kt_cell_text(kt_out_string(text));
}

struct kt_cell lock_group_kind(const struct lock_group *group)
{
	if (!group->kinds)
		return kt_cell_unknown();
	if (group->kinds & (group->kinds - 1))
		return kt_cell_literal("mixed");
	return kt_cell_text(kt_lock_kind_name(__builtin_ctz(group->kinds)));
}

struct kt_cell lock_group_mode(const struct lock_group *group)
{
	if (group->modes == (KT_WAITF_READ | KT_WAITF_WRITE))
		return kt_cell_literal("both");
	if (!group->modes)
		return kt_cell_unknown();
	return kt_cell_text(group->modes & KT_WAITF_READ ? "read" : "write");
}
