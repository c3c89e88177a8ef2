// SPDX-License-Identifier: GPL-2.0-only
#include "lib/rows/entry_code.h"

/*
 * Names are matched by prefix, and the first match counts. Which of these functions
 * exist, and which are inlined, depends on the kernel's version and its compiler.
 * A name that is missing here only makes a guess worse.
 */
static const struct {
	const char *prefix;
	enum kt_entry_code kind;
} functions[] = {
	{ "ret_from_fork", KT_ENTRY_OUTERMOST },
	{ "exit_to_user_mode_", KT_ENTRY_OUTERMOST },
	{ "syscall_exit_to_user_mode", KT_ENTRY_OUTERMOST },
	{ "syscall_exit_work", KT_ENTRY_OUTERMOST },
	{ "syscall_trace_enter", KT_ENTRY_OUTERMOST },
	{ "irqentry_exit_to_user_mode", KT_ENTRY_OUTERMOST },
	{ "irqentry_", KT_ENTRY_EXCEPTION },
	{ "raw_irqentry_exit_cond_resched", KT_ENTRY_EXCEPTION },
	{ "dynamic_irqentry_exit_cond_resched", KT_ENTRY_EXCEPTION },
	/* x86-64. The assembly stubs show as callers after a tail call. */
	{ "entry_SYSCALL_", KT_ENTRY_OUTERMOST },
	{ "do_syscall_64", KT_ENTRY_OUTERMOST },
	{ "do_int80_", KT_ENTRY_OUTERMOST },
	{ "do_fast_syscall_32", KT_ENTRY_OUTERMOST },
	{ "__do_fast_syscall_32", KT_ENTRY_OUTERMOST },
	{ "x64_sys_call", KT_ENTRY_OUTERMOST },
	{ "ia32_sys_call", KT_ENTRY_OUTERMOST },
	{ "exc_", KT_ENTRY_EXCEPTION },
	{ "asm_exc_", KT_ENTRY_EXCEPTION },
	{ "do_user_addr_fault", KT_ENTRY_EXCEPTION },
	{ "sysvec_", KT_ENTRY_EXCEPTION },
	{ "asm_sysvec_", KT_ENTRY_EXCEPTION },
	{ "common_interrupt", KT_ENTRY_EXCEPTION },
	{ "asm_common_interrupt", KT_ENTRY_EXCEPTION },
	/* x86-64 with FRED, which replaces the interrupt descriptor table. */
	{ "asm_fred_entrypoint_user", KT_ENTRY_OUTERMOST },
	{ "fred_entry_from_user", KT_ENTRY_OUTERMOST },
	{ "fred_int", KT_ENTRY_OUTERMOST },
	{ "asm_fred_entrypoint_kernel", KT_ENTRY_EXCEPTION },
	{ "fred_", KT_ENTRY_EXCEPTION },
	/* arm64 */
	{ "el0_svc_common", KT_ENTRY_NONE },
	{ "el0_", KT_ENTRY_OUTERMOST },
	{ "el0t_", KT_ENTRY_OUTERMOST },
	{ "__el0_", KT_ENTRY_OUTERMOST },
	{ "asm_exit_to_user_mode", KT_ENTRY_OUTERMOST },
	{ "do_notify_resume", KT_ENTRY_OUTERMOST },
	{ "el1_", KT_ENTRY_EXCEPTION },
	{ "el1h_", KT_ENTRY_EXCEPTION },
	{ "arm64_enter_from_kernel_mode", KT_ENTRY_EXCEPTION },
	{ "arm64_exit_to_kernel_mode", KT_ENTRY_EXCEPTION },
	{ "__arm64_exit_to_kernel_mode", KT_ENTRY_EXCEPTION },
};

enum kt_entry_code kt_symbol_entry_code(const struct kt_symbol *symbol)
{
	for (size_t i = 0; symbol && i < ARRAY_SIZE(functions); i++) {
		const char *prefix = functions[i].prefix;

		if (symbol->name[0] == prefix[0] && !strncmp(symbol->name, prefix, strlen(prefix)))
			return kt_image_is_core(symbol->image) ? functions[i].kind : KT_ENTRY_NONE;
	}
	return KT_ENTRY_NONE;
}

bool kt_symbol_ends_task(const struct kt_symbol *symbol)
{
	static const char * const names[] = {
		"do_exit", "do_group_exit", "do_task_dead", "kthread_exit", "make_task_dead",
		"__x64_sys_exit", "__x64_sys_exit_group", "__arm64_sys_exit",
		"__arm64_sys_exit_group", "__ia32_sys_exit", "__ia32_sys_exit_group",
	};

	for (size_t i = 0; symbol && i < ARRAY_SIZE(names); i++)
		if (symbol->name[0] == names[i][0] && !strcmp(symbol->name, names[i]))
			return kt_image_is_core(symbol->image);
	return false;
}
