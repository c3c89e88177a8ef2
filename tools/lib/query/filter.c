// SPDX-License-Identifier: GPL-2.0-only
#include "lib/query/filter.h"

#define VERDICT_BITS	14

struct kt_matcher {
	const struct kt_filter *filter;
	struct kt_field field;
	struct kt_out text;
	/* regexec() costs more than all the rest of a row, and values repeat. */
	struct verdict {
		u64 value;
		u16 kind;
		bool valid, keep;
	} verdicts[1 << VERDICT_BITS];
};

int kt_filter_parse(struct kt_filter *filter, const char *text)
{
	int regex_flags = REG_EXTENDED | REG_NOSUB, code;
	const char *flags = strchr(text, ':');
	const char *regex = flags ? strchr(flags + 1, ':') : NULL;
	char why[128];

	if (!regex || flags == text)
		return kt_fail(EINVAL, "filter '%s' is not COL:FLAGS:REGEX, like 'Function::^vfs'",
			       text);
	*filter = (struct kt_filter){ .text = text };
	for (const char *flag = flags + 1; flag < regex; flag++) {
		if (*flag == 'v')
			filter->invert = true;
		else if (*flag == 'i')
			regex_flags |= REG_ICASE;
		else if (*flag != '-')
			return kt_fail(EINVAL, "filter '%s': the flags are v and i, not '%c'",
				       text, *flag);
	}
	code = regcomp(&filter->regex, regex + 1, regex_flags);
	if (code) {
		regerror(code, &filter->regex, why, sizeof(why));
		return kt_fail(EINVAL, "filter '%s': %s", text, why);
	}
	filter->column = kt_format("%.*s", (int)(flags - text), text);
	return 0;
}

void kt_filter_free(struct kt_filter *filter)
{
	regfree(&filter->regex);
	free(filter->column);
}

int kt_matcher_new(const struct kt_filter *filter, struct kt_names *names,
		   struct kt_matcher **matcher)
{
	struct kt_field field;
	int err = kt_field_find(&field, names, filter->column);

	if (err)
		return err;
	*matcher = kt_zalloc(1, sizeof(**matcher));
	(*matcher)->filter = filter;
	(*matcher)->field = field;
	return 0;
}

void kt_matcher_free(struct kt_matcher *matcher)
{
	kt_field_free(&matcher->field);
	kt_out_close(&matcher->text);
	free(matcher);
}

static bool judge(struct kt_matcher *matcher, struct kt_cell cell)
{
	bool matches;

	kt_out_reset(&matcher->text);
	kt_out_cell_raw(&matcher->text, cell);
	matches = !regexec(&matcher->filter->regex, kt_out_string(&matcher->text), 0, NULL, 0);
	return matches != matcher->filter->invert;
}

bool kt_matcher_keeps(struct kt_matcher *matcher, const struct kt_row *row)
{
	struct kt_cell cell = kt_field_get(&matcher->field, row);
	struct verdict *verdict;

	if (kt_field_is_fleeting(&matcher->field, cell))
		return judge(matcher, cell);
	verdict = &matcher->verdicts[cell.u * 0x9e3779b97f4a7c15ULL >> (64 - VERDICT_BITS)];
	if (!verdict->valid || verdict->value != cell.u || verdict->kind != cell.kind)
		*verdict = (struct verdict){ cell.u, cell.kind, true, judge(matcher, cell) };
	return verdict->keep;
}
