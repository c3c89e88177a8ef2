// SPDX-License-Identifier: GPL-2.0-only
/* Calls that notice if their registers or their frames are disturbed. */
#include <linux/completion.h>
#include <linux/sched/task_stack.h>

#include "kttest.h"

/* ---- Every register that carries an argument or a result ---- */

struct two_words {
	u64 low, high;
};

static __always_inline struct two_words with_complement(u64 digits)
{
	digits = kttest_opaque(digits);
	return (struct two_words){ digits, ~digits };
}

#ifdef CONFIG_ARM64
static __traced struct two_words kttest_digits(u64 a, u64 b, u64 c, u64 d, u64 e, u64 f, u64 g, u64 h)
{
	return with_complement(a | b << 4 | c << 8 | d << 12 | e << 16 | f << 20 | g << 24 | h << 28);
}

#define call_digits()	kttest_digits(1, 2, 3, 4, 5, 6, 7, 8)
#define ALL_DIGITS	0x87654321
#else
static __traced struct two_words kttest_digits(u64 a, u64 b, u64 c, u64 d, u64 e, u64 f)
{
	return with_complement(a | b << 4 | c << 8 | d << 12 | e << 16 | f << 20);
}

#define call_digits()	kttest_digits(1, 2, 3, 4, 5, 6)
#define ALL_DIGITS	0x654321
#endif

static __traced void kttest_registers(void *data)
{
	for (u64 *left = data; *left; --*left) {
		struct two_words got = call_digits();

		if (got.low != ALL_DIGITS || got.high != ~got.low)
			break;
	}
}

static int registers_run(const struct kttest_args *args)
{
	u64 left = kttest_number(args, "count", 1);
	struct kttest_where where;

	return kttest_where_parse(&where, args) ?: kttest_run(&where, kttest_registers, &left) ?:
	       left ? -EIO : 0;
}

/* ---- A sleep for as long as the test likes ---- */

static DECLARE_COMPLETION(unparked);

static __traced long kttest_parked(long value)
{
	return wait_for_completion_killable(&unparked) ?: value;
}

static __traced long kttest_parking(long value)
{
	return kttest_opaque(kttest_parked(value)) + 1;
}

static __traced int kttest_park(const struct kttest_args *args)
{
	return kttest_parking(41) == 42 ? 0 : -EIO;
}

static int unpark_run(const struct kttest_args *args)
{
	complete(&unparked);
	return 0;
}

/* ---- Most of the stack ---- */

static __traced unsigned long kttest_descend(void)
{
	unsigned long calls = 1;
	char room[256];

	kttest_use(room);
	/* What is left has to serve the tracer and an interrupt. */
	if (current_stack_pointer - (unsigned long)task_stack_page(current) > THREAD_SIZE / 32 * 7)
		calls += kttest_descend();
	kttest_use(room);
	return calls;
}

static int descend_run(const struct kttest_args *args)
{
	return kttest_note("calls=%lu\n", kttest_descend());
}

static const struct kttest_command commands[] = {
	{ "registers", registers_run, "count " KTTEST_WHERE_NUMBERS, KTTEST_WHERE_WORDS },
	{ "park", kttest_park },
	{ "unpark", unpark_run },
	{ "descend", descend_run },
	{}
};

const struct kttest_subject kttest_frames = { .commands = commands };
