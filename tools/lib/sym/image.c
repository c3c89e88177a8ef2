// SPDX-License-Identifier: GPL-2.0-only
/* What goes into an image, and in which order. */
#include "lib/sym/image.h"

#include <elf.h>

#define KERNEL_HALF	(1ULL << 63)

#define has_prefix(s, prefix)	(!strncmp(s, prefix, sizeof(prefix) - 1))

static bool is_section_end(const char *name)
{
	if (name[1] == 'e')
		return !strcmp(name, "_etext") || !strcmp(name, "_einittext") ||
		       !strcmp(name, "_edata") || !strcmp(name, "_end");
	return name[1] == '_' && name[2] == 'i' && !strcmp(name, "__init_end");
}

enum kt_symbol_role kt_symbol_role(u64 address, const char *name)
{
	if (address < KERNEL_HALF || !name[0] || name[0] == '$' || name[0] == '.')
		return KT_ROLE_NONE;
	if (name[0] != '_')
		return KT_ROLE_NAME;
	if (name[1] == '_') {
		/* A third of all names get here, so test one letter before each prefix. */
		if ((name[2] == 'p' && has_prefix(name, "__pfx_")) ||
		    (name[2] == 'c' && has_prefix(name, "__cfi_")))
			return KT_ROLE_BOUNDARY;
		if ((name[2] == 'p' && has_prefix(name, "__pi_$")) ||
		    (name[2] == 'k' && name[3] == 'v' &&
		     (has_prefix(name, "__kvm_nvhe_$") || has_prefix(name, "__kvm_nvhe_."))))
			return KT_ROLE_NONE;
	}
	return is_section_end(name) ? KT_ROLE_BOUNDARY : KT_ROLE_NAME;
}

/* qsort() may reorder equal elements, so each symbol is sorted along with its first place. */
struct numbered_symbol {
	struct kt_symbol symbol;
	size_t number;
};

static int compare_symbols(const void *a, const void *b)
{
	const struct numbered_symbol *x = a, *y = b;

	return KT_CMP(x->symbol.address, y->symbol.address) ?: KT_CMP(x->number, y->number);
}

void kt_symbols_sort(struct kt_symbol *symbols, size_t count)
{
	struct numbered_symbol *copy;
	size_t i = 1;

	/* The core kernel's symbols, which are most of them, are in order already. */
	while (i < count && symbols[i - 1].address <= symbols[i].address)
		i++;
	if (i >= count)
		return;
	copy = kt_zalloc(count, sizeof(*copy));
	for (i = 0; i < count; i++)
		copy[i] = (struct numbered_symbol){ symbols[i], i };
	qsort(copy, count, sizeof(*copy), compare_symbols);
	for (i = 0; i < count; i++)
		symbols[i] = copy[i].symbol;
	free(copy);
}

char *kt_symbols_copy_names(struct kt_symbol *symbols, size_t count)
{
	size_t bytes = 0;
	char *strings, *at;

	for (size_t i = 0; i < count; i++)
		bytes += strlen(symbols[i].name) + 1;
	strings = kt_alloc(bytes);
	at = strings;
	for (size_t i = 0; i < count; i++) {
		char *next = stpcpy(at, symbols[i].name) + 1;

		symbols[i].name = at;
		at = next;
	}
	return strings;
}

u32 kt_build_id_parse(const void *notes, size_t bytes, u8 id[KT_BUILD_ID_MAX])
{
	Elf64_Nhdr note;

	for (u64 at = 0; at + sizeof(note) <= bytes;) {
		u64 name, desc;

		memcpy(&note, notes + at, sizeof(note));
		name = at + sizeof(note);
		desc = name + ((note.n_namesz + 3ULL) & ~3ULL);
		if (desc + note.n_descsz > bytes)
			break;
		if (note.n_type == NT_GNU_BUILD_ID && note.n_descsz <= KT_BUILD_ID_MAX &&
		    note.n_namesz == sizeof("GNU") && !memcmp(notes + name, "GNU", sizeof("GNU"))) {
			memcpy(id, notes + desc, note.n_descsz);
			return note.n_descsz;
		}
		at = desc + ((note.n_descsz + 3ULL) & ~3ULL);
	}
	return 0;
}
