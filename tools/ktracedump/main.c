// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ktracedump.h"
#include "lib/event/event.h"
#include "lib/file/file.h"
#include "lib/live/live.h"
#include "lib/report/watch.h"
#include "lib/sym/elf.h"
#include "lib/vmcore/vmcore.h"

static int stat_path(const char *path, int dash_fd, struct stat *st)
{
	return strcmp(path, "-") ? stat(path, st) : fstat(dash_fd, st);
}

/* Slips that would cost a trace, or seem to hang. */
static int check_paths(void)
{
	const char *in = options.path, *out = options.save_path;
	struct stat a, b;

	if (in && !strcmp(in, "-") && isatty(STDIN_FILENO))
		return kt_usage_error("standard input is a terminal, not a trace");
	if (in && out && !stat_path(in, STDIN_FILENO, &a) && !stat_path(out, STDOUT_FILENO, &b) &&
	    S_ISREG(a.st_mode) && a.st_dev == b.st_dev && a.st_ino == b.st_ino)
		return kt_usage_error("cannot save %s onto itself", in);
	return 0;
}

static int open_source(struct kt_source **source)
{
	if (options.vmcore)
		return kt_vmcore_open(options.path, source);
	return options.path ? kt_file_open(options.path, source) : kt_live_open(source);
}

static int apply_elf_files(struct kt_trace *trace)
{
	int err = 0;

	kt_vec_each(path, &options.elf_paths)
		err = err ?: kt_symtab_apply_elf(&trace->symtab, *path);
	return err;
}

static int save(struct kt_source *source)
{
	int err;

	kt_watch_source(source);
	err = apply_elf_files(&source->trace) ?: kt_file_save(source, options.save_path);
	if (!err && *source->damage)
		err = kt_fail(EBADMSG, "%s", source->damage);
	kt_source_close(source);
	return err;
}

static int report(struct kt_source *source, struct kt_out *out)
{
	struct kt_report report = { .out = out, .format = options.format };
	int err = kt_rows_open(source, &options.query, options.view->rewinds, &report.rows);

	if (err)
		return err;
	kt_table_parse_format(report.format, &report.table_format);
	/* Only now, as the copy that is made of a pipe would not keep source lines. */
	if (!options.dry_run)
		err = apply_elf_files(report.rows->trace);
	err = err ?: options.view->run(&report) ?: kt_out_flush(out);
	err = kt_rows_verdict(report.rows, err);
	kt_rows_close(report.rows);
	return err;
}

static int no_batch(struct kt_source *source __maybe_unused, struct kt_batch **batch __maybe_unused)
{
	return 0;
}

static int no_rewind(struct kt_source *source __maybe_unused)
{
	return 0;
}

static void close_empty(struct kt_source *source)
{
	kt_trace_free(&source->trace);
}

/* A trace may have a column for any event. False unless the one that was missed is such. */
static bool add_missing_counter(struct kt_config *config)
{
	char name[KT_NAME_LEN], *why = kt_strdup(kt_error());
	struct kt_event_spec spec;
	bool added;

	/* A dot stands for a comma among a PMU's terms, and otherwise for a colon. */
	memcpy(name, kt_missing_column, sizeof(name));
	for (char *dot = name; (dot = strchr(dot, '.'));)
		*dot = strchr(dot, '/') ? ',' : ':';
	added = *name && config->nr_counters < KT_MAX_COUNTERS && !kt_event_parse(name, &spec);
	if (added)
		config->counters[config->nr_counters++] = spec.term[0];
	*kt_missing_column = '\0';
	kt_set_error("%s", why);
	free(why);
	return added;
}

/* Some faults of usage show only once a view starts, so make the report of an empty trace. */
static int rehearse(void)
{
	static const struct kt_source_ops ops = {
		.next = no_batch, .rewind = no_rewind, .close = close_empty,
	};
	struct kt_config config = {};
	struct kt_out discarded = {};
	int err, saved_stderr = dup(STDERR_FILENO);

	/* Its notes would be about no trace at all. */
	if (saved_stderr < 0 || !freopen("/dev/null", "w", stderr))
		return kt_fail_errno("cannot open /dev/null");
	do {
		struct kt_source empty = {
			.ops = &ops, .trace.config = config, .trace.totals_final = true,
		};

		err = report(&empty, &discarded);
	} while (err == -KT_EUSAGE && add_missing_counter(&config));
	kt_out_close(&discarded);
	fflush(stderr);
	dup2(saved_stderr, STDERR_FILENO);
	close(saved_stderr);
	return err == -KT_EUSAGE ? err : 0;
}

static int run(struct kt_out *out)
{
	struct kt_source *source;
	int err;

	if (options.help) {
		help_print(out);
		return 0;
	}
	if (options.version) {
		kt_out_str(out, "ktracedump " KT_VERSION "\n");
		return 0;
	}
	if (options.dry_run)
		return rehearse();
	err = check_paths() ?: open_source(&source);
	if (err)
		return err;
	return options.save_path ? save(source) : report(source, out);
}

int main(int argc, char **argv)
{
	struct kt_out out;
	int err, write_err;

	kt_out_init(&out, STDOUT_FILENO, "standard output");
	err = options_parse(argc, argv) ? -KT_EUSAGE : run(&out);
	write_err = kt_out_close(&out);
	err = write_err ?: err;
	/* A reader that has seen enough is no fault, also where SIGPIPE is ignored. */
	if (err == -EPIPE && !options.save_path)
		err = 0;
	if (err)
		kt_warn("%s", kt_error());
	options_free();
	return err == -KT_EUSAGE ? EXIT_USAGE : !!err;
}
