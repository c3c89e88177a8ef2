// SPDX-License-Identifier: GPL-2.0-only
/* --help, from the tables of options, views and columns. */
#include <stdio.h>

#include "ktracedump.h"

/* An option that several views share is listed once, and then kept in @listed. */
static void print_options(struct kt_out *out, const struct kt_option *list, struct kt_dict *listed)
{
	size_t before = listed->keys.n;

	for_each_option(option, list) {
		bool optional = option->flags & KT_OPT_OPTIONAL_ARG;
		char usage[64];

		if (kt_dict_find(listed, option->name, strlen(option->name)) != KT_MAP_NONE)
			continue;
		if (kt_dict_add(listed, option->name, strlen(option->name)) == before)
			kt_out_char(out, '\n');
		snprintf(usage, sizeof(usage), "%s%s%s%s%s", option_dashes(option), option->name,
			 optional ? "[=" : " ", option->arg ?: "", optional ? "]" : "");
		kt_out_printf(out, "  %-20s %s\n", usage, option->help);
	}
}

static void print_formats(struct kt_out *out)
{
	struct kt_dict formats = {};

	for_each_view(view) {
		for (const char *at = view->formats; *at; at += strspn(at, " ")) {
			size_t len = strcspn(at, " ");

			kt_dict_add(&formats, at, len);
			at += len;
		}
	}
	kt_out_str(out, "\nFormats:");
	kt_vec_each(format, &formats.keys)
		kt_out_printf(out, " %s", format->data);
	kt_out_char(out, '\n');
	kt_dict_free(&formats);
}

static void print_columns(struct kt_out *out)
{
	kt_out_str(out, "\nColumns (* by default):\n");
	for (const struct kt_column *col = kt_columns; col < kt_columns + kt_nr_columns; col++) {
		char name[64];

		if (col->family && !col->member_name)
			snprintf(name, sizeof(name), "%s0..%u", col->name, col->family - 1);
		else
			snprintf(name, sizeof(name), "%s", col->name);
		kt_out_printf(out, "  %c %-12s %s\n", col->flags & KT_COL_DEFAULT ? '*' : ' ', name,
			      col->help);
	}
}

void help_print(struct kt_out *out)
{
	struct kt_dict listed = {};

	kt_out_str(out, "Usage: ktracedump [OPTION]... [FILE]\n");
	kt_out_str(out, "       ktracedump [OPTION]... --diff BASE [--diff BASE]... [FILE]...\n");
	kt_out_str(out, "Report on a trace file (- is standard input), or on the live rings.\n");
	print_options(out, common_options, &listed);
	for_each_view(view)
		print_options(out, view->options, &listed);
	kt_dict_free(&listed);
	print_formats(out);
	print_columns(out);
	kt_out_str(out, "\nSee ktracedump(1) for more, and ktracer(1) for making a trace.\n");
}
