// SPDX-License-Identifier: GPL-2.0-only
#include <linux/kprobes.h>
#include <linux/slab.h>

#include "arch/pmu.h"
#include "core/history.h"
#include "items/counters.h"
#include "items/perf_event.h"
#include "items/tracer_cpus.h"

/* Set while this CPU is calling a driver. */
static DEFINE_PER_CPU(bool, in_driver);

static __always_inline bool needs_driver(const struct kt_counter *counter)
{
	return counter->method == KT_COUNTER_CALL ||
	       (KT_PMU_READ_CALLS && counter->method == KT_COUNTER_CORE);
}

static __always_inline bool read_counter(const struct kt_counter *counter, struct perf_event *event,
					 u64 pmu_mask, u64 *value)
{
	if (counter->method == KT_COUNTER_CORE)
		return kt_pmu_read(event, pmu_mask, value);
	if (counter->method == KT_COUNTER_CALL)
		event->pmu->read(event);
	*value = local64_read(&event->count);
	return true;
}

/* A driver can be traced, and an NMI must not enter one that it has interrupted in our own call. */
static noinline bool read_by_driver(const struct kt_counter *counter, struct perf_event *event,
				    u64 pmu_mask, u64 *value)
{
	struct kt_mute mute;
	bool valid;

	if (raw_cpu_read(in_driver))
		return false;
	raw_cpu_write(in_driver, true);
	kt_gate_mute(raw_cpu_ptr(&kt_tracer_cpus), &mute);
	valid = read_counter(counter, event, pmu_mask, value);
	kt_gate_unmute(raw_cpu_ptr(&kt_tracer_cpus), &mute);
	raw_cpu_write(in_driver, false);
	return valid;
}
NOKPROBE_SYMBOL(read_by_driver);

u32 kt_counters_read(const struct kt_counters *counters, u64 *value)
{
	const struct kt_counter *counter = raw_cpu_ptr(counters->cpus);
	const u64 *end = value + counters->count;
	u32 info = counters->layout_id << 8;

	for (u32 bit = 1; value != end; bit <<= 1, counter++, value++) {
		/* Partner: create(). */
		struct perf_event *event = smp_load_acquire(&counter->event);

		/* A pinned event that loses its counter is in the error state from then on. */
		if (likely(event && READ_ONCE(event->state) == PERF_EVENT_STATE_ACTIVE) &&
		    (needs_driver(counter) ? read_by_driver(counter, event, counters->pmu_mask, value) :
					     read_counter(counter, event, counters->pmu_mask, value))) {
			*value += counter->base;
			info |= bit;
		} else {
			*value = 0;
		}
	}
	return info;
}
NOKPROBE_SYMBOL(kt_counters_read);

/* We refuse the events of any other PMU, as reading them may take locks. */
static int find_method(const struct kt_perf_event *wanted, const struct perf_event *event)
{
	if (wanted->codes[0].type == PERF_TYPE_SOFTWARE)
		return kt_perf_event_is_clock(wanted) ? KT_COUNTER_CALL : KT_COUNTER_LOAD;
	if (event->pmu->task_ctx_nr == perf_hw_context)
		return kt_pmu_is_core(event) ? KT_COUNTER_CORE : -EOPNOTSUPP;
	return event->pmu->name && !strcmp(event->pmu->name, "msr") ? KT_COUNTER_CALL : -EOPNOTSUPP;
}

static int create(struct kt_counter *counter, const struct kt_perf_event *wanted, unsigned int cpu,
		  bool disabled)
{
	struct perf_event_attr attr = { .disabled = disabled };
	struct perf_event *event = kt_perf_event_create(wanted, &attr, cpu, NULL, NULL);
	int method;

	if (IS_ERR(event))
		return PTR_ERR(event);
	method = find_method(wanted, event);
	if (method < 0) {
		perf_event_release_kernel(event);
		return method;
	}
	counter->method = method;
	/* The method and the base, then the event. Partner: kt_counters_read(). */
	smp_store_release(&counter->event, event);
	return 0;
}

/* One kind of core may lack an event that another has. */
static int create_everywhere(struct kt_counters *counters, u32 i, const struct cpumask *cpus,
			     const struct kt_perf_event *wanted, bool disabled)
{
	int result = cpumask_intersects(cpus, cpu_online_mask) ? -ENODEV : 0;
	unsigned int cpu;

	for_each_cpu_and(cpu, cpus, cpu_online_mask) {
		int err = create(per_cpu_ptr(counters->cpus, cpu) + i, wanted, cpu, disabled);

		if (!err)
			result = 0;
		else if (err != -ENODEV)
			return err;
	}
	return result;
}

static struct kt_counters *create_all(const struct kt_perf_event *wanted, u32 count,
				      const struct cpumask *cpus, bool disabled, u32 *culprit)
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
		int err = create_everywhere(counters, i, cpus, &wanted[i], disabled);

		if (err) {
			*culprit = i;
			kt_counters_free(counters);
			return ERR_PTR(err);
		}
	}
	return counters;
}

struct kt_counters *kt_counters_new(const struct kt_perf_event *wanted, u32 count,
				    const struct cpumask *cpus, u32 *culprit)
{
	struct kt_counters *counters = create_all(wanted, count, cpus, false, culprit);

	if (IS_ERR(counters))
		return counters;
	counters->layout = kt_history_add_layout();
	if (!counters->layout) {
		kt_counters_free(counters);
		return ERR_PTR(-ENOMEM);
	}
	counters->layout->nr_counters = count;
	memcpy(counters->layout->counters, wanted, count * sizeof(*wanted));
	counters->layout_id = counters->layout->head.id;
	return counters;
}

void kt_counters_free(struct kt_counters *counters)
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

int kt_counters_check(struct kt_config *config, const struct cpumask *cpus, bool disabled)
{
	struct kt_counters *trial;
	u32 i;

	if (config->nr_counters > KT_MAX_COUNTERS)
		return -ERANGE;
	for (i = 0; i < config->nr_counters; i++) {
		int err = kt_perf_event_check(&config->counters[i]);

		if (err || (!i && config->counters[i].flags & KT_EVENT_SUBTRACT)) {
			config->culprit = i;
			return err ?: -EINVAL;
		}
	}
	if (!config->nr_counters)
		return 0;

	trial = create_all(config->counters, config->nr_counters, cpus, disabled, &config->culprit);
	if (!IS_ERR(trial))
		kt_counters_free(trial);
	return PTR_ERR_OR_ZERO(trial);
}

bool kt_counters_missing(const struct kt_counters *counters, unsigned int cpu)
{
	u32 i;

	for (i = 0; i < counters->count; i++) {
		const struct perf_event *event = per_cpu_ptr(counters->cpus, cpu)[i].event;

		if (!event || READ_ONCE(event->state) <= PERF_EVENT_STATE_OFF)
			return true;
	}
	return false;
}

static void update(struct kt_counter *counter, const struct kt_perf_event *wanted, unsigned int cpu,
		   bool chosen)
{
	struct perf_event *old = counter->event;

	if (old) {
		/* An event that lost its counter has missed counts, and stays unknown. */
		if (chosen && READ_ONCE(old->state) != PERF_EVENT_STATE_OFF)
			return;
		WRITE_ONCE(counter->event, NULL);
		kt_drain(cpumask_of(cpu));
		counter->base += perf_event_pause(old, false);
		perf_event_release_kernel(old);
	}
	/* If this fails, records say that the counter is unknown. */
	if (chosen)
		create(counter, wanted, cpu, false);
}

void kt_counters_set_cpus(struct kt_counters *counters, const struct cpumask *cpus)
{
	unsigned int cpu, i;

	for_each_online_cpu(cpu)
		for (i = 0; i < counters->count; i++)
			update(per_cpu_ptr(counters->cpus, cpu) + i, &counters->layout->counters[i],
			       cpu, cpumask_test_cpu(cpu, cpus));
}
