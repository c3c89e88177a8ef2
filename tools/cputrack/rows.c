// SPDX-License-Identifier: GPL-2.0-only
#include "rows.h"

#include <fcntl.h>
#include <regex.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/file/output.h"
#include "lib/out/escape.h"

#define OUR_START	"^ *(time +(pid +)?lwp +event|[0-9]+\\.[0-9]{3}( +[0-9]+){1,2} +[a-z_]+) "

static struct kt_out out;
static u64 start_ns;

/* Whether the file at @path has contents that do not begin like our heading or one of our rows. */
static bool holds_other_data(const char *path)
{
	char start[64] = "";
	struct stat st;
	bool other = true;
	regex_t ours;
	int fd;

	if (stat(path, &st) || !(S_ISBLK(st.st_mode) || (S_ISREG(st.st_mode) && st.st_size)))
		return false;
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return true;
	if (read(fd, start, sizeof(start) - 1) > 0 && !regcomp(&ours, OUR_START, REG_EXTENDED)) {
		other = regexec(&ours, start, 0, NULL, 0);
		regfree(&ours);
	}
	close(fd);
	return other;
}

int rows_open(void)
{
	const char *name;
	int fd = STDOUT_FILENO;

	if (options.output && kt_output_is_stdout(options.output))
		options.output = NULL;
	name = options.output ?: "standard output";
	if (options.output && holds_other_data(name))
		return kt_fail(EEXIST, "will not replace %s, which is not cputrack's output; %s",
			       name, "choose another name, or remove it");
	if (options.output)
		fd = open(name, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY, 0666);
	/* If standard output is closed, a counter would take its number. */
	if (fd < 0 || fcntl(fd, F_GETFD) < 0)
		return kt_fail_errno("cannot write %s", name);
	kt_out_init(&out, fd, name);
	return 0;
}

void rows_begin(void)
{
	start_ns = kt_now_ns();
	/* A pipe or a device cannot be truncated, and gives EINVAL. */
	if (options.output && ftruncate(out.fd, 0) && errno != EINVAL)
		out.error = -errno;
	if (options.no_header)
		return;
	kt_out_printf(&out, "%7s ", "time");
	if (options.follow_fork)
		kt_out_printf(&out, "%6s ", "pid");
	kt_out_printf(&out, "%3s %10s ", "lwp", "event");
	kt_vec_each(column, &layout.sets.at[0].columns)
		kt_out_printf(&out, "%9s ", column->heading);
	kt_out_char(&out, '\n');
	/* The heading must precede the command's output. A failure shows at the next flush. */
	rows_flush();
}

int rows_flush(void)
{
	return kt_out_flush(&out);
}

u64 rows_start_ns(void)
{
	return start_ns;
}

static void begin_row(struct row row)
{
	kt_out_printf(&out, "%7.3f ", (double)(kt_now_ns() - start_ns) / NSEC_PER_SEC);
	if (options.follow_fork)
		kt_out_printf(&out, "%6d ", row.pid);
	kt_out_printf(&out, "%3u %10s ", row.lwp, row.event);
}

static void add_comment(const char *text)
{
	kt_out_str(&out, " # ");
	kt_out_text(&out, text, strlen(text));
}

void row_counts(struct row row, u32 set_index, const struct kt_counter_reading *readings)
{
	const struct set *set = &layout.sets.at[set_index];
	struct kt_out marks = {};

	begin_row(row);
	kt_vec_each(column, &set->columns) {
		u64 count;
		u32 flags = column_count(set, column, readings, &count);

		if (flags & KT_COUNT_NONE) {
			kt_out_printf(&out, "%9s ", "-");
			kt_out_printf(&marks, " # %s not counted", column->heading);
			continue;
		}
		kt_out_printf(&out, "%9llu ", count);
		if (flags & KT_COUNT_SCALED)
			kt_out_printf(&marks, " # %s scaled", column->heading);
		if (flags & KT_COUNT_PARTIAL)
			kt_out_printf(&marks, " # %s partial", column->heading);
	}
	if (layout.sets.n > 1)
		add_comment(set->text);
	if (kt_out_length(&marks))
		kt_out_str(&out, kt_out_string(&marks));
	kt_out_char(&out, '\n');
	free(marks.buf);
}

void row_totals(struct row row, const struct totals *totals)
{
	for (u32 set = 0; set < totals->nr_sets; set++)
		row_counts(row, set, totals->slots);
}

void row_comment(struct row row, const char *comment)
{
	begin_row(row);
	kt_out_printf(&out, "%*s", options.cycles ? 29 : 19, "");
	add_comment(comment);
	kt_out_char(&out, '\n');
}
