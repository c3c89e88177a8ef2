// SPDX-License-Identifier: GPL-2.0-only
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mount.h>

#include "abort.h"
#include "command.h"
#include "tracer.h"

#define ENABLED_FUNCTIONS "/sys/kernel/tracing/enabled_functions"

const char *tracer(const char *options_fmt, ...)
{
	static struct command cmd;
	va_list args;
	char *options;

	va_start(args, options_fmt);
	if (vasprintf(&options, options_fmt, args) < 0)
		test_abort("out of memory");
	va_end(args);

	if (command_run(&cmd, "ktracer %s", options))
		test_abort("ktracer %s: status %d: %s", options, cmd.status, cmd.err);
	free(options);
	return cmd.out;
}

/* The value of @key in the JSON object at @object, which holds no other object. */
static const char *json_value(const char *object, const char *key)
{
	char *quoted = kt_format("\"%s\":", key);
	const char *at = memmem(object, strcspn(object, "}"), quoted, strlen(quoted));

	if (!at)
		test_abort("no %s in %.200s", key, object);
	at += strlen(quoted);
	free(quoted);
	return at + strspn(at, " ");
}

static u64 json_number(const char *object, const char *key)
{
	const char *value = json_value(object, key);
	char *end;
	u64 number;

	number = strtoull(value, &end, 10);
	if (end == value)
		test_abort("%s is not a number in %.200s", key, object);
	return number;
}

static bool json_string_is(const char *object, const char *key, const char *text)
{
	const char *value = json_value(object, key);
	size_t len = strlen(text);

	return *value == '"' && !strncmp(value + 1, text, len) && value[len + 1] == '"';
}

void tracer_use_kretprobes(void)
{
	if (unshare(CLONE_NEWNS) || mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) ||
	    (mount("none", "/sys/kernel/btf", "tmpfs", 0, NULL) && errno != ENOENT))
		test_abort("cannot hide BTF: %m");
}

struct counts tracer_counts(int cpu)
{
	const char *at = strstr(tracer("-t --json"), "\"cpus\":");
	struct counts sum = {};

	if (!at)
		test_abort("the status lacks its cpus");
	while (*(at += 1 + strcspn(at + 1, "{]")) == '{') {
		if (cpu != ALL_CPUS && json_number(at, "cpu") != cpu)
			continue;
		sum.rings++;
		sum.hits += json_number(at, "hits");
		sum.records += json_number(at, "records");
		sum.kept += json_number(at, "kept");
		sum.streamed += json_number(at, "streamed");
		sum.overwritten += json_number(at, "overwritten");
		sum.dropped += json_number(at, "dropped");
		if (sum.records != sum.kept + sum.streamed + sum.overwritten + sum.dropped)
			test_abort("records are unaccounted for in %.200s", at);
	}
	return sum;
}

s64 listed_hits(const char *list, const char *function, const char *module)
{
	for (const char *at = strchr(list, '{'); at; at = strchr(at + 1, '{')) {
		if (json_string_is(at, "function", function) &&
		    (!module || json_string_is(at, "module", module)))
			return json_number(at, "hits");
	}
	return -1;
}

size_t patched_functions(void)
{
	FILE *file = fopen(ENABLED_FUNCTIONS, "r");
	size_t lines = 0, room = 0;
	char *line = NULL;

	if (!file)
		test_abort("cannot open %s: %m", ENABLED_FUNCTIONS);
	while (getline(&line, &room, file) > 0)
		lines += strstr(line, "kt_calibrate_") != line;
	free(line);
	fclose(file);
	return lines;
}
