// SPDX-License-Identifier: GPL-2.0-only
/* An instance's states, and the commands that move it between them. */
#include <linux/pid_namespace.h>
#include <linux/sched.h>

#include "compat.h"
#include "control/instance.h"
#include "control/lock.h"
#include "control/settings.h"
#include "core/rings.h"

static bool has_sources(const struct kt_plan *plan)
{
	return plan->points.nr_listed || plan->nr_waiting || plan->locks || plan->samplers ||
	       plan->session->sched || plan->session->contention;
}

static void detach_all(struct kt_instance *instance)
{
	instance->plan.installed = false;
	kt_plan_detach(&instance->plan);
	kt_instance_notify(instance, uninstall);
	kt_tasks_unfollow(&instance->session.tasks);
	kt_gates_drain(&instance->session);
	cpumask_clear(&instance->session.used_cpus);
}

static int install(struct kt_instance *instance)
{
	struct kt_session *session = &instance->session;
	int err;

	if (!has_sources(&instance->plan))
		return -ENOENT;
	if (instance->plan.installed)
		return 0;

	cpumask_copy(&session->used_cpus, &session->chosen_cpus);
	instance->plan.installed = true;
	err = kt_instance_call(instance, install) ?: kt_tasks_follow(&session->tasks) ?:
	      kt_plan_attach(&instance->plan);
	if (err)
		detach_all(instance);
	return err;
}

static void uninstall(struct kt_instance *instance)
{
	if (!instance->plan.installed)
		return;
	kt_session_freeze(&instance->session, NULL);
	kt_gates_update(&instance->session);
	kt_gates_drain(&instance->session);
	detach_all(instance);
}

/* Does everything that can fail on the way to a start. */
static int prepare(struct kt_instance *instance)
{
	struct kt_session *session = &instance->session;
	bool allocated = session->allocated;
	int err;

	if (!has_sources(&instance->plan))
		return -ENOENT;
	err = kt_rings_complete(session) ?: install(instance);
	if (err && !allocated)
		kt_rings_free(session);
	return err;
}

static void switch_on(struct kt_instance *instance)
{
	bool was_on = READ_ONCE(instance->session.on);

	/* A deadline that is still at work would shut the gates behind us. */
	if (!was_on && hrtimer_get_remaining(&instance->deadline) <= 0)
		hrtimer_cancel(&instance->deadline);
	if (!was_on)
		kt_session_start(&instance->session);
	instance->session.tasks.started_class = instance->session.tasks.run_class;
	instance->was_read = false;
	kt_instance_notify(instance, starting);
	kt_gates_update(&instance->session);
	if (!was_on)
		kt_instance_notify(instance, recalibrate);
}

/* Empties the session. If @rings is not NULL, they take the place of the old ones. */
static void clear(struct kt_instance *instance, struct kt_ring **rings)
{
	struct kt_session *session = &instance->session;
	const struct kt_source *source;

	kt_gates_pause(session);
	if (rings)
		kt_rings_replace(session, rings);
	kt_for_each_source(source, &instance->plan)
		if (source->clear)
			source->clear(&instance->plan);
	kt_instance_notify(instance, clear);
	kt_session_clear(session);
	instance->was_read = false;
	instance->was_selective = false;
	kt_gates_resume(session);
}

static int allocate(struct kt_instance *instance, u64 records)
{
	struct kt_session *session = &instance->session;
	struct kt_ring **rings;

	if (!records || records > KT_MAX_RING_RECORDS)
		return -ERANGE;
	rings = kt_rings_new(session, &session->chosen_cpus, records);
	if (IS_ERR(rings))
		return PTR_ERR(rings);
	session->ring_records = records;
	clear(instance, rings);
	return 0;
}

static void free_all(struct kt_instance *instance)
{
	uninstall(instance);
	kt_rings_free(&instance->session);
	kt_tasks_choose_all(&instance->session.tasks);
	kt_settings_reset(instance);
	clear(instance, NULL);
}

static int select_process(struct kt_session *session, u64 pid, bool descendants)
{
	int err = 0;

	if (pid || descendants)
		err = kt_tasks_choose(&session->tasks, pid, descendants);
	else
		kt_tasks_choose_all(&session->tasks);
	kt_gates_update(session);
	return err;
}

static enum hrtimer_restart deadline_passed(struct hrtimer *timer)
{
	kt_session_freeze(&container_of(timer, struct kt_instance, deadline)->session, NULL);
	return HRTIMER_NORESTART;
}

static int begin_run(struct kt_instance *instance, const struct file *file,
		     const struct kt_control *req)
{
	struct kt_session *session = &instance->session;
	int err;

	if (req->value && req->flags & KT_RUN_ALL_TASKS)
		return -EINVAL;
	err = kt_tasks_begin_run(&session->tasks, req->value, req->flags & KT_RUN_ALL_TASKS);
	if (err)
		return err;
	err = prepare(instance);
	if (err) {
		kt_tasks_end_run(&session->tasks);
		kt_gates_update(session);
		return err;
	}

	WRITE_ONCE(instance->run.owner, file);
	instance->run.flags = req->flags;
	kt_tasks_leave_out(&session->tasks, &instance->run.process);
	if (req->flags & KT_RUN_COLLECT)
		WRITE_ONCE(session->collector_ns, get_pid_ns(task_active_pid_ns(current)));
	kt_session_freeze(session, NULL);
	clear(instance, NULL);
	kt_rings_set_mode(session, session->linear, req->flags & KT_RUN_STREAM ? file : NULL);
	switch_on(instance);
	if (req->duration_ns)
		hrtimer_start(&instance->deadline,
			      ktime_add_safe(session->start_ns, req->duration_ns),
			      HRTIMER_MODE_ABS_HARD);
	return 0;
}

void kt_instance_end_run(struct kt_instance *instance)
{
	struct kt_session *session = &instance->session;

	hrtimer_cancel(&instance->deadline);
	uninstall(instance);
	if (instance->run.flags & KT_RUN_OWNS_POINTS)
		kt_instance_notify(instance, forget_points);
	instance->was_selective = session->tasks.wanted != KT_TASK_ANY;
	kt_tasks_let_in(&session->tasks, &instance->run.process);
	kt_tasks_end_run(&session->tasks);
	if (session->collector_ns)
		put_pid_ns(session->collector_ns);
	session->collector_ns = NULL;
	WRITE_ONCE(instance->run.owner, NULL);
	instance->run.flags = 0;
	kt_rings_set_mode(session, session->linear, NULL);
}

int kt_instance_control(struct kt_instance *instance, const struct file *file,
			const struct kt_control *req)
{
	u32 command = req->command;
	int err = 0;

	if (instance->run.owner && (command == KT_CMD_BEGIN_RUN || command == KT_CMD_ALLOCATE ||
				    command == KT_CMD_CLEAR || command == KT_CMD_FREE))
		return -EBUSY;

	switch (command) {
	case KT_CMD_INSTALL:
		return install(instance);
	case KT_CMD_UNINSTALL:
		uninstall(instance);
		return 0;
	case KT_CMD_START:
		err = prepare(instance);
		if (!err)
			switch_on(instance);
		return err;
	case KT_CMD_ALLOCATE:
		return allocate(instance, req->value);
	case KT_CMD_CLEAR:
		clear(instance, NULL);
		return 0;
	case KT_CMD_FREE:
		free_all(instance);
		return 0;
	case KT_CMD_SELECT:
	case KT_CMD_SELECT_TREE:
		return select_process(&instance->session, req->value, command == KT_CMD_SELECT_TREE);
	case KT_CMD_BEGIN_RUN:
		return begin_run(instance, file, req);
	case KT_CMD_END_RUN:
		if (instance->run.owner != file)
			return -EINVAL;
		kt_instance_end_run(instance);
		return 0;
	case KT_CMD_NOTE_READERS:
	case KT_CMD_NOTE_SPARE:
		if (instance->run.owner != file)
			return -EINVAL;
		if (command == KT_CMD_NOTE_READERS)
			instance->session.reader_ns = req->value;
		else
			instance->session.spare_ns = req->value;
		return 0;
	case KT_CMD_NOTE_READ:
		if (!READ_ONCE(instance->session.on) && req->value == instance->session.stop_time)
			instance->was_read = true;
		return 0;
	default:
		return -EINVAL;
	}
}

/* A CPU that has come up needs samplers, and may be new to the rings and the count table. */
static void cpu_added(struct work_struct *work)
{
	struct kt_instance *instance = container_of(work, struct kt_instance, session.cpu_added);
	int err;

	mutex_lock(&kt_lock);
	err = kt_instance_call(instance, cpus_changed);
	if (!err && instance->session.allocated)
		err = kt_rings_complete(&instance->session);
	kt_gates_update(&instance->session);
	if (instance->plan.installed)
		kt_sampler_source.attach(&instance->plan);
	kt_unlock();
	if (err)
		pr_warn("cannot trace a new CPU: error %d\n", err);
}

int kt_instance_init(struct kt_instance *instance, const struct kt_instance_ops *ops,
		     struct kt_cpu __percpu *cpus, u64 max_ring_bytes)
{
	instance->ops = ops;
	instance->all_cpus = true;
	instance->plan.session = &instance->session;
	instance->plan.sources = ops->sources;
	instance->session.cpus = cpus;
	instance->session.max_ring_bytes = max_ring_bytes;
	INIT_WORK(&instance->session.cpu_added, cpu_added);
	hrtimer_setup(&instance->deadline, deadline_passed, CLOCK_MONOTONIC, HRTIMER_MODE_ABS_HARD);
	return kt_session_init(&instance->session, &instance->items);
}

void kt_instance_destroy(struct kt_instance *instance)
{
	mutex_lock(&kt_lock);
	free_all(instance);
	kt_unlock();
	kt_session_destroy(&instance->session);
}
