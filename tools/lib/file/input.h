/* SPDX-License-Identifier: GPL-2.0-only */
/* Finding the whole chunks in a file or pipe that may be cut or damaged. */
#ifndef KT_FILE_INPUT_H
#define KT_FILE_INPUT_H

#include <sys/types.h>

#include "lib/file/chunk.h"

struct kt_input {
	int fd;
	char *name;		/* for messages */
	bool seekable;
	off_t base;		/* where in the file the trace starts */
	u64 size;		/* of the trace; 0 unless seekable */
	u64 offset;		/* of the next unread byte, from @base */

	/* The last call of kt_input_next() sets these. */
	u64 chunk_offset;
	const char *fault;	/* NULL, or why it stepped over bytes */
	u64 fault_offset;

	KT_VEC(u8) buf;
	size_t used;		/* of @buf */
	u64 wasted;		/* bytes checksummed in vain */
};

/* @path "-" is stdin. Checks the file's head, and stops at the first chunk. */
int kt_input_open(struct kt_input *input, const char *path);
void kt_input_close(struct kt_input *input);

/* Returns 1 and the next intact chunk, which the caller frees; 0 at the end; or an error. */
int kt_input_next(struct kt_input *input, struct kt_chunk **chunk);

/* These two need ->seekable. */
void kt_input_seek(struct kt_input *input, u64 offset);
/*
 * Reads the chunk at @offset, which takes @bytes with its head, without moving the
 * position. Returns NULL if it is damaged. The caller frees it.
 */
struct kt_chunk *kt_input_chunk_at(struct kt_input *input, u64 offset, size_t bytes);

#endif
