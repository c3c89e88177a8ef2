/* SPDX-License-Identifier: GPL-2.0-only */
/* The whole of a twin module. The two differ only in name. */
#include <linux/module.h>

#include "traced.h"

static u64 kttwin_total __used;

static __traced void work(unsigned int round)
{
	kttest_use(round);
	WRITE_ONCE(kttwin_total, kttwin_total + 1);
}

static int kttwin_call(const char *text, const struct kernel_param *param)
{
	unsigned int calls, round;
	int err;

	err = kstrtouint(text, 0, &calls);
	if (err)
		return err;
	for (round = 0; round < calls; round++)
		work(round);
	return 0;
}

module_param_call(calls, kttwin_call, NULL, NULL, 0200);
MODULE_PARM_DESC(calls, "Call work() this many times");

MODULE_DESCRIPTION("One of two modules with the same static function, for ktracer's tests");
