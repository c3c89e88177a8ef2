// SPDX-License-Identifier: GPL-2.0-only
/* The symbols of the kernel and its modules, as metadata chunks. */
#include "lib/file/meta.h"

#define MAX_IMAGES	65536
#define MAX_SYMBOLS	(1 << 21)	/* in one image */

static struct kt_file_image describe(const struct kt_trace *trace, size_t index)
{
	const struct kt_image *image = trace->symtab.images.at[index];
	struct kt_file_image saved = {
		.index = index,
		.id = image->id,
		.load_time = image->load_time,
		.live_time = image->live_time,
		.unload_time = image->unload_time,
		.build_id_bytes = image->build_id_bytes,
	};

	memcpy(saved.name, image->name, strnlen(image->name, sizeof(saved.name) - 1));
	memcpy(saved.build_id, image->build_id, image->build_id_bytes);
	return saved;
}

static void set_build_id(struct kt_image *image, const struct kt_file_image *saved)
{
	image->build_id_bytes = KT_MIN(saved->build_id_bytes, KT_BUILD_ID_MAX);
	memcpy(image->build_id, saved->build_id, sizeof(image->build_id));
}

size_t kt_meta_put_image(struct kt_out *out, const struct kt_trace *trace, size_t first)
{
	const struct kt_image *image = trace->symtab.images.at[first];
	struct kt_file_symbol *symbols = kt_zalloc(image->nr_symbols, sizeof(*symbols));
	struct kt_file_image saved = describe(trace, first);
	struct kt_out names = {};

	for (size_t i = 0; i < image->nr_symbols; i++) {
		const struct kt_symbol *sym = &image->symbols[i];

		symbols[i] = (struct kt_file_symbol){ sym->address, sym->bytes, sym->flags };
		kt_out_bytes(&names, sym->name, strlen(sym->name) + 1);
	}
	kt_put_struct(out, &saved);
	kt_put_array(out, symbols, image->nr_symbols, sizeof(*symbols));
	kt_put_bytes(out, names.buf, kt_out_length(&names));
	kt_out_close(&names);
	free(symbols);
	return 1;
}

/* NULL if there are fewer names than symbols. */
static struct kt_image *new_image(const struct kt_file_symbol *symbols, size_t count,
				  const char *names, size_t bytes)
{
	struct kt_image *image = kt_zalloc(1, sizeof(*image));
	size_t i, offset = 0;

	image->strings = memcpy(kt_zalloc(bytes + 1, 1), names, bytes);
	image->symbols = kt_zalloc(count, sizeof(*image->symbols));
	image->nr_symbols = count;
	for (i = 0; i < count && offset < bytes; i++) {
		image->symbols[i] = (struct kt_symbol){
			.address = symbols[i].address,
			.bytes = symbols[i].bytes,
			.flags = symbols[i].flags,
			.name = image->strings + offset,
		};
		offset += strlen(image->strings + offset) + 1;
	}
	if (i == count)
		return image;
	free(image->symbols);
	free(image->strings);
	free(image);
	return NULL;
}

void kt_meta_get_image(struct kt_fields_in *in, struct kt_meta_reader *reader)
{
	struct kt_image *image = NULL;
	struct kt_file_symbol *symbols;
	struct kt_file_image saved;
	size_t count, bytes;
	const char *names;

	kt_get_struct(in, &saved);
	if (kt_map_find(&reader->images, saved.index, 0) != KT_MAP_NONE)
		return;
	symbols = kt_get_array(in, &count, sizeof(*symbols), MAX_SYMBOLS);
	names = kt_get_bytes(in, &bytes);
	in->bad |= saved.index >= MAX_IMAGES;
	if (kt_meta_keep(in, reader, count * sizeof(struct kt_symbol) + bytes))
		image = new_image(symbols, count, names, bytes);
	free(symbols);
	if (!image) {
		in->bad = true;
		return;
	}

	image->id = saved.id;
	memcpy(image->name, saved.name, sizeof(image->name) - 1);
	image->load_time = saved.load_time;
	image->live_time = saved.live_time;
	image->unload_time = saved.unload_time;
	set_build_id(image, &saved);
	kt_map_insert(&reader->images, saved.index, 0);
	kt_symtab_add(&reader->trace->symtab, image);
}

size_t kt_meta_put_image_states(struct kt_out *out, const struct kt_trace *trace,
				size_t first __maybe_unused)
{
	KT_VEC(struct kt_file_image) states = {};

	for (size_t i = 0; i < trace->symtab.images.n; i++)
		*kt_vec_push(&states) = describe(trace, i);
	kt_put_vec(out, &states);
	free(states.at);
	return 0;
}

void kt_meta_get_image_states(struct kt_fields_in *in, struct kt_meta_reader *reader)
{
	struct kt_symtab *symtab = &reader->trace->symtab;
	KT_VEC(struct kt_file_image) states;

	kt_get_vec(in, &states, MAX_IMAGES);
	kt_vec_each(state, &states) {
		u32 place = kt_map_find(&reader->images, state->index, 0);
		struct kt_image *image;

		if (place == KT_MAP_NONE)
			continue;
		image = symtab->images.at[place];
		set_build_id(image, state);
		kt_symtab_set_times(symtab, image, state->live_time, state->unload_time);
	}
	free(states.at);
}
