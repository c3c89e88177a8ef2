// SPDX-License-Identifier: GPL-2.0-only
#include "lib/story.h"

#include <math.h>

struct kt_event *story_call(struct synth *synth, u32 cpu, u64 time, const char *function,
			     const char *caller, u32 site, u64 depth)
{
	struct kt_event *rec = synth_call(synth, cpu, time, function, caller);

	rec->caller += caller ? site : 0;
	rec->sp = STORY_STACK - depth;
	return rec;
}

struct kt_event *story_return(struct synth *synth, u32 cpu, u64 time, struct kt_event entry,
			       u64 value)
{
	struct kt_event *rec = synth_record(synth, cpu, KT_EVENT_RETURN, time);

	*rec = entry;
	rec->size = sizeof(*rec);
	rec->type = KT_EVENT_RETURN;
	rec->flags = entry.flags & KT_EVENTF_WRAPPED;
	if (rec->flags) {
		rec->caller = 0;
		rec->sp = 0;
	}
	rec->time = time;
	memset(rec->arg, 0, sizeof(rec->arg));
	rec->ret.value = value;
	rec->ret.entry_time = entry.time;
	return rec;
}

static struct kt_event *named(struct kt_event *rec, const char *comm)
{
	snprintf(rec->comm, sizeof(rec->comm), "%s", comm);
	return rec;
}

struct synth *story_new(void)
{
	static const char reader[] = "a\"b,c;d";
	struct synth *synth = synth_new(2);
	u64 time = NSEC_PER_SEC;
	struct kt_event *rec;

	synth_mark(synth, 0, time, "</script><script>hacked=1</script>");
	synth_mark(synth, 0, time + 5000, "\033[31m");
	for (u64 i = 1; i <= 3; i++) {
		struct kt_event entry;

		time += 10000;
		rec = named(story_call(synth, 0, time, "vfs_read", "sys_read", 0, 100), reader);
		rec->flags = KT_EVENTF_PAIRED;
		rec->arg[0] = i;
		entry = *rec;
		named(story_call(synth, 0, time + 100, "rw_verify", "vfs_read", 0, 200), reader);
		if (i == 1)
			story_call(synth, 0, time + 150, "tick", "irq_entry", 0,
				   90000)->context.in_hardirq = 1;
		named(story_call(synth, 0, time + 200, "<img/src=x>", "vfs_read", 1, 200), reader);
		story_return(synth, 0, time + i * 1000, entry, 7);
	}
	synth_lose(synth, 1, 5);
	rec = named(story_call(synth, 1, time + 5000, "work", "kthread", 0, 100), "=1+1");
	rec->tid++;
	rec->pid++;
	return synth;
}

/* Returns a time just after the call's end. */
static u64 timed_call(struct synth *synth, u64 time, const char *function, u64 ns)
{
	struct kt_event *entry = story_call(synth, 0, time, function, "root", 0, 100);

	entry->flags = KT_EVENTF_PAIRED;
	story_return(synth, 0, time + ns, *entry, 0);
	return time + ns + 1;
}

struct synth *story_crowd(void)
{
	static const char slow[] = "unlink_slowly_with_a_name_that_is_wider_than_a_narrow_window";
	struct synth *synth = synth_new(2);
	u64 time = NSEC_PER_SEC;
	char name[16];

	for (int i = 0; i < 5000; i++)
		time = timed_call(synth, time, "even", (u64)(1024 * exp2(6.0 * i / 5000)));
	for (int i = 0; i < 3 * 70; i++) {
		snprintf(name, sizeof(name), "timed_%d", i / 3);
		time = timed_call(synth, time, name, 1000);
	}
	time = timed_call(synth, time, slow, 100000000);
	story_call(synth, 0, time, slow, "root", 0, 100)->flags = KT_EVENTF_PAIRED;
	named(story_call(synth, 0, time + 1, "cold", "root", 0, 100), "other")->tid++;
	synth_lose(synth, 1, 1000);
	for (u64 at = time - 50000000; at < time; at += 4000)
		named(story_call(synth, 1, at, "late", "root", 0, 100), "busy")->tid += 2;
	return synth;
}

static struct kt_event wrapped(struct kt_event *entry, u64 arg)
{
	entry->flags = KT_EVENTF_PAIRED | KT_EVENTF_WRAPPED;
	entry->arg[0] = arg;
	return *entry;
}

struct synth *story_mounts(void)
{
	struct synth *synth = synth_new(1);

	/* The cost is known, but too small to show. */
	synth_trace(synth)->status.hit_ps = 1;
	synth_trace(synth)->status.wrap_ps = 1;
	for (u64 i = 1; i <= 2; i++) {
		u64 time = i * NSEC_PER_SEC, result = i == 2 ? -EINVAL : 0;
		struct kt_event mount, callee;

		mount = wrapped(story_call(synth, 0, time, "mount", "root", 0, 100), 0);
		time += 1000;
		callee = wrapped(story_call(synth, 0, time, "check", "mount", 0, 300), 0);
		story_return(synth, 0, time += 1000, callee, result);
		callee = wrapped(story_call(synth, 0, time, "io", "mount", 1, 300), i);
		story_return(synth, 0, time += i * 4000, callee, 0);
		story_return(synth, 0, time, mount, result);
	}
	return synth;
}

static const struct kt_source_ops *workload_ops;

static void churn(struct kt_event *rec, u64 index)
{
	u64 task_seed = index / 16, task = synth_random(&task_seed) % 4000000;
	u64 seed = index, random = synth_random(&seed);

	rec->tid = task + 1;
	rec->ip = SYNTH_TEXT + random % 1024 * SYNTH_FUNCTION_BYTES;
	rec->arg[0] = index % 3 ? random : 42;
	if (index % 8 == 6)
		rec->flags = KT_EVENTF_PAIRED;
	if (index % 8 == 7) {
		rec->type = KT_EVENT_RETURN;
		rec->ip = rec[-1].ip;
		rec->ret.entry_time = rec[-1].time;
	}
}

static int churn_next(struct kt_source *source, struct kt_batch **batch)
{
	u64 index = source->done;
	int got = workload_ops->next(source, batch);

	for (u32 i = 0; got > 0 && i < (*batch)->count; i++)
		churn(kt_batch_first(*batch) + i, index + i);
	return got;
}

struct kt_source *story_churn(u64 nr_records)
{
	struct kt_source *source = synth_workload(1, 4, nr_records);
	static struct kt_source_ops ops;

	workload_ops = source->ops;
	ops = *workload_ops;
	ops.next = churn_next;
	source->ops = &ops;
	return source;
}
