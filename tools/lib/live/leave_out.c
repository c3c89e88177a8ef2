// SPDX-License-Identifier: GPL-2.0-only
#include "lib/live/leave_out.h"

#include <fcntl.h>
#include <ktracer.h>
#include <pthread.h>
#include <sys/ioctl.h>

/* The kernel closes it at exit or exec, once it has torn down our address space. */
static int leave_out_fd = -1;

static void leave_out(void)
{
	struct kt_control req = { .size = sizeof(req), .command = KT_CMD_LEAVE_OUT };

	leave_out_fd = open(KT_DEVICE, O_RDWR | O_CLOEXEC);
	if (leave_out_fd >= 0)
		ioctl(leave_out_fd, KT_IOC_CONTROL, &req);
}

void kt_leave_out_self(void)
{
	if (leave_out_fd >= 0)
		return;
	leave_out();
	/* A descriptor stands for one process, so a child needs its own. */
	if (leave_out_fd >= 0)
		pthread_atfork(NULL, NULL, leave_out);
}
