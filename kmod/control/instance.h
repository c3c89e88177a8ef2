/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * An instance is what a descriptor controls: a session, a plan of what to record in it,
 * and perhaps a run. There are two kinds, the one tracer and the sampling sessions.
 */
#ifndef KT_INSTANCE_H
#define KT_INSTANCE_H

#include <linux/hrtimer.h>
#include <linux/mutex.h>

#include "items/items.h"
#include "sources/source.h"

struct kt_instance {
	struct kt_session session;
	struct kt_items items;
	struct kt_plan plan;
	const struct kt_instance_ops *ops;

	bool all_cpus;			/* no CPUs have been named */
	bool was_read;			/* KT_CMD_NOTE_READ has come since the last start */
	bool was_selective;		/* a run that has ended left tasks out */

	struct hrtimer deadline;	/* halts a run that has a duration */
	struct {
		const struct file *owner;	/* NULL if there is no run */
		u32 flags;			/* KT_RUN_* */
		struct kt_left_out process;	/* the owner's */
	} run;
};

/* What a kind of instance adds. Every function is optional. */
struct kt_instance_ops {
	const struct kt_source *const *sources;
	u32 settings;			/* the KT_SET_* flags that its ->set_config() takes */
	u32 status_flags;

	/* Before the sources are attached, and after they have been detached. */
	int (*install)(struct kt_instance *instance);
	void (*uninstall)(struct kt_instance *instance);
	/* The gates are about to open. */
	void (*starting)(struct kt_instance *instance);
	/* Recording has started, or the settings have changed. */
	void (*recalibrate)(struct kt_instance *instance);
	/* A CPU has come up, or others have been chosen. */
	int (*cpus_changed)(struct kt_instance *instance);
	/* These three are called with the gates shut. */
	void (*clear)(struct kt_instance *instance);
	void (*forget_points)(struct kt_instance *instance);
	void (*reset)(struct kt_instance *instance);

	/* Changes all of its settings or none. @cpus are about to be the chosen ones. */
	int (*set_config)(struct kt_instance *instance, struct kt_config *config,
			  const struct cpumask *cpus);
	void (*get_config)(const struct kt_instance *instance, struct kt_config *config);
	void (*status)(const struct kt_instance *instance, struct kt_status *status);
	void (*cpu_status)(const struct kt_instance *instance, struct kt_cpu_status *status);
};

#define kt_instance_call(instance, op, ...) \
	((instance)->ops->op ? (instance)->ops->op(instance, ##__VA_ARGS__) : 0)
#define kt_instance_notify(instance, op, ...) do {		\
	if ((instance)->ops->op)				\
		(instance)->ops->op(instance, ##__VA_ARGS__);	\
} while (0)

/* This does not need kt_lock. */
int kt_instance_init(struct kt_instance *instance, const struct kt_instance_ops *ops,
		     struct kt_cpu __percpu *cpus, u64 max_ring_bytes);
/* This takes kt_lock. */
void kt_instance_destroy(struct kt_instance *instance);

/* KT_IOC_CONTROL, for the commands that every instance takes. */
int kt_instance_control(struct kt_instance *instance, const struct file *file,
			const struct kt_control *req);
void kt_instance_end_run(struct kt_instance *instance);

#endif
