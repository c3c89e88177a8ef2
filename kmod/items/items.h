/* SPDX-License-Identifier: GPL-2.0-only */
/* The items that a session adds to each of its records. */
#ifndef KT_ITEMS_H
#define KT_ITEMS_H

#include "core/gate.h"

/* Each member is NULL unless it is in use. */
struct kt_items {
	struct kt_globals *globals;
	struct kt_counters *counters;
};

/* Puts @globals, which may be NULL, to use, and frees those that were in use. */
void kt_items_set_globals(struct kt_session *session, struct kt_items *items,
			  struct kt_globals *globals);

/* Takes over @counters, even if it fails. Stopping frees them. */
int kt_items_start_counters(struct kt_session *session, struct kt_items *items,
			    struct kt_counters *counters);
void kt_items_stop_counters(struct kt_session *session, struct kt_items *items);

/* The lock functions must be hooked whenever the session records with this on. */
void kt_items_set_locks(struct kt_session *session, bool on);

#endif
