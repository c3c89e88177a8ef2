// SPDX-License-Identifier: GPL-2.0-only
#include <linux/kprobes.h>
#include <linux/vmalloc.h>

#include "items/held_locks.h"

DEFINE_PER_CPU_ALIGNED(struct kt_held_locks, kt_held_locks);
static unsigned long (*missed_trylocks)(void);
/* A bit for each thread id; see kt_held_locks_switched(). */
static unsigned long *displaced;

int kt_held_locks_alloc(unsigned long (*missed)(void))
{
	missed_trylocks = missed;
	displaced = vzalloc(PID_MAX_LIMIT / BITS_PER_BYTE);
	return displaced ? 0 : -ENOMEM;
}

void kt_held_locks_free(void)
{
	vfree(displaced);
}

static __always_inline void forget_all(struct kt_held_locks *held)
{
	WRITE_ONCE(held->shown, 0);
	WRITE_ONCE(held->claimed, 0);
}

void kt_held_locks_reset(void)
{
	struct kt_held_locks *held = this_cpu_ptr(&kt_held_locks);

	WRITE_ONCE(held->complete, false);
	forget_all(held);
}

void kt_held_locks_complete(void)
{
	struct kt_held_locks *held = raw_cpu_ptr(&kt_held_locks);

	if (test_bit(current->pid, displaced))
		clear_bit(current->pid, displaced);
	WRITE_ONCE(held->missed, missed_trylocks());
	WRITE_ONCE(held->complete, true);
}
NOKPROBE_SYMBOL(kt_held_locks_complete);

/*
 * The last task's run queue lock has been released. Any other that it left was
 * only asked for, and will be taken unseen when and where it runs again. So it
 * is marked, and a CPU that runs a marked task starts afresh. This is the one
 * write that CPUs share, and takes a preemption within those few instructions.
 */
void kt_held_locks_switched(pid_t last)
{
	struct kt_held_locks *held = raw_cpu_ptr(&kt_held_locks);

	if (unlikely(READ_ONCE(held->claimed))) {
		set_bit(last, displaced);
		forget_all(held);
	}
	if (unlikely(test_bit(current->pid, displaced)))
		WRITE_ONCE(held->complete, false);
}
NOKPROBE_SYMBOL(kt_held_locks_switched);

/* Returns whether a trylock has gone by unseen, which makes the list incomplete. */
bool kt_held_locks_doubt(void)
{
	struct kt_held_locks *held = raw_cpu_ptr(&kt_held_locks);

	if (READ_ONCE(held->missed) == missed_trylocks())
		return false;
	WRITE_ONCE(held->complete, false);
	return true;
}
NOKPROBE_SYMBOL(kt_held_locks_doubt);
