// SPDX-License-Identifier: GPL-2.0-only
#include "fuzz/fuzz.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/abort.h"
#include "lib/forge.h"

/* Past this, more rows of one input teach nothing new. */
#define MAX_ROWS	500

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	if (getenv("KT_FUZZ_SEEDS"))
		fuzz_write_seeds();
	return 0;
}

void fuzz_seed(const void *data, size_t bytes)
{
	static int count;
	char *path = kt_format("%s/seed-%d", getenv("KT_FUZZ_SEEDS"), count++);

	forge_write_bytes(path, data, bytes);
	free(path);
}

void fuzz_seed_texts(const char *const *texts)
{
	for (; *texts; texts++)
		fuzz_seed(*texts, strlen(*texts));
}

char *fuzz_text(const u8 *data, size_t bytes)
{
	return memcpy(kt_zalloc(bytes + 1, 1), data, bytes);
}

const char *fuzz_file(const void *data, size_t bytes)
{
	static char path[32];
	static int fd = -1;

	if (fd < 0) {
		fd = memfd_create("input", 0);
		snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	}
	if (ftruncate(fd, 0) || pwrite(fd, data, bytes, 0) != bytes)
		test_abort("cannot hold the input: %m");
	return path;
}

void fuzz_read_columns(struct kt_source *source, const struct kt_query *query)
{
	KT_VEC(struct kt_field) fields = {};
	const struct kt_row *row;
	struct kt_out out = {};
	struct kt_rows *rows;

	if (kt_rows_open(source, query, &rows))
		return;
	for (size_t i = 0; i < kt_nr_columns; i++)
		for (unsigned int n = 0; n < KT_MAX(kt_columns[i].family, 1U); n++)
			if (!kt_field_init(kt_vec_push(&fields), &rows->names, &kt_columns[i], n))
				fields.n--;

	while (rows->nr_given < MAX_ROWS && kt_rows_next(rows, &row) > 0) {
		kt_out_reset(&out);
		kt_vec_each(field, &fields) {
			struct kt_cell cell = kt_field_get(field, row);

			kt_out_cell_text(&out, cell);
			kt_out_cell_csv(&out, cell);
			kt_out_cell_json(&out, cell);
		}
	}
	kt_vec_each(field, &fields)
		kt_field_free(field);
	free(fields.at);
	kt_out_close(&out);
	kt_rows_close(rows);
}
