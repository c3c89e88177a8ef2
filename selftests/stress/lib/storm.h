/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A storm is one stress test. Writer processes make kttest's checked calls from
 * every context, and a checker reads the records back. Meanwhile, actor processes
 * perform the actions in actions.c in a seeded order, and some of those actions
 * are killed at random moments.
 */
#ifndef KT_STRESS_STORM_H
#define KT_STRESS_STORM_H

#include <sys/types.h>

#include "lib/direct.h"

/*
 * What an action does. A storm that leaves out the actions with ADDS or LOSES can
 * be checked more strictly, as its totals must then equal the writers' own counts.
 */
#define ADDS	(1 << 0)	/* puts other records in the rings */
#define LOSES	(1 << 1)	/* leaves calls uncounted, or clears the counts */
#define EMPTIES	(1 << 2)	/* replaces the list */
#define SLOW	(1 << 3)	/* takes seconds under emulation */
#define SPARED	(1 << 4)	/* is never killed */
#define RESTORES (1 << 5)	/* goes on in overtime, because other actions depend on it */

struct storm_plan {
	u32 without;		/* leave out the actions with any of these flags */
	u32 seconds;		/* go on for at least this long, ... */
	u64 records;		/* ... until this many are checked, ... */
	u32 completions;	/* ... and until each action has completed this often */
	bool stream;		/* check what "ktracer -o" saves, and not the live rings */
	const char *every_function;	/* options of ktracer that list them, or NULL */
	bool load;		/* run hackbench and stress-ng too */
};

/* Returns whether all went well. It prints what it did, and any fault, as TAP comments. */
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
	u32 done, killed;
	u32 refused;		/* for a reason that the action expects */
	u32 failed;		/* in any other way */
	char refusal[160];	/* the latest */
};

/* Shared by all its processes. */
struct storm {
	struct storm_plan plan;
	u64 checked_function;
	pid_t streamer;

	bool stop_acting, stop_writing, stop_checking;
	bool overtime;			/* take only the actions that lack completions */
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
	/* An action has either @call or @command. */
	int (*call)(struct kt_device *dev);
	/* A regular expression for the errors with which it may be refused, or NULL for none. */
	const char *refusals;
	const char *command;
	/* The same for an error that the action sets out to cause. It counts as a completion. */
	const char *intended_error;
};

/* actions.c. The table ends with an empty row. */
extern const struct storm_action storm_actions[];
int actions_prepare(void);
/* Undoes what killed actions have left of their work on the machine. */
int actions_clean_up(void);

/* actor.c */
void actors_prepare(void);
/* Whether each action has either completed often enough or had all the tries that it gets. */
bool actors_finished(void);
void actors_print_progress(void);
/* Prints the scores. Returns false if an action has failed or has completed too seldom. */
bool actors_report(void);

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
