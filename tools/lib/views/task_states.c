// SPDX-License-Identifier: GPL-2.0-only
/* --states: how much of its life each task ran, waited for a CPU and slept. */
#include "lib/views/off_cpu.h"
#include "lib/views/views.h"

#define MAX_TASKS	(1 << 16)

static u64 limit = 20;

struct task {
	u64 life;
	u32 tid, pid;
	char comm[KT_COMM_LEN];
	u64 run_ns, wait_ns, sleep_ns, unknown_ns;
	u64 sleeps, preemptions;
};

struct states {
	struct kt_map ids;
	KT_VEC(struct task) tasks;
	u64 forgotten;
};

static int busiest_first(const void *left, const void *right)
{
	const struct task *a = left, *b = right;

	return KT_CMP(b->run_ns + b->wait_ns, a->run_ns + a->wait_ns) ?: KT_CMP(a->life, b->life);
}

static void forget_idler_half(struct states *states)
{
	kt_vec_sort(&states->tasks, busiest_first);
	states->tasks.n = MAX_TASKS / 2;
	states->forgotten += MAX_TASKS / 2;
	kt_map_free(&states->ids);
	kt_vec_each(task, &states->tasks)
		kt_map_insert(&states->ids, task->life, 0);
}

static struct task *find_task(struct states *states, u64 life)
{
	u32 id = kt_map_find(&states->ids, life, 0);

	if (id == KT_MAP_NONE) {
		if (states->tasks.n == MAX_TASKS)
			forget_idler_half(states);
		id = kt_map_insert(&states->ids, life, 0);
		kt_vec_push(&states->tasks)->life = life;
	}
	return &states->tasks.at[id];
}

static void add(struct states *states, const struct kt_event *event,
		const struct kt_interval *interval)
{
	struct task *task = find_task(states, interval->life);

	task->tid = event->tid;
	task->pid = event->pid;
	memcpy(task->comm, event->comm, KT_COMM_LEN);
	task->sleeps += interval->kind == KT_INTERVAL_SLEEP;
	task->preemptions += interval->kind == KT_INTERVAL_RUNNABLE;
	if (interval->kind == KT_INTERVAL_RUNNING) {
		task->run_ns += kt_interval_ns(interval);
	} else if (interval->kind == KT_INTERVAL_UNKNOWN) {
		task->unknown_ns += kt_interval_ns(interval);
	} else {
		task->sleep_ns += kt_interval_sleep_ns(interval);
		task->wait_ns += kt_interval_wait_ns(interval);
	}
}

static void print_table(struct kt_report *report, const struct states *states)
{
	bool text = report->table_format == KT_TABLE_TEXT;
	const struct kt_heading headings[] = {
		{ "PID", 1 }, { "TID", 1 }, { text ? "Life" : "LifeNSec", 1 },
		{ text ? "Run" : "RunNSec", 1 }, { text ? "Wait" : "WaitNSec", 1 },
		{ text ? "Sleep" : "SleepNSec", 1 }, { text ? "Unknown" : "UnknownNSec", 1 },
		{ "Sleeps", 1 }, { "Preemptions", 1 }, { "Comm", -1 },
	};
	struct kt_table *table = kt_table_begin(report->out, report->table_format, headings,
						ARRAY_SIZE(headings), text ? KT_TABLE_FIT : 0);

	for (size_t i = 0; i < KT_MIN(states->tasks.n, limit); i++) {
		const struct task *task = &states->tasks.at[i];
		u64 life_ns = task->run_ns + task->wait_ns + task->sleep_ns + task->unknown_ns;

		kt_table_row(table, (struct kt_cell[]){
			kt_cell_uint(task->pid), kt_cell_uint(task->tid), time_cell(report, life_ns),
			time_cell(report, task->run_ns), time_cell(report, task->wait_ns),
			time_cell(report, task->sleep_ns), time_cell(report, task->unknown_ns),
			kt_cell_uint(task->sleeps), kt_cell_uint(task->preemptions),
			kt_cell_chars(task->comm),
		});
	}
	kt_table_end(table);
}

static int print(struct kt_report *report, struct states *states,
		 const struct interval_totals *totals)
{
	kt_vec_sort(&states->tasks, busiest_first);
	kt_report_begin(report);
	if (report->table_format == KT_TABLE_TEXT)
		kt_report_note(report, "Life: from the task's first switch or wake-up. %s",
			       "Wait: runnable, and waiting for a CPU");
	intervals_explain(totals, report);
	if (states->forgotten)
		kt_report_note(report, "Tasks forgotten, as there are too many: %s; %s",
			       kt_human_count(states->forgotten),
			       "any that ran again count from then");
	print_table(report, states);
	if (states->tasks.n > limit)
		kt_report_note(report, "%s more; --states=all shows them",
			       kt_human_count(states->tasks.n - limit));
	return kt_report_end(report);
}

static int run(struct kt_report *report)
{
	struct interval_totals totals = {};
	struct kt_interval interval;
	struct states states = {};
	const struct kt_row *row;
	int err;

	while ((err = intervals_next(&totals, report->rows, &row, &interval)) > 0)
		add(&states, row->event, &interval);
	err = err ?: need_sched(report, "--states") ?: print(report, &states, &totals);
	kt_map_free(&states.ids);
	free(states.tasks.at);
	return err;
}

static int parse_states(const char *arg)
{
	return kt_option_parse_limit("states", arg, &limit);
}

static const struct kt_option states_options[] = {
	{ "states", "N", "the N busiest tasks' time running, waiting and asleep (20; or all)",
	  .parse = parse_states, .flags = KT_OPT_SELECTS | KT_OPT_OPTIONAL_ARG },
	{}
};

const struct kt_view kt_task_states_view = {
	.options = states_options,
	.formats = KT_TABLE_FORMATS,
	.run = run,
};
