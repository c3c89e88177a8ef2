// SPDX-License-Identifier: GPL-2.0-only
/*
 * Joins available_filter_functions, which has only names, with the symbols.
 * The form of that file with addresses is missing from Linux 6.1, and costs
 * the kernel 70% more to print.
 */
#include "lib/list/hooks.h"

#include "lib/sym/names.h"

#define TYPICAL_LINE	24

struct join {
	struct kt_symtab *symtab;
	struct kt_map *addresses;
	const struct kt_image *image;	/* The image of the current line, or NULL. */
	u64 previous;			/* The address of the last unambiguous line. */
	KT_VEC(const char *) ambiguous;	/* Later names that several functions have. */
};

static bool has_name(const struct join *join, const struct kt_symbol *sym, const char *name)
{
	return sym->image == join->image && kt_symbol_is_function(sym) && !strcmp(sym->name, name);
}

static bool mark_between(struct join *join, const char *name, u64 low, u64 high)
{
	const struct kt_symbol *sym;
	bool any = false;

	kt_symtab_each_stem(sym, join->symtab, name) {
		if (has_name(join, sym, name) && sym->address >= low && sym->address <= high) {
			kt_map_add(join->addresses, sym->address, 0);
			any = true;
		}
	}
	return any;
}

/* The file is sorted by address, so the lines around a name tell which function it means. */
static void mark_ambiguous(struct join *join, u64 next)
{
	kt_vec_each(name, &join->ambiguous)
		if (!mark_between(join, *name, join->previous, next))
			mark_between(join, *name, 0, ~0ULL);
	join->ambiguous.n = 0;
	join->previous = next;
}

static void join_line(struct join *join, const char *name, const char *module)
{
	const struct kt_symbol *sym, *found = NULL;

	if (!join->image || strcmp(join->image->name, module)) {
		mark_ambiguous(join, ~0ULL);
		join->previous = 0;
		join->image = kt_symtab_image(join->symtab, module);
	}
	kt_symtab_each_stem(sym, join->symtab, name) {
		if (!has_name(join, sym, name))
			continue;
		if (found) {
			*kt_vec_push(&join->ambiguous) = name;
			return;
		}
		found = sym;
	}
	if (found) {
		mark_ambiguous(join, found->address);
		kt_map_add(join->addresses, found->address, 0);
	}
}

static void join_text(struct kt_hooks *hooks, struct kt_symtab *symtab)
{
	struct join join = { .symtab = symtab, .addresses = &hooks->addresses };
	char *text = kt_strdup(hooks->text);

	kt_map_free(&hooks->addresses);
	kt_map_reserve(&hooks->addresses, strlen(text) / TYPICAL_LINE);
	for (char *line = text, *next; *line; line = next) {
		char *end = strchrnul(line, '\n'), *module = NULL;

		next = end + !!*end;
		*end = '\0';
		if (end > line && end[-1] == ']')
			module = strstr(line, " [");
		if (module) {
			*module = '\0';
			end[-1] = '\0';
		}
		join_line(&join, line, module ? module + 2 : KT_CORE_NAME);
	}
	mark_ambiguous(&join, ~0ULL);
	free(join.ambiguous.at);
	free(text);
	hooks->joined = true;
	hooks->version = symtab->version;
}

void kt_resolver_free(struct kt_resolver *resolver)
{
	if (!resolver->hooks)
		return;
	free(resolver->hooks->text);
	kt_map_free(&resolver->hooks->addresses);
	free(resolver->hooks);
	resolver->hooks = NULL;
}

static void set_text(struct kt_resolver *resolver, char *text, bool given)
{
	kt_resolver_free(resolver);
	resolver->hooks = kt_zalloc(1, sizeof(*resolver->hooks));
	resolver->hooks->text = text;
	resolver->hooks->given = given;
}

void kt_resolver_set_hooks(struct kt_resolver *resolver, const char *data, size_t bytes)
{
	set_text(resolver, memcpy(kt_zalloc(bytes + 1, 1), data, bytes), true);
}

int kt_hooks_update(struct kt_resolver *resolver)
{
	const struct kt_hooks *hooks = resolver->hooks;

	if (hooks && hooks->joined && hooks->version == resolver->symtab->version)
		return 0;
	if (!hooks || !hooks->given) {
		size_t bytes;
		char *text;
		int err = kt_tracefs_read("available_filter_functions", &text, &bytes);

		if (err)
			return err;
		set_text(resolver, text, false);
	}
	join_text(resolver->hooks, resolver->symtab);
	return 0;
}
