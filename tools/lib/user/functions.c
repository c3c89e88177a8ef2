// SPDX-License-Identifier: GPL-2.0-only
#include "lib/user/functions.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <unistd.h>

#include "lib/out/out.h"

static int by_address(const void *left, const void *right)
{
	const struct kt_function *a = left, *b = right;

	return KT_CMP(a->address, b->address) ?: KT_CMP(b->rank, a->rank) ?:
	       strcmp(b->name, a->name);
}

/* The name that a programmer would have written: read, not __libc_read. */
static u32 rank_of(const GElf_Sym *symbol, const char *name)
{
	u32 rank = GELF_ST_BIND(symbol->st_info) == STB_LOCAL;

	for (; *name == '_'; name++)
		rank += 2;
	return rank;
}

static void add_section(struct kt_functions *functions, Elf *elf, Elf_Data *data, size_t strings)
{
	GElf_Sym symbol;

	for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
		u8 type = GELF_ST_TYPE(symbol.st_info);
		const char *name;

		if ((type != STT_FUNC && type != STT_GNU_IFUNC) || !symbol.st_size ||
		    symbol.st_shndx == SHN_UNDEF)
			continue;
		name = elf_strptr(elf, strings, symbol.st_name);
		if (name && *name)
			*kt_vec_push(functions) = (struct kt_function){
				symbol.st_value, symbol.st_size, name, rank_of(&symbol, name), 0,
			};
	}
	if (functions->n)
		qsort(functions->at, functions->n, sizeof(*functions->at), by_address);
}

bool kt_functions_read(struct kt_functions *functions, Elf *elf, u32 type)
{
	Elf_Scn *section = NULL;
	GElf_Shdr head;

	while (elf && !functions->n && (section = elf_nextscn(elf, section)))
		if (gelf_getshdr(section, &head) && head.sh_type == type)
			add_section(functions, elf, elf_getdata(section, NULL), head.sh_link);
	return functions->n;
}

struct kt_function *kt_functions_find(const struct kt_functions *functions, u64 address)
{
	size_t low = 0, high = functions->n;
	struct kt_function *function;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (functions->at[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	function = low ? &functions->at[low - 1] : NULL;
	return function && address - function->address < function->bytes ? function : NULL;
}

static Elf *open_by_id(const char *dir, const u8 *id, ssize_t bytes, int *fd)
{
	struct kt_out path = {};
	const void *its_id;
	Elf *elf;

	kt_out_printf(&path, "%s/.build-id/", dir);
	for (ssize_t i = 0; i < bytes; i++)
		kt_out_printf(&path, "%02x%s", id[i], i ? "" : "/");
	kt_out_str(&path, ".debug");
	*fd = open(kt_out_string(&path), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	kt_out_close(&path);
	if (*fd < 0)
		return NULL;

	elf = elf_begin(*fd, ELF_C_READ, NULL);
	if (elf && dwelf_elf_gnu_build_id(elf, &its_id) == bytes && !memcmp(id, its_id, bytes))
		return elf;
	elf_end(elf);
	close(*fd);
	return NULL;
}

Elf *kt_debug_file_open(Elf *elf, int *fd)
{
	const char *dir = getenv("KTRACER_DEBUG_DIR");
	const void *id;
	ssize_t bytes = dwelf_elf_gnu_build_id(elf, &id);

	if (bytes <= 0)
		return NULL;
	return (dir ? open_by_id(dir, id, bytes, fd) : NULL) ?:
	       open_by_id("/usr/lib/debug", id, bytes, fd);
}
