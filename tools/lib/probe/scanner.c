// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <stdio.h>

#include "lib/probe/parser.h"

#define MAX_NESTING	8

static bool is_word_char(char c)
{
	return c == '_' || isalnum((u8)c);
}

const char *kt_scan_blanks(struct kt_parser *parser)
{
	while (isspace((u8)*parser->at))
		parser->at++;
	return parser->at;
}

bool kt_scan(struct kt_parser *parser, const char *symbol)
{
	bool found = !strncmp(kt_scan_blanks(parser), symbol, strlen(symbol));

	parser->at += found ? strlen(symbol) : 0;
	return found;
}

bool kt_scan_keyword(struct kt_parser *parser, const char *keyword)
{
	const char *start = kt_scan_blanks(parser);

	if (kt_scan(parser, keyword) && !is_word_char(*parser->at))
		return true;
	parser->at = start;
	return false;
}

/* No name or number is as long as @word, so one that is cut is refused as unknown. */
static bool take(struct kt_parser *parser, char word[KT_MAX_WORD], bool dots)
{
	const char *start = parser->at;

	while (is_word_char(*parser->at) || (dots && *parser->at == '.'))
		parser->at++;
	snprintf(word, KT_MAX_WORD, "%.*s", (int)(parser->at - start), start);
	return parser->at > start;
}

bool kt_scan_word(struct kt_parser *parser, char word[KT_MAX_WORD])
{
	char first = *kt_scan_blanks(parser);

	return !isdigit((u8)first) && take(parser, word, false);
}

bool kt_scan_number(struct kt_parser *parser, char word[KT_MAX_WORD])
{
	char first = *kt_scan_blanks(parser);

	return isdigit((u8)first) && take(parser, word, true);
}

int kt_scan_expect(struct kt_parser *parser, const char *symbol)
{
	return kt_scan(parser, symbol) ? 0 : kt_parser_fail(parser, parser->at, "expected '%s'", symbol);
}

int kt_scan_nest(struct kt_parser *parser)
{
	if (++parser->nesting <= MAX_NESTING)
		return 0;
	return kt_parser_fail(parser, parser->at, "the limit is %d levels of parentheses", MAX_NESTING);
}
