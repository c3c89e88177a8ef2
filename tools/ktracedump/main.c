// SPDX-License-Identifier: GPL-2.0-only
#include <sys/stat.h>
#include <unistd.h>

#include "ktracedump.h"
#include "lib/file/file.h"
#include "lib/file/output.h"
#include "lib/live/leave_out.h"
#include "lib/live/live.h"
#include "lib/vmcore/vmcore.h"

static int stat_path(const char *path, int dash_fd, struct stat *st)
{
	return strcmp(path, "-") ? stat(path, st) : fstat(dash_fd, st);
}

/* Refuses mistakes that would destroy a trace, or make the command seem to hang. */
static int check_paths(void)
{
	const char *in = options.path, *out = options.save_path;
	struct stat a, b;

	if (in && !strcmp(in, "-") && isatty(STDIN_FILENO))
		return kt_usage_error("standard input is a terminal, not a trace");
	if (in && out && !stat_path(in, STDIN_FILENO, &a) && !stat_path(out, STDOUT_FILENO, &b) &&
	    S_ISREG(a.st_mode) && a.st_dev == b.st_dev && a.st_ino == b.st_ino)
		return kt_usage_error("cannot save %s onto itself", in);
	return out ? kt_output_check(out) : 0;
}

static int open_source(struct kt_source **source)
{
	if (options.vmcore)
		return kt_vmcore_open(options.path, source);
	return options.path ? kt_file_open(options.path, source) : kt_live_open(source);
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
	if (!options.path)
		kt_leave_out_self();
	if (options.dry_run)
		return dry_run();
	err = check_paths() ?: open_source(&source);
	if (err)
		return err;
	return options.save_path ? dump_save(source) : dump_report(source, out);
}

int main(int argc, char **argv)
{
	struct kt_out out;
	int err, write_err;

	kt_out_init(&out, STDOUT_FILENO, "standard output");
	err = options_parse(argc, argv) ? -KT_EUSAGE : run(&out);
	write_err = kt_out_close(&out);
	err = write_err ?: err;
	/* It is not an error if the reader closes the pipe early, even when SIGPIPE is ignored. */
	if (err == -EPIPE && !options.save_path)
		err = 0;
	if (err)
		kt_warn("%s", kt_error());
	options_free();
	return err == -KT_EUSAGE ? EXIT_USAGE : !!err;
}
