// SPDX-License-Identifier: GPL-2.0-only
/*
 * BTF knows functions by name alone, and describes their source rather than
 * their code. So a prototype is taken only where the name leaves no doubt, and
 * a parameter only while each so far has filled exactly one register.
 */
#include <bpf/btf.h>
#include <ctype.h>

#include "lib/sym/names.h"
#include "lib/trace/types.h"

#define MAX_QUALIFIERS	32
/* A larger result is returned through memory, whose address may be a hidden first argument. */
#define MAX_RETURN_BYTES 16

struct name {
	const struct kt_symbol *symbol;
	u32 proto_id;
	bool ambiguous;
};

struct builder {
	const struct btf *btf;
	struct kt_type_set *set;
	struct kt_map name_ids;
	KT_VEC(struct name) names;
	u32 *name_of_symbol;		/* its place in @names, plus 1; 0 if it is not wanted */
	u32 *first_of_type;		/* by id: its first value or enumerator, plus 1 */
	struct kt_map string_ids;
	KT_VEC(u32) string_offsets;
};

static u32 add_string(struct builder *b, u32 btf_offset)
{
	u32 id = kt_map_add(&b->string_ids, btf_offset, 0);
	typeof(b->set->strings) *strings = &b->set->strings;
	const char *text;

	if (id < b->string_offsets.n)
		return b->string_offsets.at[id];
	text = btf__name_by_offset(b->btf, btf_offset) ?: "";
	*kt_vec_push(&b->string_offsets) = *text ? strings->n : 0;
	kt_vec_reserve(strings, strings->n + strlen(text) + 1);
	for (; *text; text++)
		strings->at[strings->n++] = isalnum((u8)*text) ? *text : '_';
	strings->at[strings->n++] = '\0';
	return b->string_offsets.at[id];
}

/* Moves *@id past typedefs and qualifiers. */
static const struct btf_type *bare_type(const struct btf *btf, u32 *id)
{
	for (int i = 0; i < MAX_QUALIFIERS; i++) {
		const struct btf_type *type = btf__type_by_id(btf, *id);

		if (!type || !(btf_is_mod(type) || btf_is_typedef(type)))
			return type;
		*id = type->type;
	}
	return NULL;
}

static void add_enumerators(struct builder *b, u32 id, const struct btf_type *type,
			    struct kt_value_type *value)
{
	bool wide = btf_is_enum64(type);

	value->nr_enumerators = btf_vlen(type);
	if (!b->first_of_type[id]) {
		b->first_of_type[id] = b->set->enumerators.n + 1;
		for (int i = 0; i < btf_vlen(type); i++) {
			u64 number = wide ? btf_enum64_value(btf_enum64(type) + i) :
					    (u64)btf_enum(type)[i].val;
			u32 name = wide ? btf_enum64(type)[i].name_off : btf_enum(type)[i].name_off;

			*kt_vec_push(&b->set->enumerators) = (struct kt_enumerator){
				.value = number & ~0ULL >> (64 - 8 * value->bytes),
				.name = add_string(b, name),
			};
		}
	}
	value->first_enumerator = b->first_of_type[id] - 1;
}

static struct kt_value_type describe(struct builder *b, u32 id)
{
	const struct btf_type *type = bare_type(b->btf, &id);
	struct kt_value_type value = { .kind = KT_VALUE_RAW, .bytes = sizeof(u64) };

	if (!type)
		return value;
	if (btf_is_void(type) || btf_is_ptr(type)) {
		value.kind = btf_is_ptr(type) ? KT_VALUE_POINTER : KT_VALUE_VOID;
		return value;
	}
	if (!(btf_is_int(type) || btf_is_any_enum(type) || btf_is_composite(type)) ||
	    !type->size || type->size > sizeof(u64))
		return value;

	value.bytes = type->size;
	if (btf_is_composite(type)) {
		value.kind = KT_VALUE_BITS;
	} else if (btf_is_any_enum(type)) {
		value.kind = btf_kflag(type) ? KT_VALUE_SIGNED : KT_VALUE_UNSIGNED;
		add_enumerators(b, id, type, &value);
	} else if (btf_int_encoding(type) & BTF_INT_BOOL) {
		value.kind = KT_VALUE_BOOL;
	} else {
		value.kind = btf_int_encoding(type) & BTF_INT_SIGNED ? KT_VALUE_SIGNED :
								       KT_VALUE_UNSIGNED;
	}
	return value;
}

static void add_values(struct builder *b, const struct btf_type *proto, int first, int nr_args)
{
	struct kt_value_type value = describe(b, proto->type);
	bool in_step = value.kind != KT_VALUE_RAW ||
		       btf__resolve_size(b->btf, proto->type) <= MAX_RETURN_BYTES;

	*kt_vec_push(&b->set->values) = value;
	for (int i = first; i < first + KT_MIN(nr_args, KT_NR_ARGS); i++) {
		value = describe(b, btf_params(proto)[i].type);
		in_step &= value.kind != KT_VALUE_RAW;
		if (in_step)
			value.name = add_string(b, btf_params(proto)[i].name_off);
		else
			value = (struct kt_value_type){ .bytes = sizeof(u64) };
		*kt_vec_push(&b->set->values) = value;
	}
}

static void add_prototype(struct builder *b, const struct kt_symbol *symbol, u32 id)
{
	const struct btf_type *proto = btf__type_by_id(b->btf, id);
	typeof(b->set->prototypes) *known = &b->set->prototypes;
	int nr_args;
	bool variadic;

	/* If an address has several names, the first one that BTF knows is used. */
	if (!proto || !btf_is_func_proto(proto) ||
	    (known->n && known->at[known->n - 1].address >= symbol->address))
		return;
	nr_args = btf_vlen(proto);
	variadic = nr_args && !btf_params(proto)[nr_args - 1].type;
	nr_args -= variadic;
	if (!b->first_of_type[id]) {
		b->first_of_type[id] = b->set->values.n + 1;
		add_values(b, proto, 0, nr_args);
	}
	*kt_vec_push(known) = (struct kt_prototype){
		symbol->address, b->first_of_type[id] - 1, nr_args, variadic ? KT_PROTO_VARIADIC : 0
	};
	if (!nr_args || !kt_tracepoint_name(symbol))
		return;
	/* A tracepoint has the parameters of its iterator, but for the first. */
	*kt_vec_push(known) = (struct kt_prototype){
		symbol->address + KT_EVENT_OFFSET, b->set->values.n, nr_args - 1, 0
	};
	add_values(b, proto, 1, nr_args - 1);
}

static struct name *find_name(struct builder *b, const char *text, size_t bytes)
{
	u32 id = kt_map_find(&b->name_ids, kt_hash_bytes(text, bytes), bytes);

	return id == KT_MAP_NONE ? NULL : &b->names.at[id];
}

static void want_name(struct builder *b, const struct kt_symbol *symbol, size_t index)
{
	size_t bytes = strlen(symbol->name);
	u32 id = kt_map_add(&b->name_ids, kt_hash_bytes(symbol->name, bytes), bytes);

	if (id == b->names.n)
		kt_vec_push(&b->names)->symbol = symbol;
	b->names.at[id].ambiguous |= b->names.at[id].symbol->address != symbol->address;
	b->name_of_symbol[index] = id + 1;
}

/* BTF may describe another function of the same name, or the original of a compiler's clone. */
static void note_rival(struct builder *b, const struct kt_symbol *symbol)
{
	struct name *name = find_name(b, symbol->name, strcspn(symbol->name, "."));

	if (name && kt_symbol_is_rival(symbol, name->symbol))
		name->ambiguous = true;
}

static void collect_names(struct builder *b, const struct kt_image *image,
			  const struct kt_map *only)
{
	for (size_t i = 0; i < image->nr_symbols; i++) {
		const struct kt_symbol *symbol = &image->symbols[i];

		if (symbol->flags & KT_SYM_TEXT && !strchr(symbol->name, '.') &&
		    (!only || kt_map_find(only, symbol->address, 0) != KT_MAP_NONE))
			want_name(b, symbol, i);
	}
	for (size_t i = 0; i < image->nr_symbols; i++)
		if (image->symbols[i].flags & KT_SYM_TEXT && !b->name_of_symbol[i])
			note_rival(b, &image->symbols[i]);
}

static void match_functions(struct builder *b)
{
	const struct btf *base = btf__base_btf(b->btf);
	u32 end = btf__type_cnt(b->btf);

	for (u32 id = base ? btf__type_cnt(base) : 1; id < end; id++) {
		const struct btf_type *type = btf__type_by_id(b->btf, id);
		struct name *name;
		const char *text;

		if (!btf_is_func(type))
			continue;
		text = btf__name_by_offset(b->btf, type->name_off) ?: "";
		name = find_name(b, text, strlen(text));
		if (!name || strcmp(name->symbol->name, text))
			continue;
		name->ambiguous |= name->proto_id && name->proto_id != type->type;
		name->proto_id = type->type;
	}
}

struct kt_type_set *kt_type_set_from_btf(const struct btf *btf, const struct kt_image *image,
					 const struct kt_map *only)
{
	struct builder b = {
		.btf = btf,
		.set = kt_zalloc(1, sizeof(*b.set)),
		.name_of_symbol = kt_zalloc(image->nr_symbols, sizeof(u32)),
		.first_of_type = kt_zalloc(btf__type_cnt(btf), sizeof(u32)),
	};

	kt_vec_push(&b.set->strings);
	kt_map_reserve(&b.name_ids, KT_MIN(only ? only->n : ~0U, image->nr_symbols / 2));
	collect_names(&b, image, only);
	match_functions(&b);
	for (size_t i = 0; i < image->nr_symbols; i++) {
		const struct name *name;

		if (!b.name_of_symbol[i])
			continue;
		name = &b.names.at[b.name_of_symbol[i] - 1];
		if (name->proto_id && !name->ambiguous)
			add_prototype(&b, &image->symbols[i], name->proto_id);
	}

	free(b.string_offsets.at);
	kt_map_free(&b.string_ids);
	free(b.first_of_type);
	free(b.name_of_symbol);
	free(b.names.at);
	kt_map_free(&b.name_ids);
	return b.set;
}
