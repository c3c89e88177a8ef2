// SPDX-License-Identifier: GPL-2.0-only
/* A drain whose sink is a trace file. */
#include "lib/file/file.h"
#include "lib/record/drain.h"
#include "lib/record/recorder.h"

struct kt_recorder {
	struct kt_sink sink;
	struct kt_device *dev;
	struct kt_trace *trace;
	struct kt_writer *writer;
	struct kt_drain *drain;		/* NULL until started */
};

static struct kt_writer *writer_of(struct kt_sink *sink)
{
	return container_of(sink, struct kt_recorder, sink)->writer;
}

/* Types describe the arguments of points, and a sampling session has no points. */
static void read_types(struct kt_trace *trace)
{
	if (!(trace->status.flags & KT_STATUS_PRIVATE))
		kt_types_read_all(trace);
}

static void *file_open(struct kt_sink *sink)
{
	return kt_encoder_new(writer_of(sink));
}

static int file_add(void *encoder, struct kt_batch *batch)
{
	int err = kt_encoder_add(encoder, batch);

	free(batch);
	return err;
}

static int file_flush(void *encoder)
{
	return kt_encoder_flush(encoder);
}

static void file_close(void *encoder)
{
	kt_encoder_free(encoder);
}

/* Any function may become a point during the run, and its module may be gone by the end. */
static int file_metadata(struct kt_sink *sink, const struct kt_trace *trace)
{
	read_types(container_of(sink, struct kt_recorder, sink)->trace);
	return kt_writer_metadata(writer_of(sink), trace);
}

static int file_watermark(struct kt_sink *sink, u64 time)
{
	return kt_writer_watermark(writer_of(sink), time);
}

static int file_checkpoint(struct kt_sink *sink, const struct kt_trace *totals)
{
	return kt_writer_totals(writer_of(sink), totals);
}

static const struct kt_sink file_sink = {
	.open		= file_open,
	.add		= file_add,
	.flush		= file_flush,
	.close		= file_close,
	.metadata	= file_metadata,
	.watermark	= file_watermark,
	.checkpoint	= file_checkpoint,
};

/* Closes the file without its summary, and keeps the message of the earlier @err. */
static int abandon(struct kt_writer *writer, int err)
{
	char *why = kt_strdup(kt_error());

	kt_writer_close(writer, NULL);
	kt_set_error("%s", why);
	free(why);
	return err;
}

int kt_recorder_open(struct kt_device *dev, struct kt_trace *trace, const char *path,
		     struct kt_recorder **recorder)
{
	struct kt_writer *writer;
	int err;

	err = kt_device_read_status(dev, trace) ?: kt_device_read_history(dev, trace);
	err = err ?: kt_writer_open(path, &writer);
	if (err)
		return err;
	read_types(trace);
	err = kt_writer_metadata(writer, trace);
	if (err)
		return abandon(writer, err);

	*recorder = kt_alloc(sizeof(**recorder));
	**recorder = (struct kt_recorder){
		.sink = file_sink, .dev = dev, .trace = trace, .writer = writer,
	};
	return 0;
}

void kt_recorder_collect(struct kt_recorder *recorder, struct kt_collector *collector)
{
	recorder->sink.collector = collector;
}

int kt_recorder_start(struct kt_recorder *recorder)
{
	recorder->drain = kt_drain_start(recorder->dev, recorder->trace, &recorder->sink);
	return kt_drain_check(recorder->drain);
}

int kt_recorder_check(struct kt_recorder *recorder)
{
	return recorder->drain ? kt_drain_check(recorder->drain) : 0;
}

int kt_recorder_close(struct kt_recorder *recorder, bool failed)
{
	int err = recorder->drain ? kt_drain_finish(recorder->drain) : 0;

	if (failed)
		kt_writer_mark_failed(recorder->writer);
	if (recorder->drain && !err)
		err = kt_writer_close(recorder->writer, recorder->trace);
	else
		abandon(recorder->writer, err);
	free(recorder);
	return err;
}
