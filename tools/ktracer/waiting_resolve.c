// SPDX-License-Identifier: GPL-2.0-only
/*
 * Decides which entries wait. The module would take any name, so the mistakes are caught here,
 * from what is installed.
 */
#include <unistd.h>

#include "lib/base/near.h"
#include "lib/list/skip.h"
#include "lib/live/installed.h"
#include "lib/sym/module_file.h"
#include "point_update.h"

/* What has been read so far. A saved list has the entries of one module together. */
struct finder {
	struct kt_dict installed;
	bool listed;
	char *module;			/* whose @functions these are */
	struct kt_dict functions;	/* empty if they are not known */
};

static void finder_free(struct finder *finder)
{
	kt_dict_free(&finder->installed);
	kt_dict_free(&finder->functions);
	free(finder->module);
}

static bool any_matches(const struct kt_dict *names, const char *pattern)
{
	if (kt_dict_find(names, pattern, strlen(pattern)) != KT_MAP_NONE)
		return true;
	kt_vec_each(name, &names->keys)
		if (kt_pattern_matches(pattern, name->data))
			return true;
	return false;
}

static char *suggest(const struct kt_dict *names, const char *name)
{
	struct kt_near near = {};
	char *hint;

	kt_vec_each(key, &names->keys)
		kt_near_add(&near, key->data);
	hint = kt_near_suggest(&near, name);
	kt_near_free(&near);
	return hint;
}

/* A module that is being developed need not be installed: an entry may give its file. */
static char *file_named_by(const struct kt_entry *entry)
{
	char *path = kt_format("%.*s", (int)strcspn(entry->text, ":"), entry->text);

	if (strstr(path, ".ko") && !access(path, R_OK))
		return path;
	free(path);
	return NULL;
}

static bool exists(struct finder *finder, const struct kt_entry *entry)
{
	char *file = file_named_by(entry);
	bool found = file;

	free(file);
	if (!found && !finder->listed) {
		finder->listed = true;
		if (kt_installed_names(&finder->installed))
			kt_warn("cannot tell which modules are installed: %s", kt_error());
	}
	return found || any_matches(&finder->installed, entry->module);
}

/* The functions of the entry's module, or NULL if its file does not tell. */
static const struct kt_dict *functions_of(struct finder *finder, const struct kt_entry *entry)
{
	if (kt_is_glob(entry->module) || !strcmp(entry->name, "*"))
		return NULL;
	if (!finder->module || strcmp(finder->module, entry->module)) {
		char *path = file_named_by(entry) ?: kt_installed_path(entry->module);

		free(finder->module);
		finder->module = kt_strdup(entry->module);
		kt_dict_free(&finder->functions);
		finder->functions = (struct kt_dict){};
		if (path && kt_module_file_functions(path, &finder->functions))
			kt_warn("cannot check the names for %s: %s", entry->module, kt_error());
		free(path);
	}
	return finder->functions.keys.n ? &finder->functions : NULL;
}

/* Returns false, with a new message in @skip, if the module's file lacks the function. */
static bool check_function(struct finder *finder, struct kt_skip *skip)
{
	const struct kt_entry *entry = skip->entry;
	const struct kt_dict *functions = functions_of(finder, entry);
	char *hint, *why;

	if (!functions || any_matches(functions, entry->name))
		return true;
	hint = suggest(functions, entry->name);
	why = kt_format("module %s is not loaded, and its file has no such function%s", entry->module,
			hint);
	kt_skip_reword(skip, why);
	free(why);
	free(hint);
	return false;
}

static void explain_missing(const struct finder *finder, struct kt_skip *skip)
{
	char *hint = suggest(&finder->installed, skip->entry->module);
	char *why = kt_format("no module '%.*s' is loaded or installed%s", KT_NAME_LEN,
			      skip->entry->module, *hint ? hint : "; to wait for it, give its .ko file");

	/* A loaded module that is not installed may be the nearer one. */
	if (!strstr(skip->message, "; did you mean "))
		kt_skip_reword(skip, why);
	free(why);
	free(hint);
}

static bool is_loaded(const struct line *line, const struct kt_entry *entry)
{
	kt_vec_each(image, &line->trace.symtab.images)
		if (kt_entry_covers(entry, *image))
			return true;
	return false;
}

static bool can_wait_for_first_load(struct finder *finder, struct kt_skip *skip)
{
	if (!exists(finder, skip->entry)) {
		if (skip->reason == KT_SKIP_NO_MODULE)
			explain_missing(finder, skip);
		return false;
	}
	if (skip->entry->probe)
		kt_skip_reword(skip, "a probe needs the types of its module, so load that first");
	return !skip->entry->probe && check_function(finder, skip);
}

/* An entry that gave no point can wait if its module is missing, or its init text has gone. */
static bool can_wait(const struct line *line, struct finder *finder, struct kt_skip *skip)
{
	const struct kt_entry *entry = skip->entry;
	const struct kt_dict *functions;

	if (entry->offset && entry->flags & KT_POINTF_RETURNS)
		return false;
	/* A module may have the name of a system of the core kernel's tracepoints, as bridge has. */
	if (skip->reason == KT_SKIP_NO_MODULE ||
	    (skip->reason == KT_SKIP_TRACEPOINT && !is_loaded(line, entry)))
		return can_wait_for_first_load(finder, skip);
	if (entry->probe || skip->reason != KT_SKIP_UNKNOWN)
		return !entry->probe && skip->reason == KT_SKIP_INIT;
	functions = functions_of(finder, entry);
	return functions && any_matches(functions, entry->name);
}

static bool names_module(const struct kt_entry *entry)
{
	return entry->module && !entry->exclude && !entry->optional &&
	       !(entry->flags & KT_POINTF_EVENT) &&
	       (entry->kind == KT_ENTRY_NAME || entry->kind == KT_ENTRY_GLOB) &&
	       strcmp(entry->module, KT_CORE_NAME) && strncmp(entry->module, "ktracer", 7);
}

/* Drops the skips whose messages have been freed. */
static void drop_used_skips(struct kt_resolved *resolved)
{
	size_t count = 0;

	kt_vec_each(skip, &resolved->skips)
		if (skip->message)
			resolved->skips.at[count++] = *skip;
	resolved->skips.n = count;
}

static void use_skip(struct kt_skip *skip)
{
	free(skip->message);
	skip->message = NULL;
}

/* A glob that gave points waits too, as the next load brings init text and perhaps new functions. */
static void add_globs(const struct line *line, struct point_update *update,
		      const struct kt_resolved *resolved)
{
	const struct kt_entry *entries = update->list.entries.at;
	bool *useless = kt_zalloc(update->list.entries.n, sizeof(*useless));

	kt_vec_each(skip, &resolved->skips)
		useless[skip->entry - entries] = true;
	kt_vec_each(entry, &resolved->ignored)
		useless[*entry - entries] = true;
	kt_vec_each(entry, &update->list.entries)
		if (names_module(entry) && !useless[entry - entries] && !entry->probe &&
		    (entry->kind == KT_ENTRY_GLOB || kt_is_glob(entry->module)) && is_loaded(line, entry))
			kt_waiting_add(&update->waiting, entry, entry->module);
	free(useless);
}

/* With an empty list a root brings every function, and that includes its module's. */
static void add_modules_of_roots(struct point_update *update)
{
	static const struct kt_entry every = { .kind = KT_ENTRY_GLOB, .name = "*" };
	char module[KT_NAME_LEN];

	for (size_t i = 0, count = update->waiting.n; update->filled && i < count; i++) {
		strcpy(module, update->waiting.at[i].module);
		kt_waiting_add(&update->waiting, &every, module);
	}
}

int waiting_resolve_addition(struct line *line, struct point_update *update,
			     struct kt_resolved *resolved, int err)
{
	const struct kt_entry *first = NULL;
	struct finder finder = {};
	size_t count = 0;

	if ((err && err != -ENOENT) ||
	    (!kernel_absent(line) && !(line->dev.info.features & KT_FEAT_WAITING)))
		return err;
	if (!err)
		add_globs(line, update, resolved);
	kt_vec_each(skip, &resolved->skips) {
		const struct kt_entry *entry = skip->entry;

		if (!names_module(entry) || !can_wait(line, &finder, skip) ||
		    !kt_waiting_add(&update->waiting, entry, entry->module))
			continue;
		first = first ?: entry;
		count++;
		use_skip(skip);
	}
	drop_used_skips(resolved);
	finder_free(&finder);
	add_modules_of_roots(update);
	kt_waiting_add_exclusions(&update->waiting, &update->list);

	if (count == 1)
		kt_warn("'%s' waits for its module to be loaded", first->text);
	else if (count)
		kt_warn("'%s' and %zu more wait for their modules to be loaded", first->text, count - 1);
	return count ? 0 : err;
}

/* Keeps a glob that stays from giving what @entry stands for. Returns whether one would have. */
static bool exclude(const struct kt_waiting_list *before, struct point_update *update,
		    struct kt_entry entry, const char *module)
{
	entry.exclude = true;
	return !entry.offset && kt_waiting_still_gives(before, &update->list, module, entry.name) &&
	       kt_waiting_add(&update->waiting, &entry, module);
}

static bool removes_any(const struct kt_entry *entry, const struct kt_waiting_list *list)
{
	kt_vec_each(waiting, list)
		if (kt_entry_removes(entry, waiting))
			return true;
	return false;
}

/* The module itself sees to it that a point which is removed stays away. */
int waiting_resolve_removal(const struct kt_waiting_list *before, struct point_update *update,
			    struct kt_resolved *resolved, int err)
{
	struct finder finder = {};
	bool any = false;

	if (err && err != -ENOENT)
		return err;
	kt_vec_each(waiting, before) {
		struct kt_entry entry = {
			.name = waiting->function, .ordinal = waiting->ordinal, .offset = waiting->offset,
		};

		if (!kt_list_removes(&update->list, waiting))
			continue;
		*kt_vec_push(&update->unwaited) = *waiting;
		if (!kt_is_glob(waiting->function))
			exclude(before, update, entry, waiting->module);
	}
	kt_vec_each(skip, &resolved->skips) {
		const struct kt_entry *entry = skip->entry;
		bool used = removes_any(entry, before);

		if (skip->reason == KT_SKIP_NO_MODULE && names_module(entry) &&
		    kt_waiting_still_gives(before, &update->list, entry->module, entry->name) &&
		    (used || check_function(&finder, skip)))
			used |= exclude(before, update, *entry, entry->module);
		if (used)
			use_skip(skip);
		any |= used;
	}
	drop_used_skips(resolved);
	finder_free(&finder);
	return any ? 0 : err;
}
