// SPDX-License-Identifier: GPL-2.0-only
#include "lib/list/waiting.h"

#include <fnmatch.h>
#include <stdio.h>

#include "lib/base/map.h"
#include "lib/sym/names.h"

/* The kernel's globs know only ! for the complement of a set. */
static void copy_pattern(char *to, const char *pattern)
{
	strcpy(to, pattern);
	while ((to = strstr(to, "[^")))
		to[1] = '!';
}

struct kt_waiting *kt_waiting_add(struct kt_waiting_list *list, const struct kt_entry *entry,
				  const char *module)
{
	struct kt_waiting *waiting;

	if ((entry->kind != KT_ENTRY_NAME && entry->kind != KT_ENTRY_GLOB) ||
	    strlen(module) >= sizeof(waiting->module) ||
	    strlen(entry->name) >= sizeof(waiting->function))
		return NULL;
	waiting = kt_vec_push(list);
	copy_pattern(waiting->module, module);
	copy_pattern(waiting->function, entry->name);
	waiting->ordinal = entry->ordinal;
	if (entry->exclude) {
		waiting->flags = KT_WAITF_EXCLUDE;
		return waiting;
	}
	waiting->offset = entry->offset;
	waiting->point_flags = entry->flags;
	waiting->slow_ns = entry->slow_ns;
	/* As in a loaded module, a function that is named gets a kprobe if it has no hook. */
	if (entry->kind == KT_ENTRY_NAME && !entry->offset && !entry->symbol_line)
		waiting->point_flags |= KT_POINTF_KPROBE;
	return waiting;
}

static bool takes_in(const char *pattern, const char *other)
{
	return !pattern || !strcmp(pattern, other) || !fnmatch(pattern, other, 0);
}

void kt_waiting_add_exclusions(struct kt_waiting_list *list, const struct kt_list *source)
{
	struct kt_dict modules = {};

	kt_vec_each(waiting, list)
		kt_dict_add(&modules, waiting->module, strlen(waiting->module));
	kt_vec_each(entry, &source->entries) {
		if (!entry->exclude || entry->offset)
			continue;
		kt_vec_each(module, &modules.keys) {
			if (takes_in(entry->module, module->data))
				kt_waiting_add(list, entry, module->data);
			else if (kt_is_glob(module->data))
				kt_waiting_add(list, entry, entry->module);
		}
	}
	kt_dict_free(&modules);
}

bool kt_waiting_any(const struct kt_waiting_list *list, u32 flags)
{
	kt_vec_each(waiting, list)
		if (waiting->point_flags & flags)
			return true;
	return false;
}

bool kt_pattern_matches(const char *pattern, const char *name)
{
	const char *dot = strchrnul(name, '.');
	char stem[KT_FUNCTION_LEN];

	if (takes_in(pattern, name))
		return true;
	snprintf(stem, sizeof(stem), "%.*s", (int)(dot - name), name);
	return kt_is_clone_suffix(dot) && takes_in(pattern, stem);
}

const char *kt_waiting_name(const struct kt_waiting *waiting)
{
	return waiting->function +
	       (waiting->point_flags & KT_POINTF_EVENT ? strlen(KT_ITERATOR_PREFIX) : 0);
}

bool kt_entry_removes(const struct kt_entry *entry, const struct kt_waiting *waiting)
{
	return (entry->kind == KT_ENTRY_NAME || entry->kind == KT_ENTRY_GLOB) &&
	       !kt_waiting_excludes(waiting) && takes_in(entry->module, waiting->module) &&
	       kt_pattern_matches(entry->name, kt_waiting_name(waiting)) &&
	       !(entry->flags & ~waiting->point_flags & KT_POINTF_EVENT) &&
	       (!entry->ordinal || entry->ordinal == waiting->ordinal) &&
	       (!entry->offset || entry->offset == waiting->offset);
}

bool kt_list_removes(const struct kt_list *list, const struct kt_waiting *waiting)
{
	bool removes = false;

	kt_vec_each(entry, &list->entries) {
		if (!kt_entry_removes(entry, waiting))
			continue;
		if (entry->exclude)
			return false;
		removes = true;
	}
	return removes;
}

bool kt_waiting_still_gives(const struct kt_waiting_list *list, const struct kt_list *removal,
			    const char *module, const char *function)
{
	kt_vec_each(waiting, list)
		if (!kt_waiting_excludes(waiting) &&
		    (kt_is_glob(waiting->function) || kt_is_glob(waiting->module)) &&
		    takes_in(waiting->module, module) &&
		    (kt_is_glob(function) || kt_pattern_matches(waiting->function, function)) &&
		    !kt_list_removes(removal, waiting))
			return true;
	return false;
}

const char *kt_waiting_spelling(const struct kt_waiting *waiting, char buf[KT_SPELLING_MAX])
{
	struct kt_point point = { .flags = waiting->point_flags, .slow_ns = waiting->slow_ns };
	int bytes = sprintf(buf, "%s%s:%s", kt_waiting_excludes(waiting) ? "!" : "", waiting->module,
			    kt_waiting_name(waiting));

	if (waiting->ordinal)
		bytes += sprintf(buf + bytes, "@%u", waiting->ordinal);
	if (waiting->point_flags & KT_POINTF_EVENT)
		bytes += sprintf(buf + bytes, "%%event");
	else if (waiting->offset)
		bytes += sprintf(buf + bytes, "+0x%x", waiting->offset);
	kt_point_spell_endings(&point, buf + bytes);
	return buf;
}
