// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "abort.h"
#include "command.h"
#include "modules/check.h"
#include "report.h"
#include "truth.h"

#define KTTEST_DEVICE "/dev/kttest"

void kttest_load(void)
{
	if (access(KTTEST_DEVICE, F_OK) && command_run(NULL, "insmod \"$KT_MODULES/kttest.ko\""))
		test_abort("cannot load kttest.ko");
}

static int kttest_open(void)
{
	kttest_load();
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

void truth_check_args(const struct report *report, size_t row)
{
	u64 id = report_number(report, row, "arg0");
	u64 counter = report_number(report, row, "arg1");

	for (char column[] = "arg2"; column[3] <= '5'; column[3]++) {
		u64 wanted = kttest_check_arg(id, counter, column[3] - '0');

		if (report_number(report, row, column) != wanted)
			test_abort("row %zu is torn: %s is %s, not %#llx", row, column,
				   report_text(report, row, column), wanted);
	}
}

int pin_to_cpu(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	return sched_setaffinity(0, sizeof(set), &set) ? -errno : 0;
}
