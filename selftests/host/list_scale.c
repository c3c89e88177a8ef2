// SPDX-License-Identifier: GPL-2.0-only
/*
 * Long lists of globs and typos go through an index. They must give what a plain search of
 * every name gives, and take far less time. The kernel is a fixture with made-up names.
 */
#include <fnmatch.h>
#include <time.h>

#include "kselftest_harness.h"
#include "lib/base/near.h"
#include "lib/toy_kernel.h"

#define NR_FUNCTIONS	20000
#define NR_ENTRIES	2000
/* The plain search is slow, so it checks only one entry in this many. */
#define CHECKED_EVERY	10

FIXTURE(scale) {
	struct toy_kernel kernel;
	char *names[NR_FUNCTIONS];
};

static char *random_name(void)
{
	static const char letters[] = "abcdefghiklmnoprstuvw4_____";
	size_t bytes = 4 + random() % 24;
	char *name = kt_zalloc(bytes + 1, 1);

	name[0] = 'a' + random() % 26;
	for (size_t i = 1; i < bytes; i++)
		name[i] = letters[random() % (sizeof(letters) - 1)];
	return name;
}

FIXTURE_SETUP(scale)
{
	srandom(1);
	for (size_t i = 0; i < NR_FUNCTIONS; i++)
		self->names[i] = random_name();
	toy_boot_with(&self->kernel, (const char * const *)self->names, NR_FUNCTIONS);
	/* This builds the tables that any list needs, which the tests are not to time. */
	toy_resolve(&self->kernel, "vfs_read");
	kt_list_free(&self->kernel.list);
	kt_resolved_free(&self->kernel.resolved);
}

FIXTURE_TEARDOWN(scale)
{
	toy_free(&self->kernel);
	for (size_t i = 0; i < NR_FUNCTIONS; i++)
		free(self->names[i]);
}

static u64 cpu_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

static char *glob_of(const char *name, size_t number)
{
	int bytes = strlen(name);

	switch (number % 7) {
	case 0:
		return kt_format("%.4s*", name);
	case 1:
		return kt_format("*%s", name + bytes - 4);
	case 2:
		return kt_format("*%.4s*", name + bytes / 2 - 2);
	case 3:
		return kt_format("%c*%s", name[0], name + bytes - 2);
	case 4:
		return kt_format("?%.2s[!]xyz]%s", name + 1, name + 4);
	case 5:
		return kt_format("[a-%c]%s", name[0], name + 1);
	default:
		return kt_format("*%c?%.2s*%c", name[0], name + 2, name[bytes - 1]);
	}
}

/* The globs that are checked mark their points with %stop. */
TEST_F(scale, many_globs_match_as_fnmatch_does_in_a_fraction_of_the_time)
{
	struct toy_kernel *toy = &self->kernel;
	u64 indexed_ns, plain_ns = 0;
	bool *wanted = kt_zalloc(NR_FUNCTIONS, sizeof(*wanted));
	size_t nr_wanted = 0, nr_found = 0;

	for (size_t i = 0; i < NR_ENTRIES; i++) {
		char *glob = glob_of(self->names[i], i);
		bool checked = i % CHECKED_EVERY == 0;
		char *entry = kt_format("%s%s", glob, checked ? "%stop" : "");
		u64 start = cpu_ns();

		for (size_t j = 0; checked && j < NR_FUNCTIONS; j++)
			wanted[j] |= !fnmatch(glob, self->names[j], 0);
		plain_ns += (cpu_ns() - start) * (checked ? CHECKED_EVERY : 0);
		ASSERT_EQ(0, kt_list_add_entry(&toy->list, entry));
		free(entry);
		free(glob);
	}
	indexed_ns = cpu_ns();
	ASSERT_EQ(0, kt_list_resolve(&toy->resolver, &toy->list, &toy->resolved));
	indexed_ns = cpu_ns() - indexed_ns;

	kt_vec_each(point, &toy->resolved.points) {
		u64 place = (point->address - TOY_MORE_TEXT) / TOY_MORE_BYTES;

		if (place < NR_FUNCTIONS && point->flags & KT_POINTF_STOP) {
			EXPECT_TRUE(wanted[place]);
			nr_found++;
		}
	}
	for (size_t i = 0; i < NR_FUNCTIONS; i++)
		nr_wanted += wanted[i];
	EXPECT_LE(NR_ENTRIES / CHECKED_EVERY / 2, nr_wanted);
	EXPECT_EQ(nr_wanted, nr_found);
	EXPECT_LT(indexed_ns * 10, plain_ns);
	free(wanted);
}

/* Makes one edit, or two in a long name, or drops the name's first word. */
static char *typo_of(const char *name, size_t number)
{
	char *typo = kt_strdup(name), *word = strchr(typo, '_');

	if (number % 7 == 0 && word && word[1] >= 'a')
		return memmove(typo, word + 1, strlen(word + 1) + 1);
	for (int edits = strlen(name) > 7 ? 2 : 1; edits--;) {
		size_t at = 1 + random() % (strlen(typo) - 2);
		char c = typo[at];

		if (random() % 2) {
			typo[at] = typo[at + 1];
			typo[at + 1] = c;
		} else if (random() % 2) {
			typo[at] = 'Q';
		} else {
			memmove(typo + at, typo + at + 1, strlen(typo + at));
		}
	}
	return typo;
}

TEST_F(scale, many_typos_get_the_near_matches_of_a_full_search_in_a_fraction_of_the_time)
{
	struct toy_kernel *toy = &self->kernel;
	u64 indexed_ns, plain_ns;
	struct kt_near near = {};
	size_t nr_hints = 0;

	for (size_t i = 0; i < NR_FUNCTIONS; i++)
		kt_near_add(&near, self->names[i]);
	for (size_t i = 0; i < NR_ENTRIES; i++) {
		char *typo = typo_of(self->names[i], i);

		ASSERT_EQ(0, kt_list_add_entry(&toy->list, typo));
		free(typo);
	}
	indexed_ns = cpu_ns();
	kt_list_resolve(&toy->resolver, &toy->list, &toy->resolved);
	indexed_ns = cpu_ns() - indexed_ns;

	plain_ns = cpu_ns();
	kt_vec_each(skip, &toy->resolved.skips) {
		char *hint = kt_near_suggest(&near, skip->entry->name);

		/* The shortest typos are also near to the toy kernel's own functions. */
		if (strlen(skip->entry->name) > 4)
			EXPECT_STREQ(hint, strstr(skip->message, "; did you") ?: "");
		nr_hints += !!*hint;
		free(hint);
	}
	plain_ns = cpu_ns() - plain_ns;
	EXPECT_LT(NR_ENTRIES * 9 / 10, nr_hints);
	EXPECT_LT(indexed_ns * 2, plain_ns);
	kt_near_free(&near);
}

TEST_HARNESS_MAIN
