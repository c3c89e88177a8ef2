/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KT_ARCH_X86_H
#define KT_ARCH_X86_H

#include <linux/mm.h>
#include <linux/uaccess.h>
#include <asm/ibt.h>
#include <asm/text-patching.h>
#include <asm/tsc.h>

#include "x86_local.h"

#define KT_ARCH		KT_ARCH_X86_64
#define KT_VA_BITS	(__VIRTUAL_MASK_SHIFT + 1)
#define KT_PTE_ADDRESS_MASK PTE_PFN_MASK
/* The arithmetic flags are the hook's own by the time that we see them. */
#define KT_PSR_MASK	(X86_EFLAGS_TF | X86_EFLAGS_IF | X86_EFLAGS_DF | X86_EFLAGS_AC)

static __always_inline u32 kt_psr(void)
{
	return arch_local_save_flags();
}

/* Only a paravirtualised Xen guest keeps its interrupt flag elsewhere. */
#define kt_plain_psr()		native_save_fl()
#define kt_plain_psr_works()	(!cpu_feature_enabled(X86_FEATURE_XENPV))

static __always_inline u32 kt_regs_psr(const struct pt_regs *regs)
{
	return regs->flags;
}

static __always_inline bool kt_psr_irqs_off(u32 psr)
{
	return !(psr & X86_EFLAGS_IF);
}

static __always_inline unsigned long kt_regs_caller(const struct pt_regs *regs)
{
	return READ_ONCE_NOCHECK(*(unsigned long *)regs->sp);
}

/*
 * An int3 is entered as an NMI is, and a probe may turn into a jump at any time.
 * Only the int3 leaves a gap above its registers, as room to emulate a call.
 */
static __always_inline bool kt_kprobe_trapped(const struct pt_regs *regs)
{
	return in_nmi() && regs->sp != (unsigned long)(regs + 1);
}

static __always_inline u32 kt_kprobe_share(const struct pt_regs *regs)
{
	return kt_kprobe_trapped(regs) ? NMI_OFFSET + HARDIRQ_OFFSET : PREEMPT_DISABLE_OFFSET;
}

#define KT_KRETPROBE_SHARE	PREEMPT_DISABLE_OFFSET

static inline u32 kt_trampoline_obstacle(void)
{
#ifdef X86_FEATURE_CALL_DEPTH
	/* That mitigation needs code at every call, which only the kernel can patch in. */
	if (cpu_feature_enabled(X86_FEATURE_CALL_DEPTH))
		return KT_WRAP_CALL_DEPTH;
#endif
	return kt_plain_psr_works() ? 0 : KT_WRAP_XEN_PV;
}

#define kt_trampoline_use(ops, code)	((ops)->trampoline = (unsigned long)(code))
#define kt_trampoline_psr()		kt_plain_psr()
#define KT_SAVED_REGISTERS		6
#define KT_PUSHED_BY_CALL		8
#define kt_strip_signature(address)	(address)

/* Makes up for what system suspends have done to the TSC. */
extern u64 kt_tsc_offset;

static __always_inline u64 kt_cycles(void)
{
	return kt_tsc() + kt_tsc_offset;
}

static inline u64 kt_cycles_hz(void)
{
	return tsc_khz * 1000ULL;
}

static inline bool kt_cycles_unreliable(void)
{
	return check_tsc_unstable();
}

/* A site is a NOP, a call, a jump to a BPF trampoline or, while it is being patched, an int3. */
static inline bool kt_x86_is_site(const u8 *code)
{
	return code[0] == CALL_INSN_OPCODE || code[0] == JMP32_INSN_OPCODE ||
	       code[0] == INT3_INSN_OPCODE || !memcmp(code, "\x0f\x1f\x44\x00\x00", CALL_INSN_SIZE);
}

/* With IBT, an ENDBR may come first, or the NOP that it was sealed with. */
static inline unsigned long kt_hook_address(unsigned long function)
{
	u8 code[ENDBR_INSN_SIZE + CALL_INSN_SIZE];

	if (copy_from_kernel_nofault(code, (void *)function, sizeof(code)))
		return 0;
	if (kt_x86_is_site(code))
		return function;
	return kt_x86_is_site(code + ENDBR_INSN_SIZE) ? function + ENDBR_INSN_SIZE : 0;
}

static inline phys_addr_t kt_image_phys(unsigned long address)
{
	return address - __START_KERNEL_map + phys_base;
}

static inline bool kt_in_kernel_image(unsigned long address)
{
	return address >= __START_KERNEL_map && address < MODULES_VADDR;
}

static inline bool kt_is_data(unsigned long address)
{
	unsigned int level;
	pte_t *pte = lookup_address(address, &level);

	return pte && pte_present(*pte) && pte_flags(*pte) & (_PAGE_NX | _PAGE_RW);
}

#endif
