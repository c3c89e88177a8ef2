// SPDX-License-Identifier: GPL-2.0-only
/* The one object of this module that is built with ftrace's hooks. */
#include <linux/compiler.h>

#include "control/calibration_targets.h"

/* The bodies differ, or the compiler could fold the functions into one. */
static __always_inline void do_nothing(void *lock, const int line)
{
	asm volatile("" : : "r" (lock), "i" (line) : "memory");
}

noinline notrace void kt_calibrate_unhooked(void *lock)
{
	do_nothing(lock, __LINE__);
}

noinline void kt_calibrate_hit(void *lock)
{
	do_nothing(lock, __LINE__);
}

noinline void kt_calibrate_return(void *lock)
{
	do_nothing(lock, __LINE__);
}

noinline void kt_calibrate_wrap(void *lock)
{
	do_nothing(lock, __LINE__);
}

/* A kprobe can turn into a jump only where there is room for one. */
noinline notrace void kt_calibrate_jump(void *lock)
{
	asm volatile("nop; nop; nop; nop; nop");
	do_nothing(lock, __LINE__);
}

noinline notrace void kt_calibrate_trap(void *lock)
{
#ifdef CONFIG_X86_64
	/* It cannot where a branch leads into that room. */
	asm volatile("nop; jmp 1f; 1: nop");
#else
	asm volatile("nop");
#endif
	do_nothing(lock, __LINE__);
}

noinline void kt_calibrate_lock(void *lock)
{
	do_nothing(lock, __LINE__);
}

noinline void kt_calibrate_unlock(void *lock)
{
	do_nothing(lock, __LINE__);
}
