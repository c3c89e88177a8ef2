// SPDX-License-Identifier: GPL-2.0-only
/* The prototypes of the kernel's and its modules' functions, as metadata chunks. */
#include "lib/file/meta.h"

#define MAX_ELEMENTS	(1 << 21)	/* in each array of one image */

#define vec_bytes(v)	((v)->n * sizeof(*(v)->at))

size_t kt_meta_put_types(struct kt_out *out, const struct kt_trace *trace, size_t first)
{
	const struct kt_type_set *set = trace->types.sets.at[first];

	kt_put_struct(out, &set->image);
	kt_put_vec(out, &set->prototypes);
	kt_put_vec(out, &set->values);
	kt_put_vec(out, &set->enumerators);
	kt_put_bytes(out, set->strings.at, set->strings.n);
	return 1;
}

void kt_meta_get_types(struct kt_fields_in *in, struct kt_meta_reader *reader)
{
	struct kt_trace *trace = reader->trace;
	struct kt_type_set *set;
	const char *strings;
	u32 index, place;
	size_t bytes;

	kt_get_struct(in, &index);
	place = kt_map_find(&reader->images, index, 0);
	if (place == KT_MAP_NONE || kt_types_cover(&trace->types, trace->symtab.images.at[place]))
		return;

	set = kt_zalloc(1, sizeof(*set));
	set->image = place;
	kt_get_vec(in, &set->prototypes, MAX_ELEMENTS);
	kt_get_vec(in, &set->values, MAX_ELEMENTS);
	kt_get_vec(in, &set->enumerators, MAX_ELEMENTS);
	strings = kt_get_bytes(in, &bytes);
	set->strings.at = memcpy(kt_alloc(bytes + 1), strings, bytes);
	set->strings.n = bytes;
	bytes += vec_bytes(&set->prototypes) + vec_bytes(&set->values) +
		 vec_bytes(&set->enumerators);

	in->bad |= !kt_type_set_valid(set);
	if (kt_meta_keep(in, reader, bytes))
		kt_types_add(trace, set);
	else
		kt_type_set_free(set);
}
