// SPDX-License-Identifier: GPL-2.0-only
/* Filters that would sink regcomp() are refused, and those that people write are not. */
#include "kselftest_harness.h"
#include "lib/base/util.h"
#include "lib/query/pattern.h"

TEST(ordinary_patterns_pass)
{
	static const char *const patterns[] = {
		"", "^vfs_", "[1-9]", "^(read|write)$", "^a$|^b$|^c$|^d$", "0x[0-9a-f]{16}",
		"(foo.*)+bar", "[]+*{]+", "[[:alpha:]]+[[:digit:]]*", "\\<lock\\>", "(a*)?b", "a\\++",
	};

	for (size_t i = 0; i < ARRAY_SIZE(patterns); i++) {
		EXPECT_EQ(NULL, kt_pattern_fault(patterns[i]))
			TH_LOG("%s", patterns[i]);
	}
}

TEST(explosive_patterns_do_not)
{
	static const char *const patterns[] = {
		"0++++++++++++++++++++++++++++", "((a{99}){99}){99}", "(a*)*", "(a)\\1", "a{30000}",
		"(((((((((((a+)+)+)+)+)+)+)+)+)+)+)+", "\\b\\b\\b\\b\\b\\b\\b\\b\\b", "(^|a){20}",
		"(((((((((((((((((((a)))))))))))))))))))",
	};

	for (size_t i = 0; i < ARRAY_SIZE(patterns); i++) {
		EXPECT_NE(NULL, kt_pattern_fault(patterns[i]))
			TH_LOG("%s", patterns[i]);
	}
}

TEST_HARNESS_MAIN
