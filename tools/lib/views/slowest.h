/* SPDX-License-Identifier: GPL-2.0-only */
/* For the HTML page: each function's slowest calls, with their arguments and results. */
#ifndef KT_VIEWS_SLOWEST_H
#define KT_VIEWS_SLOWEST_H

#include "lib/out/json.h"
#include "lib/views/tally.h"

struct slowest *slowest_new(struct kt_names *names);
void slowest_free(struct slowest *slowest);

/* @row is an entry whose return is traced. */
void slowest_note_entry(struct slowest *slowest, const struct kt_row *row);
/* @row is a timed return that has been added to @group. */
void slowest_add(struct slowest *slowest, struct tally_group *group, const struct kt_row *row);

/* Gives the array "slowest", as page/data.js describes it. */
void slowest_put_json(struct slowest *slowest, const struct tally_group *group,
		      struct kt_json *json);

#endif
