/* SPDX-License-Identifier: GPL-2.0-only */
/* Getting hold of /dev/ktracer, or saying why that cannot be done. */
#ifndef KT_LIVE_LOAD_H
#define KT_LIVE_LOAD_H

#include "lib/base/util.h"

#define KT_NEED_ROOT	"tracing needs root (CAP_SYS_ADMIN); run this with sudo"
#define KT_LOCKED_DOWN \
	"kernel lockdown is in confidentiality mode, which forbids tracing; " \
	"reboot with lockdown=integrity or without lockdown"

/* A descriptor, or an error: ENODEV if the module is not loaded and @load is false. */
int kt_load_device(bool load);

#endif
