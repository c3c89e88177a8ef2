// SPDX-License-Identifier: GPL-2.0-only
/* A call with a pointer that may be anything, for probes to follow, and a tracepoint. */
#include <linux/delay.h>
#include <linux/mm.h>
#include <linux/vmalloc.h>

#include "kttest.h"

#define CREATE_TRACE_POINTS
#include "peeks_trace.h"

#define MAX_CALLS	100000

struct peek {
	char *text;
	bool own;		/* @text is ours, and so may be touched */
	long result;
	unsigned long us, count;
};

static __traced long kttest_peek(char *text, long result, const struct peek *peek)
{
	trace_kttest_peeked(result, 2, 3, 4, 5, 6);
	if (peek->own)
		*text = '!';
	if (peek->us)
		fsleep(peek->us);
	return result;
}

static __traced void kttest_peek_all(void *data)
{
	const struct peek *peek = data;

	for (unsigned long i = 0; i < peek->count; i++)
		kttest_use(kttest_peek(peek->text, peek->result, peek));
}

static int peek_run(const struct kttest_args *args)
{
	u64 length = kttest_number(args, "length", 3), address = kttest_number(args, "address", 1);
	struct peek peek = {
		.own = address == 1 && length,
		.result = kttest_number(args, "result", 0),
		.us = kttest_number(args, "us", 0),
		.count = kttest_number(args, "count", 1),
	};
	struct kttest_where where;
	int err = kttest_where_parse(&where, args);
	char *page;

	if (err)
		return err;
	if (length >= PAGE_SIZE || peek.count > MAX_CALLS)
		return kttest_refuse("length or count is too large");
	page = vzalloc(PAGE_SIZE);
	if (!page)
		return -ENOMEM;
	peek.text = page + PAGE_SIZE - length - !kttest_number(args, "unended", 0);
	for (u64 i = 0; i < length; i++)
		peek.text[i] = 'a' + i % 26;
	if (kttest_number(args, "linear", 0))
		peek.text = page_address(vmalloc_to_page(page)) + offset_in_page(peek.text);
	if (address != 1)
		peek.text = (char *)address;
	if (peek.us)
		kttest_peek_all(&peek);
	else
		err = kttest_run(&where, kttest_peek_all, &peek);
	vfree(page);
	return err;
}

static const struct kttest_command peeks_commands[] = {
	{ "peek", peek_run, "length unended linear address result us count " KTTEST_WHERE_NUMBERS,
	  KTTEST_WHERE_WORDS },
	{}
};

const struct kttest_subject kttest_peeks = { .commands = peeks_commands };
