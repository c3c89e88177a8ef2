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

/* A bare ioctl, giving a negative errno; and that errno as "cannot @action: cause; way out". */
int kt_device_call(struct kt_device *dev, unsigned long request, void *arg);
int kt_device_explain(struct kt_device *dev, int err, const char *action);

int kt_device_control(struct kt_device *dev, enum kt_command command, u64 value, u32 flags);
int kt_device_get_config(struct kt_device *dev, struct kt_config *config);
int kt_device_set_config(struct kt_device *dev, struct kt_config *config, u32 set);
int kt_device_update_points(struct kt_device *dev, enum kt_edit_op op, u32 flags,
			    struct kt_point *points, size_t count);
int kt_device_mark(struct kt_device *dev, const char *text);
int kt_device_consume(struct kt_device *dev, u32 cpu, u64 index);
/* Maps all ->map_bytes of @cpu's ring, until munmap(). ESTALE: it has been replaced. */
int kt_device_map(struct kt_device *dev, const struct kt_cpu_status *cpu, void **map);
int kt_device_poll(struct kt_device *dev, struct kt_poll *poll);

/* Each brings part of @trace up to date: ->info, ->config, ->status and ->cpus; ... */
int kt_device_read_status(struct kt_device *dev, struct kt_trace *trace);
/* ... ->points; ... */
int kt_device_read_points(struct kt_device *dev, struct kt_trace *trace);
/* ... ->clock, ->layouts and ->symtab, and ->origin and kallsyms the first time. */
int kt_device_read_history(struct kt_device *dev, struct kt_trace *trace);

/* Cheap enough to repeat: ->status and ->cpus without the hits; ->points by KT_GET_CPU_HITS. */
int kt_device_read_quick_status(struct kt_device *dev, struct kt_trace *trace);
int kt_device_read_cpu_hits(struct kt_device *dev, u32 cpu, struct kt_trace *trace);

#endif
