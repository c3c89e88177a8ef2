/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A view turns rows into output. To add one to ktracedump, write a file that
 * defines a struct kt_view, and give it a line in views.c.
 */
#ifndef KT_VIEWS_VIEW_H
#define KT_VIEWS_VIEW_H

#include "lib/out/table.h"
#include "lib/query/query.h"

struct kt_report {
	struct kt_rows *rows;
	struct kt_out *out;
	const char *path;			/* of the trace; NULL for the live rings */
	bool dry_run;				/* the trace is an empty stand-in */
	const char *format;			/* one of the view's */
	enum kt_table_format table_format;	/* text, if @format is not a table's */
	bool tags;				/* text lines start with a letter, for awk */

	/* Private. */
	bool totals_shown;
	size_t layouts_shown;
};

/*
 * Most views start and end with these. In text they print the header, and the
 * totals as soon as those are final; otherwise, losses and warnings on stderr.
 */
void kt_report_begin(struct kt_report *report);
int kt_report_end(struct kt_report *report);

/* A remark: in text a comment line, otherwise a line on stderr. Arguments may be untrusted. */
__printf(2, 3) void kt_report_note(struct kt_report *report, const char *fmt, ...);
/* Records and losses for each CPU, as a table. */
void kt_report_cpus(struct kt_report *report, struct kt_out *out);

#define KT_OPT_SELECTS		(1 << 0)	/* asks for its view */
#define KT_OPT_OPTIONAL_ARG	(1 << 1)

/* Views may share an option's name, if they agree on its argument; each then hears of it. */
struct kt_option {
	const char *name;	/* without dashes; a single letter makes a short option */
	const char *arg;	/* for --help; NULL if it takes none */
	const char *help;
	int (*parse)(const char *arg);	/* optional */
	unsigned int flags;	/* KT_OPT_* */
};

/* Reads a number from 1 up, or "all". */
bool kt_parse_limit(const char *text, u64 *limit);
/* Reads the N of --@name[=N]. Without @arg, *@limit stays as it is. */
int kt_option_parse_limit(const char *name, const char *arg, u64 *limit);

#define KT_TABLE_FORMATS	"text csv jsonl"

struct kt_view {
	/* Ends with an empty one. A view with no KT_OPT_SELECTS is chosen by its format. */
	const struct kt_option *options;
	const char *formats;	/* separated by spaces; the first is the default */
	/* Looks at the options together, before the source is opened. Optional. */
	int (*check)(const char *format, const char *path, const struct kt_query *query);
	int (*run)(struct kt_report *report);
};

#endif
