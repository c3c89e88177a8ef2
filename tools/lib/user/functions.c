// SPDX-License-Identifier: GPL-2.0-only
#include "lib/user/functions.h"

#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <unistd.h>

static int by_address(const void *left, const void *right)
{
	const struct kt_function *a = left, *b = right;

	return KT_CMP(a->address, b->address) ?: KT_CMP(b->rank, a->rank) ?:
	       strcmp(b->name, a->name);
}

/* The name that a programmer would have written: read, not __libc_read, nor its resolver's. */
static u32 rank_of(const GElf_Sym *symbol, const char *name)
{
	u32 rank = GELF_ST_BIND(symbol->st_info) == STB_LOCAL;

	for (; *name == '_'; name++)
		rank += 2;
	return 2 * rank + (GELF_ST_TYPE(symbol->st_info) != STT_GNU_IFUNC);
}

void kt_functions_free(struct kt_functions *functions)
{
	free(functions->at);
	kt_dict_free(&functions->names);
}

void kt_functions_sort(struct kt_functions *functions)
{
	kt_vec_sort(functions, by_address);
}

static bool is_function(const GElf_Sym *symbol, const char *name)
{
	u8 type = GELF_ST_TYPE(symbol->st_info);

	return (type == STT_FUNC || type == STT_GNU_IFUNC) && symbol->st_size &&
	       symbol->st_shndx != SHN_UNDEF && name && *name;
}

static void add_symbol(struct kt_functions *functions, const GElf_Sym *symbol, const char *name)
{
	*kt_vec_push(functions) = (struct kt_function){
		symbol->st_value, symbol->st_size, name, rank_of(symbol, name), 0, false,
	};
}

static void add_section(struct kt_functions *functions, Elf *elf, Elf_Data *data, size_t strings)
{
	GElf_Sym symbol;

	for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
		const char *name = elf_strptr(elf, strings, symbol.st_name);

		if (is_function(&symbol, name))
			add_symbol(functions, &symbol, name);
	}
	kt_functions_sort(functions);
}

Elf_Scn *kt_elf_section(Elf *elf, const char *name)
{
	Elf_Scn *section = NULL;
	GElf_Shdr head;
	size_t names;

	if (!elf || elf_getshdrstrndx(elf, &names))
		return NULL;
	while ((section = elf_nextscn(elf, section)) && gelf_getshdr(section, &head))
		if (!strcmp(elf_strptr(elf, names, head.sh_name) ?: "", name))
			return head.sh_type == SHT_NOBITS ? NULL : section;
	return NULL;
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

/* The caller has looked for a debug file already, and nothing is to be fetched. */
static int no_debug_file(Dwfl_Module *module __maybe_unused, void **data __maybe_unused,
			 const char *name __maybe_unused, Dwarf_Addr base __maybe_unused,
			 const char *file __maybe_unused, const char *link __maybe_unused,
			 GElf_Word crc __maybe_unused, char **found __maybe_unused)
{
	return -1;
}

/* libdwfl unpacks the section, and joins its symbols with the dynamic ones. */
bool kt_functions_read_embedded(struct kt_functions *functions, Elf *elf, int fd)
{
	static const Dwfl_Callbacks callbacks = { .find_debuginfo = no_debug_file };
	Dwfl_Module *module = NULL;
	Dwfl *dwfl;
	int count;

	if (fd < 0 || !kt_elf_section(elf, ".gnu_debugdata"))
		return false;
	dwfl = dwfl_begin(&callbacks);
	fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	if (fd >= 0)
		module = dwfl_report_elf(dwfl, "", "", fd, 0, true);
	if (fd >= 0 && !module)
		close(fd);
	dwfl_report_end(dwfl, NULL, NULL);

	count = dwfl_module_getsymtab(module);
	for (int i = 0; i < count; i++) {
		GElf_Addr address;
		GElf_Sym symbol;
		const char *name;
		u32 id;

		name = dwfl_module_getsym_info(module, i, &symbol, &address, NULL, NULL, NULL);
		if (!name || !is_function(&symbol, name))
			continue;
		symbol.st_value = address;
		id = kt_dict_add(&functions->names, name, strlen(name));
		add_symbol(functions, &symbol, functions->names.keys.at[id].data);
	}
	dwfl_end(dwfl);
	kt_functions_sort(functions);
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
