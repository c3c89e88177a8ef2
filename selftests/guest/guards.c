// SPDX-License-Identifier: GPL-2.0-only
// kt-once: !(*-arm64) *-arm64
/* Who may use the device, and what its mappings and globals can reach. */
#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "kselftest_harness.h"
#include "lib/abort.h"
#include "lib/direct.h"
#include "lib/truth.h"

#define NOBODY 65534

FIXTURE(device) {
	struct kt_device dev;
	char *state;
	size_t page;
};

FIXTURE_SETUP(device)
{
	self->page = getpagesize();
	ASSERT_EQ(0, kt_device_open(&self->dev, false));
	ASSERT_EQ(0, kt_device_control(&self->dev, KT_CMD_ALLOCATE, 1, 0));
	self->state = state_describe(&self->dev);
}

FIXTURE_TEARDOWN(device)
{
	if (self->dev.fd < 0)
		return;
	EXPECT_STREQ(self->state, state_describe(&self->dev));
	kt_device_close(&self->dev);
}

static int become_nobody(void)
{
	return setgid(NOBODY) ?: setuid(NOBODY);
}

/* It keeps the device's owner as its user, and has every capability in there. */
static int enter_user_namespace(void)
{
	return unshare(CLONE_NEWUSER) ?: file_put("/proc/self/uid_map", "0 0 1") ?: (int)geteuid();
}

/* The wait status of a child that changes identity, and tries the device and root's @fd. */
static int try_as(int (*become)(void), int fd, int open_error)
{
	pid_t pid = fork();
	int status = -1;

	if (pid) {
		waitpid(pid, &status, 0);
		return status;
	}
	if (become())
		test_abort("cannot change identity: %m");
	errno = 0;
	if (open(KT_DEVICE, O_RDONLY) >= 0 || errno != open_error)
		test_abort("opening the device gave '%m'");
	check_all_refused(fd, EPERM);
	_exit(0);
}

TEST_F(device, refuses_another_user_even_with_a_descriptor_from_root)
{
	EXPECT_EQ(0, try_as(become_nobody, self->dev.fd, EACCES));
}

TEST_F(device, refuses_another_user_whatever_its_mode)
{
	ASSERT_EQ(0, chmod(KT_DEVICE, 0666));
	EXPECT_EQ(0, try_as(become_nobody, self->dev.fd, EPERM));
	ASSERT_EQ(0, chmod(KT_DEVICE, 0600));
}

TEST_F(device, refuses_root_in_a_user_namespace)
{
	EXPECT_EQ(0, try_as(enter_user_namespace, self->dev.fd, EPERM));
}

static int map_error(int fd, size_t bytes, int protection, int flags, u64 offset)
{
	return mmap(NULL, bytes, protection, flags, fd, (off_t)offset) == MAP_FAILED ? errno : 0;
}

TEST_F(device, gives_no_way_to_write_a_ring)
{
	int fd = open(KT_DEVICE, O_RDWR), memory = open("/proc/self/mem", O_RDWR);
	int zero = open("/dev/zero", O_RDONLY);
	static const int kinds[] = { MAP_SHARED, MAP_PRIVATE };

	ASSERT_TRUE(fd >= 0 && memory >= 0 && zero >= 0);
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		struct kt_ring_head *head = mmap(NULL, self->page, PROT_READ, kinds[i], fd, 0);
		struct kt_ring_head copy;

		ASSERT_NE(MAP_FAILED, head);
		EXPECT_EQ(EACCES, map_error(fd, self->page, PROT_READ | PROT_WRITE, kinds[i], 0));
		EXPECT_NE(0, map_error(fd, self->page, PROT_READ | PROT_EXEC, kinds[i], 0));
		EXPECT_EQ(-1, mprotect(head, self->page, PROT_READ | PROT_WRITE));
		EXPECT_EQ(-1, mprotect(head, self->page, PROT_READ | PROT_EXEC));
		ASSERT_EQ(sizeof(copy), pread(memory, &copy, sizeof(copy), (off_t)head));
		EXPECT_EQ(-1, pwrite(memory, "overwritten", 8, (off_t)head));
		EXPECT_EQ(-1, read(zero, head, sizeof(*head)));
		EXPECT_EQ(0, memcmp(&copy, head, sizeof(copy)));
	}
	EXPECT_EQ(-1, write(fd, "overwritten", 8));
}

TEST_F(device, maps_nothing_but_rings)
{
	struct kt_trace now = {};
	int fd = self->dev.fd, ends[2];
	size_t bytes;
	char *map;

	ASSERT_EQ(0, kt_device_read_status(&self->dev, &now));
	bytes = now.cpus.at[0].map_bytes;
	EXPECT_EQ(ENXIO, map_error(fd, bytes + self->page, PROT_READ, MAP_SHARED, 0));
	EXPECT_EQ(EINVAL, map_error(fd, self->page, PROT_READ, MAP_SHARED, bytes));
	EXPECT_EQ(ENXIO, map_error(fd, self->page, PROT_READ, MAP_SHARED,
				   (u64)self->dev.info.nr_cpus << 32));
	EXPECT_EQ(ENXIO, map_error(fd, self->page, PROT_READ, MAP_SHARED, 1ULL << 62));

	/* A mapping that is stretched gains no pages. */
	map = mmap(NULL, bytes, PROT_READ, MAP_SHARED, fd, 0);
	ASSERT_NE(MAP_FAILED, map);
	map = mremap(map, bytes, 2 * bytes, MREMAP_MAYMOVE);
	ASSERT_EQ(0, pipe(ends));
	EXPECT_TRUE(map == MAP_FAILED || write(ends[1], map + bytes, 1) < 0);
}

TEST_F(device, holds_the_module_while_open_or_mapped)
{
	const struct kt_ring_head *head;

	EXPECT_EQ(-EWOULDBLOCK, module_unload("ktracer"));
	head = mmap(NULL, self->page, PROT_READ, MAP_SHARED, self->dev.fd, 0);
	ASSERT_NE(MAP_FAILED, head);
	ASSERT_EQ(0, kt_device_control(&self->dev, KT_CMD_FREE, 0, 0));
	kt_device_close(&self->dev);
	EXPECT_EQ(-EWOULDBLOCK, module_unload("ktracer"));
	/* The ring is gone, but its pages are the reader's still, and say so. */
	EXPECT_EQ(1, head->generation & 1);

	ASSERT_EQ(0, munmap((void *)head, self->page));
	ASSERT_EQ(0, module_unload("ktracer"));
	ASSERT_EQ(0, module_load("ktracer", ""));
}

TEST_F(device, reads_globals_only_from_kernel_and_module_data)
{
	static const char *const refused[] = {
		"kernel_text", "module_text", "direct_map", "vmalloc", "device", "percpu",
		"percpu_symbol", "stack", "module_init",
	};
	const u64 strays[] = {
		0, (unsigned long)&self->page, 1ULL << 63, -8ULL,
		symbol_address("start_kernel") & ~7ULL,	/* freed after boot */
	};
	struct kt_config none = {};
	struct truth addresses;

	ASSERT_EQ(0, kttest("addresses"));
	truth_read(&addresses);
	for (size_t i = 0; i < ARRAY_SIZE(refused); i++) {
		u64 address = truth_number(&addresses, refused[i]) & ~7ULL;

		EXPECT_EQ(-EADDRNOTAVAIL, global_set(&self->dev, address))
			TH_LOG("%s, at %#llx", refused[i], address);
	}
	for (size_t i = 0; i < ARRAY_SIZE(strays); i++) {
		int err = global_set(&self->dev, strays[i]);

		EXPECT_EQ(-EADDRNOTAVAIL, err) TH_LOG("%#llx", strays[i]);
	}
	EXPECT_EQ(-EINVAL, global_set(&self->dev, truth_number(&addresses, "kernel_data") + 2));
	EXPECT_STREQ(self->state, state_describe(&self->dev));

	EXPECT_EQ(0, global_set(&self->dev, truth_number(&addresses, "kernel_data")));
	EXPECT_EQ(0, global_set(&self->dev, truth_number(&addresses, "module_data")));
	EXPECT_EQ(0, kt_device_set_config(&self->dev, &none, KT_SET_GLOBALS));
}

TEST_HARNESS_MAIN
