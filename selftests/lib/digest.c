// SPDX-License-Identifier: GPL-2.0-only
#include "lib/digest.h"

#include "lib/base/map.h"
#include "lib/file/file.h"
#include "lib/rows/merge.h"

static void mix(u64 *hash, const void *data, size_t bytes)
{
	*hash = *hash * 0x100000001b3ULL + kt_hash_bytes(data, bytes);
}

#define mix_value(hash, value)	mix(hash, &(value), sizeof(value))
#define mix_vec(hash, v)	mix(hash, (v).at, (v).n * sizeof(*(v).at))

static void mix_image(u64 *hash, const struct kt_image *image)
{
	u64 numbers[] = { image->id, image->load_time, image->live_time, image->unload_time };

	mix_value(hash, numbers);
	mix(hash, image->name, strlen(image->name));
	mix(hash, image->build_id, image->build_id_bytes);
	for (size_t i = 0; i < image->nr_symbols; i++) {
		const struct kt_symbol *sym = &image->symbols[i];
		u64 fields[] = { sym->address, sym->bytes, sym->flags };

		mix_value(hash, fields);
		mix(hash, sym->name, strlen(sym->name));
	}
}

u64 digest_trace(const struct kt_trace *trace)
{
	u64 hash = 0;

	mix_value(&hash, trace->origin);
	mix_value(&hash, trace->info);
	mix_value(&hash, trace->config);
	mix_value(&hash, trace->status);
	mix_vec(&hash, trace->clock);
	mix_vec(&hash, trace->layouts);
	mix_vec(&hash, trace->cpus);
	mix_vec(&hash, trace->points);
	kt_vec_each(image, &trace->symtab.images)
		mix_image(&hash, *image);
	return hash;
}

static void mix_event(u64 *hash, const struct kt_row *row)
{
	u64 place[] = { row->cpu, row->seq, row->zseq, row->lost_before, row->prev_time };

	mix_value(hash, place);
	mix(hash, row->event, row->event->size);
}

struct digest digest_source(struct kt_source *source)
{
	struct digest digest = { .final_at_open = source->trace.totals_final };
	struct kt_merge *merge = kt_merge_new(source);
	struct kt_row row = {};
	u64 time = 0;

	while ((digest.err = kt_merge_next(merge, &row)) > 0) {
		digest.records++;
		digest.lost += row.lost_before;
		digest.backwards += row.event->time < time;
		time = row.event->time;
		mix_event(&digest.timeline, &row);
	}
	kt_merge_free(merge);
	digest.metadata = digest_trace(&source->trace);
	digest.final = source->trace.totals_final;
	memcpy(digest.damage, source->damage, sizeof(digest.damage));
	return digest;
}

struct digest digest_file(const char *path)
{
	struct kt_source *source;
	struct digest digest = { .err = kt_file_open(path, &source) };

	if (digest.err)
		return digest;
	digest = digest_source(source);
	kt_source_close(source);
	return digest;
}

struct digest digest_pipe(const char *path)
{
	char *command = kt_format("exec cat '%s'", path);
	FILE *pipe = popen(command, "re");
	struct digest digest;
	char name[32];

	if (!pipe)
		abort();
	snprintf(name, sizeof(name), "/proc/self/fd/%d", fileno(pipe));
	digest = digest_file(name);
	pclose(pipe);
	free(command);
	return digest;
}
