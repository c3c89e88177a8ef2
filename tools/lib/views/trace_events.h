/* SPDX-License-Identifier: GPL-2.0-only */
/* The pieces of trace-event JSON, for the Perfetto export. */
#ifndef KT_VIEWS_TRACE_EVENTS_H
#define KT_VIEWS_TRACE_EVENTS_H

#include "lib/out/json.h"
#include "lib/trace/event.h"

/*
 * Each CPU is shown as a process, with threads for its idle task and its interrupts.
 * Their made-up ids start here, above any real one.
 */
#define CPU_ID_BASE	10000000

static inline u32 cpu_pid(u32 cpu)
{
	return CPU_ID_BASE + cpu * KT_NR_LEVELS;
}

/* Starts a trace event, to which the caller may add members before it calls end(). */
static inline void begin_for(struct kt_json *json, char phase, u32 pid, u32 tid, u64 ns,
			     struct kt_cell name)
{
	/* The compiler can follow the commas of a local copy, which makes the export faster. */
	struct kt_json event = *json;

	kt_json_new_line(&event);
	kt_json_open(&event, NULL, '{');
	kt_json_put(&event, "ph", kt_cell_plain(&phase, 1));
	kt_json_uint(&event, "pid", pid);
	kt_json_uint(&event, "tid", tid);
	kt_json_put(&event, "ts", kt_cell_fixed(ns, 3));
	kt_json_put(&event, "name", name.kind == KT_CELL_UNKNOWN ? kt_cell_literal("-") : name);
	*json = event;
}

static inline void end(struct kt_json *json)
{
	kt_json_close(json, '}');
}

static inline void end_with_argument(struct kt_json *json, const char *key, struct kt_cell value)
{
	kt_json_open(json, "args", '{');
	kt_json_put(json, key, value);
	kt_json_close(json, '}');
	end(json);
}

#endif
