// SPDX-License-Identifier: GPL-2.0-only
#include "lib/list/tracepoints.h"

#include <fnmatch.h>

#include "lib/base/near.h"
#include "lib/list/hooks.h"
#include "lib/sym/names.h"

/* Only tracefs knows the systems. It has a line "SYSTEM:NAME" for each event. */
static const char *events(struct kt_selector *selector)
{
	size_t bytes;

	if (!selector->events && kt_tracefs_read("available_events", &selector->events, &bytes))
		selector->events = kt_strdup("");
	return selector->events;
}

static void find_names(struct kt_selector *selector, const char *system, struct kt_dict *names)
{
	char *text = kt_strdup(events(selector)), *rest = text, *line;

	while ((line = strsep(&rest, "\n"))) {
		char *name = strchr(line, ':');

		if (!name)
			continue;
		*name++ = '\0';
		if (!fnmatch(system, line, 0))
			kt_dict_add(names, name, strlen(name));
	}
	free(text);
}

static void select_iterators(struct kt_selector *selector, const char *system, const char *glob)
{
	char *name = kt_format(KT_ITERATOR_PREFIX "%s", glob);
	struct kt_dict in_system = {};
	size_t count = 0;

	kt_select(selector, &(struct kt_entry){
		.kind = strpbrk(glob, "*?[") ? KT_ENTRY_GLOB : KT_ENTRY_NAME, .name = name,
	});
	if (system && selector->found.n)
		find_names(selector, system, &in_system);
	kt_vec_each(sym, &selector->found) {
		const char *own = kt_tracepoint_name(*sym);

		if (kt_symbol_is_function(*sym) && own && !strchr(own, '.') &&
		    (!system || kt_dict_find(&in_system, own, strlen(own)) != KT_MAP_NONE))
			selector->found.at[count++] = *sym;
	}
	selector->found.n = count;
	kt_dict_free(&in_system);
	free(name);
}

void kt_select_tracepoints(struct kt_selector *selector, const struct kt_entry *entry)
{
	if ((entry->kind != KT_ENTRY_NAME && entry->kind != KT_ENTRY_GLOB) || entry->offset ||
	    entry->ordinal) {
		selector->found.n = 0;
		return;
	}
	select_iterators(selector, entry->module, entry->name);
	if (!selector->found.n && !entry->module && entry->flags & KT_POINTF_EVENT)
		select_iterators(selector, entry->name, "*");
}

char *kt_explain_no_tracepoint(struct kt_selector *selector, const struct kt_entry *entry)
{
	struct kt_near near = {};
	struct kt_dict names = {};
	char *hint, *why;

	if (entry->kind == KT_ENTRY_ADDRESS || entry->offset || entry->ordinal)
		return kt_strdup("a tracepoint is written as [SYSTEM:]NAME");
	find_names(selector, entry->module ?: "*", &names);
	kt_vec_each(name, &names.keys)
		kt_near_add(&near, name->data);
	hint = kt_near_suggest(&near, entry->name);
	if (!*events(selector) && entry->module)
		why = kt_strdup("tracefs lists no events, so give the name without its system");
	else if (!names.keys.n && entry->module)
		why = kt_strdup("no loaded code has that system; tracefs lists them in available_events");
	else if (kt_dict_find(&names, entry->name, strlen(entry->name)) != KT_MAP_NONE ||
		 (entry->module && !strcmp(entry->module, "syscalls")))
		why = kt_strdup("that event is no tracepoint; for system calls, use raw_syscalls");
	else
		why = kt_format("no such tracepoint%s", hint);
	free(hint);
	kt_near_free(&near);
	kt_dict_free(&names);
	return why;
}
