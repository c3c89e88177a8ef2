/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What each architecture supplies:
 *
 * KT_ARCH, KT_PSR_MASK    as in struct kt_info.
 * KT_VA_BITS,
 * KT_PTE_ADDRESS_MASK     as in struct kt_crash_descriptor.
 * kt_psr()                the status flags, for a record.
 * kt_plain_psr()          the same but quicker, for use if kt_plain_psr_works().
 * kt_regs_psr()           the same, of probed code.
 * kt_psr_irqs_off()       whether those flags say that interrupts are off.
 * kt_regs_caller()        the return address, at a function's first instruction.
 * kt_kprobe_share(),
 * KT_KRETPROBE_SHARE      what the way to a handler adds to the preemption count,
 *                         unless that way is through ftrace.
 * kt_cycles()             the clock of records.
 * kt_cycles_hz()          its nominal rate.
 * kt_cycles_unreliable()  whether CPUs may disagree about it.
 * kt_local_cmpxchg(),
 * kt_local_inc()          atomic against this CPU's interrupts and NMIs, and
 *                         barriers to the compiler alone.
 * kt_trampoline_obstacle()
 *                         why hooks cannot call the trampoline, as in kt_info.wrap_obstacle.
 * kt_trampoline_use()     makes the hooks of an ftrace_ops call it.
 * kt_trampoline_psr()     as kt_psr(), for where the trampoline is in use.
 * KT_SAVED_REGISTERS      how many words of arguments it saves around a call to C.
 * KT_PUSHED_BY_CALL       the bytes of stack that a call instruction takes.
 * kt_strip_signature()    a return address from a frame, without its authentication code.
 * kt_hook_address()       where the ftrace site of a hookable function lies;
 *                         0 if the address is not the start of one after all.
 * kt_in_kernel_image()    whether an address can only be the core kernel's.
 * kt_image_phys()         the physical address of one that is.
 * kt_is_data()            whether a mapped kernel address holds no code.
 */
#ifndef KT_ARCH_H
#define KT_ARCH_H

#include <ktracer.h>

#ifdef CONFIG_X86_64
#include "x86.h"
#else
#include "arm64.h"
#endif

#endif
