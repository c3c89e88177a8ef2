// SPDX-License-Identifier: GPL-2.0-only
#include "lib/views/sort.h"

int sorter_init(struct sorter *sorter, struct kt_names *names, const char *column)
{
	sorter->descending = *column == '-';
	return kt_field_find(&sorter->field, names, column + sorter->descending);
}

void sorter_free(struct sorter *sorter)
{
	kt_field_free(&sorter->field);
	kt_out_close(&sorter->text);
	free(sorter->lines.at);
}

void sorter_add(struct sorter *sorter, const struct kt_row *row, u32 section)
{
	*kt_vec_push(&sorter->lines) = (struct sorted_line){
		.key = kt_field_keep(&sorter->field, kt_field_get(&sorter->field, row)),
		.offset = kt_out_length(&sorter->text),
		.section = section,
	};
}

static int compare(const void *left, const void *right, void *context)
{
	const struct sorted_line *a = left, *b = right;
	const struct sorter *sorter = context;
	int order = kt_cell_compare(a->key, b->key);

	if (sorter->descending && a->key.kind != KT_CELL_UNKNOWN && b->key.kind != KT_CELL_UNKNOWN)
		order = -order;
	return KT_CMP(a->section, b->section) ?: order ?: KT_CMP(a->offset, b->offset);
}

void sorter_sort(struct sorter *sorter)
{
	struct sorted_line *lines = sorter->lines.at;
	size_t end = kt_out_length(&sorter->text);

	if (!lines)
		return;
	for (size_t i = sorter->lines.n; i--; end = lines[i].offset)
		lines[i].bytes = end - lines[i].offset;
	qsort_r(lines, sorter->lines.n, sizeof(*lines), compare, sorter);
}
