/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Perf events for every command: from a name to its codes, and from there to an
 * open counter. ktracer-events(7) lists the forms of name. Not thread-safe.
 */
#ifndef KT_PMU_PERF_EVENT_H
#define KT_PMU_PERF_EVENT_H

#include <ktracer.h>

#include "lib/base/util.h"

struct perf_event_attr;

/* What a name stands for: term[0], minus term[1] if there are two (as for EC_hit). */
struct kt_perf_event_spec {
	struct kt_perf_event term[2];	/* both carry the name as it was typed */
	u32 nr_terms;
	bool names_modes;		/* the name chose the modes, as :u and :uk do */
};

/*
 * Parses one name, with an optional :u, :k or :uk; without one, every mode
 * counts. Generic names parse on any machine, and fail when they are opened.
 * Fails with EINVAL and near matches for an unknown name, and with ENODEV for a
 * known one that this CPU lacks.
 */
int kt_perf_event_parse(const char *text, struct kt_perf_event_spec *spec);

/* The length of the first name in a list: up to a comma that is not inside pmu/.../. */
size_t kt_perf_name_length(const char *list);

/* Sets a field that the PMU's format names, such as umask, cmask, edge or inv. */
int kt_perf_event_set_field(struct kt_perf_event *event, const char *field, u64 value);

/* Whether @event needs one of the CPU's counters. */
bool kt_perf_event_is_hardware(const struct kt_perf_event *event);
/* @id is one of PERF_COUNT_HW_*. */
bool kt_perf_event_is_generic(const struct kt_perf_event *event, u32 id);
bool kt_perf_event_is_cycles(const struct kt_perf_event *event);
bool kt_perf_event_is_instructions(const struct kt_perf_event *event);

/*
 * Zeroes @attr, then sets its size, the mode exclusions and code number @code.
 * To follow a task, open all of @event->nr_codes and add up their counts.
 */
void kt_perf_event_attr(const struct kt_perf_event *event, u32 code, struct perf_event_attr *attr);

/* perf_event_open() with close-on-exec. Returns a descriptor, or a negative errno and no message. */
int kt_perf_event_open(struct perf_event_attr *attr, int pid, int cpu, int group_fd);

/*
 * Fails with a message that says why opening @event, here or in the module,
 * gave errno @err (of either sign), and how to fix that. ENOSPC stands for too
 * many counters.
 */
int kt_perf_event_explain(const struct kt_perf_event *event, int err);

/* The kinds of name, as bits. */
enum kt_perf_name_kind {
	KT_PERF_NAMES_HARDWARE	= 1 << 0,	/* perf's generic names */
	KT_PERF_NAMES_CACHE	= 1 << 1,
	KT_PERF_NAMES_SOFTWARE	= 1 << 2,
	KT_PERF_NAMES_PAPI	= 1 << 3,
	KT_PERF_NAMES_SOLARIS	= 1 << 4,
	KT_PERF_NAMES_SYSFS	= 1 << 5,	/* pmu/event/ */
	KT_PERF_NAMES_NATIVE	= 1 << 6,	/* libpfm4's */
	KT_PERF_NAMES_FIELD	= 1 << 7,	/* fields for kt_perf_event_set_field() */
};

/*
 * Calls @each, kind by kind, for the names of @kinds that this machine can
 * count. A name that the caller has no permission to try is included.
 */
void kt_perf_event_list(unsigned int kinds,
			void (*each)(void *context, enum kt_perf_name_kind kind, const char *name),
			void *context);

/* The CPU's PMUs, as "cpu" or "cpu_atom, cpu_core"; NULL if it has none. */
const char *kt_pmu_core_names(void);

/*
 * A hybrid CPU has a PMU for each kind of core. The kinds are numbered from 0,
 * and this returns a bit for each kind that has a CPU online.
 */
u32 kt_pmu_online_kinds(void);
/* The kind of core that counts code number @code, or -1 if it is no event of the CPU's. */
int kt_perf_event_core_kind(const struct kt_perf_event *event, u32 code);
/*
 * Makes an event whose code number N, on kind N, counts nothing of interest. Its
 * running time tells how long a task was on that kind of core.
 */
void kt_perf_event_stand_in(struct kt_perf_event *event);

/*
 * For fixtures: look for sys/ and proc/ under @root, which stays the caller's.
 * The default is $KT_EVENT_ROOT, or else /.
 */
void kt_pmu_set_root(const char *root);

#endif
