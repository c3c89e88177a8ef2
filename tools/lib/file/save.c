// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "lib/file/reader.h"
#include "lib/file/writer.h"

/* Records between watermarks: about what a reader then holds, compressed. */
#define ROUND_BYTES	(32 << 20)

static bool is_own_file(const struct kt_source *source, const char *path)
{
	struct stat st;

	if (strcmp(path, "-") ? stat(path, &st) : fstat(STDOUT_FILENO, &st))
		return false;
	return S_ISREG(st.st_mode) && kt_file_reads(source, &st);
}

static int end_round(struct kt_source *source, struct kt_writer *writer,
		     struct kt_encoder *encoder)
{
	int err = kt_encoder_flush(encoder);

	/* Final totals went into the preamble, and cannot have changed. */
	if (!err && !source->trace.totals_final)
		err = kt_writer_totals(writer, &source->trace);
	return err ?: kt_writer_watermark(writer, source->watermark);
}

static int copy_records(struct kt_source *source, struct kt_writer *writer,
			struct kt_encoder *encoder)
{
	struct kt_batch *batch;
	size_t bytes = 0;
	int got;

	while ((got = source->ops->next(source, &batch)) > 0) {
		int err = kt_encoder_add(encoder, batch);

		bytes += batch->bytes;
		free(batch);
		if (!err && bytes >= ROUND_BYTES) {
			err = end_round(source, writer, encoder);
			bytes = 0;
		}
		if (err)
			return err;
	}
	return got ?: kt_encoder_flush(encoder);
}

int kt_file_save(struct kt_source *source, const char *path)
{
	const struct kt_trace *trace = &source->trace;
	struct kt_encoder *encoder;
	struct kt_writer *writer;
	int err;

	if (is_own_file(source, path))
		return kt_fail(EINVAL, "cannot save to %s: it is the file being read",
			       strcmp(path, "-") ? path : "standard output");
	err = kt_writer_open_staged(path, &writer);
	if (err)
		return err;

	encoder = kt_encoder_new(writer);
	kt_encoder_follow(encoder, trace);
	err = kt_writer_totals(writer, trace) ?: copy_records(source, writer, encoder);
	kt_encoder_free(encoder);
	if (err) {
		kt_writer_close(writer, NULL);
		return err;
	}
	return kt_writer_end(writer, trace, trace->totals_final, source->damage);
}
