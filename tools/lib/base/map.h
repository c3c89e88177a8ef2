/* SPDX-License-Identifier: GPL-2.0-only */
/* Hash tables that number their keys 0, 1, 2..., so that values can live in a KT_VEC. */
#ifndef KT_BASE_MAP_H
#define KT_BASE_MAP_H

#include "lib/base/util.h"

#define KT_MAP_NONE	((u32)-1)

/* Keys are pairs of numbers. Zero the struct to start. */
struct kt_map {
	struct kt_map_slot {
		u64 a, b;
		u32 id_plus_1;
	} *slots;
	u32 mask;
	u32 n;
};

static inline struct kt_map_slot *kt_map_slot(const struct kt_map *map, u64 a, u64 b)
{
	u32 i = (a ^ b * 0xc2b2ae3d27d4eb4fULL ^ a >> 29) * 0x9e3779b97f4a7c15ULL >> 32;

	for (;; i++) {
		struct kt_map_slot *slot = &map->slots[i & map->mask];

		if (!slot->id_plus_1 || (slot->a == a && slot->b == b))
			return slot;
	}
}

static inline u32 kt_map_find(const struct kt_map *map, u64 a, u64 b)
{
	return map->slots ? kt_map_slot(map, a, b)->id_plus_1 - 1 : KT_MAP_NONE;
}

/* Makes room for @count keys, which saves growing step by step. */
void kt_map_reserve(struct kt_map *map, u32 count);
/* Adds a key that is not there yet, and returns its number. */
u32 kt_map_insert(struct kt_map *map, u64 a, u64 b);

/* Returns the key's number. A new key is added, and gets the value that map->n had. */
static inline u32 kt_map_add(struct kt_map *map, u64 a, u64 b)
{
	u32 id = kt_map_find(map, a, b);

	return likely(id != KT_MAP_NONE) ? id : kt_map_insert(map, a, b);
}

/* Leaves the map empty and ready for use. */
void kt_map_free(struct kt_map *map);

/* Keys are runs of bytes, copied in with a NUL added. The copies never move. */
struct kt_dict {
	struct kt_map map;
	KT_VEC(struct kt_dict_key { char *data; size_t bytes; }) keys;
};

u32 kt_dict_find(const struct kt_dict *dict, const void *data, size_t bytes);
u32 kt_dict_add(struct kt_dict *dict, const void *data, size_t bytes);
void kt_dict_free(struct kt_dict *dict);

u64 kt_hash_bytes(const void *data, size_t bytes);

#endif
