// SPDX-License-Identifier: GPL-2.0-only
/* The one object of this module that is built with ftrace's hooks. */
#include <linux/compiler.h>

#include "cost_target.h"

noinline void kt_cost_hooked(void)
{
	barrier();
}

noinline notrace void kt_cost_unhooked(void)
{
	barrier();
}
