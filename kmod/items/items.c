// SPDX-License-Identifier: GPL-2.0-only
#include "items/call_counters.h"
#include "items/globals.h"
#include "items/held_locks.h"
#include "items/items.h"

static void update_gates(struct kt_session *session, const struct kt_items *items)
{
	WRITE_ONCE(session->has_values, items->globals || items->counters);
	kt_gates_update(session);
}

void kt_items_set_globals(struct kt_session *session, struct kt_items *items,
			  struct kt_globals *globals)
{
	struct kt_globals *old = items->globals;

	/* Partner: the trace path's dependent loads. */
	smp_store_release(&items->globals, globals);
	update_gates(session, items);
	if (old)
		kt_gates_drain(session);
	kt_globals_free(old);
}

int kt_items_start_counters(struct kt_session *session, struct kt_items *items,
			    struct kt_counters *counters)
{
	int err = kt_call_counts_follow(counters);

	if (err) {
		kt_counters_free(counters);
		return err;
	}
	/* Partner: the trace path's dependent loads. */
	smp_store_release(&items->counters, counters);
	update_gates(session, items);
	return 0;
}

void kt_items_stop_counters(struct kt_session *session, struct kt_items *items)
{
	struct kt_counters *counters = items->counters;

	WRITE_ONCE(items->counters, NULL);
	update_gates(session, items);
	kt_gates_drain(session);
	kt_call_counts_unfollow(counters);
	kt_counters_free(counters);
}

void kt_items_set_locks(struct kt_session *session, bool on)
{
	/* The hooks before the setting. Partner: update_gate(). */
	smp_store_release(&session->on_every_task, on ? kt_held_locks_reset : NULL);
	kt_gates_update(session);
}
