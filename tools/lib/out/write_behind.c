// SPDX-License-Identifier: GPL-2.0-only
/* A report of millions of lines would otherwise spend a quarter of its time in write(). */
#include "lib/out/write_behind.h"

#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>

/* With a pipe's default of 64 KiB, its writer and its reader would take turns. */
#define PIPE_BYTES	(1 << 20)
#define BUFFER_BYTES	(256 << 10)

/* @buffer belongs to the thread from a post of @start to the next post of @done. */
struct kt_write_behind {
	pthread_t thread;
	sem_t start, done;
	struct kt_out buffer;	/* with no memory, it tells the thread to end */
};

static void wait_for(sem_t *semaphore)
{
	while (sem_wait(semaphore))
		;
}

static void *write_buffers(void *arg)
{
	struct kt_write_behind *behind = arg;

	for (;;) {
		wait_for(&behind->start);
		if (!behind->buffer.buf)
			return NULL;
		kt_out_flush(&behind->buffer);
		sem_post(&behind->done);
	}
}

void kt_out_expect_much(struct kt_out *out)
{
	struct kt_write_behind *behind;

	if (!out->name || out->behind)
		return;
	/* This fails harmlessly if the output is not a pipe. */
	fcntl(out->fd, F_SETPIPE_SZ, PIPE_BYTES);
	behind = kt_zalloc(1, sizeof(*behind));
	sem_init(&behind->start, 0, 0);
	sem_init(&behind->done, 0, 1);
	if (pthread_create(&behind->thread, NULL, write_buffers, behind)) {
		free(behind);
		return;
	}
	kt_out_init(&behind->buffer, out->fd, out->name);
	kt_out_reserve(&behind->buffer, BUFFER_BYTES / 2);
	kt_out_reserve(out, BUFFER_BYTES / 2);
	out->behind = behind;
}

void kt_write_behind(struct kt_out *out)
{
	struct kt_write_behind *behind = out->behind;
	struct kt_out full = *out;

	wait_for(&behind->done);
	full.behind = NULL;
	full.error = full.error ?: behind->buffer.error;
	*out = behind->buffer;
	out->behind = behind;
	out->error = full.error;
	behind->buffer = full;
	sem_post(&behind->start);
}

void kt_write_behind_wait(struct kt_out *out)
{
	wait_for(&out->behind->done);
	out->error = out->error ?: out->behind->buffer.error;
	sem_post(&out->behind->done);
}

void kt_write_behind_stop(struct kt_out *out)
{
	struct kt_write_behind *behind = out->behind;

	kt_out_close(&behind->buffer);
	sem_post(&behind->start);
	pthread_join(behind->thread, NULL);
	free(behind);
	out->behind = NULL;
}
