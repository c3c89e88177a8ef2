// SPDX-License-Identifier: GPL-2.0-only
#include "lib/report/window.h"

#define DIGITS		"0123456789"
#define MARK_PREFIX	"mark:"

static u64 unit_ns(const char *name)
{
	static const struct {
		const char *name;
		u64 ns;
	} units[] = {
		{ "ns", 1 }, { "us", 1000 }, { "µs", 1000 }, { "ms", 1000000 },
		{ "", NSEC_PER_SEC }, { "s", NSEC_PER_SEC }, { "m", 60 * NSEC_PER_SEC },
		{ "min", 60 * NSEC_PER_SEC }, { "h", 3600 * NSEC_PER_SEC },
	};

	for (size_t i = 0; i < ARRAY_SIZE(units); i++)
		if (!strcmp(name, units[i].name))
			return units[i].ns;
	return 0;
}

/* In integers, so that a time copied from AbsSec means exactly that record. */
int kt_parse_duration(const char *text, u64 *ns)
{
	size_t whole = strspn(text, DIGITS);
	const char *fraction = text + whole + (text[whole] == '.');
	size_t decimals = strspn(fraction, DIGITS);
	u64 unit = unit_ns(fraction + decimals), value = 0, part = 0;
	bool overflow = false;

	if (!unit || !(whole + decimals))
		return kt_fail(EINVAL, "'%s' is not a time, such as 1.5s, 20ms, 30us or 400ns",
			       text);
	for (size_t i = 0; i < whole; i++) {
		overflow |= __builtin_mul_overflow(value, 10, &value);
		overflow |= __builtin_add_overflow(value, (text[i] - '0') * unit, &value);
	}
	while (decimals--)
		part = (part + (fraction[decimals] - '0') * unit) / 10;
	if (overflow || __builtin_add_overflow(value, part, ns))
		return kt_fail(ERANGE, "the time '%s' is too large", text);
	return 0;
}

int kt_when_parse(struct kt_when *when, const char *text)
{
	bool offset = text[0] == '+';
	int err;

	*when = (struct kt_when){ .text = text };
	when->kind = offset ? KT_WHEN_OFFSET : KT_WHEN_ABSOLUTE;
	err = kt_parse_duration(text + offset, &when->ns);
	if (err != -EINVAL || offset)
		return err;
	when->kind = KT_WHEN_MARK;
	when->mark = text;
	if (!strncmp(text, MARK_PREFIX, strlen(MARK_PREFIX)))
		when->mark += strlen(MARK_PREFIX);
	if (!*when->mark)
		return kt_fail(EINVAL, "a window needs a time or a marker's text, and got neither");
	return 0;
}

static bool is_marker(const struct kt_when *when, const struct kt_record *rec)
{
	return when->kind == KT_WHEN_MARK && rec->type == KT_REC_MARK &&
	       !kt_cell_compare(kt_record_mark(rec), kt_cell_text(when->mark));
}

/* The sign of @ns less the time that @when names. */
static int compare_time(const struct kt_window *window, const struct kt_when *when, u64 ns)
{
	if (when->kind == KT_WHEN_OFFSET)
		ns -= KT_MIN(ns, window->first_ns);
	return KT_CMP(ns, when->ns);
}

enum kt_window_side kt_window_place(struct kt_window *window, const struct kt_trace *trace,
				    const struct kt_record *rec)
{
	const struct kt_when *from = &window->from, *to = &window->to;
	u64 ns = kt_trace_mono_ns(trace, rec->time);

	if (!window->started)
		window->first_ns = ns;
	window->started = true;
	if (window->closed)
		return KT_WINDOW_AFTER;

	if (!window->opened) {
		if (from->kind == KT_WHEN_MARK ? !is_marker(from, rec) :
						 compare_time(window, from, ns) < 0)
			return KT_WINDOW_BEFORE;
		window->opened = true;
		/* "--from lap --to lap" runs to the next such marker. */
		if (from->kind == KT_WHEN_MARK && to->kind == KT_WHEN_MARK)
			return KT_WINDOW_INSIDE;
	}
	if (to->kind == KT_WHEN_MARK) {
		window->closed = is_marker(to, rec);
		return KT_WINDOW_INSIDE;
	}
	window->closed = to->kind != KT_WHEN_OPEN && compare_time(window, to, ns) > 0;
	return window->closed ? KT_WINDOW_AFTER : KT_WINDOW_INSIDE;
}

int kt_window_check(const struct kt_window *window)
{
	if (window->from.kind == KT_WHEN_MARK && !window->opened)
		return kt_fail(ENOENT, "--from '%s' is not a time, and there is no such marker",
			       window->from.text);
	if (window->to.kind == KT_WHEN_MARK && !window->closed)
		return kt_fail(ENOENT, "--to '%s' is not a time, and there is no such marker%s",
			       window->to.text, window->from.kind ? " after --from" : "");
	return 0;
}
