// SPDX-License-Identifier: GPL-2.0-only
/*
 * An ELF file adds sizes, and the symbols that kallsyms leaves out. We learn where each
 * section was loaded by comparing the addresses of the names that both of them have.
 */
#include "lib/sym/elf.h"

#include <fcntl.h>
#include <gelf.h>
#include <stdio.h>
#include <unistd.h>

#include "lib/base/map.h"
#include "lib/sym/image.h"
#include "lib/sym/lines.h"

struct section {
	u32 flags;		/* KT_SYM_* */
	bool loaded;
	u64 address, bytes;	/* in the file */
	u64 bias;		/* The load offset that leads the vote. */
	size_t lead;		/* By how many votes, or 0 if the offset is unknown. */
};

struct file_symbol {
	const char *name;
	u64 value;
	u32 bytes;
	struct section *section;
};

struct file {
	const char *path;
	Elf *elf;
	bool module;
	bool has_lines;
	u8 build_id[KT_BUILD_ID_MAX];
	u32 build_id_bytes;
	char module_name[KT_NAME_LEN];
	KT_VEC(struct section) sections;
	KT_VEC(struct file_symbol) symbols;
};

static int damaged(const struct file *file)
{
	return kt_fail(ENOEXEC, "%s is cut or damaged: %s", file->path, elf_errmsg(-1));
}

static void read_module_name(struct file *file, const Elf_Data *data)
{
	const char *at = data->d_buf, *end = at + data->d_size;

	for (size_t bytes; at < end; at += bytes + 1) {
		bytes = strnlen(at, end - at);
		if (bytes > 5 && !memcmp(at, "name=", 5))
			snprintf(file->module_name, sizeof(file->module_name), "%.*s",
				 (int)KT_MIN(bytes - 5, KT_NAME_LEN - 1), at + 5);
	}
}

static int read_symbols(struct file *file, Elf_Scn *table)
{
	Elf_Data *data = elf_getdata(table, NULL);
	GElf_Shdr header;
	GElf_Sym sym;

	if (!data || !gelf_getshdr(table, &header))
		return damaged(file);
	for (int i = 0; gelf_getsym(data, i, &sym); i++) {
		const char *name = elf_strptr(file->elf, header.sh_link, sym.st_name);

		if (!name || !*name || GELF_ST_TYPE(sym.st_info) > STT_FUNC ||
		    sym.st_shndx >= KT_MIN(file->sections.n, SHN_LORESERVE) ||
		    !file->sections.at[sym.st_shndx].loaded)
			continue;
		*kt_vec_push(&file->symbols) = (struct file_symbol){
			name, sym.st_value, KT_MIN(sym.st_size, ~0U),
			&file->sections.at[sym.st_shndx]
		};
	}
	return 0;
}

static void read_section(struct file *file, Elf_Scn *scn, const GElf_Shdr *header, const char *name)
{
	struct section *section = kt_vec_push(&file->sections);
	bool modinfo = !strcmp(name, ".modinfo");
	Elf_Data *data = header->sh_type == SHT_NOTE || modinfo ? elf_getdata(scn, NULL) : NULL;

	section->loaded = header->sh_flags & SHF_ALLOC && !modinfo && !strstr(name, "percpu");
	section->address = header->sh_addr;
	section->bytes = header->sh_size;
	file->has_lines |= !strcmp(name, ".debug_line");
	if (header->sh_flags & SHF_EXECINSTR)
		section->flags |= KT_SYM_TEXT;
	if (!strncmp(name, ".init", 5))
		section->flags |= KT_SYM_INIT;
	if (!data || !data->d_buf)
		return;
	if (modinfo)
		read_module_name(file, data);
	else if (!file->build_id_bytes)
		file->build_id_bytes = kt_build_id_parse(data->d_buf, data->d_size, file->build_id);
}

static int read_file(struct file *file)
{
	Elf_Scn *table = NULL;
	GElf_Ehdr header;
	size_t names;

	if (!file->elf || !gelf_getehdr(file->elf, &header))
		return kt_fail(ENOEXEC, "%s is not an ELF file; %s", file->path,
			       "a vmlinuz or a compressed module will not do");
	file->module = header.e_type == ET_REL;
	if (elf_getshdrstrndx(file->elf, &names))
		return damaged(file);

	kt_vec_push(&file->sections);
	for (Elf_Scn *scn = NULL; (scn = elf_nextscn(file->elf, scn));) {
		GElf_Shdr section;

		if (!gelf_getshdr(scn, &section))
			return damaged(file);
		read_section(file, scn, &section,
			     elf_strptr(file->elf, names, section.sh_name) ?: "");
		if (section.sh_type == SHT_SYMTAB)
			table = scn;
	}
	if (file->sections.n == 1)
		return kt_fail(ENOEXEC, "%s is cut or damaged: it has no sections", file->path);
	if (!file->build_id_bytes)
		return kt_fail(ENOEXEC, "%s has no build id to check", file->path);
	return table ? read_symbols(file, table) : 0;
}

static bool built_as(const struct file *file, const struct kt_image *image)
{
	return image->build_id_bytes == file->build_id_bytes &&
	       !memcmp(image->build_id, file->build_id, file->build_id_bytes);
}

static const char *hex(const u8 *id, u32 bytes, char text[2 * KT_BUILD_ID_MAX + 1])
{
	for (size_t i = 0; i < KT_MIN(bytes, KT_BUILD_ID_MAX); i++)
		sprintf(text + 2 * i, "%02x", id[i]);
	return text;
}

static int refuse_build(const struct kt_symtab *symtab, const struct file *file)
{
	char ours[2 * KT_BUILD_ID_MAX + 1], theirs[2 * KT_BUILD_ID_MAX + 1];
	const char *name = file->module ? file->module_name : KT_CORE_NAME;
	const struct kt_image *image = NULL;

	kt_vec_each(each, &symtab->images)
		if (!strcmp((*each)->name, name))
			image = *each;
	hex(file->build_id, file->build_id_bytes, ours);
	if (!image)
		return kt_fail(ENOEXEC, "%s, with build id %s, is no part of the traced kernel",
			       file->path, ours);
	if (!image->build_id_bytes)
		return kt_fail(ENOEXEC, "cannot check %s: the trace has no build id for %s",
			       file->path, name);
	return kt_fail(ENOEXEC,
		       "%s is from another build: its build id is %s, and the traced %s has %s",
		       file->path, ours, name, hex(image->build_id, image->build_id_bytes, theirs));
}

/* A majority vote in one pass, since two symbols of one name may be paired wrongly. */
static void vote(struct section *section, u64 bias)
{
	if (!section->lead)
		section->bias = bias;
	if (section->bias == bias)
		section->lead++;
	else
		section->lead--;
}

static u64 name_hash(const char *name)
{
	return kt_hash_bytes(name, strlen(name));
}

static void place_sections(struct file *file, const struct kt_image *image)
{
	/* For each name, its address, or 0 if several symbols have that name. */
	u64 *addresses = kt_zalloc(image->nr_symbols, sizeof(*addresses));
	struct section whole = {};
	struct kt_map names = {};

	for (size_t i = 0; i < image->nr_symbols; i++) {
		u32 known = names.n, id = kt_map_add(&names, name_hash(image->symbols[i].name), 0);

		addresses[id] = id == known ? image->symbols[i].address : 0;
	}
	kt_vec_each(section, &file->sections)
		section->lead = 0;
	kt_vec_each(sym, &file->symbols) {
		u32 id = kt_map_find(&names, name_hash(sym->name), 0);

		if (id != KT_MAP_NONE && addresses[id])
			vote(file->module ? sym->section : &whole, addresses[id] - sym->value);
	}
	/* KASLR moves the core kernel in one piece. */
	kt_vec_each(section, &file->sections) {
		if (!file->module) {
			section->bias = whole.bias;
			section->lead = whole.lead;
		}
	}
	kt_map_free(&names);
	free(addresses);
}

/* The image's own symbols keep their order, because kt_point.alias depends on it. */
static void merge_symbols(struct kt_symtab *symtab, struct kt_image *image, const struct file *file)
{
	size_t room = image->nr_symbols + file->symbols.n, count = 0;
	struct kt_symbol *symbols = kt_zalloc(room, sizeof(*symbols));
	struct kt_map known = {};

	for (size_t i = 0; i < image->nr_symbols; i++) {
		symbols[count++] = image->symbols[i];
		/* A repeated symbol must take an id too, so that ids stay indexes of @symbols. */
		if (kt_map_add(&known, symbols[i].address, name_hash(symbols[i].name)) != i)
			kt_map_add(&known, 0, i + 1);
	}
	kt_vec_each(sym, &file->symbols) {
		u64 address = sym->value + sym->section->bias;
		u32 id;

		if (!sym->section->lead || kt_symbol_role(address, sym->name) != KT_ROLE_NAME)
			continue;
		id = kt_map_find(&known, address, name_hash(sym->name));
		if (id != KT_MAP_NONE)
			symbols[id].bytes = sym->bytes ?: symbols[id].bytes;
		else if (sym->bytes)
			symbols[count++] = (struct kt_symbol){
				address, sym->bytes, sym->section->flags, sym->name, image
			};
	}
	kt_map_free(&known);
	kt_symtab_replace(symtab, image, symbols, count, kt_symbols_copy_names(symbols, count));
}

static void attach_lines(struct kt_image *image, const struct file *file)
{
	kt_lines_free(image->lines);
	image->lines = kt_lines_new(file->path);
	kt_vec_each(section, &file->sections)
		if (section->lead && section->flags & KT_SYM_TEXT)
			kt_lines_place(image->lines, section - file->sections.at,
				       section->address + section->bias, section->bytes);
}

static int apply(struct kt_symtab *symtab, struct file *file)
{
	bool found = false;

	kt_vec_each(image, &symtab->images) {
		if (!built_as(file, *image))
			continue;
		if (!file->symbols.n)
			return kt_fail(ENOEXEC, "%s has been stripped of its symbols", file->path);
		place_sections(file, *image);
		merge_symbols(symtab, *image, file);
		if (file->has_lines)
			attach_lines(*image, file);
		found = true;
	}
	return found ? 0 : refuse_build(symtab, file);
}

int kt_symtab_apply_elf(struct kt_symtab *symtab, const char *path)
{
	struct file file = { .path = path };
	int fd = open(path, O_RDONLY | O_CLOEXEC), err;

	if (fd < 0)
		return kt_fail_errno("cannot open %s", path);
	elf_version(EV_CURRENT);
	file.elf = elf_begin(fd, ELF_C_READ, NULL);
	err = read_file(&file) ?: apply(symtab, &file);
	free(file.symbols.at);
	free(file.sections.at);
	elf_end(file.elf);
	close(fd);
	return err;
}
