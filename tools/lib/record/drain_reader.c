// SPDX-License-Identifier: GPL-2.0-only
/*
 * The threads that move records from the rings to the spool. The module sends no wake-ups,
 * so they poll.
 *
 * Helpers take records whenever a CPU is idle, which costs the workload nothing. A ring's
 * reader steps in when they leave it half full. It runs on that ring's CPU and outranks the
 * workload there, so the ring cannot fill while it reads, however busy the other CPUs are.
 * If it has to wait for another thread meanwhile, its guard keeps that CPU from the workload.
 */
#include "lib/record/drain_internal.h"

#include "lib/base/barrier.h"

#include <ktracer_ring.h>
#include <sched.h>
#include <time.h>

#define MIN_POLL_NS		100000ULL
#define MAX_POLL_NS		10000000ULL
/* For a run with no function entries. Its records come from kprobes and interrupts. */
#define UNMEASURED_HIT_PS	100000
/* The longest sleep where the rate of records has a known bound. */
#define MAX_PACED_NS		(NSEC_PER_SEC / 4)
/* The longest that records wait in a ring, and that a new ring goes unnoticed. */
#define FLUSH_NS		(NSEC_PER_SEC / 10)
#define SYNC_NS			(NSEC_PER_SEC / 100)
/* Helpers leave less than this, so as not to share cache lines with the ring's CPU. */
#define HELP_RECORDS		(2 * KT_RECORDS_PER_BLOCK)
/* The thread that a reader waits for may need the very CPU that its guard is holding. */
#define MAX_GUARD_NS		(NSEC_PER_SEC / 2)

/* The blocks of a ring that its records may fill, and those that they have filled. */
struct fill {
	u64 reach, blocks;
};

static struct fill fill_of(const struct kt_drain_ring *ring)
{
	const struct kt_ring_head *head = ring->map;
	u64 floor = READ_ONCE(head->floor_block);
	struct kt_ring_view view;

	kt_ring_look(head, &view);
	return (struct fill){ head->nr_blocks - KT_SPARE_BLOCKS, view.head_block - floor };
}

static bool is_filled(const struct kt_drain_ring *ring, u32 eighths)
{
	struct fill fill = fill_of(ring);

	return 8 * fill.blocks >= eighths * fill.reach;
}

/* The ring cannot fill in this time, even if its CPU does nothing but hit points. */
static u64 safe_sleep_ns(const struct kt_drain_ring *ring)
{
	struct fill fill = fill_of(ring);
	u64 room = (fill.reach - KT_MIN(fill.reach, fill.blocks + 1)) * KT_RECORDS_PER_BLOCK;
	u64 ns = room * (ring->drain->hit_ps ?: UNMEASURED_HIT_PS) / 1000 * 3 / 4;

	return KT_MIN(KT_MAX(ns, MIN_POLL_NS), MAX_POLL_NS);
}

static void sleep_ns(u64 ns)
{
	nanosleep(&(struct timespec){ .tv_nsec = (long)ns }, NULL);
}

void kt_drain_unwind(void *data, struct kt_event *to, const struct kt_event *sample)
{
	struct kt_drain_ring *ring = data;

	if (!ring->mappings_read)
		kt_collector_read_mappings(ring->drain->collector);
	ring->mappings_read = true;
	kt_collector_unwind(ring->drain->collector, to, sample);
}

/*
 * Records stay in the ring until they are in the file, where a crash dump or ktracedump
 * can still find them, unless the ring needs the room.
 */
static int release(struct kt_drain_ring *ring)
{
	const struct kt_ring_head *head = ring->map;

	if (READ_ONCE(head->streamed) >= ring->spooled ||
	    !(kt_spool_wrote(ring->drain->spool, ring->ticket) || is_filled(ring, 1)))
		return 0;
	return kt_device_consume(ring->drain->dev, ring->cpu.cpu, ring->spooled);
}

/* Ends the chunk. Its records were read before the history is, so that covers them. */
static int flush(struct kt_drain_ring *ring)
{
	struct kt_drain *drain = ring->drain;
	u64 time = kt_transcoder_time(ring->coder);
	struct kt_streams streams;
	int err;

	if (!kt_transcoder_end(ring->coder, &streams))
		return 0;
	err = kt_drain_sync(drain, time) ?: kt_spool_put(drain->spool, &streams, &ring->ticket);
	if (err)
		return err;
	ring->spooled = ring->reader.index;
	ring->waiting_ns = 0;
	ring->saved_time = KT_MAX(ring->saved_time, time);
	drain->bytes += streams.plain.bytes;
	return release(ring) ?: kt_drain_advance(drain);
}

/* Reads the records before index @end, and any that share a block with them. */
static int read_records(struct kt_drain_ring *ring, u64 end)
{
	struct kt_ring_span span;
	int ret = 0;

	while (ring->reader.index < end && (ret = kt_ring_peek(&ring->reader, &span)) > 0) {
		ring->mappings_read = false;
		ret = kt_transcoder_add(ring->coder, &span);
		kt_ring_skip(&ring->reader, &span);
		if (!ret && span.count)
			ret = flush(ring);
		if (ret)
			break;
	}
	return ret;
}

/*
 * Long chunks cost less, but to merge the CPUs by time, ktracedump must buffer whatever the
 * others have in the file beyond the slowest. So a chunk also ends if they get far ahead.
 */
static bool is_overdue(struct kt_drain_ring *ring, u64 now_ns)
{
	const struct kt_drain *drain = ring->drain;

	if (!ring->waiting_ns) {
		ring->waiting_ns = now_ns;
		ring->waiting_bytes = drain->bytes;
	}
	return drain->finishing || drain->max_bytes_per_sec ||
	       now_ns >= ring->waiting_ns + FLUSH_NS ||
	       drain->bytes - ring->waiting_bytes >= 2 * drain->chunk_bytes * drain->nr_rings;
}

/* Called with the ring's lock held. Returns 1 if it read any records. */
static int visit(struct kt_drain_ring *ring, u64 now_ns, bool helping)
{
	struct kt_drain *drain = ring->drain;
	u64 began = kt_cycles() - drain->margin, cpu_ns;
	struct kt_ring_view view;
	bool overdue, due;
	int err = release(ring);

	kt_ring_look(ring->map, &view);
	overdue = view.written > ring->spooled && is_overdue(ring, now_ns);
	due = overdue || (helping ? view.written >= ring->reader.index + HELP_RECORDS :
				    view.written > ring->spooled && is_filled(ring, 4));
	if (due && !err) {
		cpu_ns = helping ? 0 : kt_thread_cpu_ns(pthread_self());
		err = read_records(ring, view.written);
		/* Samples shrink as they are unwound, so a short chunk can hold much of the ring. */
		if (!err && (overdue || is_filled(ring, 3)))
			err = flush(ring);
		if (!helping)
			drain->read_ns += kt_thread_cpu_ns(pthread_self()) - cpu_ns;
	}
	/* This is what moves the watermark past idle and offline CPUs. */
	if (ring->spooled >= view.written)
		ring->saved_time = KT_MAX(ring->saved_time, began);
	return err ?: due;
}

/* Going offline takes a CPU's reader elsewhere, and only records show that it is back. */
static void go_to_cpu_of(const struct kt_drain_ring *ring)
{
	const struct kt_drain *drain = ring->drain;
	cpu_set_t only[ARRAY_SIZE(drain->allowed_cpus)];

	if (drain->finishing || !CPU_ISSET_S(ring->cpu.cpu, sizeof(only), drain->allowed_cpus))
		return;
	CPU_ZERO_S(sizeof(only), only);
	CPU_SET_S(ring->cpu.cpu, sizeof(only), only);
	sched_setaffinity(0, sizeof(only), only);
}

/* Waiting for a helper costs the workload time, but lends a stalled one our priority. */
static int watch(struct kt_drain_ring *ring, u64 now_ns, bool *drained)
{
	const struct kt_ring_head *head = ring->map;
	int ret;

	if (pthread_mutex_trylock(&ring->lock)) {
		*drained = false;
		if (!ring->drain->finishing && now_ns < ring->visited_ns + FLUSH_NS &&
		    !is_filled(ring, 5))
			return 0;
		pthread_mutex_lock(&ring->lock);
	}
	ring->visited_ns = now_ns;
	ret = visit(ring, now_ns, false);
	*drained &= ring->spooled >= READ_ONCE(head->commits);
	pthread_mutex_unlock(&ring->lock);
	return KT_MIN(ret, 0);
}

static void raise_alarm(struct kt_drain_reader *reader)
{
	const struct kt_drain_ring *ring = reader->drain->rings[reader->first];

	if (reader->has_guard && is_filled(ring, 3)) {
		reader->hurrying = true;
		sem_post(&reader->alarm);
	}
}

/* What must go on while no records come. */
static int keep_house(struct kt_drain *drain)
{
	if (drain->collector)
		kt_collector_read_mappings(drain->collector);
	return kt_drain_sync(drain, 0) ?: kt_drain_advance(drain) ?: kt_spool_tick(drain->spool);
}

static void rest(const struct kt_drain_ring *ring)
{
	const struct kt_ring_head *head = ring->map;
	struct kt_drain *drain = ring->drain;
	u64 quarter = ring->cpu.capacity * sizeof(struct kt_event) / 4;

	/* Each pass costs as much as many samples, so wait until a quarter could be full. */
	if (drain->max_bytes_per_sec && !drain->finishing) {
		kt_drain_wait(drain, KT_MIN(quarter * NSEC_PER_SEC / drain->max_bytes_per_sec,
					    MAX_PACED_NS));
		return;
	}
	if (READ_ONCE(head->commits) > READ_ONCE(head->streamed) &&
	    (u32)sched_getcpu() != ring->cpu.cpu)
		go_to_cpu_of(ring);
	sleep_ns(drain->finishing ? MIN_POLL_NS : safe_sleep_ns(ring));
}

void *kt_drain_reader_main(void *arg)
{
	struct kt_drain_reader *reader = arg;
	struct kt_drain *drain = reader->drain;
	u64 synced_ns = 0;
	int err = 0;

	if (!drain->max_bytes_per_sec)
		go_to_cpu_of(drain->rings[reader->first]);
	while (!err && !drain->error) {
		bool done = drain->finishing;
		u32 end = KT_MIN(reader->first + drain->rings_per_reader, drain->nr_rings);
		u64 now_ns = kt_now_ns();

		raise_alarm(reader);
		for (u32 i = reader->first; !err && i < end; i++)
			err = watch(drain->rings[i], now_ns, &done);
		if (done)
			break;
		if (!err && !reader->first && now_ns - synced_ns >= SYNC_NS) {
			err = keep_house(drain);
			synced_ns = now_ns;
		}
		reader->hurrying = false;
		rest(drain->rings[reader->first]);
	}
	reader->hurrying = false;
	kt_drain_fail(drain, err);
	return NULL;
}

/* A slow output must not hold up the workload, so the guard does not wait for the spool. */
void *kt_drain_guard_main(void *arg)
{
	struct kt_drain_reader *reader = arg;
	struct kt_drain *drain = reader->drain;
	const struct kt_drain_ring *ring = drain->rings[reader->first];

	go_to_cpu_of(ring);
	while (!drain->finishing) {
		u64 end_ns;

		sem_wait(&reader->alarm);
		if (!reader->hurrying)
			continue;
		if ((u32)sched_getcpu() != ring->cpu.cpu)
			go_to_cpu_of(ring);
		end_ns = kt_now_ns() + MAX_GUARD_NS;
		while (reader->hurrying && !drain->finishing && !kt_spool_is_full(drain->spool) &&
		       kt_now_ns() < end_ns)
			kt_cpu_relax();
	}
	return NULL;
}

void *kt_drain_helper_main(void *arg)
{
	struct kt_drain *drain = arg;
	u64 pause_ns = MAX_POLL_NS;

	while (!drain->finishing && !drain->error) {
		pause_ns = KT_MIN(pause_ns + pause_ns / 2, MAX_POLL_NS);
		for (u32 i = 0; i < drain->nr_rings; i++) {
			struct kt_drain_ring *ring = drain->rings[i];
			int ret;

			if (pthread_mutex_trylock(&ring->lock))
				continue;
			ret = visit(ring, kt_now_ns(), true);
			pthread_mutex_unlock(&ring->lock);
			if (ret < 0)
				kt_drain_fail(drain, ret);
			if (ret > 0)
				pause_ns = KT_MIN(pause_ns, safe_sleep_ns(ring) / 16);
		}
		sleep_ns(pause_ns);
	}
	return NULL;
}
