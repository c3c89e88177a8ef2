// SPDX-License-Identifier: GPL-2.0-only
#include "lib/live/load.h"

#include <fcntl.h>
#include <ktracer.h>
#include <linux/capability.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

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

/* Runs modprobe and leaves what it said in @said, which the caller frees. */
static int run_modprobe(const char *module, char **said)
{
	char *const argv[] = { "modprobe", (char *)module, NULL };
	static char *const envp[] = { "LC_ALL=C", "PATH=/usr/sbin:/usr/bin:/sbin:/bin", NULL };
	posix_spawn_file_actions_t actions;
	int fds[2], err;
	size_t bytes;
	pid_t pid;

	if (pipe2(fds, O_CLOEXEC))
		return kt_fail_errno("cannot run modprobe");
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, fds[1], STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(&actions, fds[1], STDERR_FILENO);
	err = posix_spawnp(&pid, argv[0], &actions, NULL, argv, envp);
	if (err == ENOENT)
		err = posix_spawn(&pid, "/sbin/modprobe", &actions, NULL, argv, envp);
	posix_spawn_file_actions_destroy(&actions);
	close(fds[1]);

	if (err) {
		err = kt_fail(err, "%s.ko is not loaded, and modprobe will not run (%s); use insmod %s.ko",
			      module, strerror(err), module);
	} else {
		err = kt_read_all(fds[0], "modprobe's output", 1 << 16, said, &bytes);
		while (waitpid(pid, NULL, 0) < 0 && errno == EINTR)
			;
	}
	close(fds[0]);
	return err;
}

static int explain_modprobe(const char *module, char *said)
{
	bool no_key = strstr(said, strerror(EKEYREJECTED)) || strstr(said, strerror(ENOKEY));
	bool refused = no_key || strstr(said, strerror(EPERM));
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
	if (strstr(said, "not found") && !uname(&uts))
		return kt_fail(ENODEV, "%s.ko is not loaded, nor installed for kernel %s; %s %s.ko, %s",
			       module, uts.release, "use insmod", module, "or make install");

	said[strcspn(said, "\n")] = '\0';
	return kt_fail(ENODEV, CANNOT_LOAD "%s; see dmesg", module, *said ? said : "modprobe failed");
}

bool kt_module_loaded(void)
{
	return !access("/sys/module/ktracer/initstate", F_OK);
}

/* @sign is a file that exists if the module is loaded, even where sysfs is not mounted; or NULL. */
static int load_module(const char *module, const char *sign)
{
	char *state = kt_format("/sys/module/%s/initstate", module), *said = NULL;
	int err = run_modprobe(module, &said);

	if (!err && access(state, F_OK) && (!sign || access(sign, F_OK)))
		err = explain_modprobe(module, said);
	free(said);
	free(state);
	return err;
}

int kt_load_landing(void)
{
	return load_module(KT_LANDING_MODULE, NULL);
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

	err = load_module("ktracer", KT_DEVICE);
	if (err)
		return err;
	fd = open(KT_DEVICE, O_RDWR | O_CLOEXEC);
	return fd >= 0 ? fd : explain_open(errno);
}
