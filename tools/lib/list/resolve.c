// SPDX-License-Identifier: GPL-2.0-only
/* Turns a list's entries into new points, or picks among the points that are listed already. */
#include "lib/list/hooks.h"
#include "lib/list/prose.h"
#include "lib/list/skip.h"
#include "lib/list/tracepoints.h"
#include "lib/sym/names.h"

#define OWN_MODULE	"ktracer"
/* As the offset in a key, this stands for every point in the function. */
#define ANY_OFFSET	(~0ULL)
#define USABLE		(-1)

struct pick {
	u64 address;
	const struct kt_entry *entry;
	u32 offset;
	u32 alias;
	u32 flags;
	u64 slow_ns;
};

struct resolution {
	struct kt_selector selector;
	struct kt_explainer explainer;
	/* (address, offset) of what may be picked. Listed offset points also give (address, 0). */
	const struct kt_map *usable;
	bool matching;			/* It picks among the listed points. */
	bool has_tracepoints;		/* Some of those, or of the entries, are. */
	struct kt_map picked;		/* Maps (address, offset) to a place in @picks. */
	KT_VEC(struct pick) picks;
	struct kt_map excluded;
	const struct kt_entry *second_probe;	/* One for a point that has another. */
	struct kt_dict reported;	/* The pasted entries that have had a message. */
	struct kt_resolved *resolved;
};

void kt_resolved_free(struct kt_resolved *resolved)
{
	kt_vec_each(skip, &resolved->skips)
		free(skip->message);
	free(resolved->skips.at);
	free(resolved->ignored.at);
	free(resolved->points.at);
	free(resolved->from.at);
	*resolved = (struct kt_resolved){};
}

static bool has(const struct kt_map *map, u64 address, u64 offset)
{
	return kt_map_find(map, address, offset) != KT_MAP_NONE;
}

/* A kprobe is expensive, so a glob, a built-in set or a copy of kallsyms never gives one. */
static bool may_use_kprobe(const struct kt_entry *entry)
{
	return entry->kind != KT_ENTRY_GLOB && !entry->optional && !entry->symbol_line;
}

/* A bare address means its whole function, but one with an offset means that very byte. */
static u64 offset_in(const struct kt_entry *entry, const struct kt_symbol *sym)
{
	if (entry->offset && entry->kind == KT_ENTRY_ADDRESS)
		return entry->address - sym->address + entry->offset;
	return entry->offset;
}

/* Returns USABLE, or the reason why @entry can have no point in @sym. */
static int check_symbol(const struct resolution *res, const struct kt_entry *entry,
			const struct kt_symbol *sym)
{
	u64 offset = offset_in(entry, sym);

	if (res->matching)
		return kt_symbol_is_function(sym) && has(res->usable, sym->address, offset) ?
		       USABLE : KT_SKIP_NOT_LISTED;
	if (!(sym->flags & KT_SYM_TEXT))
		return KT_SKIP_DATA;
	if (sym->flags & KT_SYM_INIT)
		return KT_SKIP_INIT;
	if (!memcmp(sym->image->name, OWN_MODULE, sizeof(OWN_MODULE)))
		return KT_SKIP_OWN;
	if (offset && entry->flags & KT_POINTF_RETURNS)
		return KT_SKIP_NOT_ENTRY;
	if (offset)
		return offset < kt_symbol_extent(sym) ? USABLE : KT_SKIP_OFFSET;
	/* It is no mistake to exclude a function that could not be traced anyway. */
	if (has(res->usable, sym->address, 0) || entry->exclude)
		return USABLE;
	if (strstr(sym->name, ".cold"))
		return KT_SKIP_PLACEHOLDER;
	return may_use_kprobe(entry) ? USABLE : KT_SKIP_NO_HOOK;
}

static u32 merge_flags(u32 flags, u32 again)
{
	return (again & KT_POINTF_GRAPH ? flags & ~KT_POINTF_DEPTH_BITS : flags) | again;
}

void kt_point_merge(struct kt_point *point, const struct kt_point *again)
{
	point->flags = merge_flags(point->flags, again->flags);
	if (again->flags & KT_POINTF_STOP_SLOW)
		point->slow_ns = again->slow_ns;
	if (again->probe_ptr)
		point->probe_ptr = again->probe_ptr;
}

/* Returns NULL for an exclusion. */
static struct pick *take(struct resolution *res, const struct kt_entry *entry, u64 address,
			 u32 offset, u32 alias)
{
	struct pick *pick;
	u32 id;

	if (entry->exclude) {
		kt_map_add(&res->excluded, address, offset ?: ANY_OFFSET);
		return NULL;
	}
	id = kt_map_add(&res->picked, address, offset);
	if (id == res->picks.n) {
		if (id == res->picks.cap)
			kt_vec_reserve(&res->picks, id + 1);
		res->picks.at[res->picks.n++] = (struct pick){
			.address = address, .entry = entry, .offset = offset, .alias = alias,
		};
	}
	pick = &res->picks.at[id];
	if (entry->probe && pick->entry->probe && strcmp(entry->probe, pick->entry->probe))
		res->second_probe = entry;
	/* Of several aliases, show the one that the user named and not one that a glob matched. */
	if (!pick->entry->probe &&
	    (entry->probe || (entry->kind == KT_ENTRY_NAME && pick->entry->kind != KT_ENTRY_NAME))) {
		pick->entry = entry;
		pick->alias = alias;
	}
	pick->flags = merge_flags(pick->flags, entry->flags);
	if (entry->flags & KT_POINTF_STOP_SLOW)
		pick->slow_ns = entry->slow_ns;
	if (!offset && may_use_kprobe(entry) && !has(res->usable, address, 0))
		pick->flags |= KT_POINTF_KPROBE;
	return pick;
}

/* Picks a listed point by its exact address, which may lie inside a function or have no name. */
static bool take_listed_address(struct resolution *res, const struct kt_entry *entry)
{
	const struct kt_selector *selector = &res->selector;
	u64 start = selector->found.n ? selector->found.at[0]->address : entry->address;
	u64 offset = entry->address + entry->offset - start;

	if (offset > ~0U || !has(res->usable, start, offset))
		return false;
	take(res, entry, start, offset, 0);
	return true;
}

static bool is_ambiguous(const struct resolution *res, const struct kt_entry *entry)
{
	size_t count = 0;

	if (!entry->offset || entry->exclude || res->matching)
		return false;
	kt_vec_each(sym, &res->selector.found)
		count += kt_symbol_is_function(*sym);
	return count > 1;
}

/* These three return USABLE if @entry gave anything, and otherwise the reason. */
static int take_functions(struct resolution *res, const struct kt_entry *entry)
{
	int reason = res->matching ? KT_SKIP_NOT_LISTED : KT_SKIP_DATA;

	kt_select(&res->selector, entry);
	if (res->matching && entry->kind == KT_ENTRY_ADDRESS && take_listed_address(res, entry))
		return USABLE;
	if (!res->selector.found.n)
		return kt_skip_reason_unfound(&res->selector, entry);
	if (is_ambiguous(res, entry))
		return KT_SKIP_AMBIGUOUS;

	if (res->selector.found.n > res->usable->n / 2)
		kt_map_reserve(&res->picked, res->usable->n);
	kt_vec_each(sym, &res->selector.found) {
		int verdict = check_symbol(res, entry, *sym);

		if (verdict == USABLE)
			take(res, entry, (*sym)->address, offset_in(entry, *sym),
			     kt_symbol_alias(*sym));
		/* If a variable has the same name, the function's reason is the one to give. */
		if (reason != USABLE && verdict != KT_SKIP_DATA)
			reason = verdict;
	}
	return reason;
}

static int take_tracepoints(struct resolution *res, const struct kt_entry *entry)
{
	bool meant = entry->flags & (KT_POINTF_EVENT | KT_POINTF_STOP) || entry->probe ||
		     entry->exclude || res->matching;
	int reason = res->matching ? KT_SKIP_NOT_LISTED : KT_SKIP_NO_TRACEPOINT;

	kt_select_tracepoints(&res->selector, entry);
	if (res->selector.found.n && (!meant || entry->flags & KT_POINTF_RETURNS))
		return KT_SKIP_TRACEPOINT;
	kt_vec_each(sym, &res->selector.found) {
		struct pick *pick;

		if (res->matching && !has(res->usable, (*sym)->address, KT_EVENT_OFFSET))
			continue;
		pick = take(res, entry, (*sym)->address, KT_EVENT_OFFSET, kt_symbol_alias(*sym));
		if (pick)
			pick->flags |= KT_POINTF_EVENT;
		reason = USABLE;
	}
	return reason;
}

/* A name is a function's if it can be. But what is taken away is taken from both kinds. */
static int take_entry(struct resolution *res, const struct kt_entry *entry)
{
	bool takes_away = res->has_tracepoints && (res->matching || entry->exclude);
	int reason, other;

	if (entry->flags & KT_POINTF_EVENT && entry->kind != KT_ENTRY_INVALID)
		return take_tracepoints(res, entry);
	reason = take_functions(res, entry);
	if (!takes_away && (res->matching || entry->pasted || entry->optional ||
			    (reason != KT_SKIP_UNKNOWN && reason != KT_SKIP_NO_MODULE) ||
			    (entry->kind == KT_ENTRY_GLOB && !entry->module && !entry->probe)))
		return reason;
	other = take_tracepoints(res, entry);
	return reason != USABLE && (other == USABLE || other == KT_SKIP_TRACEPOINT) ? other : reason;
}

/* Pasted stacks repeat their frames, and one message for each function is enough. */
static bool was_reported(struct resolution *res, const struct kt_entry *entry)
{
	char *key = kt_format("%s:%s", entry->module ?: "", entry->name ?: entry->text);
	size_t known = res->reported.keys.n;
	u32 id = kt_dict_add(&res->reported, key, strlen(key));

	free(key);
	return id < known;
}

static void skip_entry(struct resolution *res, const struct kt_entry *entry, int reason)
{
	struct kt_skip skip;

	if (entry->pasted && !entry->symbol_line && was_reported(res, entry)) {
		*kt_vec_push(&res->resolved->ignored) = entry;
	} else if (res->resolved->skips.n <= KT_MAX_POINTS) {
		skip = kt_skip_explain(&res->explainer, entry, reason);
		*kt_vec_push(&res->resolved->skips) = skip;
	}
}

/* Takes the @count entries of one line. Returns false if they gave no point and no message. */
static bool take_line(struct resolution *res, const struct kt_entry *entries, size_t count)
{
	enum kt_line_kind kind = kt_line_classify(&res->selector, entries, count);
	bool prose = kind == KT_LINE_PROSE, answered = false;
	int reason = KT_SKIP_UNKNOWN;

	for (const struct kt_entry *entry = entries; entry < entries + count; entry++) {
		if ((prose && !entry->pasted && !entry->exclude) ||
		    (entry->needs_caller && reason != USABLE)) {
			reason = KT_SKIP_UNKNOWN;
		} else if (kind == KT_LINE_MIXED && kt_entry_is_plain_word(entry)) {
			kt_select(&res->selector, entry);
			reason = res->selector.found.n ? KT_SKIP_PROSE : take_entry(res, entry);
		} else {
			reason = take_entry(res, entry);
		}

		if (reason == USABLE || entry->optional) {
			answered |= !(prose && entry->exclude);
		} else if (prose || entry->tentative) {
			*kt_vec_push(&res->resolved->ignored) = entry;
		} else {
			skip_entry(res, entry, reason);
			answered = true;
		}
	}
	return answered;
}

static bool on_same_line(const struct kt_entry *a, const struct kt_entry *b)
{
	return a->source && a->source == b->source && a->line == b->line;
}

static int take_entries(struct resolution *res, const struct kt_list *list)
{
	const struct kt_entry *entries = list->entries.at, *first_unanswered = NULL;
	size_t nr_unanswered = 0;

	res->explainer = (struct kt_explainer){ .selector = &res->selector, .usable = res->usable };
	kt_map_reserve(&res->picked, KT_MIN(list->entries.n, res->usable->n));
	for (size_t first = 0, end = 1; first < list->entries.n; first = end++) {
		while (end < list->entries.n && on_same_line(&entries[first], &entries[end]))
			end++;
		if (!take_line(res, &entries[first], end - first) && !nr_unanswered++)
			first_unanswered = &entries[first];
		if (res->resolved->skips.n > KT_MAX_POINTS) {
			kt_resolved_free(res->resolved);
			return kt_fail(ERANGE, "the function list is past the limit of %s",
				       "250,000 entries that match nothing");
		}
	}
	if (nr_unanswered)
		*kt_vec_push(&res->resolved->skips) =
			kt_skip_explain_lines(first_unanswered, nr_unanswered);
	return 0;
}

static bool is_excluded(const struct resolution *res, u64 address, u32 offset)
{
	return res->excluded.n &&
	       (has(&res->excluded, address, ANY_OFFSET) || has(&res->excluded, address, offset));
}

static struct kt_point *add_point(struct kt_resolved *resolved, const struct kt_entry *entry)
{
	if (resolved->points.n == resolved->points.cap) {
		kt_vec_reserve(&resolved->points, resolved->points.n + 1);
		kt_vec_reserve(&resolved->from, resolved->points.cap);
	}
	resolved->from.at[resolved->from.n++] = entry;
	return memset(&resolved->points.at[resolved->points.n++], 0, sizeof(struct kt_point));
}

static int compare_picks(const void *a, const void *b)
{
	const struct pick *x = a, *y = b;

	return KT_CMP(x->address, y->address) ?: KT_CMP(x->offset, y->offset);
}

static int make_points(struct resolution *res)
{
	size_t nr_offsets = 0;

	kt_vec_sort(&res->picks, compare_picks);
	kt_vec_each(pick, &res->picks) {
		struct kt_point *point;

		if (is_excluded(res, pick->address, pick->offset))
			continue;
		point = add_point(res->resolved, pick->entry);
		point->address = pick->address;
		point->offset = pick->offset;
		point->alias = pick->alias;
		point->flags = pick->flags;
		point->slow_ns = pick->slow_ns;
		nr_offsets += (pick->offset && !(pick->flags & KT_POINTF_EVENT)) ||
			      pick->flags & KT_POINTF_KPROBE;
	}
	if (res->second_probe)
		return kt_fail(EINVAL, "'%.200s' is a second probe for one point; %s",
			       res->second_probe->probe, "give all its values in one");
	if (res->resolved->points.n > KT_MAX_POINTS)
		return kt_fail(ERANGE, "the function list gives %zu points; the limit is 250,000",
			       res->resolved->points.n);
	if (nr_offsets > KT_MAX_OFFSET_POINTS)
		return kt_fail(ERANGE, "the function list gives %zu offset points; %s", nr_offsets,
			       "the limit is 1,024, functions without an ftrace hook included");
	return 0;
}

static bool only_excludes(const struct kt_list *list)
{
	kt_vec_each(entry, &list->entries)
		if (!entry->exclude)
			return false;
	return true;
}

static int finish(struct resolution *res, const struct kt_list *list, int err)
{
	if (!err && !res->resolved->points.n) {
		if (!list->entries.n)
			err = kt_fail(ENOENT, "the function list has no entries");
		else if (only_excludes(list))
			err = kt_fail(ENOENT, "the list has only ! entries, and nothing to %s",
				      "leave them out of; -r removes points");
		else if (res->picks.n)
			err = kt_fail(ENOENT, "the list's ! entries leave out all that it matches");
		else if (res->matching)
			err = kt_fail(ENOENT, "no listed point matches");
		else
			err = kt_fail(ENOENT, "the list matches no function that can be traced");
	}
	kt_suggester_free(&res->explainer.suggester);
	kt_selector_free(&res->selector);
	kt_map_free(&res->picked);
	kt_map_free(&res->excluded);
	kt_dict_free(&res->reported);
	free(res->picks.at);
	return err;
}

int kt_list_resolve(struct kt_resolver *resolver, const struct kt_list *list,
		    struct kt_resolved *resolved)
{
	struct resolution res = { .selector.symtab = resolver->symtab, .resolved = resolved };
	int err = kt_hooks_update(resolver);

	if (err)
		return err;
	res.usable = &resolver->hooks->addresses;
	kt_vec_each(entry, &list->entries)
		res.has_tracepoints |= entry->flags & KT_POINTF_EVENT;
	err = take_entries(&res, list) ?: make_points(&res);
	return finish(&res, list, err);
}

int kt_list_match(struct kt_symtab *symtab, const struct kt_list *list,
		  const struct kt_point *points, size_t count, struct kt_resolved *resolved)
{
	struct kt_map listed = {};
	struct resolution res = {
		.selector.symtab = symtab,
		.usable = &listed,
		.matching = true,
		.resolved = resolved,
	};
	int err;

	for (size_t i = 0; i < count; i++) {
		if (points[i].state == KT_POINT_LISTED) {
			kt_map_add(&listed, points[i].address, 0);
			kt_map_add(&listed, points[i].address, points[i].offset);
			res.has_tracepoints |= points[i].flags & KT_POINTF_EVENT;
		}
	}
	err = take_entries(&res, list);
	for (size_t i = 0; !err && i < count; i++) {
		const struct kt_point *point = &points[i];
		u32 id = kt_map_find(&res.picked, point->address, point->offset);

		/* A function's name stands for all its points. */
		if (id == KT_MAP_NONE)
			id = kt_map_find(&res.picked, point->address, 0);
		if (id != KT_MAP_NONE && point->state == KT_POINT_LISTED &&
		    !is_excluded(&res, point->address, point->offset))
			*add_point(resolved, res.picks.at[id].entry) = *point;
	}
	kt_map_free(&listed);
	return finish(&res, list, err);
}
