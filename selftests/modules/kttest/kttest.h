/* SPDX-License-Identifier: GPL-2.0-only */
/* What the subjects of kttest.ko share. ../README.md lists the commands. */
#ifndef KTTEST_H
#define KTTEST_H

#include <linux/types.h>

#include "../traced.h"

struct kttest_args;

struct kttest_command {
	const char *name;
	/* In the writer's context with no lock held, so several may run at once. */
	int (*run)(const struct kttest_args *args);
	/* The keys that it takes, with spaces between. */
	const char *numbers;
	const char *words;
};

struct kttest_subject {
	const struct kttest_command *commands;	/* ends with an empty one */
	int (*init)(void);			/* optional, as is exit */
	void (*exit)(void);
};

extern const struct kttest_subject kttest_addresses;
extern const struct kttest_subject kttest_calls;
extern const struct kttest_subject kttest_contention;
extern const struct kttest_subject kttest_contexts;
extern const struct kttest_subject kttest_crash;
extern const struct kttest_subject kttest_delays;
extern const struct kttest_subject kttest_frames;
extern const struct kttest_subject kttest_locks;
extern const struct kttest_subject kttest_machine;
extern const struct kttest_subject kttest_returns;
extern const struct kttest_subject kttest_symbols;
extern const struct kttest_subject kttest_tree;
extern const struct kttest_subject kttest_peeks;

/* args.c */

#define KTTEST_MAX_ARGS 16

struct kttest_args {
	unsigned int count;
	struct kttest_arg {
		const char *key;
		const char *word;
		u64 number;
	} at[KTTEST_MAX_ARGS];
};

int kttest_args_parse(struct kttest_args *args, const struct kttest_command *command, char *text);
/* A negative number comes as its two's complement. */
u64 kttest_number(const struct kttest_args *args, const char *key, u64 fallback);
const char *kttest_word(const struct kttest_args *args, const char *key, const char *fallback);

/* Say in the kernel log what is wrong with a command, and give -EINVAL. */
#define kttest_refuse(fmt, ...) ({ pr_info("kttest: " fmt "\n", ##__VA_ARGS__); -EINVAL; })

/* main.c */

/* Add text to what the device reads as. May sleep. -ENOSPC if it has long gone unread. */
__printf(1, 2) int kttest_note(const char *fmt, ...);

/* contexts.c */

#define KTTEST_WHERE_NUMBERS	"cpu locks irqs_off bh_off preempt_off"
#define KTTEST_WHERE_WORDS	"in"

enum kttest_context { KTTEST_TASK, KTTEST_SOFTIRQ, KTTEST_IRQ, KTTEST_NMI };

struct kttest_where {
	enum kttest_context context;
	int cpu;		/* negative: the caller's */
	unsigned int locks;
	bool irqs_off;
	bool bh_off;
	bool preempt_off;
};

int kttest_where_parse(struct kttest_where *where, const struct kttest_args *args);
/* Run @fn there, on one CPU from start to end, and wait for it. */
int kttest_run(const struct kttest_where *where, void (*fn)(void *data), void *data);

#endif
