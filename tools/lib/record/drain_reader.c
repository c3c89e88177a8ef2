// SPDX-License-Identifier: GPL-2.0-only
/* One reader thread of a drain. The module sends no wake-ups, so it polls. */
#include "lib/record/drain_internal.h"

#include "lib/base/barrier.h"

#include <sched.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

/* A busy ring is polled before records this far apart could fill it. */
#define POLL_NS_PER_RECORD	25
#define MIN_POLL_NS		100000ULL
#define MAX_POLL_NS		10000000ULL
#define IDLE_BACKOFF		4
/* The longest sleep where the rate of records has a known bound. */
#define MAX_PACED_NS		(NSEC_PER_SEC / 4)
/* The longest that records wait in memory, and that a new ring goes unnoticed. */
#define FLUSH_NS		(NSEC_PER_SEC / 10)
#define SYNC_NS			(NSEC_PER_SEC / 100)
/* How long a reader stays on a ring's CPU after falling behind that ring. */
#define PRESS_NS		NSEC_PER_SEC
/* A reader may be up to twice this far ahead of the slowest. */
#define LEAD_BYTES		(4 * KT_DRAIN_STEP_BYTES)

struct state {
	struct kt_drain_reader *reader;
	struct kt_drain *drain;
	struct kt_encoder *encoder;

	/* Of the latest pass. */
	struct kt_drain_ring *rings;
	struct kt_batch *batches, **tail;
	u64 newest_time;
	bool caught_up, backlog;

	u64 lead_time, lead_bytes;	/* bytes read since it had saved up to that time */
	u64 flushed_ns, synced_ns, sleep_ns;
	const struct kt_drain_ring *pressed;	/* the ring whose CPU it has moved to */
	u64 pressed_ns;
};

#define for_each_ring(ring, state) \
	for (struct kt_drain_ring *ring = (state)->rings; ring; ring = ring->next)

static u64 last_time(const struct kt_batch *batch)
{
	u64 time = 0;

	kt_batch_each(event, batch)
		time = event->time;
	return time;
}

static int read_ring(struct state *state, struct kt_drain_ring *ring)
{
	u64 began = kt_cycles() - state->drain->margin, bytes = 0;
	struct kt_batch *batch, *last = NULL;
	int ret;

	while ((ret = kt_ring_read(&ring->reader, &batch)) > 0) {
		*state->tail = batch;
		state->tail = &batch->next;
		last = batch;
		bytes += batch->bytes;
		if (ring->reader.caught_up || bytes >= KT_DRAIN_STEP_BYTES)
			break;
	}
	if (last) {
		ring->read_time = last_time(last);
		state->newest_time = KT_MAX(state->newest_time, ring->read_time);
	}
	/* This is what moves the watermark past idle and offline CPUs. */
	if (ring->reader.caught_up)
		ring->read_time = KT_MAX(ring->read_time, began);
	else
		state->caught_up = false;

	ring->unsaved_bytes += bytes;
	state->lead_bytes += bytes;
	state->backlog |= bytes >= KT_MIN(KT_DRAIN_STEP_BYTES, ring->cpu.map_bytes / 8);
	return KT_MIN(ret, 0);
}

/* Records are read before the history is, so that it covers them. */
static int pass(struct state *state)
{
	struct kt_drain *drain = state->drain;
	u64 now = kt_now_ns();
	int err = 0;

	state->tail = &state->batches;
	state->newest_time = 0;
	state->caught_up = true;
	state->backlog = false;
	for_each_ring(ring, state)
		err = err ?: read_ring(state, ring);

	if (!err && (state->batches || (state->reader == drain->readers &&
					now - state->synced_ns >= SYNC_NS))) {
		err = kt_drain_sync(drain, state->newest_time);
		state->synced_ns = now;
	}
	if (!err && drain->collector && (state->batches || state->synced_ns == now))
		err = kt_drain_collect(drain, &state->batches);
	while (state->batches) {
		struct kt_batch *batch = state->batches;

		state->batches = batch->next;
		drain->bytes += batch->bytes;
		err = err ?: kt_encoder_add(state->encoder, batch);
		free(batch);
	}
	return err;
}

/* Large flushes compress better, but their records hold a share of the ring until then. */
static bool flush_due(const struct state *state)
{
	u64 unsaved = 0;

	for_each_ring(ring, state) {
		u64 share = ring->cpu.capacity * sizeof(struct kt_event) / 8;

		if (ring->unsaved_bytes >= KT_MIN(share, KT_DRAIN_STEP_BYTES))
			return true;
		unsaved += ring->unsaved_bytes;
	}
	return !unsaved || kt_now_ns() - state->flushed_ns >= FLUSH_NS ||
	       state->reader->saved_time < state->drain->wanted_time;
}

/* Consuming comes after the flush, so "streamed" never counts a record that was not saved. */
static int flush(struct state *state)
{
	struct kt_drain *drain = state->drain;
	bool flushed = false;
	u64 time = ~0ULL;

	for_each_ring(ring, state) {
		int err;

		time = KT_MIN(time, ring->read_time);
		if (!ring->unsaved_bytes)
			continue;
		err = flushed ? 0 : kt_encoder_flush(state->encoder);
		err = err ?: kt_device_consume(drain->dev, ring->cpu.cpu, ring->reader.index);
		if (err)
			return err;
		flushed = true;
		ring->unsaved_bytes = 0;
	}
	if (state->rings == state->reader->rings)
		state->reader->saved_time = time;
	state->flushed_ns = kt_now_ns();
	return 0;
}

/*
 * To merge the CPUs by time, ktracedump must buffer whatever one CPU has in the file
 * beyond the slowest. So a reader that is ahead asks the others to flush, and if it
 * gets further ahead it leaves its records in the ring until they have.
 */
static bool too_far_ahead(struct state *state)
{
	u64 saved_time = state->reader->saved_time;

	if (state->lead_bytes < LEAD_BYTES / 2)
		return false;
	if (kt_drain_saved_time(state->drain) < state->lead_time) {
		if (state->drain->wanted_time < state->lead_time)
			state->drain->wanted_time = state->lead_time;
		return state->lead_bytes >= LEAD_BYTES;
	}
	state->lead_time = state->drain->synced_time;
	state->lead_time = KT_MIN(state->lead_time, saved_time);
	state->lead_bytes = 0;
	return false;
}

/*
 * A CPU can make records faster than another can save them. A reader that falls
 * behind moves to that CPU, where it outranks the workload and so slows it down.
 */
static void apply_back_pressure(struct state *state)
{
	const cpu_set_t *allowed = &state->drain->allowed_cpus;

	for_each_ring(ring, state) {
		u64 unread = READ_ONCE(ring->reader.ring->commits) - ring->reader.index;
		cpu_set_t only = {};

		if (unread < ring->cpu.capacity / 4 || !CPU_ISSET(ring->cpu.cpu, allowed) ||
		    state->drain->finishing)
			continue;
		CPU_SET(ring->cpu.cpu, &only);
		if (state->pressed == ring || !sched_setaffinity(0, sizeof(only), &only))
			state->pressed = ring;
		state->pressed_ns = kt_now_ns();
		return;
	}
	if (state->pressed && kt_now_ns() - state->pressed_ns >= PRESS_NS) {
		sched_setaffinity(0, sizeof(*allowed), allowed);
		state->pressed = NULL;
	}
}

static void rest(struct state *state, bool idle)
{
	u64 busy_ns = state->rings->cpu.capacity * POLL_NS_PER_RECORD;
	struct timespec span = {};

	busy_ns = KT_MAX(busy_ns, MIN_POLL_NS);
	state->sleep_ns = idle ? KT_MAX(state->sleep_ns + state->sleep_ns / 4, busy_ns) : busy_ns;
	state->sleep_ns = KT_MIN(state->sleep_ns, KT_MIN(busy_ns * IDLE_BACKOFF, MAX_POLL_NS));
	span.tv_nsec = (long)state->sleep_ns;
	nanosleep(&span, NULL);
}

/* Each pass costs as much as many samples, so wait until a quarter of the ring could be full. */
static void rest_paced(struct state *state)
{
	u64 bytes = state->rings->cpu.capacity * sizeof(struct kt_event) / 4;
	u64 ns = bytes * NSEC_PER_SEC / state->drain->max_bytes_per_sec;

	kt_drain_wait(state->drain, KT_MIN(ns, MAX_PACED_NS));
}

static int run(struct state *state)
{
	struct kt_drain *drain = state->drain;
	bool done = false;
	int err = 0;

	while (!done && !err && !drain->error) {
		bool finishing = drain->finishing, waiting = too_far_ahead(state);
		u64 before = state->lead_bytes;

		state->rings = state->reader->rings;
		apply_back_pressure(state);
		if (!waiting) {
			err = pass(state);
			done = finishing && state->caught_up;
		}
		if (!err && (done || flush_due(state)))
			err = flush(state);
		err = err ?: kt_drain_advance(drain);

		/* Our own wake-ups leave a few records, so a trickle counts as idle. */
		if (drain->max_bytes_per_sec && !waiting && state->caught_up)
			rest_paced(state);
		else if (!done && (waiting || !state->backlog))
			rest(state, !waiting && state->lead_bytes - before < KT_BLOCK_SIZE / 4);
	}
	return err;
}

void *kt_drain_reader_main(void *arg)
{
	struct kt_drain_reader *reader = arg;
	struct state state = { .reader = reader, .drain = reader->drain };

	/* For where real-time scheduling was refused. */
	setpriority(PRIO_PROCESS, gettid(), -20);
	pthread_setname_np(pthread_self(), "kt-reader");

	state.encoder = kt_encoder_new(state.drain->writer);
	kt_drain_fail(state.drain, run(&state));
	if (!state.drain->error)
		reader->saved_time = ~0ULL;
	kt_encoder_free(state.encoder);
	return NULL;
}
