// SPDX-License-Identifier: GPL-2.0-only
/* From a list's entries to points: new ones, or those of them that are listed already. */
#include "lib/list/hooks.h"
#include "lib/list/prose.h"
#include "lib/list/skip.h"
#include "lib/sym/names.h"

#define OWN_MODULE	"ktracer"
/* In place of an offset, as a key: every point in the function. */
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

struct job {
	struct kt_selector selector;
	struct kt_explainer explainer;
	/* (address, offset) of what may be picked. Listed offset points also give (address, 0). */
	const struct kt_map *usable;
	bool matching;			/* among listed points */
	struct kt_map picked;		/* (address, offset): the place in @picks */
	KT_VEC(struct pick) picks;
	struct kt_map excluded;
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

/* A kprobe is dear, so none comes of a glob, a built-in set or a copy of kallsyms. */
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

/* USABLE, or the reason why @entry can have no point in @sym. */
static int judge(const struct job *job, const struct kt_entry *entry, const struct kt_symbol *sym)
{
	u64 offset = offset_in(entry, sym);

	if (job->matching)
		return kt_symbol_is_function(sym) && has(job->usable, sym->address, offset) ?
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
	/* What could not be traced anyway may well be left out. */
	if (has(job->usable, sym->address, 0) || entry->exclude)
		return USABLE;
	if (strstr(sym->name, ".cold"))
		return KT_SKIP_PLACEHOLDER;
	return may_use_kprobe(entry) ? USABLE : KT_SKIP_NO_HOOK;
}

static void take(struct job *job, const struct kt_entry *entry, u64 address, u32 offset, u32 alias)
{
	struct pick *pick;
	u32 id;

	if (entry->exclude) {
		kt_map_add(&job->excluded, address, offset ?: ANY_OFFSET);
		return;
	}
	id = kt_map_add(&job->picked, address, offset);
	if (id == job->picks.n) {
		if (id == job->picks.cap)
			kt_vec_reserve(&job->picks, id + 1);
		job->picks.at[job->picks.n++] = (struct pick){
			.address = address, .entry = entry, .offset = offset, .alias = alias,
		};
	}
	pick = &job->picks.at[id];
	/* A name that was spelt out is the one to show. */
	if (entry->kind == KT_ENTRY_NAME && pick->entry->kind != KT_ENTRY_NAME) {
		pick->entry = entry;
		pick->alias = alias;
	}
	pick->flags |= entry->flags;
	if (entry->flags & KT_POINTF_STOP_SLOW)
		pick->slow_ns = entry->slow_ns;
	if (!offset && may_use_kprobe(entry) && !has(job->usable, address, 0))
		pick->flags |= KT_POINTF_KPROBE;
}

/* A listed point by its very address, which may lie inside a function or have no name. */
static bool take_listed_address(struct job *job, const struct kt_entry *entry)
{
	const struct kt_selector *selector = &job->selector;
	u64 start = selector->found.n ? selector->found.at[0]->address : entry->address;
	u64 offset = entry->address + entry->offset - start;

	if (offset > ~0U || !has(job->usable, start, offset))
		return false;
	take(job, entry, start, offset, 0);
	return true;
}

static bool is_ambiguous(const struct job *job, const struct kt_entry *entry)
{
	size_t count = 0;

	if (!entry->offset || entry->exclude || job->matching)
		return false;
	kt_vec_each(sym, &job->selector.found)
		count += kt_symbol_is_function(*sym);
	return count > 1;
}

/* USABLE if @entry gave anything, or else the reason. */
static int take_entry(struct job *job, const struct kt_entry *entry)
{
	int reason = job->matching ? KT_SKIP_NOT_LISTED : KT_SKIP_DATA;

	kt_select(&job->selector, entry);
	if (job->matching && entry->kind == KT_ENTRY_ADDRESS && take_listed_address(job, entry))
		return USABLE;
	if (!job->selector.found.n)
		return kt_skip_reason_unfound(&job->selector, entry);
	if (is_ambiguous(job, entry))
		return KT_SKIP_AMBIGUOUS;

	if (job->selector.found.n > job->usable->n / 2)
		kt_map_reserve(&job->picked, job->usable->n);
	kt_vec_each(sym, &job->selector.found) {
		int verdict = judge(job, entry, *sym);

		if (verdict == USABLE)
			take(job, entry, (*sym)->address, offset_in(entry, *sym),
			     kt_symbol_alias(*sym));
		/* Among namesakes, a function's reason says more than a variable's. */
		if (reason != USABLE && verdict != KT_SKIP_DATA)
			reason = verdict;
	}
	return reason;
}

/* Pasted stacks repeat their frames, and one message for each function is enough. */
static bool was_reported(struct job *job, const struct kt_entry *entry)
{
	char *key = kt_format("%s:%s", entry->module ?: "", entry->name ?: entry->text);
	size_t known = job->reported.keys.n;
	u32 id = kt_dict_add(&job->reported, key, strlen(key));

	free(key);
	return id < known;
}

static void skip_entry(struct job *job, const struct kt_entry *entry, int reason)
{
	struct kt_skip skip;

	if (entry->pasted && !entry->symbol_line && was_reported(job, entry)) {
		*kt_vec_push(&job->resolved->ignored) = entry;
	} else if (job->resolved->skips.n <= KT_MAX_POINTS) {
		skip = kt_skip_explain(&job->explainer, entry, reason);
		*kt_vec_push(&job->resolved->skips) = skip;
	}
}

/* Takes the @count entries of one line. Returns false if they gave no point and no message. */
static bool take_line(struct job *job, const struct kt_entry *entries, size_t count)
{
	enum kt_line_kind kind = kt_line_classify(&job->selector, entries, count);
	bool prose = kind == KT_LINE_PROSE, answered = false;
	int reason = KT_SKIP_UNKNOWN;

	for (const struct kt_entry *entry = entries; entry < entries + count; entry++) {
		if ((prose && !entry->pasted && !entry->exclude) ||
		    (entry->needs_caller && reason != USABLE)) {
			reason = KT_SKIP_UNKNOWN;
		} else if (kind == KT_LINE_MIXED && kt_entry_is_plain_word(entry)) {
			kt_select(&job->selector, entry);
			reason = job->selector.found.n ? KT_SKIP_PROSE : take_entry(job, entry);
		} else {
			reason = take_entry(job, entry);
		}

		if (reason == USABLE || entry->optional) {
			answered |= !(prose && entry->exclude);
		} else if (prose || entry->tentative) {
			*kt_vec_push(&job->resolved->ignored) = entry;
		} else {
			skip_entry(job, entry, reason);
			answered = true;
		}
	}
	return answered;
}

static bool on_same_line(const struct kt_entry *a, const struct kt_entry *b)
{
	return a->source && a->source == b->source && a->line == b->line;
}

static int take_entries(struct job *job, const struct kt_list *list)
{
	const struct kt_entry *entries = list->entries.at, *first_unanswered = NULL;
	size_t nr_unanswered = 0;

	job->explainer = (struct kt_explainer){ .selector = &job->selector, .usable = job->usable };
	kt_map_reserve(&job->picked, KT_MIN(list->entries.n, job->usable->n));
	for (size_t first = 0, end = 1; first < list->entries.n; first = end++) {
		while (end < list->entries.n && on_same_line(&entries[first], &entries[end]))
			end++;
		if (!take_line(job, &entries[first], end - first) && !nr_unanswered++)
			first_unanswered = &entries[first];
		if (job->resolved->skips.n > KT_MAX_POINTS) {
			kt_resolved_free(job->resolved);
			return kt_fail(ERANGE, "the function list is past the limit of %s",
				       "250,000 entries that match nothing");
		}
	}
	if (nr_unanswered)
		*kt_vec_push(&job->resolved->skips) =
			kt_skip_explain_lines(first_unanswered, nr_unanswered);
	return 0;
}

static bool is_excluded(const struct job *job, u64 address, u32 offset)
{
	return job->excluded.n &&
	       (has(&job->excluded, address, ANY_OFFSET) || has(&job->excluded, address, offset));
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

static int make_points(struct job *job)
{
	size_t nr_offsets = 0, nr_returns = 0;

	if (job->picks.n)
		qsort(job->picks.at, job->picks.n, sizeof(struct pick), compare_picks);
	kt_vec_each(pick, &job->picks) {
		struct kt_point *point;

		if (is_excluded(job, pick->address, pick->offset))
			continue;
		point = add_point(job->resolved, pick->entry);
		point->address = pick->address;
		point->offset = pick->offset;
		point->alias = pick->alias;
		point->flags = pick->flags;
		point->slow_ns = pick->slow_ns;
		if (pick->flags & KT_POINTF_RETURNS)
			nr_returns++;
		else
			nr_offsets += pick->offset || pick->flags & KT_POINTF_KPROBE;
	}
	if (job->resolved->points.n > KT_MAX_POINTS)
		return kt_fail(ERANGE, "the function list gives %zu points; the limit is 250,000",
			       job->resolved->points.n);
	if (nr_offsets > KT_MAX_OFFSET_POINTS)
		return kt_fail(ERANGE, "the function list gives %zu offset points; %s", nr_offsets,
			       "the limit is 1,024, functions without an ftrace hook included");
	if (nr_returns > KT_MAX_RETURN_POINTS)
		return kt_fail(ERANGE, "the function list gives %zu return points; %s", nr_returns,
			       "the limit is 512");
	return 0;
}

static bool only_excludes(const struct kt_list *list)
{
	kt_vec_each(entry, &list->entries)
		if (!entry->exclude)
			return false;
	return true;
}

static int finish(struct job *job, const struct kt_list *list, int err)
{
	if (!err && !job->resolved->points.n) {
		if (!list->entries.n)
			err = kt_fail(ENOENT, "the function list has no entries");
		else if (only_excludes(list))
			err = kt_fail(ENOENT, "the list has only ! entries, and nothing to %s",
				      "leave them out of; -r removes points");
		else if (job->picks.n)
			err = kt_fail(ENOENT, "the list's ! entries leave out all that it matches");
		else if (job->matching)
			err = kt_fail(ENOENT, "no listed point matches");
		else
			err = kt_fail(ENOENT, "the list matches no function that can be traced");
	}
	kt_explainer_free(&job->explainer);
	kt_selector_free(&job->selector);
	kt_map_free(&job->picked);
	kt_map_free(&job->excluded);
	kt_dict_free(&job->reported);
	free(job->picks.at);
	return err;
}

int kt_list_resolve(struct kt_resolver *resolver, const struct kt_list *list,
		    struct kt_resolved *resolved)
{
	struct job job = { .selector.symtab = resolver->symtab, .resolved = resolved };
	int err = kt_hooks_update(resolver);

	if (err)
		return err;
	job.usable = &resolver->hooks->addresses;
	err = take_entries(&job, list) ?: make_points(&job);
	return finish(&job, list, err);
}

int kt_list_match(struct kt_symtab *symtab, const struct kt_list *list,
		  const struct kt_point *points, size_t count, struct kt_resolved *resolved)
{
	struct kt_map listed = {};
	struct job job = {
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
		}
	}
	err = take_entries(&job, list);
	for (size_t i = 0; !err && i < count; i++) {
		const struct kt_point *point = &points[i];
		u32 id = kt_map_find(&job.picked, point->address, point->offset);

		/* A function's name stands for all its points. */
		if (id == KT_MAP_NONE)
			id = kt_map_find(&job.picked, point->address, 0);
		if (id != KT_MAP_NONE && point->state == KT_POINT_LISTED &&
		    !is_excluded(&job, point->address, point->offset))
			*add_point(resolved, job.picks.at[id].entry) = *point;
	}
	kt_map_free(&listed);
	return finish(&job, list, err);
}
