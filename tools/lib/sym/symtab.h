/* SPDX-License-Identifier: GPL-2.0-only */
/* Kernel symbols over time: an address may belong to one module now and to another later. */
#ifndef KT_SYM_SYMTAB_H
#define KT_SYM_SYMTAB_H

#include <ktracer.h>

#include "lib/base/util.h"

#define KT_TIME_NOW	((u64)-2)	/* for lookups: whatever is still loaded */
#define KT_BUILD_ID_MAX	32

struct kt_symbol {
	u64 address;
	u32 bytes;		/* 0: it reaches to the next symbol of its image */
	u32 flags;		/* KT_SYM_* */
	const char *name;
	const struct kt_image *image;
};

/* The core kernel, or one stay of a module. Images and their symbols never move. */
struct kt_image {
	u32 id;			/* the module's history id; 0 if it has none */
	char name[KT_NAME_LEN];	/* "vmlinux" for the core kernel */
	u64 load_time;		/* these three as in struct kt_history_module */
	u64 live_time;
	u64 unload_time;
	u8 build_id[KT_BUILD_ID_MAX];
	u32 build_id_bytes;	/* 0: unknown */
	struct kt_symbol *symbols;	/* by address; aliases in the order given */
	size_t nr_symbols;
	char *strings;		/* holds the names; freed with the image */
};

struct kt_symtab {
	KT_VEC(struct kt_image *) images;
	u64 version;		/* rises at every change, so that caches can tell */
	struct kt_symtab_index *index;
};

/* Takes over @image, whose parts come from malloc(); sorts its symbols and sets their ->image. */
void kt_symtab_add(struct kt_symtab *symtab, struct kt_image *image);
/* A module has finished initialising, or has gone. */
void kt_symtab_set_times(struct kt_symtab *symtab, struct kt_image *image, u64 live_time,
			 u64 unload_time);
/* Adds the module of an untrusted history entry, or updates its times. */
int kt_symtab_add_history(struct kt_symtab *symtab, const struct kt_history_module *entry,
			  size_t bytes);
/*
 * Adds the running kernel from /proc/kallsyms, any loaded module that is not
 * there yet, and the build ids of all. Fails if the addresses are hidden.
 */
int kt_symtab_add_running(struct kt_symtab *symtab);
void kt_symtab_free(struct kt_symtab *symtab);

/* The first-listed symbol that held @address at @time, or NULL. */
const struct kt_symbol *kt_symtab_find(struct kt_symtab *symtab, u64 address, u64 time);
/* The symbol that names @point, by the alias that it was asked for with, or NULL. */
const struct kt_symbol *kt_symtab_point(struct kt_symtab *symtab, const struct kt_point *point);

#endif
