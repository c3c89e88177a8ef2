// SPDX-License-Identifier: GPL-2.0-only
/* Fixtures for the module's decisions in situations that no guest can produce. */
#include <ktracer.h>

#include "kselftest_harness.h"

/* As in the arm64 headers of Linux 6.12. */
#define PSR_I_BIT		0x80
#define PSR_A_BIT		0x100
#define GIC_PRIO_IRQON		0xe0
#define GIC_PRIO_IRQOFF		0xc0
#define GIC_PRIO_PSR_I_SET	0x10

#include "../../kmod/arch/arm64_psr.h"
#include "../../kmod/arch/entry_frame.h"

TEST(interrupts_masked_by_priority_show_as_off)
{
	EXPECT_EQ(0, kt_arm64_psr(0, true, GIC_PRIO_IRQON));
	EXPECT_EQ(KT_PSR_ARM64_I | PSR_A_BIT, kt_arm64_psr(PSR_A_BIT, true, GIC_PRIO_IRQOFF));
	EXPECT_EQ(KT_PSR_ARM64_I, kt_arm64_psr(PSR_I_BIT, true, GIC_PRIO_IRQON | GIC_PRIO_PSR_I_SET));
}

TEST(without_pseudo_nmis_the_priority_means_nothing)
{
	EXPECT_EQ(0, kt_arm64_psr(0, false, GIC_PRIO_IRQOFF));
	EXPECT_EQ(KT_PSR_ARM64_I, kt_arm64_psr(PSR_I_BIT, false, GIC_PRIO_IRQON));
}

/* The stack pointer at each step of an x86-64 system call's entry. */
TEST(an_nmi_gets_user_registers_only_once_all_are_saved)
{
	const unsigned long stack = 0xffffc90000404000, top = stack + 16384, frame = top - 21 * 8L;
	const unsigned long user_stack = 0x7ffc12345678, entry_stack = 0xfffffe0000002fd8;

	EXPECT_FALSE(kt_user_regs_saved(user_stack, stack, frame));
	EXPECT_FALSE(kt_user_regs_saved(entry_stack, stack, frame));
	for (unsigned long sp = top; sp > frame; sp -= 8)
		EXPECT_FALSE(kt_user_regs_saved(sp, stack, frame));
	EXPECT_TRUE(kt_user_regs_saved(frame, stack, frame));
	EXPECT_TRUE(kt_user_regs_saved(frame - 4096, stack, frame));
}

TEST_HARNESS_MAIN
