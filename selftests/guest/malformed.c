// SPDX-License-Identifier: GPL-2.0-only
// kt-once: !(*-arm64) *-arm64
/* Calls that make no sense are refused, and leave a running trace as it was. */
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "kselftest_harness.h"
#include "lib/direct.h"
#include "lib/truth.h"

#define CALLS		10
#define UNKNOWN_FLAG	(1U << 30)
#define BAD_POINTER	8UL
#define KERNEL_POINTER	(-4096UL)

static const struct {
	unsigned long request;
	u32 size;
	u32 least;	/* the smallest size that is taken, if the struct has grown */
} calls[] = {
	{ KT_IOC_INFO,		sizeof(struct kt_info), offsetof(struct kt_info, features) },
	{ KT_IOC_CONTROL,	sizeof(struct kt_control) },
	{ KT_IOC_STATUS,	sizeof(struct kt_status), offsetof(struct kt_status, wrap_ps) },
	{ KT_IOC_GET_CONFIG,	sizeof(struct kt_config), offsetof(struct kt_config, sched) },
	{ KT_IOC_SET_CONFIG,	sizeof(struct kt_config), offsetof(struct kt_config, sched) },
	{ KT_IOC_GET_POINTS,	sizeof(struct kt_points) },
	{ KT_IOC_EDIT_POINTS,	sizeof(struct kt_points) },
	{ KT_IOC_GET_WAITING,	sizeof(struct kt_points) },
	{ KT_IOC_EDIT_WAITING,	sizeof(struct kt_points) },
	{ KT_IOC_HISTORY,	sizeof(struct kt_history_req) },
	{ KT_IOC_CONSUME,	sizeof(struct kt_consume) },
	{ KT_IOC_MARK,		sizeof(struct kt_mark) },
	{ KT_IOC_POLL,		sizeof(struct kt_poll) },
};

static struct kt_device dev;
static u64 function;

static int call(unsigned long request, void *arg)
{
	return -kt_device_call(&dev, request, arg);
}

/* The errno of a call whose struct has these members, and its right size. */
#define CALL(request, type, ...) \
	call(request, &(struct type){ .size = sizeof(struct type), __VA_ARGS__ })
#define CONTROL(...)	CALL(KT_IOC_CONTROL, kt_control, __VA_ARGS__)
#define CONFIGURE(...)	CALL(KT_IOC_SET_CONFIG, kt_config, __VA_ARGS__)
#define CONSUME(...)	CALL(KT_IOC_CONSUME, kt_consume, __VA_ARGS__)
#define EDIT(...)	CALL(KT_IOC_EDIT_POINTS, kt_points, __VA_ARGS__)

static int replace(const void *points, u32 count, u32 point_size)
{
	return EDIT(.op = KT_EDIT_REPLACE, .count = count, .point_size = point_size,
		    .points_ptr = (unsigned long)points);
}

#define REPLACE_WITH(...) replace(&(struct kt_point){ __VA_ARGS__ }, 1, sizeof(struct kt_point))

FIXTURE(trace) {
	char *state;
};

FIXTURE_SETUP(trace)
{
	struct truth addresses;

	ASSERT_EQ(0, kttest("addresses"));
	truth_read(&addresses);
	function = truth_number(&addresses, "module_text");
	ASSERT_EQ(0, kt_device_open(&dev, false));
	ASSERT_EQ(0, point_edit(&dev, KT_EDIT_ADD, function, 0));
	ASSERT_EQ(0, CONTROL(.command = KT_CMD_ALLOCATE, .value = 1));
	ASSERT_EQ(0, CONTROL(.command = KT_CMD_START));
	ASSERT_EQ(0, kt_device_mark(&dev, "kept"));
	self->state = state_describe(&dev);
}

FIXTURE_TEARDOWN(trace)
{
	if (!self->state)
		return;
	EXPECT_STREQ(self->state, state_describe(&dev));
	kt_device_close(&dev);
}

TEST_F(trace, wrong_sizes_trailing_bytes_and_bad_pointers)
{
	const size_t room = 65536;
	char *buffer = mmap(NULL, 2 * room, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			    -1, 0);
	u32 *size = (u32 *)buffer, *last = (u32 *)(buffer + room) - 1;

	ASSERT_EQ(0, mprotect(buffer + room, room, PROT_NONE));
	for (size_t i = 0; i < ARRAY_SIZE(calls); i++) {
		unsigned long request = calls[i].request;

		memset(buffer, 0, room);
		EXPECT_EQ(EINVAL, call(request, size));
		*size = (calls[i].least ?: calls[i].size) - 1;
		EXPECT_EQ(EINVAL, call(request, size)) TH_LOG("call %zu", i);
		*size = ~0U;
		EXPECT_EQ(E2BIG, call(request, size));
		*size = calls[i].size + 8;
		buffer[*size - 1] = 1;
		EXPECT_EQ(E2BIG, call(request, size)) TH_LOG("call %zu", i);

		*last = calls[i].size;
		EXPECT_EQ(EFAULT, call(request, last));
		EXPECT_EQ(EFAULT, call(request, NULL));
		EXPECT_EQ(EFAULT, call(request, (void *)KERNEL_POINTER));
		EXPECT_EQ(ENOTTY, call(request | _IOC_WRITE << _IOC_DIRSHIFT, size));
	}
	EXPECT_EQ(ENOTTY, call(_IO(KT_IOC_MAGIC, 255), size));
}

TEST_F(trace, unknown_commands_flags_and_values)
{
	struct kt_mark endless = { .size = sizeof(endless) };

	EXPECT_EQ(EINVAL, CONTROL(.command = 0));
	EXPECT_EQ(EINVAL, CONTROL(.command = ~0U));
	EXPECT_EQ(EINVAL, CONTROL(.command = KT_CMD_FREE, .flags = KT_RUN_STREAM));
	EXPECT_EQ(EINVAL, CONTROL(.command = KT_CMD_FREE, .value = 1));
	EXPECT_EQ(EINVAL, CONTROL(.command = KT_CMD_FREE, .__reserved = 1));
	EXPECT_EQ(EINVAL, CONTROL(.command = KT_CMD_BEGIN_RUN, .flags = UNKNOWN_FLAG));
	EXPECT_EQ(EINVAL, CONTROL(.command = KT_CMD_END_RUN));
	EXPECT_EQ(EINVAL, CONTROL(.command = KT_CMD_NOTE_READERS, .value = 1));
	EXPECT_EQ(EINVAL, CONTROL(.command = KT_CMD_NOTE_SPARE, .value = 1));
	EXPECT_EQ(ERANGE, CONTROL(.command = KT_CMD_ALLOCATE));
	EXPECT_EQ(ERANGE, CONTROL(.command = KT_CMD_ALLOCATE, .value = KT_MAX_RING_RECORDS + 1));
	EXPECT_EQ(ERANGE, CONTROL(.command = KT_CMD_ALLOCATE, .value = (1ULL << 32) + 1));
	EXPECT_EQ(EFBIG, CONTROL(.command = KT_CMD_ALLOCATE, .value = KT_MAX_RING_RECORDS));
	EXPECT_EQ(ESRCH, CONTROL(.command = KT_CMD_SELECT, .value = (1ULL << 32) + 1));
	EXPECT_EQ(ESRCH, CONTROL(.command = KT_CMD_SELECT_TREE));
	EXPECT_EQ(ESRCH, CONTROL(.command = KT_CMD_BEGIN_RUN, .value = ~0ULL));

	EXPECT_EQ(EINVAL, CALL(KT_IOC_MARK, kt_mark, .flags = UNKNOWN_FLAG));
	memset(endless.text, 'x', sizeof(endless.text));
	EXPECT_EQ(EINVAL, call(KT_IOC_MARK, &endless));
	EXPECT_EQ(EINVAL, CALL(KT_IOC_HISTORY, kt_history_req, .flags = UNKNOWN_FLAG));
	EXPECT_EQ(EFAULT, CALL(KT_IOC_HISTORY, kt_history_req, .bytes = ~0U,
			       .entry_ptr = KERNEL_POINTER));
	EXPECT_EQ(EINVAL, CALL(KT_IOC_STATUS, kt_status, .ask = UNKNOWN_FLAG));
	EXPECT_EQ(EINVAL, CALL(KT_IOC_STATUS, kt_status, .nr_cpus = 1, .cpu_size = 8));
	EXPECT_EQ(E2BIG, CALL(KT_IOC_STATUS, kt_status, .nr_cpus = 1, .cpu_size = ~0U));
	EXPECT_EQ(EFAULT, CALL(KT_IOC_STATUS, kt_status, .nr_cpus = ~0U, .cpus_ptr = KERNEL_POINTER,
			       .cpu_size = sizeof(struct kt_cpu_status)));
}

TEST_F(trace, bad_settings_and_the_good_ones_beside_them)
{
	const u32 both = KT_SET_LINEAR | KT_SET_GLOBALS;

	EXPECT_EQ(EINVAL, CONFIGURE(.set = KT_SET_LINEAR | UNKNOWN_FLAG, .linear = 1));
	EXPECT_EQ(EINVAL, CONFIGURE(.set = KT_SET_LINEAR, .linear = 2));
	EXPECT_EQ(ERANGE, CONFIGURE(.set = both, .linear = 1, .nr_globals = KT_MAX_GLOBALS + 1));
	EXPECT_EQ(EINVAL, CONFIGURE(.set = both, .linear = 1, .nr_globals = 1,
				    .globals[0].bytes = 16));
	EXPECT_EQ(dev.info.features & KT_FEAT_CGROUP ? ESRCH : EOPNOTSUPP,
		  CONFIGURE(.set = KT_SET_LINEAR | KT_SET_CGROUP, .linear = 1, .cgroup_id = ~0ULL));
	EXPECT_EQ(EINVAL, CONFIGURE(.set = KT_SET_LOCKS, .locks = 2));
	EXPECT_EQ(EINVAL, CONFIGURE(.set = KT_SET_SCHED, .sched = 2));
	EXPECT_EQ(EINVAL, CONFIGURE(.set = KT_SET_CONTENTION, .contention = 2));
	EXPECT_EQ(ERANGE, CONFIGURE(.set = KT_SET_COUNTERS, .nr_counters = KT_MAX_COUNTERS + 1));
	EXPECT_EQ(EINVAL, CONFIGURE(.set = KT_SET_COUNTERS, .nr_counters = 1,
				    .counters[0].nr_codes = ~0U));
	EXPECT_EQ(EINVAL, CONFIGURE(.set = KT_SET_SAMPLERS, .nr_samplers = ~0U));
	EXPECT_EQ(-ERANGE, sampler_set(&dev, PERF_COUNT_SW_CPU_CLOCK,
				       NSEC_PER_SEC / KT_MAX_SAMPLE_HZ - 1));
	EXPECT_EQ(ENXIO, CONFIGURE(.set = KT_SET_CPUS, .cpus[KT_MAX_CPUS / 64 - 1] = 1));
	EXPECT_EQ(ENXIO, CONFIGURE(.set = KT_SET_CPUS, .cpus[0] = 1 | 1ULL << 63));
}

TEST_F(trace, settings_in_read_only_memory_take_effect_or_fail_but_not_both)
{
	struct kt_config *config = mmap(NULL, sizeof(*config), PROT_READ | PROT_WRITE,
					MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	*config = (struct kt_config){ .size = sizeof(*config), .set = KT_SET_LINEAR, .linear = 1 };
	ASSERT_EQ(0, mprotect(config, sizeof(*config), PROT_READ));
	EXPECT_EQ(0, call(KT_IOC_SET_CONFIG, config));
	EXPECT_EQ(0, CONFIGURE(.set = KT_SET_LINEAR));
}

TEST_F(trace, bad_points)
{
	const u32 size = sizeof(struct kt_point);
	struct {
		struct kt_point point;
		u64 unknown;
	} longer = { { .address = function }, 1 };

	EXPECT_EQ(EINVAL, EDIT(.op = 0));
	EXPECT_EQ(EINVAL, EDIT(.op = KT_EDIT_REPLACE + 1));
	EXPECT_EQ(EINVAL, EDIT(.op = KT_EDIT_REPLACE, .flags = UNKNOWN_FLAG));
	EXPECT_EQ(EINVAL, replace(&longer, 1, offsetof(struct kt_point, probe) - 1));
	EXPECT_EQ(E2BIG, replace(&longer, 1, sizeof(longer)));
	EXPECT_EQ(E2BIG, replace(&longer, 1, ~0U));
	EXPECT_EQ(ERANGE, replace(&longer, KT_MAX_POINTS + 1, size));
	EXPECT_EQ(ERANGE, replace(&longer, ~0U, size));
	EXPECT_EQ(EFAULT, replace((void *)BAD_POINTER, 1, size));
	EXPECT_EQ(EFAULT, replace((void *)KERNEL_POINTER, 1, size));

	EXPECT_EQ(EINVAL, REPLACE_WITH(.address = function, .flags = UNKNOWN_FLAG));
	EXPECT_EQ(EINVAL, REPLACE_WITH(.address = function, .flags = KT_POINTF_STOP_SLOW));
	EXPECT_EQ(EINVAL, REPLACE_WITH(.address = function, .flags = KT_POINTF_WRAP));
	EXPECT_EQ(EINVAL, REPLACE_WITH(.address = function, .flags = KT_POINTF_GRAPH));
	EXPECT_EQ(EINVAL, REPLACE_WITH(.address = function, .flags = KT_POINTF_DEPTH(1)));
	EXPECT_EQ(ENOENT, REPLACE_WITH(.address = 0));
	EXPECT_EQ(ENOENT, REPLACE_WITH(.address = (unsigned long)call, .flags = KT_POINTF_KPROBE));
	EXPECT_EQ(ENOENT, REPLACE_WITH(.address = ~0ULL, .offset = 4));
	EXPECT_EQ(ENOENT, REPLACE_WITH(.address = function, .offset = ~0U));

	EXPECT_EQ(EINVAL, CALL(KT_IOC_GET_POINTS, kt_points, .flags = UNKNOWN_FLAG));
	EXPECT_EQ(EINVAL, CALL(KT_IOC_GET_POINTS, kt_points, .flags = KT_GET_CPU_HITS, .cpu = ~0U));
	EXPECT_EQ(EFAULT, CALL(KT_IOC_GET_POINTS, kt_points, .count = 1, .point_size = size,
			       .points_ptr = KERNEL_POINTER));
}

/* The bad entry comes after a good one, which must not be taken either. */
static int wait_for(struct kt_waiting bad)
{
	struct kt_waiting entries[] = { { .module = "m", .function = "f" }, bad };

	return CALL(KT_IOC_EDIT_WAITING, kt_points, .op = KT_EDIT_ADD, .count = 2,
		    .point_size = sizeof(bad), .points_ptr = (unsigned long)entries);
}

#define WAIT_FOR(name, ...) wait_for((struct kt_waiting){ .module = "m", .function = name, __VA_ARGS__ })

TEST_F(trace, bad_waiting_entries)
{
	struct kt_waiting endless = { .module = "m" };
	struct kt_points left = { .size = sizeof(left) };

	memset(endless.function, 'x', sizeof(endless.function));
	EXPECT_EQ(EINVAL, wait_for(endless));
	EXPECT_EQ(EINVAL, WAIT_FOR(""));
	EXPECT_EQ(EINVAL, WAIT_FOR("g", .point_flags = KT_POINTF_RETURNS | KT_POINTF_WRAP));
	EXPECT_EQ(EINVAL, WAIT_FOR("g", .point_flags = KT_POINTF_GRAPH));
	EXPECT_EQ(EINVAL, WAIT_FOR("g", .flags = KT_WAITF_FROM_POINT));
	EXPECT_EQ(EINVAL, WAIT_FOR("g*", .offset = 4));
	EXPECT_EQ(EINVAL, CALL(KT_IOC_EDIT_WAITING, kt_points, .op = 0));
	EXPECT_EQ(ERANGE, CALL(KT_IOC_EDIT_WAITING, kt_points, .op = KT_EDIT_ADD, .count = ~0U,
			       .point_size = sizeof(endless)));
	EXPECT_EQ(EFAULT, CALL(KT_IOC_EDIT_WAITING, kt_points, .op = KT_EDIT_REMOVE, .count = 1,
			       .point_size = sizeof(endless), .points_ptr = KERNEL_POINTER));
	EXPECT_EQ(0, call(KT_IOC_GET_WAITING, &left));
	EXPECT_EQ(0, left.count);
}

TEST_F(trace, too_many_probes)
{
	static struct kt_point points[KT_MAX_OFFSET_POINTS + 1];

	for (u32 i = 0; i < ARRAY_SIZE(points); i++)
		points[i] = (struct kt_point){ .address = function, .offset = 4 * (i + 1) };
	EXPECT_EQ(ERANGE, replace(points, KT_MAX_OFFSET_POINTS + 1, sizeof(*points)));
	for (u32 i = 0; i < ARRAY_SIZE(points); i++)
		points[i] = (struct kt_point){ .address = function, .flags = KT_POINTF_RETURNS };
	EXPECT_EQ(ERANGE, replace(points, KT_MAX_RETURN_POINTS + 1, sizeof(*points)));
}

TEST_F(trace, bad_reader_positions)
{
	struct kt_device stranger;
	char *state;

	EXPECT_EQ(EINVAL, CONSUME(.index = 0));
	self->state = NULL;
	ASSERT_EQ(0, pin_to_cpu(0));
	ASSERT_EQ(0, CONTROL(.command = KT_CMD_BEGIN_RUN, .flags = KT_RUN_STREAM));
	for (int i = 0; i < CALLS; i++)
		kt_device_mark(&dev, "record");
	ASSERT_EQ(0, CONSUME(.index = 1));
	ASSERT_EQ(0, CONSUME(.index = CALLS / 2));
	state = state_describe(&dev);

	EXPECT_EQ(EINVAL, CONSUME(.index = CALLS / 2 - 1));
	EXPECT_EQ(EINVAL, CONSUME(.index = CALLS + 1));
	EXPECT_EQ(EINVAL, CONSUME(.index = (1ULL << 32) + CALLS));
	EXPECT_EQ(EINVAL, CONSUME(.index = ~0ULL));
	EXPECT_EQ(EINVAL, CONSUME(.cpu = dev.info.nr_cpus));
	EXPECT_EQ(EINVAL, CONSUME(.cpu = ~0U));
	ASSERT_EQ(0, kt_device_open(&stranger, false));
	EXPECT_EQ(-EINVAL, kt_device_consume(&stranger, 0, CALLS));
	EXPECT_EQ(-EINVAL, kt_device_control(&stranger, KT_CMD_END_RUN, 0, 0));
	EXPECT_STREQ(state, state_describe(&dev));
	EXPECT_EQ(0, CONSUME(.index = CALLS));
}

TEST_HARNESS_MAIN
