// SPDX-License-Identifier: GPL-2.0-only
#include "lib/list/select.h"

#include <fnmatch.h>
#include <stdio.h>

#include "lib/sym/names.h"

/* Sorting the names costs about as much as this many walks over them. */
#define FEW_GLOBS	64

void kt_selector_free(struct kt_selector *selector)
{
	free(selector->found.at);
	free(selector->by_name.at);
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

static void sort_found(struct kt_selector *selector)
{
	if (selector->found.n > 1)
		qsort(selector->found.at, selector->found.n, sizeof(void *), compare_addresses);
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
	/* With none to count, what was found tells why. */
	if (!count)
		return;
	selector->found.n = count;
	sort_found(selector);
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
		/* A kallsyms line of this boot means one function. */
		if (sym->address == entry->address) {
			keep_only(selector, sym);
			return;
		}
	}
	if (entry->ordinal)
		keep_nth(selector, entry->ordinal);
}

/* The first @literal bytes of @glob are known to match. */
static bool glob_matches(const char *glob, size_t literal, const char *name)
{
	const char *dot;
	char stem[KT_MAX_NAME];

	if ((glob[literal] == '*' && !glob[literal + 1]) || !fnmatch(glob, name, 0))
		return true;
	dot = strchr(name, '.');
	if (!dot || !kt_is_clone_suffix(dot))
		return false;
	snprintf(stem, sizeof(stem), "%.*s", (int)(dot - name), name);
	return !fnmatch(glob, stem, 0);
}

static void walk_images(struct kt_selector *selector, const struct kt_entry *entry, size_t literal)
{
	const char *glob = entry->name;

	kt_vec_each(image, &selector->symtab->images) {
		const struct kt_symbol *sym = (*image)->symbols;

		if (!kt_entry_covers(entry, *image))
			continue;
		for (size_t left = (*image)->nr_symbols; left--; sym++) {
			if (!(sym->flags & KT_SYM_TEXT) ||
			    (literal && (*sym->name != *glob || strncmp(sym->name, glob, literal))))
				continue;
			if (glob_matches(glob, literal, sym->name))
				add_found(selector, sym);
		}
	}
}

static int compare_names(const void *a, const void *b)
{
	const struct kt_symbol *x = *(void * const *)a, *y = *(void * const *)b;

	return strcmp(x->name, y->name);
}

static void sort_by_name(struct kt_selector *selector)
{
	kt_vec_reserve(&selector->by_name, 1);
	kt_vec_each(image, &selector->symtab->images)
		for (size_t i = 0; i < (*image)->nr_symbols; i++)
			if ((*image)->symbols[i].flags & KT_SYM_TEXT)
				*kt_vec_push(&selector->by_name) = &(*image)->symbols[i];
	qsort(selector->by_name.at, selector->by_name.n, sizeof(void *), compare_names);
}

static void walk_prefix(struct kt_selector *selector, const struct kt_entry *entry, size_t literal)
{
	size_t low = 0, high;

	if (!selector->by_name.at)
		sort_by_name(selector);
	for (high = selector->by_name.n; low < high;) {
		size_t middle = (low + high) / 2;

		if (strncmp(selector->by_name.at[middle]->name, entry->name, literal) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	for (; low < selector->by_name.n; low++) {
		const struct kt_symbol *sym = selector->by_name.at[low];

		if (strncmp(sym->name, entry->name, literal))
			break;
		if (kt_entry_covers(entry, sym->image) &&
		    glob_matches(entry->name, literal, sym->name))
			add_found(selector, sym);
	}
	sort_found(selector);
}

void kt_select(struct kt_selector *selector, const struct kt_entry *entry)
{
	selector->found.n = 0;
	selector->nr_namesakes = 0;
	if (entry->kind == KT_ENTRY_NAME) {
		select_name(selector, entry);
	} else if (entry->kind == KT_ENTRY_GLOB) {
		size_t literal = strcspn(entry->name, "*?[");

		if (literal && ++selector->nr_globs > FEW_GLOBS)
			walk_prefix(selector, entry, literal);
		else
			walk_images(selector, entry, literal);
	} else if (entry->kind == KT_ENTRY_ADDRESS) {
		const struct kt_symbol *sym;

		sym = kt_symtab_find(selector->symtab, entry->address, KT_TIME_NOW);
		if (sym && kt_entry_covers(entry, sym->image))
			add_found(selector, sym);
	}
}
