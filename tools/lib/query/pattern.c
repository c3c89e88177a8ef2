// SPDX-License-Identifier: GPL-2.0-only
/* glibc copies an operand once for each repetition, and what follows an anchor once for each. */
#include "lib/query/pattern.h"

#include <ctype.h>

#include "lib/base/util.h"

#define MAX_DEPTH	16
#define MAX_GROWTH	500	/* atoms, beyond those written */
#define MAX_ANCHORS	6	/* in one alternative */

/* A part of the pattern, with its repetitions written out. */
struct part {
	u64 atoms, anchors;
	bool may_be_empty;
};

struct scanner {
	const char *at, *fault;
	u64 limit;
};

static struct part scan_alternatives(struct scanner *scan, int depth);

static void skip_bracket(struct scanner *scan)
{
	const char *at = scan->at + (*scan->at == '^');

	for (at += *at == ']'; *at && *at != ']'; at++) {
		const char close[] = { at[1], ']', '\0' }, *end;

		end = *at == '[' && at[1] && strchr(":.=", at[1]) ? strstr(at + 2, close) : NULL;
		at = end ? end + 1 : at;
	}
	scan->at = at + !!*at;
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_DEPTH. */
static struct part scan_atom(struct scanner *scan, int depth)
{
	const struct part anchor = { 1, 1, true };
	char c = *scan->at++;

	if (c == '(') {
		struct part group = scan_alternatives(scan, depth + 1);

		scan->at += *scan->at == ')';
		group.atoms++;
		return group;
	}
	if (c == '[')
		skip_bracket(scan);
	if (c == '\\' && *scan->at) {
		c = *scan->at++;
		if (isdigit((u8)c))
			scan->fault = "back-references are not supported";
		return strchr("bB<>`'", c) ? anchor : (struct part){ .atoms = 1 };
	}
	return c == '^' || c == '$' ? anchor : (struct part){ .atoms = 1 };
}

static bool at_repetition(const struct scanner *scan)
{
	return *scan->at && strchr("*+?{", *scan->at);
}

static void scan_repetition(struct scanner *scan, struct part *part)
{
	char c = *scan->at++, *end;
	u64 least = c == '+', copies = 1 + least;

	if (c == '{') {
		least = strtoul(scan->at, &end, 10);
		copies = *end == ',' ? strtoul(end + 1, &end, 10) : 0;
		copies = KT_MIN(KT_MAX(copies, least), scan->limit) + 1;
		scan->at = end + (*end == '}');
	}
	if (at_repetition(scan))
		scan->fault = "one repetition follows another";
	else if (part->may_be_empty && c != '?')
		scan->fault = "it repeats something that can match nothing";
	part->atoms *= copies;
	part->anchors *= copies;
	part->may_be_empty |= !least;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static struct part scan_alternatives(struct scanner *scan, int depth)
{
	struct part all = {}, branch = { .may_be_empty = true };

	if (depth > MAX_DEPTH)
		scan->fault = "its groups nest too deeply";
	while (!scan->fault) {
		bool ended = !*scan->at || (*scan->at == ')' && depth);
		struct part part;

		if (ended || *scan->at == '|') {
			all.anchors = KT_MAX(all.anchors, branch.anchors);
			all.may_be_empty |= branch.may_be_empty;
			if (ended)
				break;
			branch = (struct part){ .may_be_empty = true };
			scan->at++;
			continue;
		}
		part = scan_atom(scan, depth);
		if (at_repetition(scan))
			scan_repetition(scan, &part);
		all.atoms += part.atoms;
		branch.anchors += part.anchors;
		branch.may_be_empty &= part.may_be_empty;
		if (all.atoms > scan->limit)
			scan->fault = "its repetitions add up to too many";
		if (branch.anchors > MAX_ANCHORS)
			scan->fault = "it has too many anchors";
	}
	return all;
}

const char *kt_pattern_fault(const char *regex)
{
	struct scanner scan = { .at = regex, .limit = strlen(regex) + MAX_GROWTH };

	scan_alternatives(&scan, 0);
	return scan.fault;
}
