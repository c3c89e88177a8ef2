// SPDX-License-Identifier: GPL-2.0-only
#include <bpf/btf.h>
#include <ctype.h>
#include <stdint.h>

#include "lib/trace/trace.h"

void kt_type_set_free(struct kt_type_set *set)
{
	free(set->prototypes.at);
	free(set->values.at);
	free(set->enumerators.at);
	free(set->strings.at);
	free(set);
}

/* Names that pass need no escaping in any output. */
static bool strings_valid(const struct kt_type_set *set)
{
	kt_vec_each(c, &set->strings)
		if (*c && *c != '_' && !isalnum((u8)*c))
			return false;
	return set->strings.n && !set->strings.at[set->strings.n - 1];
}

bool kt_type_set_valid(const struct kt_type_set *set)
{
	kt_vec_each(proto, &set->prototypes)
		if ((u64)proto->first_value + KT_MIN(proto->nr_args, KT_NR_ARGS) >= set->values.n ||
		    (proto > set->prototypes.at && proto[-1].address >= proto->address))
			return false;
	kt_vec_each(value, &set->values)
		if (value->name >= set->strings.n || !value->bytes || value->bytes > sizeof(u64) ||
		    (u64)value->first_enumerator + value->nr_enumerators > set->enumerators.n)
			return false;
	kt_vec_each(enumerator, &set->enumerators)
		if (enumerator->name >= set->strings.n)
			return false;
	return strings_valid(set);
}

bool kt_types_cover(const struct kt_types *types, const struct kt_image *image)
{
	return kt_map_find(&types->images, (uintptr_t)image, 0) != KT_MAP_NONE;
}

void kt_types_add(struct kt_trace *trace, struct kt_type_set *set)
{
	kt_map_insert(&trace->types.images, (uintptr_t)trace->symtab.images.at[set->image], 0);
	*kt_vec_push(&trace->types.sets) = set;
}

void kt_types_free(struct kt_types *types)
{
	kt_vec_each(set, &types->sets)
		kt_type_set_free(*set);
	free(types->sets.at);
	kt_map_free(&types->images);
	kt_map_free(&types->tried);
	btf__free(types->core_btf);
}

static int compare_address(const void *address, const void *proto)
{
	return KT_CMP(*(const u64 *)address, ((const struct kt_prototype *)proto)->address);
}

struct kt_signature kt_types_find_at(struct kt_trace *trace, const struct kt_symbol *function,
				     u32 offset)
{
	u64 address = function->address + offset;
	struct kt_types *types = &trace->types;
	struct kt_signature found = {};
	u32 place;

	if (types->on_demand)
		kt_types_read_points(trace, function->image);
	place = kt_map_find(&types->images, (uintptr_t)function->image, 0);
	if (place == KT_MAP_NONE || !types->sets.at[place]->prototypes.n)
		return found;
	found.set = types->sets.at[place];
	found.proto = bsearch(&address, found.set->prototypes.at, found.set->prototypes.n,
			      sizeof(*found.proto), compare_address);
	return found;
}
