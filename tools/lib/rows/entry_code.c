// SPDX-License-Identifier: GPL-2.0-only
#include "lib/rows/entry_code.h"

/* A name that is missing here costs only a worse guess. */
static const struct {
	const char *prefix;
	enum kt_gate gate;
} gates[] = {
	{ "ret_from_fork", KT_GATE_OUTERMOST },
	{ "syscall_exit_to_user_mode", KT_GATE_OUTERMOST },
	{ "irqentry_exit_to_user_mode", KT_GATE_OUTERMOST },
	{ "irqentry_", KT_GATE_EXCEPTION },
	/* x86-64 */
	{ "do_syscall_64", KT_GATE_OUTERMOST },
	{ "do_int80_", KT_GATE_OUTERMOST },
	{ "__do_fast_syscall_32", KT_GATE_OUTERMOST },
	{ "exc_", KT_GATE_EXCEPTION },
	{ "do_user_addr_fault", KT_GATE_EXCEPTION },
	{ "sysvec_", KT_GATE_EXCEPTION },
	{ "common_interrupt", KT_GATE_EXCEPTION },
	/* arm64 */
	{ "el0_svc_common", KT_GATE_NONE },
	{ "el0_", KT_GATE_OUTERMOST },
	{ "el1_", KT_GATE_EXCEPTION },
};

enum kt_gate kt_symbol_gate(const struct kt_symbol *symbol)
{
	for (size_t i = 0; symbol && i < ARRAY_SIZE(gates); i++)
		if (symbol->name[0] == gates[i].prefix[0] &&
		    !strncmp(symbol->name, gates[i].prefix, strlen(gates[i].prefix)))
			return kt_image_is_core(symbol->image) ? gates[i].gate : KT_GATE_NONE;
	return KT_GATE_NONE;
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
