// SPDX-License-Identifier: GPL-2.0-only
/* Finds the module's descriptor in a dump, and translates the kernel's virtual addresses. */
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
#define ARM64_64K_PAGE_SHIFT	16
#define ARM64_LPA2_VA_BITS	52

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

/* The physical address in a page table entry. On arm64, bits 48 to 51 are stored apart. */
static u64 entry_address(const struct kt_crash_descriptor *desc, u64 entry)
{
	u64 address = entry & desc->pte_address_mask;

	if (desc->arch != KT_ARCH_ARM64)
		return address;
	/* FEAT_LPA keeps them in bits 12 to 15, which are zero on a machine without it. */
	if (desc->page_shift == ARM64_64K_PAGE_SHIFT)
		return address | (entry >> 12 & 0xf) << 48;
	/*
	 * FEAT_LPA2 keeps the top two in bits 8 and 9, which otherwise give the
	 * shareability. Linux turns it on together with 52-bit virtual addresses.
	 */
	if (desc->va_bits == ARM64_LPA2_VA_BITS)
		return address | (entry & 3ULL << 48) | (entry >> 8 & 3) << 50;
	return address;
}

/* Returns how many bytes from @address on are contiguous at @phys, or 0 if it is not mapped. */
static u64 translate(struct kt_core *core, u64 address, u64 *phys)
{
	const struct kt_crash_descriptor *desc = &core->descriptor;
	u32 step = desc->page_shift - ENTRY_SHIFT;
	u32 shift = desc->page_shift + (core->root_va_bits - desc->page_shift - 1) / step * step;
	u64 table = core->root_phys, rest = address & ((1ULL << core->root_va_bits) - 1);

	for (;; shift -= step) {
		u64 entry, span = 1ULL << shift;

		if (!kt_core_read_phys(core, table + (rest >> shift << ENTRY_SHIFT), &entry,
				       sizeof(entry)) || !(entry & PTE_PRESENT))
			return 0;
		table = entry_address(desc, entry);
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

/*
 * An arm64 kernel built for 52-bit addresses also runs on CPUs that have fewer.
 * With small pages it then drops the top level of its tables, and the CPU's
 * width is the right one. With 64 KiB pages it keeps the 52-bit layout and
 * points the CPU at the end of the top table, so the configured width is.
 */
static u32 root_va_bits(const struct kt_core *core)
{
	const struct kt_crash_descriptor *desc = &core->descriptor;
	u64 configured = strtoull(kt_core_info(core, "NUMBER(VA_BITS)") ?: "", NULL, 10);

	if (desc->page_shift == ARM64_64K_PAGE_SHIFT && configured > desc->va_bits &&
	    configured < 64)
		return configured;
	return desc->va_bits;
}

/* A descriptor that an earlier boot left in memory does not lead to the tracer's state. */
static bool reaches_state(struct kt_core *core)
{
	u32 size;

	if (!read_vmcoreinfo(core))
		return false;
	core->root_phys = kt_core_symbol(core, "swapper_pg_dir") - core->descriptor.image_offset;
	core->root_va_bits = root_va_bits(core);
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
			if (reaches_state(core))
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
