/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The tools' form of a record. Every source gives events, and nothing above the
 * sources knows how a ring holds them: live/convert.c makes one from the other.
 *
 * Trace files hold events too, so no field or number here may change. Anything
 * new is a new type of event or of part.
 */
#ifndef KT_TRACE_EVENT_H
#define KT_TRACE_EVENT_H

#include "lib/trace/trace.h"

enum kt_event_type {
	KT_EVENT_UNFINISHED	= 0,	/* a crash cut it short, and nothing is known of it */
	KT_EVENT_ENTRY		= 1,
	KT_EVENT_RETURN		= 2,
	KT_EVENT_PROBE		= 3,	/* an offset in a function was reached */
	KT_EVENT_SAMPLE		= 4,
	KT_EVENT_MARK		= 5,
	KT_EVENT_LOCK		= 6,
	KT_EVENT_UNLOCK		= 7,
	KT_EVENT_TRACEPOINT	= 9,
	KT_EVENT_SWITCH		= 10,	/* its task leaves the CPU, or gets it */
	KT_EVENT_WAKEUP		= 11,	/* its task is woken, by whatever runs on this CPU */
	KT_EVENT_WAIT		= 12,	/* a wait for a lock begins; its stack shows the caller */
	KT_EVENT_WAITED		= 13,	/* it ends */
};

/* kt_event.flags */
#define KT_EVENTF_TRIGGER	(1 << 0)	/* this event stopped tracing */
#define KT_EVENTF_PAIRED	(1 << 1)	/* an entry whose return is traced */
/* An entry or a return of a wrapped call. The return may leave @caller and @sp to its entry. */
#define KT_EVENTF_WRAPPED	(1 << 2)
#define KT_EVENTF_ALONE		(1 << 3)	/* a return that is its call's only event */
#define KT_EVENTF_SWITCH_IN	(1 << 4)	/* a switch whose task gets the CPU */

/* kt_event.sample.flags */
#define KT_SAMPLED_TIME		(1 << 0)	/* the period is in nanoseconds */
#define KT_SAMPLED_USER		(1 << 1)	/* @ip and @sp are a program's */

/* The counts that a kernel packs into its preemption count, each in its own way. */
struct kt_context {
	u32 preempt : 8;	/* each held spinlock adds one, and so do other things */
	u32 in_softirq : 1;
	u32 bh_off : 7;
	u32 in_hardirq : 4;
	u32 in_nmi : 4;
	u32 irq_off : 8;	/* nested interrupt disables, on kernels that count them */
};

/* Optional parts follow, up to @size. Types that are not known here are passed on. */
struct kt_event {
	u16 size;		/* in bytes, parts included; a multiple of 8 */
	u8 type;		/* enum kt_event_type */
	u8 flags;		/* KT_EVENTF_* */
	u32 reserved;
	u64 time;		/* in cycles */
	u32 tid;
	u32 pid;
	struct kt_context context;
	u32 psr;		/* the CPU's status flags, as far as kt_info.psr_mask goes */
	char comm[KT_COMM_LEN];	/* padded with NULs, but need not end with one */
	u64 ip;			/* at most a few bytes into the function, for a call */
	u64 caller;		/* the return address; 0 if unknown */
	u64 sp;			/* 0 if unknown */
	union {
		u64 arg[KT_NR_ARGS];
		struct {
			u64 value;
			u64 entry_time;		/* with @tid, this identifies the entry */
		} ret;
		/* @context and the list of locks are those from before the change. */
		struct {
			u64 address;
			/* In an unlock: the lock's time and caller, or 0 if it was not seen. */
			u64 taken_time;
			u64 taken_caller;
		} lock;
		/* @ip, @sp, @psr and @context are those of the interrupted code. */
		struct {
			u64 period;
			u32 sampler;		/* kt_sampler.id */
			u32 flags;		/* KT_SAMPLED_* */
			char process[KT_COMM_LEN];
		} sample;
		/* The other task of a switch, or the waker, whose @context the event has. */
		struct {
			u32 switches;		/* how often the event's task has left a CPU */
			char state;		/* as it leaves: R, S, D, I, T, P, or X for ever */
			u8 by;			/* enum kt_sched_by */
			u16 reserved;
			union {
				struct {
					u32 tid;
					u32 pid;
				};
				u64 irq;
				u64 timer_function;
			};
			char name[KT_WAKER_LEN];	/* as @comm */
		} sched;
		/* A source leaves @caller 0, and rows/lock_waits.c works it out. */
		struct {
			u64 address;		/* of the lock */
			u32 switches;		/* how often the task has left a CPU */
			u32 stretch;		/* changes if recording was off for a time */
			u32 flags;		/* as it begins: KT_WAITF_* */
			s32 error;		/* as it ends: negative if the task gave up */
			u16 member;		/* enum kt_lock_member */
			u16 member_offset;	/* of @address in that */
			u32 rtmutex_offset;	/* in an rwsem or rwlock of PREEMPT_RT */
		} wait;
	};
};

/* In a row, each of these has a place of its own: see kt_row.parts. */
enum kt_part_type {
	KT_PART_GLOBALS		= 1,	/* values; see KT_PART_LAYOUT() */
	KT_PART_TEXT		= 2,	/* @count bytes of a marker's text */
	KT_PART_LOCKS		= 3,	/* addresses; those past context.preempt are not held */
	KT_PART_COUNTERS	= 4,	/* readings of the CPU's counters; as for globals */
	KT_PART_CALL_COUNTERS	= 5,	/* what a returning call counted; as for globals */
	KT_PART_KERNEL_STACK	= 6,	/* a PC, then return addresses; see KT_PART_CUT */
	KT_PART_USER_STACK	= 7,
	KT_PART_USER_STATE	= 8,	/* a struct kt_user_state with @info bytes of stack */
	KT_PART_USER_NAMES	= 9,	/* for each user frame: symbol (from 1) << 32 | offset */
	KT_PART_VALUES		= 10,	/* a probe's, as in ktracer_probe.h; @info as for globals */
	KT_NR_PARTS
};

struct kt_part {
	u16 size;		/* in bytes, this header included; a multiple of 8 */
	u8 type;		/* enum kt_part_type */
	u8 count;		/* of @value, except in text */
	u32 info;
	u64 value[];
};

/* The id of the kt_layout that names a part's values, and whether value @n was read. */
#define KT_PART_LAYOUT(info)	((info) >> 8)
#define KT_PART_VALID(info, n)	((info) >> (n) & 1)
/* In a stack's @info: the outer frames are missing. */
#define KT_PART_CUT		(1 << 0)

#define kt_event_next(event)	((typeof(event))((char *)(event) + (event)->size))
#define kt_event_each_part(part, event) \
	for (const struct kt_part *part = (const void *)((event) + 1); \
	     (char *)part < (char *)(event) + (event)->size; \
	     part = (const void *)((char *)part + part->size))

static inline bool kt_event_has_parts(const struct kt_event *event)
{
	return event->size != sizeof(*event);
}

static inline const struct kt_part *kt_event_part(const struct kt_event *event, u8 type)
{
	kt_event_each_part(part, event)
		if (part->type == type)
			return part;
	return NULL;
}

/* Whether @event lies within @room bytes, and its parts and their values within it. */
static inline bool kt_event_valid(const struct kt_event *event, size_t room)
{
	if (room < sizeof(*event) || event->size < sizeof(*event) || event->size > room ||
	    event->size % 8)
		return false;
	kt_event_each_part(part, event) {
		size_t unit = part->type == KT_PART_TEXT ? 1 : sizeof(part->value[0]);

		if (part->size % 8 || part->size < sizeof(*part) + part->count * unit ||
		    part->size > (char *)event + event->size - (char *)part)
			return false;
	}
	return true;
}

/* All of @context as one number, for hashing and comparing. */
static inline u32 kt_context_word(struct kt_context context)
{
	u32 word;

	memcpy(&word, &context, sizeof(word));
	return word;
}

/* Each level can interrupt those before it. */
enum kt_level { KT_LEVEL_TASK, KT_LEVEL_SOFTIRQ, KT_LEVEL_IRQ, KT_LEVEL_NMI, KT_NR_LEVELS };

static inline enum kt_level kt_event_level(const struct kt_event *event)
{
	if (event->context.in_nmi)
		return KT_LEVEL_NMI;
	if (event->context.in_hardirq)
		return KT_LEVEL_IRQ;
	return event->context.in_softirq ? KT_LEVEL_SOFTIRQ : KT_LEVEL_TASK;
}

static inline const char *kt_level_name(enum kt_level level)
{
	static const char * const names[] = { "task", "softirq", "irq", "nmi" };

	return names[level];
}

/* On arm64, the module also sets the I bit when interrupts are masked by priority. */
static inline bool kt_event_irqs_masked(const struct kt_info *info, const struct kt_event *event)
{
	if (info->arch == KT_ARCH_X86_64)
		return ~event->psr & info->psr_mask & KT_PSR_X86_IF;
	return info->arch == KT_ARCH_ARM64 && event->psr & info->psr_mask & KT_PSR_ARM64_I;
}

/* How long a call took, from its return. False for other events, and if the clocks disagree. */
static inline bool kt_event_duration(const struct kt_event *event, u64 *cycles)
{
	*cycles = event->time - event->ret.entry_time;
	return event->type == KT_EVENT_RETURN && event->time >= event->ret.entry_time;
}

static inline bool kt_event_has_args(const struct kt_event *event)
{
	return event->type == KT_EVENT_ENTRY || event->type == KT_EVENT_TRACEPOINT;
}

/* Whether @event is the first or only one of a point's hit. */
static inline bool kt_event_is_hit(const struct kt_event *event)
{
	return kt_event_has_args(event) || event->type == KT_EVENT_PROBE ||
	       event->flags & KT_EVENTF_ALONE;
}

static inline bool kt_event_is_sched(const struct kt_event *event)
{
	return event->type == KT_EVENT_SWITCH || event->type == KT_EVENT_WAKEUP;
}

static inline bool kt_event_is_switch_in(const struct kt_event *event)
{
	return event->type == KT_EVENT_SWITCH && event->flags & KT_EVENTF_SWITCH_IN;
}

static inline bool kt_event_is_switch_out(const struct kt_event *event)
{
	return event->type == KT_EVENT_SWITCH && !(event->flags & KT_EVENTF_SWITCH_IN);
}

static inline bool kt_event_is_lock(const struct kt_event *event)
{
	return event->type == KT_EVENT_LOCK || event->type == KT_EVENT_UNLOCK;
}

static inline bool kt_event_is_lock_wait(const struct kt_event *event)
{
	return event->type == KT_EVENT_WAIT || event->type == KT_EVENT_WAITED;
}

/* How long a lock was held, from its unlock. False for other events, and if that is unknown. */
static inline bool kt_event_hold(const struct kt_event *event, u64 *cycles)
{
	*cycles = event->time - event->lock.taken_time;
	return event->type == KT_EVENT_UNLOCK && event->lock.taken_time &&
	       event->time >= event->lock.taken_time;
}

#endif
