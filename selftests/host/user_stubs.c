// SPDX-License-Identifier: GPL-2.0-only
/* The names of the stubs that linkers make, against those that objdump gives. */
#include <sys/stat.h>

#include "kselftest_harness.h"
#include "lib/command.h"
#include "lib/user/object.h"

/* The linker treats a function apart if its address is taken too, or if it is indirect. */
#define SOURCE	"void one(void), two(void), taken(void); void *sink;" \
		"static void *choose(void) { return sink; }" \
		"__attribute__((ifunc(\"choose\"), visibility(\"hidden\"))) void chosen(void);" \
		"void call(void) { one(); two(); taken(); chosen(); sink = taken; }"

/* In so small a library, an address is also an offset in the file. */
static const char *name_at(struct kt_object *object, u64 address)
{
	static struct kt_used_symbols used;
	struct kt_mapping mapping = { .end = ~0ULL, .object = object };
	const struct kt_user_site *site = kt_object_site(&mapping, getpid(), address, false, &used);

	return site->rule ? used.fresh.at[(site->name >> 32) - 1].name : "it cannot be unwound";
}

/* @prefix is that of the toolchain's commands. */
static void check(struct __test_metadata *_metadata, const char *prefix, const char *flags)
{
	char address[32], name[64];
	struct kt_object *object;
	struct stat st;
	int count = 0;
	FILE *truth;

	ASSERT_EQ(0, command_run(NULL, "echo '%s' | %sgcc -xc -shared -fPIC -nostdlib %s -o lib -",
				 SOURCE, prefix, flags));
	ASSERT_EQ(0, command_run(NULL, "%sobjdump -d lib | grep '@plt>:$' >truth", prefix));
	ASSERT_EQ(0, stat("lib", &st));
	object = kt_object_new("lib", st.st_ino, 0);

	truth = fopen("truth", "re");
	ASSERT_NE(NULL, truth);
	for (; fscanf(truth, "%31s <%63[^>]>:", address, name) == 2; count++) {
		const char *wanted = strstr(name, "*ABS*") ? "chosen@plt" : name;

		EXPECT_STREQ(wanted, name_at(object, strtoull(address, NULL, 16)));
		EXPECT_STREQ(wanted, name_at(object, strtoull(address, NULL, 16) + 7));
	}
	EXPECT_EQ(4, count);
	fclose(truth);
	kt_object_free(object);
}

TEST(stubs_are_named_after_the_functions_that_they_call)
{
	check(_metadata, "", "");
	check(_metadata, "", "-Wl,-z,now");
#ifdef __x86_64__
	check(_metadata, "", "-fcf-protection -Wl,-z,ibtplt");
#endif
	/* Only the tests for arm64 need this compiler to be installed. */
	if (command_run(NULL, "command -v aarch64-linux-gnu-gcc"))
		return;
	check(_metadata, "aarch64-linux-gnu-", "");
	check(_metadata, "aarch64-linux-gnu-", "-mbranch-protection=standard -Wl,-z,pac-plt");
}

TEST_HARNESS_MAIN
