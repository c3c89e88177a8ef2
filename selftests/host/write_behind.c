// SPDX-License-Identifier: GPL-2.0-only
/* Output that a thread writes arrives whole and in order, and its errors are not lost. */
#include <fcntl.h>
#include <unistd.h>

#include "kselftest_harness.h"
#include "lib/out/out.h"

#define LINES	400000

TEST(every_line_arrives_in_order)
{
	struct kt_out out;
	char want[32], got[32];
	FILE *file;

	kt_out_init(&out, open("lines", O_WRONLY | O_CREAT | O_TRUNC, 0600), "lines");
	for (int i = 0; i < LINES; i++) {
		if (i == 10)
			kt_out_expect_much(&out);
		kt_out_printf(&out, "%d\n", i);
		if (i % 150000 == 0)
			ASSERT_EQ(0, kt_out_flush(&out));
	}
	ASSERT_EQ(0, kt_out_close(&out));

	file = fopen("lines", "re");
	for (int i = 0; i < LINES; i++) {
		snprintf(want, sizeof(want), "%d\n", i);
		ASSERT_STREQ(want, fgets(got, sizeof(got), file) ?: "the end");
	}
	EXPECT_EQ(EOF, fgetc(file));
	fclose(file);
}

TEST(a_failed_write_shows_while_writing_and_at_the_end)
{
	struct kt_out out;

	kt_out_init(&out, open("/dev/full", O_WRONLY), "the disk");
	kt_out_expect_much(&out);
	for (int i = 0; i < LINES; i++)
		kt_out_printf(&out, "%d\n", i);
	EXPECT_EQ(-ENOSPC, out.error);
	EXPECT_EQ(-ENOSPC, kt_out_close(&out));
	EXPECT_STREQ("cannot write the disk: No space left on device", kt_error());
}

TEST_HARNESS_MAIN
