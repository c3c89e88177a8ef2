// SPDX-License-Identifier: GPL-2.0-only
#include "lib/list/skip.h"

#include "lib/list/tracepoints.h"
#include "lib/sym/names.h"

/* This bounds the time that a huge file of something else takes to refuse. */
#define MAX_SEARCHES	5000
#define MAX_QUOTED	120

static const char * const reasons[] = {
	[KT_SKIP_OFFSET]	= "the offset is past the function's end",
	[KT_SKIP_AMBIGUOUS]	= "several functions bear that name; choose one as name@N+offset",
	[KT_SKIP_NOT_ENTRY]	= "returns are traced for a whole function, not from an offset",
	[KT_SKIP_TRACEPOINT]	= "it is a tracepoint, which has no return and is added by -e",
	[KT_SKIP_DATA]		= "it is data, not a function",
	[KT_SKIP_INIT]		= "it is init code, which was freed once it had run",
	[KT_SKIP_NO_HOOK]	= "ftrace has no hook in it (notrace, noinstr or assembly)",
	[KT_SKIP_PLACEHOLDER]	= "it is a placeholder, padding or a cold part, not a function",
	[KT_SKIP_OWN]		= "it is part of ktracer itself",
	[KT_SKIP_PROSE]		= "it reads as a word of a sentence; give it a line of its own",
	[KT_SKIP_NOT_LISTED]	= "it is not in the function list",
};

static const char *refusal_text(u32 state)
{
	switch (state) {
	case KT_POINT_NOT_LISTED:
		return reasons[KT_SKIP_NOT_LISTED];
	case KT_POINT_NO_HOOK:
		return reasons[KT_SKIP_NO_HOOK];
	case KT_POINT_INIT_TEXT:
		return reasons[KT_SKIP_INIT];
	case KT_POINT_OWN_TEXT:
		return reasons[KT_SKIP_OWN];
	case KT_POINT_NO_KPROBES:
		return "it needs a kprobe, and this kernel was built without CONFIG_KPROBES";
	case KT_POINT_MID_INSTRUCTION:
		return "that is not the start of an instruction that can be probed";
	case KT_POINT_BLACKLISTED:
		return "kprobes refuses it: the function is blacklisted, or the instruction unsafe";
	case KT_POINT_OUTSIDE:
		return reasons[KT_SKIP_OFFSET];
	case KT_POINT_NO_RETURN:
		return "it has no ftrace hook, so its returns cannot be traced safely";
	case KT_POINT_NO_TRACEPOINT:
		return "the kernel keeps the tracepoints of a module with such a taint to itself";
	case KT_POINT_NO_STUB:
		return "under kCFI a tracepoint needs a stub with an ftrace hook, and this has none";
	case KT_POINT_NOT_ENTRY:
		return reasons[KT_SKIP_NOT_ENTRY];
	default:
		return "the module refused it, for a reason that this program does not know";
	}
}

static bool is_placeholder(const char *name)
{
	static const char * const prefixes[] = {
		"__ftrace_invalid_address___", "__pfx_", "__cfi_", "$",
	};

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (!strncmp(name, prefixes[i], strlen(prefixes[i])))
			return true;
	return false;
}

enum kt_skip_reason kt_skip_reason_unfound(const struct kt_selector *selector,
					   const struct kt_entry *entry)
{
	if (entry->kind == KT_ENTRY_INVALID)
		return KT_SKIP_SYNTAX;
	if (selector->nr_namesakes)
		return KT_SKIP_ORDINAL;
	if (entry->name && is_placeholder(entry->name))
		return KT_SKIP_PLACEHOLDER;
	kt_vec_each(image, &selector->symtab->images)
		if (kt_entry_covers(entry, *image))
			return KT_SKIP_UNKNOWN;
	return entry->module ? KT_SKIP_NO_MODULE : KT_SKIP_UNKNOWN;
}

static char *suggest_function(struct kt_explainer *explainer, const char *name)
{
	if (explainer->nr_searches++ >= MAX_SEARCHES)
		return kt_strdup("");
	return kt_suggest_function(&explainer->suggester, kt_selector_trigrams(explainer->selector),
				   explainer->usable, name);
}

static char *explain_module(const struct kt_symtab *symtab, const char *module)
{
	struct kt_near modules = {};
	char *hint, *why;

	kt_vec_each(image, &symtab->images)
		if (!(*image)->unload_time)
			kt_near_add(&modules, (*image)->name);
	hint = kt_near_suggest(&modules, module);
	why = kt_format("no module '%.*s' is loaded%s", MAX_QUOTED, module, hint);
	free(hint);
	kt_near_free(&modules);
	return why;
}

static char *explain_unknown(struct kt_explainer *explainer, const struct kt_entry *entry)
{
	struct kt_symtab *symtab = explainer->selector->symtab;
	const struct kt_symbol *sym;
	char *hint, *why;

	if (entry->kind == KT_ENTRY_ADDRESS)
		return kt_strdup("no function is at that address (addresses change at each boot)");
	if (entry->kind == KT_ENTRY_GLOB)
		return kt_strdup("no function matches");
	kt_symtab_each_stem(sym, symtab, entry->name)
		if (entry->module && kt_symbol_is_function(sym) && !sym->image->unload_time &&
		    !strcmp(sym->name, entry->name))
			return kt_format("no such function in %s; did you mean %s:%s?",
					 entry->module, sym->image->name, sym->name);
	hint = suggest_function(explainer, entry->name);
	why = kt_format("no such function%s", *hint ? hint :
			" (inlined, or in a module that is not loaded?)");
	free(hint);
	return why;
}

static char *explain(struct kt_explainer *explainer, const struct kt_entry *entry,
		     enum kt_skip_reason reason)
{
	const struct kt_selector *selector = explainer->selector;

	switch (reason) {
	case KT_SKIP_SYNTAX:
		return kt_strdup(entry->problem);
	case KT_SKIP_UNKNOWN:
		return explain_unknown(explainer, entry);
	case KT_SKIP_NO_MODULE:
		return explain_module(selector->symtab, entry->module);
	case KT_SKIP_NO_TRACEPOINT:
		if (explainer->nr_searches++ >= MAX_SEARCHES / 100)
			return kt_strdup("no such tracepoint");
		return kt_explain_no_tracepoint(explainer->selector, entry);
	case KT_SKIP_ORDINAL:
		return kt_format("only %zu function%s that name", selector->nr_namesakes,
				 selector->nr_namesakes == 1 ? " bears" : "s bear");
	default:
		if (entry->kind != KT_ENTRY_GLOB || reason == KT_SKIP_OWN ||
		    reason == KT_SKIP_PROSE || reason == KT_SKIP_TRACEPOINT)
			return kt_strdup(reasons[reason]);
		return kt_strdup(reason == KT_SKIP_NOT_LISTED ? "no listed function matches" :
				 "none of the functions that match can be traced");
	}
}

/* How much of @text a message quotes. It never ends within a character. */
static int quoted_bytes(const char *text)
{
	int bytes = strnlen(text, MAX_QUOTED);

	while (bytes && (text[bytes] & 0xc0) == 0x80)
		bytes--;
	return bytes;
}

static char *describe(const struct kt_entry *entry, const char *text, const char *more,
		      const char *why)
{
	char *place = entry->source ? kt_format("%s:%u: ", entry->source, entry->line) : NULL;
	int bytes = quoted_bytes(text);
	char *message = kt_format("%sskipped '%.*s%s'%s: %s", place ?: "", bytes, text,
				  text[bytes] ? "..." : "", more, why);

	free(place);
	return message;
}

struct kt_skip kt_skip_explain_lines(const struct kt_entry *first, size_t count)
{
	const char *text = first->line_text + strspn(first->line_text, " \t");
	char *more = kt_format(" and %zu more line%s", count - 1, count == 2 ? "" : "s");
	struct kt_skip skip = {
		first, KT_SKIP_LINES,
		describe(first, text, count > 1 ? more : "",
			 "no function stands there as an entry, a frame or a call"),
	};

	free(more);
	return skip;
}

struct kt_skip kt_skip_explain(struct kt_explainer *explainer, const struct kt_entry *entry,
			       enum kt_skip_reason reason)
{
	char *why = explain(explainer, entry, reason);
	struct kt_skip skip = { entry, reason, describe(entry, entry->text, "", why) };

	free(why);
	return skip;
}

void kt_skip_reword(struct kt_skip *skip, const char *why)
{
	free(skip->message);
	skip->message = describe(skip->entry, skip->entry->text, "", why);
}

void kt_resolved_warn(const struct kt_resolved *resolved)
{
	kt_vec_each(skip, &resolved->skips)
		kt_warn("%s", skip->message);
}

static bool was_refused(const struct kt_point *point)
{
	return point->state >= KT_POINT_NOT_LISTED;
}

/* A glob often matches functions that ftrace refuses. A refused kprobe is worth a message. */
static bool is_routine(const struct kt_point *point, const struct kt_entry *entry)
{
	return entry->kind == KT_ENTRY_GLOB && point->state < KT_POINT_NO_KPROBES;
}

size_t kt_resolved_warn_refused(const struct kt_resolved *resolved, struct kt_symtab *symtab)
{
	struct kt_map gave_points = {};
	size_t first = 0, count = 0;

	while (first < resolved->points.n && !was_refused(&resolved->points.at[first]))
		first++;
	for (size_t i = 0; first < resolved->points.n && i < resolved->points.n; i++)
		if (!was_refused(&resolved->points.at[i]))
			kt_map_add(&gave_points, (size_t)resolved->from.at[i], 0);

	for (size_t i = first; i < resolved->points.n; i++) {
		const struct kt_point *point = &resolved->points.at[i];
		const struct kt_entry *entry = resolved->from.at[i];
		char name[KT_SPELLING_MAX], *message;

		if (!was_refused(point) || entry->optional ||
		    (is_routine(point, entry) &&
		     kt_map_find(&gave_points, (size_t)entry, 0) != KT_MAP_NONE))
			continue;
		message = describe(entry, kt_point_spelling(symtab, point, name), "",
				   refusal_text(point->state));
		kt_warn("%s", message);
		free(message);
		count++;
	}
	kt_map_free(&gave_points);
	return count;
}
