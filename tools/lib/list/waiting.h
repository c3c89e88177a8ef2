/* SPDX-License-Identifier: GPL-2.0-only */
/* Entries that wait for their modules, in the form in which ktracer.ko keeps them. */
#ifndef KT_LIST_WAITING_H
#define KT_LIST_WAITING_H

#include "lib/list/list.h"

/* Zero it to start, and free ->at to end. */
struct kt_waiting_list {
	struct kt_waiting *at;
	size_t n, cap;
};

static inline bool kt_is_glob(const char *pattern)
{
	return strpbrk(pattern, "*?[");
}

static inline bool kt_waiting_excludes(const struct kt_waiting *waiting)
{
	return waiting->flags & KT_WAITF_EXCLUDE;
}

/* Appends @entry, as an entry for @module. Returns NULL if it has no name, or too long a one. */
struct kt_waiting *kt_waiting_add(struct kt_waiting_list *list, const struct kt_entry *entry,
				  const char *module);
/* Appends the ! entries of @source, for the modules that @list waits for. */
void kt_waiting_add_exclusions(struct kt_waiting_list *list, const struct kt_list *source);
/* Whether any entry has one of the KT_POINTF_* in @flags. */
bool kt_waiting_any(const struct kt_waiting_list *list, u32 flags);

/* Whether @pattern, which is a name or a glob, stands for the function @name or its original. */
bool kt_pattern_matches(const char *pattern, const char *name);
/* Whether the entry of -r, or any in a list of them, takes in all that @waiting stands for. */
bool kt_entry_removes(const struct kt_entry *entry, const struct kt_waiting *waiting);
bool kt_list_removes(const struct kt_list *list, const struct kt_waiting *waiting);
/* Whether a glob in @list that @removal leaves there would give @function of @module. */
bool kt_waiting_still_gives(const struct kt_waiting_list *list, const struct kt_list *removal,
			    const char *module, const char *function);

/* Its name or glob; for a tracepoint, the name of that. */
const char *kt_waiting_name(const struct kt_waiting *waiting);
/* Writes the entry as a function list has it. Returns @buf. */
const char *kt_waiting_spelling(const struct kt_waiting *waiting, char buf[KT_SPELLING_MAX]);

#endif
