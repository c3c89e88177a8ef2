/* SPDX-License-Identifier: GPL-2.0-only */
/* Driving the module through its device alone, which spares a test the commands' start-up. */
#ifndef KT_SELFTESTS_DIRECT_H
#define KT_SELFTESTS_DIRECT_H

#include "lib/live/device.h"

/* From /proc/kallsyms as it was at the first call. 0 if there is no such symbol. */
u64 symbol_find(const char *name);
/* The same, but a missing symbol aborts the test. */
u64 symbol_address(const char *name);

/* These give 0 or a negative errno. @name is that of a module in $KT_MODULES. */
int module_load(const char *name, const char *parameters);
int module_unload(const char *name);
__printf(2, 3) int file_put(const char *path, const char *fmt, ...);

int point_edit(struct kt_device *dev, enum kt_edit_op op, u64 address, u32 flags);
/* Makes the 4 bytes at @address the only global. */
int global_set(struct kt_device *dev, u64 address);
/* A bit for each of the first 64 CPUs; 0 for all. */
int cpus_set(struct kt_device *dev, u64 mask);
int locks_set(struct kt_device *dev, bool on);
/* One software event, PERF_COUNT_SW_*, as the only counter; -1 for none. */
int counter_set(struct kt_device *dev, int event);
/* The same for a sampler, with both stacks. */
int sampler_set(struct kt_device *dev, int event, u64 period);

/* The rest abort the test if the module does not answer. */
u64 point_hits(struct kt_device *dev, u64 address);

/* All that a refused call must leave as it was, as text from malloc(). */
char *state_describe(struct kt_device *dev);

/* Aborts unless a mapping and every call but KT_IOC_INFO fail with @error. */
void check_all_refused(int fd, int error);

#endif
