// SPDX-License-Identifier: GPL-2.0-only
#include "lib/rows/lock_waits.h"

/* This bounds the memory. Past it, the waits that are open are forgotten, and end untimed. */
#define MAX_WAITERS	(1 << 15)
/* A sleeping lock, the lock within that, and the scheduler's. */
#define MAX_NESTING	3
/* No lock is larger than this, even with lockdep. */
#define LOCK_BYTES	512
#define RECENT_SPINS	8

struct open_wait {
	struct kt_lock_wait wait;
	u64 raw_address, ip, caller;
	u64 nr_gaps;		/* as it began */
	u32 cpu, switches, stretch;
};

/* A task, or one level of interrupts on top of it. */
struct waiter {
	u64 task;
	enum kt_level level;
	u32 depth;
	struct open_wait open[MAX_NESTING];
};

struct cpu {
	u64 last_gap;
	/* The latest waits for spinning locks, whose unlocks may be to come. */
	struct kt_lock_wait spins[RECENT_SPINS];
	u32 nr_spins;
};

struct kt_lock_waits {
	struct kt_names *names;
	const struct kt_merge *merge;
	struct kt_lock_code code;
	struct kt_map waiter_ids;
	KT_VEC(struct waiter) waiters;
	KT_VEC(struct cpu) cpus;
	u64 nr_gaps;
	bool some_cpus;		/* not every CPU was recorded */
	struct kt_lock_wait current;
};

struct kt_lock_waits *kt_lock_waits_new(struct kt_names *names, const struct kt_merge *merge)
{
	const struct kt_config *config = &names->trace->config;
	struct kt_lock_waits *waits = kt_zalloc(1, sizeof(*waits));

	waits->names = names;
	waits->merge = merge;
	for (size_t i = 0; i < ARRAY_SIZE(config->cpus); i++)
		waits->some_cpus |= !!config->cpus[i];
	return waits;
}

void kt_lock_waits_free(struct kt_lock_waits *waits)
{
	if (!waits)
		return;
	kt_lock_code_free(&waits->code);
	kt_map_free(&waits->waiter_ids);
	free(waits->waiters.at);
	free(waits->cpus.at);
	free(waits);
}

static void make_room(struct kt_lock_waits *waits)
{
	size_t kept = 0;

	kt_map_free(&waits->waiter_ids);
	kt_vec_each(waiter, &waits->waiters) {
		if (!waiter->depth || kept == MAX_WAITERS / 2)
			continue;
		kt_map_insert(&waits->waiter_ids, waiter->task, waiter->level);
		waits->waiters.at[kept++] = *waiter;
	}
	waits->waiters.n = kept;
}

static struct waiter *waiter_of(struct kt_lock_waits *waits, const struct kt_row *row)
{
	/* Every CPU's idle task has the id 0. */
	u64 task = row->event->tid ?: (u64)(row->cpu + 1) << 32;
	enum kt_level level = kt_event_level(row->event);
	u32 id = kt_map_find(&waits->waiter_ids, task, level);

	if (id == KT_MAP_NONE) {
		if (waits->waiters.n == MAX_WAITERS)
			make_room(waits);
		id = kt_map_insert(&waits->waiter_ids, task, level);
		*kt_vec_push(&waits->waiters) = (struct waiter){ .task = task, .level = level };
	}
	return &waits->waiters.at[id];
}

static enum kt_lock_kind kind_of(u32 flags)
{
	bool shared = flags & (KT_WAITF_READ | KT_WAITF_WRITE);

	if (flags & KT_WAITF_MUTEX)
		return KT_LOCK_MUTEX;
	if (flags & KT_WAITF_PERCPU)
		return KT_LOCK_PERCPU_RWSEM;
	if (flags & KT_WAITF_RT)
		return KT_LOCK_RTMUTEX;
	if (flags & KT_WAITF_SPIN)
		return shared ? KT_LOCK_RWLOCK : KT_LOCK_SPINLOCK;
	if (shared)
		return KT_LOCK_RWSEM;
	return flags ? KT_LOCK_UNKNOWN : KT_LOCK_SEMAPHORE;
}

/* What either event of a wait says by itself. */
static struct kt_lock_wait describe(const struct kt_event *event)
{
	static const char * const members[] = {
		[KT_MEMBER_MMAP_LOCK] = "mmap_lock",
		[KT_MEMBER_PAGE_TABLE_LOCK] = "page_table_lock",
		[KT_MEMBER_SIGLOCK] = "siglock",
		[KT_MEMBER_FILE_LOCK] = "file_lock",
		[KT_MEMBER_PI_LOCK] = "pi_lock",
		[KT_MEMBER_ALLOC_LOCK] = "alloc_lock",
		[KT_MEMBER_EXEC_UPDATE_LOCK] = "exec_update_lock",
	};

	return (struct kt_lock_wait){
		.address = event->wait.address,
		.member = event->wait.member < ARRAY_SIZE(members) ? members[event->wait.member] :
								     NULL,
		.member_offset = event->wait.member_offset,
		.kind = event->type == KT_EVENT_WAIT ? kind_of(event->wait.flags) : KT_LOCK_UNKNOWN,
		.mode = event->wait.flags & (KT_WAITF_READ | KT_WAITF_WRITE),
	};
}

/*
 * On PREEMPT_RT most locks are built on an RT mutex, and only the function that was called
 * tells what the caller sees. In a lock with readers, that mutex is not the first member.
 */
static void see_through_rtmutex(struct kt_lock_wait *wait, const struct kt_event *event,
				const struct kt_lock_function *function)
{
	/* A reader waits for that mutex only within its wait for the whole lock. */
	if (function->mode == KT_WAITF_READ && !wait->mode)
		return;
	if (function->mode && !wait->mode) {
		wait->address -= event->wait.rtmutex_offset;
		wait->member_offset -= KT_MIN(wait->member_offset, event->wait.rtmutex_offset);
	}
	wait->kind = function->kind;
	wait->mode = function->mode;
}

/* Walks out of the locking code. The caller stays unknown if the stack ends before that. */
static void find_caller(struct kt_lock_waits *waits, const struct kt_row *row,
			struct open_wait *open)
{
	const struct kt_part *stack = row->parts[KT_PART_KERNEL_STACK];
	const struct kt_lock_function *taker = NULL;
	struct kt_lock_wait *wait = &open->wait;

	for (u32 i = 0; stack && i < stack->count; i++) {
		const struct kt_place *place = kt_names_place(waits->names, stack->value[i],
							      KT_PLACE_RETURN, row->event->time);
		const struct kt_lock_function *function;

		function = kt_lock_code_find(&waits->code, place->symbol);
		if (!taker && function && (function->wrapper || function->caller))
			taker = function;
		/* The first frame holds the tracepoint, whatever it is called. */
		if (i && (!function || function->caller)) {
			open->caller = stack->value[i];
			break;
		}
		open->ip = stack->value[i];
		if (function && function->kind && row->event->wait.flags & KT_WAITF_RT)
			see_through_rtmutex(wait, row->event, function);
	}
	wait->member = wait->member ?: kt_lock_code_member(&waits->code, taker, wait->address);
}

static void set_call(const struct kt_row *row, const struct open_wait *open)
{
	/* The merge owns its events, and has no more use for this one. */
	struct kt_event *event = (struct kt_event *)row->event;

	event->ip = open->ip;
	event->caller = open->caller;
}

/* Takes the wait for @address from @waiter, with any that began later and never ended. */
static const struct open_wait *pop(struct waiter *waiter, u64 address)
{
	for (u32 i = waiter->depth; i--;) {
		if (waiter->open[i].raw_address == address) {
			waiter->depth = i;
			return &waiter->open[i];
		}
	}
	return NULL;
}

static bool is_part_of(const struct open_wait *open, const struct open_wait *outer)
{
	return open->raw_address - outer->raw_address < LOCK_BYTES &&
	       open->caller == outer->caller && open->stretch == outer->stretch;
}

static void begin_wait(struct kt_lock_waits *waits, const struct kt_row *row)
{
	const struct kt_event *event = row->event;
	struct waiter *waiter = waiter_of(waits, row);
	struct open_wait open = {
		.wait = describe(event), .raw_address = event->wait.address, .ip = event->ip,
		.nr_gaps = waits->nr_gaps, .cpu = row->cpu,
		.switches = event->wait.switches, .stretch = event->wait.stretch,
	};

	open.wait.begin = event->time;
	find_caller(waits, row, &open);
	set_call(row, &open);
	/* If the task is waiting for this lock already, the end of that wait went unseen. */
	pop(waiter, open.raw_address);
	if (waiter->depth == MAX_NESTING)
		memmove(waiter->open, waiter->open + 1, --waiter->depth * sizeof(open));
	open.wait.inner = waiter->depth && is_part_of(&open, &waiter->open[waiter->depth - 1]);
	waiter->open[waiter->depth++] = open;
	waits->current = open.wait;
}

static bool lost_since(const struct kt_lock_waits *waits, const struct open_wait *open, u32 cpu)
{
	return (cpu < waits->cpus.n && waits->cpus.at[cpu].last_gap > open->nr_gaps) ||
	       kt_merge_may_be_in_gap(waits->merge, cpu);
}

/*
 * If the end of @open and the beginning of a later wait are both missing, the two would look
 * like one long wait. A task that left a CPU at most once has been on only the two that we know.
 */
static bool surely_ends(const struct kt_lock_waits *waits, const struct open_wait *open,
			const struct kt_row *row)
{
	const struct kt_event *event = row->event;

	if (event->wait.stretch != open->stretch || event->time < open->wait.begin ||
	    waits->cpus.at[row->cpu].last_gap > open->nr_gaps ||
	    (open->cpu != row->cpu && lost_since(waits, open, open->cpu)))
		return false;
	if (event->wait.switches - open->switches <= 1)
		return true;
	if (waits->some_cpus)
		return false;
	kt_vec_each(status, &waits->names->trace->cpus)
		if (status->cpu != row->cpu && (status->dropped || status->overwritten) &&
		    lost_since(waits, open, status->cpu))
			return false;
	return waits->nr_gaps == open->nr_gaps;
}

static void end_wait(struct kt_lock_waits *waits, const struct kt_row *row)
{
	const struct open_wait *open = pop(waiter_of(waits, row), row->event->wait.address);
	struct kt_lock_wait *wait = &waits->current;
	struct cpu *cpu = &waits->cpus.at[row->cpu];

	if (!open || !surely_ends(waits, open, row)) {
		*wait = describe(row->event);
		return;
	}
	set_call(row, open);
	*wait = open->wait;
	wait->end = row->event->time;
	wait->timed = true;
	if (!wait->inner && (wait->kind == KT_LOCK_SPINLOCK || wait->kind == KT_LOCK_RWLOCK))
		cpu->spins[cpu->nr_spins++ % RECENT_SPINS] = *wait;
}

/* A tracked lock is asked for, waited for and released on one CPU. */
static const struct kt_lock_wait *wait_before(const struct cpu *cpu, const struct kt_event *unlock)
{
	for (const struct kt_lock_wait *wait = cpu->spins; wait < cpu->spins + RECENT_SPINS; wait++)
		if (wait->timed && wait->address == unlock->lock.address &&
		    wait->begin >= unlock->lock.taken_time && wait->end <= unlock->time)
			return wait;
	return NULL;
}

void kt_lock_waits_feed(struct kt_lock_waits *waits, struct kt_row *row)
{
	const struct kt_event *event = row->event;

	while (waits->cpus.n <= row->cpu)
		kt_vec_push(&waits->cpus);
	if (row->lost_before)
		waits->cpus.at[row->cpu].last_gap = ++waits->nr_gaps;
	row->lock_wait = kt_event_is_lock_wait(event) ? &waits->current : NULL;
	if (event->type == KT_EVENT_WAIT)
		begin_wait(waits, row);
	else if (event->type == KT_EVENT_WAITED)
		end_wait(waits, row);
	else if (event->type == KT_EVENT_UNLOCK && event->lock.taken_time)
		row->lock_wait = wait_before(&waits->cpus.at[row->cpu], event);
}
