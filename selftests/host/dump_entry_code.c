// SPDX-License-Identifier: GPL-2.0-only
/* Calls from the kernel's entry code are not nested in calls that are over. Traces are fixtures. */
#include "kselftest_harness.h"
#include "lib/dump.h"
#include "lib/story.h"

/* Whether a call from @caller, @bytes deeper in the stack than the one before, is inside it. */
static bool nests(const char *caller, u64 bytes)
{
	struct synth *synth = synth_new(1);

	story_call(synth, 0, 1000, "earlier", "root", 0, 200);
	story_call(synth, 0, 2000, "later", caller, 0, 200 + bytes);
	dump_save(synth_source(synth));
	return *dump_output("ktracedump --tree t.kt 2>/dev/null | awk '"
			    "/ earlier/ { outer = index($0, \"earlier\") } "
			    "!/^#/ && index($0, \"later\") > outer'");
}

TEST(any_other_caller_is_placed_by_its_depth)
{
	EXPECT_TRUE(nests("vfs_read", 100));
	EXPECT_TRUE(nests("el0_svc_common.constprop.0", 100));
}

TEST(the_way_to_and_from_user_mode_lies_within_nothing)
{
	static const char * const callers[] = {
		/* Linux 6 */
		"do_syscall_64", "syscall_exit_to_user_mode", "irqentry_exit_to_user_mode",
		"el0_svc", "do_notify_resume",
		/* Linux 7.3 */
		"exit_to_user_mode_loop", "x64_sys_call", "asm_exit_to_user_mode",
		"el0t_64_sync_handler",
		/* FRED */
		"fred_entry_from_user", "fred_int80_emulation",
	};

	for (size_t i = 0; i < ARRAY_SIZE(callers); i++) {
		EXPECT_FALSE(nests(callers[i], 1000))
			TH_LOG("%s", callers[i]);
	}
}

TEST(an_exception_lies_within_a_call_only_if_its_saved_registers_fit_between)
{
	static const char * const callers[] = {
		"sysvec_apic_timer_interrupt", "asm_sysvec_apic_timer_interrupt", "el1_abort",
		/* Linux 7.3 */
		"irqentry_exit", "raw_irqentry_exit_cond_resched", "arm64_exit_to_kernel_mode",
		/* FRED */
		"fred_extint", "fred_sysvec_apic_timer_interrupt", "fred_entry_from_kernel",
	};

	for (size_t i = 0; i < ARRAY_SIZE(callers); i++) {
		EXPECT_FALSE(nests(callers[i], 100))
			TH_LOG("%s", callers[i]);
		EXPECT_TRUE(nests(callers[i], 1000))
			TH_LOG("%s", callers[i]);
	}
}

TEST_HARNESS_MAIN
