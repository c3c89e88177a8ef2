// SPDX-License-Identifier: GPL-2.0-only
#include <linux/kprobes.h>
#include <linux/slab.h>

#include "call_counters.h"
#include "counters.h"
#include "event.h"
#include "gate.h"
#include "history.h"
#include "pmu.h"

/* In kt_counters_read(). */
static DEFINE_PER_CPU(bool, reading);

static __always_inline bool read_counter(const struct kt_counter *counter, u64 pmu_mask,
					 bool may_call, u64 *value)
{
	/* Partner: create(). */
	struct perf_event *event = smp_load_acquire(&counter->event);

	/* A pinned event that loses its counter is in the error state from then on. */
	if (!event || READ_ONCE(event->state) != PERF_EVENT_STATE_ACTIVE)
		return false;

	if (counter->method == KT_COUNTER_CORE) {
		if ((KT_PMU_READ_CALLS && !may_call) || !kt_pmu_read(event, pmu_mask, value))
			return false;
	} else {
		if (counter->method == KT_COUNTER_CALL) {
			if (!may_call)
				return false;
			event->pmu->read(event);
		}
		*value = local64_read(&event->count);
	}
	*value += counter->base;
	return true;
}

u32 kt_counters_read(const struct kt_counters *counters, u64 *values)
{
	const struct kt_counter *counter = raw_cpu_ptr(counters->cpus);
	u32 i, info = counters->layout_id << 8;
	/* An NMI must not enter a driver that it has interrupted in our own call. */
	bool outermost = !raw_cpu_read(reading);
	struct kt_mute mute;

	raw_cpu_write(reading, true);
	kt_gates_mute(&mute);
	for (i = 0; i < counters->count; i++) {
		if (read_counter(&counter[i], counters->pmu_mask, outermost, &values[i]))
			info |= BIT(i);
		else
			values[i] = 0;
	}
	kt_gates_unmute(&mute);
	raw_cpu_write(reading, !outermost);
	return info;
}
NOKPROBE_SYMBOL(kt_counters_read);

/* Other PMUs' reads may take locks. */
static int find_method(const struct kt_perf_event *wanted, const struct perf_event *event)
{
	if (wanted->codes[0].type == PERF_TYPE_SOFTWARE)
		return kt_event_is_clock(wanted) ? KT_COUNTER_CALL : KT_COUNTER_LOAD;
	if (event->pmu->task_ctx_nr == perf_hw_context)
		return kt_pmu_is_core(event) ? KT_COUNTER_CORE : -EOPNOTSUPP;
	return event->pmu->name && !strcmp(event->pmu->name, "msr") ? KT_COUNTER_CALL : -EOPNOTSUPP;
}

/* @counter has no event. */
static int create(struct kt_counter *counter, const struct kt_perf_event *wanted, unsigned int cpu,
		  bool disabled)
{
	struct perf_event_attr attr = { .disabled = disabled };
	struct perf_event *event = kt_event_create(wanted, &attr, cpu, NULL, NULL);
	int method;

	if (IS_ERR(event))
		return PTR_ERR(event);
	method = find_method(wanted, event);
	if (method < 0) {
		perf_event_release_kernel(event);
		return method;
	}
	counter->method = method;
	/* The method and the base, then the event. Partner: read_counter(). */
	smp_store_release(&counter->event, event);
	return 0;
}

/* One kind of core may lack an event that another has. */
static int create_everywhere(struct kt_counters *counters, u32 i,
			     const struct kt_perf_event *wanted, bool disabled)
{
	int result = -ENODEV;
	unsigned int cpu;

	for_each_cpu_and(cpu, kt_session_cpus(&kt_main), cpu_online_mask) {
		int err = create(per_cpu_ptr(counters->cpus, cpu) + i, wanted, cpu, disabled);

		if (!err)
			result = 0;
		else if (err != -ENODEV)
			return err;
	}
	return result;
}

static void counters_free(struct kt_counters *counters)
{
	unsigned int cpu, i;

	for_each_possible_cpu(cpu) {
		struct kt_counter *counter = per_cpu_ptr(counters->cpus, cpu);

		for (i = 0; i < counters->count; i++)
			if (counter[i].event)
				perf_event_release_kernel(counter[i].event);
	}
	if (counters->layout)
		kt_history_retire(&counters->layout->head);
	free_percpu(counters->cpus);
	kfree(counters);
}

static struct kt_counters *counters_new(const struct kt_perf_event *wanted, u32 count,
					bool disabled, u32 *culprit)
{
	struct kt_counters *counters = kzalloc(sizeof(*counters), GFP_KERNEL);
	u32 i;

	if (!counters)
		return ERR_PTR(-ENOMEM);
	counters->count = count;
	counters->pmu_mask = kt_pmu_mask();
	counters->cpus = __alloc_percpu(count * sizeof(struct kt_counter), SMP_CACHE_BYTES);
	if (!counters->cpus) {
		kfree(counters);
		return ERR_PTR(-ENOMEM);
	}
	for (i = 0; i < count; i++) {
		int err = create_everywhere(counters, i, &wanted[i], disabled);

		if (err) {
			*culprit = i;
			counters_free(counters);
			return ERR_PTR(err);
		}
	}
	return counters;
}

static int start(struct kt_session *session, const struct kt_perf_event *wanted, u32 count,
		 u32 *culprit)
{
	struct kt_counters *counters;
	int err;

	if (!count)
		return 0;
	counters = counters_new(wanted, count, false, culprit);
	if (IS_ERR(counters))
		return PTR_ERR(counters);
	counters->layout = kt_history_add_layout();
	err = counters->layout ? kt_call_counts_follow() : -ENOMEM;
	if (err) {
		counters_free(counters);
		return err;
	}
	counters->layout->nr_counters = count;
	memcpy(counters->layout->counters, wanted, count * sizeof(*wanted));
	counters->layout_id = counters->layout->head.id;

	/* Partner: the trace path's dependent loads. */
	smp_store_release(&session->counters, counters);
	kt_gates_update(session);
	return 0;
}

int kt_counters_start(struct kt_session *session)
{
	u32 culprit;

	return start(session, session->chosen_counters, session->nr_chosen_counters, &culprit);
}

bool kt_counters_lost(const struct kt_session *session, unsigned int cpu)
{
	const struct kt_counters *counters = session->counters;
	u32 i;

	if (!kt_session_chose(session, cpu))
		counters = NULL;
	for (i = 0; counters && cpu_online(cpu) && i < counters->count; i++) {
		const struct perf_event *event = per_cpu_ptr(counters->cpus, cpu)[i].event;

		if (!event || READ_ONCE(event->state) <= PERF_EVENT_STATE_OFF)
			return true;
	}
	return cpumask_test_cpu(cpu, &session->lost_counters);
}

void kt_counters_clear(struct kt_session *session)
{
	cpumask_clear(&session->lost_counters);
}

void kt_counters_stop(struct kt_session *session)
{
	struct kt_counters *counters = session->counters;
	unsigned int cpu;

	if (!counters)
		return;
	for_each_online_cpu(cpu)
		if (kt_counters_lost(session, cpu))
			cpumask_set_cpu(cpu, &session->lost_counters);
	WRITE_ONCE(session->counters, NULL);
	kt_gates_update(session);
	kt_call_counts_unfollow();
	kt_gates_drain(session);
	counters_free(counters);
}

static void revive(struct kt_counter *counter, const struct kt_perf_event *wanted, unsigned int cpu)
{
	struct kt_session *session = &kt_main;
	struct perf_event *dead = counter->event;
	bool chosen = kt_session_chose(session, cpu);

	if (dead) {
		/* One that lost its counter has missed counts, and stays unknown. */
		if (chosen && READ_ONCE(dead->state) != PERF_EVENT_STATE_OFF)
			return;
		WRITE_ONCE(counter->event, NULL);
		kt_gates_drain(session);
		counter->base += local64_read(&dead->count);
		perf_event_release_kernel(dead);
	}
	/* If this fails, records say that the counter is unknown. */
	if (chosen)
		create(counter, wanted, cpu, false);
}

void kt_counters_revive(struct kt_session *session)
{
	struct kt_counters *counters = session->counters;
	unsigned int cpu, i;

	for_each_online_cpu(cpu)
		for (i = 0; counters && i < counters->count; i++)
			revive(per_cpu_ptr(counters->cpus, cpu) + i, &counters->layout->counters[i],
			       cpu);
}

int kt_counters_check(struct kt_session *session, struct kt_config *config)
{
	struct kt_counters *trial;
	u32 i;

	if (config->nr_counters > KT_MAX_COUNTERS)
		return -ERANGE;
	for (i = 0; i < config->nr_counters; i++) {
		int err = kt_event_check(&config->counters[i]);

		if (err || (!i && config->counters[i].flags & KT_EVENT_SUBTRACT)) {
			config->culprit = i;
			return err ?: -EINVAL;
		}
	}
	if (!config->nr_counters)
		return 0;

	/* While the old set holds the hardware, whether there is room cannot be tried. */
	trial = counters_new(config->counters, config->nr_counters, session->counters,
			     &config->culprit);
	if (IS_ERR(trial))
		return PTR_ERR(trial);
	counters_free(trial);
	return 0;
}

int kt_counters_try(struct kt_session *session, struct kt_config *config)
{
	if (!session->installed)
		return 0;
	kt_counters_stop(session);
	return start(session, config->counters, config->nr_counters, &config->culprit);
}

void kt_counters_settle(struct kt_session *session, const struct kt_config *config, bool keep)
{
	if (keep) {
		session->nr_chosen_counters = config->nr_counters;
		memcpy(session->chosen_counters, config->counters, sizeof(config->counters));
	} else if (session->installed) {
		kt_counters_stop(session);
		if (kt_counters_start(session))
			cpumask_copy(&session->lost_counters, cpu_online_mask);
	}
}

void kt_counters_get(const struct kt_session *session, struct kt_config *config)
{
	config->nr_counters = session->nr_chosen_counters;
	memcpy(config->counters, session->chosen_counters,
	       config->nr_counters * sizeof(*config->counters));
}
