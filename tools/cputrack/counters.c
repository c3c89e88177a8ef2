// SPDX-License-Identifier: GPL-2.0-only
#include "counters.h"

#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <unistd.h>

static struct kt_counter_reading reading_sum(struct kt_counter_reading a,
					     struct kt_counter_reading b)
{
	return (struct kt_counter_reading){
		a.value + b.value, a.enabled_ns + b.enabled_ns, a.running_ns + b.running_ns
	};
}

static struct kt_counter_reading reading_diff(struct kt_counter_reading a,
					      struct kt_counter_reading b)
{
	return (struct kt_counter_reading){
		a.value - b.value, a.enabled_ns - b.enabled_ns, a.running_ns - b.running_ns
	};
}

void totals_init(struct totals *totals)
{
	totals->slots = kt_zalloc(layout.slots.n, sizeof(*totals->slots));
	totals->nr_sets = 1;
}

void totals_free(struct totals *totals)
{
	free(totals->slots);
}

void totals_add(struct totals *sum, const struct totals *more)
{
	for (size_t i = 0; i < layout.slots.n; i++)
		sum->slots[i] = reading_sum(sum->slots[i], more->slots[i]);
	sum->nr_sets = KT_MAX(sum->nr_sets, more->nr_sets);
}

static void close_fds(struct counters *counters, size_t nr)
{
	while (nr--)
		close(counters->fds[nr]);
	free(counters->fds);
	counters->fds = NULL;
}

void counters_init(struct counters *counters)
{
	*counters = (struct counters){};
	totals_init(&counters->total);
	totals_init(&counters->closed);
	totals_init(&counters->ticked);
}

void counters_free(struct counters *counters)
{
	if (counters->fds)
		close_fds(counters, layout.slots.n);
	totals_free(&counters->ticked);
	totals_free(&counters->closed);
	totals_free(&counters->total);
}

/* These events opened on cputrack itself, so the cause lies with the thread or a limit. */
static int explain(const struct slot *slot, pid_t tid, int err)
{
	struct rlimit limit;

	if (err == -EMFILE && !getrlimit(RLIMIT_NOFILE, &limit))
		return kt_fail(EMFILE,
			       "out of file descriptors: a thread takes %zu of the %llu; %s",
			       layout.slots.n, (u64)limit.rlim_cur,
			       "raise the hard limit (ulimit -Hn), or count fewer events");
	if (err == -EACCES || err == -EPERM)
		return kt_fail(EACCES, "thread %d has changed its credentials or %s", tid,
			       "is not dumpable: run cputrack as root");
	if (err == -ESRCH)
		return kt_fail(ESRCH, "thread %d has ended", tid);
	return kt_perf_event_explain(slot->event, err);
}

int counters_open(struct counters *counters, pid_t tid)
{
	const struct set *set = &layout.sets.at[counters->set];

	counters->fds = kt_zalloc(layout.slots.n, sizeof(*counters->fds));
	for (size_t i = 0; i < layout.slots.n; i++) {
		const struct slot *slot = &layout.slots.at[i];
		struct perf_event_attr attr;
		int fd;

		kt_perf_event_attr(slot->event, slot->code, &attr);
		attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
		attr.disabled = i < set->first_slot || i >= set->end_slot;
		fd = kt_perf_event_open(&attr, tid, -1, -1);
		if (fd < 0) {
			close_fds(counters, i);
			return explain(slot, tid, fd);
		}
		counters->fds[i] = fd;
	}
	return 0;
}

static int read_slots(struct counters *counters, u32 first, u32 end)
{
	for (u32 i = first; i < end; i++) {
		struct kt_counter_reading now;

		errno = 0;
		if (read(counters->fds[i], &now, sizeof(now)) != sizeof(now))
			return kt_fail_errno("cannot read %s", layout.slots.at[i].event->name);
		counters->total.slots[i] = reading_sum(counters->closed.slots[i], now);
	}
	return 0;
}

int counters_close(struct counters *counters)
{
	int err = read_slots(counters, 0, layout.slots.n);

	memcpy(counters->closed.slots, counters->total.slots,
	       layout.slots.n * sizeof(*counters->total.slots));
	close_fds(counters, layout.slots.n);
	return err;
}

static int switch_set(struct counters *counters, unsigned long request)
{
	const struct set *set = &layout.sets.at[counters->set];

	for (u32 i = set->first_slot; i < set->end_slot; i++)
		if (ioctl(counters->fds[i], request, 0))
			return kt_fail_errno("cannot switch %s", layout.slots.at[i].event->name);
	return 0;
}

static int rotate(struct counters *counters)
{
	int err = switch_set(counters, PERF_EVENT_IOC_DISABLE);

	counters->set = (counters->set + 1) % layout.sets.n;
	counters->total.nr_sets = KT_MAX(counters->total.nr_sets, counters->set + 1);
	return err ?: switch_set(counters, PERF_EVENT_IOC_ENABLE);
}

int counters_tick(struct counters *counters, struct kt_counter_reading *delta)
{
	const struct set *set = &layout.sets.at[counters->set];
	int err = layout.sets.n > 1 ? rotate(counters) : 0;

	err = err ?: read_slots(counters, set->first_slot, set->end_slot);
	for (u32 i = set->first_slot; i < set->end_slot; i++) {
		delta[i] = reading_diff(counters->total.slots[i], counters->ticked.slots[i]);
		counters->ticked.slots[i] = counters->total.slots[i];
	}
	return err;
}
