/* SPDX-License-Identifier: GPL-2.0-only */
/* Writing a trace of wrapped calls step by step. Include it after the harness. */
#ifndef KT_SELFTESTS_SCRIPT_H
#define KT_SELFTESTS_SCRIPT_H

#include "lib/dump.h"
#include "lib/story.h"

#define HIT_NS		10
#define WRAP_NS		4
#define RETURN_NS	100
#define LOCK_NS		30

static struct {
	struct synth *synth;
	u64 now;
	u32 cpu, tid;
	bool in_irq;
	u32 depth, nr_hits;
	struct kt_event entries[16];
	const char *names[16];
} script = { .now = NSEC_PER_SEC, .tid = SYNTH_PID };

static inline struct kt_trace *script_trace(void)
{
	struct kt_status *status;

	if (script.synth)
		return synth_trace(script.synth);
	script.synth = synth_new(2);
	status = &synth_trace(script.synth)->status;
	status->hit_ps = HIT_NS * 1000;
	status->wrap_ps = WRAP_NS * 1000;
	status->return_ps = RETURN_NS * 1000;
	status->lock_ps = LOCK_NS * 1000;
	return synth_trace(script.synth);
}

/* The innermost open call works for @ns. */
static inline void work(u64 ns)
{
	script.now += ns;
}

/* An entry with no return, from the innermost open call. It takes the time that it costs. */
static inline struct kt_event *hit(const char *function)
{
	struct kt_event *event;

	script_trace();
	event = story_call(script.synth, script.cpu, script.now, function,
			   script.depth ? script.names[script.depth - 1] : "root",
			   script.nr_hits++ % 32, 200 * (script.depth + 1));
	event->tid = script.tid;
	event->context.in_hardirq = script.in_irq;
	work(HIT_NS);
	return event;
}

/* Half of what an entry and its return cost. */
static inline u64 half_cost(u8 flags)
{
	return (HIT_NS + (flags & KT_EVENTF_WRAPPED ? WRAP_NS : RETURN_NS)) / 2;
}

/* Makes @event, the latest hit of @function, the innermost open call. */
static inline void open_as(struct kt_event *event, const char *function, u8 flags)
{
	event->flags = KT_EVENTF_PAIRED | flags;
	script.names[script.depth] = function;
	script.entries[script.depth++] = *event;
	script.now = event->time + half_cost(flags);
}

static inline void begin(const char *function)
{
	open_as(hit(function), function, KT_EVENTF_WRAPPED);
}

static inline struct kt_event *end(s64 value)
{
	struct kt_event *event = story_return(script.synth, script.cpu, script.now,
					      script.entries[--script.depth], value);

	work(half_cost(event->flags));
	return event;
}

static inline void leaf(const char *function, u64 ns, s64 value)
{
	begin(function);
	work(ns);
	end(value);
}

static inline void script_save(void)
{
	dump_save(synth_source(script.synth));
}

#endif
