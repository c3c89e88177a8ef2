// SPDX-License-Identifier: GPL-2.0-only
#include "clock.h"
#include "compat.h"
#include "cost.h"
#include "counters.h"
#include "history.h"
#include "kprobe_switch.h"
#include "locks.h"
#include "probes.h"
#include "rings.h"
#include "status.h"
#include "table.h"
#include "uaccess.h"

void kt_status_info(struct kt_info *info)
{
	*info = (struct kt_info){
		.size = info->size,
		.abi_version = KT_ABI_VERSION,
		.features = KT_FEAT_COUNTERS,
		.arch = KT_ARCH,
		.nr_cpus = nr_cpu_ids,
		.clock_hz = kt_cycles_hz(),
		.psr_mask = KT_PSR_MASK,
		.lock_obstacle = kt_locks_obstacle(),
		.max_ring_bytes = kt_rings_max_bytes(),
		.context = {
			.preempt = PREEMPT_MASK,
			.in_softirq = SOFTIRQ_OFFSET,
			.bh_off = SOFTIRQ_MASK & ~SOFTIRQ_OFFSET,
			.irq_off = HARDIRQ_DISABLE_MASK,
			.in_hardirq = HARDIRQ_MASK,
			.in_nmi = NMI_MASK,
		},
	};
	/* On PREEMPT_RT most spinlocks sleep, and leave the count alone. */
	if (IS_ENABLED(CONFIG_PREEMPT_COUNT) && !IS_ENABLED(CONFIG_PREEMPT_RT))
		info->features |= KT_FEAT_SPIN_BOUND;
	info->features |= KT_FEAT_SAMPLES;
	if (IS_ENABLED(CONFIG_KRETPROBES))
		info->features |= KT_FEAT_KPROBES | KT_FEAT_RETURNS;
	if (!info->lock_obstacle)
		info->features |= KT_FEAT_LOCKS;
}

void kt_status_cpu(struct kt_session *session, unsigned int nr, struct kt_cpu_status *out)
{
	const struct kt_cpu *cpu = per_cpu_ptr(session->cpus, nr);

	*out = (struct kt_cpu_status){
		.cpu = nr,
		.flags = (cpu_online(nr) ? KT_CPU_ONLINE : 0) |
			 (kt_counters_lost(session, nr) ? KT_CPU_LOST_COUNTER : 0) |
			 (kt_session_chose(session, nr) ? KT_CPU_SELECTED : 0),
		.map_offset = (u64)nr << KT_MAP_OFFSET_SHIFT,
		.map_bytes = cpu->ring->nr_pages << PAGE_SHIFT,
		.hits = cpu->past_hits,
		.missed_returns = READ_ONCE(cpu->missed_returns),
		.recursions = READ_ONCE(cpu->recursions),
		.missed_samples = READ_ONCE(cpu->missed_samples),
		.throttles = READ_ONCE(cpu->throttles),
		.failed_samplers = cpu->failed_samplers,
	};
	kt_cost_cpu_status(session, out);
}

static int put_cpus(struct kt_session *session, struct kt_status *status)
{
	unsigned int cpu, count = 0;

	for_each_possible_cpu(cpu) {
		struct kt_cpu_status out;
		int err;

		if (!per_cpu_ptr(session->cpus, cpu)->ring || count++ >= status->nr_cpus)
			continue;
		kt_status_cpu(session, cpu, &out);
		if (status->ask & KT_ASK_NO_HITS)
			out.hits = 0;
		else if (session->list.table)
			out.hits += kt_table_cpu_hits(session->list.table, cpu);
		kt_ring_account(per_cpu_ptr(session->cpus, cpu)->head, &out);
		err = kt_put_element(status->cpus_ptr, status->cpu_size, count - 1, out);
		if (err)
			return err;
	}
	status->nr_cpus = count;
	return 0;
}

static u32 get_flags(const struct kt_session *session)
{
	return (READ_ONCE(session->on) ? KT_STATUS_ON : 0) |
	       (session->installed ? KT_STATUS_INSTALLED : 0) |
	       (session->allocated ? KT_STATUS_ALLOCATED : 0) |
	       (session->run.owner ? KT_STATUS_RUN : 0) |
	       (session->run.flags & KT_RUN_STREAM ? KT_STATUS_STREAM : 0) |
	       (session->tasks.wanted != KT_TASK_ANY || session->was_selective ?
		KT_STATUS_SOME_TASKS : 0) |
	       (session != &kt_main ? KT_STATUS_PRIVATE : 0) |
	       (session->was_read ? KT_STATUS_READ : 0) |
	       (session == &kt_main && kt_kprobes_were_off() ? KT_STATUS_KPROBES_OFF : 0) |
	       (kt_cycles_unreliable() ? KT_STATUS_BAD_CLOCK : 0);
}

void kt_status_fill(const struct kt_session *session, struct kt_status *status)
{
	*status = (struct kt_status){
		.size = status->size,
		.flags = get_flags(session),
		.generation = session->generation,
		.time = kt_cycles(),
		.start_time = session->start_time,
		.stop_time = session->stop_time,
		.on_ns = kt_session_on_ns(session),
		.nr_points = session->list.nr_listed,
		.run_pid = session->run.process.tgid,
		.nr_cpus = status->nr_cpus,
		.cpu_size = status->cpu_size,
		.cpus_ptr = status->cpus_ptr,
		.ask = status->ask,
		.nr_pids = session->tasks.nr_chosen,
		.stop = session->stop,
		.missed_probes = status->missed_probes,
	};
	memcpy(status->pids, session->tasks.chosen, sizeof(status->pids));
	kt_history_status(status);
	kt_cost_status(session, status);
}

int kt_status_get(struct kt_session *session, struct kt_status *status)
{
	if (status->ask & ~KT_ASK_NO_HITS ||
	    (status->nr_cpus && status->cpu_size < KT_CPU_STATUS_SIZE_V1))
		return -EINVAL;
	status->missed_probes = session == &kt_main ? kt_probes_missed() : 0;
	kt_status_fill(session, status);
	if (kt_tasks_chosen_are_gone(&session->tasks))
		status->flags |= KT_STATUS_TASKS_GONE;
	return put_cpus(session, status);
}

int kt_status_poll(struct kt_session *session, struct kt_poll *poll)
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
