// SPDX-License-Identifier: GPL-2.0-only
#include <linux/pid.h>
#include <linux/sched/signal.h>
#include <linux/ktime.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "compat.h"
#include "core/tasks.h"
#include "core/tracepoints.h"

/* A process that is left out has its classes moved up, out of the gates' sight. */
#define HIDDEN_SHIFT	4
#define BOTH_PLACES(classes)	((classes) | (classes) << HIDDEN_SHIFT)

static u8 unhidden(u8 byte)
{
	return (byte | byte >> HIDDEN_SHIFT) & (BIT(HIDDEN_SHIFT) - 1);
}

static u8 classes_of(const struct kt_tasks *tasks, pid_t tgid)
{
	return unhidden(READ_ONCE(tasks->classes[tgid])) & READ_ONCE(tasks->inherited);
}

/* Called with ->lock held. The process may move to another cgroup meanwhile. */
static void set_classes(struct kt_tasks *tasks, pid_t tgid, u8 classes)
{
	u8 old = READ_ONCE(tasks->classes[tgid]), new;
	const struct kt_left_out *reason;
	bool hidden = false;

	list_for_each_entry(reason, &tasks->left_out, link)
		hidden |= reason->tgid == tgid;
	do {
		new = (classes | (unhidden(old) & KT_TASK_CGROUP)) << (hidden ? HIDDEN_SHIFT : 0);
	} while (!try_cmpxchg(&tasks->classes[tgid], &old, new));
}

/* Sets or clears one class of a process, hidden or not, in any context. It is a full barrier. */
static void assign_class(u8 *byte, u8 class, bool set)
{
	u8 old = READ_ONCE(*byte), new;

	do {
		new = old & ~BOTH_PLACES(class);
		if (set)
			new |= old & KT_TASK_ANY ? class : class << HIDDEN_SHIFT;
	} while (!try_cmpxchg(byte, &old, new));
}

/* Looks again afterwards, as it may have overwritten what the hook on a move had just set. */
static void note_cgroup(struct kt_tasks *tasks, struct task_struct *thread)
{
	const struct kt_cgroup *cgroup = READ_ONCE(tasks->cgroup);
	bool inside;

	if (!cgroup)
		return;
	do {
		inside = kt_cgroup_holds_task(cgroup, thread);
		assign_class(&tasks->classes[thread->tgid], KT_TASK_CGROUP, inside);
	} while (inside != kt_cgroup_holds_task(cgroup, thread));
}

/* Runs before the child does, and overwrites whatever an earlier bearer of its id left. */
static void task_created(void *data, struct task_struct *task, kt_clone_flags_t clone_flags)
{
	struct kt_tasks *tasks = data;

	if (!thread_group_leader(task))
		return;
	WRITE_ONCE(tasks->classes[task->tgid], classes_of(tasks, current->tgid));
	note_cgroup(tasks, task);
}

/* Runs before the write to cgroup.procs returns. */
static void task_moved(void *data, struct cgroup *to, const char *path, struct task_struct *task,
		       bool whole_process)
{
	struct kt_tasks *tasks = data;
	const struct kt_cgroup *cgroup = READ_ONCE(tasks->cgroup);

	if (cgroup && kt_cgroup_is_v2(to))
		assign_class(&tasks->classes[task->tgid], KT_TASK_CGROUP,
			     kt_cgroup_holds(cgroup, to));
}

/* A thread that has exited stays in its cgroup when the rest of its process moves on. */
static struct task_struct *live_thread(struct task_struct *process)
{
	struct task_struct *thread;

	for_each_thread(process, thread)
		if (!(READ_ONCE(thread->flags) & PF_EXITING))
			return thread;
	return NULL;
}

static void note_all_cgroups(struct kt_tasks *tasks)
{
	struct task_struct *task;

	rcu_read_lock();
	for_each_process(task)
		note_cgroup(tasks, live_thread(task) ?: task);
	rcu_read_unlock();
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

static int hook_moves(struct kt_tasks *tasks)
{
	int err = hook_forks(tasks);

	if (err || tasks->hooked_moves)
		return err;
	err = kt_cgroup_hook_moves(task_moved, tasks);
	tasks->hooked_moves = !err;
	return err;
}

void kt_tasks_unhook_unused(struct kt_tasks *tasks)
{
	if (tasks->hooked_moves && !(tasks->following && tasks->cgroup)) {
		kt_cgroup_unhook_moves(task_moved, tasks);
		tasks->hooked_moves = false;
	}
	if (!tasks->following || (tasks->inherited == KT_TASK_ANY && !tasks->cgroup))
		unhook_forks(tasks);
}

int kt_tasks_follow(struct kt_tasks *tasks)
{
	int err = 0;

	if (tasks->cgroup)
		err = hook_moves(tasks);
	else if (tasks->inherited != KT_TASK_ANY)
		err = hook_forks(tasks);
	if (!err && tasks->cgroup)
		note_all_cgroups(tasks);
	tasks->following = !err;
	return err;
}

void kt_tasks_unfollow(struct kt_tasks *tasks)
{
	tasks->following = false;
	kt_tasks_unhook_unused(tasks);
}

static void update_wanted(struct kt_tasks *tasks)
{
	u8 chosen = (tasks->nr_chosen ? KT_TASK_CHOSEN : 0) | (tasks->cgroup ? KT_TASK_CGROUP : 0);

	WRITE_ONCE(tasks->wanted, tasks->run_class ?: chosen ?: KT_TASK_ANY);
}

int kt_tasks_prepare_cgroup(struct kt_tasks *tasks)
{
	return tasks->following ? hook_moves(tasks) : 0;
}

/* Without a cgroup, its class is not wanted, so the processes that had it may keep it. */
void kt_tasks_choose_cgroup(struct kt_tasks *tasks, struct kt_cgroup *cgroup)
{
	struct kt_cgroup *old = tasks->cgroup;

	/* The cgroup before the pointer. Partner: the hooks' dependent loads. */
	smp_store_release(&tasks->cgroup, cgroup);
	/* No hook may still be going by the old one, or by none. */
	if (tasks->hooked_moves)
		tracepoint_synchronize_unregister();
	if (cgroup && tasks->following)
		note_all_cgroups(tasks);
	kt_tasks_unhook_unused(tasks);
	update_wanted(tasks);
	kfree(old);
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
	kt_tasks_unhook_unused(tasks);
	if (tasks->hooked)
		tracepoint_synchronize_unregister();

	mutex_lock(&tasks->lock);
	for (; (at = memchr_inv(at, KT_TASK_ANY, end - at)); at++)
		assign_class(at, class, false);
	mutex_unlock(&tasks->lock);
}

static bool descends_from(struct task_struct *task, pid_t tgid)
{
	while (task->tgid && task->tgid != tgid && pid_alive(task))
		task = rcu_dereference(task->real_parent);
	return task->tgid == tgid;
}

static void choose_descendants(struct kt_tasks *tasks, pid_t tgid)
{
	struct task_struct *task;

	mutex_lock(&tasks->lock);
	rcu_read_lock();
	for_each_process(task)
		if (descends_from(task, tgid))
			set_classes(tasks, task->tgid, classes_of(tasks, task->tgid) | KT_TASK_CHOSEN);
	rcu_read_unlock();
	mutex_unlock(&tasks->lock);
}

int kt_tasks_choose(struct kt_tasks *tasks, u64 pid, bool descendants)
{
	pid_t tgid = find_process(pid);
	int err, i;

	if (tgid < 0)
		return tgid;
	err = add_class(tasks, tgid, KT_TASK_CHOSEN);
	if (err)
		return err;
	if (descendants)
		choose_descendants(tasks, tgid);
	/* A fork that was under way may have handed on what its parent had until now. */
	if (descendants && tasks->hooked) {
		tracepoint_synchronize_unregister();
		choose_descendants(tasks, tgid);
	}

	for (i = 0; i < tasks->nr_chosen && i < KT_STATUS_PIDS; i++)
		if (tasks->chosen[i] == tgid)
			break;
	if (i < KT_STATUS_PIDS) {
		tasks->chosen[i] = tgid;
		tasks->chosen_trees |= descendants << i;
	}
	tasks->nr_chosen += i == tasks->nr_chosen || i == KT_STATUS_PIDS;
	update_wanted(tasks);
	return 0;
}

void kt_tasks_choose_all(struct kt_tasks *tasks)
{
	tasks->nr_chosen = 0;
	memset(tasks->chosen, 0, sizeof(tasks->chosen));
	tasks->chosen_trees = 0;
	kt_tasks_choose_cgroup(tasks, NULL);
	remove_class(tasks, KT_TASK_CHOSEN);
}

void kt_tasks_status(const struct kt_tasks *tasks, struct kt_status *status)
{
	status->nr_pids = tasks->nr_chosen;
	memcpy(status->pids, tasks->chosen, sizeof(status->pids));
	status->tree_pids = tasks->chosen_trees;
	if (tasks->started_class)
		status->run_choice = tasks->started_class == KT_TASK_RUN ? KT_RUN_CHOSE_COMMAND :
									   KT_RUN_CHOSE_ALL;
}

void kt_tasks_census(struct kt_tasks *tasks, struct kt_status *status)
{
	struct task_struct *task;
	bool alive = false;

	if (!tasks->nr_chosen && !tasks->cgroup)
		return;
	if (tasks->nr_chosen && !tasks->hooked)
		catch_up(tasks);
	rcu_read_lock();
	for_each_process(task) {
		struct task_struct *thread = live_thread(task);

		alive |= classes_of(tasks, task->tgid) & KT_TASK_CHOSEN &&
			 atomic_read(&task->signal->live);
		status->cgroup_processes += thread && tasks->cgroup &&
					    kt_cgroup_holds_task(tasks->cgroup, thread);
	}
	rcu_read_unlock();
	if (tasks->nr_chosen && !alive)
		status->flags |= KT_STATUS_TASKS_GONE;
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
