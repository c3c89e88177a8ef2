// SPDX-License-Identifier: GPL-2.0-only
#include "lib/toy_core.h"

#include <stdio.h>

/* One huge page, in a page table of one level, maps all of memory here. */
#define VA_BITS		31
#define BASE		0xffffffff80000000ULL
#define HUGE_AND_PRESENT 0x81
#define PHYS(member)	offsetof(struct toy_memory, member)
#define VIRT(member)	(BASE + PHYS(member))
#define TEXT		(BASE + 0x1000000)

void toy_core_seal(struct toy_core *core)
{
	struct kt_crash_descriptor *descriptor = &core->memory.descriptor;
	u64 words[sizeof(*descriptor) / sizeof(u64)];

	descriptor->checksum = 0;
	memcpy(words, descriptor, sizeof(words));
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		descriptor->checksum -= words[i];
}

static void init_kernel(struct toy_memory *mem)
{
	mem->page_table[0] = HUGE_AND_PRESENT;
	memcpy(mem->note.name, "VMCOREINFO", 11);
	mem->note.head.n_descsz = snprintf(mem->note.text, sizeof(mem->note.text),
		"BUILD-ID=c0ffee\nSYMBOL(swapper_pg_dir)=%llx\nSYMBOL(kallsyms_names)=%llx\n"
		"SYMBOL(kallsyms_num_syms)=%llx\nSYMBOL(kallsyms_token_table)=%llx\n"
		"SYMBOL(kallsyms_token_index)=%llx\nSYMBOL(kallsyms_offsets)=%llx\n"
		"SYMBOL(kallsyms_relative_base)=%llx\n",
		VIRT(page_table), VIRT(names), VIRT(nr_symbols), VIRT(tokens), VIRT(token_index),
		VIRT(offsets), VIRT(relative_base));

	mem->relative_base = TEXT;
	mem->nr_symbols = 2;
	mem->offsets[1] = 0x100;
	memcpy(mem->tokens, "T\0" TOY_CORE_FUNCTION "\0end", 14);
	mem->token_index[1] = 2;
	mem->token_index[2] = 3 + strlen(TOY_CORE_FUNCTION);
	memcpy(mem->names, (u8[]){ 2, 0, 1, 2, 0, 2 }, 6);
}

static void init_ring(struct toy_memory *mem)
{
	mem->ring.nr_blocks = 4;
	mem->ring.data_offset = sizeof(mem->ring);
	mem->ring.commits = TOY_CORE_RECORDS;
	mem->ring.cursor = (u64)TOY_CORE_RECORDS << 32 | (sizeof(mem->block) + sizeof(mem->records));
	mem->block = (struct kt_block){ KT_BLOCK_MAGIC, sizeof(mem->block) };
	for (u32 i = 0; i < TOY_CORE_RECORDS; i++)
		mem->records[i] = (struct kt_record){
			.size = sizeof(mem->records[0]), .type = KT_REC_ENTRY, .commit = i + 1,
			.time = 1000 + i, .comm = "toy", .ip = TEXT, .arg = { i },
		};
}

static void init_tracer(struct toy_memory *mem)
{
	mem->info = (struct kt_info){
		.size = sizeof(mem->info), .arch = KT_ARCH_X86_64, .nr_cpus = 1,
		.clock_hz = NSEC_PER_SEC,
	};
	mem->status.size = sizeof(mem->status);
	mem->status.flags = KT_STATUS_ON | KT_STATUS_ALLOCATED;
	mem->config.size = sizeof(mem->config);
	mem->cpu = (struct kt_crash_cpu){ VIRT(ring), VIRT(hits) };
	mem->point.address = TEXT;
	mem->hits = TOY_CORE_RECORDS;

	mem->history_head = VIRT(history_link);
	mem->history_link = VIRT(history_head);
	mem->clock = (struct kt_history_clock){
		{ sizeof(mem->clock) + sizeof(mem->pairs), KT_HIST_CLOCK, 1, sizeof(mem->clock) }, 2
	};
	mem->pairs[1] = (struct kt_clock_pair){ 5000, 5000 };

	mem->state = (struct kt_crash_state){
		.size = sizeof(mem->state),
		.nr_cpus = 1, .cpus = VIRT(cpu), .cpu_size = sizeof(mem->cpu),
		.nr_points = 1, .points = VIRT(point), .point_size = sizeof(mem->point),
		.history = VIRT(history_head), .history_offset = PHYS(clock) - PHYS(history_link),
		.info = VIRT(info), .status = VIRT(status), .config = VIRT(config),
	};
	mem->descriptor = (struct kt_crash_descriptor){
		.size = sizeof(mem->descriptor), .page_shift = 12, .vmcoreinfo_phys = PHYS(note),
		.image_offset = BASE, .pte_address_mask = ~0xfffULL, .va_bits = VA_BITS,
		.arch = KT_ARCH_X86_64, .state = VIRT(state),
	};
	memcpy(mem->descriptor.magic, KT_CRASH_MAGIC, sizeof(mem->descriptor.magic));
}

void toy_core_init(struct toy_core *core)
{
	memset(core, 0, sizeof(*core));
	core->header = (Elf64_Ehdr){
		.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT },
		.e_type = ET_CORE, .e_machine = EM_X86_64, .e_version = EV_CURRENT,
		.e_phoff = offsetof(struct toy_core, segment), .e_ehsize = sizeof(core->header),
		.e_phentsize = sizeof(core->segment), .e_phnum = 1,
	};
	core->segment = (Elf64_Phdr){
		.p_type = PT_LOAD, .p_offset = offsetof(struct toy_core, memory),
		.p_filesz = sizeof(core->memory), .p_memsz = 1 << 30,
	};
	init_kernel(&core->memory);
	init_ring(&core->memory);
	init_tracer(&core->memory);
	toy_core_seal(core);
}
