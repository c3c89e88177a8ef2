/* SPDX-License-Identifier: GPL-2.0-only */
/* What our assembly takes from the kernel. The native benchmark has a stand-in. */

#include <linux/linkage.h>
#include <linux/objtool.h>
#include <asm/percpu.h>
#include <asm/unwind_hints.h>

#include "compat_found.h"

#ifdef KT_HAVE_PCPU_HOT
#define KT_CURRENT		PER_CPU_VAR(pcpu_hot + KT_HOT_current_task)
#define KT_PREEMPT_COUNT	PER_CPU_VAR(pcpu_hot + KT_HOT_preempt_count)
#else
#define KT_CURRENT		PER_CPU_VAR(current_task)
#define KT_PREEMPT_COUNT	PER_CPU_VAR(__preempt_count)
#endif
