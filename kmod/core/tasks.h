/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Which processes are recorded. Each has a byte of class bits under its id,
 * which its threads share and its children inherit, so that the trace path
 * decides with one load and nothing needs doing at a task switch.
 */
#ifndef KT_TASKS_H
#define KT_TASKS_H

#include <linux/mutex.h>

#include "core/cgroup.h"

#define KT_TASK_ANY	BIT(0)
#define KT_TASK_CHOSEN	BIT(1)	/* by KT_CMD_SELECT */
#define KT_TASK_RUN	BIT(2)	/* the run's command */
#define KT_TASK_CGROUP	BIT(3)	/* is in the chosen cgroup; this one is not inherited */
/* The upper bits hold the classes of a process that is left out, so no gate admits this one. */
#define KT_TASK_UNWANTED	BIT(7)

/* One reason for which a process is left out. */
struct kt_left_out {
	struct list_head link;
	pid_t tgid;		/* 0 while it is not in use */
};

struct kt_tasks {
	u8 *classes;		/* PID_MAX_LIMIT of them */
	u8 wanted;		/* the class to record */
	u8 inherited;		/* the classes that children get */
	u8 run_class;		/* what the run wants; 0 leaves it to the choice */
	u8 started_class;	/* @run_class when recording last started */
	struct mutex lock;	/* covers @left_out, and all of a running process's byte but its cgroup */
	struct list_head left_out;
	bool following;		/* between kt_tasks_follow() and kt_tasks_unfollow() */
	bool hooked;		/* into fork */
	u64 classified_ns;	/* processes forked after this, while unhooked, have no class yet */
	u32 nr_chosen;
	u32 chosen[KT_STATUS_PIDS];
	u32 chosen_trees;	/* a bit for each of @chosen that came with its descendants */
	struct kt_cgroup *cgroup;	/* NULL if none is chosen */
	bool hooked_moves;	/* between cgroups */
};

int kt_tasks_init(struct kt_tasks *tasks);
void kt_tasks_destroy(struct kt_tasks *tasks);

/* Forks are watched only between these, so that an idle module costs nothing. */
int kt_tasks_follow(struct kt_tasks *tasks);
void kt_tasks_unfollow(struct kt_tasks *tasks);

/* After any of these, the gates need updating. */
int kt_tasks_choose(struct kt_tasks *tasks, u64 pid, bool descendants);
void kt_tasks_choose_all(struct kt_tasks *tasks);
int kt_tasks_begin_run(struct kt_tasks *tasks, u64 pid, bool all);
void kt_tasks_end_run(struct kt_tasks *tasks);

/*
 * Choosing a cgroup takes two steps, of which only the first can fail. The second takes over
 * @cgroup, which may be NULL, and the gates need updating after it. To give up after the
 * first, call kt_tasks_unhook_unused().
 */
int kt_tasks_prepare_cgroup(struct kt_tasks *tasks);
void kt_tasks_choose_cgroup(struct kt_tasks *tasks, struct kt_cgroup *cgroup);
void kt_tasks_unhook_unused(struct kt_tasks *tasks);

/* Fills in the selection, in any context. */
void kt_tasks_status(const struct kt_tasks *tasks, struct kt_status *status);
/* Adds what it takes a look at every process to know. */
void kt_tasks_census(struct kt_tasks *tasks, struct kt_status *status);

/*
 * Between these, the current process is in no gate's sight, although its children
 * inherit its classes as usual. Neither needs kt_lock. EBUSY if @reason is in use
 * for another process.
 */
int kt_tasks_leave_out(struct kt_tasks *tasks, struct kt_left_out *reason);
void kt_tasks_let_in(struct kt_tasks *tasks, struct kt_left_out *reason);

#endif
