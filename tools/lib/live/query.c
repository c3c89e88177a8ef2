// SPDX-License-Identifier: GPL-2.0-only
/* Filling a struct kt_trace from the device. */
#include "lib/live/device.h"

#include <stdint.h>
#include <stdio.h>
#include <sys/utsname.h>
#include <time.h>

/* Most of a module's entry is its symbols, which are not worth copying twice. */
union history_start {
	struct kt_history head;
	struct kt_history_module module;
};

int kt_device_poll(struct kt_device *dev, struct kt_poll *poll)
{
	*poll = (struct kt_poll){ .size = sizeof(*poll) };
	return kt_device_explain(dev, kt_device_call(dev, KT_IOC_POLL, poll), "poll the tracer");
}

static int ask_status(struct kt_device *dev, u32 ask, struct kt_trace *trace)
{
	struct kt_status status = {
		.size = sizeof(status), .cpu_size = sizeof(struct kt_cpu_status),
		.nr_cpus = dev->info.nr_cpus, .ask = ask,
	};
	int err;

	kt_vec_reserve(&trace->cpus, dev->info.nr_cpus);
	status.cpus_ptr = (uintptr_t)trace->cpus.at;
	err = kt_device_call(dev, KT_IOC_STATUS, &status);
	if (err)
		return kt_device_explain(dev, err, "read the tracer's status");

	status.cpus_ptr = 0;
	trace->status = status;
	trace->cpus.n = KT_MIN(status.nr_cpus, dev->info.nr_cpus);
	trace->info = dev->info;
	return 0;
}

int kt_device_read_status(struct kt_device *dev, struct kt_trace *trace)
{
	return ask_status(dev, 0, trace) ?: kt_device_get_config(dev, &trace->config);
}

int kt_device_read_quick_status(struct kt_device *dev, struct kt_trace *trace)
{
	return ask_status(dev, KT_ASK_NO_HITS, trace);
}

static int get_points(struct kt_device *dev, u32 flags, u32 cpu, struct kt_trace *trace)
{
	struct kt_points req = {
		.size = sizeof(req), .flags = flags, .cpu = cpu,
		.point_size = sizeof(struct kt_point),
	};

	do {
		int err;

		kt_vec_reserve(&trace->points, KT_MAX(req.count, trace->status.nr_points));
		req.count = trace->points.cap;
		req.points_ptr = (uintptr_t)trace->points.at;
		err = kt_device_call(dev, KT_IOC_GET_POINTS, &req);
		if (err)
			return kt_device_explain(dev, err, "read the function list");
	} while (req.count > trace->points.cap);

	trace->points.n = req.count;
	return 0;
}

int kt_device_read_points(struct kt_device *dev, struct kt_trace *trace)
{
	return get_points(dev, 0, 0, trace);
}

int kt_device_read_cpu_hits(struct kt_device *dev, u32 cpu, struct kt_trace *trace)
{
	return get_points(dev, KT_GET_CPU_HITS, cpu, trace);
}

/* 1 if there is an entry from @id on, or 0. */
static int copy_entry(struct kt_device *dev, u32 id, void *entry, size_t bytes)
{
	struct kt_history_req req = {
		.size = sizeof(req), .id = id, .bytes = bytes, .entry_ptr = (uintptr_t)entry,
	};
	int err = kt_device_call(dev, KT_IOC_HISTORY, &req);

	if (err == -ENOENT)
		return 0;
	return kt_device_explain(dev, err, "read the tracer's history") ?: 1;
}

/* Adds the entry that begins with @head. It may have grown or gone since that was read. */
static int add_entry(struct kt_device *dev, struct kt_trace *trace, const struct kt_history *head)
{
	size_t bytes, need = KT_MAX(head->size, sizeof(*head));
	struct kt_history *entry = NULL;
	int ret;

	do {
		bytes = need;
		free(entry);
		entry = kt_zalloc(1, bytes);
		ret = copy_entry(dev, head->id, entry, bytes);
		need = entry->size;
	} while (ret > 0 && need > bytes);

	if (ret > 0)
		ret = kt_trace_add_history(trace, entry, bytes);
	free(entry);
	return ret;
}

static bool update_module(struct kt_symtab *symtab, const struct kt_history_module *module)
{
	kt_vec_each(slot, &symtab->images) {
		struct kt_image *image = *slot;

		if (!image->id || image->id != module->head.id)
			continue;
		if (image->live_time != module->live_time ||
		    image->unload_time != module->unload_time)
			kt_symtab_set_times(symtab, image, module->live_time, module->unload_time);
		return true;
	}
	return false;
}

static void read_origin(struct kt_origin *origin)
{
	struct timespec wall;
	struct utsname uts;

	if (!uname(&uts)) {
		snprintf(origin->host, sizeof(origin->host), "%s", uts.nodename);
		snprintf(origin->release, sizeof(origin->release), "%s", uts.release);
		snprintf(origin->version, sizeof(origin->version), "%s", uts.version);
	}
	snprintf(origin->tool_version, sizeof(origin->tool_version), "%s", KT_VERSION);
	clock_gettime(CLOCK_REALTIME, &wall);
	origin->wall_offset_ns = (s64)(wall.tv_sec * NSEC_PER_SEC + wall.tv_nsec - kt_now_ns());
}

int kt_device_read_history(struct kt_device *dev, struct kt_trace *trace)
{
	union history_start start = {};
	int ret;

	trace->info = dev->info;
	if (!trace->origin.release[0])
		read_origin(&trace->origin);

	for (u32 id = 0; (ret = copy_entry(dev, id, &start, sizeof(start))) > 0;
	     id = start.head.id + 1) {
		if (start.head.type == KT_HIST_MODULE &&
		    update_module(&trace->symtab, &start.module))
			continue;
		ret = add_entry(dev, trace, &start.head);
		if (ret)
			break;
	}
	if (ret)
		return ret;
	if (!kt_symtab_image(&trace->symtab, KT_CORE_NAME))
		return kt_symtab_add_running(&trace->symtab);
	kt_symtab_read_build_ids(&trace->symtab);
	return 0;
}
