// SPDX-License-Identifier: GPL-2.0-only
/* A live patch that makes kttest_long() return one more than its argument. */
#include <linux/livepatch.h>
#include <linux/module.h>

#include "traced.h"

static __traced long ktpatch_long(u64 value)
{
	return kttest_opaque(value + 1);
}

static struct klp_func functions[] = { { .old_name = "kttest_long", .new_func = ktpatch_long }, {} };
static struct klp_object objects[] = { { .name = "kttest", .funcs = functions }, {} };
static struct klp_patch patch = { .mod = THIS_MODULE, .objs = objects };

static int __init ktpatch_init(void)
{
	return klp_enable_patch(&patch);
}

static void __exit ktpatch_exit(void)
{
}

module_init(ktpatch_init);
module_exit(ktpatch_exit);

MODULE_DESCRIPTION("A live patch for ktracer's tests");
MODULE_LICENSE("GPL");
MODULE_INFO(livepatch, "Y");
