/* SPDX-License-Identifier: GPL-2.0-only */
/* Kernel symbols over time: an address may belong to one module now and to another later. */
#ifndef KT_SYM_SYMTAB_H
#define KT_SYM_SYMTAB_H

#include <ktracer.h>

#include "lib/base/util.h"

#define KT_TIME_NOW	((u64)-2)	/* In a lookup, this means what is still loaded. */
#define KT_BUILD_ID_MAX	32
#define KT_CORE_NAME	"vmlinux"

struct kt_symbol {
	u64 address;
	u32 bytes;		/* 0: it reaches to the next symbol of its image */
	u32 flags;		/* KT_SYM_* */
	const char *name;
	const struct kt_image *image;
};

/*
 * The core kernel, or a module or a BPF function from one load to its unload. Images and their
 * symbols never move.
 */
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
	struct kt_lines *lines;	/* NULL unless a file with debug information was applied */
};

/* Zero it to start. Lookups build indexes, so only one thread may use it at a time. */
struct kt_symtab {
	KT_VEC(struct kt_image *) images;
	u64 version;		/* rises at every change, so that caches can tell */
	struct kt_symtab_index *index;
	struct kt_name_index *names;
	KT_VEC(void *) retired;	/* replaced symbols, which callers may still hold */
};

/* Takes over @image, whose parts come from malloc(); sorts its symbols and sets their ->image. */
void kt_symtab_add(struct kt_symtab *symtab, struct kt_image *image);
/* Notes that a module has finished initialising, or has been unloaded. */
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
/* Does the same from untrusted kallsyms text, without build ids. */
int kt_symtab_add_kallsyms(struct kt_symtab *symtab, const char *data, size_t bytes);
/* Fills in the build ids of loaded modules that were added since. */
void kt_symtab_read_build_ids(struct kt_symtab *symtab);
void kt_symtab_free(struct kt_symtab *symtab);

/* The first-listed symbol that held @address at @time, or NULL. */
const struct kt_symbol *kt_symtab_find(struct kt_symtab *symtab, u64 address, u64 time);
/* The symbol that names @point, by the alias that it was asked for with, or NULL. */
const struct kt_symbol *kt_symtab_point(struct kt_symtab *symtab, const struct kt_point *point);

/* The image of that name that is still loaded, or NULL. */
struct kt_image *kt_symtab_image(const struct kt_symtab *symtab, const char *name);

static inline bool kt_image_is_core(const struct kt_image *image)
{
	return !strcmp(image->name, KT_CORE_NAME);
}

/* The size of @symbol or, if that is unknown, the distance to the next one. At least 1. */
u64 kt_symbol_extent(const struct kt_symbol *symbol);
/* The place of @symbol among the symbols at its address, for kt_point.alias. */
u32 kt_symbol_alias(const struct kt_symbol *symbol);

#endif
