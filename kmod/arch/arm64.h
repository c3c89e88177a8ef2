/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KT_ARCH_ARM64_H
#define KT_ARCH_ARM64_H

#include <linux/atomic.h>
#include <linux/irqflags.h>
#include <linux/percpu.h>
#include <linux/uaccess.h>
#include <asm/arch_timer.h>
#include <asm/brk-imm.h>
#include <asm/insn.h>

#include "arm64_psr.h"

#define KT_ARCH		KT_ARCH_ARM64
#define KT_VA_BITS	vabits_actual
#define KT_PTE_ADDRESS_MASK GENMASK_ULL(47, PAGE_SHIFT)
#define KT_PSR_MASK	(PSR_D_BIT | PSR_A_BIT | PSR_I_BIT | PSR_F_BIT)

static __always_inline u32 kt_psr(void)
{
	return kt_arm64_psr(read_sysreg(daif), system_uses_irq_prio_masking(),
			    read_sysreg_s(SYS_ICC_PMR_EL1));
}

#define kt_plain_psr()		read_sysreg(daif)
#define kt_plain_psr_works()	(!system_uses_irq_prio_masking())

static __always_inline u32 kt_regs_psr(const struct pt_regs *regs)
{
	return (regs->pstate & KT_PSR_MASK) | (irqs_priority_unmasked(regs) ? 0 : PSR_I_BIT);
}

static __always_inline bool kt_psr_irqs_off(u32 psr)
{
	return psr & PSR_I_BIT;
}

static __always_inline unsigned long kt_regs_caller(const struct pt_regs *regs)
{
	return regs->regs[30];
}

static __always_inline bool kt_kprobe_trapped(const struct pt_regs *regs)
{
	return true;
}

static __always_inline u32 kt_kprobe_share(const struct pt_regs *regs)
{
	return PREEMPT_DISABLE_OFFSET;
}

/* Where the return trampoline is a BRK, its exception holds preemption off as well. */
#ifdef KRETPROBES_BRK_IMM
#define KT_KRETPROBE_SHARE	(2 * PREEMPT_DISABLE_OFFSET)
#else
#define KT_KRETPROBE_SHARE	PREEMPT_DISABLE_OFFSET
#endif

/* Without FTRACE_OPS_FL_DIRECT, only a hook that calls no other ops looks at ->direct_call. */
#if defined(CONFIG_DYNAMIC_FTRACE_WITH_CALL_OPS) && defined(CONFIG_DYNAMIC_FTRACE_WITH_DIRECT_CALLS)
#define kt_trampoline_obstacle()	0
#define kt_trampoline_use(ops, code)	((ops)->direct_call = (unsigned long)(code))
#else
#define kt_trampoline_obstacle()	KT_WRAP_NO_DIRECT_CALLS
#define kt_trampoline_use(ops, code)	((void)(ops), (void)(code))
#endif

#define kt_trampoline_psr()		kt_psr()
#define KT_SAVED_REGISTERS		10
#define KT_PUSHED_BY_CALL		0
/* A kernel address has ones in place of the code. */
#define kt_strip_signature(address)	((address) | ~GENMASK(vabits_actual - 1, 0))

static __always_inline u64 kt_cycles(void)
{
	return __arch_counter_get_cntvct();
}

static inline u64 kt_cycles_hz(void)
{
	return arch_timer_get_cntfrq();
}

/* The architecture gives all CPUs one counter. */
static inline bool kt_cycles_unreliable(void)
{
	return false;
}

static __always_inline bool kt_local_cmpxchg(u64 *word, u64 old, u64 new)
{
	bool done;

	barrier();
	done = cmpxchg_relaxed(word, old, new) == old;
	barrier();
	return done;
}

static __always_inline void kt_local_inc(u64 *word)
{
	barrier();
	__percpu_add_case_64(word, 1);
	barrier();
}

/*
 * The site is the second of two patched instructions, the first of which saves the link
 * register. A BTI may precede them, and a kprobe may have replaced either it or that one.
 */
static inline unsigned long kt_hook_address(unsigned long function)
{
	const u32 mov_x9_lr = 0xaa1e03e9;
	u32 code[2];

	if (!IS_ALIGNED(function, AARCH64_INSN_SIZE) ||
	    copy_from_kernel_nofault(code, (void *)function, sizeof(code)))
		return 0;
	if (aarch64_insn_is_bti(code[0]) || code[1] == mov_x9_lr)
		function += AARCH64_INSN_SIZE;
	return function + AARCH64_INSN_SIZE;
}

/* Modules cannot walk the page tables here, so ask the MMU. */
static inline u64 kt_arm64_translate(unsigned long address, bool write)
{
	unsigned long flags;
	u64 par;

	local_irq_save(flags);
	if (write)
		asm volatile("at s1e1w, %0" : : "r" (address));
	else
		asm volatile("at s1e1r, %0" : : "r" (address));
	isb();
	par = read_sysreg_par();
	local_irq_restore(flags);
	return par;
}

static inline phys_addr_t kt_image_phys(unsigned long address)
{
	return address - kimage_voffset;
}

/* Modules lie all round the image, but only it is mapped at kimage_voffset. */
static inline bool kt_in_kernel_image(unsigned long address)
{
	u64 par = kt_arm64_translate(address, false);

	return !(par & SYS_PAR_EL1_F) &&
	       (par & GENMASK(51, 12)) == (kt_image_phys(address) & GENMASK(63, 12));
}

static inline bool kt_is_data(unsigned long address)
{
	return !(kt_arm64_translate(address, true) & SYS_PAR_EL1_F);
}

#endif
