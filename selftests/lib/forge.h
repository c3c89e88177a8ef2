/* SPDX-License-Identifier: GPL-2.0-only */
/* Taking a trace file apart and putting it together again. Failures abort the test. */
#ifndef KT_SELFTESTS_FORGE_H
#define KT_SELFTESTS_FORGE_H

#include "lib/file/chunk.h"
#include "lib/trace/source.h"

struct forge {
	char *data;		/* the file as it was saved */
	size_t bytes;
	KT_VEC(struct kt_chunk *) chunks;
};

void forge_open(struct forge *forge, const char *path);
/* Saves @source, closes it, and opens that file. */
void forge_init(struct forge *forge, struct kt_source *source);
void forge_free(struct forge *forge);

/* The place of the first chunk of @type. */
size_t forge_find(const struct forge *forge, u16 type);
/* Adds a chunk before place @at, with @data compressed, and returns it. */
struct kt_chunk *forge_insert(struct forge *forge, size_t at, u16 type, const void *data,
			      size_t bytes);
/* Writes the chunks with numbers, checksums and offsets to match. */
void forge_write(struct forge *forge, const char *path);

void forge_write_bytes(const char *path, const void *data, size_t bytes);
/* Leaves the process 512 MiB of address space, unless a sanitizer needs more. */
void forge_cap_memory(void);

static inline size_t forge_chunk_bytes(const struct kt_chunk *chunk)
{
	return sizeof(*chunk) + chunk->head.stored;
}

/* 0 unless it is a chunk of records. */
static inline u32 forge_chunk_records(const struct kt_chunk *chunk)
{
	const struct kt_file_records *plain = (const void *)chunk->body;

	return kt_chunk_has_records(chunk->head.type) ? plain->count : 0;
}

#endif
