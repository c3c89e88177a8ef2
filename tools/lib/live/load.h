/* SPDX-License-Identifier: GPL-2.0-only */
/* Getting hold of /dev/ktracer, or saying why that cannot be done. */
#ifndef KT_LIVE_LOAD_H
#define KT_LIVE_LOAD_H

#include "lib/base/util.h"

#define KT_NEED_ROOT	"tracing needs root (CAP_SYS_ADMIN); run this with sudo"
#define KT_SIGN(module)	"sign " module ".ko with an enrolled key (see mokutil --import)"
#define KT_LOCKED_DOWN \
	"kernel lockdown is in confidentiality mode, which forbids tracing; " \
	"reboot with lockdown=integrity or without lockdown"

#define KT_FTRACE_SWITCH	"/proc/sys/kernel/ftrace_enabled"
#define KT_KPROBES_SWITCH	"/sys/kernel/debug/kprobes/enabled"

/* Whether a small file, such as a sysctl's, can be read and holds @word. */
bool kt_file_has(const char *path, const char *word);
/* @mode is "integrity" or "confidentiality". */
bool kt_lockdown_is(const char *mode);
bool kt_module_loaded(void);

/* A descriptor, or an error: ENODEV if the module is not loaded and @load is false. */
int kt_load_device(bool load);
int kt_load_landing(void);

#endif
