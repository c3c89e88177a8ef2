// SPDX-License-Identifier: GPL-2.0-only
/* Symbols to look up: variables of each size, and functions that are easily confused. */
#include <linux/kernel.h>
#include <linux/objtool.h>

#include "kttest.h"

static u8 kttest_u8 __used = 0x81;
static u16 kttest_u16 __used = 0x8202;
static u32 kttest_u32 __used = 0x84040404;
static u64 kttest_u64 __used = 0x8808080808080808;

static int set_run(const struct kttest_args *args)
{
	WRITE_ONCE(kttest_u8, kttest_number(args, "u8", kttest_u8));
	WRITE_ONCE(kttest_u16, kttest_number(args, "u16", kttest_u16));
	WRITE_ONCE(kttest_u32, kttest_number(args, "u32", kttest_u32));
	WRITE_ONCE(kttest_u64, kttest_number(args, "u64", kttest_u64));
	return 0;
}

#define DEFINE_LOOKALIKE(function, symbol)		\
	static void function(long round) asm(symbol);	\
	static __traced void function(long round)	\
	{						\
		kttest_use(round);			\
	}

DEFINE_LOOKALIKE(foo_isra, "foo.isra.0")
DEFINE_LOOKALIKE(foo_constprop, "foo.constprop.0")
DEFINE_LOOKALIKE(foo_part, "foo.part.0")
DEFINE_LOOKALIKE(foo_llvm, "foo.llvm.12")
DEFINE_LOOKALIKE(foo_cold, "foo.cold")
DEFINE_LOOKALIKE(foobar, "foobar")

/* objtool insists that foo.cold is reached by a jump from foo. */
static __traced void foo(long round)
{
	foo_cold(round);
}

/* With frame pointers it is a call. */
STACK_FRAME_NON_STANDARD_FP(foo_cold);

static void repeat(void (*function)(long round), long times)
{
	long round;

	for (round = 0; round < times; round++)
		function(round);
}

static int lookalikes_run(const struct kttest_args *args)
{
	repeat(foo, 1);
	repeat(foo_isra, 2);
	repeat(foo_constprop, 3);
	repeat(foo_part, 4);
	repeat(foo_llvm, 5);
	repeat(foobar, 6);
	return 0;
}

/* Its address is never taken, so it needs no landing pad before its hook. */
static __traced void kttest_direct(long round)
{
	kttest_use(round);
}

static __traced void kttest_indirect(long round)
{
	kttest_use(round);
}

static int hooks_run(const struct kttest_args *args)
{
	void (*indirect)(long round) = kttest_indirect;
	long round;

	for (round = 0; round < 3; round++)
		kttest_direct(round);
	OPTIMIZER_HIDE_VAR(indirect);
	repeat(indirect, 5);
	return 0;
}

static const struct kttest_command symbols_commands[] = {
	{ "set", set_run, "u8 u16 u32 u64" },
	{ "lookalikes", lookalikes_run },
	{ "hooks", hooks_run },
	{}
};

const struct kttest_subject kttest_symbols = { .commands = symbols_commands };
