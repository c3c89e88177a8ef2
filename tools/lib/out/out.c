// SPDX-License-Identifier: GPL-2.0-only
#include "lib/out/out.h"

#include <stdarg.h>
#include <stdio.h>

#include "lib/out/write_behind.h"

/* What a pipe holds by default. */
#define FILE_BUFFER_BYTES	65536
#define MEMORY_BUFFER_BYTES	256

void kt_out_init(struct kt_out *out, int fd, const char *name)
{
	*out = (struct kt_out){ .fd = fd, .name = name };
}

static void drain(struct kt_out *out)
{
	if (!out->name)
		return;
	if (out->behind)
		kt_write_behind_wait(out);
	if (!out->error)
		out->error = kt_write_all(out->fd, out->name, out->buf, kt_out_length(out));
	kt_out_reset(out);
}

int kt_out_flush(struct kt_out *out)
{
	drain(out);
	if (out->error)
		return kt_fail(-out->error, "cannot write %s: %s", out->name,
			       strerror(-out->error));
	return 0;
}

int kt_out_close(struct kt_out *out)
{
	int err = kt_out_flush(out);

	if (out->behind)
		kt_write_behind_stop(out);
	free(out->buf);
	out->buf = NULL;
	out->pos = NULL;
	out->end = NULL;
	return err;
}

void kt_out_make_room(struct kt_out *out, size_t bytes)
{
	size_t used, size;

	if (out->behind)
		kt_write_behind(out);
	else
		drain(out);
	if ((size_t)(out->end - out->pos) > bytes)
		return;
	used = kt_out_length(out);
	size = 2 * (used + bytes) + (out->name ? FILE_BUFFER_BYTES : MEMORY_BUFFER_BYTES);
	out->buf = kt_realloc(out->buf, size, 1);
	out->pos = out->buf + used;
	out->end = out->buf + size;
}

void kt_out_repeat(struct kt_out *out, char c, size_t count)
{
	out->pos = (char *)memset(kt_out_reserve(out, count), c, count) + count;
}

void kt_out_printf(struct kt_out *out, const char *fmt, ...)
{
	int saved_errno = errno;
	size_t room = 128;

	for (;;) {
		char *at = kt_out_reserve(out, room);
		va_list args;
		int len;

		errno = saved_errno;
		va_start(args, fmt);
		len = vsnprintf(at, room, fmt, args);
		va_end(args);
		if (len < 0)
			return;
		if ((size_t)len < room) {
			out->pos += len;
			return;
		}
		room = (size_t)len + 1;
	}
}
