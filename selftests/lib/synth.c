// SPDX-License-Identifier: GPL-2.0-only
#include "lib/synth.h"

#include "lib/base/map.h"

#define MAX_RECORD_BYTES	(KT_BLOCK_SIZE - 8)

struct entry {
	struct kt_batch *batch;
	u64 watermark;		/* once it has been read */
};

struct synth {
	struct kt_source source;
	struct kt_dict functions;
	KT_VEC(u64) hits;		/* by function */
	KT_VEC(struct entry) entries;
	struct kt_batch *open;		/* takes the next record, if that follows on */
	struct kt_event *last;
};

static struct synth *to_synth(struct kt_source *source)
{
	return container_of(source, struct synth, source);
}

static struct kt_batch *copy_batch(const struct kt_batch *batch)
{
	return memcpy(kt_batch_alloc(batch->bytes), batch, sizeof(*batch) + batch->bytes);
}

static int synth_next(struct kt_source *source, struct kt_batch **batch)
{
	const struct entry *entry;

	if (source->done == source->total)
		return 0;
	entry = &to_synth(source)->entries.at[source->done++];
	*batch = copy_batch(entry->batch);
	source->watermark = entry->watermark;
	return 1;
}

static int synth_rewind(struct kt_source *source)
{
	source->done = 0;
	source->watermark = 0;
	return 0;
}

static void synth_close(struct kt_source *source)
{
	struct synth *synth = to_synth(source);

	kt_vec_each(entry, &synth->entries)
		free(entry->batch);
	free(synth->entries.at);
	free(synth->hits.at);
	free(synth->open);
	kt_dict_free(&synth->functions);
	kt_trace_free(&source->trace);
	free(synth);
}

struct synth *synth_new(u32 nr_cpus)
{
	static const struct kt_source_ops ops = { synth_next, synth_rewind, synth_close };
	struct synth *synth = kt_zalloc(1, sizeof(*synth));
	struct kt_trace *trace = &synth->source.trace;

	synth->source.ops = &ops;
	synth->open = kt_batch_alloc(KT_BLOCK_SIZE + MAX_RECORD_BYTES);
	trace->origin = (struct kt_origin){ .host = "synth", .release = "6.12.0-synth" };
	trace->info = (struct kt_info){
		.size = sizeof(trace->info),
		.abi_version = KT_ABI_VERSION,
		.features = KT_FEAT_SPIN_BOUND,
		.arch = KT_ARCH_X86_64,
		.nr_cpus = nr_cpus,
		.clock_hz = NSEC_PER_SEC,
		.psr_mask = KT_PSR_X86_IF,
	};
	trace->status.size = sizeof(trace->status);
	trace->status.flags = KT_STATUS_ALLOCATED;
	trace->status.nr_cpus = nr_cpus;
	for (u32 cpu = 0; cpu < nr_cpus; cpu++)
		*kt_vec_push(&trace->cpus) = (struct kt_cpu_status){
			.cpu = cpu,
			.flags = KT_CPU_ONLINE | KT_CPU_SELECTED,
			.capacity = KT_DEFAULT_RING_RECORDS,
		};
	return synth;
}

struct kt_trace *synth_trace(struct synth *synth)
{
	return &synth->source.trace;
}

static u64 address_of(size_t function)
{
	return SYNTH_TEXT + function * SYNTH_FUNCTION_BYTES;
}

u64 synth_function(struct synth *synth, const char *name)
{
	u32 id = kt_dict_add(&synth->functions, name, strlen(name));

	if (id == synth->hits.n)
		kt_vec_push(&synth->hits);
	return address_of(id);
}

static void close_batch(struct synth *synth)
{
	if (synth->open->count)
		kt_vec_push(&synth->entries)->batch = copy_batch(synth->open);
	synth->open->count = 0;
	synth->open->bytes = 0;
}

struct kt_event *synth_record(struct synth *synth, u32 cpu, u8 type, u64 time)
{
	struct kt_trace *trace = synth_trace(synth);
	struct kt_cpu_status *counts = &trace->cpus.at[cpu];
	struct kt_batch *open = synth->open;

	if (open->cpu != cpu || open->first_seq + open->count != counts->records ||
	    open->bytes >= KT_BLOCK_SIZE) {
		close_batch(synth);
		open->cpu = cpu;
		open->first_seq = counts->records;
	}
	synth->last = (void *)open->data + open->bytes;
	*synth->last = (struct kt_event){
		.size = sizeof(struct kt_event),
		.type = type,
		.time = time,
		.tid = SYNTH_PID,
		.pid = SYNTH_PID,
		.psr = KT_PSR_X86_IF,
		.comm = "synth",
	};
	open->count++;
	open->bytes += sizeof(struct kt_event);
	counts->records++;
	counts->kept++;
	trace->status.start_time = KT_MIN(trace->status.start_time ?: time, time);
	trace->status.stop_time = KT_MAX(trace->status.stop_time, time);
	return synth->last;
}

struct kt_event *synth_call(struct synth *synth, u32 cpu, u64 time, const char *function,
			     const char *caller)
{
	struct kt_event *rec = synth_record(synth, cpu, KT_EVENT_ENTRY, time);

	rec->ip = synth_function(synth, function);
	rec->caller = caller ? synth_function(synth, caller) + SYNTH_CALL_OFFSET : 0;
	synth->hits.at[(rec->ip - SYNTH_TEXT) / SYNTH_FUNCTION_BYTES]++;
	synth_trace(synth)->cpus.at[cpu].hits++;
	return rec;
}

void synth_mark(struct synth *synth, u32 cpu, u64 time, const char *text)
{
	synth_record(synth, cpu, KT_EVENT_MARK, time);
	synth_part(synth, KT_PART_TEXT, strlen(text), 0, text, strlen(text));
}

void synth_part(struct synth *synth, u8 type, u8 count, u32 info, const void *data, size_t bytes)
{
	struct kt_part *item = (void *)kt_event_next(synth->last);
	size_t size = sizeof(*item) + (bytes + 7) / 8 * 8;

	if (synth->last->size + size > MAX_RECORD_BYTES)
		abort();
	memset(item, 0, size);
	*item = (struct kt_part){ size, type, count, info };
	memcpy(item->value, data, bytes);
	synth->last->size += size;
	synth->open->bytes += size;
}

void synth_lose(struct synth *synth, u32 cpu, u64 count)
{
	struct kt_cpu_status *counts = &synth_trace(synth)->cpus.at[cpu];

	counts->records += count;
	counts->overwritten += count;
}

static void add_vmlinux(struct synth *synth)
{
	struct kt_image *image = kt_zalloc(1, sizeof(*image));
	size_t bytes = 0;
	char *name;

	kt_vec_each(key, &synth->functions.keys)
		bytes += key->bytes + 1;
	*image = (struct kt_image){ .name = "vmlinux", .strings = kt_alloc(bytes) };
	image->symbols = kt_zalloc(synth->functions.keys.n, sizeof(*image->symbols));
	name = image->strings;
	kt_vec_each(key, &synth->functions.keys) {
		image->symbols[image->nr_symbols] = (struct kt_symbol){
			.address = address_of(image->nr_symbols),
			.bytes = SYNTH_FUNCTION_BYTES,
			.flags = KT_SYM_TEXT,
			.name = name,
		};
		image->nr_symbols++;
		name = mempcpy(name, key->data, key->bytes + 1);
	}
	kt_symtab_add(&synth_trace(synth)->symtab, image);
}

static void add_totals(struct synth *synth)
{
	struct kt_trace *trace = synth_trace(synth);
	struct kt_status *status = &trace->status;
	u64 later = status->stop_time + NSEC_PER_SEC;

	status->time = status->stop_time;
	status->on_ns = status->on_ns ?: status->stop_time - status->start_time;
	for (size_t i = 0; i < synth->hits.n; i++)
		if (synth->hits.at[i])
			*kt_vec_push(&trace->points) = (struct kt_point){
				.address = address_of(i),
				.hits = synth->hits.at[i],
			};
	status->nr_points = trace->points.n;
	trace->totals_final = true;
	if (!trace->clock.n) {
		*kt_vec_push(&trace->clock) = (struct kt_clock_pair){ 1, 1 };
		*kt_vec_push(&trace->clock) = (struct kt_clock_pair){ later, later };
	}
}

struct kt_source *synth_source(struct synth *synth)
{
	u64 earliest = ~0ULL;

	close_batch(synth);
	add_vmlinux(synth);
	add_totals(synth);
	for (size_t i = synth->entries.n; i--;) {
		synth->entries.at[i].watermark = earliest;
		kt_batch_each(rec, synth->entries.at[i].batch)
			earliest = KT_MIN(earliest, rec->time);
	}
	synth->source.total = synth->entries.n;
	return &synth->source;
}
