/* SPDX-License-Identifier: GPL-2.0-only */
/* Buffered output. The first write error sticks, so callers check once, at the end. */
#ifndef KT_OUT_OUT_H
#define KT_OUT_OUT_H

#include "lib/base/util.h"

/* A zeroed one collects its output in memory, from @buf to @pos. */
struct kt_out {
	char *buf, *pos, *end;
	const char *name;	/* of @fd, for messages */
	int fd;
	int error;		/* a negative errno; later output is thrown away */
	struct kt_write_behind *behind;	/* NULL until kt_out_expect_much() */
};

void kt_out_init(struct kt_out *out, int fd, const char *name);
/* Makes a long output faster: from now on, a thread writes each buffer that fills. */
void kt_out_expect_much(struct kt_out *out);
/* Writes what is waiting. Fails if this or any earlier write did. */
int kt_out_flush(struct kt_out *out);
/* Flushes, and frees the buffer. The descriptor stays open. */
int kt_out_close(struct kt_out *out);

void kt_out_make_room(struct kt_out *out, size_t bytes);

/* Where @bytes may be written. Move @out->pos past those that were. */
static inline char *kt_out_reserve(struct kt_out *out, size_t bytes)
{
	if (unlikely((size_t)(out->end - out->pos) <= bytes))
		kt_out_make_room(out, bytes);
	return out->pos;
}

static inline void kt_out_bytes(struct kt_out *out, const void *data, size_t bytes)
{
	/* An empty buffer may have no address, which memcpy() must not be given. */
	if (bytes)
		out->pos = (char *)memcpy(kt_out_reserve(out, bytes), data, bytes) + bytes;
}

static inline void kt_out_str(struct kt_out *out, const char *text)
{
	kt_out_bytes(out, text, strlen(text));
}

static inline void kt_out_char(struct kt_out *out, char c)
{
	*kt_out_reserve(out, 1) = c;
	out->pos++;
}

void kt_out_repeat(struct kt_out *out, char c, size_t count);
__printf(2, 3) void kt_out_printf(struct kt_out *out, const char *fmt, ...);

/* Of output in memory: its length; its text, valid until the next write; and a fresh start. */
static inline size_t kt_out_length(const struct kt_out *out)
{
	return out->pos - out->buf;
}

static inline const char *kt_out_string(struct kt_out *out)
{
	*kt_out_reserve(out, 1) = '\0';
	return out->buf;
}

static inline void kt_out_reset(struct kt_out *out)
{
	out->pos = out->buf;
}

#endif
