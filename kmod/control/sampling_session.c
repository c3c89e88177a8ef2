// SPDX-License-Identifier: GPL-2.0-only
#include <linux/slab.h>

#include "control/lock.h"
#include "control/sampling_session.h"
#include "core/history.h"
#include "core/rings.h"

static const struct kt_source *const sources[] = { &kt_sampler_source, NULL };
static const struct kt_instance_ops ops = { .sources = sources, .status_flags = KT_STATUS_PRIVATE };
static unsigned int nr_sessions;

struct kt_instance *kt_sampling_session_new(void)
{
	/* Between them, these sessions may take a quarter of memory. */
	u64 max_ring_bytes = kt_rings_max_bytes() / (2 * KT_MAX_PRIVATE_SESSIONS);
	struct kt_instance *instance;
	struct kt_cpu __percpu *cpus;
	int err = -ENOMEM;

	if (nr_sessions == KT_MAX_PRIVATE_SESSIONS)
		return ERR_PTR(-EMFILE);
	instance = kzalloc(sizeof(*instance), GFP_KERNEL);
	cpus = alloc_percpu(struct kt_cpu);
	if (instance && cpus)
		err = kt_instance_init(instance, &ops, cpus, max_ring_bytes);
	if (err) {
		free_percpu(cpus);
		kfree(instance);
		return ERR_PTR(err);
	}
	nr_sessions++;
	kt_history_hold(true);
	return instance;
}

void kt_sampling_session_free(struct kt_instance *instance)
{
	kt_instance_destroy(instance);
	free_percpu(instance->session.cpus);
	kfree(instance);

	mutex_lock(&kt_lock);
	nr_sessions--;
	kt_history_hold(false);
	kt_unlock();
}
