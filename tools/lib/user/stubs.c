// SPDX-License-Identifier: GPL-2.0-only
/*
 * Linkers differ in the size and the order of their stubs. But every stub jumps through a slot
 * of the global offset table, and the relocation of that slot names the function.
 */
#include "lib/user/stubs.h"

#define NO_SLOT		0

/* What is left of a section, from @address on. */
struct code {
	const u8 *at;
	size_t bytes;
	u64 address;
};

struct machine {
	u16 id;
	u32 jump_slot, glob_dat, irelative;	/* These are its types of relocation. */
	u32 alignment, max_bytes;		/* These describe a stub. */
	/* Steps over the start of a stub, and gives its slot or NO_SLOT. */
	u64 (*decode)(struct code *code);
};

struct finder {
	const struct machine *machine;
	struct kt_functions *functions;
	struct kt_map slots;
	KT_VEC(const char *) targets;	/* For each of @slots, the function's name. */
	KT_VEC(struct kt_function) stubs;
};

static void advance(struct code *code, size_t bytes)
{
	bytes = KT_MIN(bytes, code->bytes);
	*code = (struct code){ code->at + bytes, code->bytes - bytes, code->address + bytes };
}

/* Steps over an x86 instruction if it has @opcode, and gives its 32-bit operand if asked. */
static bool take_x86(struct code *code, const char *opcode, s32 *operand)
{
	size_t length = strlen(opcode), bytes = length + (operand ? sizeof(*operand) : 0);

	if (code->bytes < bytes || memcmp(code->at, opcode, length))
		return false;
	if (operand)
		memcpy(operand, code->at + length, sizeof(*operand));
	advance(code, bytes);
	return true;
}

static u64 decode_x86(struct code *code)
{
	s32 operand;

	take_x86(code, "\xf3\x0f\x1e\xfa", NULL);	/* endbr64 */
	take_x86(code, "\x41\xbb", &operand);		/* mov $INDEX, %r11d */
	take_x86(code, "\xf2", NULL);			/* bnd */
	if (!take_x86(code, "\xff\x25", &operand))	/* jmp *SLOT(%rip) */
		return NO_SLOT;
	return code->address + operand;
}

static bool take_arm64(struct code *code, u32 mask, u32 opcode, u32 *word)
{
	if (code->bytes < sizeof(*word))
		return false;
	memcpy(word, code->at, sizeof(*word));
	if ((*word & mask) != opcode)
		return false;
	advance(code, sizeof(*word));
	return true;
}

static u64 decode_arm64(struct code *code)
{
	u32 bti, adrp, ldr;
	u64 page, pages;

	take_arm64(code, ~0U, 0xd503245f, &bti);		/* bti c */
	page = code->address >> 12;
	if (!take_arm64(code, 0x9f00001f, 0x90000010, &adrp) ||	/* adrp x16, PAGE */
	    !take_arm64(code, 0xffc003ff, 0xf9400211, &ldr))	/* ldr x17, [x16, OFFSET] */
		return NO_SLOT;
	/* The distance is a signed number of 21 bits. */
	pages = (adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3);
	page += (pages ^ 1 << 20) - (1 << 20);
	return (page << 12) + (ldr >> 10 & 0xfff) * sizeof(u64);
}

static const struct machine machines[] = {
	{ EM_X86_64, R_X86_64_JUMP_SLOT, R_X86_64_GLOB_DAT, R_X86_64_IRELATIVE, 8, 16, decode_x86 },
	{ EM_AARCH64, R_AARCH64_JUMP_SLOT, R_AARCH64_GLOB_DAT, R_AARCH64_IRELATIVE, 4, 24,
	  decode_arm64 },
};

static const char *symbol_name(Elf *elf, size_t table, u32 index)
{
	Elf_Scn *section = elf_getscn(elf, table);
	GElf_Sym symbol;
	GElf_Shdr head;

	if (!gelf_getshdr(section, &head) ||
	    !gelf_getsym(elf_getdata(section, NULL), (int)index, &symbol))
		return NULL;
	return elf_strptr(elf, head.sh_link, symbol.st_name);
}

/* An indirect function of the same object is given by the address of its resolver. */
static const char *target_of(const struct finder *finder, Elf *elf, size_t table,
			     const GElf_Rela *relocation)
{
	const struct machine *machine = finder->machine;
	u32 type = GELF_R_TYPE(relocation->r_info);
	const struct kt_function *resolver;

	if (type == machine->jump_slot || type == machine->glob_dat)
		return symbol_name(elf, table, GELF_R_SYM(relocation->r_info));
	if (type != machine->irelative)
		return NULL;
	resolver = kt_functions_find(finder->functions, relocation->r_addend);
	return resolver && resolver->address == (u64)relocation->r_addend ? resolver->name : NULL;
}

static void read_slots(struct finder *finder, Elf *elf, const char *section_name)
{
	Elf_Scn *section = kt_elf_section(elf, section_name);
	Elf_Data *data = elf_getdata(section, NULL);
	GElf_Rela relocation;
	GElf_Shdr head;

	if (!gelf_getshdr(section, &head))
		return;
	for (int i = 0; gelf_getrela(data, i, &relocation); i++) {
		const char *name = target_of(finder, elf, head.sh_link, &relocation);

		if (name && *name && relocation.r_offset != NO_SLOT &&
		    kt_map_add(&finder->slots, relocation.r_offset, 0) == finder->targets.n)
			*kt_vec_push(&finder->targets) = name;
	}
}

static void add_stub(struct finder *finder, u64 address, u64 bytes, const char *target)
{
	struct kt_dict *names = &finder->functions->names;
	char *name = kt_format("%.*s@plt", (int)strcspn(target, "@"), target);
	u32 id = kt_dict_add(names, name, strlen(name));

	*kt_vec_push(&finder->stubs) = (struct kt_function){
		.address = address, .bytes = bytes, .name = names->keys.at[id].data, .stub = true,
	};
	free(name);
}

/* A stub ends where the next one begins, even if that one has no name. */
static void end_last_stub(struct finder *finder, u64 address)
{
	struct kt_function *last = finder->stubs.n ? &finder->stubs.at[finder->stubs.n - 1] : NULL;

	if (last)
		last->bytes = KT_MIN(last->bytes, address - last->address);
}

static void read_stubs(struct finder *finder, Elf_Scn *section)
{
	const struct machine *machine = finder->machine;
	Elf_Data *data = elf_getdata(section, NULL);
	struct code code;
	GElf_Shdr head;

	if (!data || !data->d_buf || !gelf_getshdr(section, &head))
		return;
	for (code = (struct code){ data->d_buf, data->d_size, head.sh_addr }; code.bytes;) {
		struct code rest = code;
		u64 slot = machine->decode(&rest);
		u32 id = kt_map_find(&finder->slots, slot, 0);

		if (slot != NO_SLOT)
			end_last_stub(finder, code.address);
		if (id != KT_MAP_NONE)
			add_stub(finder, code.address, KT_MIN(code.bytes, machine->max_bytes),
				 finder->targets.at[id]);
		do {
			advance(&code, machine->alignment);
		} while (slot != NO_SLOT && code.bytes > rest.bytes);
	}
}

void kt_functions_add_stubs(struct kt_functions *functions, Elf *elf)
{
	static const char * const sections[] = { ".plt", ".plt.sec", ".plt.got", ".iplt" };
	struct finder finder = { .functions = functions };
	GElf_Ehdr head;

	for (size_t i = 0; i < ARRAY_SIZE(machines); i++)
		if (gelf_getehdr(elf, &head) && head.e_machine == machines[i].id)
			finder.machine = &machines[i];
	if (!finder.machine)
		return;
	read_slots(&finder, elf, ".rela.plt");
	read_slots(&finder, elf, ".rela.dyn");
	for (size_t i = 0; i < ARRAY_SIZE(sections); i++)
		read_stubs(&finder, kt_elf_section(elf, sections[i]));

	kt_vec_each(stub, &finder.stubs)
		*kt_vec_push(functions) = *stub;
	kt_functions_sort(functions);
	kt_map_free(&finder.slots);
	free(finder.targets.at);
	free(finder.stubs.at);
}
