// SPDX-License-Identifier: GPL-2.0-only
/* Prototypes from the BTF of the running kernel and its modules. */
#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <stdint.h>
#include <stdio.h>

#include "lib/trace/trace.h"

static bool tried(const struct kt_types *types, const struct kt_image *image)
{
	return kt_map_find(&types->tried, (uintptr_t)image, 0) != KT_MAP_NONE;
}

/* The core kernel's BTF is kept in @types, because every module's BTF refers to it. */
struct btf *kt_types_open_btf(struct kt_types *types, const struct kt_image *image)
{
	libbpf_print_fn_t print = libbpf_set_print(NULL);
	char path[sizeof(KT_BTF_FOLDER) + KT_NAME_LEN];
	struct btf *btf;

	if (!tried(types, NULL))
		types->core_btf = btf__parse_raw(KT_BTF_FOLDER KT_CORE_NAME);
	kt_map_add(&types->tried, 0, 0);
	btf = types->core_btf;
	if (btf && !kt_image_is_core(image)) {
		snprintf(path, sizeof(path), KT_BTF_FOLDER "%s", image->name);
		btf = btf__parse_raw_split(path, btf);
	}
	libbpf_set_print(print);
	return btf;
}

void kt_types_close_btf(struct kt_types *types, struct btf *btf)
{
	if (btf != types->core_btf)
		btf__free(btf);
}

static void read_image(struct kt_trace *trace, u32 place, const struct kt_map *only)
{
	const struct kt_image *image = trace->symtab.images.at[place];
	struct kt_types *types = &trace->types;
	struct kt_type_set *set;
	struct btf *btf;

	/* Another build may have taken the name of a module that has gone. */
	btf = image->unload_time ? NULL : kt_types_open_btf(types, image);
	/* One that is still being loaded may not have published its BTF yet. */
	if (btf || !image->load_time || image->live_time || image->unload_time)
		kt_map_add(&types->tried, (uintptr_t)image, 0);
	if (!btf)
		return;
	set = kt_type_set_from_btf(btf, image, only);
	set->image = place;
	kt_types_add(trace, set);
	kt_types_close_btf(types, btf);
}

static void read_points_of(struct kt_trace *trace, u32 place)
{
	const struct kt_image *image = trace->symtab.images.at[place];
	struct kt_map only = {};

	if (!image->nr_symbols || tried(&trace->types, image))
		return;
	kt_vec_each(point, &trace->points)
		if (point->hits && (!point->offset || point->flags & KT_POINTF_EVENT) &&
		    point->address >= image->symbols[0].address &&
		    point->address <= image->symbols[image->nr_symbols - 1].address)
			kt_map_add(&only, point->address, 0);
	if (only.n)
		read_image(trace, place, &only);
	kt_map_add(&trace->types.tried, (uintptr_t)image, 0);
	kt_map_free(&only);
}

void kt_types_read_points(struct kt_trace *trace, const struct kt_image *image)
{
	if (image && tried(&trace->types, image))
		return;
	for (u32 place = 0; place < trace->symtab.images.n; place++)
		if (!image || image == trace->symtab.images.at[place])
			read_points_of(trace, place);
}

void kt_types_read_all(struct kt_trace *trace)
{
	for (u32 place = 0; place < trace->symtab.images.n; place++)
		if (!tried(&trace->types, trace->symtab.images.at[place]))
			read_image(trace, place, NULL);
}
