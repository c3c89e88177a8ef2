/* SPDX-License-Identifier: GPL-2.0-only */
/* Names that mean the same on every machine, and those of libpfm4. Private to this folder. */
#ifndef KT_PMU_NAMES_H
#define KT_PMU_NAMES_H

#include "lib/pmu/pmu.h"

/* These ignore case. False if @name is not one of theirs. */
bool kt_generic_find(const char *name, struct kt_event_code *code);
/* A PAPI or Solaris name, as one generic name or as the difference of two. */
bool kt_alias_find(const char *name, const char *terms[2]);

/* Adds every name of one kind in its usual spelling, whether it can be counted here or not. */
void kt_perf_event_names(enum kt_perf_name_kind kind, struct kt_words *names);

/* native.c: fills in the codes and the modes. ENOENT, and no message, for an unknown name. */
int kt_native_find(const char *name, struct kt_perf_event *event);
void kt_native_list(struct kt_words *names);

#endif
