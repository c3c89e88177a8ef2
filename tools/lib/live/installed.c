// SPDX-License-Identifier: GPL-2.0-only
/*
 * libkmod is loaded only when it is needed. It brings libcrypto, whose page faults at
 * start-up would be traced, before a command can leave itself out.
 */
#include "lib/live/installed.h"

#include <dlfcn.h>
#include <libkmod.h>
#include <sys/mman.h>
#include <syslog.h>
#include <unistd.h>

#define LIBKMOD(function)	((typeof(&(function)))dlsym(library, #function))
#define MAX_INDEX_BYTES		(64 << 20)

static void *library;
static struct kmod_ctx *context;

static int start(void)
{
	if (context)
		return 0;
	library = dlopen("libkmod.so.2", RTLD_NOW);
	if (!library)
		return kt_fail(ELIBACC, "%s", dlerror());
	context = LIBKMOD(kmod_new)(NULL, NULL);
	if (!context)
		return kt_fail(ENOMEM, "libkmod cannot read the configuration of modprobe");
	/* Its errors come back to us, and we put them into words. */
	LIBKMOD(kmod_set_log_priority)(context, LOG_CRIT);
	return 0;
}

/* libkmod lists an index only as text, in which each line starts with a module's name. */
static int add_indexed(struct kt_dict *names)
{
	int fd = memfd_create("modules.dep", MFD_CLOEXEC), err;
	size_t bytes;
	char *text;

	if (fd < 0)
		return kt_fail_errno("cannot list the installed modules");
	/* This fails if there is no index, and then no module is installed that way. */
	LIBKMOD(kmod_dump_index)(context, KMOD_INDEX_MODULES_DEP, fd);
	lseek(fd, 0, SEEK_SET);
	err = kt_read_all(fd, "the index of modules", MAX_INDEX_BYTES, &text, &bytes);
	close(fd);
	if (err)
		return err;
	for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
		if (*line)
			kt_dict_add(names, line, strcspn(line, " "));
	free(text);
	return 0;
}

int kt_installed_names(struct kt_dict *names)
{
	struct kmod_config_iter *commands;
	int err = start();

	if (err)
		return err;
	commands = LIBKMOD(kmod_config_get_install_commands)(context);
	while (LIBKMOD(kmod_config_iter_next)(commands)) {
		const char *name = LIBKMOD(kmod_config_iter_get_key)(commands);

		kt_dict_add(names, name, strlen(name));
	}
	LIBKMOD(kmod_config_iter_free_iter)(commands);
	return add_indexed(names);
}

static bool has_command(const struct kmod_module *module)
{
	return LIBKMOD(kmod_module_get_install_commands)(module);
}

static const char *path_of(const struct kmod_module *module)
{
	return LIBKMOD(kmod_module_get_path)(module);
}

static int find(const char *name, struct kmod_module **module)
{
	int err = start();

	if (err)
		return err;
	err = LIBKMOD(kmod_module_new_from_name)(context, name, module);
	if (err)
		return kt_fail(-err, "%s", strerror(-err));
	if (has_command(*module) || path_of(*module))
		return 0;
	LIBKMOD(kmod_module_unref)(*module);
	return kt_fail(ENOPKG, "it is not installed");
}

char *kt_installed_path(const char *name)
{
	struct kmod_module *module;
	char *path;

	if (find(name, &module))
		return NULL;
	path = has_command(module) ? NULL : kt_strdup(path_of(module));
	LIBKMOD(kmod_module_unref)(module);
	return path;
}

/* Our standard output may be a trace, and an exit status must not be taken for an errno. */
static int run_command(struct kmod_module *module __maybe_unused, const char *command,
		       void *data __maybe_unused)
{
	char *script = kt_format("exec >&2; %s", command);
	int status = system(script); /* NOLINT(cert-env33-c): modprobe.d holds shell commands. */

	free(script);
	return status ? -ECHILD : 0;
}

int kt_installed_load(const char *name)
{
	struct kmod_module *module;
	int err = find(name, &module);

	if (err)
		return err;
	err = LIBKMOD(kmod_module_probe_insert_module)(module, 0, NULL, run_command, NULL, NULL);
	LIBKMOD(kmod_module_unref)(module);
	if (err == -ECHILD)
		return kt_fail(ECHILD, "its install command in modprobe.d failed");
	if (err == -ENOENT)
		return kt_fail(ENOENT, "its file is missing, or it needs a symbol that the kernel lacks");
	return err < 0 ? kt_fail(-err, "%s", strerror(-err)) : 0;
}
