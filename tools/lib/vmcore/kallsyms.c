// SPDX-License-Identifier: GPL-2.0-only
/* Expands a dead kernel's compressed symbol tables into the text of /proc/kallsyms. */
#include "lib/vmcore/core.h"

#include <stdio.h>

#include "lib/out/out.h"
#include "lib/sym/symtab.h"

#define MAX_SYMBOLS	(4 << 20)
#define MAX_NAME	512
#define NR_TOKENS	256
#define MAX_TOKEN_BYTES	(1 << 16)
#define WINDOW		1024	/* divides a page */

/* How the 32-bit entries of kallsyms_offsets give addresses. */
enum encoding {
	/* An unsigned distance from kallsyms_relative_base. */
	FROM_BASE,
	/* A per-CPU symbol's own address, or else the complement of that distance. */
	ABSOLUTE_PERCPU,
	/* A signed distance from the entry itself. Such a kernel has no base. */
	FROM_ENTRY,
};

struct tables {
	struct kt_core *core;
	u32 count;
	s32 *offsets;
	enum encoding encoding;
	u64 base;		/* with FROM_ENTRY, the address of kallsyms_offsets */
	u16 token_index[NR_TOKENS];
	char tokens[MAX_TOKEN_BYTES + MAX_NAME + 1];

	/* Nothing gives the length of the names table, so it is read a window at a time. */
	u64 next;
	u8 window[WINDOW];
	bool loaded, failed;
};

static u8 next_byte(struct tables *tables)
{
	u64 at = tables->next++;

	if (!tables->loaded || !(at % WINDOW))
		tables->failed |= !kt_core_read(tables->core, at - at % WINDOW, tables->window,
						WINDOW);
	tables->loaded = true;
	return tables->window[at % WINDOW];
}

/* Expands the next symbol's type letter and name. Returns their length, or 0 if they are bad. */
static size_t expand(struct tables *tables, char name[MAX_NAME + 1])
{
	u32 nr_tokens = next_byte(tables);
	size_t length = 0;

	if (nr_tokens & 0x80)
		nr_tokens = (nr_tokens & 0x7f) | next_byte(tables) << 7;
	while (nr_tokens-- && !tables->failed) {
		const char *token = tables->tokens + tables->token_index[next_byte(tables)];
		size_t more = strnlen(token, MAX_NAME);

		if (!more || length + more > MAX_NAME)
			return 0;
		memcpy(name + length, token, more);
		length += more;
	}
	name[length] = '\0';
	return tables->failed ? 0 : length;
}

static u64 address_of(const struct tables *tables, u32 i)
{
	s64 offset = tables->offsets[i];

	if (tables->encoding == FROM_ENTRY)
		return tables->base + i * sizeof(s32) + offset;
	if (tables->encoding == ABSOLUTE_PERCPU)
		return offset >= 0 ? (u64)offset : tables->base + ~offset;
	return tables->base + (u32)offset;
}

static bool read_symbol(struct tables *tables, const char *name, void *to, size_t bytes)
{
	return kt_core_read(tables->core, kt_core_symbol(tables->core, name), to, bytes);
}

static bool find_encoding(struct tables *tables)
{
	if (!kt_core_symbol(tables->core, "kallsyms_relative_base")) {
		tables->encoding = FROM_ENTRY;
		tables->base = kt_core_symbol(tables->core, "kallsyms_offsets");
		return true;
	}
	/* Symbols are sorted by address, so the last is never an absolute per-CPU one. */
	tables->encoding = tables->offsets[tables->count - 1] < 0 ? ABSOLUTE_PERCPU : FROM_BASE;
	return read_symbol(tables, "kallsyms_relative_base", &tables->base, sizeof(tables->base));
}

static bool read_tables(struct tables *tables)
{
	struct kt_core *core = tables->core;
	u64 token_bytes = kt_core_symbol(core, "kallsyms_token_index") -
			  kt_core_symbol(core, "kallsyms_token_table");

	if (!read_symbol(tables, "kallsyms_num_syms", &tables->count, sizeof(tables->count)) ||
	    !tables->count || tables->count > MAX_SYMBOLS || token_bytes > MAX_TOKEN_BYTES)
		return false;
	tables->offsets = kt_zalloc(tables->count, sizeof(s32));
	tables->next = kt_core_symbol(core, "kallsyms_names");
	if (!read_symbol(tables, "kallsyms_offsets", tables->offsets,
			 tables->count * sizeof(s32)) ||
	    !read_symbol(tables, "kallsyms_token_table", tables->tokens, token_bytes) ||
	    !read_symbol(tables, "kallsyms_token_index", tables->token_index,
			 sizeof(tables->token_index)))
		return false;
	return find_encoding(tables);
}

static bool write_text(struct tables *tables, struct kt_out *text)
{
	char name[MAX_NAME + 1];

	for (u32 i = 0; i < tables->count; i++) {
		/* A real table expands to a fraction of its kernel's memory. */
		if (!expand(tables, name) || kt_out_length(text) > tables->core->file_size)
			return false;
		kt_out_printf(text, "%016llx %c %s\n", address_of(tables, i), name[0], name + 1);
	}
	return true;
}

static void set_build_id(const struct kt_core *core, struct kt_image *image)
{
	const char *hex = kt_core_info(core, "BUILD-ID");
	size_t digits = hex ? strspn(hex, "0123456789abcdef") : 0;

	/* A kernel that has no build id reports zeroes. */
	if (!image || !digits || digits > 2 * KT_BUILD_ID_MAX || strspn(hex, "0") == digits)
		return;
	for (image->build_id_bytes = 0; digits >= 2; digits -= 2, hex += 2)
		image->build_id[image->build_id_bytes++] =
			strtoul((char[]){ hex[0], hex[1], '\0' }, NULL, 16);
}

int kt_core_add_symbols(struct kt_core *core, struct kt_symtab *symtab)
{
	struct tables *tables = kt_zalloc(1, sizeof(*tables));
	struct kt_out text = {};
	int err;

	tables->core = core;
	if (read_tables(tables) && write_text(tables, &text))
		err = kt_symtab_add_kallsyms(symtab, text.buf, kt_out_length(&text));
	else
		err = kt_fail(EBADMSG, "cannot read the kernel's symbols");
	set_build_id(core, kt_symtab_image(symtab, KT_CORE_NAME));
	kt_out_close(&text);
	free(tables->offsets);
	free(tables);
	return err;
}
