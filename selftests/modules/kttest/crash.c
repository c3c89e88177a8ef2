// SPDX-License-Identifier: GPL-2.0-only
/* A known last call, for crash dumps. */
#include <linux/kernel.h>
#include <linux/string.h>

#include "kttest.h"

static __traced void kttest_crashing(u64 seed, u64 *nowhere, bool by_panic)
{
	if (by_panic)
		panic("kttest: asked to");
	WRITE_ONCE(*nowhere, seed);
}

static int crash_run(const struct kttest_args *args)
{
	kttest_crashing(kttest_number(args, "seed", 0), NULL,
			!strcmp(kttest_word(args, "how", "oops"), "panic"));
	return -EIO;
}

static const struct kttest_command commands[] = {
	{ "crash", crash_run, .numbers = "seed", .words = "how" },
	{}
};

const struct kttest_subject kttest_crash = { .commands = commands };
