// SPDX-License-Identifier: GPL-2.0-only
/* Spinlocks and rwlocks, taken in every way that there is. */
#include <linux/delay.h>
#include <linux/irq_work.h>
#include <linux/ktime.h>
#include <linux/mutex.h>
#include <linux/spinlock.h>

#include "kttest.h"

#define A		"kttest_a"
#define B		"kttest_b"
#define RW		"kttest_rw"
#define NONE		"none"
#define CHAIN		36
#define LINGER_NS	(15 * NSEC_PER_SEC)

static DEFINE_SPINLOCK(kttest_a);
static DEFINE_SPINLOCK(kttest_b);
static DEFINE_RWLOCK(kttest_rw);
static DEFINE_RAW_SPINLOCK(kttest_raw);
static DEFINE_RAW_SPINLOCK(kttest_timed);
static raw_spinlock_t kttest_chain[CHAIN];

static DEFINE_MUTEX(sights_lock);
static struct sight {
	const char *after;
	const char *held;
} sights[64];
static unsigned int nr_sights;

static bool lingering;

static __traced void kttest_holding(unsigned long index)
{
	kttest_use(index);
}

static void look(const char *after, const char *held)
{
	sights[nr_sights] = (struct sight){ after, held };
	kttest_holding(nr_sights++);
}

#define FORM(take, release, lock, ...) do {	\
	take(&lock, ##__VA_ARGS__);		\
	look(#take, #lock);			\
	release(&lock, ##__VA_ARGS__);		\
	look(#release, NONE);			\
} while (0)

#define TRY(take, release, lock) do {		\
	if (take(&lock)) {			\
		look(#take, #lock);		\
		release(&lock);			\
	}					\
} while (0)

static void plain_forms(void)
{
	FORM(spin_lock, spin_unlock, kttest_a);
	FORM(spin_lock_bh, spin_unlock_bh, kttest_a);
	FORM(spin_lock_irq, spin_unlock_irq, kttest_a);
#ifdef HARDIRQ_DISABLE_MASK
	FORM(spin_lock_irq_disable, spin_unlock_irq_enable, kttest_a);
#endif
	FORM(read_lock, read_unlock, kttest_rw);
	FORM(read_lock_bh, read_unlock_bh, kttest_rw);
	FORM(read_lock_irq, read_unlock_irq, kttest_rw);
	FORM(write_lock, write_unlock, kttest_rw);
	FORM(write_lock_bh, write_unlock_bh, kttest_rw);
	FORM(write_lock_irq, write_unlock_irq, kttest_rw);
}

static void saving_forms(void)
{
	unsigned long flags;

	FORM(spin_lock_irqsave, spin_unlock_irqrestore, kttest_a, flags);
	FORM(read_lock_irqsave, read_unlock_irqrestore, kttest_rw, flags);
	FORM(write_lock_irqsave, write_unlock_irqrestore, kttest_rw, flags);
}

static void trylocks(void)
{
	TRY(spin_trylock, spin_unlock, kttest_a);
	TRY(spin_trylock_bh, spin_unlock_bh, kttest_a);
	TRY(read_trylock, read_unlock, kttest_rw);
	TRY(write_trylock, write_unlock, kttest_rw);

	/* The bare lock is out of any tracer's sight, as another CPU's would be. */
	preempt_disable();
	look("preempt_disable", NONE);
	arch_spin_lock(&kttest_raw.raw_lock);
	TRY(raw_spin_trylock, raw_spin_unlock, kttest_raw);
	look("failed_trylock", NONE);
	arch_spin_unlock(&kttest_raw.raw_lock);
	preempt_enable();
}

static void nesting(void)
{
	spin_lock(&kttest_a);
	spin_lock_nested(&kttest_b, SINGLE_DEPTH_NESTING);
	look("nested", A "," B);
	spin_unlock(&kttest_a);
	look("out_of_order", B);
	write_lock_nested(&kttest_rw, SINGLE_DEPTH_NESTING);
	look("write_lock_nested", B "," RW);
	write_unlock(&kttest_rw);
	spin_unlock(&kttest_b);

	usleep_range(1000, 2000);
	look("sleep", NONE);
}

/* sparse cannot count locks that are taken in a loop, so these hide them from it. */
static __always_inline void take_link(int i)
{
	raw_spin_lock(&kttest_chain[i]);
	__release(&kttest_chain[i]);
}

static __always_inline void give_link(int i)
{
	__acquire(&kttest_chain[i]);
	raw_spin_unlock(&kttest_chain[i]);
}

static void chains(void)
{
	int i;

	take_link(CHAIN - 1);
	for (i = CHAIN - 1; i > 0; i--) {
		take_link(i - 1);
		give_link(i);
	}
	look("hand_over_hand", "kttest_chain");
	for (i = 1; i < CHAIN; i++)
		take_link(i);
	look("too_many", "unknown");
	for (i = 0; i < CHAIN; i++)
		give_link(i);
}

static void interrupt(struct irq_work *work)
{
	raw_spin_lock(&kttest_raw);
	look("interrupt", A ",kttest_raw");
	raw_spin_unlock(&kttest_raw);
}

static void interrupted(void)
{
	struct irq_work work = IRQ_WORK_INIT_HARD(interrupt);

	spin_lock(&kttest_a);
	irq_work_queue(&work);
	while (irq_work_is_busy(&work))
		cpu_relax();
	look("interrupt_return", A);
	spin_unlock(&kttest_a);
}

static int locks_run(const struct kttest_args *args)
{
	unsigned int i;
	int err;

	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		return -EOPNOTSUPP;
	mutex_lock(&sights_lock);
	nr_sights = 0;
	plain_forms();
	saving_forms();
	trylocks();
	nesting();
	chains();
	interrupted();
	err = kttest_note("count=%u\n", nr_sights);
	for (i = 0; !err && i < nr_sights; i++)
		err = kttest_note("after=%s held=%s\n", sights[i].after, sights[i].held);
	mutex_unlock(&sights_lock);
	return err;
}

/* Gives how long the lock was held at least. */
static __traced u64 kttest_hold(u64 ns)
{
	u64 start, now;

	raw_spin_lock(&kttest_timed);
	start = ktime_get_ns();
	do {
		now = ktime_get_ns();
	} while (now - start < ns);
	raw_spin_unlock(&kttest_timed);
	kttest_use(now);
	return now - start;
}

static int hold_run(const struct kttest_args *args)
{
	u64 ns = kttest_number(args, "us", 0) * NSEC_PER_USEC, start, inside;

	if (ns > NSEC_PER_SEC)
		return kttest_refuse("that is too long to hold a spinlock");
	start = ktime_get_ns();
	inside = kttest_hold(ns);
	return kttest_note("ns_min=%llu ns_max=%llu\n", inside, ktime_get_ns() - start);
}

static int relock_run(const struct kttest_args *args)
{
	u64 count = kttest_number(args, "count", 1), start = ktime_get_ns();

	while (count--) {
		raw_spin_lock(&kttest_timed);
		raw_spin_unlock(&kttest_timed);
	}
	return kttest_note("ns=%llu\n", ktime_get_ns() - start);
}

static int linger_run(const struct kttest_args *args)
{
	u64 end = ktime_get_ns() + LINGER_NS;

	raw_spin_lock(&kttest_timed);
	WRITE_ONCE(lingering, true);
	while (READ_ONCE(lingering) && ktime_get_ns() < end)
		cpu_relax();
	kttest_holding(0);
	raw_spin_unlock(&kttest_timed);

	raw_spin_lock(&kttest_timed);
	kttest_holding(1);
	raw_spin_unlock(&kttest_timed);
	return xchg(&lingering, false) ? -ETIMEDOUT : 0;
}

static int lingering_run(const struct kttest_args *args)
{
	if (!READ_ONCE(lingering))
		return -EAGAIN;
	if (kttest_number(args, "end", 0))
		WRITE_ONCE(lingering, false);
	return 0;
}

static int locks_init(void)
{
	int i;

	for (i = 0; i < CHAIN; i++) {
		raw_spin_lock_init(&kttest_chain[i]);
		lockdep_set_novalidate_class(&kttest_chain[i]);
	}
	return 0;
}

static const struct kttest_command locks_commands[] = {
	{ "locks", locks_run },
	{ "hold", hold_run, "us" },
	{ "relock", relock_run, "count" },
	{ "linger", linger_run },
	{ "lingering", lingering_run, "end" },
	{}
};

const struct kttest_subject kttest_locks = { .commands = locks_commands, .init = locks_init };
