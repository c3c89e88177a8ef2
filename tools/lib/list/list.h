/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns function lists into points, and points back into text. See ktracer-list(5). */
#ifndef KT_LIST_LIST_H
#define KT_LIST_LIST_H

#include <ktracer_probe.h>

#include "lib/list/entry.h"
#include "lib/sym/symtab.h"

#define KT_LIST_MAX_BYTES	(16 << 20)

/* ---- Parsing, which needs no kernel ---- */

/* Zero it to start. Each kt_list_add_*() appends. */
struct kt_list {
	KT_VEC(struct kt_entry) entries;
	KT_VEC(char *) strings;
};

void kt_list_free(struct kt_list *list);

/* A @path of "-" means the standard input. */
int kt_list_add_file(struct kt_list *list, const char *path);
/* Reads untrusted text from the file called @source or, if that is NULL, from an argument. */
int kt_list_add_buffer(struct kt_list *list, const char *source, const void *data, size_t bytes);
/* Reads an option's argument, which may hold several entries. Fails if it holds none. */
int kt_list_add_entry(struct kt_list *list, const char *text);
/* Does the same for an argument of the form "ENTRY>DURATION". */
int kt_list_add_slow(struct kt_list *list, const char *text);
/* These do the same for tracepoints, and for one probe. */
int kt_list_add_events(struct kt_list *list, const char *text);
int kt_list_add_probe(struct kt_list *list, const char *text);
/* Adds every function of the modules that match @glob; "vmlinux" is the core kernel. */
int kt_list_add_module(struct kt_list *list, const char *glob);
/* These add every traceable function, and the light set. */
void kt_list_add_all(struct kt_list *list);
void kt_list_add_light(struct kt_list *list);

/* ---- Resolving ---- */

/* Set @symtab and zero the rest. It can resolve many lists, and caches what it reads. */
struct kt_resolver {
	struct kt_symtab *symtab;
	struct kt_hooks *hooks;
};

void kt_resolver_free(struct kt_resolver *resolver);
/* Takes untrusted text in place of tracefs's available_filter_functions. */
void kt_resolver_set_hooks(struct kt_resolver *resolver, const char *data, size_t bytes);

enum kt_skip_reason {
	KT_SKIP_SYNTAX,
	KT_SKIP_UNKNOWN,	/* no such name, or nothing at that address */
	KT_SKIP_NO_MODULE,
	KT_SKIP_ORDINAL,	/* name@N, but fewer than N functions have the name */
	KT_SKIP_OFFSET,		/* past the function's end */
	KT_SKIP_AMBIGUOUS,	/* name+offset, but several functions have the name */
	KT_SKIP_NOT_ENTRY,	/* name+offset, with returns */
	KT_SKIP_NO_TRACEPOINT,
	KT_SKIP_TRACEPOINT,	/* a tracepoint, where a function is needed */
	KT_SKIP_DATA,
	KT_SKIP_INIT,
	KT_SKIP_NO_HOOK,	/* a function, but ftrace has no site in it */
	KT_SKIP_PLACEHOLDER,	/* __ftrace_invalid_address___N, padding, a .cold part */
	KT_SKIP_OWN,		/* part of ktracer.ko */
	KT_SKIP_PROSE,		/* a function, but written as a word of a sentence */
	KT_SKIP_LINES,		/* one skip for all the lines of a file that gave nothing */
	KT_SKIP_NOT_LISTED,	/* only from kt_list_match() */
};

struct kt_skip {
	const struct kt_entry *entry;
	enum kt_skip_reason reason;
	char *message;		/* such as "FILE:LINE: skipped 'x': why; did you mean y?" */
};

/* Zero it to start. It points into the list, which must not change while this is in use. */
struct kt_resolved {
	KT_VEC(struct kt_point) points;		/* by address and offset, each once */
	KT_VEC(const struct kt_entry *) from;	/* for each point, the entry that gave it */
	KT_VEC(struct kt_skip) skips;		/* in the list's order */
	KT_VEC(const struct kt_entry *) ignored;	/* gave nothing, and have no skip */
};

void kt_resolved_free(struct kt_resolved *resolved);

/*
 * Finds the points that @list asks for. Fails with ENOENT if there are none, and
 * ->skips then says why. Free @resolved whatever the result is.
 */
int kt_list_resolve(struct kt_resolver *resolver, const struct kt_list *list,
		    struct kt_resolved *resolved);
/* Does the same, but picks from those of @points that are listed, and copies them whole. */
int kt_list_match(struct kt_symtab *symtab, const struct kt_list *list,
		  const struct kt_point *points, size_t count, struct kt_resolved *resolved);

#define KT_POINTF_DEPTH_BITS	(0xff * KT_POINTF_DEPTH(0))

/* Does to @point what the module does when a listed point is added again, as @again. */
void kt_point_merge(struct kt_point *point, const struct kt_point *again);

/* Prints each skip with kt_warn(). */
void kt_resolved_warn(const struct kt_resolved *resolved);
/*
 * Once the module has set the points' states, warns of those that it
 * refused, and counts them. Refusals within a glob or a built-in set are not
 * the user's fault, and are passed over unless the entry is left with nothing.
 */
size_t kt_resolved_warn_refused(const struct kt_resolved *resolved, struct kt_symtab *symtab);

/* ---- Spelling ---- */

#define KT_SPELLING_MAX		704

/*
 * Writes the entry that gives exactly @point, also after a reboot:
 * [module:]name[@N][+0xOFFSET], or a 0x address if it has no name, and then
 * its % endings. Returns @buf.
 */
const char *kt_point_spelling(struct kt_symtab *symtab, const struct kt_point *point,
			      char buf[KT_SPELLING_MAX]);
/* The line of a list that gives a point with that spelling and @probe, or none. From malloc(). */
char *kt_point_line(const char *spelling, const struct kt_probe *probe);
/* Writes those endings alone, if there are any. */
void kt_point_spell_endings(const struct kt_point *point, char *buf);

/* ---- Variables ---- */

/* Fills @global from [module:]NAME[@N][+OFFSET][:BYTES], or 0xADDRESS[:BYTES]. */
int kt_global_resolve(struct kt_symtab *symtab, const char *spec, struct kt_global *global);
/* Checks the size in @spec, which can be done before the symbols are read. */
int kt_global_check(const char *spec);

#endif
