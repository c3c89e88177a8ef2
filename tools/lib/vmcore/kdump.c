// SPDX-License-Identifier: GPL-2.0-only
/* Reads compressed kdump files through libkdumpfile. */
#include "lib/vmcore/core.h"

#include <libkdumpfile/kdumpfile.h>
#include <unistd.h>

#define MAX_PAGE_SIZE		(1ULL << 16)
/* Where the sizes lie in a 64-bit machine's header and sub-header. */
#define HEADER_SIZES_AT		428
#define SUB_HEADER_PARTS_AT	32

static u64 get_number(kdump_ctx_t *kdump, const char *key)
{
	kdump_num_t number;

	return kdump_get_number_attr(kdump, key, &number) ? 0 : number;
}

/* The library allocates whatever the headers ask for, so check them against the file's size. */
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
	u64 pages, page_size;

	if (!headers_fit(core))
		return kt_fail(EBADMSG, "the compressed kdump file %s is cut short or damaged",
			       core->path);
	core->kdump = kdump_new();
	if (!core->kdump)
		return kt_fail(ENOMEM, "no memory to read %s", core->path);
	if (kdump_open_fd(core->kdump, core->fd))
		return kt_fail(EBADMSG, "the compressed kdump file %s is cut short or damaged: %s",
			       core->path, kdump_get_err(core->kdump));

	/* Each page has a bit in the file's bitmaps, whatever the header claims. */
	pages = KT_MIN(get_number(core->kdump, "max_pfn"), core->file_size * 8);
	page_size = KT_MIN(get_number(core->kdump, KDUMP_ATTR_PAGE_SIZE), MAX_PAGE_SIZE);
	core->file_size = pages * page_size;
	*kt_vec_push(&core->segments) = (struct kt_segment){
		.bytes = core->file_size,
		.file_bytes = core->file_size,
	};
	return 0;
}

void kt_kdump_close(struct kt_core *core)
{
	if (core->kdump)
		kdump_free(core->kdump);
}

bool kt_kdump_read(const struct kt_core *core, u64 phys, void *to, size_t bytes)
{
	return !kdump_read(core->kdump, KDUMP_MACHPHYSADDR, phys, to, &bytes);
}
