// SPDX-License-Identifier: GPL-2.0-only
/*
 * Lockdown that begins while the device is open. It cannot be undone, so this
 * has a boot of its own.
 *
 * kt-kernels: !(6.1|*-*)
 * kt-needs: CONFIG_SECURITY_LOCKDOWN_LSM
 * kt-vm: --smp 1 --env KT_LOCKDOWN=1
 */
#include <fcntl.h>

#include "kselftest_harness.h"
#include "lib/direct.h"

#define LOCKDOWN "/sys/kernel/security/lockdown"

TEST(only_confidentiality_shuts_the_device)
{
	struct kt_device dev;

	ASSERT_EQ(0, kt_device_open(&dev, false));
	ASSERT_EQ(0, file_put(LOCKDOWN, "integrity"));
	EXPECT_EQ(0, kt_device_control(&dev, KT_CMD_ALLOCATE, 1, 0));

	ASSERT_EQ(0, file_put(LOCKDOWN, "confidentiality"));
	check_all_refused(dev.fd, EACCES);
	EXPECT_EQ(-1, open(KT_DEVICE, O_RDONLY));
	EXPECT_EQ(EACCES, errno);
}

TEST_HARNESS_MAIN
