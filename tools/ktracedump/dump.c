// SPDX-License-Identifier: GPL-2.0-only
/* The two things to do with a source: save it, or report on it. */
#include "ktracedump.h"
#include "lib/file/file.h"
#include "lib/live/live.h"
#include "lib/query/watch.h"
#include "lib/sym/elf.h"

static int apply_elf_files(struct kt_trace *trace)
{
	int err = 0;

	kt_vec_each(path, &options.elf_paths)
		err = err ?: kt_symtab_apply_elf(&trace->symtab, *path);
	return err;
}

int dump_save(struct kt_source *source)
{
	int err;

	kt_watch_source(source);
	err = apply_elf_files(&source->trace) ?: kt_file_save(source, options.save_path);
	if (!err && !options.path)
		kt_live_note_read(&source->trace.status);
	if (!err && !options.path && !source->total)
		kt_warn("the rings hold no records, so the trace has none");
	if (!err && *source->damage)
		err = kt_fail(EBADMSG, "%s", source->damage);
	kt_source_close(source);
	return err;
}

int dump_report(struct kt_source *source, struct kt_out *out)
{
	struct kt_report report = {
		.out = out, .path = options.path, .dry_run = options.dry_run,
		.more_paths = options.more_paths, .nr_more_paths = options.nr_more_paths,
		.format = options.format,
	};
	int err = kt_rows_open(source, &options.query, &report.rows);

	if (err)
		return err;
	kt_table_parse_format(report.format, &report.table_format);
	/* This comes after kt_rows_open(), whose copy of a pipe would not keep source lines. */
	if (!options.dry_run)
		err = apply_elf_files(report.rows->trace);
	err = err ?: options.view->run(&report) ?: kt_out_flush(out);
	err = kt_rows_outcome(report.rows, err);
	/* A report of the header alone, as with -N, leaves the records unread. */
	if (!err && !options.path && !options.dry_run && report.rows->ended)
		kt_live_note_read(&report.rows->trace->status);
	kt_rows_close(report.rows);
	return err;
}
