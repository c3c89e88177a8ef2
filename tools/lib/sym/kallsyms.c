// SPDX-License-Identifier: GPL-2.0-only
/* Images from /proc/kallsyms, which has some 200,000 lines and is read by most commands. */
#include "lib/sym/image.h"

#include <endian.h>
#include <stdint.h>
#include <stdio.h>

#include "lib/base/map.h"
#include "lib/sym/bpf.h"

#define KALLSYMS	"/proc/kallsyms"
#define MAX_BYTES	(512 << 20)
#define PAGE_BYTES	4096ULL		/* the smallest that a kernel has */
/* In kt_symbol.flags until the sizes are known. */
#define SYM_BOUNDARY	(1U << 31)

struct line {
	u64 address;
	char type;
	char *name;
	char *module;		/* NULL in the core kernel */
};

/* An image being read. Its names still lie in the text. */
struct draft {
	const char *name;
	bool wanted;
	KT_VEC(struct kt_symbol) symbols;
};

struct parser {
	const struct kt_symtab *symtab;
	struct kt_dict names;
	KT_VEC(struct draft) drafts;
	u64 init_begin, init_end;
	u64 data_begin, data_end;
};

/* Parses eight hex digits at once. Other bytes give a wrong value, but do no harm. */
static u64 parse_hex8(const char *text)
{
	u64 x;

	memcpy(&x, text, sizeof(x));
	x = be64toh(x);
	x = (x & 0x0f0f0f0f0f0f0f0f) + (x >> 6 & 0x0101010101010101) * 9;
	x = (x | x >> 4) & 0x00ff00ff00ff00ff;
	x = (x | x >> 8) & 0x0000ffff0000ffff;
	return (x | x >> 16) & 0xffffffff;
}

/* "ADDRESS T NAME" or "ADDRESS T NAME\t[MODULE]", up to @end, where a NUL is. */
static bool parse_line(char *text, char *end, struct line *line)
{
	if (end - text < 20 || text[16] != ' ' || text[18] != ' ')
		return false;
	line->address = parse_hex8(text) << 32 | parse_hex8(text + 8);
	line->type = text[17];
	line->name = text + 19;
	line->module = NULL;
	if (end[-1] == ']') {
		char *tab = memchr(line->name, '\t', end - line->name);

		if (!tab || tab[1] != '[')
			return false;
		*tab = '\0';
		end[-1] = '\0';
		line->module = tab + 2;
	}
	return true;
}

static struct draft *get_draft(struct parser *parser, const char *name)
{
	u32 id = kt_dict_add(&parser->names, name, strlen(name));

	if (id == parser->drafts.n) {
		struct draft *draft = kt_vec_push(&parser->drafts);

		draft->name = parser->names.keys.at[id].data;
		/* Trampolines come and go, and no report should name one as a caller. */
		draft->wanted = !kt_symtab_image(parser->symtab, name) &&
				!strstr(name, "__builtin__");
	}
	return &parser->drafts.at[id];
}

static void add_line(struct parser *parser, struct draft *draft, const struct line *line)
{
	enum kt_symbol_role role = kt_symbol_role(line->address, line->name);
	char type = line->type | 0x20;
	u32 flags = type == 't' || type == 'w' ? KT_SYM_TEXT : 0;

	if (role == KT_ROLE_NONE || type == 'a')
		return;
	if (role == KT_ROLE_BOUNDARY)
		flags |= SYM_BOUNDARY;
	if (!line->module && line->name[0] == '_' && line->name[1] == '_' && line->name[2] == 'i') {
		if (!strcmp(line->name, "__init_begin"))
			parser->init_begin = line->address;
		else if (!strcmp(line->name, "__init_end"))
			parser->init_end = line->address;
	}
	/* Without CONFIG_KALLSYMS_ALL, only _sinittext and _einittext tell where the init text is. */
	if (!line->module && line->name[0] == '_' && line->name[1] != '_') {
		if (!parser->init_begin && !strcmp(line->name, "_sinittext"))
			parser->init_begin = line->address;
		else if (!parser->init_end && !strcmp(line->name, "_einittext"))
			parser->init_end = line->address;
		else if (!strcmp(line->name, "_sdata"))
			parser->data_begin = line->address;
		else if (!strcmp(line->name, "_edata"))
			parser->data_end = line->address;
	}
	if (draft->symbols.n == draft->symbols.cap)
		kt_vec_reserve(&draft->symbols, draft->symbols.n + 1);
	draft->symbols.at[draft->symbols.n++] = (struct kt_symbol){
		.address = line->address,
		.flags = flags,
		.name = line->name,
	};
}

/*
 * A symbol ends where the next starts. But other modules can lie between a module's
 * sections, so the last symbol of a section is only known to reach the end of its page.
 * A BPF trampoline takes a page at most, and the sizes of BPF programs are asked for later.
 */
static u32 symbol_bytes(const struct kt_symbol *sym, const struct kt_symbol *next, bool core,
			bool bpf)
{
	u64 to_page_end = PAGE_BYTES - sym->address % PAGE_BYTES;
	u64 gap = next ? next->address - sym->address : ~0ULL;

	if (core)
		return next && gap <= UINT32_MAX ? gap : 1;
	if (bpf)
		return KT_MIN(gap, PAGE_BYTES);
	if (next && sym->flags & next->flags & KT_SYM_TEXT && gap <= UINT32_MAX)
		return gap;
	return KT_MIN(gap, to_page_end);
}

/*
 * Early boot code calls strlen() and others through aliases that start with __pi_. kallsyms
 * may list such an alias first, but reports show the first name of an address.
 */
static void put_plain_names_first(struct kt_symbol *sym, const struct kt_symbol *end)
{
	for (; sym + 1 < end; sym++) {
		if (sym[0].address == sym[1].address && !strncmp(sym->name, "__pi_", 5)) {
			struct kt_symbol *plain = sym + 1, alias = *sym;

			while (plain + 1 < end && plain[1].address == sym->address &&
			       !strncmp(plain->name, "__pi_", 5))
				plain++;
			*sym = *plain;
			*plain = alias;
		}
	}
}

/* Sets the sizes and drops the boundaries. */
static void finish_symbols(const struct parser *parser, struct kt_image *image)
{
	struct kt_symbol *end = image->symbols + image->nr_symbols, *out = image->symbols;
	const struct kt_symbol *next = image->symbols;
	bool core = kt_image_is_core(image), bpf = kt_image_is_bpf(image);

	kt_symbols_sort(image->symbols, image->nr_symbols);
	put_plain_names_first(image->symbols, end);
	for (struct kt_symbol *sym = image->symbols; sym < end; sym++) {
		if (sym->flags & SYM_BOUNDARY)
			continue;
		while (next < end && (next <= sym || next->address == sym->address))
			next++;
		sym->bytes = symbol_bytes(sym, next < end ? next : NULL, core, bpf);
		if (core && sym->address >= parser->init_begin && sym->address < parser->init_end &&
		    parser->init_begin)
			sym->flags |= KT_SYM_INIT;
		/* In Linux 7.3, x86 keeps kexec's code in .data, so all of .data has type T. */
		if (core && sym->address >= parser->data_begin && sym->address < parser->data_end &&
		    parser->data_begin)
			sym->flags &= ~KT_SYM_TEXT;
		*out++ = *sym;
	}
	image->nr_symbols = out - image->symbols;
}

/* Frees @all. */
static void add_one_by_one(struct kt_symtab *symtab, struct kt_image *all)
{
	for (const struct kt_symbol *sym = all->symbols; sym < all->symbols + all->nr_symbols; sym++)
		kt_bpf_add_listed(symtab,
				  &(struct kt_bpf_code){ sym->address, sym->bytes, sym->name });
	free(all->symbols);
	free(all);
}

static void add_draft(struct kt_symtab *symtab, const struct parser *parser, struct draft *draft)
{
	struct kt_image *image = kt_zalloc(1, sizeof(*image));

	snprintf(image->name, sizeof(image->name), "%s", draft->name);
	image->live_time = KT_TIME_BOOT;
	image->symbols = draft->symbols.at;
	image->nr_symbols = draft->symbols.n;
	draft->symbols.at = NULL;
	finish_symbols(parser, image);
	if (kt_image_is_bpf(image)) {
		add_one_by_one(symtab, image);
		return;
	}
	image->strings = kt_symbols_copy_names(image->symbols, image->nr_symbols);
	kt_symtab_add(symtab, image);
}

/* @text ends with a NUL, and is cut up. */
static int parse(struct kt_symtab *symtab, char *text, size_t bytes)
{
	struct parser parser = { .symtab = symtab };
	char *end = text + bytes, *eol;
	struct draft *draft = NULL;
	bool any = false, in_core = false;
	u64 addresses = 0;

	for (; text < end; text = eol + 1) {
		struct line line;

		eol = memchr(text, '\n', end - text) ?: end;
		*eol = '\0';
		if (!parse_line(text, eol, &line))
			continue;
		any = true;
		addresses |= line.address;
		if (line.module ? !draft || strcmp(line.module, draft->name) : !in_core)
			draft = get_draft(&parser, line.module ?: KT_CORE_NAME);
		in_core = !line.module;
		if (draft->wanted)
			add_line(&parser, draft, &line);
	}
	kt_vec_each(each, &parser.drafts) {
		if (each->symbols.n)
			add_draft(symtab, &parser, each);
		free(each->symbols.at);
	}
	free(parser.drafts.at);
	kt_dict_free(&parser.names);

	if (!any)
		return kt_fail(ENODATA, "cannot read the kernel's symbols: %s has none", KALLSYMS);
	if (!addresses)
		return kt_fail(EPERM, "%s hides its addresses: %s", KALLSYMS,
			       "be root, and set the sysctl kernel.kptr_restrict to 0 or 1");
	return 0;
}

int kt_symtab_add_kallsyms(struct kt_symtab *symtab, const char *data, size_t bytes)
{
	char *text = memcpy(kt_zalloc(bytes + 1, 1), data, bytes);
	int err = parse(symtab, text, bytes);

	free(text);
	return err;
}

/* An image that has no readable notes keeps an unknown build id. */
static void read_build_id(struct kt_image *image)
{
	char *path, *notes;
	size_t bytes;

	path = kt_image_is_core(image) ? kt_strdup("/sys/kernel/notes") :
	       kt_format("/sys/module/%s/notes/.note.gnu.build-id", image->name);
	if (!kt_read_file(path, 1 << 20, &notes, &bytes)) {
		image->build_id_bytes = kt_build_id_parse(notes, bytes, image->build_id);
		free(notes);
	}
	free(path);
}

void kt_symtab_read_build_ids(struct kt_symtab *symtab)
{
	kt_vec_each(image, &symtab->images)
		if (!(*image)->unload_time && !(*image)->build_id_bytes && !kt_image_is_bpf(*image))
			read_build_id(*image);
}

int kt_symtab_add_running(struct kt_symtab *symtab)
{
	size_t bytes;
	char *text;
	int err;

	err = kt_read_file(KALLSYMS, MAX_BYTES, &text, &bytes);
	if (err)
		return err;
	err = parse(symtab, text, bytes);
	free(text);
	if (err)
		return err;
	kt_symtab_read_build_ids(symtab);
	kt_bpf_read_sizes(symtab);
	return 0;
}
