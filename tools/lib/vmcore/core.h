/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads the memory of a crashed kernel from a dump file. Nothing in the file is trusted. */
#ifndef KT_VMCORE_CORE_H
#define KT_VMCORE_CORE_H

#include <ktracer_crash.h>

#include "lib/base/util.h"

struct kt_segment {
	u64 phys, bytes;
	u64 offset, file_bytes;		/* the rest is zeroes */
};

struct kt_core {
	const char *path;
	int fd;
	u64 file_size;			/* for a compressed file, the most that it may hold */
	bool cut;			/* the file ends before its segments do */
	KT_VEC(struct kt_segment) segments;
	void *kdump;			/* libkdumpfile's context, if the file is compressed */
	u64 read_budget;			/* bytes that may still be read */

	/* From kt_core_find_kernel(). */
	struct kt_crash_descriptor descriptor;
	char *vmcoreinfo;
	u64 root_phys;			/* of the kernel's page tables */
	u32 root_va_bits;		/* how many bits of an address those tables translate */
};

/* core.c. Call kt_core_close() even if opening fails. */
int kt_core_open(struct kt_core *core, const char *path);
void kt_core_close(struct kt_core *core);
bool kt_core_read_phys(struct kt_core *core, u64 phys, void *to, size_t bytes);
/* Reads from the part of one segment that the file holds, without using up @read_budget. */
bool kt_core_peek(const struct kt_core *core, const struct kt_segment *segment, u64 skip,
		  void *to, size_t bytes);

/* kdump.c: compressed files, through libkdumpfile. */
int kt_kdump_open(struct kt_core *core);
void kt_kdump_close(struct kt_core *core);
bool kt_kdump_read(const struct kt_core *core, u64 phys, void *to, size_t bytes);

/* kernel.c: finds the module's descriptor, after which virtual addresses can be read. */
int kt_core_find_kernel(struct kt_core *core);
bool kt_core_read(struct kt_core *core, u64 address, void *to, size_t bytes);
/* What follows "@key=" in VMCOREINFO, up to a newline; NULL if it is not there. */
const char *kt_core_info(const struct kt_core *core, const char *key);
/* The address that VMCOREINFO gives for @name, or 0. */
u64 kt_core_symbol(const struct kt_core *core, const char *name);

/* kallsyms.c: adds the core kernel's symbols and build id to @symtab. */
struct kt_symtab;
int kt_core_add_symbols(struct kt_core *core, struct kt_symtab *symtab);

/*
 * salvage.c: repairs a ring whose CPU stopped in the middle of a write. Returns how
 * many KT_EVENT_UNFINISHED records it inserted.
 */
u32 kt_ring_salvage(struct kt_ring_head *ring);

#endif
