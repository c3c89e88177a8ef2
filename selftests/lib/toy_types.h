/* SPDX-License-Identifier: GPL-2.0-only */
/* BTF for the toy kernel's vfs_read(), which describes these structs as the compiler lays them out. */
#ifndef KT_SELFTESTS_TOY_TYPES_H
#define KT_SELFTESTS_TOY_TYPES_H

#include "lib/probe/probe.h"
#include "lib/toy_kernel.h"

enum toy_colour { TOY_RED = -1, TOY_GREEN = 2 };

/* BTF calls it "dentry". */
struct toy_dentry {
	struct { const char *name; } d_name;
};

/* BTF calls it "thing". */
struct toy_thing {
	short number;
	unsigned int low : 3;
	int middle : 9;
	enum toy_colour colour;
	union {
		u64 word;
		struct {
			u32 half, upper;
		};
	};
	char label[4];
	short table[2][3];
	struct toy_thing *next;
	struct toy_dentry *dentry;
};

/* long vfs_read(struct thing *thing, char *buf, unsigned int count, const char *name); */
struct kt_probe_target toy_probe_target(struct toy_kernel *toy);

#endif
