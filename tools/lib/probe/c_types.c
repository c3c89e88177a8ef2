// SPDX-License-Identifier: GPL-2.0-only
/* What the probe compiler asks of BTF. */
#include "lib/base/near.h"
#include "lib/probe/parser.h"
#include "lib/sym/names.h"

#define COMPOSITES	(1 << BTF_KIND_STRUCT | 1 << BTF_KIND_UNION)
/* A larger result is returned through memory, whose address may be a hidden first argument. */
#define MAX_RETURN_BYTES 16

const char *kt_type_name(const struct btf *btf, const struct btf_type *type)
{
	return btf__name_by_offset(btf, type->name_off) ?: "";
}

/* A module's types come last, and hide any of the kernel's that have the same name. */
u32 kt_type_find(const struct btf *btf, const char *name, u32 kinds)
{
	const struct btf *base = btf ? btf__base_btf(btf) : NULL;

	for (u32 id = base ? btf__type_cnt(base) : 1; btf && id < btf__type_cnt(btf); id++) {
		const struct btf_type *type = btf__type_by_id(btf, id);

		if (kinds >> btf_kind(type) & 1 && !strcmp(kt_type_name(btf, type), name))
			return id;
	}
	return base ? kt_type_find(base, name, kinds) : 0;
}

const struct btf_type *kt_type_bare(const struct btf *btf, struct kt_type type)
{
	const struct btf_type *bare;
	u32 whole;

	if (!type.id || type.star)
		return NULL;
	bare = btf__type_by_id(btf, type.id);
	while (btf_is_mod(bare) || btf_is_typedef(bare) || btf_is_var(bare))
		bare = btf__type_by_id(btf, bare->type);
	whole = btf_is_fwd(bare) ? kt_type_find(btf, kt_type_name(btf, bare), COMPOSITES) : 0;
	return whole ? btf__type_by_id(btf, whole) : bare;
}

bool kt_type_is_pointer(const struct btf *btf, struct kt_type type, struct kt_type *pointee)
{
	const struct btf_type *bare = kt_type_bare(btf, type);
	bool is_pointer = bare && btf_is_ptr(bare);

	*pointee = (struct kt_type){ .id = is_pointer ? bare->type : type.id };
	return is_pointer || type.star;
}

bool kt_type_is_char(const struct btf *btf, struct kt_type type)
{
	const struct btf_type *plain = type.id && !type.star ? btf__type_by_id(btf, type.id) : NULL;

	while (plain && btf_is_mod(plain))
		plain = btf__type_by_id(btf, plain->type);
	return plain && btf_is_int(plain) && strstr(kt_type_name(btf, plain), "char");
}

static bool find_member(const struct btf *btf, const struct btf_type *type, const char *name,
			struct kt_member *found, struct kt_near *others)
{
	for (u32 i = 0; i < btf_vlen(type); i++) {
		const struct btf_member *member = btf_members(type) + i;
		const char *own = btf__name_by_offset(btf, member->name_off) ?: "";
		const struct btf_type *inner;

		if (!strcmp(own, name)) {
			*found = (struct kt_member){
				member->type, btf_member_bit_offset(type, i),
				btf_member_bitfield_size(type, i),
			};
			return true;
		}
		if (*own) {
			kt_near_add(others, own);
			continue;
		}
		inner = kt_type_bare(btf, (struct kt_type){ .id = member->type });
		if (inner && btf_is_composite(inner) && find_member(btf, inner, name, found, others)) {
			found->bit_offset += btf_member_bit_offset(type, i);
			return true;
		}
	}
	return false;
}

int kt_type_member(const struct btf *btf, const struct btf_type *type, const char *name,
		   struct kt_member *member)
{
	struct kt_near others = {};
	int err = 0;

	if (!find_member(btf, type, name, member, &others)) {
		const char *tag = kt_type_name(btf, type);
		char *hint = kt_near_suggest(&others, name);

		err = kt_fail(EINVAL, "%s%s%s%s has no member '%s'%s", *tag ? "" : "that ",
			      btf_is_union(type) ? "union" : "struct", *tag ? " " : "", tag, name, hint);
		free(hint);
	}
	kt_near_free(&others);
	return err;
}

const char *kt_type_enumerator(const struct btf *btf, const struct btf_type *type, u32 index,
			       u64 *value)
{
	const struct btf_enum *narrow = btf_enum(type) + index;

	if (btf_is_enum64(type)) {
		*value = btf_enum64_value(btf_enum64(type) + index);
		return btf__name_by_offset(btf, btf_enum64(type)[index].name_off) ?: "";
	}
	*value = btf_kflag(type) ? (u64)narrow->val : (u32)narrow->val;
	return btf__name_by_offset(btf, narrow->name_off) ?: "";
}

/* BTF knows functions by name alone, and may describe a namesake, or a clone's original. */
static bool is_unique(const struct kt_probe_target *target)
{
	const struct kt_symbol *function = target->function, *sym;

	kt_symtab_each_stem(sym, target->symtab, function->name)
		if (kt_symbol_is_rival(sym, function))
			return false;
	return !strchr(function->name, '.');
}

static bool fills_one_register(const struct btf *btf, u32 id)
{
	s64 bytes = btf__resolve_size(btf, id);

	return id && bytes > 0 && bytes <= (s64)sizeof(u64) &&
	       !btf_is_float(kt_type_bare(btf, (struct kt_type){ .id = id }));
}

void kt_parser_find_prototype(struct kt_parser *parser)
{
	const struct kt_probe_target *target = parser->target;
	const struct btf *btf = parser->btf, *base = btf ? btf__base_btf(btf) : NULL;
	u32 id = kt_type_find(btf, target->function->name, 1 << BTF_KIND_FUNC);
	const struct btf_type *prototype;
	u32 hidden;

	if (!id || !is_unique(target) ||
	    !(base ? id >= btf__type_cnt(base) : kt_image_is_core(target->function->image)))
		return;
	prototype = btf__type_by_id(btf, btf__type_by_id(btf, id)->type);
	/* An iterator's first parameter is not the tracepoint's. */
	hidden = target->is_tracepoint && btf_vlen(prototype);
	parser->prototype = prototype;
	parser->params = btf_params(prototype) + hidden;
	parser->nr_params = btf_vlen(prototype) - hidden;
	if (btf__resolve_size(btf, prototype->type) > MAX_RETURN_BYTES)
		return;
	while (parser->nr_in_registers < KT_MIN(parser->nr_params, KT_NR_ARGS) &&
	       fills_one_register(btf, parser->params[parser->nr_in_registers].type))
		parser->nr_in_registers++;
}
