/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What ktracer.ko and ktracer_landing.ko agree on.
 *
 * To see a function return, the trampoline pushes a small frame and then a new return
 * address, a "landing", on top of the caller's. A task may sleep in such a wrapped call for
 * ever, so the landings are in a module of their own that is never unloaded once used.
 *
 * That module may be older than ktracer.ko. To change anything here, give it and its
 * symbol new names.
 */
#ifndef KT_LANDING_H
#define KT_LANDING_H

/* A short frame is a struct kt_wrap_frame. A long one has this many more bytes below that. */
#define KT_LONG_EXTRA_BYTES	80
/* Both landings lie in the first so many bytes from the short one. */
#define KT_LANDINGS_BYTES	64

/* The frame-pointer unwinder of x86-64 needs a frame record between a frame and its landing. */
#if defined(CONFIG_X86_64) && defined(CONFIG_UNWINDER_FRAME_POINTER)
#define KT_FRAME_RECORD_BYTES	16
#else
#define KT_FRAME_RECORD_BYTES	0
#endif

#ifndef __ASSEMBLY__

#include <linux/types.h>

struct kt_wrap_frame {
	u64 entry_time;
	unsigned long hook_end;
#ifdef CONFIG_ARM64
	unsigned long fp;
#endif
	unsigned long caller;		/* the function's real return address */
};

struct kt_landings {
	unsigned long short_frame, long_frame;
	/*
	 * Sets the code that each landing calls, or NULL for none. That code does not come
	 * back, but drops the frame itself and returns to the function's caller. Old code
	 * may be running until every task has slept or left the kernel.
	 */
	void (*set_handlers)(void (*short_frame)(void), void (*long_frame)(void));
};

extern const struct kt_landings kt_landings_v1;

#endif
#endif
