// SPDX-License-Identifier: GPL-2.0-only
#include "lib/sym/module_file.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

#include "lib/sym/image.h"

static void add_functions(Elf *elf, Elf_Scn *table, size_t strings, struct kt_dict *names)
{
	Elf_Data *data = elf_getdata(table, NULL);
	GElf_Sym sym;

	for (int i = 0; data && gelf_getsym(data, i, &sym); i++) {
		const char *name = elf_strptr(elf, strings, sym.st_name);

		/* The role of a symbol at a low address would be that of a per-CPU offset. */
		if (name && sym.st_shndx != SHN_UNDEF && GELF_ST_TYPE(sym.st_info) == STT_FUNC &&
		    kt_symbol_role(1ULL << 63, name) == KT_ROLE_NAME)
			kt_dict_add(names, name, strlen(name));
	}
}

int kt_module_file_functions(const char *path, struct kt_dict *names)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	GElf_Shdr header;
	Elf *elf;

	if (fd < 0)
		return kt_fail_errno("cannot open %s", path);
	elf_version(EV_CURRENT);
	elf = dwelf_elf_begin(fd);
	for (Elf_Scn *scn = NULL; elf && (scn = elf_nextscn(elf, scn));)
		if (gelf_getshdr(scn, &header) && header.sh_type == SHT_SYMTAB)
			add_functions(elf, scn, header.sh_link, names);
	elf_end(elf);
	close(fd);
	return names->keys.n ? 0 : kt_fail(ENOEXEC, "%s is not a module with symbols", path);
}
