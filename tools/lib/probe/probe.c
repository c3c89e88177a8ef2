// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>
#include <stdio.h>

#include "lib/probe/parser.h"

/* A larger enum's values are shown as numbers, so that all the strings fit. */
#define MAX_ENUMERATOR_BYTES	1280

_Static_assert(sizeof(struct kt_probe) + 2 * KT_MAX_PROBE_TEXT + KT_MAX_VALUES * MAX_ENUMERATOR_BYTES +
	       64 <= KT_MAX_PROBE_BYTES, "the module would refuse a probe");

/* Returns their place among the strings. The end of the probe's own text serves for none. */
static u32 add_enumerators(struct kt_parser *parser, const struct kt_expression *expr)
{
	const struct btf_type *type = kt_type_bare(parser->btf, expr->type);
	u32 place = strlen(parser->strings.buf);
	struct kt_out text = {};
	u64 value;

	for (u32 i = 0; type && btf_is_any_enum(type) && i < btf_vlen(type); i++) {
		const char *name = kt_type_enumerator(parser->btf, type, i, &value);

		kt_out_printf(&text, " %llu=%s", value, name);
	}
	if (kt_out_length(&text) && kt_out_length(&text) < MAX_ENUMERATOR_BYTES) {
		place = kt_out_length(&parser->strings);
		kt_out_bytes(&parser->strings, text.buf, kt_out_length(&text));
		kt_out_char(&parser->strings, '\0');
	}
	kt_out_close(&text);
	return place;
}

static int add_value(struct kt_parser *parser, const char *name, struct kt_expression *expr,
		     bool may_be_string)
{
	struct kt_probe *probe = &parser->probe;
	struct kt_value *value = &probe->values[probe->nr_values];
	enum kt_value_kind kind = KT_VALUE_RAW;
	int ret;

	if (probe->nr_values == KT_MAX_VALUES)
		return kt_parser_fail(parser, expr->start, "the limit is %d values", KT_MAX_VALUES);
	snprintf(value->name, sizeof(value->name), "%.*s", KT_VALUE_NAME_LEN - 1, name);
	for (const struct kt_value *other = probe->values; other < value; other++)
		if (!strcmp(other->name, value->name))
			return kt_parser_fail(parser, expr->start, "two values are called '%s'; %s",
					      value->name, "name one with NAME=");
	ret = may_be_string ? kt_expression_as_string(parser, expr) : 1;
	if (ret > 0)
		ret = kt_expression_as_number(parser, expr, &kind);
	if (ret)
		return ret;
	value->fetch = expr->fetch;
	value->kind = kind;
	value->enumerators = add_enumerators(parser, expr);
	probe->nr_values++;
	return 0;
}

static int parse_value(struct kt_parser *parser)
{
	const char *start = kt_scan_blanks(parser);
	struct kt_expression expr;
	char name[KT_MAX_WORD];
	int err;

	if (!kt_scan_word(parser, name) || !kt_scan(parser, "=") || *parser->at == '=') {
		parser->at = start;
		*name = '\0';
	}
	if (strlen(name) >= KT_VALUE_NAME_LEN)
		return kt_parser_fail(parser, start, "a name has at most %d characters",
				      KT_VALUE_NAME_LEN - 1);
	err = kt_expression_parse(parser, &expr);
	if (err)
		return err;
	if (*kt_scan_blanks(parser) && strchr("=!<>&", *parser->at))
		return kt_parser_fail(parser, parser->at, "a condition comes after 'if'");
	kt_scan(parser, ",");
	return add_value(parser, *name ? name : expr.word, &expr, true);
}

/* Most pointers to characters lead to data, which may be private and need not be text. */
static bool may_be_data(const struct kt_parser *parser, const struct kt_expression *expr)
{
	struct kt_type pointee;

	return kt_type_is_pointer(parser->btf, expr->type, &pointee) &&
	       kt_type_is_char(parser->btf, pointee) && fnmatch("*name", expr->word, 0) &&
	       fnmatch("*path", expr->word, 0);
}

static int add_parameters(struct kt_parser *parser)
{
	u32 count = parser->prototype ? parser->nr_in_registers : KT_NR_ARGS;
	int err = 0;

	for (u32 i = 0; !err && i < count; i++) {
		struct kt_expression expr;

		kt_expression_argument(parser, i, &expr);
		err = add_value(parser, expr.word, &expr, !may_be_data(parser, &expr));
	}
	return err;
}

static int parse(struct kt_parser *parser)
{
	bool has_condition = false;
	int err = 0;

	kt_scan_blanks(parser);
	parser->at += strcspn(parser->at, " \t");
	kt_out_str(&parser->strings, kt_scan_blanks(parser));
	kt_out_char(&parser->strings, '\0');

	while (!err && *kt_scan_blanks(parser) && !has_condition) {
		has_condition = kt_scan_keyword(parser, "if");
		err = has_condition ? kt_condition_parse(parser) : parse_value(parser);
	}
	if (!err && *kt_scan_blanks(parser))
		return kt_parser_fail(parser, parser->at, "expected %s",
				      "==, !=, <, <=, >, >=, &, && or ||, or else the end");
	return err ?: parser->probe.nr_values ? 0 : add_parameters(parser);
}

static struct kt_probe *assemble(const struct kt_parser *parser)
{
	size_t string_bytes = kt_out_length(&parser->strings);
	size_t bytes = (sizeof(parser->probe) + string_bytes + 7) & ~7UL;
	struct kt_probe *probe = kt_zalloc(1, bytes);

	*probe = parser->probe;
	probe->head = (struct kt_history){
		.size = bytes, .type = KT_HIST_PROBE, .fixed_size = sizeof(*probe),
	};
	memcpy(probe->strings, parser->strings.buf, string_bytes);
	return probe;
}

int kt_probe_compile(const struct kt_probe_target *target, const char *text, struct kt_probe **probe)
{
	struct kt_parser parser = { .target = target, .btf = target->btf, .at = text };
	int err;

	if (strlen(text) > KT_MAX_PROBE_TEXT)
		return kt_fail(EINVAL, "a probe has at most %d characters", KT_MAX_PROBE_TEXT);
	kt_parser_find_prototype(&parser);
	err = parse(&parser);
	if (err)
		err = kt_fail(-err, "column %td: %s", parser.mistake - text + 1, kt_error());
	else
		*probe = assemble(&parser);
	kt_out_close(&parser.strings);
	return err;
}

bool kt_probe_needs_return(const struct kt_probe *probe)
{
	bool late = false;

	for (u32 n = 0; n < probe->nr_values; n++)
		late |= KT_FETCH_IS_LATE(&probe->values[n].fetch);
	for (u32 n = 0; n < probe->nr_tests; n++)
		late |= KT_FETCH_IS_LATE(&probe->tests[n].fetch);
	return late;
}
