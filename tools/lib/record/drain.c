// SPDX-License-Identifier: GPL-2.0-only
/* What a drain's readers share: the rings, the history, the clock, watermarks and totals. */
#include "lib/record/drain_internal.h"

#include "lib/pmu/sampler.h"

#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <time.h>

#define MARGIN_NS		(NSEC_PER_SEC / 1000)
#define FORECAST_NS		(NSEC_PER_SEC / 5)
#define EPOCH_NS		(NSEC_PER_SEC / 4)
#define EPOCH_BYTES		(4 << 20)
#define READER_BYTES_PER_SEC	(32 << 20)	/* a small part of what one thread can save */
#define LAST_CHECKPOINT_GAP_SEC	64

enum { CHECKPOINT_PRIORITY = 1, READER_PRIORITY = 2 };

static void fail_locked(struct kt_drain *drain, int err)
{
	if (!err || drain->error)
		return;
	snprintf(drain->message, sizeof(drain->message), "%s", kt_error());
	drain->error = err;
}

void kt_drain_fail(struct kt_drain *drain, int err)
{
	pthread_mutex_lock(&drain->lock);
	fail_locked(drain, err);
	pthread_mutex_unlock(&drain->lock);
}

int kt_drain_check(struct kt_drain *drain)
{
	return drain->error ? kt_fail(-drain->error, "%s", drain->message) : 0;
}

/*
 * Among hundreds of busy tasks, no nice value gets a reader its turn before the
 * ring fills, so it is real-time where that is allowed. Signals stay with the
 * caller, and a closed pipe comes back as EPIPE.
 */
static int start_thread(pthread_t *thread, void *(*run)(void *), void *arg, int priority)
{
	struct sched_param param = { .sched_priority = priority };
	pthread_attr_t attr;
	sigset_t all;
	int err;

	sigfillset(&all);
	pthread_attr_init(&attr);
	pthread_attr_setsigmask_np(&attr, &all);
	pthread_attr_setinheritsched(&attr, PTHREAD_EXPLICIT_SCHED);
	pthread_attr_setschedpolicy(&attr, SCHED_FIFO);
	pthread_attr_setschedparam(&attr, &param);
	err = pthread_create(thread, &attr, run, arg);
	if (err == EPERM) {
		pthread_attr_setinheritsched(&attr, PTHREAD_INHERIT_SCHED);
		err = pthread_create(thread, &attr, run, arg);
	}
	pthread_attr_destroy(&attr);
	return err ? kt_fail(err, "cannot start a reader thread: %s", strerror(err)) : 0;
}

static int add_ring(struct kt_drain *drain, const struct kt_cpu_status *cpu)
{
	u32 index = drain->nr_rings / drain->rings_per_reader % KT_DRAIN_MAX_READERS;
	struct kt_drain_reader *reader = &drain->readers[index];
	struct kt_drain_ring *ring;
	void *map;
	int err;

	err = kt_device_map(drain->dev, cpu, &map);
	if (err)
		return err;
	ring = kt_zalloc(1, sizeof(*ring));
	*ring = (struct kt_drain_ring){
		.next = reader->rings, .map = map, .cpu = *cpu, .read_time = drain->synced_time,
	};
	err = kt_ring_reader_init(&ring->reader, &drain->dev->info, map, cpu->map_bytes);
	reader->rings = ring;
	reader->saved_time = KT_MIN(reader->saved_time, ring->read_time);
	drain->has_ring[cpu->cpu] = true;
	drain->nr_rings++;
	if (err || index < drain->nr_readers)
		return err;

	reader->drain = drain;
	err = start_thread(&reader->thread, kt_drain_reader_main, reader, READER_PRIORITY);
	if (!err)
		drain->nr_readers++;
	return err;
}

static int add_new_rings(struct kt_drain *drain)
{
	struct kt_trace now = {};
	int err = kt_device_read_status(drain->dev, &now);

	kt_vec_each(cpu, &now.cpus)
		if (!err && cpu->cpu < KT_MAX_CPUS && !drain->has_ring[cpu->cpu])
			err = add_ring(drain, cpu);
	kt_trace_free(&now);
	return err;
}

static double cycles_per_ns(const struct kt_trace *trace)
{
	return 1e9 / (double)(kt_trace_span_ns(trace, NSEC_PER_SEC) ?: 1);
}

/*
 * A record between two pairs has the same time for every reader of the file,
 * however much of it they have seen. Rather than a pair after each batch, add
 * one a little ahead, at the clock's present rate.
 */
static void forecast_clock(struct kt_drain *drain, struct kt_clock_pair now)
{
	double rate = cycles_per_ns(drain->trace), recent;
	struct kt_clock_pair then = drain->measured;

	if (now.mono_ns > then.mono_ns + FORECAST_NS / 10) {
		recent = (double)(now.time - then.time) / (double)(now.mono_ns - then.mono_ns);
		if (recent > rate * 0.8 && recent < rate * 1.25)
			rate = recent;
	}
	drain->measured = now;
	kt_trace_add_clock(drain->trace, now);
	now.time += (u64)(rate * FORECAST_NS);
	now.mono_ns += FORECAST_NS;
	kt_trace_add_clock(drain->trace, now);
}

/*
 * Any function may become a point during the run, and its module may be gone by the end,
 * so all types are read. A sampling session has no points, and needs none.
 */
int kt_drain_write_metadata(struct kt_writer *writer, struct kt_trace *trace)
{
	if (!(trace->status.flags & KT_STATUS_PRIVATE))
		kt_types_read_all(trace);
	return kt_writer_metadata(writer, trace);
}

static int sync_locked(struct kt_drain *drain)
{
	struct kt_trace *trace = drain->trace;
	struct kt_poll poll;
	bool changed = false;
	int err;

	err = kt_device_poll(drain->dev, &poll);
	if (!err && poll.nr_rings != drain->nr_rings && !drain->finishing)
		err = add_new_rings(drain);
	if (!err && poll.history_version != drain->history_version) {
		drain->history_version = poll.history_version;
		err = kt_device_get_config(drain->dev, &trace->config) ?:
		      kt_device_read_history(drain->dev, trace);
		changed = true;
	}
	if (!err && trace->clock.n &&
	    drain->newest_time > trace->clock.at[trace->clock.n - 1].time) {
		forecast_clock(drain, poll.now);
		changed = true;
	}
	if (!err && changed)
		err = kt_drain_write_metadata(drain->writer, trace);
	if (!err)
		drain->synced_time = poll.now.time - drain->margin;
	return err;
}

int kt_drain_sync(struct kt_drain *drain, u64 newest_time)
{
	int err = 0;

	pthread_mutex_lock(&drain->lock);
	/* Another reader may have done it for us. */
	if (!newest_time || newest_time > drain->newest_time || newest_time > drain->synced_time) {
		drain->newest_time = KT_MAX(drain->newest_time, newest_time);
		err = sync_locked(drain);
	}
	pthread_mutex_unlock(&drain->lock);
	return err;
}

int kt_drain_collect(struct kt_drain *drain, struct kt_batch **batches)
{
	struct kt_collector *collector = drain->collector;
	bool stacks = kt_collector_unwind(collector, batches);
	int err = 0;

	/* Another reader may have taken our symbols, and be about to save them. */
	pthread_mutex_lock(&drain->lock);
	if (stacks && kt_collector_publish(collector, drain->trace))
		err = kt_drain_write_metadata(drain->writer, drain->trace);
	kt_collector_forget(collector, kt_trace_mono_ns(drain->trace, drain->epoch.saved_time));
	pthread_mutex_unlock(&drain->lock);
	return err;
}

u64 kt_drain_saved_time(const struct kt_drain *drain)
{
	u64 time = drain->synced_time;

	for (u32 i = 0; i < drain->nr_readers; i++) {
		u64 saved = drain->readers[i].saved_time;

		time = KT_MIN(time, saved);
	}
	return time;
}

static bool epoch_over(const struct kt_drain *drain)
{
	u64 bytes = drain->epoch.bytes, ns = drain->epoch.ns;

	return drain->bytes - bytes >= EPOCH_BYTES || kt_now_ns() - ns >= EPOCH_NS;
}

/*
 * A watermark is held back for one epoch. A virtual CPU can stall between
 * taking a record's time and reserving its place for far longer than the
 * margin, and this lets that record in first.
 */
int kt_drain_advance(struct kt_drain *drain)
{
	int err = 0;

	if (!epoch_over(drain) || pthread_mutex_trylock(&drain->lock))
		return 0;
	if (epoch_over(drain)) {
		if (drain->epoch.saved_time > drain->epoch.watermark &&
		    drain->newest_time >= drain->epoch.watermark) {
			drain->epoch.watermark = drain->epoch.saved_time;
			err = kt_writer_watermark(drain->writer, drain->epoch.watermark);
		}
		drain->epoch.saved_time = kt_drain_saved_time(drain);
		drain->epoch.bytes = drain->bytes;
		drain->epoch.ns = kt_now_ns();
	}
	pthread_mutex_unlock(&drain->lock);
	return err;
}

static int read_totals(struct kt_device *dev, struct kt_trace *trace)
{
	return kt_device_read_status(dev, trace) ?: kt_device_read_points(dev, trace);
}

static int checkpoint(struct kt_drain *drain)
{
	struct kt_trace totals = {};
	int err = read_totals(drain->dev, &totals) ?: kt_writer_totals(drain->writer, &totals);

	kt_trace_free(&totals);
	return err;
}

/* Real-time readers that took the lock here could keep the main thread from it for ever. */
bool kt_drain_wait(struct kt_drain *drain, u64 ns)
{
	u64 end_ns = kt_now_ns() + ns;
	struct timespec until = { (time_t)(end_ns / NSEC_PER_SEC), (long)(end_ns % NSEC_PER_SEC) };

	/* Each waiter passes the wake-up on to the next. */
	if (!sem_clockwait(&drain->finish, CLOCK_MONOTONIC, &until))
		sem_post(&drain->finish);
	return !drain->finishing && !drain->error;
}

/* A checkpoint lists every point, so they grow rarer as the run goes on. */
static void *checkpointer_main(void *arg)
{
	struct kt_drain *drain = arg;
	u64 gap = 1;
	u64 bytes = 0;

	while (kt_drain_wait(drain, gap * NSEC_PER_SEC)) {
		if (bytes == drain->bytes)
			continue;
		bytes = drain->bytes;
		kt_drain_fail(drain, checkpoint(drain));
		gap = KT_MIN(gap * 2, LAST_CHECKPOINT_GAP_SEC);
	}
	return NULL;
}

/* Nobody else can change a private session's samplers, and timers have a known rate. */
static u64 max_bytes_per_sec(const struct kt_trace *trace)
{
	u64 bytes = 0;

	if (!(trace->status.flags & KT_STATUS_PRIVATE))
		return 0;
	for (u32 i = 0; i < trace->config.nr_samplers; i++) {
		const struct kt_sampler *sampler = &trace->config.samplers[i];
		bool copies_stack = sampler->flags & KT_SAMPLER_USER_STACK;
		u64 largest = 2048 + (copies_stack ? KT_MAX_USER_STACK : 0);

		if (!kt_sampler_is_timed(sampler))
			return 0;
		bytes += largest * (NSEC_PER_SEC / sampler->period + 1);
	}
	return bytes;
}

static int start_locked(struct kt_drain *drain)
{
	struct kt_trace *trace = drain->trace;
	int err;

	err = kt_device_read_status(drain->dev, trace) ?: kt_device_read_history(drain->dev, trace);
	if (err)
		return err;
	drain->history_version = trace->status.history_version;
	drain->margin = (u64)(cycles_per_ns(trace) * MARGIN_NS);
	drain->max_bytes_per_sec = max_bytes_per_sec(trace);
	if (drain->max_bytes_per_sec)
		drain->rings_per_reader = READER_BYTES_PER_SEC / drain->max_bytes_per_sec ?: 1;
	if (trace->clock.n)
		drain->measured = trace->clock.at[0];

	err = kt_drain_write_metadata(drain->writer, trace);
	err = err ?: checkpoint(drain) ?:
	      start_thread(&drain->checkpointer, checkpointer_main, drain, CHECKPOINT_PRIORITY);
	drain->has_checkpointer = !err;
	return err ?: sync_locked(drain);
}

struct kt_drain *kt_drain_start(struct kt_device *dev, struct kt_trace *trace,
				struct kt_writer *writer, struct kt_collector *collector)
{
	struct kt_drain *drain = kt_zalloc(1, sizeof(*drain));

	drain->dev = dev;
	drain->trace = trace;
	drain->writer = writer;
	drain->collector = collector;
	drain->rings_per_reader = 1;
	sched_getaffinity(0, sizeof(drain->allowed_cpus), &drain->allowed_cpus);
	sem_init(&drain->finish, 0, 0);
	kt_mutex_init(&drain->lock);

	pthread_mutex_lock(&drain->lock);
	fail_locked(drain, start_locked(drain));
	pthread_mutex_unlock(&drain->lock);
	return drain;
}

static void drain_free(struct kt_drain *drain)
{
	for (int i = 0; i < KT_DRAIN_MAX_READERS; i++) {
		struct kt_drain_ring *ring, *next;

		for (ring = drain->readers[i].rings; ring; ring = next) {
			next = ring->next;
			munmap(ring->map, ring->cpu.map_bytes);
			free(ring);
		}
	}
	sem_destroy(&drain->finish);
	pthread_mutex_destroy(&drain->lock);
	free(drain);
}

int kt_drain_finish(struct kt_drain *drain)
{
	int err;

	pthread_mutex_lock(&drain->lock);
	if (!drain->error)
		fail_locked(drain, sync_locked(drain));
	/* A reader may be stuck behind a real-time task on its ring's CPU. */
	for (u32 i = 0; !drain->error && i < drain->nr_readers; i++)
		pthread_setaffinity_np(drain->readers[i].thread, sizeof(drain->allowed_cpus),
				       &drain->allowed_cpus);
	drain->finishing = true;
	sem_post(&drain->finish);
	pthread_mutex_unlock(&drain->lock);

	for (u32 i = 0; i < drain->nr_readers; i++)
		pthread_join(drain->readers[i].thread, NULL);
	if (drain->has_checkpointer)
		pthread_join(drain->checkpointer, NULL);

	err = kt_drain_check(drain) ?: read_totals(drain->dev, drain->trace) ?:
	      kt_device_read_history(drain->dev, drain->trace);
	drain->trace->totals_final = !err;
	drain_free(drain);
	return err;
}
