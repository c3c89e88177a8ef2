// SPDX-License-Identifier: GPL-2.0-only
/* Opens a run's trace file before the run, and ends it once the drain has finished. */
#include "lib/record/recorder.h"

#define SPOOL_BYTES_PER_RING	(16ULL << 20)
#define MIN_SPOOL_BYTES		(48ULL << 20)
#define MAX_SPOOL_BYTES		(256ULL << 20)
/* With this many points, a run is likely to use its spool. */
#define MANY_POINTS		1000

struct kt_recorder {
	struct kt_device *dev;
	struct kt_trace *trace;
	struct kt_writer *writer;
	struct kt_spool *spool;
	struct kt_drain *drain;		/* NULL until started */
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

static int make_spool(const struct kt_trace *trace, struct kt_spool **spool)
{
	u64 bytes = (trace->cpus.n ?: trace->info.nr_cpus) * SPOOL_BYTES_PER_RING;

	return kt_spool_new(KT_MIN(KT_MAX(bytes, MIN_SPOOL_BYTES), MAX_SPOOL_BYTES),
			    trace->status.nr_points >= MANY_POINTS, spool);
}

int kt_recorder_open(struct kt_device *dev, struct kt_trace *trace, const char *path,
		     struct kt_recorder **recorder)
{
	struct kt_writer *writer;
	struct kt_spool *spool;
	int err;

	err = kt_device_read_status(dev, trace) ?: kt_device_read_history(dev, trace);
	err = err ?: kt_writer_open(path, &writer);
	if (err)
		return err;
	err = kt_drain_write_metadata(writer, trace) ?: make_spool(trace, &spool);
	if (err)
		return abandon(writer, err);

	*recorder = kt_alloc(sizeof(**recorder));
	**recorder = (struct kt_recorder){
		.dev = dev, .trace = trace, .writer = writer, .spool = spool,
	};
	return 0;
}

int kt_recorder_start(struct kt_recorder *recorder, struct kt_collector *collector)
{
	recorder->drain = kt_drain_start(recorder->dev, recorder->trace, recorder->writer,
					 recorder->spool, collector);
	return kt_drain_check(recorder->drain);
}

int kt_recorder_check(struct kt_recorder *recorder, const struct kt_status *status)
{
	if (!recorder->drain)
		return 0;
	if (status)
		kt_drain_pace(recorder->drain, status);
	return kt_drain_check(recorder->drain);
}

struct kt_drain_stats kt_recorder_stats(struct kt_recorder *recorder)
{
	return recorder && recorder->drain ? kt_drain_stats(recorder->drain) :
					     (struct kt_drain_stats){};
}

int kt_recorder_close(struct kt_recorder *recorder, bool failed)
{
	int err = recorder->drain ? kt_drain_finish(recorder->drain) : 0;

	kt_spool_free(recorder->spool);
	if (failed)
		kt_writer_mark_failed(recorder->writer);
	if (recorder->drain && !err)
		err = kt_writer_close(recorder->writer, recorder->trace);
	else
		abandon(recorder->writer, err);
	free(recorder);
	return err;
}
