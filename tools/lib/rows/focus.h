/* SPDX-License-Identifier: GPL-2.0-only */
/* For nest.c: which of a track's frames its view is shown, and within which others. */
#ifndef KT_ROWS_FOCUS_H
#define KT_ROWS_FOCUS_H

#include "lib/rows/nest.h"

#define kt_nest_notify(nest, op, ...) ({ if ((nest)->ops->op) (nest)->ops->op(nest, __VA_ARGS__); })

/* The top frame is new. Returns whether it has been shown. */
bool kt_focus_enter(struct kt_nest *nest, struct kt_track *track);
/* The top frame is about to go. @row is its return, or NULL. Returns whether it was shown. */
bool kt_focus_leave(struct kt_nest *nest, struct kt_track *track, const struct kt_row *row);
/* Whether to show the interval that a switch in ends. If so, *@host has been shown, or is NULL. */
bool kt_focus_wants_pause(struct kt_nest *nest, struct kt_track *track, const struct kt_row *row,
			  struct kt_call **host);
/* Whether to show @row, which neither begins nor ends a frame. */
bool kt_focus_wants(struct kt_nest *nest, const struct kt_track *track,
		    const struct kt_row *row);

#endif
