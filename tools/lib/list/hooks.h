/* SPDX-License-Identifier: GPL-2.0-only */
/* Which functions ftrace can hook. */
#ifndef KT_LIST_HOOKS_H
#define KT_LIST_HOOKS_H

#include "lib/base/map.h"
#include "lib/list/list.h"

struct kt_hooks {
	char *text;		/* The contents of available_filter_functions. */
	bool given;		/* The caller gave @text, so tracefs is never read. */
	bool joined;
	u64 version;		/* The version of the symbols that it was joined with. */
	struct kt_map addresses;	/* Has the key (address, 0) for each function. */
};

/* Brings resolver->hooks up to date with the symbols. */
int kt_hooks_update(struct kt_resolver *resolver);

/* Reads a whole file of tracefs, which need not be mounted. */
int kt_tracefs_read(const char *name, char **data, size_t *bytes);

#endif
