/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A storm: writers make kttest's checked calls from every context, a checker
 * reads them back, and actors meanwhile do what actions.c lists, in a seeded
 * order, and are killed at random moments.
 */
#ifndef KT_STRESS_STORM_H
#define KT_STRESS_STORM_H

#include <sys/types.h>

#include "lib/direct.h"

/* What an action does. The fewer of the first two a storm has, the more it can be held to. */
#define ADDS	(1 << 0)	/* puts other records in the rings */
#define LOSES	(1 << 1)	/* leaves calls uncounted, or clears the counts */
#define EMPTIES	(1 << 2)	/* replaces the list */
#define SLOW	(1 << 3)	/* takes seconds under emulation */
#define SPARED	(1 << 4)	/* is never killed */

struct storm_plan {
	u32 without;		/* leave out the actions with any of these flags */
	u32 seconds;		/* go on for at least this long, ... */
	u64 records;		/* ... until this many are checked, ... */
	bool every_action;	/* ... and until each action has had a turn */
	bool stream;		/* check what "ktracer -o" saves, and not the live rings */
	bool every_function;	/* start with "ktracer -R" */
	bool load;		/* run hackbench and stress-ng too */
};

/* Whether all went well. Says what it did, and what was wrong, in comments. */
bool storm_run(const struct storm_plan *plan);

/* A number from the environment. */
u64 storm_setting(const char *name, u64 otherwise);

/* ---- The rest is for the storm's own parts ---- */

#define STORM_CPUS	4
/* The CPUs from this one on go offline. */
#define STORM_STEADY_CPUS 2
#define STORM_WRITERS	4
#define STORM_ACTIONS	64

struct storm_score {
	u32 done, refused, killed;
	char refusal[160];	/* the latest */
};

/* Shared by all its processes. */
struct storm {
	struct storm_plan plan;
	u64 checked_function;
	pid_t streamer;

	bool stop_acting, stop_writing, stop_checking;
	bool flood;			/* writers do not wait for the stream */
	u32 turns;			/* that actors have taken */
	u64 begun[STORM_WRITERS];	/* calls, finished or not */
	u64 checked;
	struct kt_cpu_status streamed;	/* the stream's own totals */
	struct storm_score scores[STORM_ACTIONS];
};

extern volatile struct storm *storm;

struct storm_action {
	const char *name;
	u32 weight;
	u32 flags;
	/* One of these. A command may exit with 1 or 125, and @call give a passing error. */
	int (*call)(struct kt_device *dev);
	const char *command;
};

/* actions.c. The table ends with an empty row. */
extern const struct storm_action storm_actions[];
int actions_prepare(void);
/* Undoes what killed actions have left of their work on the machine. */
int actions_clean_up(void);

/* actor.c: shuffles the actions, and gives the turns that a round of them takes. */
u32 actors_prepare(void);
void actors_report(void);

/* Each of these is a process, which aborts at a fault. */
void actor_main(int index);
void writer_main(int index);
void ring_checker_main(int index);
void stream_checker_main(int fd);

/*
 * A CPU records nothing on its way online or offline. Where hits must be exact,
 * writers and hotplug therefore take turns, by flock(). Close the result; -1 if busy.
 */
int storm_claim_cpu(u32 cpu, int how);

/* checker.c: aborts unless the halted rings hold just what their accounts say. */
void rings_audit(struct kt_device *dev);

/* From 0 to @limit - 1. */
static inline u32 storm_random(u32 limit)
{
	return random() % limit;
}

#endif
