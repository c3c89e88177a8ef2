// SPDX-License-Identifier: GPL-2.0-only
/*
 * Open calls live in a pool of a fixed size, and a hash table leads from a task to its
 * innermost one. So a task with no open call takes no memory, and a return nearly always
 * finds its entry at the first try, in a slot that was used a moment ago.
 */
#include "lib/rows/pairing.h"

#include "lib/rows/intervals.h"
#include "lib/trace/clock.h"

#define NR_CHAINS	(1 << 16)
/* While fewer calls than this are open, there is no need to watch for exits. */
#define FEW_CALLS	1024
/* Each CPU has an idle task of its own, though they all have the id 0. */
#define IDLE_TASK	(1U << 31)

struct kt_pairing {
	struct kt_names *names;
	const struct kt_merge *merge;
	struct kt_clock_cache clock;
	struct kt_orphans orphans;
	u32 nr_open;
	u32 nr_used;			/* slots that have ever been used; slot 0 never is */
	u32 first_free;			/* the rest follow through ->next */
	u32 victim;
	u32 nr_gaps;
	u64 first_switch_time;		/* 0 until there is one */
	u32 last_gap[KT_MAX_CPUS];	/* @nr_gaps just after each CPU's latest */
	u32 chains[NR_CHAINS];
	struct kt_open_call calls[KT_CALL_SLOTS];
};

struct kt_pairing *kt_pairing_new(struct kt_names *names, const struct kt_merge *merge)
{
	struct kt_pairing *pairing = kt_zalloc(1, sizeof(*pairing));

	pairing->names = names;
	pairing->merge = merge;
	return pairing;
}

void kt_pairing_free(struct kt_pairing *pairing)
{
	free(pairing);
}

const struct kt_open_call *kt_pairing_calls(const struct kt_pairing *pairing)
{
	return pairing->calls;
}

/* Where the slot of @task's innermost call is kept. That holds 0 if it has none. */
static u32 *find_link(struct kt_pairing *pairing, u32 task)
{
	u32 *link = &pairing->chains[task % NR_CHAINS];

	while (*link && pairing->calls[*link].task != task)
		link = &pairing->calls[*link].next;
	return link;
}

/* Frees the innermost call at @link, and returns the call around it, or NULL. */
static inline struct kt_open_call *pop(struct kt_pairing *pairing, u32 *link)
{
	struct kt_open_call *call = &pairing->calls[*link], *outer = &pairing->calls[call->outer];
	u32 next = call->next;

	call->next = pairing->first_free;
	pairing->first_free = *link;
	pairing->nr_open--;
	*link = call->outer ?: next;
	if (!call->outer)
		return NULL;
	outer->next = next;
	outer->cpu = call->cpu;
	outer->nr_gaps = call->nr_gaps;
	outer->cost_ps += call->cost_ps;
	outer->unknown |= call->unknown;
	outer->sleep_ns += call->sleep_ns;
	outer->wait_ns += call->wait_ns;
	outer->off_cpu_unknown |= call->off_cpu_unknown;
	return outer;
}

/* Frees all of @task's calls, and returns how many there were. */
static u32 drop_task(struct kt_pairing *pairing, u32 task)
{
	u32 *link = find_link(pairing, task), before = pairing->nr_open;

	while (*link && pairing->calls[*link].task == task)
		pop(pairing, link);
	return before - pairing->nr_open;
}

/*
 * Long waits tend to start early, while the first slots are still free. So a full pool
 * leaves those alone, and gives up the tasks in its second half in turn.
 */
static void make_room(struct kt_pairing *pairing)
{
	u32 slot = KT_CALL_SLOTS / 2 + pairing->victim++ % (KT_CALL_SLOTS / 2);

	pairing->orphans.forgotten += drop_task(pairing, pairing->calls[slot].task);
}

/* Returns 0 for a record whose cost is not calibrated. Sets *@unknown if it should have been. */
static u32 cost_ps(const struct kt_status *status, const struct kt_event *event, bool *unknown)
{
	u32 ps;

	if (kt_event_is_hit(event))
		ps = status->hit_ps;
	else if (event->type == KT_EVENT_RETURN)
		ps = event->flags & KT_EVENTF_WRAPPED ? status->wrap_ps : status->return_ps;
	else if (kt_event_is_lock(event))
		ps = status->lock_ps;
	else
		return 0;
	*unknown |= !ps;
	return ps;
}

/* Notes whether the CPU that the task was on, or the one that it is on, has lost records since. */
static void follow_task(struct kt_pairing *pairing, struct kt_open_call *call, u32 cpu)
{
	if (likely(call->cpu == cpu && call->nr_gaps == pairing->nr_gaps))
		return;
	if (KT_MAX(pairing->last_gap[cpu], pairing->last_gap[call->cpu]) > call->nr_gaps ||
	    (call->cpu != cpu && kt_merge_may_be_in_gap(pairing->merge, call->cpu))) {
		call->unknown = true;
		call->off_cpu_unknown = true;
	}
	call->cpu = cpu;
	call->nr_gaps = pairing->nr_gaps;
}

static void open_call(struct kt_pairing *pairing, u32 *link, u32 task, struct kt_row *row)
{
	const struct kt_event *event = row->event;
	const struct kt_open_call *outer = &pairing->calls[*link];
	u32 slot = pairing->first_free ?: ++pairing->nr_used;
	struct kt_open_call *call = &pairing->calls[slot];

	pairing->first_free = call->next;
	*call = (struct kt_open_call){
		.time = event->time, .ip = event->ip, .caller = event->caller, .sp = event->sp,
		.functions = outer->functions | kt_function_bit(event->ip),
		.outer = *link, .next = outer->next, .task = task,
		.cpu = row->cpu, .nr_gaps = pairing->nr_gaps,
	};
	*link = slot;
	row->call_slot = slot;
	pairing->nr_open++;
	pairing->orphans.entries++;
}

/*
 * The clock is read in the middle of writing a record, so about half the cost of a call's
 * own entry and return lies within the call. Returns the other half, which its caller bears.
 */
static u64 charge_own(const struct kt_status *status, struct kt_open_call *call,
		      const struct kt_event *event)
{
	u64 ps = (u64)status->hit_ps + cost_ps(status, event, &call->unknown);

	call->unknown |= !status->hit_ps;
	call->cost_ps += ps / 2;
	return ps - ps / 2;
}

/* Whether switches were being recorded for the whole of a call that ends at @time. */
static bool saw_switches(const struct kt_pairing *pairing, const struct kt_open_call *call, u64 time)
{
	const struct kt_config *config = &pairing->names->trace->config;

	if (config->sched)
		return call->time >= config->sched_time;
	return pairing->first_switch_time && call->time >= pairing->first_switch_time &&
	       time <= config->sched_time;
}

static void time_off_cpu(const struct kt_pairing *pairing, const struct kt_open_call *call,
			 struct kt_row *row)
{
	if (!saw_switches(pairing, call, row->event->time) || call->off_cpu_unknown || !row->timed)
		return;
	row->has_off_cpu = true;
	/* Intervals follow the clock's steering, and durations do not. */
	row->sleep_ns = KT_MIN(call->sleep_ns, row->ns);
	row->wait_ns = KT_MIN(call->wait_ns, row->ns - row->sleep_ns);
}

/* @call is the task's innermost, or NULL. */
static void add_switch(struct kt_pairing *pairing, struct kt_open_call *call, struct kt_row *row)
{
	const struct kt_interval *interval = row->interval;

	pairing->first_switch_time = pairing->first_switch_time ?: row->event->time;
	if (!kt_event_is_switch_in(row->event))
		return;
	kt_row_set_off_cpu(row);
	if (!call)
		return;
	call->off_cpu_unknown |= !row->has_off_cpu || interval->kind == KT_INTERVAL_WOKEN;
	call->sleep_ns += row->sleep_ns;
	call->wait_ns += row->wait_ns;
}

static void time_call(struct kt_pairing *pairing, struct kt_open_call *call, struct kt_row *row)
{
	const struct kt_trace *trace = pairing->names->trace;
	u64 cycles;

	row->timed = kt_event_duration(row->event, &cycles);
	row->ns = kt_clock_span_ns(&pairing->clock, trace, cycles);
	if (!row->timed || (trace->clock.n < 2 && !trace->info.clock_hz))
		call->unknown = true;
	if (call->unknown)
		return;
	row->has_net = true;
	row->net_ns = row->ns - KT_MIN(row->ns, (call->cost_ps + 500) / 1000);
	row->self_ns = row->net_ns - KT_MIN(row->net_ns, call->callees_ns);
}

static bool is_entry_of(const struct kt_open_call *call, const struct kt_event *event)
{
	return call->time == event->ret.entry_time && call->ip == event->ip;
}

/* A coarse clock gives nested calls the same time, so the entry may lie behind such calls. */
static bool began_within(const struct kt_pairing *pairing, const struct kt_open_call *call,
			 const struct kt_event *event)
{
	u64 time = event->ret.entry_time;

	if (call->time != time)
		return call->time > time;
	for (u32 left = FEW_CALLS; left && call->outer && call->time == time; left--) {
		call = &pairing->calls[call->outer];
		if (is_entry_of(call, event))
			return true;
	}
	return false;
}

static void close_call(struct kt_pairing *pairing, u32 *link, struct kt_row *row)
{
	struct kt_open_call *call = *link ? &pairing->calls[*link] : NULL;
	/* The merge owns its events, and has no more use for this one. */
	struct kt_event *event = (struct kt_event *)row->event;
	u64 outside_ps;

	pairing->orphans.any_return = true;
	while (call && unlikely(!is_entry_of(call, event))) {
		/* An entry or a return is missing, so the callees' times do not add up. */
		call->unknown = true;
		call = began_within(pairing, call, event) ? pop(pairing, link) : NULL;
	}
	if (unlikely(!call)) {
		pairing->orphans.returns++;
		return;
	}
	if (event->flags & KT_EVENTF_WRAPPED) {
		event->caller = event->caller ?: call->caller;
		event->sp = event->sp ?: call->sp;
	}
	row->paired = true;
	row->call_slot = *link;
	pairing->orphans.entries--;
	outside_ps = charge_own(&pairing->names->trace->status, call, event);
	time_call(pairing, call, row);
	time_off_cpu(pairing, call, row);
	call = pop(pairing, link);
	if (call) {
		call->callees_ns += row->has_net ? row->net_ns : 0;
		call->cost_ps += outside_ps;
	}
}

/* A probe has left out the entry, so nothing is known of what lay within the call. */
static void add_lone_return(struct kt_pairing *pairing, struct kt_open_call *outer,
			    struct kt_row *row)
{
	const struct kt_trace *trace = pairing->names->trace;
	u64 cycles;

	row->call_slot = 0;
	row->timed = kt_event_duration(row->event, &cycles);
	row->ns = kt_clock_span_ns(&pairing->clock, trace, cycles);
	if (outer)
		outer->cost_ps += cost_ps(&trace->status, row->event, &outer->unknown);
}

/* A task that exits leaves calls that never return. */
static void before_entry(struct kt_pairing *pairing, const struct kt_event *event, u32 task)
{
	if (kt_names_function(pairing->names, event)->ends_task)
		drop_task(pairing, task);
	if (pairing->nr_open == KT_CALL_SLOTS - 1 && event->flags & KT_EVENTF_PAIRED)
		make_room(pairing);
}

void kt_pairing_feed(struct kt_pairing *pairing, struct kt_row *row)
{
	const struct kt_event *event = row->event;
	u32 task = event->tid ?: IDLE_TASK | row->cpu, *link;
	bool is_entry = event->type == KT_EVENT_ENTRY;

	row->paired = false;
	row->timed = false;
	row->has_net = false;
	row->has_off_cpu = false;
	if (unlikely(row->lost_before))
		pairing->last_gap[row->cpu] = ++pairing->nr_gaps;
	/* Its task is not the one on this CPU. */
	if (unlikely(event->type == KT_EVENT_WAKEUP))
		return;
	if (is_entry && pairing->nr_open > FEW_CALLS)
		before_entry(pairing, event, task);
	link = find_link(pairing, task);
	if (*link)
		follow_task(pairing, &pairing->calls[*link], row->cpu);

	if (is_entry && event->flags & KT_EVENTF_PAIRED)
		open_call(pairing, link, task, row);
	else if (event->type == KT_EVENT_RETURN && unlikely(event->flags & KT_EVENTF_ALONE))
		add_lone_return(pairing, *link ? &pairing->calls[*link] : NULL, row);
	else if (event->type == KT_EVENT_RETURN)
		close_call(pairing, link, row);
	else if (event->type == KT_EVENT_SWITCH)
		add_switch(pairing, *link ? &pairing->calls[*link] : NULL, row);
	else if (*link)
		pairing->calls[*link].cost_ps += cost_ps(&pairing->names->trace->status, event,
							 &pairing->calls[*link].unknown);
	row->orphans = pairing->orphans;
}
