/* SPDX-License-Identifier: GPL-2.0-only */
/* Tables of event names: perf's, PAPI's, Solaris's and libpfm4's. Private to this folder. */
#ifndef KT_PMU_NAMES_H
#define KT_PMU_NAMES_H

#include "lib/pmu/pmu.h"

/* These two ignore case, and return false for a name that is not in their table. */
bool kt_generic_find(const char *name, struct kt_event_code *code);
/* Gives an alias as one other name, or as two whose difference it is. */
bool kt_alias_find(const char *name, const char *terms[2]);

/* Adds every name of one kind in its usual spelling, whether it can be counted here or not. */
void kt_perf_event_names(enum kt_perf_name_kind kind, struct kt_words *names);

/* native.c: fills in the codes and the modes. ENOENT, and no message, for an unknown name. */
int kt_native_find(const char *name, struct kt_perf_event *event);
void kt_native_list(struct kt_words *names);

#endif
