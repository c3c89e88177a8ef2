// SPDX-License-Identifier: GPL-2.0-only
/* --offcpu: each task's time off the CPU, by the stack that it blocked in. */
#include "lib/views/off_cpu.h"
#include "lib/views/views.h"

#define MAX_BYTES		(20 << 20)
/* A group's place in the dictionary, and malloc()'s overhead for its key. */
#define GROUP_EXTRA_BYTES	96

static u64 limit = 20;

/* A group for each waker is kept until the end, when the commonest is known. */
struct key {
	u32 tid;
	u32 waker_offset;
	char comm[KT_COMM_LEN];
	char text[];		/* the stack and then the waker, each with a NUL */
};

struct group {
	const struct key *key;
	size_t key_bytes;
	u64 sleeps, waits, wakeups;
	u64 sleep_ns, wait_ns, max_ns;
};

struct sleeps {
	struct kt_dict keys;
	KT_VEC(struct group) groups;
	size_t bytes;
	u64 left_out_ns;
	struct kt_out key;
};

static u64 total_ns(const struct group *group)
{
	return group->sleep_ns + group->wait_ns;
}

static int by_task_and_stack(const void *left, const void *right)
{
	const struct key *a = ((const struct group *)left)->key;
	const struct key *b = ((const struct group *)right)->key;

	return KT_CMP(a->tid, b->tid) ?: memcmp(a->comm, b->comm, KT_COMM_LEN) ?:
	       strcmp(a->text, b->text);
}

static int longest_first(const void *a, const void *b)
{
	return KT_CMP(total_ns(b), total_ns(a)) ?: by_task_and_stack(a, b);
}

static struct group *find_group(struct sleeps *sleeps, const void *key, size_t bytes)
{
	u32 id = kt_dict_add(&sleeps->keys, key, bytes);

	if (id == sleeps->groups.n) {
		*kt_vec_push(&sleeps->groups) = (struct group){
			.key = (const void *)sleeps->keys.keys.at[id].data, .key_bytes = bytes,
		};
		sleeps->bytes += sizeof(struct group) + bytes + GROUP_EXTRA_BYTES;
	}
	return &sleeps->groups.at[id];
}

static void forget_shorter_half(struct sleeps *sleeps)
{
	struct sleeps old = *sleeps;

	*sleeps = (struct sleeps){ .left_out_ns = old.left_out_ns, .key = old.key };
	kt_vec_sort(&old.groups, longest_first);
	kt_vec_each(group, &old.groups) {
		struct group *kept;

		if (sleeps->bytes >= MAX_BYTES / 2) {
			sleeps->left_out_ns += total_ns(group);
			continue;
		}
		kept = find_group(sleeps, group->key, group->key_bytes);
		group->key = kept->key;
		*kept = *group;
	}
	kt_dict_free(&old.keys);
	free(old.groups.at);
}

static void make_key(struct kt_out *text, struct kt_names *names, const struct kt_event *event,
		     const struct kt_interval *interval)
{
	struct key key = { .tid = event->tid };
	struct kt_frames frames;

	memcpy(key.comm, event->comm, KT_COMM_LEN);
	kt_out_reset(text);
	kt_out_bytes(text, &key, sizeof(key));
	kt_interval_frames(names, interval, &frames);
	kt_out_frames(text, &frames);
	kt_out_char(text, '\0');
	key.waker_offset = kt_out_length(text) - sizeof(key);
	memcpy(text->buf, &key, sizeof(key));
	if (interval->wakeup)
		kt_out_waker(text, names, interval->wakeup);
}

static void add(struct sleeps *sleeps, struct kt_names *names, const struct kt_event *event,
		const struct kt_interval *interval)
{
	struct group *group;

	if (unlikely(sleeps->bytes > MAX_BYTES))
		forget_shorter_half(sleeps);
	make_key(&sleeps->key, names, event, interval);
	group = find_group(sleeps, sleeps->key.buf, kt_out_length(&sleeps->key));
	group->sleeps += interval->kind == KT_INTERVAL_SLEEP;
	group->waits += !interval->unfinished || kt_interval_wait_ns(interval);
	group->wakeups += !!interval->wakeup;
	group->sleep_ns += kt_interval_sleep_ns(interval);
	group->wait_ns += kt_interval_wait_ns(interval);
	group->max_ns = KT_MAX(group->max_ns, kt_interval_ns(interval));
}

static const char *waker_of(const struct group *group)
{
	return group->key->text + group->key->waker_offset;
}

static int commonest_waker_first(const void *left, const void *right)
{
	const struct group *a = left, *b = right;

	return by_task_and_stack(a, b) ?: KT_CMP(b->wakeups, a->wakeups) ?:
	       strcmp(waker_of(a), waker_of(b));
}

static void join_wakers(struct sleeps *sleeps)
{
	struct group *joined = NULL;

	kt_vec_sort(&sleeps->groups, commonest_waker_first);
	kt_vec_each(group, &sleeps->groups) {
		if (!joined || by_task_and_stack(joined, group)) {
			joined = joined ? joined + 1 : group;
			*joined = *group;
			continue;
		}
		joined->sleeps += group->sleeps;
		joined->waits += group->waits;
		joined->sleep_ns += group->sleep_ns;
		joined->wait_ns += group->wait_ns;
		joined->max_ns = KT_MAX(joined->max_ns, group->max_ns);
	}
	sleeps->groups.n = joined ? joined - sleeps->groups.at + 1 : 0;
}

static void print_table(struct kt_report *report, const struct sleeps *sleeps)
{
	bool text = report->table_format == KT_TABLE_TEXT;
	const struct kt_heading headings[] = {
		{ "TID", 1 }, { "Comm", -1 }, { "Sleeps", 1 }, { text ? "Sleep" : "SleepNSec", 1 },
		{ "Waits", 1 }, { text ? "Wait" : "WaitNSec", 1 }, { text ? "Max" : "MaxNSec", 1 },
		{ "Wakeups", 1 }, { "Waker", -1 }, { "Stack", -1 },
	};
	struct kt_table *table = kt_table_begin(report->out, report->table_format, headings,
						ARRAY_SIZE(headings), text ? KT_TABLE_FIT : 0);

	for (size_t i = 0; i < KT_MIN(sleeps->groups.n, limit); i++) {
		const struct group *group = &sleeps->groups.at[i];

		kt_table_row(table, (struct kt_cell[]){
			kt_cell_uint(group->key->tid), kt_cell_chars(group->key->comm),
			kt_cell_uint(group->sleeps), time_cell(report, group->sleep_ns),
			kt_cell_uint(group->waits), time_cell(report, group->wait_ns),
			time_cell(report, group->max_ns), kt_cell_uint(group->wakeups),
			kt_cell_text(*waker_of(group) ? waker_of(group) : NULL),
			kt_cell_text(group->key->text),
		});
	}
	kt_table_end(table);
}

static int print(struct kt_report *report, struct sleeps *sleeps,
		 const struct interval_totals *totals)
{
	join_wakers(sleeps);
	kt_vec_sort(&sleeps->groups, longest_first);
	kt_report_begin(report);
	if (report->table_format == KT_TABLE_TEXT)
		kt_report_note(report, "Wait: runnable, and waiting for a CPU. %s",
			       "Waker: the commonest, with its number of Wakeups");
	intervals_explain(totals, report);
	if (sleeps->left_out_ns)
		kt_report_note(report, "Time left out, as there are too many tasks and stacks: %s",
			       kt_human_ns(sleeps->left_out_ns));
	print_table(report, sleeps);
	if (sleeps->groups.n > limit)
		kt_report_note(report, "%s more; --offcpu=all shows them",
			       kt_human_count(sleeps->groups.n - limit));
	return kt_report_end(report);
}

static int run(struct kt_report *report)
{
	struct interval_totals totals = {};
	struct kt_interval interval;
	struct sleeps sleeps = {};
	const struct kt_row *row;
	int err;

	while ((err = intervals_next(&totals, report->rows, &row, &interval)) > 0)
		if (kt_interval_is_off_cpu(&interval))
			add(&sleeps, &report->rows->names, row->event, &interval);
	err = err ?: need_sched(report, "--offcpu") ?: print(report, &sleeps, &totals);
	kt_dict_free(&sleeps.keys);
	kt_out_close(&sleeps.key);
	free(sleeps.groups.at);
	return err;
}

static int parse_offcpu(const char *arg)
{
	return kt_option_parse_limit("offcpu", arg, &limit);
}

static const struct kt_option sleeps_options[] = {
	{ "offcpu", "N", "the N stacks that tasks spent longest in off the CPU (20; or all)",
	  .parse = parse_offcpu, .flags = KT_OPT_SELECTS | KT_OPT_OPTIONAL_ARG },
	{}
};

const struct kt_view kt_sleeps_view = {
	.options = sleeps_options,
	.formats = KT_TABLE_FORMATS,
	.run = run,
};
