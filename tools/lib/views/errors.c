// SPDX-License-Identifier: GPL-2.0-only
/* --errors: for the calls that failed, the function in which the error began. */
#include "lib/columns/value.h"
#include "lib/out/number.h"
#include "lib/views/failures.h"
#include "lib/views/focus_options.h"
#include "lib/views/views.h"

static int only;

struct errors {
	struct kt_nest nest;
	struct failures failures;
};

static void leave(struct kt_nest *nest, struct kt_track *track, struct kt_call *call,
		  const struct kt_row *row)
{
	failures_leave(&container_of(nest, struct errors, nest)->failures, nest->names, track, call,
		       row);
}

static void print_table(struct kt_report *report, const struct failures *failures)
{
	static const struct kt_heading headings[] = {
		{ "Calls", 1 }, { "Escaped", 1 }, { "Error", -1 }, { "Function", -1 },
		{ "Path", -1 },
	};
	struct kt_table *table;
	struct kt_out path = {};

	table = kt_table_begin(report->out, report->table_format, headings, ARRAY_SIZE(headings),
			       report->table_format == KT_TABLE_TEXT ? KT_TABLE_FIT : 0);
	kt_vec_each(failure, &failures->found)
		kt_table_row(table, (struct kt_cell[]){
			kt_cell_uint(failure->calls), kt_cell_uint(failure->escaped),
			kt_cell_text(kt_errno_name(failure->error)), failure->function,
			failures_path(failures, failure, &path),
		});
	kt_table_end(table);
	kt_out_close(&path);
}

static int print(struct kt_report *report, struct errors *errors)
{
	struct failures *failures = &errors->failures;
	int err;

	kt_report_begin(report);
	err = focus_check(report, &errors->nest);
	if (err)
		return err;
	if (kt_nest_losses(&errors->nest))
		kt_report_note(report, "%s", kt_nest_losses(&errors->nest));
	if (failures->left_out)
		kt_report_note(report, "Failures left out, as there are too many paths: %s",
			       kt_human_count(failures->left_out));
	if (!failures->found.n)
		kt_report_note(report, "No call among the rows returned %s",
			       only ? kt_errno_name(only) : "an error");
	else if (report->table_format == KT_TABLE_TEXT)
		kt_report_note(report, "Escaped: how many of them the outermost call returned too");
	failures_sort(failures);
	print_table(report, failures);
	return kt_report_end(report);
}

static int run(struct kt_report *report)
{
	static const struct kt_nest_ops ops = { .leave = leave, .retire = failures_retire };
	struct kt_names *names = &report->rows->names;
	struct errors errors = {
		.nest = { &ops, names, focus_options, .no_guesses = true },
		.failures.only = only,
	};
	const struct kt_row *row;
	int err;

	while ((err = kt_rows_next(report->rows, &row)) > 0) {
		struct kt_track *track = kt_nest_feed(&errors.nest, row);

		if (track && row->event->type == KT_EVENT_ENTRY)
			failures_entry(names, track, row->event);
	}
	kt_nest_finish(&errors.nest);
	err = err ?: need_returns(report, "--errors") ?: print(report, &errors);
	failures_free(&errors.failures);
	return err;
}

static int parse_errors(const char *arg)
{
	const char *name = arg && *arg == '-' ? arg + 1 : arg;
	u64 number = 0;

	if (!arg)
		return 0;
	kt_parse_u64(name, &number);
	for (only = 1; only <= KT_MAX_ERRNO; only++)
		if (kt_errno_name(only) && (number == (u64)only || kt_errno_is(only, name)))
			return 0;
	return kt_usage_error("--errors takes the name of an errno, like ENOENT, not '%s'", arg);
}

static const struct kt_option errors_options[] = {
	{ "errors", "NAME", "where the errors of failed calls began; or only those of one errno",
	  .parse = parse_errors, .flags = KT_OPT_SELECTS | KT_OPT_OPTIONAL_ARG },
	ROOT_OPTION,
	{}
};

const struct kt_view kt_errors_view = {
	.options = errors_options,
	.formats = KT_TABLE_FORMATS,
	.run = run,
};
