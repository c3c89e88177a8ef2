/* SPDX-License-Identifier: GPL-2.0-only */
/* Gives points the probes that their entries ask for. */
#ifndef KTRACER_PROBES_H
#define KTRACER_PROBES_H

#include "point_update.h"

/* The probe of @point, which the module need not have been given yet, or NULL. */
const struct kt_probe *probes_find(const struct line *line, const struct kt_point *point);
/* Compiles them, and asks for the returns that they need. */
int probes_compile(struct line *line, struct kt_resolved *resolved);
/* Once the returns are planned: fails if a probe lacks one, or @before would have too many. */
int probes_check(struct line *line, struct planned_list *before, const struct point_update *update);
/* Writes the names of the values that the module has and the line adds, each with a comma. */
int probes_list_names(struct line *line, struct kt_out *out);

#endif
