/* SPDX-License-Identifier: GPL-2.0-only */
/* Helpers for the views that work on functions and their calls. */
#ifndef KT_VIEWS_FUNCTION_H
#define KT_VIEWS_FUNCTION_H

#include "lib/rows/row.h"
#include "lib/sym/names.h"

/*
 * Whether @wanted, which is NAME or MODULE:NAME, means this function or the one that it is
 * a clone of.
 */
static inline bool function_is(const char *wanted, const char *module, const char *name)
{
	const char *colon = strchr(wanted, ':');
	size_t length;

	if (colon) {
		length = colon - wanted;
		if (!module || strncmp(wanted, module, length) || module[length])
			return false;
		wanted = colon + 1;
	}
	length = strlen(wanted);
	return !strncmp(wanted, name, length) &&
	       (!name[length] || (name[length] == '.' && kt_is_clone_suffix(name + length)));
}

/* The duration of a call, if @row is a return whose entry was seen. Only those count in totals. */
static inline bool paired_duration(const struct kt_trace *trace, const struct kt_row *row, u64 *ns)
{
	u64 cycles;

	if (!row->paired || !kt_event_duration(row->event, &cycles))
		return false;
	*ns = kt_trace_span_ns(trace, cycles);
	return true;
}

#endif
