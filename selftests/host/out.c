// SPDX-License-Identifier: GPL-2.0-only
/* The output library, against the C library's printf() where that can say. */
#include <fcntl.h>

#include "kselftest_harness.h"
#include "lib/out/cellfmt.h"
#include "lib/out/number.h"
#include "lib/out/spill.h"
#include "lib/out/table.h"

FIXTURE(out) {
	struct kt_out text;
};

FIXTURE_SETUP(out)
{
	self->text = (struct kt_out){};
}

FIXTURE_TEARDOWN(out)
{
	kt_out_close(&self->text);
}

/* What @put writes for the arguments. */
#define WRITTEN(put, ...) \
	(kt_out_reset(&self->text), put(&self->text, __VA_ARGS__), kt_out_string(&self->text))
#define ESCAPED(put, text) WRITTEN(put, text, sizeof(text) - 1)

TEST_F(out, numbers_equal_printf_at_every_length)
{
	char wanted[64];

	for (int i = 0; i < 3 * (64 + 20); i++) {
		u64 value = (i / 3 < 64 ? 1ULL << i / 3 : kt_powers_of_10[i / 3 - 64]) + i % 3 - 1;

		sprintf(wanted, "%llu", value);
		ASSERT_STREQ(wanted, WRITTEN(kt_out_u64, value));
		sprintf(wanted, "%lld", -value);
		ASSERT_STREQ(wanted, WRITTEN(kt_out_s64, -value));
		sprintf(wanted, "0x%llx", value * 0xabcdef);
		ASSERT_STREQ(wanted, WRITTEN(kt_out_hex, value * 0xabcdef));
		sprintf(wanted, "%llu.%03llu", value / 1000, value % 1000);
		ASSERT_STREQ(wanted, WRITTEN(kt_out_fixed, value, 3));
		sprintf(wanted, "%llu.%09llu", ~value / NSEC_PER_SEC, ~value % NSEC_PER_SEC);
		ASSERT_STREQ(wanted, WRITTEN(kt_out_fixed, ~value, 9));
	}
}

TEST_F(out, every_group_of_four_digits)
{
	char wanted[64];

	for (u64 i = 0; i < 10000; i++) {
		sprintf(wanted, "%llu", i * 10000 + 9999 - i);
		ASSERT_STREQ(wanted, WRITTEN(kt_out_u64, i * 10000 + 9999 - i));
	}
}

TEST(amounts_for_people)
{
	char text[KT_NUMBER_ROOM];

	EXPECT_STREQ("999", kt_format_count(text, 999));
	EXPECT_STREQ("18,446,744,073,709,551,615", kt_format_count(text, ~0ULL));
	EXPECT_STREQ("999 ns", kt_format_ns(text, 999));
	EXPECT_STREQ("1.00 ms", kt_format_ns(text, 999900));
	EXPECT_STREQ("12.3 s", kt_format_ns(text, 12345000000));
	EXPECT_STREQ("1.5 MiB", kt_format_bytes(text, 3 << 19));
}

TEST_F(out, terminal_text_holds_no_controls)
{
	EXPECT_STREQ("\\x1b[2J\\x0a\\x7f", ESCAPED(kt_out_text, "\033[2J\n\177"));
	/* CSI as one character, and a right-to-left override. */
	EXPECT_STREQ("\\xc2\\x9b\\xe2\\x80\\xae", ESCAPED(kt_out_text, "\xc2\x9b\xe2\x80\xae"));
	/* Overlong, a surrogate, and cut short. */
	EXPECT_STREQ("\\xc0\\x9b\\xed\\xa0\\x80\\xe6\\x97",
		     ESCAPED(kt_out_text, "\xc0\x9b\xed\xa0\x80\xe6\x97"));
	EXPECT_STREQ("né 日", ESCAPED(kt_out_text, "né 日"));
	EXPECT_EQ(5, kt_out_text(&self->text, "né 日", strlen("né 日")));
	EXPECT_STREQ("a\\x0a\n", WRITTEN(kt_out_textf, "%s\n", "a\n"));
	/* A NUL, a line separator, and a number past the end of Unicode. */
	EXPECT_STREQ("\\x00\\xe2\\x80\\xa8\\xf4\\x90\\x80\\x80",
		     ESCAPED(kt_out_text, "\0\xe2\x80\xa8\xf4\x90\x80\x80"));
}

TEST_F(out, text_stays_text_in_any_locale)
{
	/* A combining accent, an emoji, and a character that Unicode has not assigned yet. */
	static const char text[] = "e\u0301\U0001f600\U000e0fff";

	setenv("LC_ALL", "POSIX", 1);
	EXPECT_STREQ(text, ESCAPED(kt_out_text, text));
	EXPECT_EQ(4, kt_out_text(&self->text, text, strlen(text)));
	EXPECT_STREQ("\"é\"\"\"", ESCAPED(kt_out_csv, "é\""));
	EXPECT_STREQ("\"é\\\"\\\\\\u003c\\u000a\\\\xff\"", ESCAPED(kt_out_json, "é\"\\<\n\xff"));
	EXPECT_EQ(1, MB_CUR_MAX);
}

TEST_F(out, csv_holds_no_formulas)
{
	EXPECT_STREQ("\"'=1+1\"", ESCAPED(kt_out_csv, "=1+1"));
	EXPECT_STREQ("\"' @x\"", ESCAPED(kt_out_csv, " @x"));
	EXPECT_STREQ("\"\\x09=1\"", ESCAPED(kt_out_csv, "\t=1"));
	EXPECT_STREQ("\"a;=1\"", ESCAPED(kt_out_csv, "a;=1"));
	EXPECT_STREQ("-5", WRITTEN(kt_out_cell_csv, kt_cell_int(-5)));
}

static void sample_table(struct kt_out *out, enum kt_table_format format, unsigned int flags)
{
	static const struct kt_heading headings[] = { { "Name", -6 }, { "N", 5 }, { "Rate", 0 } };
	struct kt_table *table = kt_table_begin(out, format, headings, 3, flags);

	kt_table_row(table, (struct kt_cell[]){
		kt_cell_text("too long"), kt_cell_bound(2), kt_cell_real(0.25, 2)
	});
	kt_table_row(table, (struct kt_cell[]){
		kt_cell_text(NULL), kt_cell_hex(255), kt_cell_real(__builtin_nan(""), 2)
	});
	kt_table_end(table);
}

TEST_F(out, one_table_in_every_format)
{
	EXPECT_STREQ("Name       N Rate\ntoo long <=2 0.25\n-       0xff    -\n",
		     WRITTEN(sample_table, KT_TABLE_TEXT, 0));
	EXPECT_STREQ("Name          N  Rate\ntoo long    <=2  0.25\n-          0xff     -\n",
		     WRITTEN(sample_table, KT_TABLE_TEXT, KT_TABLE_FIT));
	EXPECT_STREQ("Name,N,Rate\n\"too long\",2,0.25\n,0xff,\n",
		     WRITTEN(sample_table, KT_TABLE_CSV, 0));
	EXPECT_STREQ("{\"Name\":\"too long\",\"N\":2,\"Rate\":0.25}\n"
		     "{\"Name\":null,\"N\":\"0xff\",\"Rate\":null}\n",
		     WRITTEN(sample_table, KT_TABLE_JSONL, 0));
}

TEST_F(out, column_formats_equal_printf)
{
	static const char * const formats[] = {
		"%lld", "%llu", "%llx", "%#llx", "%llX", "%#llo", "%012lld", "%#018llx", "%+lld",
		"%.7llu",
	};
	static const u64 values[] = { 1, 4096, -22, 1ULL << 63 };
	struct kt_cellfmt format;
	char wanted[64];

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		ASSERT_EQ(0, kt_cellfmt_parse(&format, formats[i]));
		for (size_t j = 0; j < ARRAY_SIZE(values); j++) {
			sprintf(wanted, formats[i], values[j]);
			kt_cellfmt_apply(&format, kt_cell_hex(values[j]), &self->text);
			EXPECT_STREQ(wanted, kt_out_string(&self->text));
		}
	}
}

TEST(unsafe_column_formats_are_refused)
{
	static const char * const formats[] = {
		"", "%", "d", "%n", "%hhn", "%s%s", "%*d", "%1$s", "%p", "%d ", "%256d", "%.256f",
		"%99999999999999999999d", "%llld",
	};
	struct kt_cellfmt format;

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		EXPECT_EQ(-EINVAL, kt_cellfmt_parse(&format, formats[i]))
			TH_LOG("took '%s'", formats[i]);
	}
}

TEST(a_write_error_sticks)
{
	struct kt_out out;

	kt_out_init(&out, open("/dev/full", O_WRONLY), "the report");
	kt_out_repeat(&out, 'x', 1 << 20);
	EXPECT_EQ(-ENOSPC, kt_out_flush(&out));
	kt_set_error("something else");
	EXPECT_EQ(-ENOSPC, kt_out_close(&out));
	EXPECT_STREQ("cannot write the report: No space left on device", kt_error());
}

/* Enough for one pile to overflow alone, and for all of them to overflow together. */
TEST_F(out, piles_come_back_whole_and_in_order)
{
	const u64 piles = 512, count = 3000000;
	struct kt_spill *spill = kt_spill_new();
	struct kt_pile heads[512] = {};
	u64 seen = 0;

	for (u64 i = 0; i < count; i++)
		ASSERT_EQ(0, kt_spill_add(spill, &heads[i % 4 ? i % piles : 0], &i, sizeof(i)));
	for (u64 pile = 0; pile < piles; pile++) {
		u64 next = pile;

		kt_out_reset(&self->text);
		ASSERT_EQ(0, kt_spill_take_all(spill, &heads[pile], &self->text));
		for (u64 *at = (u64 *)self->text.buf; at < (u64 *)self->text.pos; at++, seen++) {
			ASSERT_EQ(next, *at);
			next += pile ? piles : 4;
		}
	}
	EXPECT_EQ(count, seen);
	kt_spill_free(spill);
}

TEST_HARNESS_MAIN
