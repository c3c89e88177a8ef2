/* SPDX-License-Identifier: GPL-2.0-only */
/* The names that a JIT compiler gives its code in /tmp/perf-PID.map. */
#ifndef KT_USER_JIT_MAP_H
#define KT_USER_JIT_MAP_H

#include "lib/user/object.h"

#define KT_JIT_PATH	"[jit]"

/* For the process @pid that began at @since_ns. The file is looked for when it is needed. */
struct kt_jit_map *kt_jit_map_new(u32 pid, u64 since_ns);
void kt_jit_map_free(struct kt_jit_map *map);

/*
 * Gives the name of @address as in KT_PART_USER_NAMES, or 0 if the map has none. @ns is the
 * time of the sample. With @called, @address is a return address.
 */
u64 kt_jit_map_name(struct kt_jit_map *map, u64 address, bool called, u64 ns,
		    struct kt_used_symbols *used);

#endif
