// SPDX-License-Identifier: GPL-2.0-only
/* A change first prepares all that can fail, so that it takes effect whole or not at all. */
#include <linux/slab.h>

#include "control/settings.h"
#include "core/rings.h"
#include "sources/samplers.h"

#define COMMON_SETTINGS	(KT_SET_LINEAR | KT_SET_CPUS | KT_SET_SAMPLERS | KT_SET_DRY_RUN)

static_assert(sizeof(struct cpumask) <= sizeof_field(struct kt_config, cpus));

int kt_settings_get(const struct kt_instance *instance, struct kt_config *config)
{
	const struct kt_session *session = &instance->session;
	u32 size = config->size;

	if (config->set)
		return -EINVAL;
	memset(config, 0, sizeof(*config));
	config->size = size;
	config->linear = session->linear;
	config->ring_records = session->ring_records;
	if (!instance->all_cpus)
		bitmap_to_arr64(config->cpus, cpumask_bits(&session->chosen_cpus), nr_cpu_ids);
	if (session->tasks.cgroup) {
		config->cgroup_id = session->tasks.cgroup->id;
		strscpy(config->cgroup_path, session->tasks.cgroup->path, sizeof(config->cgroup_path));
	}
	kt_samplers_get(instance->plan.samplers, config);
	kt_instance_notify(instance, get_config, config);
	return 0;
}

static bool names_cpus(const struct kt_config *config)
{
	return memchr_inv(config->cpus, 0, sizeof(config->cpus));
}

static int read_cpus(struct cpumask *cpus, const struct kt_config *config)
{
	unsigned int cpu;

	for (cpu = nr_cpu_ids; cpu < KT_MAX_CPUS; cpu++)
		if (config->cpus[cpu / 64] & BIT_ULL(cpu % 64))
			return -ENXIO;
	cpumask_copy(cpus, cpu_possible_mask);
	if (names_cpus(config))
		bitmap_from_arr64(cpumask_bits(cpus), config->cpus, nr_cpu_ids);
	return cpumask_intersects(cpus, cpu_present_mask) ? 0 : -ENXIO;
}

/* A CPU that is no longer chosen is disturbed this one last time. */
static void choose_cpus(struct kt_instance *instance, const struct cpumask *cpus)
{
	struct kt_session *session = &instance->session;

	cpumask_copy(&session->chosen_cpus, cpus);
	if (!instance->plan.installed)
		return;
	cpumask_or(&session->used_cpus, &session->used_cpus, cpus);
	kt_instance_notify(instance, cpus_changed);
	kt_gates_update(session);
	kt_sampler_source.detach(&instance->plan);
	kt_gates_drain(session);
	cpumask_and(&session->used_cpus, &session->used_cpus, cpus);
}

static int change(struct kt_instance *instance, struct kt_config *config,
		  const struct cpumask *cpus)
{
	struct kt_session *session = &instance->session;
	struct kt_plan *plan = &instance->plan;
	struct kt_samplers *samplers = NULL;
	struct kt_ring **rings = NULL;
	u32 set = config->set;
	int err;

	if (set & KT_SET_SAMPLERS)
		samplers = kt_samplers_new(config, plan->samplers, cpus);
	if (IS_ERR(samplers))
		return PTR_ERR(samplers);
	if (set & KT_SET_CPUS && !(set & KT_SET_DRY_RUN) && session->allocated)
		rings = kt_rings_new(session, cpus, 0);
	err = PTR_ERR_OR_ZERO(rings) ?: kt_instance_call(instance, set_config, config, cpus);
	if (err || set & KT_SET_DRY_RUN) {
		kt_rings_discard(IS_ERR(rings) ? NULL : rings);
		goto free_samplers;
	}

	if (set & KT_SET_LINEAR)
		kt_rings_set_mode(session, config->linear, session->streamer);
	if (rings)
		kt_rings_adopt(session, rings);
	if (set & KT_SET_CPUS) {
		instance->all_cpus = !names_cpus(config);
		choose_cpus(instance, cpus);
	}
	if (set & KT_SET_SAMPLERS)
		swap(plan->samplers, samplers);
free_samplers:
	kt_samplers_free(session, samplers);
	return err;
}

static int change_with_cgroup(struct kt_instance *instance, struct kt_config *config,
			      const struct cpumask *cpus)
{
	struct kt_cgroup *cgroup = config->cgroup_id ? kt_cgroup_new(config->cgroup_id) : NULL;
	struct kt_tasks *tasks = &instance->session.tasks;
	bool dry_run = config->set & KT_SET_DRY_RUN;
	int err;

	if (IS_ERR(cgroup))
		return PTR_ERR(cgroup);
	err = cgroup && !dry_run ? kt_tasks_prepare_cgroup(tasks) : 0;
	err = err ?: change(instance, config, cpus);
	if (err || dry_run) {
		kt_tasks_unhook_unused(tasks);
		kfree(cgroup);
		return err;
	}
	kt_tasks_choose_cgroup(tasks, cgroup);
	kt_gates_update(&instance->session);
	return 0;
}

int kt_settings_set(struct kt_instance *instance, struct kt_config *config)
{
	cpumask_var_t cpus;
	int err;

	if (config->set & ~(COMMON_SETTINGS | instance->ops->settings) ||
	    (config->set & KT_SET_LINEAR && config->linear > 1))
		return -EINVAL;
	if (!alloc_cpumask_var(&cpus, GFP_KERNEL))
		return -ENOMEM;
	cpumask_copy(cpus, &instance->session.chosen_cpus);
	err = config->set & KT_SET_CPUS ? read_cpus(cpus, config) : 0;
	if (!err && config->set & KT_SET_CGROUP)
		err = change_with_cgroup(instance, config, cpus);
	else if (!err)
		err = change(instance, config, cpus);
	free_cpumask_var(cpus);

	if (!err && !(config->set & KT_SET_DRY_RUN) && instance->plan.installed) {
		kt_sampler_source.attach(&instance->plan);
		kt_instance_notify(instance, recalibrate);
	}
	return err;
}

void kt_settings_reset(struct kt_instance *instance)
{
	struct kt_session *session = &instance->session;

	session->linear = false;
	session->ring_records = 0;
	instance->all_cpus = true;
	choose_cpus(instance, cpu_possible_mask);
	kt_samplers_free(session, instance->plan.samplers);
	instance->plan.samplers = NULL;
	kt_instance_notify(instance, reset);
}
