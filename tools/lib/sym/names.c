// SPDX-License-Identifier: GPL-2.0-only
#include "lib/sym/names.h"

#include "lib/base/map.h"

struct kt_name_node {
	const struct kt_symbol *symbol;
	u32 hash;
	u32 next;		/* The distance to the chain's next node, or 0 at its end. */
};

/* One allocation: the buckets follow the nodes. Node 0 is unused. */
struct kt_name_index {
	u64 version;
	u32 mask;
	u32 *buckets;
	struct kt_name_node nodes[];
};

static void build_index(struct kt_symtab *symtab)
{
	struct kt_name_index *index;
	size_t count = 0, nr_buckets = 16;

	kt_vec_each(image, &symtab->images)
		count += (*image)->nr_symbols;
	while (nr_buckets < count)
		nr_buckets *= 2;
	index = kt_zalloc(1, sizeof(*index) + (count + 1) * sizeof(index->nodes[0]) +
			     nr_buckets * sizeof(index->buckets[0]));
	index->version = symtab->version;
	index->mask = nr_buckets - 1;
	index->buckets = (u32 *)&index->nodes[count + 1];

	/* Insert in reverse, so that each chain is in the symbols' own order. */
	for (size_t i = symtab->images.n; i--;) {
		const struct kt_image *image = symtab->images.at[i];

		for (size_t j = image->nr_symbols; j--; count--) {
			const char *name = image->symbols[j].name;
			u32 hash = kt_hash_bytes(name, strchrnul(name, '.') - name);
			u32 *bucket = &index->buckets[hash & index->mask];

			index->nodes[count] = (struct kt_name_node){
				&image->symbols[j], hash, *bucket ? *bucket - count : 0
			};
			*bucket = count;
		}
	}
	free(symtab->names);
	symtab->names = index;
}

struct kt_name_cursor kt_name_first(struct kt_symtab *symtab, const char *name)
{
	struct kt_name_cursor cursor = { .name = name, .stem_bytes = strchrnul(name, '.') - name };
	u32 first;

	if (!symtab->names || symtab->names->version != symtab->version)
		build_index(symtab);
	cursor.hash = kt_hash_bytes(name, cursor.stem_bytes);
	first = symtab->names->buckets[cursor.hash & symtab->names->mask];
	cursor.node = first ? &symtab->names->nodes[first] : NULL;
	return cursor;
}

const struct kt_symbol *kt_name_next(struct kt_name_cursor *cursor)
{
	while (cursor->node) {
		const struct kt_name_node *node = cursor->node;
		const char *name;

		cursor->node = node->next ? node + node->next : NULL;
		if (node->hash != cursor->hash)
			continue;
		name = node->symbol->name;
		if (!strncmp(name, cursor->name, cursor->stem_bytes) &&
		    (!name[cursor->stem_bytes] || name[cursor->stem_bytes] == '.'))
			return node->symbol;
	}
	return NULL;
}

bool kt_symbol_is_rival(const struct kt_symbol *other, const struct kt_symbol *function)
{
	const char *suffix = strchrnul(other->name, '.');

	return other->flags & KT_SYM_TEXT && other->image == function->image &&
	       other->address != function->address && strncmp(suffix, ".cold", 5) &&
	       strncmp(suffix, ".part.", 6);
}

bool kt_is_clone_suffix(const char *suffix)
{
	/* Compilers keep inventing kinds of clone, so test for the one suffix that is none. */
	return suffix[0] == '.' && !strstr(suffix, ".cold");
}
