// SPDX-License-Identifier: GPL-2.0-only
#include "config.h"
#include "counters.h"
#include "gate.h"
#include "globals.h"
#include "locks.h"
#include "private.h"
#include "rings.h"
#include "samplers.h"

#define PRIVATE_SETTINGS (KT_SET_LINEAR | KT_SET_CPUS | KT_SET_SAMPLERS | KT_SET_DRY_RUN)
#define SETTINGS	(PRIVATE_SETTINGS | KT_SET_GLOBALS | KT_SET_LOCKS | KT_SET_COUNTERS)

static_assert(sizeof(struct cpumask) <= sizeof_field(struct kt_config, cpus));

int kt_config_get(const struct kt_session *session, struct kt_config *config)
{
	u32 size = config->size;

	if (config->set)
		return -EINVAL;
	memset(config, 0, sizeof(*config));
	config->size = size;
	config->linear = session->linear;
	config->locks = session->locks;
	kt_counters_get(session, config);
	config->ring_records = session->ring_records;
	bitmap_to_arr64(config->cpus, cpumask_bits(&session->chosen_cpus), nr_cpu_ids);
	kt_globals_get(session, config);
	kt_samplers_get(session, config);
	return 0;
}

static int check_cpus(const struct kt_config *config)
{
	bool any = false, any_present = false;
	unsigned int cpu;

	for (cpu = 0; cpu < KT_MAX_CPUS; cpu++) {
		if (!(config->cpus[cpu / 64] & BIT_ULL(cpu % 64)))
			continue;
		if (cpu >= nr_cpu_ids)
			return -ENXIO;
		any = true;
		any_present |= cpu_present(cpu);
	}
	return any == any_present ? 0 : -ENXIO;
}

static int set_cpus(struct kt_session *session, const struct kt_config *config)
{
	cpumask_var_t before;
	int err = 0;

	if (!alloc_cpumask_var(&before, GFP_KERNEL))
		return -ENOMEM;
	cpumask_copy(before, &session->chosen_cpus);
	bitmap_from_arr64(cpumask_bits(&session->chosen_cpus), config->cpus, nr_cpu_ids);
	if (session->installed)
		cpumask_or(&session->used_cpus, &session->used_cpus, kt_session_cpus(session));
	if (session->allocated)
		err = kt_rings_complete(session);
	if (err)
		cpumask_copy(&session->chosen_cpus, before);
	free_cpumask_var(before);
	kt_gates_update(session);
	kt_samplers_stop(session);
	kt_samplers_start(session);
	kt_counters_revive(session);
	kt_gates_drain(session);
	cpumask_and(&session->used_cpus, &session->used_cpus, kt_session_cpus(session));
	return err;
}

static int set_all_but_samplers(struct kt_session *session, struct kt_config *config)
{
	struct kt_globals *globals = NULL;
	bool had_locks = session->locks;
	u32 set = config->set;
	int err;

	if (set & ~SETTINGS || (set & KT_SET_LINEAR && config->linear > 1))
		return -EINVAL;
	err = set & KT_SET_LOCKS ? kt_locks_check(session, config->locks) : 0;
	if (err)
		return err;
	err = set & KT_SET_CPUS ? check_cpus(config) : 0;
	if (!err && set & KT_SET_COUNTERS)
		err = kt_counters_check(session, config);
	if (err)
		return err;
	if (set & KT_SET_GLOBALS)
		globals = kt_globals_new(config);
	if (IS_ERR(globals))
		return PTR_ERR(globals);
	if (set & KT_SET_DRY_RUN)
		goto free_globals;

	err = set & KT_SET_LOCKS && config->locks ? kt_locks_set(session, true) : 0;
	if (err)
		goto free_globals;
	/* The last steps that can fail. */
	err = set & KT_SET_COUNTERS ? kt_counters_try(session, config) : 0;
	if (!err && set & KT_SET_CPUS)
		err = set_cpus(session, config);
	if (set & KT_SET_COUNTERS)
		kt_counters_settle(session, config, !err);
	if (err)
		goto restore_locks;
	if (set & KT_SET_LOCKS && !config->locks)
		kt_locks_set(session, false);
	if (set & KT_SET_GLOBALS)
		kt_globals_replace(session, globals);
	if (set & KT_SET_LINEAR) {
		session->linear = config->linear;
		kt_rings_apply_mode(session);
	}
	return 0;

restore_locks:
	kt_locks_set(session, had_locks);
free_globals:
	kt_globals_free(globals);
	return err;
}

int kt_config_set(struct kt_session *session, struct kt_config *config)
{
	struct kt_samplers *samplers = NULL;
	int err;

	if (kt_session_is_private(session) && config->set & ~PRIVATE_SETTINGS)
		return -EINVAL;
	if (config->set & KT_SET_SAMPLERS)
		samplers = kt_samplers_new(session, config);
	if (IS_ERR(samplers))
		return PTR_ERR(samplers);

	err = set_all_but_samplers(session, config);
	if (!err && (config->set & (KT_SET_SAMPLERS | KT_SET_DRY_RUN)) == KT_SET_SAMPLERS)
		kt_samplers_replace(session, samplers);
	else
		kt_samplers_free(samplers);
	return err;
}

void kt_config_reset(struct kt_session *session)
{
	session->linear = false;
	kt_locks_set(session, false);
	session->nr_chosen_counters = 0;
	session->ring_records = 0;
	cpumask_clear(&session->chosen_cpus);
	kt_samplers_replace(session, NULL);
	kt_globals_replace(session, NULL);
}
