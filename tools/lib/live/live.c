// SPDX-License-Identifier: GPL-2.0-only
#include "lib/live/live.h"

#include "lib/live/ringset.h"

#include <sys/mman.h>

/* How often to begin again if the rings are cleared or replaced under us. */
#define ATTEMPTS	4

static int add_ring(struct kt_device *dev, struct kt_source *source,
		    const struct kt_cpu_status *cpu)
{
	void *map;
	int err = kt_device_map(dev, cpu, &map);

	if (err)
		return err;
	if (!(source->trace.status.flags & (KT_STATUS_ON | KT_STATUS_RUN)))
		return kt_ringset_add(source, map, cpu->map_bytes);

	err = kt_ringset_add_copy(source, map, cpu->map_bytes);
	munmap(map, cpu->map_bytes);
	return err;
}

/* The rings come first, so that the symbols and the clock that follow cover their records. */
static int take(struct kt_device *dev, struct kt_source *source)
{
	struct kt_trace *trace = &source->trace;
	u64 generation;
	int err;

	err = kt_device_read_status(dev, trace);
	for (size_t i = 0; !err && i < trace->cpus.n; i++)
		err = add_ring(dev, source, &trace->cpus.at[i]);
	if (err)
		return err;

	trace->types.on_demand = true;
	generation = trace->status.generation;
	err = kt_device_read_points(dev, trace) ?: kt_device_read_status(dev, trace);
	if (!err && trace->status.generation != generation)
		err = kt_fail(ESTALE, "the rings were cleared while they were being read");
	return err ?: kt_device_read_history(dev, trace) ?: kt_ringset_finish(source);
}

int kt_live_open(struct kt_source **source)
{
	struct kt_device dev;
	int err = kt_device_open(&dev, false);

	if (err)
		return err;
	for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
		*source = kt_ringset_new();
		err = take(&dev, *source);
		if (err) {
			kt_source_close(*source);
			*source = NULL;
		}
		if (err != -ESTALE)
			break;
	}
	kt_device_close(&dev);
	return err;
}

/* If this fails, the recording is merely saved once more before it is cleared. */
void kt_live_note_read(const struct kt_status *status)
{
	struct kt_device dev;

	if (status->flags & KT_STATUS_ON || kt_device_open(&dev, false))
		return;
	kt_device_control(&dev, KT_CMD_NOTE_READ, status->stop_time, 0);
	kt_device_close(&dev);
}
