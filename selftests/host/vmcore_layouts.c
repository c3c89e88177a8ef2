// SPDX-License-Identifier: GPL-2.0-only
/*
 * Fixtures: made-up crash dumps with each encoding of kallsyms and each shape of
 * page table, since the guests have only some. slow/vmcore.sh reads real dumps.
 */
#include "kselftest_harness.h"
#include "lib/forge.h"
#include "lib/toy_core.h"
#include "lib/vmcore/vmcore.h"

#define BASE		0xffffffff80000000ULL
#define TEXT		(BASE + 0x1000000)
#define MAX_LEVELS	5
#define TABLE_BYTES	(1 << 16)

/* Where the toy's function starts, as the symbol that covers @address says; or 0. */
static u64 function_at(const void *dump, size_t bytes, u64 address)
{
	const struct kt_symbol *symbol;
	struct kt_source *source;
	u64 start = 0;

	forge_write_bytes("vmcore", dump, bytes);
	if (kt_vmcore_open("vmcore", &source))
		return 0;
	symbol = kt_symtab_find(&source->trace.symtab, address, 1000);
	if (symbol && !strcmp(symbol->name, TOY_CORE_FUNCTION) && !*source->damage)
		start = symbol->address;
	kt_source_close(source);
	return start;
}

/* The toy's function must span exactly 0x100 bytes from @start. */
#define EXPECT_FUNCTION(core, start) do {					\
	EXPECT_EQ(start, function_at(&(core), sizeof(core), start));		\
	EXPECT_EQ(start, function_at(&(core), sizeof(core), (start) + 0xff));	\
	EXPECT_EQ(0, function_at(&(core), sizeof(core), (start) + 0x100));	\
} while (0)

TEST(kallsyms_from_a_base)
{
	struct toy_core core;

	toy_core_init(&core);
	core.memory.offsets[0] = 0x40;
	core.memory.offsets[1] = 0x140;
	EXPECT_FUNCTION(core, TEXT + 0x40);
}

TEST(kallsyms_with_absolute_percpu_symbols)
{
	struct toy_core core;

	toy_core_init(&core);
	core.memory.offsets[0] = -1 - 0x40;
	core.memory.offsets[1] = -1 - 0x140;
	EXPECT_FUNCTION(core, TEXT + 0x40);
}

TEST(kallsyms_from_each_entry_forwards_and_backwards)
{
	const u64 table = BASE + offsetof(struct toy_memory, offsets);
	struct toy_core core;

	toy_core_init(&core);
	*strstr(core.memory.note.text, "SYMBOL(kallsyms_relative_base)") = '\0';
	core.memory.offsets[0] = 0x5000;
	core.memory.offsets[1] = 0x5100 - 4;
	EXPECT_FUNCTION(core, table + 0x5000);
	core.memory.offsets[0] = -0x5000;
	core.memory.offsets[1] = -0x4f00 - 4;
	EXPECT_FUNCTION(core, table - 0x5000);
}

FIXTURE(paging) {
	struct {
		struct toy_core toy;
		Elf64_Phdr segments[3];
		u64 tables[MAX_LEVELS][TABLE_BYTES / sizeof(u64)];
	} dump;
};

/* The indexes and bits are worked out from the architectures' manuals, not by the reader's code. */
FIXTURE_VARIANT(paging) {
	u32 arch, page_shift;
	u32 cpu_va_bits, configured_va_bits;
	u64 high_phys;		/* the tables and the mapped memory lie above this address */
	u64 entry_bits;		/* how an entry encodes it, with the entry's flags */
	u32 levels;
	u32 index[MAX_LEVELS];	/* of BASE, in each level's table */
};

FIXTURE_VARIANT_ADD(paging, x86_five_levels) {
	KT_ARCH_X86_64, 12, 57, 0, 0xbULL << 48, 0xbULL << 48 | 0x363, 5, { 511, 511, 510 }
};

FIXTURE_VARIANT_ADD(paging, arm64_4k_52_bits_on_a_48_bit_cpu) {
	KT_ARCH_ARM64, 12, 48, 52, 0, 0x703, 4, { 511, 510 }
};

FIXTURE_VARIANT_ADD(paging, arm64_4k_lpa2) {
	KT_ARCH_ARM64, 12, 52, 52, 0xbULL << 48, 3ULL << 48 | 0x603, 5, { 15, 511, 510 }
};

FIXTURE_VARIANT_ADD(paging, arm64_16k_52_bits_on_a_48_bit_cpu) {
	KT_ARCH_ARM64, 14, 47, 52, 0, 0x703, 3, { 2047, 1984 }
};

FIXTURE_VARIANT_ADD(paging, arm64_16k_lpa2) {
	KT_ARCH_ARM64, 14, 52, 52, 0xbULL << 48, 3ULL << 48 | 0x603, 4, { 31, 2047, 1984 }
};

FIXTURE_VARIANT_ADD(paging, arm64_64k_42_bits) {
	KT_ARCH_ARM64, 16, 42, 42, 0, 0x703, 2, { 8188 }
};

FIXTURE_VARIANT_ADD(paging, arm64_64k_48_bits) {
	KT_ARCH_ARM64, 16, 48, 48, 0, 0x703, 3, { 63, 8188 }
};

FIXTURE_VARIANT_ADD(paging, arm64_64k_52_bits_on_a_48_bit_cpu) {
	KT_ARCH_ARM64, 16, 48, 52, 0, 0x703, 3, { 1023, 8188 }
};

FIXTURE_VARIANT_ADD(paging, arm64_64k_lpa) {
	KT_ARCH_ARM64, 16, 52, 52, 0xbULL << 48, 0xb703, 3, { 1023, 8188 }
};

/* The toy's memory appears twice: at 0, where the descriptor is, and where the tables map it. */
FIXTURE_SETUP(paging)
{
	const u64 tables_phys = 2ULL << 30, memory_phys = 3ULL << 30;
	struct toy_core *toy = &self->dump.toy;
	struct kt_crash_descriptor *desc = &toy->memory.descriptor;
	Elf64_Phdr *segments = self->dump.segments;
	u32 last = variant->levels - 1;

	toy_core_init(toy);
	toy->header.e_phoff = offsetof(typeof(self->dump), segments);
	toy->header.e_phnum = ARRAY_SIZE(self->dump.segments);
	segments[0] = segments[1] = toy->segment;
	segments[1].p_paddr = variant->high_phys + memory_phys;
	segments[2] = (Elf64_Phdr){
		.p_type = PT_LOAD, .p_offset = offsetof(typeof(self->dump), tables),
		.p_paddr = variant->high_phys + tables_phys,
		.p_filesz = sizeof(self->dump.tables), .p_memsz = sizeof(self->dump.tables),
	};

	for (u32 level = 0; level < last; level++)
		self->dump.tables[level][variant->index[level]] =
			(tables_phys + (level + 1ULL) * TABLE_BYTES) | variant->entry_bits;
	for (u64 page = 0; page << variant->page_shift < sizeof(toy->memory); page++)
		self->dump.tables[last][page] =
			(memory_phys + (page << variant->page_shift)) | variant->entry_bits;

	desc->arch = variant->arch;
	desc->page_shift = variant->page_shift;
	desc->va_bits = variant->cpu_va_bits;
	desc->pte_address_mask = (1ULL << (variant->arch == KT_ARCH_ARM64 ? 48 : 52)) -
				 (1ULL << variant->page_shift);
	desc->image_offset = BASE + offsetof(struct toy_memory, page_table) - segments[2].p_paddr;
	toy_core_seal(toy);
	if (variant->configured_va_bits)
		toy->memory.note.head.n_descsz +=
			sprintf(strchr(toy->memory.note.text, '\0'), "NUMBER(VA_BITS)=%u\n",
				variant->configured_va_bits);
}

FIXTURE_TEARDOWN(paging)
{
}

TEST_F(paging, leads_to_the_trace)
{
	EXPECT_FUNCTION(self->dump, TEXT);
}

TEST_HARNESS_MAIN
