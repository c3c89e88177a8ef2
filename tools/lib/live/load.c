// SPDX-License-Identifier: GPL-2.0-only
#include "lib/live/load.h"

#include <fcntl.h>
#include <ktracer.h>
#include <linux/capability.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "lib/live/installed.h"

#define CANNOT_LOAD	"cannot load %s.ko: "

bool kt_file_has(const char *path, const char *word)
{
	size_t bytes;
	char *text;
	bool found;

	if (kt_read_file(path, 1 << 16, &text, &bytes))
		return false;
	found = strstr(text, word);
	free(text);
	return found;
}

/* The command line stands in where securityfs is not mounted. */
bool kt_lockdown_is(const char *mode)
{
	static const char path[] = "/sys/kernel/security/lockdown";
	bool mounted = !access(path, R_OK);
	char *word = kt_format(mounted ? "[%s]" : "lockdown=%s", mode);
	bool found = kt_file_has(mounted ? path : "/proc/cmdline", word);

	free(word);
	return found;
}

static bool privileged(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct caps[_LINUX_CAPABILITY_U32S_3] = {};

	return !geteuid() && !syscall(SYS_capget, &header, caps) &&
	       caps[CAP_TO_INDEX(CAP_SYS_ADMIN)].effective & CAP_TO_MASK(CAP_SYS_ADMIN);
}

static int explain_load(const char *module, int err)
{
	bool no_key = err == -EKEYREJECTED || err == -ENOKEY;
	bool refused = no_key || err == -EPERM;
	struct utsname uts;

	if (kt_lockdown_is("confidentiality"))
		return kt_fail(EACCES, CANNOT_LOAD KT_LOCKED_DOWN, module);
	if (refused && kt_file_has("/proc/sys/kernel/modules_disabled", "1"))
		return kt_fail(EPERM, CANNOT_LOAD "kernel.modules_disabled is set; %s", module,
			       "reboot, and load the module before it is set");
	if (refused && kt_lockdown_is("integrity"))
		return kt_fail(EKEYREJECTED, CANNOT_LOAD "%s; " KT_SIGN("%s") ", %s", module,
			       "kernel lockdown demands module signatures", module,
			       "or boot without Secure Boot and lockdown");
	if (no_key)
		return kt_fail(EKEYREJECTED, CANNOT_LOAD "%s; " KT_SIGN("%s") ", %s", module,
			       "this kernel enforces module signatures", module,
			       "or boot without module.sig_enforce");
	if (err == -ENOPKG && !uname(&uts))
		return kt_fail(ENODEV, "%s.ko is not loaded, nor installed for kernel %s; %s %s.ko, %s",
			       module, uts.release, "use insmod", module, "or make install");
	if (err == -ELIBACC)
		return kt_fail(ENODEV, CANNOT_LOAD "%s; install libkmod, or use insmod", module,
			       kt_error());
	return kt_fail(ENODEV, CANNOT_LOAD "%s; see dmesg", module, kt_error());
}

bool kt_module_loaded(void)
{
	return !access("/sys/module/ktracer/initstate", F_OK);
}

static int load_module(const char *module)
{
	int err = kt_installed_load(module);

	return err ? explain_load(module, err) : 0;
}

int kt_load_landing(void)
{
	return load_module(KT_LANDING_MODULE);
}

static int explain_open(int err)
{
	bool missing = err == ENOENT || err == ENODEV || err == ENXIO;

	if (err == EPERM || ((missing || err == EACCES) && !privileged()))
		return kt_fail(EPERM, "cannot open %s: %s", KT_DEVICE, KT_NEED_ROOT);
	if (err == EACCES || (missing && kt_lockdown_is("confidentiality")))
		return kt_fail(EACCES, "cannot open %s: %s", KT_DEVICE, KT_LOCKED_DOWN);
	if (missing && kt_module_loaded())
		return kt_fail(ENXIO, "ktracer.ko is loaded, but %s is missing; %s", KT_DEVICE,
			       "mount devtmpfs on /dev, or pass the device into this container");
	if (missing)
		return kt_fail(ENODEV, "cannot open %s: the module is not loaded; %s", KT_DEVICE,
			       "use modprobe ktracer or insmod ktracer.ko");
	return kt_fail(err, "cannot open %s: %s", KT_DEVICE, strerror(err));
}

int kt_load_device(bool load)
{
	int fd = open(KT_DEVICE, O_RDWR | O_CLOEXEC);
	int err = errno;

	if (fd >= 0)
		return fd;
	if (!load || (err != ENOENT && err != ENODEV) || !privileged())
		return explain_open(err);

	err = load_module("ktracer");
	if (err)
		return err;
	fd = open(KT_DEVICE, O_RDWR | O_CLOEXEC);
	return fd >= 0 ? fd : explain_open(errno);
}
