// SPDX-License-Identifier: GPL-2.0-only
#include "lib/views/record_table.h"

#define TAG_COLUMN	"H"
#define MAX_EDITS	256

struct edit {
	enum { SHOW, HIDE, HIDE_ALL, SHOW_GROUP } op;
	unsigned int group;	/* KT_COL_*; 0 for all */
	char name[KT_NAME_LEN];
	struct kt_cellfmt format;
};

static struct edit edits[MAX_EDITS];
static size_t nr_edits;

static int add_edit(struct edit edit)
{
	if (nr_edits == MAX_EDITS)
		return kt_usage_error("more than %d columns are shown or hidden", MAX_EDITS);
	edits[nr_edits++] = edit;
	return 0;
}

/* COL[%FMT], or several with commas between. */
static int parse_names(const char *arg, int op)
{
	char *copy = kt_strdup(arg), *rest = copy, *word;
	int err = 0;

	while (!err && (word = strsep(&rest, ","))) {
		struct edit edit = { .op = op };
		size_t len = op == SHOW ? strcspn(word, "%") : strlen(word);

		if (!len || len >= sizeof(edit.name)) {
			err = kt_usage_error("'%s' is not a column's name; --help lists them", arg);
			break;
		}
		memcpy(edit.name, word, len);
		if (word[len])
			err = kt_cellfmt_parse(&edit.format, word + len);
		if (op == HIDE && !strcmp(word, "0"))
			edit.op = HIDE_ALL;
		err = err ?: add_edit(edit);
	}
	free(copy);
	return err;
}

int record_option_show(const char *arg)
{
	return parse_names(arg, SHOW);
}

int record_option_hide(const char *arg)
{
	return parse_names(arg, HIDE);
}

int record_option_args(const char *arg __maybe_unused)
{
	return add_edit((struct edit){ .op = SHOW_GROUP, .group = KT_COL_ARGS });
}

int record_option_globals(const char *arg __maybe_unused)
{
	return add_edit((struct edit){ .op = SHOW_GROUP, .group = KT_COL_GLOBALS });
}

int record_option_all(const char *arg __maybe_unused)
{
	return add_edit((struct edit){ .op = SHOW_GROUP });
}

static void add_every_column(struct record_table *records, struct kt_names *names, bool text)
{
	const unsigned int by_default = KT_COL_DEFAULT | (text ? 0 : KT_COL_DATA);

	for (const struct kt_column *col = kt_columns; col < kt_columns + kt_nr_columns; col++) {
		for (unsigned int i = 0; i < (col->family ?: 1); i++) {
			struct shown shown = {};

			if (!kt_field_init(&shown.field, names, col, i))
				continue;
			if (col->is_default ? col->is_default(names->trace) :
			    (!i || col->member_name) && col->flags & by_default)
				shown.rank = records->columns.n + 1;
			*kt_vec_push(&records->columns) = shown;
		}
	}
}

/* A family's name, such as "arg", means all its members. */
static bool applies(const struct edit *edit, const struct kt_field *field)
{
	if (edit->op == HIDE_ALL || edit->op == SHOW_GROUP)
		return !edit->group || field->column->flags & edit->group;
	if (kt_dict_find(&field->trace->probes.names, edit->name, strlen(edit->name)) != KT_MAP_NONE)
		return !strcmp(field->name, edit->name);
	/* "PID" is not a value called pid. */
	if (field->column->flags & KT_COL_DATA)
		return !strcasecmp(edit->name, field->column->name);
	return kt_field_is(field, edit->name) || !strcasecmp(edit->name, field->column->name);
}

/* Columns keep their usual order until -j0. After it, *@next_rank orders them as they are named. */
static int apply(struct record_table *records, const struct edit *edit, size_t *next_rank)
{
	bool found = !*edit->name || !strcasecmp(edit->name, "counters");

	if (edit->op == HIDE_ALL) {
		records->tags = false;
		*next_rank = 1;
	} else if (!strcasecmp(edit->name, TAG_COLUMN)) {
		records->tags = edit->op == SHOW;
		return 0;
	}
	kt_vec_each(shown, &records->columns) {
		if (!applies(edit, &shown->field))
			continue;
		found = true;
		if (edit->op == HIDE || edit->op == HIDE_ALL)
			shown->rank = 0;
		else if (!shown->rank)
			shown->rank = *next_rank ? (*next_rank)++ :
						   (size_t)(shown - records->columns.at) + 1;
		if (!edit->format.conversion)
			continue;
		if (shown->field.column->flags & KT_COL_TEXT && edit->format.conversion != 's')
			return kt_usage_error("%s is text, so its format must end in s",
					      shown->field.name);
		shown->format = edit->format;
	}
	return found ? 0 : kt_no_such_column(edit->name);
}

/* Hidden ones last. */
static int by_rank(const void *left, const void *right)
{
	const struct shown *a = left, *b = right;

	return KT_CMP(a->rank - 1, b->rank - 1);
}

int record_table_init(struct record_table *records, struct kt_report *report)
{
	size_t next_rank = 0;

	*records = (struct record_table){};
	add_every_column(records, &report->rows->names, report->table_format == KT_TABLE_TEXT);
	for (size_t i = 0; i < nr_edits; i++) {
		int err = apply(records, &edits[i], &next_rank);

		if (err)
			return err;
	}
	qsort(records->columns.at, records->columns.n, sizeof(*records->columns.at), by_rank);
	while (records->columns.n && !records->columns.at[records->columns.n - 1].rank)
		records->columns.n--;

	/* Formats and tags apply to text only. */
	if (report->table_format != KT_TABLE_TEXT) {
		records->tags = false;
		kt_vec_each(shown, &records->columns)
			shown->format.conversion = 0;
	} else {
		record_table_find_segments(records);
	}
	records->cells = kt_zalloc(records->columns.n + 1, sizeof(*records->cells));
	records->cells[0] = kt_cell_text("T");
	return 0;
}

void record_table_free(struct record_table *records)
{
	kt_table_end(records->table);
	kt_vec_each(shown, &records->columns) {
		kt_field_free(&shown->field);
		kt_out_close(&shown->formatted);
	}
	kt_vec_each(segment, &records->segments)
		free(segment->cache);
	free(records->segments.at);
	free(records->columns.at);
	free(records->cells);
}

static struct kt_table *begin_table(struct record_table *records, struct kt_report *report,
				    struct kt_out *out, unsigned int flags)
{
	struct kt_heading *headings = kt_zalloc(records->columns.n + 1, sizeof(*headings));
	struct kt_table *table;
	size_t count = 0;

	if (records->tags) {
		headings[count++].name = TAG_COLUMN;
		flags |= KT_TABLE_WORDS;
	}
	kt_vec_each(shown, &records->columns) {
		const struct kt_cellfmt *format = &shown->format;

		headings[count].name = shown->field.name;
		headings[count].width = shown->field.column->width;
		if (format->width)
			headings[count].width = format->left ? -format->width : format->width;
		count++;
	}
	table = kt_table_begin(out, report->table_format, headings, count, flags);
	free(headings);
	return table;
}

void record_table_heading(struct record_table *records, struct kt_report *report)
{
	/* The legend gives awk's number for each field. */
	for (size_t i = 0; records->tags && i < records->columns.n; i++) {
		const struct kt_field *field = &records->columns.at[i].field;

		kt_out_textf(report->out, "F %2zu %-10s %s\n", i + 2, field->name,
			     field->column->help);
	}
	if (records->tags)
		kt_out_str(report->out, "#\n");
	kt_table_end(begin_table(records, report, report->out, 0));
}

void record_table_direct(struct record_table *records, struct kt_report *report, struct kt_out *out)
{
	kt_table_end(records->table);
	records->table = begin_table(records, report, out, KT_TABLE_NO_HEADING);
}
