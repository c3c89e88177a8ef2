/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel's names for memory ordering, for code that is shared with the module. */
#ifndef KT_BASE_BARRIER_H
#define KT_BASE_BARRIER_H

#define READ_ONCE(x)		__atomic_load_n(&(x), __ATOMIC_RELAXED)
#define WRITE_ONCE(x, value)	__atomic_store_n(&(x), value, __ATOMIC_RELAXED)
/* Earlier loads come before later ones. */
#define smp_rmb()		__atomic_thread_fence(__ATOMIC_ACQUIRE)
/* Earlier stores come before later ones. */
#define smp_wmb()		__atomic_thread_fence(__ATOMIC_RELEASE)
/* This load comes before all later accesses. */
#define smp_load_acquire(p)	__atomic_load_n(p, __ATOMIC_ACQUIRE)
/* This store comes after all earlier accesses. */
#define smp_store_release(p, v)	__atomic_store_n(p, v, __ATOMIC_RELEASE)

#endif
