// SPDX-License-Identifier: GPL-2.0-only
/* The module that wrapped calls return into. arch/landing.h says why there is one. */
#include <linux/module.h>
#include <linux/static_call.h>

#include "arch/landing.h"
#include "landing/symbols.h"

#ifdef CONFIG_X86_64
DEFINE_STATIC_CALL_NULL(kt_short_handler, void (void));
DEFINE_STATIC_CALL_NULL(kt_long_handler, void (void));
#define set_handler(name, code)	static_call_update(name, code)
#else
#define set_handler(name, code)	WRITE_ONCE(name, code)
#endif

static void set_handlers(void (*short_frame)(void), void (*long_frame)(void))
{
	static bool pinned;

	/* Counting the calls in progress would take a write that CPUs share. */
	if (!pinned)
		__module_get(THIS_MODULE);
	pinned = true;
	set_handler(kt_short_handler, short_frame);
	set_handler(kt_long_handler, long_frame);
}

const struct kt_landings kt_landings_v1 = {
	.short_frame	= (unsigned long)kt_landing,
	.long_frame	= (unsigned long)kt_long_landing,
	.set_handlers	= set_handlers,
};
EXPORT_SYMBOL_GPL(kt_landings_v1);

MODULE_DESCRIPTION("Return path of the calls that ktracer wraps");
MODULE_LICENSE("GPL");
