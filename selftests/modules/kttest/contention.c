// SPDX-License-Identifier: GPL-2.0-only
/* Waits of a known length for each kind of lock. */
#include <linux/completion.h>
#include <linux/delay.h>
#include <linux/kthread.h>
#include <linux/ktime.h>
#include <linux/mm_types.h>
#include <linux/mutex.h>
#include <linux/percpu-rwsem.h>
#include <linux/rtmutex.h>
#include <linux/semaphore.h>

#include "kttest.h"

#define MAX_US		USEC_PER_SEC

enum kind { MUTEX, READER, WRITER, PERCPU, SEMAPHORE, RTMUTEX, MMAP, RWLOCK, SPINLOCK };

static const char *const kind_names[] = {
	"mutex", "read", "write", "percpu", "semaphore", "rtmutex", "mmap", "rwlock", "spinlock",
};

static DEFINE_MUTEX(kttest_mutex);
static DECLARE_RWSEM(kttest_rwsem);
DEFINE_STATIC_PERCPU_RWSEM(kttest_percpu);
static struct semaphore kttest_semaphore = __SEMAPHORE_INITIALIZER(kttest_semaphore, 1);
static DEFINE_RT_MUTEX(kttest_rtmutex);
static DEFINE_RWLOCK(kttest_rwlock);
static DEFINE_SPINLOCK(kttest_spinlock);

struct contest {
	enum kind kind;
	u64 us;
	struct task_struct *waiter;
	struct mm_struct *mm;
	bool held, asking;
	unsigned long sleeps;	/* the waiter's, before it asked */
	u64 least_ns, got_ns;
	struct completion done;
};

/* A waiter for a spinlock gives no sign, and nor does one for an rwlock of PREEMPT_RT. */
static bool gives_sign(const struct contest *contest)
{
	return contest->kind < RWLOCK || (contest->kind == RWLOCK && !IS_ENABLED(CONFIG_PREEMPT_RT));
}

static bool is_waiting(const struct contest *contest)
{
	/* Partner: kttest_waiter(). */
	if (!smp_load_acquire(&contest->asking))
		return false;
	if (contest->kind < RWLOCK)
		return READ_ONCE(contest->waiter->nvcsw) != contest->sleeps;
#ifndef CONFIG_PREEMPT_RT
	if (contest->kind == RWLOCK)
		return arch_spin_is_locked(&kttest_rwlock.raw_lock.wait_lock);
#endif
	return true;
}

static void keep_waiting(struct contest *contest)
{
	bool may_sleep = contest->kind < RWLOCK;
	u64 start;

	WRITE_ONCE(contest->held, true);
	while (!is_waiting(contest)) {
		/* A waiter spins while the holder runs, and a short timer may expire unslept. */
		if (may_sleep)
			schedule_timeout_uninterruptible(2);
		cpu_relax();
	}
	start = ktime_get_ns();
	if (may_sleep)
		fsleep(contest->us);
	while (ktime_get_ns() - start < contest->us * NSEC_PER_USEC)
		cpu_relax();
	contest->least_ns = gives_sign(contest) ? ktime_get_ns() - start : 0;
}

static void note_got(struct contest *contest)
{
	contest->got_ns = ktime_get_ns();
}

#define WITH(take, release, lock)	do { take(lock); work(contest); release(lock); } while (0)

/* Does @work under the contest's lock. The holder shares it with nobody. */
static __always_inline void with_lock(struct contest *contest, bool waiter,
				      void (*work)(struct contest *contest))
{
	enum kind kind = contest->kind;

	if (kind == MUTEX)
		WITH(mutex_lock, mutex_unlock, &kttest_mutex);
	else if (kind == READER && waiter)
		WITH(down_read, up_read, &kttest_rwsem);
	else if (kind == READER || kind == WRITER)
		WITH(down_write, up_write, &kttest_rwsem);
	else if (kind == PERCPU && waiter)
		WITH(percpu_down_read, percpu_up_read, &kttest_percpu);
	else if (kind == PERCPU)
		WITH(percpu_down_write, percpu_up_write, &kttest_percpu);
	else if (kind == SEMAPHORE)
		WITH(down, up, &kttest_semaphore);
	else if (kind == RTMUTEX)
		WITH(rt_mutex_lock, rt_mutex_unlock, &kttest_rtmutex);
	else if (kind == MMAP)
		WITH(down_write, up_write, &contest->mm->mmap_lock);
	else if (kind == RWLOCK)
		WITH(write_lock, write_unlock, &kttest_rwlock);
	else
		WITH(spin_lock, spin_unlock, &kttest_spinlock);
}

static int kttest_holder(void *data)
{
	struct contest *contest = data;

	with_lock(contest, false, keep_waiting);
	kthread_complete_and_exit(&contest->done, 0);
}

/* Gives how long the wait took at most. */
static __traced u64 kttest_waiter(struct contest *contest)
{
	u64 start = ktime_get_ns();

	contest->sleeps = current->nvcsw;
	/* Partner: is_waiting(). */
	smp_store_release(&contest->asking, true);
	with_lock(contest, true, note_got);
	return contest->got_ns - start;
}

static int contend_run(const struct kttest_args *args)
{
	int kind = match_string(kind_names, ARRAY_SIZE(kind_names),
				kttest_word(args, "lock", "mutex"));
	u64 cpu = kttest_number(args, "cpu", nr_cpu_ids), most_ns;
	struct contest contest = {
		.kind = kind, .us = kttest_number(args, "us", 0),
		.waiter = current, .mm = current->mm,
	};
	struct task_struct *holder;

	if (kind < 0 || contest.us > MAX_US)
		return kttest_refuse("that is no kind of lock, or too long to hold one");
	if (cpu < nr_cpu_ids ? !cpu_online(cpu) || cpumask_test_cpu(cpu, current->cpus_ptr) :
			       kind >= RWLOCK)
		return kttest_refuse("the holder needs a CPU that the writer cannot run on");
	init_completion(&contest.done);
	holder = kthread_create(kttest_holder, &contest, "kttest_holder");
	if (IS_ERR(holder))
		return PTR_ERR(holder);
	if (cpu < nr_cpu_ids)
		kthread_bind(holder, cpu);
	wake_up_process(holder);
	while (!READ_ONCE(contest.held))
		usleep_range(100, 200);
	most_ns = kttest_waiter(&contest);
	wait_for_completion(&contest.done);
	return kttest_note("ns_min=%llu ns_max=%llu\n", contest.least_ns, most_ns);
}

static const struct kttest_command contention_commands[] = {
	{ "contend", contend_run, "us cpu", "lock" },
	{}
};

const struct kttest_subject kttest_contention = { .commands = contention_commands };
