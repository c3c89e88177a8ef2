/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A folder of the cgroup v2 hierarchy, with those below it. It is known by its path, so it
 * pins nothing, and a container that is restarted under the same name is still inside.
 */
#ifndef KT_CGROUP_H
#define KT_CGROUP_H

#include <linux/err.h>
#include <linux/sched.h>

#include <ktracer.h>

struct cgroup;

struct kt_cgroup {
	u64 id;			/* that it had when it was chosen */
	int level;		/* 0 for the root */
	char path[KT_CGROUP_PATH_LEN];
};

typedef void kt_cgroup_hook(void *data, struct cgroup *to, const char *path,
			    struct task_struct *task, bool whole_process);

#ifdef CONFIG_CGROUPS

/* Free it with kfree(). The errors are those of KT_SET_CGROUP. */
struct kt_cgroup *kt_cgroup_new(u64 id);

/* These three work in any context. The caller keeps @other or @task from being freed. */
bool kt_cgroup_is_v2(const struct cgroup *other);
bool kt_cgroup_holds(const struct kt_cgroup *cgroup, const struct cgroup *other);
bool kt_cgroup_holds_task(const struct kt_cgroup *cgroup, const struct task_struct *task);

/* @hook is called after each move of a task, in any hierarchy, and must not sleep. */
int kt_cgroup_hook_moves(kt_cgroup_hook *hook, void *data);
void kt_cgroup_unhook_moves(kt_cgroup_hook *hook, void *data);

#else

static inline struct kt_cgroup *kt_cgroup_new(u64 id) { return ERR_PTR(-EOPNOTSUPP); }
static inline bool kt_cgroup_is_v2(const struct cgroup *other) { return false; }
static inline int kt_cgroup_hook_moves(kt_cgroup_hook *hook, void *data) { return -EOPNOTSUPP; }
static inline void kt_cgroup_unhook_moves(kt_cgroup_hook *hook, void *data) {}

static inline bool kt_cgroup_holds(const struct kt_cgroup *cgroup, const struct cgroup *other)
{
	return false;
}

static inline bool kt_cgroup_holds_task(const struct kt_cgroup *cgroup,
					const struct task_struct *task)
{
	return false;
}

#endif

#endif
