/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the tracepoints that an entry matches. Each is known by its iterator function. */
#ifndef KT_LIST_TRACEPOINTS_H
#define KT_LIST_TRACEPOINTS_H

#include "lib/list/select.h"

/* As kt_select(). The entry's module is taken for a system, and so is a name that fits nothing. */
void kt_select_tracepoints(struct kt_selector *selector, const struct kt_entry *entry);
/* Why that found none, from malloc(). */
char *kt_explain_no_tracepoint(struct kt_selector *selector, const struct kt_entry *entry);

#endif
