/* SPDX-License-Identifier: GPL-2.0-only */
/* The names of addresses and tasks, cached as cells that are ready to print. */
#ifndef KT_ROWS_NAMES_H
#define KT_ROWS_NAMES_H

#include "lib/base/map.h"
#include "lib/out/cell.h"
#include "lib/trace/event.h"

#define KT_PLACE_BITS	15

enum kt_place_kind {
	KT_PLACE_EXACT,
	KT_PLACE_POINT,		/* a hook: named by the alias that its point was listed under */
	KT_PLACE_RETURN,	/* a call may be the last instruction of its function */
};

struct kt_place {
	u64 address;
	u64 tag;			/* the cache's epoch, and the kind */
	const struct kt_symbol *symbol;	/* or NULL */
	struct kt_cell name;		/* lasts as long as the trace; the address if no symbol */
	struct kt_signature signature;	/* see kt_names_signature() */
	bool has_signature;
	u8 entry_code;			/* enum kt_entry_code */
	bool ends_task;			/* see kt_symbol_ends_task() */
};

/* Set @trace and zero the rest. */
struct kt_names {
	struct kt_trace *trace;
	/* An epoch is a stretch of time in which no module came or went. */
	u64 epoch, epoch_start, epoch_length;
	u64 symtab_version;
	size_t nr_points, nr_type_sets;
	u64 lowest_address;		/* of any symbol */
	struct kt_place *places;
	struct kt_map comm_ids;
	KT_VEC(struct kt_cell) comms;
};

void kt_names_free(struct kt_names *names);

void kt_names_new_epoch(struct kt_names *names, u64 time);
void kt_names_fill(struct kt_names *names, struct kt_place *place, enum kt_place_kind kind,
		   u64 time);

static inline void kt_names_refresh(struct kt_names *names, u64 time)
{
	if (unlikely(time - names->epoch_start >= names->epoch_length ||
		     names->symtab_version != names->trace->symtab.version ||
		     names->nr_points != names->trace->points.n ||
		     names->nr_type_sets != names->trace->types.sets.n))
		kt_names_new_epoch(names, time);
}

/* What lay at @address at @time. Valid until the next call; fastest if times come in order. */
static inline const struct kt_place *kt_names_place(struct kt_names *names, u64 address,
						    enum kt_place_kind kind, u64 time)
{
	struct kt_place *place;

	kt_names_refresh(names, time);
	place = &names->places[(address + kind) * 0x9e3779b97f4a7c15ULL >> (64 - KT_PLACE_BITS)];
	if (unlikely(place->address != address || place->tag != (names->epoch << 2 | kind))) {
		place->address = address;
		place->tag = names->epoch << 2 | kind;
		kt_names_fill(names, place, kind, time);
	}
	return place;
}

static inline const struct kt_place *kt_names_function(struct kt_names *names,
						       const struct kt_event *event)
{
	return kt_names_place(names, event->ip,
			      event->type == KT_EVENT_SAMPLE ? KT_PLACE_EXACT : KT_PLACE_POINT,
			      event->time);
}

static inline const struct kt_place *kt_names_caller(struct kt_names *names,
						     const struct kt_event *event)
{
	return kt_names_place(names, event->caller, KT_PLACE_RETURN, event->time);
}

/*
 * Returns NULL if no symbol holds @address. Heap addresses bypass the cache, which they
 * would crowd.
 */
static inline const struct kt_place *kt_names_data(struct kt_names *names, u64 address, u64 time)
{
	const struct kt_place *place;

	kt_names_refresh(names, time);
	if (address < names->lowest_address)
		return NULL;
	place = kt_names_place(names, address, KT_PLACE_EXACT, time);
	return place->symbol ? place : NULL;
}

/* The prototype of an event's function or tracepoint. Valid as long as the trace. */
static inline struct kt_signature kt_names_signature(struct kt_names *names,
						     const struct kt_event *event)
{
	struct kt_place *place = (struct kt_place *)kt_names_function(names, event);

	if (unlikely(!place->has_signature)) {
		u32 offset = event->type == KT_EVENT_TRACEPOINT ? KT_EVENT_OFFSET : 0;

		place->has_signature = true;
		place->signature = place->symbol ? kt_types_find_at(names->trace, place->symbol, offset) :
						   (struct kt_signature){};
	}
	return place->signature;
}

/* A record's ->comm. The text lasts as long as @names, and equal names share it. */
struct kt_cell kt_names_comm(struct kt_names *names, const char comm[KT_COMM_LEN]);

#endif
