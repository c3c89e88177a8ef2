// SPDX-License-Identifier: GPL-2.0-only
#include "lib/file/backlog.h"

#include "lib/file/codec.h"

#define MAX_BYTES	(24 << 20)
/* Past this, chunks of a seekable file are dropped, and read again in their turn. */
#define REREAD_BYTES	(4 << 20)

struct waiting {
	struct kt_chunk *chunk;		/* NULL if dropped */
	size_t bytes;
};

static size_t cost(const struct waiting *waiting)
{
	return sizeof(struct kt_heap_node) + sizeof(*waiting) +
	       (waiting->chunk ? waiting->bytes : 0);
}

bool kt_backlog_add(struct kt_backlog *backlog, struct kt_input *input, struct kt_chunk *chunk)
{
	const struct kt_file_records *plain = (const void *)chunk->body;
	typeof(backlog->cpus[0]) *cpu;
	struct waiting *waiting;

	if (!kt_records_check(chunk) || plain->first_seq < backlog->cpus[plain->cpu].next_seq) {
		free(chunk);
		return false;
	}
	cpu = &backlog->cpus[plain->cpu];
	cpu->next_seq = plain->first_seq + plain->count;
	/* A CPU's chunks stay in order, whatever their times say. */
	cpu->time = KT_MAX(cpu->time, plain->first_time);

	waiting = kt_alloc(sizeof(*waiting));
	*waiting = (struct waiting){ chunk, sizeof(*chunk) + chunk->head.stored };
	if (input->seekable && backlog->bytes > REREAD_BYTES) {
		free(chunk);
		waiting->chunk = NULL;
	}
	backlog->bytes += cost(waiting);
	kt_heap_push(&backlog->heap,
		     (struct kt_heap_node){ cpu->time, input->chunk_offset, waiting });
	return true;
}

struct kt_chunk *kt_backlog_take(struct kt_backlog *backlog, struct kt_input *input, u64 *offset)
{
	struct waiting *waiting = backlog->heap.at[0].item;
	struct kt_chunk *chunk = waiting->chunk;

	*offset = backlog->heap.at[0].rank;
	kt_heap_pop(&backlog->heap);
	backlog->bytes -= cost(waiting);
	if (!chunk) {
		chunk = kt_input_chunk_at(input, *offset, waiting->bytes);
		if (chunk && !kt_records_check(chunk)) {
			free(chunk);
			chunk = NULL;
		}
	}
	free(waiting);
	return chunk;
}

bool kt_backlog_full(const struct kt_backlog *backlog)
{
	return backlog->bytes > MAX_BYTES;
}

void kt_backlog_clear(struct kt_backlog *backlog)
{
	kt_vec_each(node, &backlog->heap) {
		struct waiting *waiting = node->item;

		free(waiting->chunk);
		free(waiting);
	}
	free(backlog->heap.at);
	memset(backlog, 0, sizeof(*backlog));
}
