// SPDX-License-Identifier: GPL-2.0-only
#include <linux/mm_types.h>
#include <linux/vmalloc.h>
#include <trace/events/sched.h>

#include "compat.h"
#include "core/graph.h"
#include "core/tracepoints.h"

static_assert(KT_MAX_GRAPH_DEPTH + 1 < KT_GRAPH_UNLIMITED);

u8 *kt_graph_levels __read_mostly;
DEFINE_PER_CPU(u8, kt_graph_idle_levels);
u16 kt_graph_epoch __read_mostly;
u8 kt_graph_filter[KT_GRAPH_FILTER_SIZE] __read_mostly;
static bool following;

/* An earlier bearer of the id may have exited inside a root. */
static void task_created(void *data, struct task_struct *task, kt_clone_flags_t clone_flags)
{
	if (task->pid)
		WRITE_ONCE(kt_graph_levels[task->pid], 0);
}

/* A thread that is not its process's first takes over that one's id. */
static void task_executed(void *data, struct task_struct *task, pid_t old_pid,
			  struct linux_binprm *bprm)
{
	WRITE_ONCE(kt_graph_levels[task->pid], READ_ONCE(kt_graph_levels[old_pid]));
}

static void put_all_outside(void)
{
	unsigned int cpu;

	memset(kt_graph_levels, 0, PID_MAX_LIMIT);
	kt_graph_levels[0] = 1;
	for_each_possible_cpu(cpu)
		per_cpu(kt_graph_idle_levels, cpu) = 0;
}

int kt_graph_follow(void)
{
	int err;

	if (following)
		return 0;
	if (!kt_graph_levels)
		kt_graph_levels = vmalloc(PID_MAX_LIMIT);
	if (!kt_graph_levels)
		return -ENOMEM;
	put_all_outside();
	err = kt_tracepoint_register(task_newtask, task_created, NULL);
	if (err)
		return err;
	err = kt_tracepoint_register(sched_process_exec, task_executed, NULL);
	if (err)
		kt_tracepoint_unregister(task_newtask, task_created, NULL);
	following = !err;
	return err;
}

void kt_graph_unfollow(void)
{
	if (!following)
		return;
	following = false;
	/* The calls that are in progress now change nothing when they return. */
	WRITE_ONCE(kt_graph_epoch, kt_graph_epoch + 1);
	kt_tracepoint_unregister_nosync(sched_process_exec, task_executed, NULL);
	kt_tracepoint_unregister(task_newtask, task_created, NULL);
	put_all_outside();
}

void kt_graph_exit(void)
{
	vfree(kt_graph_levels);
}
