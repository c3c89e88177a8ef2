// SPDX-License-Identifier: GPL-2.0-only
#include "lib/rows/lock_code.h"

#include <fnmatch.h>
#include <stdint.h>

#define WRAPPER(pattern_, member_)	{ .pattern = pattern_, .wrapper = true, .member = member_ }
#define CALLER(pattern_, member_)	{ .pattern = pattern_, .caller = true, .member = member_ }
#define TAKES(pattern_, kind_, mode_)	{ .pattern = pattern_, .kind = kind_, .mode = mode_ }
#define INSIDE(pattern_)		{ .pattern = pattern_ }

static const char rq_lock[] = "rq_lock";

/* The first match counts. Names are matched without leading underscores or a clone's suffix. */
static const struct kt_lock_function functions[] = {
	WRAPPER("raw_spin_rq_lock*", rq_lock),
	/* Compilers inline that into the scheduler's core. */
	CALLER("@(schedule|sched_tick|scheduler_tick|sched_ttwu_pending|do_sched_yield)", rq_lock),
	WRAPPER("@(task_rq|double_rq|this_rq|rq)_lock?(_irq|_irqsave)", NULL),
	WRAPPER("mmap_@(read|write)_lock*", "mmap_lock"),
	WRAPPER("@(folio_lruvec_lock|folio_lruvec_relock)*", "lru_lock"),
	WRAPPER("pte_offset_map_lock", "pte_lock"),
	WRAPPER("lock_task_sighand", "siglock"),
	WRAPPER("lock_timer_base", "timer_base_lock"),
	WRAPPER("futex_q_lock", "futex_bucket_lock"),
	WRAPPER("@(atomic|refcount)_dec_and_*lock*", NULL),

	TAKES("?(do_)?(raw_|rt_)spin_@(lock|trylock|unlock)*", KT_LOCK_SPINLOCK, 0),
	TAKES("?(do_)?(raw_|rt_)read_@(lock|trylock|unlock)*", KT_LOCK_RWLOCK, KT_WAITF_READ),
	TAKES("?(do_)?(raw_|rt_)write_@(lock|trylock|unlock)*", KT_LOCK_RWLOCK, KT_WAITF_WRITE),
	TAKES("?(ww_)mutex_lock*", KT_LOCK_MUTEX, 0),
	TAKES("down_read*", KT_LOCK_RWSEM, KT_WAITF_READ),
	TAKES("down_write*", KT_LOCK_RWSEM, KT_WAITF_WRITE),
	/* On PREEMPT_RT those two jump to these. An rwlock's function stays in the stack. */
	TAKES("rwbase_read_lock", KT_LOCK_RWSEM, KT_WAITF_READ),
	TAKES("rwbase_write_lock", KT_LOCK_RWSEM, KT_WAITF_WRITE),

	INSIDE("down?(_common|_interruptible|_killable|_timeout)"),
	INSIDE("percpu_@(down_read|down_write|rwsem_wait)*"),
	INSIDE("?(native_|pv_)queued_@(spin|read|write)_lock_slowpath"),
	INSIDE("@(rwsem_down|rwbase|rtlock)_*"),
	INSIDE("?(ww_)rt_mutex_?(slow)lock*"),
	INSIDE("?(do_)@(trace|traceiter)_contention_*"),
};

const char *kt_lock_kind_name(enum kt_lock_kind kind)
{
	static const char * const names[] = {
		[KT_LOCK_SPINLOCK] = "spinlock", [KT_LOCK_RWLOCK] = "rwlock",
		[KT_LOCK_MUTEX] = "mutex", [KT_LOCK_RWSEM] = "rwsem",
		[KT_LOCK_PERCPU_RWSEM] = "percpu-rwsem", [KT_LOCK_SEMAPHORE] = "semaphore",
		[KT_LOCK_RTMUTEX] = "rtmutex",
	};

	return names[kind];
}

static const struct kt_lock_function *match(const char *name)
{
	const struct kt_lock_function *found = NULL;
	char *bare = kt_strdup(name + strspn(name, "_"));

	*strchrnul(bare, '.') = '\0';
	for (size_t i = 0; i < ARRAY_SIZE(functions) && !found; i++)
		if (!fnmatch(functions[i].pattern, bare, FNM_EXTMATCH))
			found = &functions[i];
	free(bare);
	return found;
}

const struct kt_lock_function *kt_lock_code_find(struct kt_lock_code *code,
						 const struct kt_symbol *symbol)
{
	u32 id;

	if (!symbol)
		return NULL;
	id = kt_map_add(&code->seen, (uintptr_t)symbol, 0);
	if (id == code->functions.n)
		*kt_vec_push(&code->functions) = match(symbol->name);
	return code->functions.at[id];
}

/* A run queue is never freed, so its lock keeps its name for callers that take others too. */
const char *kt_lock_code_member(struct kt_lock_code *code, const struct kt_lock_function *function,
				u64 address)
{
	if (!function || !function->member)
		return kt_map_find(&code->run_queues, address, 0) != KT_MAP_NONE ? rq_lock : NULL;
	if (function->member == rq_lock && code->run_queues.n < KT_MAX_CPUS)
		kt_map_add(&code->run_queues, address, 0);
	return function->member;
}

void kt_lock_code_free(struct kt_lock_code *code)
{
	kt_map_free(&code->run_queues);
	kt_map_free(&code->seen);
	free(code->functions.at);
}
