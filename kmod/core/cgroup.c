// SPDX-License-Identifier: GPL-2.0-only
#include <linux/cgroup.h>
#include <linux/slab.h>
#include <trace/events/cgroup.h>

#include "core/cgroup.h"
#include "core/tracepoints.h"

static int describe(struct kt_cgroup *cgroup, struct cgroup *found)
{
	int bytes = cgroup_path(found, cgroup->path, sizeof(cgroup->path));

	/* Tasks are selected by process, and a threaded cgroup may hold part of one. */
	if (READ_ONCE(found->dom_cgrp) != found)
		return -EMEDIUMTYPE;
	cgroup->level = found->level;
	return bytes < 0 || bytes >= sizeof(cgroup->path) ? -ENAMETOOLONG : 0;
}

struct kt_cgroup *kt_cgroup_new(u64 id)
{
	struct cgroup *found = cgroup_get_from_id(id);
	struct kt_cgroup *cgroup;
	int err;

	if (IS_ERR_OR_NULL(found))
		return ERR_PTR(-ESRCH);
	cgroup = kzalloc(sizeof(*cgroup), GFP_KERNEL);
	err = cgroup ? describe(cgroup, found) : -ENOMEM;
	cgroup_put(found);
	if (err) {
		kfree(cgroup);
		return ERR_PTR(err);
	}
	cgroup->id = id;
	return cgroup;
}

bool kt_cgroup_is_v2(const struct cgroup *other)
{
	return other->root == &cgrp_dfl_root;
}

/* Version 2 has no renaming, so the names need no lock. */
bool kt_cgroup_holds(const struct kt_cgroup *cgroup, const struct cgroup *other)
{
	const char *rest = cgroup->path;

	other = READ_ONCE(other->dom_cgrp);
	if (other->level < cgroup->level)
		return false;
	for (int level = 1; level <= cgroup->level; level++) {
		const char *name = (__force const char *)other->ancestors[level]->kn->name;
		const char *end = strchrnul(++rest, '/');

		if (strncmp(name, rest, end - rest) || name[end - rest])
			return false;
		rest = end;
	}
	return true;
}

bool kt_cgroup_holds_task(const struct kt_cgroup *cgroup, const struct task_struct *task)
{
	bool holds;

	rcu_read_lock_sched();
	holds = kt_cgroup_holds(cgroup, rcu_dereference_sched(task->cgroups)->dfl_cgrp);
	rcu_read_unlock_sched();
	return holds;
}

int kt_cgroup_hook_moves(kt_cgroup_hook *hook, void *data)
{
	return kt_tracepoint_register(cgroup_attach_task, hook, data);
}

void kt_cgroup_unhook_moves(kt_cgroup_hook *hook, void *data)
{
	kt_tracepoint_unregister(cgroup_attach_task, hook, data);
}
