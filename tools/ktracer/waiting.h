/* SPDX-License-Identifier: GPL-2.0-only */
/* The entries of the function list that wait for their modules. */
#ifndef KTRACER_WAITING_H
#define KTRACER_WAITING_H

#include "lib/list/waiting.h"
#include "lib/out/json.h"
#include "line.h"

/* waiting.c */

/* Replaces what @list holds by the module's entries. */
int waiting_read(struct line *line, struct kt_waiting_list *list);
/* Makes in @list the change that waiting_send() makes in the module. */
void waiting_apply(struct kt_waiting_list *list, const struct point_update *update);
/* Call it before the update's points are sent. */
int waiting_send(struct line *line, const struct point_update *update);
/* Goes back to entries that waiting_read() gave. Their returns will take kretprobes. */
int waiting_restore(struct line *line, struct kt_waiting_list *list);

/* waiting_resolve.c */

/*
 * These fill @update->waiting, and take the entries that they have used out of
 * @resolved->skips. @err is the outcome of resolving, and they return the new outcome.
 */
int waiting_resolve_addition(struct line *line, struct point_update *update,
			     struct kt_resolved *resolved, int err);
int waiting_resolve_removal(const struct kt_waiting_list *before, struct point_update *update,
			    struct kt_resolved *resolved, int err);

/* print_waiting.c */

/* A copy without the entries whose modules are loaded, as their points stand for those. */
struct kt_waiting_list waiting_unloaded(const struct kt_waiting_list *list);
/* As lines of a function list, in which each root has @root_ending too, or as JSON objects. */
void waiting_print_text(struct kt_out *out, const struct kt_waiting_list *list,
			const char *root_ending);
void waiting_print_json(struct kt_json *json, const struct kt_waiting_list *list);
/* For -t, as text and as keys of its JSON. */
void waiting_describe(struct kt_out *text, const struct kt_waiting_list *list);
void waiting_print_status(struct kt_json *json, const struct kt_waiting_list *list,
			  const struct kt_reload_losses *losses);

#endif
