// SPDX-License-Identifier: GPL-2.0-only
/*
 * Making or ending a software event takes the hotplug lock, so none of this
 * can run under it. A CPU that goes down leaves its events dead, and the next
 * attach replaces them.
 */
#include <linux/slab.h>

#include "core/gate.h"
#include "sources/sample_handler.h"
#include "sources/samplers.h"
#include "sources/source.h"

#define SAMPLER_FLAGS	(KT_SAMPLER_KERNEL_STACK | KT_SAMPLER_USER_STACK)

struct sources {
	struct kt_sample_source at[KT_MAX_SAMPLERS];
};

struct kt_samplers {
	struct sources __percpu *sources;
	u32 count;
	struct kt_sampler at[KT_MAX_SAMPLERS];
};

static u32 last_sampler_id;

static struct perf_event *create_sampler(const struct kt_sampler *sampler, unsigned int cpu,
					 perf_overflow_handler_t handler, void *context)
{
	struct perf_event_attr attr = { .sample_period = sampler->period };

	return kt_perf_event_create(&sampler->event, &attr, cpu, handler, context);
}

static void ignore(struct perf_event *event, struct perf_sample_data *data, struct pt_regs *regs)
{
}

/* One CPU that can run it is enough, as kinds of core differ in their events. */
static int try_out(const struct kt_sampler *sampler, const struct cpumask *cpus)
{
	struct perf_event *event;
	unsigned int cpu;
	int err = cpumask_intersects(cpus, cpu_online_mask) ? -ENODEV : 0;

	for_each_cpu_and(cpu, cpus, cpu_online_mask) {
		event = create_sampler(sampler, cpu, ignore, NULL);
		err = PTR_ERR_OR_ZERO(event);
		if (!err)
			perf_event_release_kernel(event);
		if (err != -ENODEV)
			break;
	}
	return err;
}

static u32 known_id(const struct kt_samplers *old, const struct kt_sampler *sampler)
{
	u32 i;

	for (i = 0; old && i < old->count; i++)
		if (old->at[i].flags == sampler->flags && old->at[i].period == sampler->period &&
		    !memcmp(&old->at[i].event, &sampler->event, sizeof(sampler->event)))
			return old->at[i].id;
	return 0;
}

static int check_sampler(struct kt_sampler *sampler, const struct kt_samplers *old,
			 const struct cpumask *cpus)
{
	int err = kt_perf_event_check(&sampler->event);

	if (err)
		return err;
	if (sampler->flags & ~SAMPLER_FLAGS || sampler->event.flags & KT_EVENT_SUBTRACT ||
	    !sampler->period || sampler->period > S64_MAX)
		return -EINVAL;
	if (kt_sampler_is_timed(sampler) && sampler->period < NSEC_PER_SEC / KT_MAX_SAMPLE_HZ)
		return -ERANGE;

	sampler->id = known_id(old, sampler);
	if (sampler->id)
		return 0;
	sampler->id = ++last_sampler_id;
	return try_out(sampler, cpus);
}

struct kt_samplers *kt_samplers_new(struct kt_config *config, const struct kt_samplers *old,
				    const struct cpumask *cpus)
{
	struct kt_samplers *samplers;
	u32 i;

	if (config->nr_samplers > KT_MAX_SAMPLERS || config->__reserved_samplers)
		return ERR_PTR(-EINVAL);
	if (!config->nr_samplers)
		return NULL;
	for (i = 0; i < config->nr_samplers; i++) {
		int err = check_sampler(&config->samplers[i], old, cpus);

		if (err) {
			config->culprit = i;
			return ERR_PTR(err);
		}
	}

	samplers = kzalloc(sizeof(*samplers), GFP_KERNEL);
	if (!samplers)
		return ERR_PTR(-ENOMEM);
	samplers->sources = alloc_percpu(struct sources);
	if (!samplers->sources) {
		kfree(samplers);
		return ERR_PTR(-ENOMEM);
	}
	samplers->count = config->nr_samplers;
	memcpy(samplers->at, config->samplers, samplers->count * sizeof(samplers->at[0]));
	return samplers;
}

static void release(struct kt_sample_source *source)
{
	if (source->event)
		perf_event_release_kernel(source->event);
	source->event = NULL;
}

void kt_samplers_free(struct kt_session *session, struct kt_samplers *samplers)
{
	unsigned int cpu, i;

	if (!samplers)
		return;
	for_each_possible_cpu(cpu)
		for (i = 0; i < samplers->count; i++)
			release(&per_cpu_ptr(samplers->sources, cpu)->at[i]);
	kt_gates_drain(session);
	free_percpu(samplers->sources);
	kfree(samplers);
}

void kt_samplers_get(const struct kt_samplers *samplers, struct kt_config *config)
{
	if (!samplers)
		return;
	config->nr_samplers = samplers->count;
	memcpy(config->samplers, samplers->at, sizeof(config->samplers));
}

/* Returns false if the sampler cannot run on @cpu. */
static bool start(const struct kt_plan *plan, unsigned int cpu, u32 index)
{
	struct kt_sample_source *source = &per_cpu_ptr(plan->samplers->sources, cpu)->at[index];
	struct perf_event *event = source->event;

	if (event && READ_ONCE(event->state) >= PERF_EVENT_STATE_INACTIVE)
		return true;
	release(source);
	*source = (struct kt_sample_source){ plan->session, &plan->samplers->at[index] };
	event = create_sampler(source->sampler, cpu, kt_sample_take, source);
	if (!IS_ERR(event))
		source->event = event;
	return source->event;
}

/* A CPU that cannot run a sampler is no error, but says so in its status. */
static int samplers_attach(const struct kt_plan *plan)
{
	unsigned int nr;

	for_each_cpu(nr, &plan->session->chosen_cpus) {
		struct kt_cpu *cpu = per_cpu_ptr(plan->session->cpus, nr);
		u32 i, failed = 0;

		if (!plan->samplers || !READ_ONCE(cpu->online))
			continue;
		for (i = 0; i < plan->samplers->count; i++)
			failed += !start(plan, nr, i);
		cpu->failed_samplers = READ_ONCE(cpu->online) ? failed : 0;
	}
	return 0;
}

static void samplers_detach(const struct kt_plan *plan)
{
	unsigned int cpu, i;

	for_each_possible_cpu(cpu) {
		if (!plan->samplers || (plan->installed && kt_session_chose(plan->session, cpu)))
			continue;
		for (i = 0; i < plan->samplers->count; i++)
			release(&per_cpu_ptr(plan->samplers->sources, cpu)->at[i]);
	}
}

static void samplers_clear(const struct kt_plan *plan)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		if (!plan->samplers || !plan->installed)
			per_cpu_ptr(plan->session->cpus, cpu)->failed_samplers = 0;
}

const struct kt_source kt_sampler_source = {
	.attach	= samplers_attach,
	.detach	= samplers_detach,
	.clear	= samplers_clear,
};
