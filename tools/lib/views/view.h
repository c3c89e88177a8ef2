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
	char * const *more_paths;		/* further traces, which the view opens itself */
	size_t nr_more_paths;
	bool dry_run;				/* the trace is an empty stand-in */
	const char *format;			/* one of the view's */
	enum kt_table_format table_format;	/* text, if @format is not a table's */
	bool tags;				/* text lines start with a letter, for awk */

	/* Private. */
	bool totals_shown;
	size_t layouts_shown;
};

/*
 * Most views start and end with these. For text they print the header, and the totals as
 * soon as those are final. For other formats they print losses and warnings on stderr.
 */
void kt_report_begin(struct kt_report *report);
int kt_report_end(struct kt_report *report);

/* Prints a note, as a comment line in text and on stderr otherwise. The arguments are escaped. */
__printf(2, 3) void kt_report_note(struct kt_report *report, const char *fmt, ...);
/* Records and losses for each CPU, as a table. */
void kt_report_cpus(struct kt_report *report, struct kt_out *out);

#define KT_OPT_SELECTS		(1 << 0)	/* giving this option chooses its view */
#define KT_OPT_OPTIONAL_ARG	(1 << 1)

/*
 * Several views may have an option of the same name, if they agree on its argument. Each
 * view's option then takes effect.
 */
struct kt_option {
	const char *name;	/* without dashes; a single letter makes a short option */
	const char *arg;	/* for --help; NULL if it takes none */
	const char *help;
	unsigned int flags;	/* KT_OPT_* */

	/* What giving it does. Each of these is optional. */
	bool *sets;
	const char **stores;	/* where its argument goes */
	int (*parse)(const char *arg);
};

int kt_option_apply(const struct kt_option *option, const char *arg);

/* Reads a number from 1 up, or "all". */
bool kt_parse_limit(const char *text, u64 *limit);
/* Reads the N of --@name[=N]. Without @arg, *@limit stays as it is. */
int kt_option_parse_limit(const char *name, const char *arg, u64 *limit);

#define KT_TABLE_FORMATS	"text csv jsonl"

struct kt_view {
	/*
	 * The list ends with an empty option. If none has KT_OPT_SELECTS, --format chooses
	 * the view.
	 */
	const struct kt_option *options;
	const char *formats;	/* separated by spaces; the first is the default */
	bool takes_several;	/* it accepts more than one trace */
	/* Checks the combination of options before the source is opened. It may be NULL. */
	int (*check)(const char *format, const char *path, const struct kt_query *query);
	int (*run)(struct kt_report *report);
};

bool kt_view_has_format(const struct kt_view *view, const char *format);

#endif
