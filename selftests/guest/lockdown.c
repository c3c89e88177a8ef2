// SPDX-License-Identifier: GPL-2.0-only
/*
 * Lockdown that begins while the device is open. It cannot be undone, so this
 * has a boot of its own.
 *
 * kt-kernels: !(6.1|*-*)
 * kt-needs: CONFIG_SECURITY_LOCKDOWN_LSM
 * kt-vm: --smp 1 --env KT_LOCKDOWN=1
 * kt-once: *
 * kt-full-only: *
 */
#include <fcntl.h>

#include "kselftest_harness.h"
#include "lib/wrapping.h"

#define LOCKDOWN "/sys/kernel/security/lockdown"

TEST(only_confidentiality_shuts_the_device)
{
	struct kt_device dev;

	wrapping_open(&dev);
	ASSERT_EQ(0, file_put(LOCKDOWN, "integrity"));
	EXPECT_EQ(0, kt_device_control(&dev, KT_CMD_ALLOCATE, 1, 0));
	/* A wrong claim about a function's arguments would be a way to corrupt the kernel. */
	EXPECT_EQ(-EOPNOTSUPP, point_edit(&dev, KT_EDIT_ADD, symbol_address("vfs_read"), WRAPPED));

	ASSERT_EQ(0, file_put(LOCKDOWN, "confidentiality"));
	check_all_refused(dev.fd, EACCES);
	EXPECT_EQ(-1, open(KT_DEVICE, O_RDONLY));
	EXPECT_EQ(EACCES, errno);
}

TEST_HARNESS_MAIN
