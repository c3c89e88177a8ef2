/* SPDX-License-Identifier: GPL-2.0-only */
/* What code each process has had mapped, over time. Times are CLOCK_MONOTONIC. */
#ifndef KT_USER_SPACES_H
#define KT_USER_SPACES_H

#include "lib/base/map.h"
#include "lib/user/jit_map.h"

/* A process, from its fork or exec to the next under its id. */
struct kt_space {
	struct kt_space *next;		/* in its bucket, newest first */
	u32 pid;
	u64 since_ns;
	u64 ended_ns;			/* 0: its first thread still runs */
	bool replaced;			/* at @ended_ns, by another of the same id */
	u64 changed_ns;			/* of the latest mapping */
	u64 looked_up_ns;		/* the last sample that it was read from /proc for */
	u64 version;			/* unique to it, as it is now */
	KT_VEC(struct kt_mapping) mappings;	/* oldest first; later ones cover earlier */
	struct kt_jit_map *jit_map;	/* NULL until a sample lies in no program or library. */
};

/* Zero it to start. */
struct kt_spaces {
	struct kt_space *buckets[1024];
	u64 last_version;
	struct kt_dict object_ids;
	KT_VEC(struct kt_object *) objects;
};

void kt_spaces_free(struct kt_spaces *spaces);

/* These must come in the order of time. @parent is 0 for an exec. */
void kt_spaces_begin(struct kt_spaces *spaces, u32 pid, u32 parent, u64 ns);
void kt_spaces_map(struct kt_spaces *spaces, u32 pid, struct kt_mapping mapping, const char *path,
		   u64 inode);
void kt_spaces_end(struct kt_spaces *spaces, u32 pid, u64 ns);
/* Take one process, or every one, as /proc shows it to be so from @ns on. */
void kt_spaces_scan_process(struct kt_spaces *spaces, u32 pid, u64 ns);
void kt_spaces_scan(struct kt_spaces *spaces, u64 ns);

/* Frees what only times before @ns need. */
void kt_spaces_forget(struct kt_spaces *spaces, u64 ns);

/* Both give NULL if there is none. */
struct kt_space *kt_spaces_find(struct kt_spaces *spaces, u32 pid, u64 ns);
const struct kt_mapping *kt_space_mapping(const struct kt_space *space, u64 address, u64 ns);

/* Gives the name that the process's JIT compiler gave @address, as kt_jit_map_name() does. */
u64 kt_space_jit_name(struct kt_space *space, u64 address, bool called, u64 ns,
		      struct kt_used_symbols *used);

#endif
