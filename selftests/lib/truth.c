// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "abort.h"
#include "command.h"
#include "truth.h"

#define KTTEST_DEVICE "/dev/kttest"

static int kttest_open(void)
{
	if (access(KTTEST_DEVICE, F_OK) && command_run(NULL, "insmod \"$KT_MODULES/kttest.ko\""))
		test_abort("cannot load kttest.ko");
	return open(KTTEST_DEVICE, O_RDWR | O_CLOEXEC);
}

int kttest(const char *fmt, ...)
{
	int fd = kttest_open(), err;
	va_list args;

	if (fd < 0)
		return -errno;
	va_start(args, fmt);
	err = vdprintf(fd, fmt, args) < 0 ? -errno : 0;
	va_end(args);
	close(fd);
	return err;
}

void truth_read(struct truth *truth)
{
	int fd = kttest_open();
	char *at = truth->line;

	/* A byte at a time, since a read takes away what it returns. */
	do {
		if (at == truth->line + sizeof(truth->line) || read(fd, at, 1) != 1)
			test_abort("kttest has no whole note to read");
	} while (*at++ != '\n');
	at[-1] = '\0';
	close(fd);
}

const char *truth_text(const struct truth *truth, const char *key)
{
	static __thread struct truth copy;
	char *rest = copy.line, *value;

	copy = *truth;
	while ((value = strsep(&rest, " "))) {
		if (!strcmp(strsep(&value, "="), key) && value)
			return value;
	}
	test_abort("no %s in the note '%s'", key, truth->line);
}

u64 truth_number(const struct truth *truth, const char *key)
{
	return test_number(key, truth_text(truth, key));
}

int pin_to_cpu(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	return sched_setaffinity(0, sizeof(set), &set) ? -errno : 0;
}
