/* SPDX-License-Identifier: GPL-2.0-only */
/* --root, --depth and --min-time, which the views that nest calls share. */
#ifndef KT_VIEWS_FOCUS_OPTIONS_H
#define KT_VIEWS_FOCUS_OPTIONS_H

#include "lib/rows/nest.h"
#include "lib/views/view.h"

/* What the options have asked for. */
extern struct kt_focus focus_options;

int focus_parse_root(const char *arg);
int focus_parse_depth(const char *arg);
int focus_parse_min_time(const char *arg);

#define ROOT_OPTION \
	{ "root", "FUNC", "only what lies within calls of FUNC", .parse = focus_parse_root }
#define DEPTH_OPTION \
	{ "depth", "N", "for --tree and the exports: at most N levels below the root", \
	  .parse = focus_parse_depth }
#define MIN_TIME_OPTION \
	{ "min-time", "T", "for the same: only calls that took T or more", \
	  .parse = focus_parse_min_time }

/* After the last row: fails, or prints a note, if the options left nothing to show. */
int focus_check(struct kt_report *report, const struct kt_nest *nest);

/* After the last row: fails if the trace has no returns, which @option needs. */
int need_returns(const struct kt_report *report, const char *option);

#endif
