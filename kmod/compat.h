/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The differences between the kernels that we build for.
 * Distributions backport, so each test is for a feature and none for a version.
 * The KT_HAVE_* macros are the results of compat_probes.c.
 */
#ifndef KT_COMPAT_H
#define KT_COMPAT_H

#include <linux/ftrace.h>
#include <linux/hrtimer.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/syscore_ops.h>
#include <trace/events/task.h>
#include <trace/events/timer.h>

#include "compat_found.h"

/* 6.15: "x86/cpuid: Refactor <asm/cpuid.h>" */
#ifdef KT_HAVE_CPUID_API
#include <asm/cpuid/api.h>
#endif

/* Before 7.3, the preemption count has no field for nested interrupt disables. */
#ifndef HARDIRQ_DISABLE_MASK
#define HARDIRQ_DISABLE_MASK	0
#endif

#ifdef KT_HAVE_LOCK_IRQ_DISABLE
#define KT_WITH_LOCK_IRQ_DISABLE(...)	__VA_ARGS__,
#else
#define KT_WITH_LOCK_IRQ_DISABLE(...)
#endif

/* 6.9: "crash: split vmcoreinfo exporting code out from crash_core.c" */
#if defined(CONFIG_VMCORE_INFO)
#include <linux/vmcore_info.h>
#define kt_vmcoreinfo_phys()	paddr_vmcoreinfo_note()
#elif defined(CONFIG_CRASH_CORE)
#include <linux/crash_core.h>
#define kt_vmcoreinfo_phys()	paddr_vmcoreinfo_note()
#else
#define kt_vmcoreinfo_phys()	0
#endif

/* 6.2: "ftrace: abstract DYNAMIC_FTRACE_WITH_ARGS accesses" */
#if defined(ftrace_regs_get_argument) || \
	(defined(CONFIG_ARM64) && defined(CONFIG_DYNAMIC_FTRACE_WITH_ARGS))
#define kt_fregs_arg(fregs, n)	ftrace_regs_get_argument(fregs, n)
#define kt_fregs_sp(fregs)	ftrace_regs_get_stack_pointer(fregs)
#else
#define kt_fregs_arg(fregs, n)	regs_get_kernel_argument(&(fregs)->regs, n)
#define kt_fregs_sp(fregs)	kernel_stack_pointer(&(fregs)->regs)
#endif

#ifdef CONFIG_X86_64
/* If the function has fewer, this reads a word of its caller's frame, which KASAN must allow. */
#define kt_fregs_seventh_arg(fregs)	READ_ONCE_NOCHECK(((unsigned long *)kt_fregs_sp(fregs))[1])
#else
#define kt_fregs_seventh_arg(fregs)	kt_fregs_arg(fregs, 6)
#endif

/* 6.10: "Compiler Attributes: Add __uninitialized macro" */
#ifndef __uninitialized
#define __uninitialized
#endif

/* 6.18 renamed the option. */
#define KT_CFI	(IS_ENABLED(CONFIG_CFI) || IS_ENABLED(CONFIG_CFI_CLANG))

#ifdef KT_HAVE_PROBESTUB
#define kt_tracepoint_stub(tracepoint)	((tracepoint)->probestub)
#else
#define kt_tracepoint_stub(tracepoint)	((void)(tracepoint), NULL)
#endif

/* Whether tracepoints call their handlers with preemption off. */
#ifdef KT_HAVE_TRACEPOINT_FAST_SRCU
#define KT_TRACEPOINTS_HOLD_CPU	false
#else
#define KT_TRACEPOINTS_HOLD_CPU	true
#endif

/* 6.3: "mm: introduce vma->vm_flags wrapper functions" */
static inline void kt_vma_forbid(struct vm_area_struct *vma, unsigned long flags)
{
#ifdef KT_HAVE_VM_FLAGS_CLEAR
	vm_flags_clear(vma, flags);
#else
	vma->vm_flags &= ~flags;
#endif
}

/* The entry of a mutex's first waiter, or NULL. It may be gone at once, so only compare it. */
static __always_inline const void *kt_mutex_first_waiter(const struct mutex *mutex)
{
#if defined(CONFIG_PREEMPT_RT)
	return NULL;
#elif defined(KT_HAVE_MUTEX_FIRST_WAITER)
	return READ_ONCE(mutex->first_waiter);
#else
	return list_empty(&mutex->wait_list) ? NULL : READ_ONCE(mutex->wait_list.next);
#endif
}

/* 6.4: "module: replace module_layout with module_memory" */
#ifdef KT_HAVE_MODULE_MEMORY
#define kt_module_rodata(mod)		((mod)->mem[MOD_RODATA].base)
#define kt_module_rodata_bytes(mod)	((mod)->mem[MOD_RODATA].size)
#else
#define kt_module_rodata(mod)		((mod)->core_layout.base + (mod)->core_layout.text_size)
#define kt_module_rodata_bytes(mod)	((mod)->core_layout.ro_size - (mod)->core_layout.text_size)
#endif

/* 6.13: "hrtimers: Introduce hrtimer_setup() to replace hrtimer_init()" */
#ifndef KT_HAVE_HRTIMER_SETUP
#define hrtimer_setup(timer, callback, clock, mode) do {	\
	hrtimer_init(timer, clock, mode);			\
	(timer)->function = callback;				\
} while (0)
#endif

/* 6.19: "syscore: Pass context data to callbacks" */
#ifdef KT_HAVE_REGISTER_SYSCORE
#define KT_SYSCORE_ARGS		void *data
#define KT_DEFINE_SYSCORE(name, down, up) \
	static struct syscore name = { \
		.ops = &(const struct syscore_ops){ .suspend = down, .resume = up } \
	}
#define kt_register_syscore	register_syscore
#define kt_unregister_syscore	unregister_syscore
#else
#define KT_SYSCORE_ARGS		void
#define KT_DEFINE_SYSCORE(name, down, up) \
	static struct syscore_ops name = { .suspend = down, .resume = up }
#define kt_register_syscore	register_syscore_ops
#define kt_unregister_syscore	unregister_syscore_ops
#endif

/* In 6.18, task_newtask's clone flags became a u64. */
#define KT_CLONE_FLAGS_ARE_U64 \
	__same_type(&trace_task_newtask, (void (*)(struct task_struct *, u64))NULL)
#define kt_clone_flags_t	typeof(__builtin_choose_expr(KT_CLONE_FLAGS_ARE_U64, 0ULL, 0UL))

/* In 7.3, hrtimer_expire_entry has the time itself, and no longer a pointer to it. */
#define KT_HRTIMER_NOW_IS_VALUE \
	__same_type(&trace_hrtimer_expire_entry, (void (*)(struct hrtimer *, ktime_t))NULL)
#define kt_hrtimer_now_t \
	typeof(__builtin_choose_expr(KT_HRTIMER_NOW_IS_VALUE, (ktime_t)0, (ktime_t *)NULL))

#endif
