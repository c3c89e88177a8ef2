/* SPDX-License-Identifier: GPL-2.0-only */
/* The tests compile this in user space too. The includer supplies PSR_I_BIT and GIC_PRIO_IRQON. */
#ifndef KT_ARM64_PSR_H
#define KT_ARM64_PSR_H

/*
 * With pseudo-NMIs, the kernel masks interrupts by priority and leaves DAIF alone.
 * Records show that as the I bit. @pmr is evaluated only if @by_priority.
 */
#define kt_arm64_psr(daif, by_priority, pmr) \
	((daif) | ((by_priority) && (pmr) != GIC_PRIO_IRQON ? PSR_I_BIT : 0))

#endif
