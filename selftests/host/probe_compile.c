// SPDX-License-Identifier: GPL-2.0-only
/* Compiled probes are followed here, through real structs, and must give what C gives. */
#include "kselftest_harness.h"
#include "lib/dump.h"
#include "lib/out/out.h"
#include "lib/toy_types.h"

#define JUNK	0xdeadbeef00000000ULL

static struct toy_dentry dentry = { { "file.txt" } };
static struct toy_thing second = { .number = 77, .next = &second };
static struct toy_thing first = {
	.number = -5, .low = 6, .middle = -200, .colour = TOY_RED, .half = 1, .upper = 4000000000,
	.label = { 'f', 'u', 'l', 'l' }, .table = { { 1, 2, 3 }, { 4, 5, -6 } },
	.next = &second, .dentry = &dentry,
};

static struct toy_kernel toy;
static struct kt_probe_target target;
static u64 operands[KT_FROM_DURATION + 1];

static u64 follow(const struct kt_fetch *fetch)
{
	u64 word = operands[fetch->from];

	for (u32 i = 0; i < fetch->nr_loads; i++)
		memcpy(&word, (char *)word + fetch->offsets[i], sizeof(word));
	word += fetch->offsets[fetch->nr_loads];
	word <<= fetch->left;
	return fetch->is_signed ? (u64)((s64)word >> fetch->right) : word >> fetch->right;
}

static struct kt_probe *compile(const char *text)
{
	struct kt_probe *probe;

	if (kt_probe_compile(&target, kt_format("f %s", text), &probe))
		test_abort("%s: %s", text, kt_error());
	return probe;
}

static const char *values(const char *text)
{
	const struct kt_probe *probe = compile(text);
	struct kt_out out = {};

	for (const struct kt_value *value = probe->values; value < probe->values + probe->nr_values;
	     value++) {
		u64 word = follow(&value->fetch);

		kt_out_printf(&out, "%s%s=", value > probe->values ? " " : "", value->name);
		if (value->fetch.string_bytes)
			kt_out_printf(&out, "'%.*s'", value->fetch.string_bytes, (char *)word);
		else if (value->kind == KT_VALUE_POINTER)
			kt_out_str(&out, "pointer");
		else
			kt_out_printf(&out, "%lld", word);
	}
	return kt_out_string(&out);
}

static bool holds(const struct kt_probe *probe, const struct kt_test *test)
{
	u64 word = follow(&test->fetch);
	int order = test->fetch.is_signed ? KT_CMP((s64)word, (s64)test->operand) :
					    KT_CMP(word, test->operand);

	if (test->holds_if == KT_IF_COMMON_BITS)
		return word & test->operand;
	if (test->fetch.string_bytes)
		order = strncmp((char *)word, probe->strings + test->operand, test->fetch.string_bytes);
	return test->holds_if & (order < 0 ? KT_IF_LESS : order ? KT_IF_GREATER : KT_IF_EQUAL);
}

static bool accepts(const char *condition)
{
	const struct kt_probe *probe = compile(kt_format("if %s", condition));
	u8 at = 0;

	while (at < probe->nr_tests)
		at = probe->tests[at].next[holds(probe, &probe->tests[at])];
	return at == KT_TEST_ACCEPT;
}

static const char *mistake(const char *text)
{
	struct kt_probe *probe;

	return kt_probe_compile(&target, kt_format("f %s", text), &probe) ? kt_error() : "none";
}

FIXTURE(probe) {};

FIXTURE_SETUP(probe)
{
	toy_boot(&toy);
	target = toy_probe_target(&toy);
	operands[0] = (unsigned long)&first;
	operands[1] = (unsigned long)"secret";
	operands[2] = JUNK | 4096;
	operands[3] = (unsigned long)"a \"b\"";
	operands[KT_FROM_RETVAL] = -ENOENT;
	operands[KT_FROM_DURATION] = 5000001;
}

FIXTURE_TEARDOWN(probe)
{
}

TEST_F(probe, members_read_as_in_c)
{
	EXPECT_STREQ("number=-5 low=6 middle=-200 colour=-1 upper=4000000000 label='full'",
		     values("thing->number thing->low, thing->middle thing->colour thing->upper thing->label"));
	EXPECT_STREQ("table=-6 n=77 dentry='file.txt' buf='secret' c=101 count=4096",
		     values("thing->table[1][2] n = thing->next->next[0].number thing->dentry buf c=buf[1] count"));
	EXPECT_STREQ("number=77 arg2=4096 arg4=0 retval=-2",
		     values("((struct thing *)thing->next)->number (int)arg2 arg4 retval"));
}

TEST_F(probe, no_expression_gives_the_parameters_but_reads_no_buffer)
{
	EXPECT_STREQ("thing=pointer buf=pointer count=4096 name='a \"b\"'", values(""));
}

TEST_F(probe, a_variable_is_no_wider_than_its_room)
{
	const struct kt_probe *probe = compile("jiffies nr_threads a_flag");

	EXPECT_EQ(TOY_TEXT + 0x2008, probe->values[1].fetch.address);
	EXPECT_EQ(0, probe->values[0].fetch.right);
	EXPECT_EQ(32, probe->values[1].fetch.right);
	EXPECT_EQ(56, probe->values[2].fetch.right);
}

#define AS_IN_C(condition) EXPECT_EQ(!!(condition), accepts(#condition))

TEST_F(probe, conditions_hold_as_in_c)
{
	const struct toy_thing *thing = &first;
	const unsigned int count = 4096;

	for (int bits = 0; bits < 16; bits++) {
		first.table[0][0] = (short)(bits & 1);
		first.table[0][1] = (short)(bits & 2);
		first.table[0][2] = (short)(bits & 4);
		first.low = bits >> 3;
		AS_IN_C((thing->table[0][0] || thing->table[0][1]) && (thing->table[0][2] || thing->low));
		AS_IN_C(thing->table[0][0] || (thing->table[0][1] && thing->table[0][2]) || thing->low);
		EXPECT_EQ((bits & 1) || (bits & 6) == 6,
			  accepts("thing->table[0][0] || thing->table[0][1] && thing->table[0][2]"));
	}
	AS_IN_C(count > 4095 && count <= 0x1000);
	AS_IN_C(count >= 4096 && count < 010001);
	AS_IN_C(count != 1);
	AS_IN_C(count & 0x1001);
	AS_IN_C(count & 1);
	AS_IN_C(thing->middle < -199);
	AS_IN_C(thing->upper > 3000000000);
	AS_IN_C((thing->next)->number == 76);
}

TEST_F(probe, operands_may_be_names_strings_and_durations)
{
	EXPECT_TRUE(accepts("thing->colour == RED && thing->colour < GREEN && count > GREEN"));
	EXPECT_TRUE(accepts("retval == -ENOENT && retval == ENOENT && retval < 0"));
	EXPECT_TRUE(accepts("name == \"a \\\"b\\\"\" && thing->dentry == 'file.txt' && buf != \"\""));
	EXPECT_TRUE(accepts("duration > 5ms && duration < 0.006s"));
	/* To a pointer, less than 0 means an error. */
	operands[0] = 0xffff888000000000;
	EXPECT_FALSE(accepts("thing < 0"));
	operands[0] = -EIO;
	EXPECT_TRUE(accepts("thing < 0"));
}

TEST_F(probe, an_untyped_result_may_be_an_int)
{
	target.btf = NULL;
	operands[KT_FROM_RETVAL] = (u32)-ENOENT;
	EXPECT_TRUE(accepts("retval < 0 && retval == -ENOENT"));
	operands[KT_FROM_RETVAL] = 0xffff888000000000;
	EXPECT_TRUE(accepts("retval >= 0"));
	EXPECT_HOLDS(mistake("arg0->next"), "column 7: members need BTF");
	EXPECT_HOLDS(mistake("count"), "arg0 to arg5, retval");
}

TEST_F(probe, a_namesake_has_no_prototype)
{
	target.function = kt_symtab_find(&toy.symtab, TOY_TEXT + 0x580, KT_TIME_NOW);
	EXPECT_HOLDS(mistake("count"), "no sure prototype");
}

TEST_F(probe, each_mistake_is_named_with_its_place)
{
	static const char * const cases[][2] = {
		{ "thing->nubmer", "column 10: struct thing has no member 'nubmer'; did you mean number" },
		{ "cuont", "column 3: 'cuont' is no variable, and no parameter of vfs_read(thing, buf" },
		{ "thing.low", "column 8: 'thing' is a pointer, so use '->'" },
		{ "count->x", "column 8: 'count' has no members" },
		{ "arg4->x", "column 7: the type of 'arg4' is not known" },
		{ "thing->table", "column 3: 'table' is an array" },
		{ "thing->table[2]", "column 16: 'table' has only 2 elements" },
		{ "thing[0]", "column 3: 'thing' is no number of up to 64 bits; choose a member" },
		{ "count count", "column 9: two values are called 'count'" },
		{ "count > 5", "column 9: a condition comes after 'if'" },
		{ "if", "column 5: expected a parameter" },
		{ "if count = 5", "column 12: expected ==" },
		{ "if count > 5k", "column 14: '5k' is no whole number" },
		{ "if count > O_CREAT", "column 14: 'O_CREAT' is no enumerator" },
		{ "if duration > 5", "column 17: a duration has a unit" },
		{ "if count == \"x\"", "column 15: 'count' cannot be compared with a string" },
		{ "if name == \"x", "column 14: this string has no end" },
		{ "if thing->label == \"fully\"", "'label' is never so long" },
		{ "if (count > 1 || thing->lwo)", "column 27: struct thing has no member" },
		{ "total", "2 variables are called 'total'" },
		{ "(struct thing)arg4", "is smaller than that type" },
		{ "a=arg0 b=arg0 c=arg0 d=arg0 e=arg0 f=arg0 g=arg0 h=arg0 i=arg0", "limit is 8 values" },
		{ "thing->next->next->next->next->next->next->next->next->low", "limit is 8 loads" },
		{ "if buf||buf||buf||buf||buf||buf||buf||buf||buf", "limit is 8 comparisons" },
		{ "(((((((((count)))))))))", "limit is 8 levels" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		EXPECT_HOLDS(mistake(cases[i][0]), cases[i][1]);
}

TEST_F(probe, a_list_has_lines_for_probes_and_tracepoints)
{
	static const char * const iterators[] = { "__traceiter_foo", "__traceiter_bar" };

	toy_free(&toy);
	toy_boot_with(&toy, iterators, ARRAY_SIZE(iterators));
	EXPECT_STREQ("vfs_read%stop foo%event bar%event",
		     toy_resolve(&toy, "%event foo, b*  # two\r\n  %probe vfs_read%stop if name == \"#\" # c\n"));
	EXPECT_STREQ("vfs_read%stop if name == \"#\"", toy.resolved.from.at[0]->probe);
	EXPECT_STREQ("foo%event", toy_resolve(&toy, "%event *\n!bar\n"));
	EXPECT_STREQ("bar%event", toy_match(&toy, "%event *\nvfs_read", "bar"));
	toy_resolve(&toy, "bar");
	EXPECT_HOLDS(toy.resolved.skips.at[0].message, "it is a tracepoint");
	toy_resolve(&toy, "%probe vfs_read buf\n%probe vfs_read count\n");
	EXPECT_HOLDS(kt_error(), "is a second probe for one point");
}

TEST_HARNESS_MAIN
