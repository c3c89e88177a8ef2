// SPDX-License-Identifier: GPL-2.0-only
#include "lib/vmcore/core.h"

#include <fcntl.h>
#include <gelf.h>
#include <sys/stat.h>
#include <unistd.h>

/*
 * Reading a real dump takes at most twice its size, page tables included. This limit
 * stops a forged one whose tables map the same page again and again.
 */
#define READ_BUDGET(file_size)	(4 * (file_size) + (16 << 20))

/* Returns 1 for a compressed kdump file, 0 for an ELF file, and otherwise an error. */
static int check_magic(struct kt_core *core)
{
	char magic[16] = {};

	if (pread(core->fd, magic, sizeof(magic), 0) < 0)
		return kt_fail_errno("cannot read %s", core->path);
	if (!memcmp(magic, "makedumpfile", 12))
		return kt_fail(ENOEXEC, "%s is a flattened kdump file; convert it with %s <%s",
			       core->path, "makedumpfile -R vmcore", core->path);
	if (!memcmp(magic, "KDUMP   ", 8))
		return 1;
	if (memcmp(magic, ELFMAG, SELFMAG))
		return kt_fail(ENOEXEC, "%s is not a crash dump: it is no ELF file", core->path);
	return 0;
}

static int read_segments(struct kt_core *core, Elf *elf)
{
	GElf_Ehdr header;
	size_t count;

	if (!elf || !gelf_getehdr(elf, &header) || elf_getphdrnum(elf, &count))
		return kt_fail(EBADMSG, "%s is cut short or damaged: %s", core->path,
			       elf_errmsg(-1));
	if (header.e_type != ET_CORE)
		return kt_fail(ENOEXEC, "%s is an ELF file, but not a crash dump", core->path);
	/* libelf counts only the headers that the file has room for. */
	core->cut = count < header.e_phnum && header.e_phnum != PN_XNUM;

	for (size_t i = 0; i < count; i++) {
		GElf_Phdr phdr;

		if (!gelf_getphdr(elf, i, &phdr))
			return kt_fail(EBADMSG, "%s is cut short or damaged: %s", core->path,
				       elf_errmsg(-1));
		if (phdr.p_type != PT_LOAD || !phdr.p_memsz)
			continue;
		*kt_vec_push(&core->segments) = (struct kt_segment){
			.phys = phdr.p_paddr,
			.bytes = phdr.p_memsz,
			.offset = phdr.p_offset,
			.file_bytes = KT_MIN(phdr.p_filesz, phdr.p_memsz),
		};
		if (phdr.p_filesz && (phdr.p_offset > core->file_size ||
				      phdr.p_filesz > core->file_size - phdr.p_offset))
			core->cut = true;
	}
	return 0;
}

static int by_phys(const void *left, const void *right)
{
	const struct kt_segment *a = left, *b = right;

	return KT_CMP(a->phys, b->phys) ?: KT_CMP(b->bytes, a->bytes);
}

/* kdump lists the kernel's text twice: on its own, and as part of all memory. */
static void sort_segments(struct kt_core *core)
{
	struct kt_segment *at = core->segments.at;
	size_t kept = 0;

	if (!at)
		return;
	qsort(at, core->segments.n, sizeof(*at), by_phys);
	for (size_t i = 0; i < core->segments.n; i++)
		if (!kept || at[i].phys + at[i].bytes > at[kept - 1].phys + at[kept - 1].bytes)
			at[kept++] = at[i];
	core->segments.n = kept;
}

static int open_elf(struct kt_core *core)
{
	Elf *elf;
	int err;

	elf_version(EV_CURRENT);
	elf = elf_begin(core->fd, ELF_C_READ, NULL);
	err = read_segments(core, elf);
	elf_end(elf);
	sort_segments(core);
	return err;
}

int kt_core_open(struct kt_core *core, const char *path)
{
	struct stat st;
	int err;

	*core = (struct kt_core){ .path = path };
	core->fd = strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC) : dup(STDIN_FILENO);
	if (core->fd < 0 || fstat(core->fd, &st))
		return kt_fail_errno("cannot open %s", path);
	if (!S_ISREG(st.st_mode))
		return kt_fail(ESPIPE, "a crash dump must be a regular file, and %s is not", path);
	core->file_size = st.st_size;
	err = check_magic(core);
	if (err >= 0)
		err = err ? kt_kdump_open(core) : open_elf(core);
	core->read_budget = READ_BUDGET(core->file_size);
	return err;
}

void kt_core_close(struct kt_core *core)
{
	kt_kdump_close(core);
	if (core->fd >= 0)
		close(core->fd);
	free(core->segments.at);
	free(core->vmcoreinfo);
}

static const struct kt_segment *find_segment(const struct kt_core *core, u64 phys)
{
	size_t low = 0, high = core->segments.n;
	const struct kt_segment *segment;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (core->segments.at[middle].phys <= phys)
			low = middle + 1;
		else
			high = middle;
	}
	segment = low ? &core->segments.at[low - 1] : NULL;
	return segment && phys - segment->phys < segment->bytes ? segment : NULL;
}

bool kt_core_peek(const struct kt_core *core, const struct kt_segment *segment, u64 skip,
		  void *to, size_t bytes)
{
	if (core->kdump)
		return kt_kdump_read(core, segment->phys + skip, to, bytes);
	return pread(core->fd, to, bytes, segment->offset + skip) == (ssize_t)bytes;
}

bool kt_core_read_phys(struct kt_core *core, u64 phys, void *to, size_t bytes)
{
	if (bytes > core->read_budget)
		return false;
	core->read_budget -= bytes;

	while (bytes) {
		const struct kt_segment *segment = find_segment(core, phys);
		u64 skip, part;

		if (!segment)
			return false;
		skip = phys - segment->phys;
		if (skip < segment->file_bytes) {
			part = KT_MIN(bytes, segment->file_bytes - skip);
			if (!kt_core_peek(core, segment, skip, to, part))
				return false;
		} else {
			part = KT_MIN(bytes, segment->bytes - skip);
			memset(to, 0, part);
		}
		to += part;
		phys += part;
		bytes -= part;
	}
	return true;
}
