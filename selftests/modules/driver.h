/* SPDX-License-Identifier: GPL-2.0-only */
/* A driver that works in its init function. With REBUILT, it is a later build of itself. */
#include <linux/module.h>

#include "traced.h"

static unsigned int seed;
module_param(seed, uint, 0);
MODULE_PARM_DESC(seed, "What the init function passes to ktdriver_probe()");

static bool fail;
module_param(fail, bool, 0);
MODULE_PARM_DESC(fail, "Let the init function fail with ENODEV");

#ifdef REBUILT
/* The last arguments lie on the stack, where a wrapped call would not find them. */
static __traced long ktdriver_sum(long a, long b, long c, long d, long e, long f, long g, long h,
				  long i, long j)
{
	return kttest_opaque(a + b + c + d + e + f + g + h + i + j);
}

static __traced void ktdriver_extra(void)
{
	kttest_use(0);
}

#define SUM(first)	(ktdriver_extra(), ktdriver_sum(first, 1, 2, 3, 4, 5, 6, 7, 8, 64))
#else
static __traced long ktdriver_sum(long a, long b)
{
	return kttest_opaque(a + b);
}

#define SUM(first)	ktdriver_sum(first, 100)
#endif

static __traced int ktdriver_probe(unsigned int first)
{
	return SUM(first) == first + 100 ? 0 : -EIO;
}

static __traced int __init ktdriver_init(void)
{
	return ktdriver_probe(seed) ?: fail ? -ENODEV : 0;
}

static void __exit ktdriver_exit(void)
{
}

module_init(ktdriver_init);
module_exit(ktdriver_exit);

MODULE_DESCRIPTION("One of two builds of a driver, for ktracer's tests");
