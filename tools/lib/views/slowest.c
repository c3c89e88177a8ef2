// SPDX-License-Identifier: GPL-2.0-only
#include "lib/views/slowest.h"

#include <stdio.h>

#define NR_KEPT		3
#define VALUES_BYTES	320

enum { ABS_SEC, COMM, TID, RET, VALUES, FIRST_ARG, NR_FIELDS = FIRST_ARG + KT_NR_ARGS };

static const char * const field_names[NR_FIELDS] = {
	"AbsSec", "Comm", "TID", "Ret", "Values", "SymArg0", "SymArg1", "SymArg2", "SymArg3",
	"SymArg4", "SymArg5",
};

/* A filter may have removed the entry, so it is the return's only if the times agree. */
struct entry {
	u64 time;
	u64 arg[KT_NR_ARGS];
};

/* A group has NR_KEPT of these, the slowest first. One whose @ip is 0 is unused. */
struct slow_call {
	u64 ns, ip, entry_time, value;
	struct entry entry;
	u32 tid;
	char comm[KT_COMM_LEN];
	char values[VALUES_BYTES];	/* if the point has a probe, these replace the arguments */
};

struct slowest {
	struct kt_field fields[NR_FIELDS];
	struct entry entries[KT_CALL_SLOTS];
};

struct slowest *slowest_new(struct kt_names *names)
{
	struct slowest *slowest = kt_zalloc(1, sizeof(*slowest));

	for (int i = 0; i < NR_FIELDS; i++)
		kt_field_find(&slowest->fields[i], names, field_names[i]);
	return slowest;
}

void slowest_free(struct slowest *slowest)
{
	for (int i = 0; i < NR_FIELDS; i++)
		kt_field_free(&slowest->fields[i]);
	free(slowest);
}

void slowest_note_entry(struct slowest *slowest, const struct kt_row *row)
{
	struct entry *entry = &slowest->entries[row->call_slot];

	entry->time = row->event->time;
	memcpy(entry->arg, row->event->arg, sizeof(entry->arg));
}

static void keep_values(struct slow_call *call, struct kt_cell values)
{
	const int room = VALUES_BYTES - sizeof("...");

	if (kt_cell_is_text(values))
		snprintf(call->values, VALUES_BYTES, "%.*s%s", KT_MIN((int)values.bytes, room),
			 values.text, (int)values.bytes > room ? "..." : "");
}

void slowest_add(struct slowest *slowest, struct tally_group *group, const struct kt_row *row)
{
	struct tally_measures *measures = group->measures;
	const struct kt_event *event = row->event;
	struct slow_call *call;

	if (likely(row->ns < measures->slow_from_ns))
		return;
	measures->slowest = measures->slowest ?: kt_zalloc(NR_KEPT, sizeof(*call));
	call = &measures->slowest[NR_KEPT - 1];
	for (; call > measures->slowest && (!call[-1].ip || call[-1].ns < row->ns); call--)
		*call = call[-1];
	*call = (struct slow_call){
		row->ns, event->ip, event->ret.entry_time, event->ret.value,
		slowest->entries[row->call_slot], .tid = event->tid,
	};
	memcpy(call->comm, event->comm, sizeof(call->comm));
	keep_values(call, kt_field_get(&slowest->fields[VALUES], row));
	call = &measures->slowest[NR_KEPT - 1];
	measures->slow_from_ns = call->ip ? call->ns + 1 : 0;
}

static void put_call(struct kt_field *fields, const struct slow_call *call, struct kt_json *json)
{
	struct kt_event event = {
		.size = sizeof(event), .type = KT_EVENT_RETURN, .time = call->entry_time,
		.tid = call->tid, .ip = call->ip, .ret.value = call->value,
	};
	struct kt_row row = { .event = &event };

	memcpy(event.comm, call->comm, sizeof(event.comm));
	kt_json_open(json, NULL, '{');
	kt_json_uint(json, "ns", call->ns);
	kt_json_put(json, "at", kt_field_get(&fields[ABS_SEC], &row));
	kt_json_put(json, "comm", kt_field_get(&fields[COMM], &row));
	kt_json_put(json, "tid", kt_field_get(&fields[TID], &row));
	kt_json_put(json, "result", kt_field_get(&fields[RET], &row));

	event.type = KT_EVENT_ENTRY;
	memcpy(event.arg, call->entry.arg, sizeof(event.arg));
	kt_json_open(json, "args", '[');
	if (*call->values)
		kt_json_text(json, NULL, call->values);
	for (int i = FIRST_ARG; i < NR_FIELDS && !*call->values && call->entry.time == call->entry_time;
	     i++) {
		struct kt_cell arg = kt_field_get(&fields[i], &row);

		if (arg.kind != KT_CELL_UNKNOWN)
			kt_json_put(json, NULL, arg);
	}
	kt_json_close(json, ']');
	kt_json_close(json, '}');
}

void slowest_put_json(struct slowest *slowest, const struct tally_group *group,
		      struct kt_json *json)
{
	const struct slow_call *calls = group->measures->slowest;

	kt_json_open(json, "slowest", '[');
	for (int i = 0; calls && i < NR_KEPT && calls[i].ip; i++)
		put_call(slowest->fields, &calls[i], json);
	kt_json_close(json, ']');
}
