// SPDX-License-Identifier: GPL-2.0-only
#include "lib/base/near.h"

#include <ctype.h>

#define MAX_SUGGESTIONS	3
/* Distances. A missing prefix ranks between one edit and two. */
#define PER_EDIT	1000
#define FAR		(PER_EDIT * (KT_NEAR_MAX_EDITS + 1))

struct suggestion {
	const struct kt_near_name *name;
	size_t distance;
};

/* A clone is offered by its stem. @letters has a bit for each that occurs, whatever its case. */
static struct kt_near_name describe(const char *name)
{
	struct kt_near_name it = { .name = name };

	for (; name[it.bytes] && name[it.bytes] != '.'; it.bytes++)
		it.letters |= 1ULL << ((name[it.bytes] | 0x20) & 63);
	return it;
}

void kt_near_add(struct kt_near *near, const char *name)
{
	*kt_vec_push(&near->names) = describe(name);
}

void kt_near_free(struct kt_near *near)
{
	free(near->names.at);
	*near = (struct kt_near){};
}

static bool same(char a, char b)
{
	return tolower((u8)a) == tolower((u8)b);
}

/* Whether @edits insertions, deletions, changes and swaps can turn @a into @b. */
static bool within(const char *a, size_t a_bytes, const char *b, size_t b_bytes, size_t edits)
{
	for (; a_bytes && b_bytes && same(*a, *b); a++, b++, a_bytes--)
		b_bytes--;
	if (!a_bytes || !b_bytes)
		return a_bytes + b_bytes <= edits;
	if (!edits--)
		return false;
	if (a_bytes > 1 && b_bytes > 1 && same(a[0], b[1]) && same(a[1], b[0]) &&
	    within(a + 2, a_bytes - 2, b + 2, b_bytes - 2, edits))
		return true;
	return within(a + 1, a_bytes - 1, b + 1, b_bytes - 1, edits) ||
	       within(a + 1, a_bytes - 1, b, b_bytes, edits) ||
	       within(a, a_bytes, b + 1, b_bytes - 1, edits);
}

static bool few_bits(u64 bits)
{
	for (int i = 0; i < KT_NEAR_MAX_EDITS; i++)
		bits &= bits - 1;
	return !bits;
}

static size_t distance(const struct kt_near_name *typed, const struct kt_near_name *name)
{
	size_t extra = name->bytes - typed->bytes;
	size_t max_edits = typed->bytes > 5 ? KT_NEAR_MAX_EDITS : 1;
	u64 missing = typed->letters & ~name->letters;

	if (!few_bits(missing))
		return FAR;
	if (extra + KT_NEAR_MAX_EDITS <= 2 * KT_NEAR_MAX_EDITS &&
	    few_bits(name->letters & ~typed->letters))
		for (size_t edits = 0; edits <= max_edits; edits++)
			if (within(typed->name, typed->bytes, name->name, name->bytes, edits))
				return edits * PER_EDIT;
	/* sys_read for __x64_sys_read. */
	if (!missing && name->bytes > typed->bytes && name->name[extra - 1] == '_' &&
	    !strncasecmp(name->name + extra, typed->name, typed->bytes))
		return PER_EDIT + extra;
	return FAR;
}

static void offer(struct suggestion *best, size_t *count, struct suggestion new)
{
	size_t at = *count;

	for (size_t i = 0; i < *count; i++)
		if (best[i].name->bytes == new.name->bytes &&
		    !memcmp(best[i].name->name, new.name->name, new.name->bytes))
			return;
	for (; at && best[at - 1].distance > new.distance; at--)
		best[at] = best[at - 1];
	best[at] = new;
	*count = KT_MIN(*count + 1, MAX_SUGGESTIONS);
}

char *kt_near_suggest(const struct kt_near *near, const char *name)
{
	struct suggestion best[MAX_SUGGESTIONS + 1];
	struct kt_near_name typed = describe(name);
	char *text = kt_strdup("");
	size_t count = 0;

	kt_vec_each(each, &near->names) {
		struct suggestion new = { each, distance(&typed, each) };

		if (new.distance < FAR)
			offer(best, &count, new);
	}
	for (size_t i = 0; i < count; i++) {
		bool last = i == count - 1;
		const char *joint = last ? " or " : ", ";
		char *longer = kt_format("%s%s%.*s%s", text, i ? joint : "; did you mean ",
					 (int)best[i].name->bytes, best[i].name->name,
					 last ? "?" : "");

		free(text);
		text = longer;
	}
	return text;
}
