// SPDX-License-Identifier: GPL-2.0-only
/* Names match as they do in a function list: a name or a glob takes in the compiler's clones. */
#include <linux/bsearch.h>
#include <linux/glob.h>
#include <linux/slab.h>
#include <linux/sort.h>

#include "control/module_match.h"
#include "control/points.h"

#define compare_numbers(a, b)	(((a) > (b)) - ((a) < (b)))

/* Padding and cold parts have symbols, but no call leads to them. */
static bool is_function(const struct kt_history_symbol *symbol, const char *name)
{
	return symbol->flags & KT_SYM_TEXT && !strstarts(name, "__pfx_") &&
	       !strstarts(name, "__cfi_") && !strstr(name, ".cold");
}

static int compare_addresses(const void *left, const void *right)
{
	const struct kt_function *a = left, *b = right;

	return compare_numbers(a->address, b->address);
}

/* Aliases keep the order of the history entry, in which their names lie. */
static int compare_places(const void *left, const void *right)
{
	const struct kt_function *a = left, *b = right;

	return compare_addresses(a, b) ?: compare_numbers(a->name, b->name);
}

static int compare_names(const void *left, const void *right)
{
	const struct kt_function *const *a = left, *const *b = right;

	return strcmp((*a)->name, (*b)->name) ?: compare_addresses(*a, *b);
}

static void read_functions(struct kt_module_match *match, const struct kt_history_module *entry)
{
	const struct kt_history_symbol *symbol = (const void *)(entry + 1);
	struct kt_function *functions = match->functions, **by_name = match->by_name;
	u32 i, count = 0;

	for (i = 0; i < entry->nr_symbols; i++, symbol++) {
		const char *name = (const char *)entry + symbol->name;

		if (is_function(symbol, name))
			functions[count++] = (struct kt_function){
				.address = symbol->address,
				.name = name,
				.init = symbol->flags & KT_SYM_INIT,
			};
	}
	sort(functions, count, sizeof(*functions), compare_places, NULL);
	for (i = 0; i < count; i++) {
		if (i && functions[i].address == functions[i - 1].address)
			functions[i].alias = functions[i - 1].alias + 1;
		match->wishes[i].point.state = KT_POINT_NOT_LISTED;
		by_name[i] = &functions[i];
	}
	sort(by_name, count, sizeof(*by_name), compare_names, NULL);
	for (i = 1; i < count; i++) {
		if (strcmp(by_name[i]->name, by_name[i - 1]->name))
			continue;
		by_name[i - 1]->ordinal = by_name[i - 1]->ordinal ?: 1;
		by_name[i]->ordinal = by_name[i - 1]->ordinal + 1;
	}
	match->nr_functions = count;
	match->nr_wishes = count;
}

/* The place in ->by_name of the first name that is not before the pattern's first @bytes. */
static u32 first_candidate(const struct kt_module_match *match, size_t bytes)
{
	u32 low = 0, high = match->nr_functions;

	while (low < high) {
		u32 middle = low + (high - low) / 2;

		if (strncmp(match->by_name[middle]->name, match->pattern, bytes) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static void copy_stem(char *to, const char *name)
{
	strscpy(to, name, KT_FUNCTION_LEN);
	*strchrnul(to, '.') = '\0';
}

static bool matches(struct kt_module_match *match, const struct kt_waiter *waiter, bool rebuilt,
		    const struct kt_function *function)
{
	if (!rebuilt && (waiter->flags & KT_WAITF_FROM_POINT || waiter->ordinal || waiter->point.offset))
		return !strcmp(function->name, match->pattern) &&
		       (waiter->ordinal ?: 1) == (function->ordinal ?: 1);
	copy_stem(match->stem, function->name);
	return glob_match(match->pattern, function->name) || glob_match(match->pattern, match->stem);
}

static void wish_for(struct kt_module_match *match, const struct kt_waiter *waiter, bool rebuilt,
		     const struct kt_function *function)
{
	struct kt_wish *wish = kt_module_match_wish(match, function);
	struct kt_point asked = waiter->point;

	if (waiter->flags & KT_WAITF_EXCLUDE) {
		*wish = (struct kt_wish){ .point.state = KT_POINT_NOT_LISTED };
		return;
	}
	if (asked.offset)
		wish = &match->wishes[match->nr_wishes++];
	if (asked.offset || wish->point.state != KT_POINT_LISTED)
		wish->point = (struct kt_point){ .address = function->address, .offset = asked.offset };
	if (!kt_is_glob(waiter->function))
		wish->point.alias = function->alias;
	wish->lost_probe |= waiter->had_probe;
	/* The function may take other arguments now. */
	if (rebuilt) {
		wish->lost_wrap |= asked.flags & KT_POINTF_WRAP;
		asked.flags &= ~KT_POINTF_WRAP;
	}
	kt_point_merge(&wish->point, &asked);
}

static void apply(struct kt_module_match *match, struct kt_waiter *waiter, bool arriving)
{
	bool rebuilt = waiter->flags & KT_WAITF_FROM_POINT &&
		       !kt_builds_are_equal(&waiter->build, &match->build);
	bool misplaced = rebuilt && waiter->point.offset && !(waiter->point.flags & KT_POINTF_EVENT);
	bool found = false, init = false;
	size_t bytes;

	/* Another build has other clones, other namesakes, and other code at an offset. */
	if (rebuilt)
		copy_stem(match->pattern, waiter->function);
	else
		strscpy(match->pattern, waiter->function, sizeof(match->pattern));
	bytes = strcspn(match->pattern, "*?[\\");
	for (u32 i = first_candidate(match, bytes); i < match->nr_functions; i++) {
		const struct kt_function *function = match->by_name[i];

		if (strncmp(function->name, match->pattern, bytes) || misplaced ||
		    (waiter->point.offset && found))
			break;
		if (!matches(match, waiter, rebuilt, function))
			continue;
		wish_for(match, waiter, rebuilt, function);
		found = true;
		init |= function->init;
	}

	if (!arriving || waiter->flags & KT_WAITF_EXCLUDE || kt_is_glob(waiter->module))
		return;
	kt_reload_losses.points += !found;
	waiter->spent = !init && !kt_is_glob(waiter->function);
}

bool kt_module_is_awaited(const struct module *mod)
{
	const struct kt_waiter *waiter;

	list_for_each_entry(waiter, &kt_waiters, link)
		if (glob_match(waiter->module, mod->name))
			return true;
	return false;
}

struct kt_module_match *kt_module_match_new(const struct module *mod, bool arriving)
{
	const struct kt_history_module *entry = kt_modules_entry(mod);
	struct kt_module_match *match = entry ? kzalloc(sizeof(*match), GFP_KERNEL) : NULL;
	struct kt_waiter *waiter;
	u32 nr_offsets = 0;

	if (!match)
		return NULL;
	list_for_each_entry(waiter, &kt_waiters, link)
		nr_offsets += !!waiter->point.offset;
	match->functions = kvcalloc(entry->nr_symbols, sizeof(*match->functions), GFP_KERNEL);
	match->by_name = kvcalloc(entry->nr_symbols, sizeof(*match->by_name), GFP_KERNEL);
	match->wishes = kvcalloc(entry->nr_symbols + nr_offsets, sizeof(*match->wishes), GFP_KERNEL);
	if (!match->functions || !match->by_name || !match->wishes) {
		kt_module_match_free(match);
		return NULL;
	}

	match->mod = mod;
	kt_modules_build(mod, &match->build);
	read_functions(match, entry);
	list_for_each_entry(waiter, &kt_waiters, link) {
		if (glob_match(waiter->module, mod->name))
			apply(match, waiter, arriving);
		cond_resched();
	}
	return match;
}

void kt_module_match_free(struct kt_module_match *match)
{
	if (!match)
		return;
	kvfree(match->wishes);
	kvfree(match->by_name);
	kvfree(match->functions);
	kfree(match);
}

const struct kt_function *kt_module_match_find(const struct kt_module_match *match,
					       const struct kt_point *point)
{
	const struct kt_function key = { .address = point->address }, *first;

	first = bsearch(&key, match->functions, match->nr_functions, sizeof(key), compare_addresses);
	if (!first)
		return NULL;
	first -= first->alias;
	if (point->alias < match->functions + match->nr_functions - first &&
	    first[point->alias].address == point->address)
		return &first[point->alias];
	return first;
}
