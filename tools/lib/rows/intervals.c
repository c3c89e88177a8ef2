// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each record says how often its task has left a CPU. So a switch that is missing shows at the
 * task's next one, whether it was lost, made on an unchosen CPU or made while tracing was off.
 */
#include "lib/rows/intervals.h"

#include "lib/trace/clock.h"

#define MAX_BYTES	(20 << 20)
/* A task's place in the map, and malloc()'s overhead for its events. */
#define TASK_EXTRA_BYTES 96

enum place { NOWHERE, FIRST_WAKEUP, ON_CPU, OFF_CPU };

struct task {
	u32 tid, pid, cpu, wakeup_cpu;
	u32 switches;
	u8 place;		/* enum place */
	bool asleep;		/* as it left the CPU */
	bool woken;		/* since then, at @woken_ns */
	bool has_waker;		/* @wakeup is what woke it */
	bool woken_early;	/* @wakeup came before it had left the CPU */
	char comm[KT_COMM_LEN];
	u64 life, since_ns, woken_ns;
	struct kt_event *out, *wakeup;	/* copies, or NULL */
};

struct kt_intervals {
	const struct kt_trace *trace;
	struct kt_clock_cache clock;
	struct kt_map ids;
	KT_VEC(struct task) tasks;
	size_t bytes;
	bool all_cpus;
	u64 nr_lives;
	u64 gap_ns;			/* when the latest gap on any CPU ended */
	struct kt_interval_losses losses;
	struct kt_interval interval;	/* the latest row's */
	size_t nr_ended;
	struct kt_event ending;
	u32 running[KT_MAX_CPUS];	/* the task that each last switched to, if selected */
};

struct kt_interval kt_interval_within(const struct kt_interval *interval,
				      const struct kt_window *window)
{
	struct kt_interval part = *interval;

	kt_window_clip(window, &part.start_ns, &part.end_ns);
	part.woken_ns = KT_MIN(KT_MAX(part.woken_ns, part.start_ns), part.end_ns);
	return part;
}

static bool traces_all_cpus(const struct kt_trace *trace)
{
	u64 chosen = 0;

	for (size_t i = 0; i < ARRAY_SIZE(trace->config.cpus); i++)
		chosen += __builtin_popcountll(trace->config.cpus[i]);
	return !chosen || chosen == trace->info.nr_cpus;
}

struct kt_intervals *kt_intervals_new(const struct kt_trace *trace)
{
	struct kt_intervals *intervals = kt_zalloc(1, sizeof(*intervals));

	intervals->trace = trace;
	intervals->all_cpus = traces_all_cpus(trace);
	return intervals;
}

/* Makes *@copy a copy of @event, or NULL. */
static void keep(struct kt_intervals *intervals, struct kt_event **copy,
		 const struct kt_event *event)
{
	size_t had = *copy ? (*copy)->size : 0, needs = event ? event->size : 0;

	if (!*copy || had != needs) {
		intervals->bytes += needs - had;
		free(*copy);
		*copy = event ? kt_alloc(needs) : NULL;
	}
	if (event)
		memcpy(*copy, event, needs);
}

static void end_life(struct kt_intervals *intervals, struct task *task)
{
	keep(intervals, &task->out, NULL);
	keep(intervals, &task->wakeup, NULL);
	*task = (struct task){ .tid = task->tid };
}

void kt_intervals_free(struct kt_intervals *intervals)
{
	if (!intervals)
		return;
	kt_vec_each(task, &intervals->tasks)
		end_life(intervals, task);
	free(intervals->tasks.at);
	kt_map_free(&intervals->ids);
	free(intervals);
}

static int latest_first(const void *a, const void *b)
{
	return KT_CMP(((const struct task *)b)->since_ns, ((const struct task *)a)->since_ns);
}

/* Forgets the tasks that have exited, and then those that have been quiet longest. */
static void make_room(struct kt_intervals *intervals)
{
	kt_vec_sort(&intervals->tasks, latest_first);
	while (intervals->tasks.n) {
		struct task *task = &intervals->tasks.at[intervals->tasks.n - 1];

		if (task->place != NOWHERE && intervals->bytes <= MAX_BYTES / 4 * 3)
			break;
		intervals->losses.forgotten += task->place != NOWHERE;
		end_life(intervals, task);
		intervals->tasks.n--;
		intervals->bytes -= sizeof(*task) + TASK_EXTRA_BYTES;
	}
	kt_map_free(&intervals->ids);
	kt_vec_each(task, &intervals->tasks)
		kt_map_insert(&intervals->ids, task->tid, 0);
}

static struct task *find_task(struct kt_intervals *intervals, const struct kt_event *event)
{
	struct task *task;
	u32 id;

	if (unlikely(intervals->bytes > MAX_BYTES))
		make_room(intervals);
	id = kt_map_add(&intervals->ids, event->tid, 0);
	if (id == intervals->tasks.n) {
		kt_vec_push(&intervals->tasks)->tid = event->tid;
		intervals->bytes += sizeof(*task) + TASK_EXTRA_BYTES;
	}
	task = &intervals->tasks.at[id];
	if (task->place != NOWHERE && (task->pid != event->pid || event->sched.by == KT_BY_FORK)) {
		intervals->losses.unended++;
		end_life(intervals, task);
	}
	if (task->place == NOWHERE)
		task->life = ++intervals->nr_lives;
	task->pid = event->pid;
	memcpy(task->comm, event->comm, sizeof(task->comm));
	return task;
}

static void note_wakeup(struct kt_intervals *intervals, struct task *task, const struct kt_row *row,
			u64 ns)
{
	const struct kt_event *event = row->event;
	bool names_waker = event->sched.by != KT_BY_QUEUE;

	if (task->place == NOWHERE) {
		task->place = FIRST_WAKEUP;
		task->since_ns = ns;
		task->switches = event->sched.switches;
		task->cpu = row->cpu;
	}
	if ((task->place == OFF_CPU && !task->asleep) || (names_waker && task->has_waker))
		return;
	if (names_waker) {
		keep(intervals, &task->wakeup, event);
		task->wakeup_cpu = row->cpu;
		task->woken_early = task->place == ON_CPU;
		task->has_waker = !task->woken_early;
	}
	task->woken = true;
	task->woken_ns = ns;
}

/*
 * A wake-up that finds its task on the CPU mostly just cancels the sleep. But if the task
 * went to sleep and no other wake-up came, that one had caught it on its way out.
 */
static void adopt_early_wakeup(const struct kt_intervals *intervals, struct task *task)
{
	if (!task->woken_early || !intervals->all_cpus ||
	    intervals->gap_ns > kt_trace_mono_ns(intervals->trace, task->wakeup->time))
		return;
	if (!task->woken)
		task->woken_ns = task->since_ns;
	task->woken = true;
	task->has_waker = true;
}

/* Describes what @task has been doing since its last switch, as if none were missing. */
static struct kt_interval *describe(struct kt_intervals *intervals, const struct task *task, u64 ns)
{
	struct kt_interval *interval = &intervals->interval;

	*interval = (struct kt_interval){
		.kind = task->place == ON_CPU ? KT_INTERVAL_RUNNING : KT_INTERVAL_RUNNABLE,
		.start_ns = task->since_ns, .woken_ns = task->since_ns, .end_ns = ns,
		.life = task->life,
	};
	if (task->place == FIRST_WAKEUP) {
		interval->kind = KT_INTERVAL_WOKEN;
		interval->start_ns = KT_MIN(task->woken_ns, ns);
	} else if (task->place == OFF_CPU && task->asleep) {
		interval->kind = KT_INTERVAL_SLEEP;
		interval->out = task->out;
	} else {
		return interval;
	}
	interval->woken_ns = task->woken ? KT_MIN(task->woken_ns, ns) : ns;
	interval->wakeup = task->has_waker ? task->wakeup : NULL;
	interval->wakeup_cpu = task->wakeup_cpu;
	return interval;
}

/* The interval that the switch @event ends, or NULL if it is the first that is known. */
static struct kt_interval *end_interval(struct kt_intervals *intervals, struct task *task,
					const struct kt_event *event, u64 ns)
{
	bool in = kt_event_is_switch_in(event);
	bool follows = in == (task->place != ON_CPU) &&
		       event->sched.switches == task->switches + !in;
	struct kt_interval *interval;

	if (task->place == NOWHERE || (task->place == FIRST_WAKEUP && !follows))
		return NULL;
	if (!follows) {
		intervals->interval = (struct kt_interval){
			.kind = KT_INTERVAL_UNKNOWN, .start_ns = task->since_ns, .end_ns = ns,
			.life = task->life,
		};
		return &intervals->interval;
	}
	if (in)
		adopt_early_wakeup(intervals, task);
	interval = describe(intervals, task, ns);
	interval->wakeup_missing = interval->kind == KT_INTERVAL_SLEEP && !task->woken;
	return interval;
}

static void note_switch(struct kt_intervals *intervals, struct task *task, struct kt_row *row,
			u64 ns)
{
	const struct kt_event *event = row->event;
	bool in = kt_event_is_switch_in(event);

	row->interval = end_interval(intervals, task, event, ns);
	intervals->running[row->cpu] = in ? task->tid : 0;
	if (!in && event->sched.state == 'X') {
		end_life(intervals, task);
		return;
	}
	task->place = in ? ON_CPU : OFF_CPU;
	task->cpu = row->cpu;
	task->switches = event->sched.switches;
	task->since_ns = ns;
	task->asleep = !in && event->sched.state != 'R';
	task->woken = false;
	task->has_waker = false;
	task->woken_early &= !in;
	if (task->asleep)
		keep(intervals, &task->out, event);
}

void kt_intervals_feed(struct kt_intervals *intervals, struct kt_row *row)
{
	const struct kt_event *event = row->event;
	struct task *task;
	u64 ns;

	row->interval = NULL;
	if (unlikely(row->lost_before))
		intervals->gap_ns = kt_trace_mono_ns(intervals->trace, event->time);
	if (!kt_event_is_sched(event))
		return;
	task = find_task(intervals, event);
	ns = kt_clock_mono_ns(&intervals->clock, intervals->trace, event->time);
	/* The CPUs' clocks may disagree. */
	ns = KT_MAX(ns, task->since_ns);
	if (event->type == KT_EVENT_WAKEUP)
		note_wakeup(intervals, task, row, ns);
	else
		note_switch(intervals, task, row, ns);
}

/* Whether a switch of @task since its last record would have been seen. */
static bool is_in_sight(const struct kt_intervals *intervals, const struct task *task)
{
	if (intervals->gap_ns > task->since_ns)
		return false;
	return task->place == ON_CPU ? intervals->running[task->cpu] == task->tid :
				       intervals->all_cpus;
}

bool kt_intervals_next_unfinished(struct kt_intervals *intervals, u64 time, bool whole,
				  struct kt_row *row)
{
	u64 ns = kt_trace_mono_ns(intervals->trace, time);

	while (intervals->nr_ended < intervals->tasks.n) {
		const struct task *task = &intervals->tasks.at[intervals->nr_ended++];

		/* A task may be running when it is woken, so that alone tells nothing. */
		if (task->place == NOWHERE || task->place == FIRST_WAKEUP)
			continue;
		if (!whole || !is_in_sight(intervals, task)) {
			intervals->losses.unended++;
			continue;
		}
		describe(intervals, task, KT_MAX(ns, task->since_ns))->unfinished = true;
		intervals->ending = (struct kt_event){
			.size = sizeof(intervals->ending), .type = KT_EVENT_SWITCH, .time = time,
			.flags = task->place == ON_CPU ? 0 : KT_EVENTF_SWITCH_IN,
			.tid = task->tid, .pid = task->pid,
		};
		memcpy(intervals->ending.comm, task->comm, sizeof(task->comm));
		*row = (struct kt_row){
			.event = &intervals->ending, .zseq = row->zseq, .cpu = task->cpu,
			.interval = &intervals->interval, .orphans = row->orphans,
		};
		kt_row_set_off_cpu(row);
		return true;
	}
	return false;
}

struct kt_interval_losses kt_intervals_losses(const struct kt_intervals *intervals)
{
	return intervals ? intervals->losses : (struct kt_interval_losses){};
}
