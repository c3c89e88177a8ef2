/* SPDX-License-Identifier: GPL-2.0-only */
/* The ioctls of /dev/ktracer, with errors put into words. */
#ifndef KT_LIVE_DEVICE_H
#define KT_LIVE_DEVICE_H

#include "lib/trace/trace.h"

struct kt_device {
	int fd;
	struct kt_info info;
};

/* With @load, loads the installed module if the device is missing. Checks the ABI version. */
int kt_device_open(struct kt_device *dev, bool load);
void kt_device_close(struct kt_device *dev);

/* Fails with the reason unless there is KT_FEAT_WRAP. Loads KT_LANDING_MODULE if that helps. */
int kt_device_enable_wrapping(struct kt_device *dev);
/* Puts @info->wrap_obstacle into words. */
const char *kt_wrap_obstacle_text(const struct kt_info *info);

/* A bare ioctl, which returns a negative errno and sets no message. */
int kt_device_call(struct kt_device *dev, unsigned long request, void *arg);
/* Unless @err is 0, fails with "cannot @action: cause; what to do". */
int kt_device_explain(struct kt_device *dev, int err, const char *action);

int kt_device_control(struct kt_device *dev, enum kt_command command, u64 value, u32 flags);
/* @pid is the process to select, or 0. The module halts the run after @duration_ns, if not 0. */
int kt_device_begin_run(struct kt_device *dev, u64 pid, u32 flags, u64 duration_ns);
int kt_device_get_config(struct kt_device *dev, struct kt_config *config);
int kt_device_set_config(struct kt_device *dev, struct kt_config *config, u32 set);
int kt_device_update_points(struct kt_device *dev, enum kt_edit_op op, u32 flags,
			    struct kt_point *points, size_t count);
int kt_device_mark(struct kt_device *dev, const char *text);
int kt_device_consume(struct kt_device *dev, u32 cpu, u64 index);
/* Maps all ->map_bytes of @cpu's ring, until munmap(). ESTALE: it has been replaced. */
int kt_device_map(struct kt_device *dev, const struct kt_cpu_status *cpu, void **map);
int kt_device_poll(struct kt_device *dev, struct kt_poll *poll);

/* Updates @trace's ->info, ->config, ->status and ->cpus. */
int kt_device_read_status(struct kt_device *dev, struct kt_trace *trace);
/* The same without ->config and the hit counts, which makes it cheap enough to repeat. */
int kt_device_read_quick_status(struct kt_device *dev, struct kt_trace *trace);
/* Updates ->points. */
int kt_device_read_points(struct kt_device *dev, struct kt_trace *trace);
/* Sets ->points to those that @cpu has hit, as KT_GET_CPU_HITS does. This is cheap too. */
int kt_device_read_cpu_hits(struct kt_device *dev, u32 cpu, struct kt_trace *trace);
/* Updates ->clock, ->layouts and ->symtab. The first call also reads ->origin and kallsyms. */
int kt_device_read_history(struct kt_device *dev, struct kt_trace *trace);

#endif
