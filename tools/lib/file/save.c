// SPDX-License-Identifier: GPL-2.0-only
/* Saves a whole source as a trace file. */
#include "lib/file/writer.h"

/*
 * The bytes of events between two watermarks. A reader holds about this much, in
 * compressed form.
 */
#define ROUND_BYTES	(32 << 20)

struct saver {
	struct kt_source *source;
	struct kt_writer *writer;
	struct kt_encoder *encoder;
	struct kt_status checkpointed;
};

/* A stream's totals move on as it is read; those of other sources are written once. */
static int describe(struct saver *saver)
{
	const struct kt_trace *trace = &saver->source->trace;
	int err = kt_writer_metadata(saver->writer, trace);

	if (err || !memcmp(&saver->checkpointed, &trace->status, sizeof(trace->status)))
		return err;
	saver->checkpointed = trace->status;
	return kt_writer_totals(saver->writer, trace);
}

static int end_round(struct saver *saver)
{
	int err = kt_encoder_flush(saver->encoder) ?: describe(saver);

	return err ?: kt_writer_watermark(saver->writer, saver->source->watermark);
}

static int copy_records(struct saver *saver)
{
	struct kt_batch *batch;
	size_t bytes = 0;
	int got;

	while ((got = saver->source->ops->next(saver->source, &batch)) > 0) {
		int err = kt_encoder_add(saver->encoder, batch);

		bytes += batch->bytes;
		free(batch);
		if (!err && bytes >= ROUND_BYTES) {
			err = end_round(saver);
			bytes = 0;
		}
		if (err)
			return err;
	}
	return got ?: kt_encoder_flush(saver->encoder);
}

int kt_file_save(struct kt_source *source, const char *path)
{
	const struct kt_trace *trace = &source->trace;
	struct saver saver = { .source = source };
	int err;

	err = kt_writer_open_staged(path, &saver.writer);
	if (err)
		return err;

	if (trace->types.on_demand)
		kt_types_read_points(&source->trace, NULL);
	saver.encoder = kt_encoder_new(saver.writer);
	kt_encoder_follow(saver.encoder, trace);
	err = describe(&saver) ?: copy_records(&saver);
	kt_encoder_free(saver.encoder);
	if (err) {
		kt_writer_close(saver.writer, NULL);
		return err;
	}
	return kt_writer_end(saver.writer, trace, trace->totals_final, source->damage);
}
