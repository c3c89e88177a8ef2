// SPDX-License-Identifier: GPL-2.0-only
// kt-newest: !(*-arm64) *-arm64
// kt-full-only: *
/* What the module makes of a probe: any address in any context, and chains that are malformed. */
#include <fcntl.h>
#include <ktracer_probe.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "kselftest_harness.h"
#include "lib/direct.h"
#include "lib/dump.h"
#include "lib/out/out.h"
#include "lib/truth.h"
#include "lib/wrapping.h"

#define UNKNOWN		"text=? word=?"
#define SLEEPERS	200

static const struct kt_value text = { { .string_bytes = KT_MAX_STRING + 1 }, "text" };
/* The four bytes from the second. */
static const struct kt_value word = { { .nr_loads = 1, .left = 32, .right = 32, .offsets = { 1 } }, "word" };
static const struct kt_test failed = {
	{ .from = KT_FROM_RETVAL, .is_signed = 1 }, 0, KT_IF_LESS, { KT_TEST_REJECT, KT_TEST_ACCEPT }
};

static struct kt_device dev;
static union {
	struct kt_probe probe;
	char bytes[sizeof(struct kt_probe) + 8];
} made;
static struct kt_probe *const probe = &made.probe;

static int set_probe(u32 flags)
{
	struct kt_point point = {
		.address = symbol_address("kttest_peek"), .flags = flags, .probe_ptr = (unsigned long)probe,
	};

	return -kt_device_update_points(&dev, KT_EDIT_REPLACE, 0, &point, 1);
}

static void start(u32 flags)
{
	if (set_probe(flags) || kt_device_control(&dev, KT_CMD_CLEAR, 0, 0) ||
	    kt_device_control(&dev, KT_CMD_START, 0, 0))
		test_abort("%s", kt_error());
}

#define peek(...) do { if (kttest("peek " __VA_ARGS__)) test_abort("kttest refuses to peek"); } while (0)

/* A line for each record, with its Values. */
static const char *recorded(void)
{
	return dump_output("ktracedump --format jsonl -j0 -J Values | jq -r .Values");
}

FIXTURE(loads) {
	struct truth addresses;
};

FIXTURE_SETUP(loads)
{
	ASSERT_EQ(0, kttest("addresses"));
	truth_read(&self->addresses);
	wrapping_open(&dev);
	*probe = (struct kt_probe){
		.head = { .size = sizeof(made), .fixed_size = sizeof(*probe) },
		.nr_values = 2, .values = { text, word },
	};
}

FIXTURE_TEARDOWN(loads)
{
	kt_device_control(&dev, KT_CMD_FREE, 0, 0);
}

TEST_F(loads, a_string_is_read_up_to_the_end_of_its_page)
{
	char letters[KT_MAX_STRING + 1] = "";

	for (int i = 0; i < KT_MAX_STRING; i++)
		letters[i] = (char)('a' + i % 26);
	start(0);
	peek("length=0");
	peek("length=4");
	peek("length=9 in=" KTTEST_HIGHEST_CONTEXT);
	peek("length=9 unended=1");
	peek("length=255");
	peek("length=256");
	EXPECT_STREQ(kt_format("text=\"\" word=?\ntext=\"abcd\" word=%u\ntext=\"abcdefghi\" word=%u\n"
			       "text=? word=%u\ntext=\"%s\" word=%u\ntext=\"%s...\" word=%u\n", 0x646362,
			       0x65646362, 0x65646362, letters, 0x65646362, letters, 0x65646362),
		     recorded());
}

/* Short values in the linear map take a path of their own. */
TEST_F(loads, the_linear_map_reads_the_same)
{
	struct kt_out wanted = {};

	start(0);
	for (int length = 4; length <= KT_MAX_STRING; length += length < 17 || length > 150 ? 1 : 67) {
		peek("length=%d linear=1", length);
		kt_out_str(&wanted, "text=\"");
		for (int i = 0; i < length; i++)
			kt_out_char(&wanted, (char)('a' + i % 26));
		kt_out_printf(&wanted, "\" word=%u\n", length > 4 ? 0x65646362 : 0x646362);
	}
	EXPECT_STREQ(kt_out_string(&wanted), recorded());
}

TEST_F(loads, what_is_not_ram_is_unknown_in_every_context)
{
	static const char *const contexts[] = { "task", "softirq", "irq", KTTEST_HIGHEST_CONTEXT };
	u64 direct = truth_number(&self->addresses, "direct_map");
	const u64 addresses[] = {
		0, 8, -8ULL, -4096ULL, 0xdead000000000100, 0x00ff800000000000, direct - (1ULL << 42),
		truth_number(&self->addresses, "device"),
	};
	struct kt_out wanted = {};

	start(0);
	for (size_t c = 0; c < ARRAY_SIZE(contexts); c++) {
		for (size_t a = 0; a < ARRAY_SIZE(addresses); a++) {
			peek("address=%#llx in=%s", addresses[a], contexts[c]);
			kt_out_str(&wanted, UNKNOWN "\n");
		}
	}
	EXPECT_STREQ(kt_out_string(&wanted), recorded());
}

TEST_F(loads, a_programs_memory_is_read_only_where_it_is_present)
{
	const size_t page = getpagesize();
	char *pages = mmap(NULL, 3 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	unsigned char resident[3];

	ASSERT_NE(MAP_FAILED, pages);
	strcpy(pages + page - 3, "across");
	start(0);
	peek("address=%p", pages + page - 3);
	peek("address=%p", pages + 2 * page);
	EXPECT_STREQ(kt_format("text=\"across\" word=%u\n" UNKNOWN "\n", 0x736f7263), recorded());
	ASSERT_EQ(0, mincore(pages, 3 * page, resident));
	EXPECT_EQ(0, resident[2] & 1);
}

/* Each call changes its text after the entry. */
TEST_F(loads, a_lone_return_has_the_values_of_its_entry)
{
	const u32 ways[] = { WRAPPED, KT_POINTF_RETURNS };

	probe->nr_values = 1;
	probe->nr_tests = 1;
	probe->tests[0] = failed;
	for (size_t i = 0; i < ARRAY_SIZE(ways); i++) {
		start(ways[i]);
		peek("length=1 result=5");
		peek("length=2 result=-2 us=1000");
		peek("length=3 result=-1 in=" KTTEST_HIGHEST_CONTEXT);
		EXPECT_STREQ("return,-ENOENT,ab,\nreturn,-EPERM,abc,\n",
			     dump_output("ktracedump --format csv -j0 -J Type,Ret,text,Note | sed 1d"));
		EXPECT_EQ(3, point_hits(&dev, symbol_address("kttest_peek")));
	}
}

TEST_F(loads, calls_in_progress_keep_their_values_apart)
{
	probe->nr_values = 1;
	probe->nr_tests = 1;
	probe->tests[0] = failed;
	start(WRAPPED);
	for (int i = 1; i <= SLEEPERS; i++)
		if (!fork())
			_exit(!!kttest("peek length=%d result=%d us=500000", i, -i));
	while (wait(NULL) > 0)
		;
	EXPECT_STREQ(kt_format("%d\n", SLEEPERS),
		     dump_output("ktracedump --format csv -j0 -J RawRet,text | awk -F, "
				 "'substr($1, 17) == sprintf(\"%02x\", 256 - length($2))' | wc -l"));
}

#define EXPECT_INVALID(flags, change) do { \
	typeof(made) good = made; \
	change; \
	EXPECT_EQ(EINVAL, set_probe(flags)); \
	made = good; \
} while (0)

TEST_F(loads, a_malformed_probe_is_refused)
{
	struct kt_point stale = { .address = symbol_address("kttest_peek"), .probe = 1 << 30 };
	const u32 returns = KT_POINTF_RETURNS;
	char *before;

	probe->nr_tests = 1;
	probe->tests[0] = failed;
	start(returns);
	before = state_describe(&dev);
	EXPECT_INVALID(0, (void)0);
	EXPECT_INVALID(returns, probe->nr_values = KT_MAX_VALUES + 1);
	EXPECT_INVALID(returns, probe->nr_tests = KT_MAX_TESTS + 1);
	EXPECT_INVALID(returns, probe->values[0].fetch.from = KT_FROM_ADDRESS + 1);
	EXPECT_INVALID(returns, probe->values[0].fetch.nr_loads = KT_MAX_LOADS + 1);
	EXPECT_INVALID(returns, probe->values[0].fetch.string_bytes = KT_MAX_STRING + 2);
	EXPECT_INVALID(returns, probe->values[1].fetch.left = 64);
	EXPECT_INVALID(returns, probe->tests[0].next[1] = 0);
	EXPECT_INVALID(returns, probe->tests[0].next[1] = 1);
	EXPECT_INVALID(returns, probe->tests[0].fetch.string_bytes = 1; probe->tests[0].operand = 8);
	EXPECT_INVALID(returns, made.bytes[sizeof(made) - 1] = 'x');
	EXPECT_INVALID(returns, probe->head.size = sizeof(*probe));
	EXPECT_INVALID(returns | KT_POINTF_EVENT, (void)0);
	probe->head.size = KT_MAX_PROBE_BYTES + 8;
	EXPECT_EQ(E2BIG, set_probe(returns));
	EXPECT_EQ(-ESTALE, kt_device_update_points(&dev, KT_EDIT_ADD, 0, &stale, 1));
	stale.probe_ptr = 8;
	EXPECT_EQ(-EFAULT, kt_device_update_points(&dev, KT_EDIT_ADD, 0, &stale, 1));
	EXPECT_STREQ(before, state_describe(&dev));
}

TEST_HARNESS_MAIN
