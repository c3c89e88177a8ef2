// SPDX-License-Identifier: GPL-2.0-only
/* From a dump's physical memory to the kernel's own view of it. */
#include "lib/vmcore/core.h"

#include <elf.h>
#include <stdio.h>

#define MIN_PAGE_SHIFT		12
#define MAX_PAGE_SHIFT		16
#define MAX_VMCOREINFO		(1 << MAX_PAGE_SHIFT)
#define ENTRY_SHIFT		3	/* a page table's entries have 8 bytes */
#define PTE_PRESENT		(1 << 0)
#define PTE_ARM64_TABLE		(1 << 1)
#define PTE_X86_HUGE		(1 << 7)

const char *kt_core_info(const struct kt_core *core, const char *key)
{
	size_t length = strlen(key);

	for (const char *line = core->vmcoreinfo; line; line = strchr(line, '\n')) {
		line += *line == '\n';
		if (!strncmp(line, key, length) && line[length] == '=')
			return line + length + 1;
	}
	return NULL;
}

u64 kt_core_symbol(const struct kt_core *core, const char *name)
{
	const char *value;
	char key[64];

	snprintf(key, sizeof(key), "SYMBOL(%s)", name);
	value = kt_core_info(core, key);
	return value ? strtoull(value, NULL, 16) : 0;
}

static bool is_leaf(const struct kt_core *core, u64 entry)
{
	return core->descriptor.arch == KT_ARCH_ARM64 ? !(entry & PTE_ARM64_TABLE) :
							entry & PTE_X86_HUGE;
}

/* Gives how many bytes from @address on lie in a row at @phys; 0 if it is not mapped. */
static u64 translate(struct kt_core *core, u64 address, u64 *phys)
{
	const struct kt_crash_descriptor *desc = &core->descriptor;
	u32 step = desc->page_shift - ENTRY_SHIFT;
	u32 shift = desc->page_shift + (desc->va_bits - desc->page_shift - 1) / step * step;
	u64 table = core->root_phys, rest = address & ((1ULL << desc->va_bits) - 1);

	for (;; shift -= step) {
		u64 entry, span = 1ULL << shift;

		if (!kt_core_read_phys(core, table + (rest >> shift << ENTRY_SHIFT), &entry,
				       sizeof(entry)) || !(entry & PTE_PRESENT))
			return 0;
		table = entry & desc->pte_address_mask;
		rest %= span;
		if (shift == desc->page_shift || is_leaf(core, entry)) {
			*phys = (table & -span) + rest;
			return span - rest;
		}
	}
}

bool kt_core_read(struct kt_core *core, u64 address, void *to, size_t bytes)
{
	while (bytes) {
		u64 phys, part = translate(core, address, &phys);

		part = KT_MIN(part, bytes);
		if (!part || !kt_core_read_phys(core, phys, to, part))
			return false;
		to += part;
		address += part;
		bytes -= part;
	}
	return true;
}

static bool read_vmcoreinfo(struct kt_core *core)
{
	struct {
		Elf64_Nhdr head;
		char name[12];
	} note;
	u64 phys = core->descriptor.vmcoreinfo_phys;

	if (!phys || !kt_core_read_phys(core, phys, &note, sizeof(note)) ||
	    memcmp(note.name, "VMCOREINFO", 11) || note.head.n_descsz > MAX_VMCOREINFO)
		return false;
	free(core->vmcoreinfo);
	core->vmcoreinfo = kt_zalloc(note.head.n_descsz + 1, 1);
	return kt_core_read_phys(core, phys + sizeof(note), core->vmcoreinfo, note.head.n_descsz);
}

static bool read_descriptor(struct kt_core *core, u64 phys)
{
	struct kt_crash_descriptor *desc = &core->descriptor;
	u64 words[(1 << MIN_PAGE_SHIFT) / sizeof(u64)], sum = 0;

	if (!kt_core_read_phys(core, phys, desc, sizeof(*desc)) || desc->size < sizeof(*desc) ||
	    desc->size > sizeof(words) || !kt_core_read_phys(core, phys, words, desc->size))
		return false;
	for (size_t i = 0; i < desc->size / sizeof(u64); i++)
		sum += words[i];
	return !sum && desc->self_phys == phys &&
	       desc->page_shift >= MIN_PAGE_SHIFT && desc->page_shift <= MAX_PAGE_SHIFT &&
	       desc->va_bits > desc->page_shift && desc->va_bits < 64;
}

/* One left in memory by an earlier boot leads nowhere. */
static bool leads_on(struct kt_core *core)
{
	u32 size;

	if (!read_vmcoreinfo(core))
		return false;
	core->root_phys = kt_core_symbol(core, "swapper_pg_dir") - core->descriptor.image_offset;
	return kt_core_read(core, core->descriptor.state, &size, sizeof(size)) &&
	       size >= sizeof(struct kt_crash_state);
}

int kt_core_find_kernel(struct kt_core *core)
{
	const u64 page = 1 << MIN_PAGE_SHIFT;
	/* Segments may claim the same bytes of the file over and over. */
	u64 pages_left = core->file_size / page * 2 + 1;
	bool seen = false, no_note = false;

	kt_vec_each(segment, &core->segments) {
		for (u64 at = -segment->phys % page; at < segment->file_bytes && pages_left;
		     at += page, pages_left--) {
			char magic[sizeof(core->descriptor.magic)];

			if (!kt_core_peek(core, segment, at, magic, sizeof(magic)) ||
			    memcmp(magic, KT_CRASH_MAGIC, sizeof(magic)) ||
			    !read_descriptor(core, segment->phys + at))
				continue;
			if (leads_on(core))
				return 0;
			seen = true;
			no_note = !core->descriptor.vmcoreinfo_phys;
		}
	}

	if (core->cut)
		return kt_fail(EBADMSG, "%s is cut short, and what is left leads to no trace",
			       core->path);
	if (no_note)
		return kt_fail(ENODATA, "the trace in %s cannot be reached: %s", core->path,
			       "its kernel was built without CONFIG_CRASH_DUMP");
	if (seen)
		return kt_fail(ENODATA, "the trace in %s cannot be reached: %s", core->path,
			       "the kernel's tables are missing, or it is from an earlier boot");
	return kt_fail(ENODATA, "%s holds no trace: ktracer.ko was not loaded", core->path);
}
