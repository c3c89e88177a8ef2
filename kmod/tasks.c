// SPDX-License-Identifier: GPL-2.0-only
#include <linux/pid.h>
#include <linux/sched/signal.h>
#include <linux/ktime.h>
#include <linux/vmalloc.h>

#include "compat.h"
#include "tasks.h"
#include "tracepoints.h"

/* The process that owns a run has its classes moved up, out of the gates' sight. */
#define HIDDEN_SHIFT	4

static void inherit(struct kt_tasks *tasks, pid_t child, pid_t parent)
{
	u8 classes = READ_ONCE(tasks->classes[parent]);

	classes |= classes >> HIDDEN_SHIFT;
	WRITE_ONCE(tasks->classes[child], classes & READ_ONCE(tasks->inherited));
}

/* Before the child first runs. Whatever an earlier bearer of its id left is overwritten. */
static void task_created(void *data, struct task_struct *task, kt_clone_flags_t clone_flags)
{
	if (thread_group_leader(task))
		inherit(data, task->tgid, current->tgid);
}

/* Gives their classes to processes that were forked unwatched. Parents come first. */
static void catch_up(struct kt_tasks *tasks)
{
	u64 now = ktime_get_ns();
	struct task_struct *task;

	rcu_read_lock();
	for_each_process(task)
		if (task->start_time >= tasks->current_ns && task->tgid != tasks->runner)
			inherit(tasks, task->tgid, rcu_dereference(task->real_parent)->tgid);
	rcu_read_unlock();
	tasks->current_ns = now;
}

static int hook_forks(struct kt_tasks *tasks)
{
	int err;

	if (tasks->hooked)
		return 0;
	err = kt_tracepoint_register(task_newtask, task_created, tasks);
	if (err)
		return err;
	tasks->hooked = true;
	catch_up(tasks);
	return 0;
}

static void unhook_forks(struct kt_tasks *tasks)
{
	if (!tasks->hooked)
		return;
	tasks->current_ns = ktime_get_ns();
	kt_tracepoint_unregister(task_newtask, task_created, tasks);
	tasks->hooked = false;
}

int kt_tasks_follow(struct kt_tasks *tasks)
{
	int err = tasks->inherited == KT_TASK_ANY ? 0 : hook_forks(tasks);

	tasks->following = !err;
	return err;
}

void kt_tasks_unfollow(struct kt_tasks *tasks)
{
	unhook_forks(tasks);
	tasks->following = false;
}

static void update_wanted(struct kt_tasks *tasks)
{
	WRITE_ONCE(tasks->wanted,
		   tasks->run_class ?: tasks->nr_chosen ? KT_TASK_CHOSEN : KT_TASK_ANY);
}

/* The initial namespace's id for the process of a task in the caller's, or an errno. */
static pid_t find_process(u64 pid)
{
	struct task_struct *task;
	pid_t tgid;

	if (pid >= PID_MAX_LIMIT)
		return -ESRCH;
	rcu_read_lock();
	task = pid_task(find_vpid(pid), PIDTYPE_PID);
	tgid = task ? task->tgid : -ESRCH;
	rcu_read_unlock();
	return tgid;
}

static u8 as_stored(const struct kt_tasks *tasks, pid_t tgid, u8 class)
{
	return tgid && tgid == tasks->runner ? class << HIDDEN_SHIFT : class;
}

static int add_class(struct kt_tasks *tasks, pid_t tgid, u8 class)
{
	int err = tasks->following ? hook_forks(tasks) : 0;

	if (err)
		return err;
	/* Children that it has already are not future ones. */
	if (!tasks->hooked)
		catch_up(tasks);
	WRITE_ONCE(tasks->inherited, tasks->inherited | class);
	WRITE_ONCE(tasks->classes[tgid], tasks->classes[tgid] | as_stored(tasks, tgid, class));
	return 0;
}

static void remove_class(struct kt_tasks *tasks, u8 class)
{
	u8 *at = tasks->classes, *end = at + PID_MAX_LIMIT;

	if (!(tasks->inherited & class))
		return;
	WRITE_ONCE(tasks->inherited, tasks->inherited & ~class);
	/* No fork may still be handing it on. */
	if (tasks->inherited == KT_TASK_ANY)
		unhook_forks(tasks);
	else if (tasks->hooked)
		tracepoint_synchronize_unregister();

	for (; (at = memchr_inv(at, KT_TASK_ANY, end - at)); at++)
		WRITE_ONCE(*at, *at & ~(class | class << HIDDEN_SHIFT));
}

int kt_tasks_choose(struct kt_tasks *tasks, u64 pid)
{
	pid_t tgid = find_process(pid);
	int err, i;

	if (tgid < 0)
		return tgid;
	err = add_class(tasks, tgid, KT_TASK_CHOSEN);
	if (err)
		return err;

	for (i = 0; i < tasks->nr_chosen && i < KT_STATUS_PIDS; i++)
		if (tasks->chosen[i] == tgid)
			return 0;
	if (i < KT_STATUS_PIDS)
		tasks->chosen[i] = tgid;
	tasks->nr_chosen++;
	update_wanted(tasks);
	return 0;
}

void kt_tasks_choose_all(struct kt_tasks *tasks)
{
	tasks->nr_chosen = 0;
	memset(tasks->chosen, 0, sizeof(tasks->chosen));
	update_wanted(tasks);
	remove_class(tasks, KT_TASK_CHOSEN);
}

int kt_tasks_begin_run(struct kt_tasks *tasks, u64 pid, bool all)
{
	u8 *own = &tasks->classes[current->tgid];

	if (pid) {
		pid_t tgid = find_process(pid);
		int err = tgid < 0 ? tgid : add_class(tasks, tgid, KT_TASK_RUN);

		if (err)
			return err;
	} else if (!tasks->hooked) {
		catch_up(tasks);
	}

	tasks->runner = current->tgid;
	WRITE_ONCE(*own, *own << HIDDEN_SHIFT);
	tasks->run_class = pid ? KT_TASK_RUN : all ? KT_TASK_ANY : 0;
	update_wanted(tasks);
	return 0;
}

void kt_tasks_end_run(struct kt_tasks *tasks)
{
	inherit(tasks, tasks->runner, tasks->runner);
	tasks->runner = 0;
	tasks->run_class = 0;
	update_wanted(tasks);
	remove_class(tasks, KT_TASK_RUN);
}

int kt_tasks_init(struct kt_tasks *tasks)
{
	tasks->classes = vmalloc(PID_MAX_LIMIT);
	if (!tasks->classes)
		return -ENOMEM;
	memset(tasks->classes, KT_TASK_ANY, PID_MAX_LIMIT);
	tasks->inherited = KT_TASK_ANY;
	update_wanted(tasks);
	return 0;
}

void kt_tasks_destroy(struct kt_tasks *tasks)
{
	vfree(tasks->classes);
}
