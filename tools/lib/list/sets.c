// SPDX-License-Identifier: GPL-2.0-only
/* The lists that are built in. */
#include "lib/list/list.h"

/* No kernel has all of these. To keep the set light, each event should hit few of them. */
static const char * const light_set[] = {
	/* System calls. The native names come first, since some of the others are aliases. */
	"__x64_sys_*", "__arm64_sys_*",
	"__ia32_sys_*", "__ia32_compat_sys_*", "__arm64_compat_sys_*",
	/* Task switches, seen by the task that gives up the CPU and by the one that gets it. */
	"schedule", "finish_task_switch",
	/* Interrupts on x86-64. */
	"__common_interrupt", "__sysvec_*",
	/*
	 * The handler of x86's reschedule interrupt has no __sysvec_ function. It is inlined
	 * into noinstr code, where neither ftrace nor kprobes can reach it, unless the CPU uses
	 * FRED. So the interrupt is also recorded where it is sent.
	 */
	"fred_sysvec_reschedule_ipi", "native_smp_send_reschedule",
	/* Interrupts on arm64, where ipi_handler() takes the reschedule interrupt too. */
	"generic_handle_domain_irq", "ipi_handler",
	/* Soft interrupts. */
	"handle_softirqs", "__do_softirq",
	/* The idle loop. */
	"do_idle", "schedule_idle",
};

static struct kt_entry *add_built_in(struct kt_list *list, const char *name)
{
	struct kt_entry *entry = kt_vec_push(&list->entries);

	entry->text = name;
	entry->name = name;
	entry->kind = strchr(name, '*') ? KT_ENTRY_GLOB : KT_ENTRY_NAME;
	entry->optional = true;
	return entry;
}

void kt_list_add_all(struct kt_list *list)
{
	add_built_in(list, "*");
}

void kt_list_add_light(struct kt_list *list)
{
	for (size_t i = 0; i < ARRAY_SIZE(light_set); i++)
		add_built_in(list, light_set[i])->module = KT_CORE_NAME;
}
