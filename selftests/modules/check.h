/* SPDX-License-Identifier: GPL-2.0-only */
/* The arguments of kttest's calls, for the module and for the tests. */
#ifndef KTTEST_CHECK_H
#define KTTEST_CHECK_H

#include <linux/types.h>

/*
 * Argument @arg of call number @counter by caller @id. The last four depend on
 * the first two and fill all 64 bits, so a record pieced together from two
 * calls does not pass for one.
 */
static inline __u64 kttest_check_arg(__u64 id, __u64 counter, unsigned int arg)
{
	if (arg < 2)
		return arg ? counter : id;
	return ((id << 40) + (counter << 3) + arg) * 0x9e3779b97f4a7c15ULL;
}

#endif
