// SPDX-License-Identifier: GPL-2.0-only
#include "lib/file/input.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define READ_BYTES	65536

static const u8 *unread(const struct kt_input *input)
{
	return input->buf.at + input->used;
}

static size_t available(const struct kt_input *input)
{
	return input->buf.n - input->used;
}

static void consume(struct kt_input *input, size_t bytes)
{
	input->used += bytes;
	input->offset += bytes;
}

/* Returns 1 once @bytes are available, 0 if the input ends first, or an error. */
static int fill(struct kt_input *input, size_t bytes)
{
	while (available(input) < bytes) {
		ssize_t got;

		if (input->used >= available(input) && input->used) {
			input->buf.n = available(input);
			memmove(input->buf.at, unread(input), input->buf.n);
			input->used = 0;
		}
		/*
		 * The buffer grows with the data that has arrived, never with the size
		 * that a chunk claims.
		 */
		kt_vec_reserve(&input->buf, input->buf.n + READ_BYTES);
		if (input->seekable)
			got = pread(input->fd, input->buf.at + input->buf.n, READ_BYTES,
				    input->base + input->offset + available(input));
		else
			got = read(input->fd, input->buf.at + input->buf.n, READ_BYTES);
		if (!got)
			return 0;
		if (got > 0)
			input->buf.n += got;
		else if (errno != EINTR)
			return kt_fail_errno("cannot read %s", input->name);
	}
	return 1;
}

static int check_head(struct kt_input *input)
{
	struct kt_file_head head = {};
	int got = fill(input, sizeof(head));
	size_t bytes = KT_MIN(available(input), sizeof(head));

	if (got < 0)
		return got;
	if (!bytes)
		return kt_fail(ENODATA, "%s is empty", input->name);
	memcpy(&head, unread(input), bytes);
	if (memcmp(head.magic, KT_FILE_MAGIC, KT_MIN(bytes, sizeof(head.magic))))
		return kt_fail(EINVAL, "%s is not a ktracer trace file", input->name);
	if (!got)
		return kt_fail(ENODATA, "%s is cut short in its header", input->name);
	if (head.version != ~head.inverse || !head.version)
		return kt_fail(EBADMSG, "%s has a damaged header", input->name);
	if (head.version > KT_FILE_VERSION)
		return kt_fail(ENOTSUP,
			       "%s has format version %u and needs a newer ktracer; this reads %d",
			       input->name, head.version, KT_FILE_VERSION);
	consume(input, sizeof(head));
	return 0;
}

static int examine(struct kt_input *input)
{
	struct stat st;

	if (input->fd < 0 || fstat(input->fd, &st))
		return kt_fail_errno("cannot open %s", input->name);
	if (isatty(input->fd))
		return kt_fail(EINVAL, "cannot read a trace from %s, which is a terminal",
			       input->name);
	input->base = lseek(input->fd, 0, SEEK_CUR);
	input->seekable = S_ISREG(st.st_mode) && input->base >= 0 && input->base < st.st_size;
	if (input->seekable)
		input->size = st.st_size - input->base;
	return check_head(input);
}

int kt_input_open(struct kt_input *input, const char *path)
{
	bool is_stdin = !strcmp(path, "-");
	int err;

	*input = (struct kt_input){ .name = kt_strdup(is_stdin ? "standard input" : path) };
	input->fd = is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1) :
			       open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	err = examine(input);
	if (err)
		kt_input_close(input);
	return err;
}

void kt_input_close(struct kt_input *input)
{
	if (input->fd >= 0)
		close(input->fd);
	free(input->buf.at);
	free(input->name);
}

/* Steps over @bytes, and on to where a chunk might start. */
static void resync(struct kt_input *input, const char *fault, size_t bytes)
{
	const u8 *next;

	if (!input->fault) {
		input->fault = fault;
		input->fault_offset = input->offset;
	}
	consume(input, bytes);
	next = memchr(unread(input), KT_CHUNK_MAGIC[0], available(input));
	consume(input, next ? (size_t)(next - unread(input)) : available(input));
}

/*
 * A bad chunk may have lost bytes, so the next could start inside it. But a
 * file of overlapping bad chunks must not take quadratic time.
 */
static void resync_after_body(struct kt_input *input, size_t bytes)
{
	input->wasted += bytes;
	resync(input, "is damaged",
	       input->wasted > 2 * input->offset + KT_CHUNK_MAX_BYTES ? bytes : 1);
}

int kt_input_next(struct kt_input *input, struct kt_chunk **chunk)
{
	struct kt_chunk_head head;
	int got;

	input->fault = NULL;
	while ((got = fill(input, sizeof(head))) > 0) {
		size_t bytes;

		memcpy(&head, unread(input), sizeof(head));
		if (!kt_chunk_head_intact(&head)) {
			resync(input, "is damaged", 1);
			continue;
		}
		if (!kt_chunk_within_limits(&head)) {
			resync(input, "has a chunk past the size limits", 1);
			continue;
		}

		bytes = sizeof(head) + head.stored;
		got = fill(input, bytes);
		if (got < 0)
			return got;
		if (!got) {
			resync(input, "is cut short", 1);
		} else if (kt_chunk_crc(unread(input) + sizeof(head), head.stored) !=
			   head.body_crc) {
			resync_after_body(input, bytes);
		} else {
			*chunk = memcpy(kt_alloc(bytes), unread(input), bytes);
			input->chunk_offset = input->offset;
			consume(input, bytes);
			return 1;
		}
	}
	if (!got && available(input))
		resync(input, "is cut short", available(input));
	return got;
}

void kt_input_seek(struct kt_input *input, u64 offset)
{
	input->offset = offset;
	input->buf.n = 0;
	input->used = 0;
	input->wasted = 0;
}

struct kt_chunk *kt_input_chunk_at(struct kt_input *input, u64 offset, size_t bytes)
{
	struct kt_chunk *chunk = kt_alloc(bytes);
	const struct kt_chunk_head *head = &chunk->head;

	if (pread(input->fd, chunk, bytes, input->base + offset) == (ssize_t)bytes &&
	    kt_chunk_head_intact(head) && kt_chunk_within_limits(head) &&
	    sizeof(*head) + head->stored == bytes &&
	    kt_chunk_crc(chunk->body, head->stored) == head->body_crc)
		return chunk;
	free(chunk);
	return NULL;
}
