// SPDX-License-Identifier: GPL-2.0-only
#include "frames.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <gelf.h>

/* As in the kernel's orc_types.h. */
struct orc_entry {
	short sp_offset, bp_offset;
	u8 registers, type;
};

struct frames {
	enum kt_arch arch;
	Dwarf_CFI *cfi;
	/* Without that, the sorted ORC table, whose addresses are relative to their own places. */
	const s32 *orc_ips;
	u64 orc_ips_address;
	const struct orc_entry *orc;
	size_t nr_orc;
	u8 orc_sp, orc_bp;
};

static Elf_Data *find_section(Elf *elf, const char *name, u64 *address)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	size_t names;

	while (!elf_getshdrstrndx(elf, &names) && (section = elf_nextscn(elf, section))) {
		if (gelf_getshdr(section, &header) &&
		    !strcmp(elf_strptr(elf, names, header.sh_name) ?: "", name)) {
			*address = header.sh_addr;
			return elf_getdata(section, NULL);
		}
	}
	return NULL;
}

/* ORC's register numbers have changed between kernels. The commonest is the stack pointer. */
static void find_orc_registers(struct frames *frames)
{
	size_t counts[16] = {};

	for (size_t i = 0; i < frames->nr_orc; i++)
		counts[frames->orc[i].registers & 15]++;
	frames->orc_sp = counts[5] > counts[3] ? 5 : 3;
	frames->orc_bp = 4;
}

int frames_open(const char *path, struct frames **opened, enum kt_arch *arch)
{
	struct frames *frames = kt_zalloc(1, sizeof(*frames));
	Elf_Data *ips, *entries;
	GElf_Ehdr header;
	u64 unused;
	Elf *elf;

	*opened = frames;
	elf_version(EV_CURRENT);
	elf = elf_begin(open(path, O_RDONLY), ELF_C_READ_MMAP, NULL);
	if (!elf || !gelf_getehdr(elf, &header))
		return kt_fail(EINVAL, "cannot read %s: %s", path, elf_errmsg(-1));
	*arch = header.e_machine == EM_AARCH64 ? KT_ARCH_ARM64 : KT_ARCH_X86_64;
	frames->arch = *arch;

	ips = find_section(elf, ".orc_unwind_ip", &frames->orc_ips_address);
	entries = find_section(elf, ".orc_unwind", &unused);
	if (ips && entries) {
		frames->orc_ips = ips->d_buf;
		frames->orc = entries->d_buf;
		frames->nr_orc = entries->d_size / sizeof(*frames->orc);
		find_orc_registers(frames);
		return 0;
	}
	frames->cfi = dwarf_getcfi(dwarf_begin_elf(elf, DWARF_C_READ, NULL)) ?: dwarf_getcfi_elf(elf);
	return frames->cfi ? 0 : kt_fail(ENODATA, "%s has neither ORC nor DWARF frames", path);
}

static struct frame orc_frame(const struct frames *frames, u64 address)
{
	const struct orc_entry *entry = NULL;
	size_t low = 0, high = frames->nr_orc;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (frames->orc_ips_address + middle * sizeof(s32) + frames->orc_ips[middle] <= address) {
			entry = &frames->orc[middle];
			low = middle + 1;
		} else {
			high = middle;
		}
	}
	if (entry && (entry->registers & 15) == frames->orc_sp)
		return (struct frame){ BASE_STACK_POINTER, entry->sp_offset };
	if (entry && (entry->registers & 15) == frames->orc_bp)
		return (struct frame){ BASE_FRAME_POINTER, entry->sp_offset };
	return (struct frame){};
}

static struct frame dwarf_frame(const struct frames *frames, u64 address)
{
	bool arm64 = frames->arch == KT_ARCH_ARM64;
	struct frame frame = {};
	Dwarf_Frame *state;
	Dwarf_Op *ops;
	size_t count;

	if (dwarf_cfi_addrframe(frames->cfi, address, &state))
		return frame;
	if (!dwarf_frame_cfa(state, &ops, &count) && count == 1 && ops->atom == DW_OP_bregx) {
		frame.offset = (s64)ops->number2;
		if (ops->number == (arm64 ? 31 : 7))
			frame.base = BASE_STACK_POINTER;
		else if (ops->number == (arm64 ? 29 : 6))
			frame.base = BASE_FRAME_POINTER;
	}
	free(state);
	return frame;
}

struct frame frames_at(const struct frames *frames, u64 address)
{
	return frames->cfi ? dwarf_frame(frames, address) : orc_frame(frames, address);
}
