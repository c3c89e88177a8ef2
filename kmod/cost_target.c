// SPDX-License-Identifier: GPL-2.0-only
/* The one object of this module that is built with ftrace's hooks. */
#include <linux/compiler.h>

#include "cost_target.h"

/* The bodies differ, or the compiler could fold the functions into one. */
static __always_inline void do_nothing(void *lock, const int line)
{
	asm volatile("" : : "r" (lock), "i" (line) : "memory");
}

noinline notrace void kt_cost_unhooked(void *lock)
{
	do_nothing(lock, __LINE__);
}

noinline void kt_cost_hooked(void *lock)
{
	do_nothing(lock, __LINE__);
}

noinline void kt_cost_returning(void *lock)
{
	do_nothing(lock, __LINE__);
}

noinline void kt_cost_lock(void *lock)
{
	do_nothing(lock, __LINE__);
}

noinline void kt_cost_unlock(void *lock)
{
	do_nothing(lock, __LINE__);
}
