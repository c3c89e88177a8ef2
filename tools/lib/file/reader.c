// SPDX-License-Identifier: GPL-2.0-only
/* A trace file as a source of records. */
#include "lib/file/backlog.h"
#include "lib/file/codec.h"
#include "lib/file/file.h"
#include "lib/file/meta.h"

struct reader {
	struct kt_source source;
	struct kt_input input;
	struct kt_unpacker unpacker;
	struct kt_meta_reader meta;
	u64 meta_offset;	/* metadata before this is in the trace already */
	u64 totals_offset;	/* of the last sound checkpoint */

	/* One pass through the file. */
	struct kt_backlog backlog;
	u32 next_number;
	u64 watermark;
	bool past_preamble, seen_end, at_eof;
};

static struct reader *to_reader(const struct kt_source *source)
{
	return container_of(source, struct reader, source);
}

static void damage(struct reader *reader, const char *fault, u64 offset)
{
	kt_source_damage(&reader->source, "%.160s %s at byte %llu", reader->input.name, fault,
			 offset);
}

static bool take_metadata(struct reader *reader, const struct kt_meta_kind *kind,
			  const struct kt_chunk *chunk)
{
	struct kt_fields_in in = {
		.at = kt_chunk_unpack(&reader->unpacker, chunk),
		.left = chunk->head.expanded,
	};

	if (!in.at)
		return false;
	kind->get(&in, &reader->meta);
	if (!in.bad && kind->type == KT_CHUNK_TOTALS)
		reader->totals_offset = reader->input.chunk_offset;
	return !in.bad;
}

/* Handles any chunk except one of records. Returns false if it is malformed. */
static bool take_chunk(struct reader *reader, const struct kt_chunk *chunk)
{
	const struct kt_meta_kind *kind = kt_meta_kind(chunk->head.type);
	const struct kt_file_end *end = (const void *)chunk->body;
	u64 offset = reader->input.chunk_offset;
	u64 time;

	switch (chunk->head.type) {
	case KT_CHUNK_WATERMARK:
		if (chunk->head.plain < sizeof(time))
			return false;
		memcpy(&time, chunk->body, sizeof(time));
		reader->watermark = KT_MAX(reader->watermark, time);
		return true;
	case KT_CHUNK_END:
		if (chunk->head.plain < sizeof(*end))
			return false;
		reader->seen_end = true;
		reader->source.trace.totals_final = end->flags & KT_END_TOTALS_FINAL &&
						    reader->totals_offset >= end->summary_offset;
		return true;
	case KT_CHUNK_DAMAGE:
		kt_source_damage(&reader->source, "saved from a damaged trace: %.*s",
				 (int)KT_MIN(chunk->head.plain, 220), chunk->body);
		return true;
	}

	if (!kind && chunk->head.flags & KT_CHUNKF_NEEDED)
		damage(reader, "has data that needs a newer ktracer", offset);
	return !kind || offset < reader->meta_offset || take_metadata(reader, kind, chunk);
}

/* Takes in one more chunk, or sets ->at_eof. */
static int advance(struct reader *reader)
{
	struct kt_input *input = &reader->input;
	u64 offset = input->offset;
	struct kt_chunk *chunk;
	int got = kt_input_next(input, &chunk);
	bool sound;

	if (got < 0)
		return got;
	reader->source.done = input->offset;
	if (reader->seen_end && (got || input->fault))
		damage(reader, "has stray data after its end", offset);
	else if (input->fault)
		damage(reader, input->fault, input->fault_offset);
	else if (!got && !reader->seen_end)
		damage(reader, "is cut short", offset);
	if (!got || reader->seen_end) {
		if (got)
			free(chunk);
		reader->at_eof = true;
		return 0;
	}

	if (chunk->head.number != reader->next_number)
		damage(reader, "has chunks missing or out of order", input->chunk_offset);
	reader->next_number = chunk->head.number + 1;
	reader->past_preamble |= kt_chunk_has_records(chunk->head.type) ||
				 chunk->head.type == KT_CHUNK_WATERMARK;
	if (kt_chunk_has_records(chunk->head.type)) {
		sound = kt_backlog_add(&reader->backlog, input, chunk);
	} else {
		sound = take_chunk(reader, chunk);
		free(chunk);
	}
	if (!sound)
		damage(reader, "has a malformed or oversized chunk", input->chunk_offset);
	reader->meta_offset = KT_MAX(reader->meta_offset, input->offset);
	return 0;
}

/* Records before this time are all in the backlog, and what describes them is in the trace. */
static u64 horizon(const struct reader *reader)
{
	const struct kt_trace *trace = &reader->source.trace;
	u64 time = reader->watermark - KT_MIN(reader->watermark, kt_source_slack(&reader->source));

	if (reader->at_eof || kt_backlog_full(&reader->backlog))
		return ~0ULL;
	return trace->totals_final ? time : KT_MIN(time, kt_trace_clock_settled(trace));
}

static int reader_next(struct kt_source *source, struct kt_batch **batch)
{
	struct reader *reader = to_reader(source);

	for (;;) {
		u64 limit = horizon(reader), offset;
		struct kt_chunk *chunk;

		if (!reader->backlog.heap.n && reader->at_eof)
			return 0;
		if (!reader->backlog.heap.n || kt_backlog_time(&reader->backlog) > limit) {
			int err = advance(reader);

			if (err)
				return err;
			continue;
		}

		chunk = kt_backlog_take(&reader->backlog, &reader->input, &offset);
		*batch = chunk ? kt_records_decode(&reader->unpacker, chunk) : NULL;
		free(chunk);
		if (*batch) {
			source->watermark = KT_MIN(limit, kt_backlog_time(&reader->backlog));
			return 1;
		}
		damage(reader, "has a malformed chunk", offset);
	}
}

static int reader_rewind(struct kt_source *source)
{
	struct reader *reader = to_reader(source);

	kt_input_seek(&reader->input, sizeof(struct kt_file_head));
	kt_backlog_clear(&reader->backlog);
	reader->next_number = 0;
	reader->watermark = 0;
	reader->seen_end = false;
	reader->at_eof = false;
	source->watermark = 0;
	source->done = 0;
	return 0;
}

static void reader_close(struct kt_source *source)
{
	struct reader *reader = to_reader(source);

	kt_backlog_clear(&reader->backlog);
	kt_map_free(&reader->meta.images);
	kt_unpacker_free(&reader->unpacker);
	kt_input_close(&reader->input);
	kt_trace_free(&source->trace);
	free(reader);
}

static const struct kt_source_ops file_ops = { reader_next, reader_rewind, reader_close };
static const struct kt_source_ops pipe_ops = { reader_next, NULL, reader_close };

/* Where the summary starts, or 0 if the file does not end as it should. */
static u64 find_summary(struct kt_input *input)
{
	const size_t bytes = sizeof(struct kt_chunk) + sizeof(struct kt_file_end);
	struct kt_chunk *chunk = NULL;
	struct kt_file_end end = {};

	if (input->size >= bytes)
		chunk = kt_input_chunk_at(input, input->size - bytes, bytes);
	if (chunk && chunk->head.type == KT_CHUNK_END)
		memcpy(&end, chunk->body, sizeof(end));
	free(chunk);
	return end.offset == input->size - bytes && end.summary_offset < end.offset ?
	       end.summary_offset : 0;
}

/* 1 if there are only sound chunks from @offset to the end, 0 if not, or an error. */
static int walk_summary(struct reader *reader, u64 offset, bool take)
{
	struct kt_input *input = &reader->input;
	struct kt_chunk *chunk;
	int got;

	kt_input_seek(input, offset);
	while ((got = kt_input_next(input, &chunk)) > 0) {
		bool sound = !input->fault && !kt_chunk_has_records(chunk->head.type);

		if (take && !take_chunk(reader, chunk))
			damage(reader, "has a malformed or oversized chunk", input->chunk_offset);
		free(chunk);
		if (!sound)
			return 0;
	}
	return got ?: !input->fault;
}

/* Without a whole summary, metadata is taken as it comes, as from a pipe. */
static int read_summary(struct reader *reader)
{
	u64 offset = find_summary(&reader->input);
	int whole = offset ? walk_summary(reader, offset, false) : 0;

	if (whole > 0) {
		whole = walk_summary(reader, offset, true);
		reader->meta_offset = reader->input.size;
	}
	return whole < 0 ? whole : reader_rewind(&reader->source);
}

static int read_ends(struct reader *reader)
{
	while (!reader->past_preamble && !reader->at_eof) {
		int err = advance(reader);

		if (err)
			return err;
	}
	/* With no records and not even a description, there is nothing to show. */
	if (reader->at_eof && reader->source.damage[0] && !reader->meta.has_setup)
		return kt_fail(EBADMSG, "%s", reader->source.damage);
	return reader->input.seekable ? read_summary(reader) : 0;
}

int kt_file_open(const char *path, struct kt_source **source)
{
	struct reader *reader = kt_zalloc(1, sizeof(*reader));
	int err = kt_input_open(&reader->input, path);

	if (err) {
		free(reader);
		return err;
	}
	reader->source.ops = reader->input.seekable ? &file_ops : &pipe_ops;
	reader->source.total = reader->input.size;
	reader->meta.trace = &reader->source.trace;
	err = read_ends(reader);
	if (err) {
		reader_close(&reader->source);
		return err;
	}
	*source = &reader->source;
	return 0;
}
