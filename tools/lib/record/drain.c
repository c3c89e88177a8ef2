// SPDX-License-Identifier: GPL-2.0-only
/* What a drain's readers share: the rings, the history, the clock, watermarks and totals. */
#include "lib/record/drain_internal.h"

#include "lib/pmu/sampler.h"

#include <stdio.h>
#include <sys/mman.h>
#include <time.h>

#define MARGIN_NS		(NSEC_PER_SEC / 1000)
#define FORECAST_NS		(NSEC_PER_SEC / 5)
#define EPOCH_NS		(NSEC_PER_SEC / 4)
#define EPOCH_BYTES		(4 << 20)
#define READER_BYTES_PER_SEC	(32 << 20)	/* a small part of what one thread can save */
#define RINGS_PER_HELPER	2
/* ktracedump holds a decoded chunk for each CPU, so many CPUs get smaller chunks. */
#define BYTES_FOR_ALL_CHUNKS	(32 << 20)
#define LAST_CHECKPOINT_GAP_NS	(64 * NSEC_PER_SEC)
/* Until then, checkpoints get one part in this many of a CPU's time. */
#define CHECKPOINT_SHARE	500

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

/* Helpers and guards are of use only beside a reader that has a CPU to itself, and outranks them. */
static bool has_company(const struct kt_drain *drain)
{
	return !drain->max_bytes_per_sec &&
	       CPU_COUNT_S(sizeof(drain->allowed_cpus), drain->allowed_cpus) > 1 &&
	       kt_thread_is_realtime(drain->readers[0].thread);
}

static int add_helper(struct kt_drain *drain)
{
	pthread_t *thread = &drain->helpers[drain->nr_helpers];
	int err;

	if (drain->nr_helpers == KT_DRAIN_MAX_HELPERS ||
	    drain->nr_helpers * RINGS_PER_HELPER >= drain->nr_rings)
		return 0;
	err = kt_thread_start(thread, "kt-helper", KT_RANK_WRITER, kt_drain_helper_main, drain);
	if (err)
		return err;
	kt_thread_set_rank(*thread, KT_RANK_SPARE);
	drain->nr_helpers++;
	return 0;
}

static int add_reader(struct kt_drain *drain, u32 first)
{
	struct kt_drain_reader *reader = &drain->readers[drain->nr_readers];
	int err;

	*reader = (struct kt_drain_reader){ .drain = drain, .first = first };
	sem_init(&reader->alarm, 0, 0);
	err = kt_thread_start(&reader->thread, "kt-reader", KT_RANK_READER, kt_drain_reader_main,
			      reader);
	if (err)
		return err;
	drain->nr_readers++;
	if (!has_company(drain))
		return 0;
	err = kt_thread_start(&reader->guard, "kt-guard", KT_RANK_GUARD, kt_drain_guard_main, reader);
	reader->has_guard = !err;
	return err ?: add_helper(drain);
}

static void free_ring(struct kt_drain_ring *ring)
{
	kt_transcoder_free(ring->coder);
	munmap(ring->map, ring->cpu.map_bytes);
	pthread_mutex_destroy(&ring->lock);
	free(ring);
}

static int add_ring(struct kt_drain *drain, const struct kt_cpu_status *cpu)
{
	/* A chunk's records stay in the ring until it ends. */
	u64 chunk_bytes = KT_MIN(drain->chunk_bytes, cpu->capacity * sizeof(struct kt_event) / 4);
	u32 index = drain->nr_rings;
	struct kt_drain_ring *ring;
	void *map;
	int err;

	err = kt_device_map(drain->dev, cpu, &map);
	if (err)
		return err;
	ring = kt_zalloc(1, sizeof(*ring));
	*ring = (struct kt_drain_ring){
		.drain = drain, .map = map, .cpu = *cpu, .saved_time = drain->synced_time,
		.coder = kt_transcoder_new(&drain->dev->info, chunk_bytes,
					   drain->collector ? kt_drain_unwind : NULL, ring),
	};
	kt_mutex_init(&ring->lock);
	err = ring->coder ? kt_ring_reader_init(&ring->reader, &drain->dev->info, map,
						cpu->map_bytes) : -ENOMEM;
	if (err) {
		free_ring(ring);
		return err;
	}
	ring->spooled = ring->reader.index;
	drain->has_ring[cpu->cpu] = true;
	drain->rings[index] = ring;
	drain->nr_rings++;
	return index % drain->rings_per_reader ? 0 : add_reader(drain, index);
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

/* The lock keeps a thread that finds no new symbols from overtaking the one that took them. */
static int write_user_symbols(struct kt_drain *drain)
{
	kt_collector_forget(drain->collector,
			    kt_trace_mono_ns(drain->trace, drain->epoch.saved_time));
	if (!kt_collector_publish(drain->collector, drain->trace))
		return 0;
	return kt_drain_write_metadata(drain->writer, drain->trace);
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
	if (!err && drain->collector)
		err = write_user_symbols(drain);
	pthread_mutex_unlock(&drain->lock);
	return err;
}

/* No record earlier than this is still to reach the spool, from any ring. */
static u64 saved_time(const struct kt_drain *drain)
{
	u64 time = drain->synced_time;

	for (u32 i = 0; i < drain->nr_rings; i++) {
		u64 saved = drain->rings[i]->saved_time;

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
		drain->epoch.saved_time = saved_time(drain);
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
	u64 begin_ns = kt_thread_cpu_ns(pthread_self());
	struct kt_trace totals = {};
	int err = read_totals(drain->dev, &totals) ?: kt_writer_totals(drain->writer, &totals);

	kt_trace_free(&totals);
	drain->checkpoint_ns = kt_thread_cpu_ns(pthread_self()) - begin_ns;
	return err;
}

/* Real-time readers that took the lock here could keep the main thread from it for ever. */
bool kt_drain_wait(struct kt_drain *drain, u64 ns)
{
	u64 end_ns = kt_local_ns() + ns;
	struct timespec until = { (time_t)(end_ns / NSEC_PER_SEC), (long)(end_ns % NSEC_PER_SEC) };

	/* Each waiter passes the wake-up on to the next. */
	if (!sem_clockwait(&drain->finish, CLOCK_MONOTONIC, &until))
		sem_post(&drain->finish);
	return !drain->finishing && !drain->error;
}

/* A checkpoint lists every point, so they grow rarer as the run goes on, and with many points. */
static void *checkpointer_main(void *arg)
{
	struct kt_drain *drain = arg;
	u64 gap_ns = NSEC_PER_SEC, bytes = 0;

	for (;;) {
		gap_ns = KT_MAX(gap_ns, drain->checkpoint_ns * CHECKPOINT_SHARE);
		gap_ns = KT_MIN(gap_ns, LAST_CHECKPOINT_GAP_NS);
		if (!kt_drain_wait(drain, gap_ns))
			return NULL;
		if (bytes == drain->bytes)
			continue;
		bytes = drain->bytes;
		kt_drain_fail(drain, checkpoint(drain));
		gap_ns *= 2;
	}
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
	drain->hit_ps = trace->status.hit_ps;
	drain->chunk_bytes = KT_MAX(BYTES_FOR_ALL_CHUNKS / (trace->cpus.n ?: 1), KT_BLOCK_SIZE);
	drain->chunk_bytes = KT_MIN(drain->chunk_bytes, KT_RECORDS_MAX_BYTES);
	drain->max_bytes_per_sec = max_bytes_per_sec(trace);
	if (drain->max_bytes_per_sec)
		drain->rings_per_reader = READER_BYTES_PER_SEC / drain->max_bytes_per_sec ?: 1;
	if (trace->clock.n)
		drain->measured = trace->clock.at[0];

	err = kt_drain_write_metadata(drain->writer, trace);
	err = err ?: checkpoint(drain) ?: kt_spool_start(drain->spool, drain->writer) ?:
	      kt_thread_start(&drain->checkpointer, "kt-totals", KT_RANK_WRITER, checkpointer_main,
			      drain);
	drain->has_checkpointer = !err;
	return err ?: sync_locked(drain);
}

struct kt_drain *kt_drain_start(struct kt_device *dev, struct kt_trace *trace,
				struct kt_writer *writer, struct kt_spool *spool,
				struct kt_collector *collector)
{
	struct kt_drain *drain = kt_zalloc(1, sizeof(*drain));

	drain->dev = dev;
	drain->trace = trace;
	drain->writer = writer;
	drain->spool = spool;
	drain->collector = collector;
	drain->rings_per_reader = 1;
	sched_getaffinity(0, sizeof(drain->allowed_cpus), drain->allowed_cpus);
	sem_init(&drain->finish, 0, 0);
	kt_mutex_init(&drain->lock);

	pthread_mutex_lock(&drain->lock);
	fail_locked(drain, start_locked(drain));
	pthread_mutex_unlock(&drain->lock);
	return drain;
}

void kt_drain_pace(struct kt_drain *drain, const struct kt_status *status)
{
	drain->hit_ps = status->hit_ps;
}

struct kt_drain_stats kt_drain_stats(struct kt_drain *drain)
{
	struct kt_drain_stats stats = { .spool = kt_spool_stats(drain->spool) };

	stats.read_ns = drain->read_ns;
	stats.urgent_ns = stats.read_ns + stats.spool.hurried_ns;
	for (u32 i = 0; i < drain->nr_readers && !drain->error; i++)
		if (drain->readers[i].has_guard)
			stats.urgent_ns += kt_thread_cpu_ns(drain->readers[i].guard);
	stats.spare_ns = stats.spool.spare_ns;
	for (u32 i = 0; i < drain->nr_readers && !drain->error; i++)
		stats.poll_ns += kt_thread_cpu_ns(drain->readers[i].thread);
	stats.poll_ns -= KT_MIN(stats.poll_ns, stats.read_ns);
	for (u32 i = 0; i < drain->nr_helpers && !drain->error; i++)
		stats.spare_ns += kt_thread_cpu_ns(drain->helpers[i]);
	return stats;
}

static void drain_free(struct kt_drain *drain)
{
	for (u32 i = 0; i < drain->nr_rings; i++)
		free_ring(drain->rings[i]);
	sem_destroy(&drain->finish);
	pthread_mutex_destroy(&drain->lock);
	free(drain);
}

static void join_reader(struct kt_drain *drain, struct kt_drain_reader *reader)
{
	pthread_join(reader->thread, NULL);
	if (reader->has_guard) {
		pthread_setaffinity_np(reader->guard, sizeof(drain->allowed_cpus), drain->allowed_cpus);
		sem_post(&reader->alarm);
		pthread_join(reader->guard, NULL);
	}
	sem_destroy(&reader->alarm);
}

static void stop_threads(struct kt_drain *drain)
{
	pthread_mutex_lock(&drain->lock);
	if (!drain->error)
		fail_locked(drain, sync_locked(drain));
	/* A reader may be stuck behind a real-time task on its ring's CPU. */
	for (u32 i = 0; !drain->error && i < drain->nr_readers; i++)
		pthread_setaffinity_np(drain->readers[i].thread, sizeof(drain->allowed_cpus),
				       drain->allowed_cpus);
	for (u32 i = 0; i < drain->nr_helpers; i++)
		kt_thread_set_rank(drain->helpers[i], KT_RANK_WRITER);
	drain->finishing = true;
	sem_post(&drain->finish);
	pthread_mutex_unlock(&drain->lock);

	for (u32 i = 0; i < drain->nr_readers; i++)
		join_reader(drain, &drain->readers[i]);
	for (u32 i = 0; i < drain->nr_helpers; i++)
		pthread_join(drain->helpers[i], NULL);
	if (drain->has_checkpointer)
		pthread_join(drain->checkpointer, NULL);
}

int kt_drain_finish(struct kt_drain *drain)
{
	int err;

	stop_threads(drain);
	kt_drain_fail(drain, kt_spool_stop(drain->spool));
	err = kt_drain_check(drain);
	for (u32 i = 0; !err && i < drain->nr_rings; i++)
		err = kt_device_consume(drain->dev, drain->rings[i]->cpu.cpu,
					drain->rings[i]->spooled);
	err = err ?: read_totals(drain->dev, drain->trace) ?:
	      kt_device_read_history(drain->dev, drain->trace);
	drain->trace->totals_final = !err;
	drain_free(drain);
	return err;
}
