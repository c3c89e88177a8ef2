// SPDX-License-Identifier: GPL-2.0-only
#include <linux/pid.h>
#include <linux/sched/signal.h>
#include <linux/ktime.h>
#include <linux/vmalloc.h>

#include "compat.h"
#include "core/tasks.h"
#include "core/tracepoints.h"

/* A process that is left out has its classes moved up, out of the gates' sight. */
#define HIDDEN_SHIFT	4

static u8 classes_of(const struct kt_tasks *tasks, pid_t tgid)
{
	u8 byte = READ_ONCE(tasks->classes[tgid]);

	return (byte | byte >> HIDDEN_SHIFT) & READ_ONCE(tasks->inherited);
}

/* Called with ->lock held. */
static void set_classes(struct kt_tasks *tasks, pid_t tgid, u8 classes)
{
	const struct kt_left_out *reason;
	bool hidden = false;

	list_for_each_entry(reason, &tasks->left_out, link)
		hidden |= reason->tgid == tgid;
	WRITE_ONCE(tasks->classes[tgid], hidden ? classes << HIDDEN_SHIFT : classes);
}

/* Runs before the child does, and overwrites whatever an earlier bearer of its id left. */
static void task_created(void *data, struct task_struct *task, kt_clone_flags_t clone_flags)
{
	struct kt_tasks *tasks = data;

	if (thread_group_leader(task))
		WRITE_ONCE(tasks->classes[task->tgid], classes_of(tasks, current->tgid));
}

/* Gives their classes to processes that were forked unwatched. Parents come first. */
static void catch_up(struct kt_tasks *tasks)
{
	u64 now = ktime_get_ns();
	struct task_struct *task;

	mutex_lock(&tasks->lock);
	rcu_read_lock();
	for_each_process(task)
		if (task->start_time >= tasks->classified_ns)
			set_classes(tasks, task->tgid,
				    classes_of(tasks, rcu_dereference(task->real_parent)->tgid));
	rcu_read_unlock();
	mutex_unlock(&tasks->lock);
	tasks->classified_ns = now;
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
	tasks->classified_ns = ktime_get_ns();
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

static int add_class(struct kt_tasks *tasks, pid_t tgid, u8 class)
{
	int err = tasks->following ? hook_forks(tasks) : 0;

	if (err)
		return err;
	/* Children that it has already are not future ones. */
	if (!tasks->hooked)
		catch_up(tasks);
	WRITE_ONCE(tasks->inherited, tasks->inherited | class);
	mutex_lock(&tasks->lock);
	set_classes(tasks, tgid, classes_of(tasks, tgid) | class);
	mutex_unlock(&tasks->lock);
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

	mutex_lock(&tasks->lock);
	for (; (at = memchr_inv(at, KT_TASK_ANY, end - at)); at++)
		WRITE_ONCE(*at, *at & ~(class | class << HIDDEN_SHIFT));
	mutex_unlock(&tasks->lock);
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

bool kt_tasks_chosen_are_gone(struct kt_tasks *tasks)
{
	struct task_struct *task;
	bool alive = false;

	if (!tasks->nr_chosen)
		return false;
	if (!tasks->hooked)
		catch_up(tasks);
	rcu_read_lock();
	for_each_process(task)
		alive |= classes_of(tasks, task->tgid) & KT_TASK_CHOSEN &&
			 atomic_read(&task->signal->live);
	rcu_read_unlock();
	return !alive;
}

int kt_tasks_begin_run(struct kt_tasks *tasks, u64 pid, bool all)
{
	if (pid) {
		pid_t tgid = find_process(pid);
		int err = tgid < 0 ? tgid : add_class(tasks, tgid, KT_TASK_RUN);

		if (err)
			return err;
	}
	tasks->run_class = pid ? KT_TASK_RUN : all ? KT_TASK_ANY : 0;
	update_wanted(tasks);
	return 0;
}

void kt_tasks_end_run(struct kt_tasks *tasks)
{
	tasks->run_class = 0;
	update_wanted(tasks);
	remove_class(tasks, KT_TASK_RUN);
}

int kt_tasks_leave_out(struct kt_tasks *tasks, struct kt_left_out *reason)
{
	int err = 0;

	mutex_lock(&tasks->lock);
	if (!reason->tgid) {
		WRITE_ONCE(reason->tgid, current->tgid);
		list_add(&reason->link, &tasks->left_out);
		set_classes(tasks, current->tgid, classes_of(tasks, current->tgid));
	} else if (reason->tgid != current->tgid) {
		err = -EBUSY;
	}
	mutex_unlock(&tasks->lock);
	return err;
}

void kt_tasks_let_in(struct kt_tasks *tasks, struct kt_left_out *reason)
{
	mutex_lock(&tasks->lock);
	if (reason->tgid) {
		list_del(&reason->link);
		set_classes(tasks, reason->tgid, classes_of(tasks, reason->tgid));
		WRITE_ONCE(reason->tgid, 0);
	}
	mutex_unlock(&tasks->lock);
}

int kt_tasks_init(struct kt_tasks *tasks)
{
	tasks->classes = vmalloc(PID_MAX_LIMIT);
	if (!tasks->classes)
		return -ENOMEM;
	memset(tasks->classes, KT_TASK_ANY, PID_MAX_LIMIT);
	mutex_init(&tasks->lock);
	INIT_LIST_HEAD(&tasks->left_out);
	tasks->inherited = KT_TASK_ANY;
	update_wanted(tasks);
	return 0;
}

void kt_tasks_destroy(struct kt_tasks *tasks)
{
	vfree(tasks->classes);
}
