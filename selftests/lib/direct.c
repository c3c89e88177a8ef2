// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "abort.h"
#include "direct.h"

#define MAX_KALLSYMS_BYTES	(256 << 20)
/* Before a name in kallsyms: its address, its type, and a space. */
#define NAME_COLUMN		19

u64 symbol_find(const char *name)
{
	static char *text;
	size_t bytes, len = strlen(name);

	if (!text && kt_read_file("/proc/kallsyms", MAX_KALLSYMS_BYTES, &text, &bytes))
		test_abort("%s", kt_error());
	for (const char *at = text; (at = strstr(at + 1, name));)
		if (at[-1] == ' ' && (at[len] == '\n' || at[len] == '\t'))
			return strtoull(at - NAME_COLUMN, NULL, 16);
	return 0;
}

u64 symbol_address(const char *name)
{
	u64 address = symbol_find(name);

	if (!address)
		test_abort("kallsyms gives no address for %s", name);
	return address;
}

int module_load(const char *name, const char *parameters)
{
	char *path = kt_format("%s/%s.ko", getenv("KT_MODULES"), name);
	int fd = open(path, O_RDONLY | O_CLOEXEC), err = 0;

	if (fd < 0)
		test_abort("cannot open %s: %m", path);
	if (syscall(SYS_finit_module, fd, parameters, 0))
		err = kt_fail_errno("cannot load %s", name);
	close(fd);
	free(path);
	return err;
}

int module_unload(const char *name)
{
	if (syscall(SYS_delete_module, name, O_NONBLOCK))
		return kt_fail_errno("cannot unload %s", name);
	return 0;
}

int file_put(const char *path, const char *fmt, ...)
{
	int fd = open(path, O_WRONLY | O_TRUNC | O_CLOEXEC), err;
	va_list args;

	if (fd < 0)
		return kt_fail_errno("cannot open %s", path);
	va_start(args, fmt);
	err = vdprintf(fd, fmt, args) < 0 ? kt_fail_errno("cannot write to %s", path) : 0;
	va_end(args);
	close(fd);
	return err;
}

int point_edit(struct kt_device *dev, enum kt_edit_op op, u64 address, u32 flags)
{
	struct kt_point point = { .address = address, .flags = flags };

	return kt_device_update_points(dev, op, 0, &point, 1);
}

int global_set(struct kt_device *dev, u64 address)
{
	struct kt_config config = {
		.nr_globals = 1,
		.globals[0] = { .address = address, .bytes = 4, .name = "variable" },
	};

	return kt_device_set_config(dev, &config, KT_SET_GLOBALS);
}

int cpus_set(struct kt_device *dev, u64 mask)
{
	struct kt_config config = { .cpus[0] = mask };

	return kt_device_set_config(dev, &config, KT_SET_CPUS);
}

int locks_set(struct kt_device *dev, bool on)
{
	struct kt_config config = { .locks = on };

	return kt_device_set_config(dev, &config, KT_SET_LOCKS);
}

static struct kt_perf_event software_event(int event)
{
	return (struct kt_perf_event){
		.nr_codes = 1,
		.codes[0] = { .type = PERF_TYPE_SOFTWARE, .config = event },
		.name = "event",
	};
}

int counter_set(struct kt_device *dev, int event)
{
	struct kt_config config = {
		.nr_counters = event >= 0,
		.counters[0] = software_event(event),
	};

	return kt_device_set_config(dev, &config, KT_SET_COUNTERS);
}

int sampler_set(struct kt_device *dev, int event, u64 period)
{
	struct kt_config config = {
		.nr_samplers = event >= 0,
		.samplers[0] = {
			.flags = KT_SAMPLER_KERNEL_STACK | KT_SAMPLER_USER_STACK,
			.period = period,
			.event = software_event(event),
		},
	};

	return kt_device_set_config(dev, &config, KT_SET_SAMPLERS);
}

u64 point_hits(struct kt_device *dev, u64 address)
{
	struct kt_trace trace = {};
	u64 hits = 0;

	if (kt_device_read_points(dev, &trace))
		test_abort("%s", kt_error());
	kt_vec_each(point, &trace.points)
		if (point->address == address && !point->offset)
			hits += point->hits;
	kt_trace_free(&trace);
	return hits;
}

static u64 checksum(const void *data, size_t bytes)
{
	u64 sum = 0;

	for (const u8 *byte = data; bytes--; byte++)
		sum = sum * 131 + *byte;
	return sum;
}

char *state_describe(struct kt_device *dev)
{
	struct kt_trace trace = {};
	size_t bytes;
	char *text;
	FILE *out = open_memstream(&text, &bytes);

	if (!out || kt_device_read_status(dev, &trace) || kt_device_read_points(dev, &trace))
		test_abort("cannot describe the module's state: %s", kt_error());
	fprintf(out, "flags %#x, generation %llu, %u pids, run %u, settings %llx",
		trace.status.flags, trace.status.generation, trace.status.nr_pids,
		trace.status.run_pid, checksum(&trace.config, sizeof(trace.config)));
	kt_vec_each(cpu, &trace.cpus)
		fprintf(out, "; CPU %u: flags %#x, room %llu, records %llu, streamed %llu",
			cpu->cpu, cpu->flags, cpu->capacity, cpu->records, cpu->streamed);
	kt_vec_each(point, &trace.points)
		fprintf(out, "; %llx+%u: flags %#x, state %u, hits %llu", point->address,
			point->offset, point->flags, point->state, point->hits);
	fclose(out);
	kt_trace_free(&trace);
	return text;
}

void check_all_refused(int fd, int error)
{
	/* Well formed as a command to free everything, and large enough for any call. */
	static union {
		struct kt_control control;
		struct kt_config config;
	} req = { .control = { .size = sizeof(req), .command = KT_CMD_FREE } };

	for (unsigned int nr = _IOC_NR(KT_IOC_INFO) + 1; nr <= _IOC_NR(KT_IOC_POLL); nr++) {
		errno = 0;
		if (!ioctl(fd, _IO(KT_IOC_MAGIC, nr), &req) || errno != error)
			test_abort("call %u gave '%m', not '%s'", nr, strerror(error));
	}
	errno = 0;
	if (mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, fd, 0) != MAP_FAILED || errno != error)
		test_abort("mapping a ring gave '%m', not '%s'", strerror(error));
}
