/* SPDX-License-Identifier: GPL-2.0-only */
/* A program or library that was mapped: its functions and their frames. Read at first use. */
#ifndef KT_USER_OBJECT_H
#define KT_USER_OBJECT_H

#include "lib/trace/trace.h"
#include "lib/user/unwind.h"

#define KT_VDSO_PATH	"[vdso]"

/* Numbers the symbols that samples have used. Zero it to start. */
struct kt_used_symbols {
	u32 count;
	KT_VEC(struct kt_user_symbol) fresh;	/* the latest of them, not yet in a trace */
};

/* What is known of one address. It lasts as long as its object. */
struct kt_user_site {
	u64 name;		/* as in KT_PART_USER_NAMES */
	struct kt_rule *rule;	/* or NULL */
};

/* Where a process has, or had, the object. */
struct kt_mapping {
	u64 start, end, offset;
	u64 since_ns;
	struct kt_object *object;	/* NULL for anonymous memory */
};

/* No file is read for it unless it has that inode and, if it is not 0, that time. */
struct kt_object *kt_object_new(const char *path, u64 inode, u64 modified_ns);
void kt_object_free(struct kt_object *object);
/* The time of the file at @path, or 0 if it is not @inode. */
u64 kt_object_modified_ns(const char *path, u64 inode);

/* With @called, @address is a return address. */
const struct kt_user_site *kt_object_site(const struct kt_mapping *mapping, u32 pid, u64 address,
					  bool called, struct kt_used_symbols *used);

#endif
