// SPDX-License-Identifier: GPL-2.0-only
#include "compat.h"
#include "control/status.h"
#include "control/uaccess.h"
#include "core/clock.h"
#include "core/count_table.h"
#include "core/history.h"
#include "core/rings.h"
#include "core/wrap.h"
#include "items/lock_calls.h"

int kt_status_info(struct kt_info *info)
{
	*info = (struct kt_info){
		.size = info->size,
		.abi_version = KT_ABI_VERSION,
		.features = KT_FEAT_COUNTERS | KT_FEAT_SAMPLES | KT_FEAT_WHOLE_COST |
			    KT_FEAT_WAITING |
			    KT_FEAT_PROBES | KT_FEAT_SCHED | KT_FEAT_CONTENTION,
		.arch = KT_ARCH,
		.nr_cpus = nr_cpu_ids,
		.clock_hz = kt_cycles_hz(),
		.psr_mask = KT_PSR_MASK,
		.lock_obstacle = KT_LOCK_OBSTACLE,
		.max_ring_bytes = kt_rings_max_bytes(),
		.context = {
			.preempt = PREEMPT_MASK,
			.in_softirq = SOFTIRQ_OFFSET,
			.bh_off = SOFTIRQ_MASK & ~SOFTIRQ_OFFSET,
			.irq_off = HARDIRQ_DISABLE_MASK,
			.in_hardirq = HARDIRQ_MASK,
			.in_nmi = NMI_MASK,
		},
		.wrap_obstacle = kt_wrap_obstacle(),
		.hook_bytes = MCOUNT_INSN_SIZE,
	};
	/* On PREEMPT_RT most spinlocks sleep, and leave the count alone. */
	if (IS_ENABLED(CONFIG_PREEMPT_COUNT) && !IS_ENABLED(CONFIG_PREEMPT_RT))
		info->features |= KT_FEAT_SPIN_BOUND;
	if (IS_ENABLED(CONFIG_KRETPROBES))
		info->features |= KT_FEAT_KPROBES | KT_FEAT_RETURNS;
	if (IS_ENABLED(CONFIG_CGROUPS))
		info->features |= KT_FEAT_CGROUP;
	if (!kt_trampoline_obstacle())
		info->features |= KT_FEAT_TRAMPOLINE;
	if (!info->wrap_obstacle)
		info->features |= KT_FEAT_WRAP;
	if (!info->lock_obstacle)
		info->features |= KT_FEAT_LOCKS;
	return 0;
}

void kt_status_cpu_losses(const struct kt_cpu *cpu, struct kt_cpu_status *out)
{
	out->missed_returns = READ_ONCE(cpu->stats.missed_returns);
	out->recursions = READ_ONCE(cpu->stats.recursions);
	out->missed_samples = READ_ONCE(cpu->stats.missed_samples);
	out->throttles = READ_ONCE(cpu->stats.throttles);
}

void kt_status_cpu(const struct kt_instance *instance, unsigned int nr, struct kt_cpu_status *out)
{
	const struct kt_cpu *cpu = per_cpu_ptr(instance->session.cpus, nr);

	*out = (struct kt_cpu_status){
		.cpu = nr,
		.flags = (cpu_online(nr) ? KT_CPU_ONLINE : 0) |
			 (kt_session_chose(&instance->session, nr) ? KT_CPU_SELECTED : 0),
		.map_offset = (u64)nr << KT_MAP_OFFSET_SHIFT,
		.map_bytes = cpu->ring->nr_pages << PAGE_SHIFT,
		.hits = cpu->stats.past_hits,
		.failed_samplers = cpu->failed_samplers,
		.sample_cost_ns = kt_cycles_to_ns(READ_ONCE(cpu->stats.sample_cycles)) +
				  READ_ONCE(cpu->stats.sample_interrupt_ns),
		.event_cost_ns = kt_cycles_to_ns(READ_ONCE(cpu->stats.event_cycles)),
		.busy_ns = kt_session_busy_ns(&instance->session, nr),
	};
	kt_status_cpu_losses(cpu, out);
	kt_instance_notify(instance, cpu_status, out);
}

static int put_cpus(const struct kt_instance *instance, struct kt_status *status)
{
	unsigned int nr, count = 0;

	for_each_possible_cpu(nr) {
		const struct kt_cpu *cpu = per_cpu_ptr(instance->session.cpus, nr);
		struct kt_cpu_status out;
		int err;

		if (!cpu->ring || count++ >= status->nr_cpus)
			continue;
		kt_status_cpu(instance, nr, &out);
		out.hits = status->ask & KT_ASK_NO_HITS ? 0 : out.hits + kt_counts_sum(cpu->counts);
		kt_ring_account(cpu->ring->head, &out);
		err = kt_put_element(status->cpus_ptr, status->cpu_size, count - 1, out);
		if (err)
			return err;
	}
	status->nr_cpus = count;
	return 0;
}

static u32 get_flags(const struct kt_instance *instance)
{
	const struct kt_session *session = &instance->session;

	return instance->ops->status_flags |
	       (READ_ONCE(session->on) ? KT_STATUS_ON : 0) |
	       (instance->plan.installed ? KT_STATUS_INSTALLED : 0) |
	       (session->allocated ? KT_STATUS_ALLOCATED : 0) |
	       (instance->run.owner ? KT_STATUS_RUN : 0) |
	       (instance->run.flags & KT_RUN_STREAM ? KT_STATUS_STREAM : 0) |
	       (session->tasks.wanted != KT_TASK_ANY || instance->was_selective ?
		KT_STATUS_SOME_TASKS : 0) |
	       (instance->was_read ? KT_STATUS_READ : 0) |
	       (kt_cycles_unreliable() ? KT_STATUS_BAD_CLOCK : 0);
}

void kt_status_fill(const struct kt_instance *instance, struct kt_status *status)
{
	const struct kt_session *session = &instance->session;

	*status = (struct kt_status){
		.size = status->size,
		.flags = get_flags(instance),
		.generation = session->generation,
		.time = kt_cycles(),
		.start_time = session->start_time,
		.stop_time = session->stop_time,
		.on_ns = kt_session_on_ns(session),
		.nr_points = instance->plan.points.nr_listed,
		.run_pid = instance->run.process.tgid,
		.nr_cpus = status->nr_cpus,
		.cpu_size = status->cpu_size,
		.cpus_ptr = status->cpus_ptr,
		.ask = status->ask,
		.stop = session->stop,
		.missed_probes = status->missed_probes,
		.reader_ns = session->reader_ns,
		.spare_ns = session->spare_ns,
	};
	kt_tasks_status(&session->tasks, status);
	kt_history_status(status);
	kt_instance_notify(instance, status, status);
}

void kt_status_missed(const struct kt_plan *plan, struct kt_status *status)
{
	const struct kt_source *source;

	status->missed_probes = 0;
	kt_for_each_source(source, plan)
		if (source->missed)
			source->missed(status);
}

int kt_status_get(struct kt_instance *instance, struct kt_status *status)
{
	if (status->ask & ~KT_ASK_NO_HITS ||
	    (status->nr_cpus && status->cpu_size < KT_CPU_STATUS_SIZE_V1))
		return -EINVAL;
	kt_status_fill(instance, status);
	kt_status_missed(&instance->plan, status);
	kt_tasks_census(&instance->session.tasks, status);
	return put_cpus(instance, status);
}

int kt_status_poll(const struct kt_session *session, struct kt_poll *poll)
{
	unsigned int cpu;

	*poll = (struct kt_poll){
		.size = poll->size,
		.history_version = kt_history_version(),
		.now = kt_clock_read(),
	};
	for_each_possible_cpu(cpu)
		poll->nr_rings += !!READ_ONCE(per_cpu_ptr(session->cpus, cpu)->ring);
	return 0;
}
