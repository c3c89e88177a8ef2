// SPDX-License-Identifier: GPL-2.0-only
/* What the tracer adds to an instance: points, items, overhead and crash dumps. */
#include <linux/module.h>

#include "control/calibrate.h"
#include "control/crash.h"
#include "control/lock.h"
#include "control/module_points.h"
#include "control/overhead.h"
#include "control/points.h"
#include "control/tracer.h"
#include "control/tracer_items.h"
#include "control/waiting.h"
#include "core/clock.h"
#include "core/graph.h"
#include "core/history.h"
#include "core/module_symbols.h"
#include "core/rings.h"
#include "core/wrap.h"
#include "items/globals.h"
#include "items/tracer_cpus.h"
#include "sources/contention.h"
#include "sources/kprobe_switch.h"
#include "sources/sched.h"

/* Often enough to follow NTP's steering, and too seldom to show in a trace. */
#define CLOCK_PERIOD	(10 * HZ)

struct kt_instance kt_tracer;

static void note_clock(struct work_struct *work)
{
	mutex_lock(&kt_lock);
	if (kt_tracer.plan.installed)
		kt_clock_note();
	if (READ_ONCE(kt_tracer.session.on))
		queue_delayed_work(kt_workqueue, to_delayed_work(work), CLOCK_PERIOD);
	kt_unlock();
}

static DECLARE_DELAYED_WORK(clock_work, note_clock);

static int tracer_install(struct kt_instance *tracer)
{
	return kt_tracer_counters_start(tracer) ?: kt_crash_watch();
}

static void tracer_uninstall(struct kt_instance *tracer)
{
	kt_clock_note();
	kt_crash_unwatch();
	kt_tracer_counters_stop(tracer);
}

static void tracer_starting(struct kt_instance *tracer)
{
	kt_clock_note();
	queue_delayed_work(kt_workqueue, &clock_work, CLOCK_PERIOD);
	/* The very first hit may be followed by a crash. */
	kt_crash_refresh();
}

static int tracer_cpus_changed(struct kt_instance *tracer)
{
	kt_tracer_counters_follow_cpus(tracer);
	return kt_points_cover_new_cpus(&tracer->plan);
}

static void tracer_clear(struct kt_instance *tracer)
{
	kt_tracer_counters_clear();
	kt_points_clear(&tracer->plan.points);
	kt_overhead_clear(&tracer->session);
	kt_history_prune();
	if (READ_ONCE(tracer->session.on))
		kt_clock_note();
}

static void tracer_forget_points(struct kt_instance *tracer)
{
	kt_waiting_clear(&tracer->plan);
	kt_points_end_run(&tracer->plan);
}

static void tracer_reset(struct kt_instance *tracer)
{
	kt_tracer_items_reset(tracer);
	kt_waiting_clear(&tracer->plan);
	kt_points_free(&tracer->plan);
}

static void tracer_status(const struct kt_instance *tracer, struct kt_status *status)
{
	if (kt_kprobes_were_off())
		status->flags |= KT_STATUS_KPROBES_OFF;
	status->nr_waiting = tracer->plan.nr_waiting;
	status->reload_losses = kt_reload_losses;
	kt_overhead_status(status);
}

static void tracer_cpu_status(const struct kt_instance *tracer, struct kt_cpu_status *status)
{
	if (kt_tracer_counters_lost(tracer, status->cpu))
		status->flags |= KT_CPU_LOST_COUNTER;
	kt_overhead_cpu_status(status);
}

static const struct kt_source *const sources[] = {
	&kt_sampler_source, &kt_trylock_source, &kt_kprobe_source, &kt_root_source,
	&kt_event_source, &kt_sched_source, &kt_contention_source, &kt_ftrace_source, NULL
};

static const struct kt_instance_ops ops = {
	.sources	= sources,
	.settings	= KT_SET_GLOBALS | KT_SET_LOCKS | KT_SET_COUNTERS | KT_SET_SCHED |
			  KT_SET_CONTENTION | KT_SET_CGROUP,
	.install	= tracer_install,
	.uninstall	= tracer_uninstall,
	.starting	= tracer_starting,
	.recalibrate	= kt_overhead_calibrate,
	.cpus_changed	= tracer_cpus_changed,
	.clear		= tracer_clear,
	.forget_points	= tracer_forget_points,
	.reset		= tracer_reset,
	.set_config	= kt_tracer_items_set,
	.get_config	= kt_tracer_items_get,
	.status		= tracer_status,
	.cpu_status	= tracer_cpu_status,
};

void kt_tracer_prune_history(void)
{
	mutex_lock(&kt_lock);
	if (!kt_tracer.session.allocated)
		kt_history_prune();
	kt_unlock();
}

static int module_changed(struct notifier_block *block, unsigned long state, void *mod)
{
	u32 id;

	mutex_lock(&kt_lock);
	id = state == MODULE_STATE_GOING ? kt_modules_id(mod) : 0;
	if (id) {
		kt_module_points_remember(&kt_tracer.plan, mod);
		kt_points_drop_module(&kt_tracer.plan, id);
	}
	if (state == MODULE_STATE_LIVE)
		kt_points_drop_init(&kt_tracer.plan, kt_modules_id(mod));
	if (id && kt_globals_drop_module(kt_tracer.items.globals, id))
		kt_gates_drain(&kt_tracer.session);
	kt_modules_changed(mod, state);
	if (state == MODULE_STATE_COMING && kt_module_points_place(&kt_tracer.plan, mod))
		kt_overhead_calibrate_new(&kt_tracer);
	if (state == MODULE_STATE_LIVE)
		kt_wrap_find_landings();
	kt_unlock();
	if (id)
		kt_tracer_prune_history();
	return NOTIFY_OK;
}

static struct notifier_block module_notifier = { .notifier_call = module_changed };

int kt_tracer_init(void)
{
	int err = kt_instance_init(&kt_tracer, &ops, &kt_tracer_cpus, kt_rings_max_bytes());

	if (err)
		return err;
	err = register_module_notifier(&module_notifier);
	mutex_lock(&kt_lock);
	err = err ?: kt_modules_scan();
	kt_wrap_find_landings();
	kt_unlock();
	if (err)
		kt_tracer_exit();
	return err;
}

void kt_tracer_exit(void)
{
	/* Returns look at the session even while it is off. */
	kt_wrap_remove_handlers();
	/* Until tracing has stopped, we must hear of any module that leaves. */
	kt_instance_destroy(&kt_tracer);
	unregister_module_notifier(&module_notifier);
	cancel_delayed_work_sync(&clock_work);
	kt_wrap_exit();
	kt_graph_exit();
	kt_modules_forget_all();
}
