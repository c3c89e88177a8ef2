// SPDX-License-Identifier: GPL-2.0-only
#include "lib/forge.h"

#include <sys/resource.h>

#include "lib/abort.h"
#include "lib/file/file.h"

static struct kt_chunk *copy_chunk(const void *from)
{
	struct kt_chunk_head head;
	size_t bytes;

	memcpy(&head, from, sizeof(head));
	bytes = sizeof(head) + head.stored;
	return memcpy(kt_alloc(bytes), from, bytes);
}

void forge_open(struct forge *forge, const char *path)
{
	*forge = (struct forge){};
	if (kt_read_file(path, 1 << 30, &forge->data, &forge->bytes))
		test_abort("%s", kt_error());
	for (size_t offset = sizeof(struct kt_file_head); offset < forge->bytes;) {
		struct kt_chunk *chunk = copy_chunk(forge->data + offset);

		*kt_vec_push(&forge->chunks) = chunk;
		offset += forge_chunk_bytes(chunk);
	}
}

void forge_init(struct forge *forge, struct kt_source *source)
{
	if (kt_file_save(source, "whole.kt"))
		test_abort("%s", kt_error());
	kt_source_close(source);
	forge_open(forge, "whole.kt");
}

void forge_free(struct forge *forge)
{
	kt_vec_each(chunk, &forge->chunks)
		free(*chunk);
	free(forge->chunks.at);
	free(forge->data);
}

size_t forge_find(const struct forge *forge, u16 type)
{
	for (size_t i = 0; i < forge->chunks.n; i++)
		if (forge->chunks.at[i]->head.type == type)
			return i;
	test_abort("the file has no chunk of type %u", type);
}

struct kt_chunk *forge_insert(struct forge *forge, size_t at, u16 type, const void *data,
			      size_t bytes)
{
	struct iovec frame = { (void *)data, bytes };
	struct kt_chunk_parts parts = { .type = type, .frames = &frame, .nr_frames = 1 };
	struct kt_packer packer = {};
	struct kt_chunk *chunk;

	if (kt_chunk_pack(&packer, &parts, &chunk))
		test_abort("%s", kt_error());
	kt_vec_push(&forge->chunks);
	memmove(forge->chunks.at + at + 1, forge->chunks.at + at,
		(forge->chunks.n - 1 - at) * sizeof(chunk));
	forge->chunks.at[at] = copy_chunk(chunk);
	kt_packer_free(&packer);
	return forge->chunks.at[at];
}

void forge_write(struct forge *forge, const char *path)
{
	size_t offset = sizeof(struct kt_file_head), summary = 0;
	KT_VEC(char) out = {};

	kt_vec_reserve(&out, offset);
	memcpy(out.at, forge->data, offset);
	for (size_t i = 0; i < forge->chunks.n; i++) {
		struct kt_chunk *chunk = forge->chunks.at[i];
		struct kt_file_end *end = (void *)chunk->body;

		/* The summary starts with the last of these. */
		if (chunk->head.type == KT_CHUNK_SETUP)
			summary = offset;
		if (chunk->head.type == KT_CHUNK_END) {
			end->offset = offset;
			end->summary_offset = summary;
		}
		chunk->head.body_crc = kt_chunk_crc(chunk->body, chunk->head.stored);
		kt_chunk_seal(&chunk->head, i);
		kt_vec_reserve(&out, offset + forge_chunk_bytes(chunk));
		memcpy(out.at + offset, chunk, forge_chunk_bytes(chunk));
		offset += forge_chunk_bytes(chunk);
	}
	forge_write_bytes(path, out.at, offset);
	free(out.at);
}

void forge_write_bytes(const char *path, const void *data, size_t bytes)
{
	FILE *file;

	/* Some file systems go to the disk for a file that was truncated. */
	remove(path);
	file = fopen(path, "we");
	if (!file || fwrite(data, 1, bytes, file) != bytes || fclose(file))
		test_abort("cannot write %s: %m", path);
}

void forge_cap_memory(void)
{
#ifndef __SANITIZE_ADDRESS__
	const struct rlimit cap = { 512 << 20, 512 << 20 };

	if (setrlimit(RLIMIT_AS, &cap))
		test_abort("cannot limit memory: %m");
#endif
}
