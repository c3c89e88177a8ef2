// SPDX-License-Identifier: GPL-2.0-only
/* Builds a trace from a crash dump, by following struct kt_crash_state to the rings. */
#include "lib/vmcore/vmcore.h"

#include <stdio.h>
#include <sys/mman.h>

#include "lib/base/barrier.h"
#include "lib/live/ringset.h"
#include "lib/vmcore/core.h"

#include <ktracer_ring.h>

#define MAX_HISTORY_BYTES	(64 << 20)
#define MAX_RING_BYTES		(1ULL << 32)

struct reader {
	struct kt_core core;
	struct kt_crash_state state;
	struct kt_source *source;
	struct kt_trace *trace;
	u32 unfinished[KT_MAX_CPUS];
};

static void missing(struct reader *reader, const char *what)
{
	kt_source_damage(reader->source, "%s %s, so %s could not be read", reader->core.path,
			 reader->core.cut ? "is cut short" : "is damaged or lacks pages", what);
}

/* Reads a struct of @their_size bytes, which may be an older or newer version than ours. */
static bool read_sized(struct reader *reader, u64 address, size_t their_size, void *to, size_t size)
{
	memset(to, 0, size);
	return kt_core_read(&reader->core, address, to, KT_MIN(size, their_size));
}

/* Reads a struct whose first member is its size. */
static bool read_struct(struct reader *reader, u64 address, void *to, size_t size)
{
	u32 their_size;

	return kt_core_read(&reader->core, address, &their_size, sizeof(their_size)) &&
	       read_sized(reader, address, their_size, to, size);
}

static bool read_state(struct reader *reader)
{
	struct kt_crash_state *state = &reader->state;
	struct kt_trace *trace = reader->trace;
	struct kt_origin *origin = &trace->origin;

	if (!read_struct(reader, reader->core.descriptor.state, state, sizeof(*state)) ||
	    !read_struct(reader, state->info, &trace->info, sizeof(trace->info)) ||
	    !read_struct(reader, state->status, &trace->status, sizeof(trace->status)) ||
	    !read_struct(reader, state->config, &trace->config, sizeof(trace->config)))
		return false;

	snprintf(origin->host, sizeof(origin->host), "%.70s", state->host);
	snprintf(origin->release, sizeof(origin->release), "%.70s", state->release);
	snprintf(origin->version, sizeof(origin->version), "%.70s", state->version);
	origin->wall_offset_ns = state->wall_offset_ns;
	return state->nr_cpus <= KT_MAX_CPUS && state->nr_points <= 2 * KT_MAX_POINTS &&
	       kt_trace_check_setup(&trace->info, &trace->config);
}

static bool read_history_entry(struct reader *reader, u64 address, u32 *id, size_t *room)
{
	struct kt_history head, *entry;
	bool good;

	if (!kt_core_read(&reader->core, address, &head, sizeof(head)) ||
	    head.size < sizeof(head) || head.size > *room || head.id <= *id)
		return false;
	*id = head.id;
	*room -= head.size;
	entry = kt_alloc(head.size);
	good = kt_core_read(&reader->core, address, entry, head.size) &&
	       !kt_trace_add_history(reader->trace, entry, head.size);
	free(entry);
	return good;
}

static void read_history(struct reader *reader)
{
	u64 link = reader->state.history;
	size_t room = MAX_HISTORY_BYTES;
	u32 id = 0;

	while (kt_core_read(&reader->core, link, &link, sizeof(link))) {
		if (link == reader->state.history)
			return;
		if (!read_history_entry(reader, link + reader->state.history_offset, &id, &room))
			break;
	}
	missing(reader, "the symbols of some modules");
}

static bool read_points(struct reader *reader)
{
	const struct kt_crash_state *state = &reader->state;
	struct kt_trace *trace = reader->trace;

	for (u32 i = 0; i < state->nr_points; i++) {
		u64 address = state->points + (u64)i * state->point_stride, unlisted_at_ns;
		struct kt_point *point = kt_vec_push(&trace->points);

		if (!read_sized(reader, address, state->point_size, point, sizeof(*point)))
			return false;
		if (point->state == KT_POINT_LISTED)
			continue;
		if (!kt_core_read(&reader->core, address + state->unlisted_offset, &unlisted_at_ns,
				  sizeof(unlisted_at_ns)))
			return false;
		point->missed_ns += trace->status.on_ns - KT_MIN(unlisted_at_ns,
								 trace->status.on_ns);
	}
	return true;
}

static bool add_hits(struct reader *reader, u64 address, struct kt_cpu_status *cpu)
{
	struct kt_trace *trace = reader->trace;
	u64 *hits = kt_zalloc(trace->points.n, sizeof(*hits));
	bool good = kt_core_read(&reader->core, address, hits, trace->points.n * sizeof(*hits));

	for (size_t i = 0; good && i < trace->points.n; i++) {
		trace->points.at[i].hits += hits[i];
		cpu->hits += hits[i];
	}
	free(hits);
	return good;
}

/*
 * Only the blocks that were ever used are read, since a filtered dump leaves
 * out pages of zeroes. One that is missing stays empty and shows as damage.
 */
static bool read_blocks(struct reader *reader, u64 address, struct kt_ring_head *ring)
{
	struct kt_ring_view view;
	bool whole = true, salvageable = true;

	kt_ring_look(ring, &view);
	for (u64 i = 0; i <= view.head_block && i < ring->nr_blocks; i++) {
		char *block = (char *)kt_ring_block(ring, i);
		u32 used = i == view.head_block ? (u16)ring->cursor : KT_BLOCK_SIZE;

		if (kt_core_read(&reader->core, address + (block - (char *)ring), block, used))
			continue;
		whole = false;
		/* Salvage writes from the stable block on, and must not touch missing ones. */
		if (kt_cursor_block(i << KT_BLOCK_SHIFT, view.stable_block, ring->nr_blocks) <=
		    view.head_block)
			salvageable = false;
	}
	if (salvageable)
		reader->unfinished[ring->cpu] = kt_ring_salvage(ring);
	return whole;
}

static bool add_ring(struct reader *reader, u64 address, u32 cpu)
{
	struct kt_ring_head head, *ring;
	size_t bytes;
	bool whole;

	if (!kt_core_read(&reader->core, address, &head, sizeof(head)))
		return false;
	bytes = head.data_offset + (u64)head.nr_blocks * KT_BLOCK_SIZE;
	if (head.cpu != cpu || head.nr_blocks <= KT_SPARE_BLOCKS || head.data_offset % 8 ||
	    head.data_offset < sizeof(head) || bytes > MAX_RING_BYTES)
		return false;
	ring = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
		    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (ring == MAP_FAILED)
		return false;

	*ring = head;
	whole = read_blocks(reader, address, ring);
	return !kt_ringset_add(reader->source, ring, bytes) && whole;
}

static void read_cpus(struct reader *reader)
{
	const struct kt_crash_state *state = &reader->state;

	for (u32 nr = 0; nr < state->nr_cpus; nr++) {
		struct kt_crash_cpu cpu;

		if (!read_sized(reader, state->cpus + (u64)nr * state->cpu_size, state->cpu_size,
				&cpu, sizeof(cpu))) {
			missing(reader, "some rings");
			return;
		}
		if (cpu.hits && !add_hits(reader, cpu.hits, &cpu.status))
			missing(reader, "some hit counts");
		if (!cpu.ring)
			continue;
		cpu.status.cpu = nr;
		*kt_vec_push(&reader->trace->cpus) = cpu.status;
		if (!add_ring(reader, cpu.ring, nr))
			missing(reader, "some records");
	}
}

/* The device leaves these points out of its list too. */
static void drop_unhit_removed_points(struct kt_trace *trace)
{
	size_t kept = 0;

	kt_vec_each(point, &trace->points)
		if (point->state == KT_POINT_LISTED || point->hits)
			trace->points.at[kept++] = *point;
	trace->points.n = kept;
}

/*
 * A machine that hung, or was dumped while running, went on tracing after its status
 * was last saved. Extend the time that tracing was on up to the last record.
 */
static int extend_time_on(struct kt_source *source)
{
	struct kt_status *status = &source->trace.status;
	u64 last = status->time, more_ns;
	struct kt_batch *batch;

	if (!(status->flags & KT_STATUS_ON))
		return 0;
	while (source->ops->next(source, &batch) > 0) {
		kt_batch_each(event, batch)
			last = KT_MAX(last, event->time);
		free(batch);
	}
	more_ns = kt_trace_span_ns(&source->trace, last - status->time);
	status->on_ns += more_ns;
	status->time = last;
	kt_vec_each(point, &source->trace.points)
		if (point->state != KT_POINT_LISTED)
			point->missed_ns += more_ns;
	return source->ops->rewind(source);
}

static int read_trace(struct reader *reader)
{
	const char *path = reader->core.path;
	int err;

	if (!read_state(reader))
		return kt_fail(EBADMSG, "%s %s, and the tracer's state cannot be read", path,
			       reader->core.cut ? "is cut short" : "is damaged");
	if (!(reader->trace->status.flags & KT_STATUS_ALLOCATED))
		return kt_fail(ENODATA, "%s holds no trace: %s", path,
			       "ktracer.ko was loaded, but had no rings");

	read_history(reader);
	if (kt_core_add_symbols(&reader->core, &reader->trace->symtab))
		missing(reader, "the kernel's symbols");
	if (!read_points(reader)) {
		reader->trace->points.n = 0;
		missing(reader, "the function list");
	}
	read_cpus(reader);
	drop_unhit_removed_points(reader->trace);
	err = kt_ringset_finish(reader->source);
	kt_vec_each(cpu, &reader->trace->cpus) {
		u64 unfinished = KT_MIN(cpu->kept, reader->unfinished[cpu->cpu]);

		cpu->kept -= unfinished;
		cpu->dropped += unfinished;
	}
	return err ?: extend_time_on(reader->source);
}

int kt_vmcore_open(const char *path, struct kt_source **source)
{
	struct reader reader = { .source = kt_ringset_new() };
	int err;

	reader.trace = &reader.source->trace;
	err = kt_core_open(&reader.core, path) ?: kt_core_find_kernel(&reader.core) ?:
	      read_trace(&reader);
	kt_core_close(&reader.core);
	if (err)
		kt_source_close(reader.source);
	else
		*source = reader.source;
	return err;
}
