// SPDX-License-Identifier: GPL-2.0-only
/*
 * libkdumpfile brings three compression libraries and C++'s with it, so it is
 * loaded only when a compressed dump is met.
 */
#include "lib/vmcore/core.h"

#include <dlfcn.h>
#include <unistd.h>

#define LIBRARY		"libkdumpfile.so.10"
#define ELF_INSTEAD	"or save an ELF dump with makedumpfile -E"

#if __has_include("libkdumpfile/kdumpfile.h")
#include <libkdumpfile/kdumpfile.h>

struct kt_kdump {
	void *library;
	kdump_ctx_t *context;
	typeof(kdump_new) *new;
	typeof(kdump_free) *free;
	typeof(kdump_open_fdset) *open_fdset;
	typeof(kdump_get_attr) *get_attr;
	typeof(kdump_get_err) *get_err;
	typeof(kdump_read) *read;
};

#define MAX_PAGE_SIZE		(1ULL << 16)
#define HEADER_SIZES_AT		428
#define SUB_HEADER_PARTS_AT	32

#define LOAD(kdump, name) ((kdump)->name = dlsym((kdump)->library, "kdump_" #name))

static u64 get_number(struct kt_kdump *kdump, const char *key)
{
	kdump_attr_t attr;

	return kdump->get_attr(kdump->context, key, &attr) ? 0 : attr.val.number;
}

/* The library allocates whatever the headers ask for. These are a 64-bit machine's. */
static bool headers_fit(const struct kt_core *core)
{
	struct {
		u32 block_size, sub_header_blocks, bitmap_blocks;
	} head;
	struct {
		u64 offset, bytes;
	} parts[3];	/* VMCOREINFO, the notes and the erased symbols */

	if (pread(core->fd, &head, sizeof(head), HEADER_SIZES_AT) != sizeof(head) ||
	    !head.block_size || head.block_size > MAX_PAGE_SIZE ||
	    (1ULL + head.sub_header_blocks + head.bitmap_blocks) * head.block_size >
	    core->file_size ||
	    pread(core->fd, parts, sizeof(parts), head.block_size + SUB_HEADER_PARTS_AT) !=
	    sizeof(parts))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		if (parts[i].bytes > core->file_size)
			return false;
	return true;
}

int kt_kdump_open(struct kt_core *core)
{
	struct kt_kdump *kdump = kt_zalloc(1, sizeof(*kdump));
	u64 pages, page_size;

	core->kdump = kdump;
	if (!headers_fit(core))
		return kt_fail(EBADMSG, "the compressed kdump file %s is cut short or damaged",
			       core->path);
	kdump->library = dlopen(LIBRARY, RTLD_NOW);
	if (!kdump->library || !LOAD(kdump, new) || !LOAD(kdump, free) || !LOAD(kdump, read) ||
	    !LOAD(kdump, open_fdset) || !LOAD(kdump, get_attr) || !LOAD(kdump, get_err))
		return kt_fail(ENOEXEC, "%s is a compressed kdump file: install %s, " ELF_INSTEAD,
			       core->path, LIBRARY " (Debian's libkdumpfile10)");
	kdump->context = kdump->new();
	if (!kdump->context)
		return kt_fail(ENOMEM, "no memory to read %s", core->path);
	if (kdump->open_fdset(kdump->context, 1, &core->fd))
		return kt_fail(EBADMSG, "the compressed kdump file %s is cut short or damaged: %s",
			       core->path, kdump->get_err(kdump->context));

	/* Each page has a bit in the file's bitmaps, whatever the header claims. */
	pages = KT_MIN(get_number(kdump, "max_pfn"), core->file_size * 8);
	page_size = KT_MIN(get_number(kdump, KDUMP_ATTR_PAGE_SIZE), MAX_PAGE_SIZE);
	core->file_size = pages * page_size;
	*kt_vec_push(&core->segments) = (struct kt_segment){
		.bytes = core->file_size,
		.file_bytes = core->file_size,
	};
	return 0;
}

void kt_kdump_close(struct kt_kdump *kdump)
{
	if (kdump && kdump->context)
		kdump->free(kdump->context);
	free(kdump);
}

bool kt_kdump_read(struct kt_kdump *kdump, u64 phys, void *to, size_t bytes)
{
	return !kdump->read(kdump->context, KDUMP_MACHPHYSADDR, phys, to, &bytes);
}

#else

int kt_kdump_open(struct kt_core *core)
{
	return kt_fail(ENOEXEC, "%s is a compressed kdump file: rebuild ktracer with %s, %s",
		       core->path, "libkdumpfile's headers installed", ELF_INSTEAD);
}

void kt_kdump_close(struct kt_kdump *kdump __maybe_unused)
{
}

bool kt_kdump_read(struct kt_kdump *kdump __maybe_unused, u64 phys __maybe_unused,
		   void *to __maybe_unused, size_t bytes __maybe_unused)
{
	return false;
}

#endif
