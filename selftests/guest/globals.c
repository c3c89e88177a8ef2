// SPDX-License-Identifier: GPL-2.0-only
// kt-full-only: *
// kt-once: !(*-arm64) *-arm64
/* --global: the values that variables had at each call. */
#include "kselftest_harness.h"
#include "lib/report.h"
#include "lib/tracer.h"
#include "lib/truth.h"

TEST(variables_of_each_size_are_read_at_each_call)
{
	static const u64 values[][4] = {
		{ 0x81, 0x8202, 0x84040404, 0x8808080808080808 },
		{ 0, 0xffff, 0, ~0ULL },
		{ 0xff, 0, 0xffffffff, 0 },
		{ 1, 2, 3, 4 },
	};
	static const char *const columns[] = { "global0", "global1", "global2", "global3" };
	static const char *const contexts[] = { "task", "softirq", "irq", KTTEST_HIGHEST_CONTEXT };
	struct report report = {};

	kttest_load();
	tracer("-f --global kttest_u8 --global kttest_u16 --global kttest_u32 --global kttest_u64 "
	       "-a kttest_target -b");
	for (size_t i = 0; i < ARRAY_SIZE(values); i++) {
		ASSERT_EQ(0, kttest("set u8=%llu u16=%llu u32=%llu u64=%llu",
				    values[i][0], values[i][1], values[i][2], values[i][3]));
		ASSERT_EQ(0, kttest("call in=%s", contexts[i]));
	}

	ASSERT_EQ(ARRAY_SIZE(values), report_load(&report, "-g"));
	for (size_t row = 0; row < report.rows; row++) {
		for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
			EXPECT_EQ(values[row][i], report_number(&report, row, columns[i]));
	}
	report_free(&report);
}

TEST(a_given_size_and_a_variable_of_the_kernel_itself)
{
	struct report report = {};

	ASSERT_EQ(0, kttest("set u64=0x1122334455667788"));
	tracer("-f --global kttest_u64:2 --global nr_cpu_ids -a kttest_target -b");
	ASSERT_EQ(0, kttest("call"));

	ASSERT_EQ(1, report_load(&report, "-A"));
	EXPECT_EQ(0x7788, report_number(&report, 0, "global0"));
	EXPECT_EQ(sysconf(_SC_NPROCESSORS_CONF), report_number(&report, 0, "global1"));
	EXPECT_STREQ("", report_text(&report, 0, "global2"));
	report_free(&report);
}

TEST(a_variable_is_unknown_once_its_module_has_gone)
{
	struct report report = {};

	ASSERT_EQ(0, kttest("set u32=77"));
	ASSERT_EQ(0, command_run(NULL, "modprobe kttwin_a calls=5"));
	tracer("-f --global kttwin_total --global kttest_u32 -a kttest_target -b");
	ASSERT_EQ(0, kttest("call"));
	ASSERT_EQ(0, command_run(NULL, "rmmod kttwin_a"));
	ASSERT_EQ(0, kttest("call"));
	/* The twin's variable takes the same address, but is not the one that was asked for. */
	ASSERT_EQ(0, command_run(NULL, "modprobe kttwin_b calls=9"));
	ASSERT_EQ(0, kttest("call"));

	ASSERT_EQ(3, report_load(&report, "-g"));
	EXPECT_EQ(5, report_number(&report, 0, "global0"));
	EXPECT_STREQ("", report_text(&report, 1, "global0"));
	EXPECT_STREQ("", report_text(&report, 2, "global0"));
	EXPECT_EQ(3, report_count(&report, "global1", "0x4d"));
	report_free(&report);
}

TEST_HARNESS_MAIN
