// SPDX-License-Identifier: GPL-2.0-only
// kt-kernels: 6.12
// kt-full-only: 6.12
// kt-vm: --smp 1,maxcpus=255
/* The memory that return points take on a machine that may have 255 CPUs. */
#include <sys/sysinfo.h>

#include "kselftest_harness.h"
#include "lib/tracer.h"

static long free_mib(void)
{
	struct sysinfo info;

	sysinfo(&info);
	return info.freeram * info.mem_unit >> 20;
}

TEST(return_points_share_their_memory)
{
	long none, one;

	ASSERT_EQ(255, get_nprocs_conf());
	tracer("-a vfs_read -b");
	none = free_mib();
	tracer("--returns vfs_write");
	one = free_mib();
	tracer("--returns 'vfs_*'");
	TH_LOG("one point takes %ld MiB, and all of vfs_* %ld more", none - one, one - free_mib());
	EXPECT_LT(none - one, 100);
	EXPECT_LT(one - free_mib(), 20);
}

TEST_HARNESS_MAIN
