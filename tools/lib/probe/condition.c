// SPDX-License-Identifier: GPL-2.0-only
/* Turns a condition into tests, each of which leads to a later one or to a verdict. */
#include <ctype.h>

#include "lib/base/duration.h"
#include "lib/base/errnos.h"
#include "lib/probe/parser.h"

#define LESS		KT_IF_LESS
#define EQUAL		KT_IF_EQUAL
#define GREATER		KT_IF_GREATER

static const struct {
	const char *symbol;
	u8 holds_if;
} operators[] = {
	{ "==", EQUAL }, { "!=", LESS | GREATER }, { "<=", LESS | EQUAL }, { ">=", GREATER | EQUAL },
	{ "<", LESS }, { ">", GREATER }, { "&", KT_IF_COMMON_BITS },
};

/* Returns 0 if none comes next. */
static u8 scan_operator(struct kt_parser *parser)
{
	if (!strncmp(kt_scan_blanks(parser), "&&", 2))
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(operators); i++)
		if (kt_scan(parser, operators[i].symbol))
			return operators[i].holds_if;
	return 0;
}

/* ---- Operands ---- */

static int parse_string(struct kt_parser *parser, struct kt_expression *expr, struct kt_test *test)
{
	const char *start = parser->at++;
	int ret = kt_expression_as_string(parser, expr);

	if (ret < 0)
		return ret;
	if (ret || test->holds_if == KT_IF_COMMON_BITS)
		return kt_parser_fail(parser, start, "'%s' cannot be compared with a string like that",
				      expr->word);
	test->operand = kt_out_length(&parser->strings);
	for (; *parser->at != *start; parser->at++) {
		if (*parser->at == '\\' && parser->at[1] && !strchr("\\\"'", *++parser->at))
			return kt_parser_fail(parser, parser->at - 1, "%s",
					      "only a quote or a backslash may follow a backslash");
		if (!*parser->at)
			return kt_parser_fail(parser, start, "this string has no end");
		kt_out_char(&parser->strings, *parser->at);
	}
	parser->at++;
	if (kt_out_length(&parser->strings) - test->operand > KT_MIN(expr->fetch.string_bytes,
								      KT_MAX_STRING))
		return kt_parser_fail(parser, start, "'%s' is never so long", expr->word);
	kt_out_char(&parser->strings, '\0');
	test->fetch = expr->fetch;
	return 0;
}

static bool is_enumerator_of(const struct btf *btf, const struct btf_type *type, const char *word,
			     u64 *value)
{
	for (u32 i = 0; type && btf_is_any_enum(type) && i < btf_vlen(type); i++)
		if (!strcmp(kt_type_enumerator(btf, type, i, value), word))
			return true;
	return false;
}

/* A name from the value's own enum hides an errno, and that hides any other enumerator. */
static int parse_name(struct kt_parser *parser, const struct kt_expression *expr, bool *negative,
		      u64 *value)
{
	const struct btf *btf = parser->btf;
	const char *start = kt_scan_blanks(parser);
	char word[KT_MAX_WORD];
	bool found = false;
	u64 other;

	if (!kt_scan_word(parser, word))
		return kt_parser_fail(parser, start, "expected a number, a name or a quoted string");
	if (is_enumerator_of(btf, kt_type_bare(btf, expr->type), word, value))
		return 0;
	for (*value = 1; *value <= KT_MAX_ERRNO; ++*value) {
		if (isupper((u8)*word) && kt_errno_is((int)*value, word)) {
			/* A function returns the negative one. */
			*negative |= expr->fetch.from == KT_FROM_RETVAL && !expr->fetch.nr_loads;
			return 0;
		}
	}
	for (u32 id = 1; btf && id < btf__type_cnt(btf); id++) {
		if (!is_enumerator_of(btf, btf__type_by_id(btf, id), word, &other))
			continue;
		if (found && other != *value)
			return kt_parser_fail(parser, start, "enums give '%s' different values", word);
		*value = other;
		found = true;
	}
	return found ? 0 : kt_parser_fail(parser, start, "'%s' is no enumerator and no errno; %s", word,
					  "give a macro as its number, and a string in quotes");
}

static int parse_number(struct kt_parser *parser, const struct kt_expression *expr, u64 *value)
{
	const char *start = kt_scan_blanks(parser);
	bool negative = kt_scan(parser, "-");
	char word[KT_MAX_WORD];
	int err = 0;

	if (!kt_scan_number(parser, word)) {
		err = parse_name(parser, expr, &negative, value);
	} else if (expr->fetch.from == KT_FROM_DURATION && strcmp(word, "0")) {
		if (negative || !isalpha((u8)word[strlen(word) - 1]) || kt_parse_duration(word, value))
			err = kt_parser_fail(parser, start, "a duration has a unit: ns, us, ms or s");
	} else {
		char *end;

		/* As in C, a leading 0 makes it octal, which is how flags and modes are written. */
		errno = 0;
		*value = strtoull(word, &end, 0);
		if (errno || *end)
			err = kt_parser_fail(parser, start, "'%s' is no whole number of 64 bits", word);
	}
	*value = negative ? -*value : *value;
	return err;
}

/*
 * Pointers and unsigned results carry errnos too, so for those "< 0" asks whether it is one.
 * A result of unknown type may be an int, which leaves the register's upper half empty.
 */
static void fit_operand(struct kt_test *test, enum kt_value_kind kind)
{
	struct kt_fetch *fetch = &test->fetch;
	bool is_result = fetch->from == KT_FROM_RETVAL && !fetch->nr_loads;
	bool asks_for_sign = !test->operand && (test->holds_if == LESS ||
						test->holds_if == (GREATER | EQUAL));

	if (fetch->is_signed)
		return;
	if (asks_for_sign && (is_result || kind == KT_VALUE_POINTER || kind == KT_VALUE_RAW)) {
		test->operand = -KT_MAX_ERRNO;
		test->holds_if ^= LESS | EQUAL | GREATER;
	}
	if (test->operand < (u64)-KT_MAX_ERRNO)
		return;
	if (kind == KT_VALUE_RAW && !fetch->right) {
		fetch->left = 32;
		fetch->right = 32;
	}
	test->operand &= ~0ULL >> fetch->right;
}

/* ---- Tests ---- */

/* An expression alone asks whether it is not 0. */
static int parse_comparison(struct kt_parser *parser)
{
	struct kt_test test = { .next = { KT_TEST_REJECT, KT_TEST_ACCEPT } };
	struct kt_expression expr;
	enum kt_value_kind kind;
	int err = kt_expression_parse(parser, &expr);

	if (err)
		return err;
	if (parser->probe.nr_tests == KT_MAX_TESTS)
		return kt_parser_fail(parser, expr.start, "the limit is %d comparisons", KT_MAX_TESTS);
	test.holds_if = scan_operator(parser);
	if (test.holds_if && *kt_scan_blanks(parser) && strchr("\"'", *parser->at)) {
		err = parse_string(parser, &expr, &test);
	} else {
		err = kt_expression_as_number(parser, &expr, &kind) ?:
		      test.holds_if ? parse_number(parser, &expr, &test.operand) : 0;
		test.holds_if = test.holds_if ?: LESS | GREATER;
		test.fetch = expr.fetch;
		if (!err)
			fit_operand(&test, kind);
	}
	if (!err)
		parser->probe.tests[parser->probe.nr_tests++] = test;
	return err;
}

/* A parenthesis may open a condition or an expression. If both fail, the further one says why. */
static int parse_term(struct kt_parser *parser)
{
	const char *start = kt_scan_blanks(parser), *mistake;
	int err = parse_comparison(parser);
	char *why;

	if (!err || *start != '(')
		return err;
	mistake = parser->mistake;
	why = kt_strdup(kt_error());
	parser->at = start + 1;
	err = kt_scan_nest(parser) ?: kt_condition_parse(parser) ?: kt_scan_expect(parser, ")");
	parser->nesting--;
	if (err && parser->mistake < mistake)
		err = kt_parser_fail(parser, mistake, "%s", why);
	free(why);
	return err;
}

/* Parses parts that are joined by @symbol. Where one would give @verdict, the next decides. */
static int parse_parts(struct kt_parser *parser, int (*parse_part)(struct kt_parser *parser),
		       const char *symbol, u8 verdict)
{
	struct kt_probe *probe = &parser->probe;
	u32 first = probe->nr_tests;
	int err;

	while (!(err = parse_part(parser)) && kt_scan(parser, symbol)) {
		for (; first < probe->nr_tests; first++)
			for (size_t i = 0; i < ARRAY_SIZE(probe->tests->next); i++)
				if (probe->tests[first].next[i] == verdict)
					probe->tests[first].next[i] = probe->nr_tests;
	}
	return err;
}

static int parse_conjunction(struct kt_parser *parser)
{
	return parse_parts(parser, parse_term, "&&", KT_TEST_ACCEPT);
}

int kt_condition_parse(struct kt_parser *parser)
{
	return parse_parts(parser, parse_conjunction, "||", KT_TEST_REJECT);
}
