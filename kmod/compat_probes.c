// SPDX-License-Identifier: GPL-2.0-only
/*
 * Compile probes. This file is never linked: Kbuild compiles it once for each
 * PROBE_NAME below, and defines KT_HAVE_NAME in compat_found.h if that works.
 * Each comment gives the first mainline kernel for which it does.
 */
#include <linux/hrtimer.h>
#include <linux/mm.h>
#include <linux/mutex.h>
#include <linux/spinlock.h>
#include <linux/syscore_ops.h>
#include <linux/tracepoint.h>

/* 6.2 to 6.14, on x86-64 */
#ifdef PROBE_PCPU_HOT
int found = sizeof(struct pcpu_hot);
#endif

/* 6.3 */
#ifdef PROBE_VM_FLAGS_CLEAR
void *found = vm_flags_clear;
#endif

/* 6.5 */
#ifdef PROBE_PROBESTUB
int found = offsetof(struct tracepoint, probestub);
#endif

/* 6.4 */
#ifdef PROBE_MODULE_MEMORY
#include <linux/module.h>
int found = sizeof(struct module_memory);
#endif

/* 6.13; hrtimer_init() went in 6.15. */
#ifdef PROBE_HRTIMER_SETUP
void *found = hrtimer_setup;
#endif

/* 6.15 */
#ifdef PROBE_CPUID_API
#include <asm/cpuid/api.h>
#endif

/* 6.19, and later releases of 6.12 */
#ifdef PROBE_REGISTER_SYSCORE
void *found = register_syscore;
#endif

/* 7.3 or earlier; never on PREEMPT_RT. */
#ifdef PROBE_MUTEX_FIRST_WAITER
int found = offsetof(struct mutex, first_waiter);
#endif

/* 7.0. Until 6.12 there was such a domain too, but only for the idle loop. */
#ifdef PROBE_TRACEPOINT_FAST_SRCU
void *found[] = { &tracepoint_srcu, srcu_read_lock_fast_notrace };
#endif

/* 7.3 */
#ifdef PROBE_LOCK_IRQ_DISABLE
void *found[] = { _raw_spin_lock_irq_disable, _raw_spin_unlock_irq_enable };
#endif
