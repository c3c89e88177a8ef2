// SPDX-License-Identifier: GPL-2.0-only
#include "lib/base/map.h"

void kt_map_reserve(struct kt_map *map, u32 count)
{
	struct kt_map old = *map;

	for (map->mask |= 63; count > map->mask / 2 + 1;)
		map->mask = map->mask * 2 + 1;
	if (map->mask == old.mask)
		return;
	map->slots = kt_zalloc((size_t)map->mask + 1, sizeof(*map->slots));
	for (size_t i = 0; old.slots && i <= old.mask; i++)
		if (old.slots[i].id_plus_1)
			*kt_map_slot(map, old.slots[i].a, old.slots[i].b) = old.slots[i];
	free(old.slots);
}

u32 kt_map_insert(struct kt_map *map, u64 a, u64 b)
{
	if (!map->slots || map->n > map->mask / 2)
		kt_map_reserve(map, map->n + 1);
	*kt_map_slot(map, a, b) = (struct kt_map_slot){ a, b, map->n + 1 };
	return map->n++;
}

void kt_map_free(struct kt_map *map)
{
	free(map->slots);
	*map = (struct kt_map){};
}

u64 kt_hash_bytes(const void *data, size_t bytes)
{
	const char *at = data;
	u64 hash = bytes, word;

	for (; bytes >= sizeof(word); at += sizeof(word), bytes -= sizeof(word)) {
		memcpy(&word, at, sizeof(word));
		hash = (hash ^ word) * 0x9e3779b97f4a7c15ULL;
		hash ^= hash >> 32;
	}
	for (word = 0; bytes; bytes--)
		word = word << 8 | (u8)*at++;
	hash = (hash ^ word) * 0x9e3779b97f4a7c15ULL;
	return hash ^ hash >> 32;
}

/* Keys that share a hash have the ranks 0, 1, 2... If none matches, *@rank is the next. */
static u32 lookup(const struct kt_dict *dict, const void *data, size_t bytes, u64 hash, u64 *rank)
{
	for (*rank = 0;; ++*rank) {
		u32 id = kt_map_find(&dict->map, hash, *rank);

		if (id == KT_MAP_NONE || (dict->keys.at[id].bytes == bytes &&
					  !memcmp(dict->keys.at[id].data, data, bytes)))
			return id;
	}
}

u32 kt_dict_find(const struct kt_dict *dict, const void *data, size_t bytes)
{
	u64 rank;

	return lookup(dict, data, bytes, kt_hash_bytes(data, bytes), &rank);
}

u32 kt_dict_add(struct kt_dict *dict, const void *data, size_t bytes)
{
	u64 hash = kt_hash_bytes(data, bytes), rank;
	u32 id = lookup(dict, data, bytes, hash, &rank);
	struct kt_dict_key *key;

	if (id != KT_MAP_NONE)
		return id;
	key = kt_vec_push(&dict->keys);
	key->data = memcpy(kt_zalloc(bytes + 1, 1), data, bytes);
	key->bytes = bytes;
	return kt_map_insert(&dict->map, hash, rank);
}

void kt_dict_free(struct kt_dict *dict)
{
	kt_vec_each(key, &dict->keys)
		free(key->data);
	free(dict->keys.at);
	kt_map_free(&dict->map);
	*dict = (struct kt_dict){};
}
