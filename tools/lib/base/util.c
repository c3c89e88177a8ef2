// SPDX-License-Identifier: GPL-2.0-only
#include "lib/base/util.h"

#include <ctype.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "lib/base/text.h"

static __thread char last_error[1024];

void kt_set_error(const char *fmt, ...)
{
	char text[sizeof(last_error)];
	va_list args;

	va_start(args, fmt);
	vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);
	memcpy(last_error, text, sizeof(text));
}

const char *kt_error(void)
{
	return last_error;
}

int kt_failure_note(struct kt_failure *failure, int err)
{
	if (err && !failure->err) {
		failure->err = err;
		snprintf(failure->text, sizeof(failure->text), "%s", last_error);
	}
	return err;
}

int kt_failure_repeat(const struct kt_failure *failure)
{
	return failure->err ? kt_fail(-failure->err, "%s", failure->text) : 0;
}

void kt_warn(const char *fmt, ...)
{
	char text[2 * sizeof(last_error)];
	va_list args;

	va_start(args, fmt);
	vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);
	/* Messages quote names from files and tasks, which must not steer the terminal. */
	for (char *at = text, *end = text + strlen(text); at < end;) {
		struct kt_char c = kt_text_first_char(at, end - at);

		if (!c.printable)
			memset(at, '?', c.bytes);
		at += c.bytes;
	}
	fprintf(stderr, "%s: %s\n", program_invocation_short_name, text);
}

static void *or_exit(void *memory)
{
	if (!memory) {
		kt_warn("out of memory");
		exit(1);
	}
	return memory;
}

void *kt_alloc(size_t bytes)
{
	return or_exit(malloc(bytes ?: 1));
}

void *kt_zalloc(size_t count, size_t size)
{
	return or_exit(calloc(count ?: 1, size ?: 1));
}

void *kt_realloc(void *old, size_t count, size_t size)
{
	return or_exit(reallocarray(old, count ?: 1, size ?: 1));
}

char *kt_strdup(const char *s)
{
	return or_exit(strdup(s));
}

char *kt_format(const char *fmt, ...)
{
	va_list args;
	char *text;
	int len;

	va_start(args, fmt);
	len = vasprintf(&text, fmt, args);
	va_end(args);
	return or_exit(len < 0 ? NULL : text);
}

void *kt_vec_grow(void *at, size_t *cap, size_t need, size_t size)
{
	if (at && need <= *cap)
		return at;
	*cap = KT_MAX(need, *cap * 2 + 8);
	return kt_realloc(at, *cap, size);
}

void kt_mutex_init(pthread_mutex_t *lock)
{
	pthread_mutexattr_t attr;

	pthread_mutexattr_init(&attr);
	pthread_mutexattr_setprotocol(&attr, PTHREAD_PRIO_INHERIT);
	pthread_mutex_init(lock, &attr);
	pthread_mutexattr_destroy(&attr);
}

bool kt_parse_u64(const char *text, u64 *value)
{
	bool hex = text[0] == '0' && tolower((unsigned char)text[1]) == 'x';
	char *end;

	if (!isdigit((unsigned char)text[0]))
		return false;
	errno = 0;
	*value = strtoull(text, &end, hex ? 16 : 10);
	return !errno && !*end;
}

int kt_read_all(int fd, const char *name, size_t limit, char **data, size_t *bytes)
{
	KT_VEC(char) buf = {};
	int err = 0;

	while (!err) {
		ssize_t got;

		kt_vec_reserve(&buf, buf.n + 65536);
		got = read(fd, buf.at + buf.n, buf.cap - buf.n - 1);
		if (!got) {
			buf.at[buf.n] = '\0';
			*data = buf.at;
			*bytes = buf.n;
			return 0;
		}
		if (got > 0)
			buf.n += got;
		else if (errno != EINTR)
			err = kt_fail_errno("cannot read %s", name);
		if (buf.n > limit)
			err = kt_fail(EFBIG, "%s is larger than the limit of %zu bytes",
				      name, limit);
	}
	free(buf.at);
	return err;
}

int kt_read_file(const char *path, size_t limit, char **data, size_t *bytes)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	int err;

	if (fd < 0)
		return kt_fail_errno("cannot open %s", path);
	err = kt_read_all(fd, path, limit, data, bytes);
	close(fd);
	return err;
}

int kt_write_all(int fd, const char *name, const void *data, size_t bytes)
{
	const char *at = data;

	while (bytes) {
		ssize_t put = write(fd, at, bytes);

		if (put < 0 && errno == EINTR)
			continue;
		if (put < 0)
			return kt_fail_errno("cannot write %s", name);
		at += put;
		bytes -= put;
	}
	return 0;
}

static s64 namespace_offset_ns;

/* The file describes the namespace of our children, so check first that it is ours too. */
static void read_namespace_offset(void)
{
	struct stat own, children;
	long long seconds, ns;
	FILE *file;

	if (stat("/proc/self/ns/time", &own) ||
	    stat("/proc/self/ns/time_for_children", &children) || own.st_ino != children.st_ino)
		return;
	file = fopen("/proc/self/timens_offsets", "re");
	if (!file)
		return;
	if (fscanf(file, "monotonic %lld %lld", &seconds, &ns) == 2)
		namespace_offset_ns = seconds * (s64)NSEC_PER_SEC + ns;
	fclose(file);
}

u64 kt_local_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

u64 kt_now_ns(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, read_namespace_offset);
	return kt_local_ns() - namespace_offset_ns;
}
