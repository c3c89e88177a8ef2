// SPDX-License-Identifier: GPL-2.0-only
/* A session's states, and the commands that move it between them. */
#include <linux/kprobes.h>
#include <linux/pid_namespace.h>
#include <linux/sched.h>
#include <linux/ktime.h>

#include "arch.h"
#include "clock.h"
#include "compat.h"
#include "config.h"
#include "cost.h"
#include "counters.h"
#include "crash.h"
#include "gate.h"
#include "history.h"
#include "kprobe_switch.h"
#include "locks.h"
#include "private.h"
#include "rings.h"
#include "samplers.h"
#include "session.h"

#define RUN_FLAGS	(KT_RUN_STREAM | KT_RUN_OWNS_POINTS | KT_RUN_ALL_TASKS | KT_RUN_COLLECT)

DEFINE_MUTEX(kt_lock);
struct kt_session kt_main;
DEFINE_PER_CPU_ALIGNED(struct kt_cpu, kt_main_cpus);

void kt_unlock(void)
{
	kt_crash_refresh();
	mutex_unlock(&kt_lock);
}

u64 kt_session_on_ns(const struct kt_session *session)
{
	/* Partner: the xchg() in kt_session_freeze(). */
	u64 end = smp_load_acquire(&session->on) ? ktime_get_mono_fast_ns() : session->stop_ns;

	return session->earlier_ns + max(end, session->start_ns) - session->start_ns;
}

/* A private session's reader is there all along, and keeps its own pairs. */
static void note_clock(const struct kt_session *session)
{
	if (!kt_session_is_private(session))
		kt_clock_note();
}

static void start_timing(struct kt_session *session)
{
	note_clock(session);
	session->start_ns = ktime_get_mono_fast_ns();
	session->start_time = session->start_time ?: kt_cycles();
	session->stop_time = 0;
	session->stop = (struct kt_stop){};
	session->was_read = false;
}

bool kt_session_freeze(struct kt_session *session, const struct kt_stop *why)
{
	if (!READ_ONCE(session->on))
		return false;
	/* Reading the clock may run a function that is a trigger itself. */
	kt_gates_slam(session);
	session->stop_time = kt_cycles();
	session->stop_ns = ktime_get_mono_fast_ns();
	if (!xchg(&session->on, false))
		return false;
	kt_gates_slam(session);
	if (why)
		session->stop = *why;
	return true;
}
NOKPROBE_SYMBOL(kt_session_freeze);

static bool has_sources(const struct kt_session *session)
{
	return session->list.nr_listed || session->locks || session->samplers;
}

static int install(struct kt_session *session)
{
	int err;

	if (!has_sources(session))
		return -ENOENT;
	if (session->installed)
		return 0;

	cpumask_copy(&session->used_cpus, kt_session_cpus(session));
	err = kt_counters_start(session);
	if (err)
		goto spare_cpus;
	err = kt_tasks_follow(&session->tasks);
	if (err)
		goto stop_counters;
	err = session == &kt_main ? kt_crash_watch() : 0;
	if (err)
		goto unfollow;
	err = kt_locks_install(session);
	if (err)
		goto unwatch;
	err = kt_points_install(session);
	if (err)
		goto uninstall_locks;
	session->installed = true;
	kt_samplers_start(session);
	return 0;

uninstall_locks:
	kt_locks_uninstall(session);
unwatch:
	if (session == &kt_main)
		kt_crash_unwatch();
unfollow:
	kt_tasks_unfollow(&session->tasks);
stop_counters:
	kt_counters_stop(session);
spare_cpus:
	cpumask_clear(&session->used_cpus);
	return err;
}

static void uninstall(struct kt_session *session)
{
	if (!session->installed)
		return;
	kt_session_freeze(session, NULL);
	kt_gates_update(session);
	kt_gates_drain(session);
	note_clock(session);
	kt_samplers_stop(session);

	session->installed = false;
	kt_points_uninstall(session);
	kt_locks_uninstall(session);
	if (session == &kt_main)
		kt_crash_unwatch();
	kt_tasks_unfollow(&session->tasks);
	kt_counters_stop(session);
	cpumask_clear(&session->used_cpus);
}

/* Everything that can fail on the way to a start. */
static int prepare(struct kt_session *session)
{
	bool allocated = session->allocated;
	int err;

	if (!has_sources(session))
		return -ENOENT;
	err = kt_rings_complete(session);
	if (err)
		return err;
	err = install(session);
	if (err && !allocated)
		kt_rings_free(session);
	return err;
}

static void switch_on(struct kt_session *session)
{
	bool was_on = READ_ONCE(session->on);

	if (!was_on) {
		/* A trigger that is still at work would shut the gates behind us. */
		if (session->start_time)
			kt_gates_drain(session);
		session->earlier_ns = kt_session_on_ns(session);
		start_timing(session);
		/* The session's state, then the flag. Partner: update_gate(). */
		smp_store_release(&session->on, true);
		kt_clock_keep_noting();
	}
	/* The very first hit may be followed by a crash. */
	kt_crash_refresh();
	kt_gates_update(session);
	if (!was_on)
		kt_cost_measure(session);
}

static int start_tracing(struct kt_session *session)
{
	int err = prepare(session);

	if (!err)
		switch_on(session);
	return err;
}

/* The gates must be paused. */
static void clear(struct kt_session *session)
{
	kt_counters_clear(session);
	kt_rings_clear(session);
	kt_points_clear(session);
	kt_cost_clear(session);
	kt_samplers_clear(session);
	if (!kt_session_is_private(session)) {
		kt_private_prune_history();
		kt_kprobe_switch_clear();
	}

	session->was_read = false;
	session->generation++;
	session->was_selective = false;
	session->start_time = 0;
	session->stop_time = 0;
	session->stop = (struct kt_stop){};
	session->earlier_ns = 0;
	session->start_ns = 0;
	session->stop_ns = 0;
	if (READ_ONCE(session->on))
		start_timing(session);
}

static void clear_paused(struct kt_session *session)
{
	kt_gates_pause(session);
	clear(session);
	kt_gates_resume(session);
}

static int allocate(struct kt_session *session, u64 records)
{
	struct kt_ring **rings;

	if (!records || records > KT_MAX_RING_RECORDS)
		return -ERANGE;
	rings = kt_rings_new(session, records);
	if (IS_ERR(rings))
		return PTR_ERR(rings);

	kt_gates_pause(session);
	kt_rings_replace(session, rings);
	session->ring_records = records;
	clear(session);
	kt_gates_resume(session);
	return 0;
}

static void free_all(struct kt_session *session)
{
	uninstall(session);
	kt_rings_free(session);
	kt_points_free(session);
	kt_tasks_choose_all(&session->tasks);
	kt_config_reset(session);
	clear(session);
}

static int select_process(struct kt_session *session, u64 pid)
{
	int err = 0;

	if (pid)
		err = kt_tasks_choose(&session->tasks, pid);
	else
		kt_tasks_choose_all(&session->tasks);
	kt_gates_update(session);
	return err;
}

static enum hrtimer_restart deadline_passed(struct hrtimer *timer)
{
	kt_session_freeze(container_of(timer, struct kt_session, deadline), NULL);
	return HRTIMER_NORESTART;
}

static int begin_run(struct kt_session *session, const struct file *file,
		     const struct kt_control *req)
{
	u32 flags = req->flags;
	u64 pid = req->value;
	int err;

	if (pid && flags & KT_RUN_ALL_TASKS)
		return -EINVAL;
	err = kt_tasks_begin_run(&session->tasks, pid, flags & KT_RUN_ALL_TASKS);
	if (err)
		return err;
	err = prepare(session);
	if (err) {
		kt_tasks_end_run(&session->tasks);
		kt_gates_update(session);
		return err;
	}

	session->run.owner = file;
	session->run.flags = flags;
	kt_tasks_leave_out(&session->tasks, &session->run.process);
	if (flags & KT_RUN_COLLECT)
		WRITE_ONCE(session->run.pid_ns, get_pid_ns(task_active_pid_ns(current)));
	kt_session_freeze(session, NULL);
	clear_paused(session);
	kt_rings_apply_mode(session);
	switch_on(session);
	if (req->duration_ns)
		hrtimer_start(&session->deadline, ktime_add_safe(session->start_ns, req->duration_ns),
			      HRTIMER_MODE_ABS_HARD);
	return 0;
}

static void end_run(struct kt_session *session)
{
	hrtimer_cancel(&session->deadline);
	uninstall(session);
	if (session->run.flags & KT_RUN_OWNS_POINTS)
		kt_points_end_run(session);
	session->was_selective = session->tasks.wanted != KT_TASK_ANY;
	kt_tasks_let_in(&session->tasks, &session->run.process);
	kt_tasks_end_run(&session->tasks);
	if (session->run.pid_ns)
		put_pid_ns(session->run.pid_ns);
	memset(&session->run, 0, sizeof(session->run));
	kt_rings_apply_mode(session);
}

static int check_control(const struct kt_session *session, const struct kt_control *req)
{
	u32 command = req->command;
	bool run = command == KT_CMD_BEGIN_RUN;

	if (req->__reserved || req->flags & ~(run ? RUN_FLAGS : 0))
		return -EINVAL;
	if (req->value && !run && command != KT_CMD_ALLOCATE && command != KT_CMD_SELECT &&
	    command != KT_CMD_NOTE_BUDGET && command != KT_CMD_NOTE_READ)
		return -EINVAL;
	if (req->duration_ns > (run ? KTIME_MAX : 0))
		return -EINVAL;
	if (kt_session_is_private(session) && command > KT_CMD_PRIVATE)
		return -EINVAL;
	if (session->run.owner && (run || command == KT_CMD_ALLOCATE || command == KT_CMD_CLEAR ||
				   command == KT_CMD_FREE))
		return -EBUSY;
	return 0;
}

int kt_session_control(struct kt_session *session, struct file *file,
		       const struct kt_control *req)
{
	int err = check_control(session, req);

	if (err)
		return err;

	switch (req->command) {
	case KT_CMD_INSTALL:
		return install(session);
	case KT_CMD_UNINSTALL:
		uninstall(session);
		return 0;
	case KT_CMD_START:
		return start_tracing(session);
	case KT_CMD_ALLOCATE:
		return allocate(session, req->value);
	case KT_CMD_CLEAR:
		clear_paused(session);
		return 0;
	case KT_CMD_FREE:
		free_all(session);
		return 0;
	case KT_CMD_SELECT:
		return select_process(session, req->value);
	case KT_CMD_BEGIN_RUN:
		return begin_run(session, file, req);
	case KT_CMD_PRIVATE:
		return kt_private_open(file);
	case KT_CMD_END_RUN:
		if (session->run.owner != file)
			return -EINVAL;
		end_run(session);
		return 0;
	case KT_CMD_NOTE_BUDGET:
		return kt_cost_note_budget(session, file, req->value);
	case KT_CMD_NOTE_READ:
		if (!READ_ONCE(session->on) && req->value == session->stop_time)
			session->was_read = true;
		return 0;
	default:
		return -EINVAL;
	}
}

void kt_session_release(struct kt_session *session, const struct file *file)
{
	if (session->run.owner == file)
		end_run(session);
}

/* A CPU has come up. It needs samplers, and may be new to the rings and the table. */
static void grow(struct work_struct *work)
{
	struct kt_session *session = container_of(work, struct kt_session, grow);
	int err;

	mutex_lock(&kt_lock);
	kt_counters_revive(session);
	err = kt_points_grow(session);
	if (!err && session->allocated)
		err = kt_rings_complete(session);
	kt_gates_update(session);
	kt_samplers_start(session);
	kt_unlock();
	if (err)
		pr_warn("cannot trace a new CPU: error %d\n", err);
}

int kt_session_init(struct kt_session *session, struct kt_cpu __percpu *cpus)
{
	int err = kt_tasks_init(&session->tasks);
	unsigned int cpu;

	if (err)
		return err;
	session->cpus = cpus;
	INIT_WORK(&session->grow, grow);
	hrtimer_setup(&session->deadline, deadline_passed, CLOCK_MONOTONIC, HRTIMER_MODE_ABS_HARD);
	for_each_possible_cpu(cpu) {
		per_cpu_ptr(cpus, cpu)->session = session;
		per_cpu_ptr(cpus, cpu)->classes = session->tasks.classes;
	}
	err = kt_gates_add(session);
	if (err)
		kt_tasks_destroy(&session->tasks);
	return err;
}

void kt_session_destroy(struct kt_session *session)
{
	mutex_lock(&kt_lock);
	free_all(session);
	kt_unlock();
	kt_gates_remove(session);
	cancel_work_sync(&session->grow);
	kt_tasks_destroy(&session->tasks);
}
