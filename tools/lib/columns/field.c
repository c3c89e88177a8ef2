// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <stdio.h>

#include "lib/columns/column.h"

char kt_missing_column[KT_NAME_LEN];

int kt_no_such_column(const char *name)
{
	snprintf(kt_missing_column, sizeof(kt_missing_column), "%s", name);
	return kt_usage_error("no column is called '%s'; --help lists them", name);
}

bool kt_field_is(const struct kt_field *field, const char *name)
{
	const char *own = field->name;

	for (; *own; own++, name++)
		if (tolower((u8)*own) != tolower((u8)*name) &&
		    !(*name == '.' && strchr(":,", *own)))
			return false;
	return !*name;
}

bool kt_field_init(struct kt_field *field, struct kt_names *names, const struct kt_column *column,
		   unsigned int index)
{
	const char *name = column->name;

	*field = (struct kt_field){
		.column = column, .index = index, .names = names, .trace = names->trace,
	};
	if (column->member_name)
		name = column->member_name(names->trace, index);
	if (!name)
		return false;
	if (column->family && !column->member_name)
		snprintf(field->name, sizeof(field->name), "%s%u", name, index);
	else
		snprintf(field->name, sizeof(field->name), "%s", name);
	return true;
}

/* The names of values come from C, where only their case may tell them from other columns. */
int kt_field_find(struct kt_field *field, struct kt_names *names, const char *name)
{
	bool is_value = kt_dict_find(&names->trace->probes.names, name, strlen(name)) != KT_MAP_NONE;

	for (const struct kt_column *col = kt_columns; col < kt_columns + kt_nr_columns; col++)
		for (unsigned int i = 0; i < (col->family ?: 1); i++)
			if (kt_field_init(field, names, col, i) &&
			    (is_value ? !strcmp(field->name, name) : kt_field_is(field, name)))
				return 0;
	return kt_no_such_column(name);
}

void kt_field_free(struct kt_field *field)
{
	kt_out_close(&field->text);
	free(field->cache);
}
