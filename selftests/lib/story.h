/* SPDX-License-Identifier: GPL-2.0-only */
/* Made-up traces with calls that nest, for the analyses and the exports. */
#ifndef KT_SELFTESTS_STORY_H
#define KT_SELFTESTS_STORY_H

#include "lib/synth.h"

#define STORY_STACK	0xffffc90000104000ULL

/* An entry, @depth bytes down the task's stack, from call site @site of @caller. */
struct kt_event *story_call(struct synth *synth, u32 cpu, u64 time, const char *function,
			     const char *caller, u32 site, u64 depth);
/* The return of @entry, which is a copy, and was flagged KT_EVENTF_PAIRED. */
struct kt_event *story_return(struct synth *synth, u32 cpu, u64 time, struct kt_event entry,
			       u64 value);

/*
 * From 1 s on, with a name or a marker of each kind that could be taken for code:
 *
 *	a"b,c;d on CPU 0, 3 times:	(sys_read) > vfs_read > rw_verify, <img/src=x>
 *					vfs_read returns 7 after 1, 2 and 3 us
 *	an interrupt on CPU 0:		(irq_entry) > tick
 *	=1+1 on CPU 1:			(kthread) > work, after 5 lost records
 *	markers:			</script><script>hacked=1</script> and ESC [31m
 */
struct synth *story_new(void);

/*
 * A fixture for the page, with more than it can show at once:
 *
 *	even		5,000 calls, spread evenly from 1 to 64 us on a logarithmic axis
 *	timed_0 to 69	3 calls each, of 1 us
 *	unlink_slowly_...	2 calls: one takes 100 ms, and the other has no return
 *	cold		one call, by the task "other"
 *	late		on CPU 1, whose ring has wrapped and holds only the last 50 ms
 */
struct synth *story_crowd(void);

/*
 * Two timed calls of mount. Each works for 1 us, and calls check, for 1 us, and io, for 4 and
 * then 8 us. The second time, check and so mount fail with EINVAL. io's argument is 1 and then 2.
 */
struct synth *story_mounts(void);

/* A synth_workload() in which tasks, paths, arguments and durations hardly ever repeat. */
struct kt_source *story_churn(u64 nr_records);

#endif
