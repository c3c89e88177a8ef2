// SPDX-License-Identifier: GPL-2.0-only
/* The variable that --global names, and its size. */
#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <ctype.h>
#include <stdio.h>

#include "lib/base/near.h"
#include "lib/list/select.h"

#define MAX_BYTES	8

#define refuse(err, spec, fmt, ...) \
	kt_fail(err, "cannot record global '%s': " fmt, spec, ##__VA_ARGS__)

/* Gives the size, or 0 if it is unknown. Most kernels' BTF lists only per-CPU variables. */
static u64 btf_bytes(const struct kt_symbol *sym, bool *per_cpu)
{
	libbpf_print_fn_t print = libbpf_set_print(NULL);
	struct btf *core = btf__parse_raw("/sys/kernel/btf/vmlinux"), *module = NULL, *btf = core;
	s64 bytes = 0;
	int id;

	if (core && !kt_image_is_core(sym->image)) {
		module = btf__load_module_btf(sym->image->name, core);
		btf = module;
	}
	id = btf ? btf__find_by_name_kind(btf, sym->name, BTF_KIND_VAR) : 0;
	if (id > 0 && (!module || id >= (int)btf__type_cnt(core))) {
		int section = btf__find_by_name_kind(btf, ".data..percpu", BTF_KIND_DATASEC);
		const struct btf_type *type = section > 0 ? btf__type_by_id(btf, section) : NULL;

		for (int i = 0; type && i < btf_vlen(type); i++)
			*per_cpu |= btf_var_secinfos(type)[i].type == (u32)id;
		bytes = btf__resolve_size(btf, id);
	}
	btf__free(module);
	btf__free(core);
	libbpf_set_print(print);
	return KT_MAX(bytes, 0);
}

/* The widest aligned read that stays within the variable. */
static u32 default_bytes(const struct kt_symbol *sym, u64 address)
{
	bool per_cpu = false;
	u64 size = btf_bytes(sym, &per_cpu), offset = address - sym->address;
	u32 bytes = MAX_BYTES;

	/* If BTF's variable of that name is per-CPU, it is not the one that we found. */
	if (per_cpu || size <= offset)
		size = sym->bytes ?: offset + MAX_BYTES;
	while (bytes > 1 && (offset + bytes > size || address % bytes))
		bytes /= 2;
	return bytes;
}

static int refuse_unknown(struct kt_symtab *symtab, const struct kt_entry *entry, const char *spec)
{
	struct kt_near variables = {};
	char *hint;
	int err;

	kt_vec_each(image, &symtab->images)
		for (size_t i = 0; kt_entry_covers(entry, *image) && i < (*image)->nr_symbols; i++)
			if (!(*image)->symbols[i].flags)
				kt_near_add(&variables, (*image)->symbols[i].name);
	hint = kt_near_suggest(&variables, entry->name ?: "");
	err = refuse(ENOENT, spec, "no such variable%s", *hint && entry->name ? hint :
		     " (per-CPU variables cannot be recorded)");
	free(hint);
	kt_near_free(&variables);
	return err;
}

static int find_variable(struct kt_symtab *symtab, const struct kt_entry *entry, const char *spec,
			 const struct kt_symbol **variable)
{
	struct kt_selector selector = { .symtab = symtab, .data = true };
	size_t count = 0;
	int err = 0;

	kt_select(&selector, entry);
	kt_vec_each(sym, &selector.found) {
		if ((*sym)->flags)
			continue;
		/* name.N is a static in some function. A variable with the exact name wins. */
		if (count && !strchr((*variable)->name, '.') && strchr((*sym)->name, '.'))
			continue;
		if (count && strchr((*variable)->name, '.') && !strchr((*sym)->name, '.'))
			count = 0;
		*variable = *sym;
		count++;
	}
	if (count > 1)
		err = refuse(EINVAL, spec, "%zu variables bear that name; choose one as %s", count,
			     "module:name or name@N");
	else if (!count && selector.found.n)
		err = refuse(EINVAL, spec, "it is %s", selector.found.at[0]->flags & KT_SYM_TEXT ?
			     "a function" : "per-CPU, or init data that has been freed");
	else if (!count && selector.nr_namesakes)
		err = refuse(ENOENT, spec, "only %zu bear that name", selector.nr_namesakes);
	else if (!count)
		err = refuse_unknown(symtab, entry, spec);
	kt_selector_free(&selector);
	return err;
}

/* Takes the size, if there is one, off the end of @word, a copy of @spec. */
static int cut_size(const char *spec, char *word, u64 *bytes)
{
	char *colon = strrchr(word, ':');

	if (!colon || (colon[1] && colon[1] != '-' && !isdigit((u8)colon[1])))
		return 0;
	*colon = '\0';
	if (!kt_parse_u64(colon + 1, bytes) || !*bytes || *bytes > MAX_BYTES ||
	    *bytes & (*bytes - 1))
		return refuse(EINVAL, spec, "the size must be 1, 2, 4 or 8 bytes");
	return 0;
}

int kt_global_check(const char *spec)
{
	char *word = kt_strdup(spec);
	u64 bytes;
	int err = cut_size(spec, word, &bytes);

	free(word);
	return err;
}

static int resolve(struct kt_symtab *symtab, const char *spec, char *word, struct kt_global *global)
{
	const struct kt_symbol *sym = NULL;
	struct kt_entry entry = {};
	u64 bytes = 0;
	int err = cut_size(spec, word, &bytes);

	if (err)
		return err;
	snprintf(global->name, sizeof(global->name), "%s", word);
	kt_entry_parse(&entry, word);
	if (entry.exclude || entry.flags || entry.pasted ||
	    (entry.kind != KT_ENTRY_NAME && entry.kind != KT_ENTRY_ADDRESS))
		return refuse(EINVAL, spec, "write [MODULE:]NAME[+OFFSET][:BYTES] or a 0x address");

	if (entry.kind == KT_ENTRY_ADDRESS) {
		/* The module checks that the address is data, so it needs no symbol. */
		global->address = entry.address + entry.offset;
		sym = kt_symtab_find(symtab, global->address, KT_TIME_NOW);
	} else {
		err = find_variable(symtab, &entry, spec, &sym);
		if (err)
			return err;
		if (entry.offset >= kt_symbol_extent(sym))
			return refuse(EINVAL, spec, "the offset is past the variable's end");
		global->address = sym->address + entry.offset;
	}
	global->bytes = bytes ?: sym ? default_bytes(sym, global->address) : MAX_BYTES;
	if (global->address % global->bytes)
		return refuse(EINVAL, spec, "it is not aligned to %u bytes", global->bytes);
	return 0;
}

int kt_global_resolve(struct kt_symtab *symtab, const char *spec, struct kt_global *global)
{
	struct kt_global found = {};
	char *word = kt_strdup(spec);
	int err = resolve(symtab, spec, word, &found);

	if (!err)
		*global = found;
	free(word);
	return err;
}
