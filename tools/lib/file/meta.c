// SPDX-License-Identifier: GPL-2.0-only
#include "lib/file/meta.h"

#define MAX_KEPT_BYTES	(128 << 20)
#define MAX_POINTS	(1 << 20)	/* removed ones included */
/* Limits for one chunk. Short elements are padded, so a few bytes can expand to a whole layout. */
#define MAX_PAIRS	16384
#define MAX_LAYOUTS	64

#define terminate(text)	((text)[sizeof(text) - 1] = '\0')

bool kt_meta_keep(struct kt_fields_in *in, struct kt_meta_reader *reader, size_t bytes)
{
	in->bad |= bytes > MAX_KEPT_BYTES - reader->kept_bytes;
	if (!in->bad)
		reader->kept_bytes += bytes;
	return !in->bad;
}

static size_t put_slice(struct kt_out *out, const void *array, size_t count, size_t size)
{
	kt_put_array(out, array, count, size);
	return count;
}

static size_t put_setup(struct kt_out *out, const struct kt_trace *trace,
			size_t first __maybe_unused)
{
	kt_put_struct(out, &trace->origin);
	kt_put_struct(out, &trace->info);
	kt_put_struct(out, &trace->config);
	return 0;
}

static void get_setup(struct kt_fields_in *in, struct kt_meta_reader *reader)
{
	struct kt_origin origin;
	struct kt_config config;
	struct kt_info info;

	kt_get_struct(in, &origin);
	kt_get_struct(in, &info);
	kt_get_struct(in, &config);
	terminate(origin.host);
	terminate(origin.release);
	terminate(origin.version);
	terminate(origin.tool_version);
	terminate(origin.command);
	in->bad |= !kt_trace_check_setup(&info, &config);
	if (in->bad)
		return;
	reader->has_setup = true;
	reader->trace->origin = origin;
	reader->trace->info = info;
	reader->trace->config = config;
}

static size_t put_clock(struct kt_out *out, const struct kt_trace *trace, size_t first)
{
	return put_slice(out, trace->clock.at + first, KT_MIN(trace->clock.n - first, MAX_PAIRS),
			 sizeof(*trace->clock.at));
}

static void get_clock(struct kt_fields_in *in, struct kt_meta_reader *reader)
{
	typeof(reader->trace->clock) pairs;

	kt_get_vec(in, &pairs, MAX_PAIRS);
	kt_vec_each(pair, &pairs)
		if (kt_meta_keep(in, reader, sizeof(*pair)))
			kt_trace_add_clock(reader->trace, *pair);
	free(pairs.at);
}

static size_t put_layouts(struct kt_out *out, const struct kt_trace *trace, size_t first)
{
	return put_slice(out, trace->layouts.at + first,
			 KT_MIN(trace->layouts.n - first, MAX_LAYOUTS), sizeof(*trace->layouts.at));
}

static void get_layouts(struct kt_fields_in *in, struct kt_meta_reader *reader)
{
	typeof(reader->trace->layouts) *known = &reader->trace->layouts, layouts;

	kt_get_vec(in, &layouts, MAX_LAYOUTS);
	kt_vec_each(layout, &layouts)
		in->bad |= !kt_trace_check_layout(layout);
	kt_vec_each(layout, &layouts) {
		if (known->n && layout->head.id <= known->at[known->n - 1].head.id)
			continue;
		if (kt_meta_keep(in, reader, sizeof(*layout)))
			*kt_vec_push(known) = *layout;
	}
	free(layouts.at);
}

static size_t put_probe(struct kt_out *out, const struct kt_trace *trace, size_t first)
{
	const struct kt_probe *probe = trace->probes.all.at[first];

	kt_put_bytes(out, probe, probe->head.size);
	return 1;
}

static void get_probe(struct kt_fields_in *in, struct kt_meta_reader *reader)
{
	size_t bytes;
	const void *entry = kt_get_bytes(in, &bytes);

	if (kt_meta_keep(in, reader, bytes))
		in->bad = !kt_probes_add(&reader->trace->probes, entry, bytes);
}

static size_t put_totals(struct kt_out *out, const struct kt_trace *trace,
			 size_t first __maybe_unused)
{
	struct kt_status status = trace->status;

	status.cpus_ptr = 0;
	kt_put_struct(out, &status);
	kt_put_vec(out, &trace->cpus);
	kt_put_vec(out, &trace->points);
	return 0;
}

static void get_totals(struct kt_fields_in *in, struct kt_meta_reader *reader)
{
	struct kt_trace *trace = reader->trace;
	typeof(trace->points) points;
	typeof(trace->cpus) cpus;
	struct kt_status status;

	kt_get_struct(in, &status);
	kt_get_vec(in, &cpus, KT_MAX_CPUS);
	kt_get_vec(in, &points, MAX_POINTS);
	kt_vec_each(cpu, &cpus)
		in->bad |= cpu->cpu >= KT_MAX_CPUS;
	if (in->bad) {
		free(cpus.at);
		free(points.at);
		return;
	}
	free(trace->cpus.at);
	free(trace->points.at);
	trace->status = status;
	trace->cpus = cpus;
	trace->points = points;
}

#define LIST(vec)	offsetof(struct kt_trace, vec.n)

const struct kt_meta_kind kt_meta_kinds[] = {
	{ KT_CHUNK_SETUP, 0, put_setup, get_setup },
	{ KT_CHUNK_IMAGE, LIST(symtab.images), kt_meta_put_image, kt_meta_get_image },
	{ KT_CHUNK_IMAGE_STATES, 0, kt_meta_put_image_states, kt_meta_get_image_states },
	{ KT_CHUNK_TYPES, LIST(types.sets), kt_meta_put_types, kt_meta_get_types },
	{ KT_CHUNK_CLOCK, LIST(clock), put_clock, get_clock },
	{ KT_CHUNK_LAYOUTS, LIST(layouts), put_layouts, get_layouts },
	{ KT_CHUNK_PROBE, LIST(probes.all), put_probe, get_probe },
	{ KT_CHUNK_USER_SYMBOLS, LIST(user_symbols), kt_meta_put_user_symbols,
	  kt_meta_get_user_symbols },
	{ KT_CHUNK_TOTALS, 0, put_totals, get_totals },
	{}
};

const struct kt_meta_kind *kt_meta_kind(u16 type)
{
	for (const struct kt_meta_kind *kind = kt_meta_kinds; kind->type; kind++)
		if (kind->type == type)
			return kind;
	return NULL;
}
