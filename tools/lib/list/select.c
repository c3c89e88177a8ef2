// SPDX-License-Identifier: GPL-2.0-only
#include "lib/list/select.h"

#include <fnmatch.h>
#include <stdio.h>

#include "lib/sym/names.h"

/* Building the index costs about as much as this many passes over the names. */
#define FEW_GLOBS	8

/* A glob, and the longest run of plain characters in it, which every match contains. */
struct glob {
	const char *pattern;
	size_t prefix_bytes;	/* How many plain characters it starts with. */
	char longest[KT_MAX_NAME + 1];
};

void kt_selector_free(struct kt_selector *selector)
{
	free(selector->found.at);
	free(selector->events);
	kt_trigrams_free(selector->trigrams);
}

struct kt_trigrams *kt_selector_trigrams(struct kt_selector *selector)
{
	if (!selector->trigrams)
		selector->trigrams = kt_trigrams_new(selector->symtab);
	return selector->trigrams;
}

bool kt_entry_covers(const struct kt_entry *entry, const struct kt_image *image)
{
	return !image->unload_time && (!entry->module || !strcmp(entry->module, image->name) ||
				       !fnmatch(entry->module, image->name, 0));
}

static void add_found(struct kt_selector *selector, const struct kt_symbol *sym)
{
	if (selector->found.n == selector->found.cap)
		kt_vec_reserve(&selector->found, selector->found.n + 1);
	selector->found.at[selector->found.n++] = sym;
}

static int compare_addresses(const void *a, const void *b)
{
	const struct kt_symbol *x = *(void * const *)a, *y = *(void * const *)b;

	return KT_CMP(x->address, y->address) ?: KT_CMP(x, y);
}

static void keep_only(struct kt_selector *selector, const struct kt_symbol *sym)
{
	selector->found.at[0] = sym;
	selector->found.n = 1;
}

static void keep_nth(struct kt_selector *selector, u32 ordinal)
{
	size_t count = 0;

	kt_vec_each(sym, &selector->found)
		if ((*sym)->flags == (selector->data ? 0 : KT_SYM_TEXT))
			selector->found.at[count++] = *sym;
	selector->nr_namesakes = count;
	/* If none is of the right kind, keep what was found, so that the message can say why. */
	if (!count)
		return;
	selector->found.n = count;
	qsort(selector->found.at, count, sizeof(void *), compare_addresses);
	if (ordinal <= count)
		keep_only(selector, selector->found.at[ordinal - 1]);
	else
		selector->found.n = 0;
}

static void select_name(struct kt_selector *selector, const struct kt_entry *entry)
{
	const char *dot = strchrnul(entry->name, '.');
	bool exact = *dot || entry->ordinal || entry->offset;
	const struct kt_symbol *sym;

	kt_symtab_each_stem(sym, selector->symtab, entry->name) {
		const char *suffix = sym->name + (dot - entry->name);

		if (!kt_entry_covers(entry, sym->image))
			continue;
		if (exact ? strcmp(suffix, dot) : *suffix && !kt_is_clone_suffix(suffix))
			continue;
		add_found(selector, sym);
		/* A line of kallsyms from this boot has the address, and means this one alone. */
		if (sym->address == entry->address) {
			keep_only(selector, sym);
			return;
		}
	}
	if (entry->ordinal)
		keep_nth(selector, entry->ordinal);
}

/* Steps to the next run of plain characters in a glob, and gives its length, or 0 at the end. */
static size_t next_literal(const char **at)
{
	for (;;) {
		*at += strspn(*at, "*?");
		if (**at != '[')
			return strcspn(*at, "*?[");
		/* A ']' that comes first in a set, or after its '!', is a member. */
		*at += 1 + ((*at)[1] == '!' || (*at)[1] == '^');
		*at = strchrnul(*at + !!**at, ']');
		*at += !!**at;
	}
}

static bool glob_matches(const struct glob *glob, const char *name)
{
	const char *pattern = glob->pattern, *dot;
	size_t prefix = glob->prefix_bytes;
	char stem[KT_MAX_NAME];

	if (prefix && (*name != *pattern || strncmp(name, pattern, prefix)))
		return false;
	if (pattern[prefix] == '*' && !pattern[prefix + 1])
		return true;
	if (!strstr(name, glob->longest))
		return false;
	if (!fnmatch(pattern, name, 0))
		return true;
	dot = strchr(name, '.');
	if (!dot || !kt_is_clone_suffix(dot))
		return false;
	snprintf(stem, sizeof(stem), "%.*s", (int)(dot - name), name);
	return !fnmatch(pattern, stem, 0);
}

static void walk_images(struct kt_selector *selector, const struct kt_entry *entry,
			const struct glob *glob)
{
	kt_vec_each(image, &selector->symtab->images) {
		const struct kt_symbol *sym = (*image)->symbols;

		if (!kt_entry_covers(entry, *image))
			continue;
		for (size_t left = (*image)->nr_symbols; left--; sym++)
			if (sym->flags & KT_SYM_TEXT && glob_matches(glob, sym->name))
				add_found(selector, sym);
	}
}

static void search_index(struct kt_selector *selector, const struct kt_entry *entry,
			 const struct glob *glob)
{
	struct kt_trigrams *index = kt_selector_trigrams(selector);
	struct kt_id_range best = { .count = ~0U };
	const char *at = glob->pattern;

	for (size_t bytes; (bytes = next_literal(&at)); at += bytes) {
		struct kt_id_range range = kt_trigrams_find(index, at, bytes, at == glob->pattern);

		if (range.count < best.count)
			best = range;
	}
	kt_trigrams_collect(index, &best, 1);
	kt_vec_each(id, &index->candidates) {
		const struct kt_symbol *sym = index->symbols.at[*id];

		if (glob_matches(glob, sym->name) && kt_entry_covers(entry, sym->image))
			add_found(selector, sym);
	}
}

static void select_glob(struct kt_selector *selector, const struct kt_entry *entry)
{
	struct glob glob = { .pattern = entry->name, .prefix_bytes = strcspn(entry->name, "*?[") };
	const char *at = entry->name;

	for (size_t bytes; (bytes = next_literal(&at)); at += bytes)
		if (bytes > strlen(glob.longest) && bytes < sizeof(glob.longest))
			memcpy(glob.longest, at, bytes);
	if (*glob.longest && ++selector->nr_globs > FEW_GLOBS)
		search_index(selector, entry, &glob);
	else
		walk_images(selector, entry, &glob);
}

void kt_select(struct kt_selector *selector, const struct kt_entry *entry)
{
	selector->found.n = 0;
	selector->nr_namesakes = 0;
	if (entry->kind == KT_ENTRY_NAME) {
		select_name(selector, entry);
	} else if (entry->kind == KT_ENTRY_GLOB) {
		select_glob(selector, entry);
	} else if (entry->kind == KT_ENTRY_ADDRESS) {
		const struct kt_symbol *sym;

		sym = kt_symtab_find(selector->symtab, entry->address, KT_TIME_NOW);
		if (sym && kt_entry_covers(entry, sym->image))
			add_found(selector, sym);
	}
}
