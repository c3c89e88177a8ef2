// SPDX-License-Identifier: GPL-2.0-only
/*
 * An external merge sort. Whenever the memory is full, the lines in it are sorted
 * and put on a pile as one run. At the end the runs are merged.
 */
#include "lib/out/sorter.h"

#include "lib/out/spill.h"

/* How many runs are merged at once. Each needs a chunk of its pile in memory. */
#define MAX_MERGED	256

/* Reads one run during a merge. */
struct reader {
	struct kt_sorter_line line;	/* the first that has not been given yet */
	struct kt_pile *run;
	struct kt_out chunk;
	size_t offset;			/* of the line after that, in @chunk */
};

struct kt_sorter {
	bool descending;
	size_t memory_bytes;

	/* The lines in memory. Their texts and their keys' follow one another in @texts. */
	KT_VEC(struct kt_sorter_line) lines;
	struct kt_out texts;
	size_t nr_given;

	struct kt_spill *spill;
	KT_VEC(struct kt_pile *) runs;
	struct kt_out stored;		/* one line, as it goes on a pile */

	struct reader readers[MAX_MERGED];
	/* The readers that have a line, from the greatest line to the least. */
	struct reader *queue[MAX_MERGED];
	size_t nr_queued;
	struct reader *given;		/* the one whose line the caller has, or NULL */
};

struct kt_sorter *kt_sorter_new(bool descending, size_t memory_bytes)
{
	struct kt_sorter *sorter = kt_zalloc(1, sizeof(*sorter));

	sorter->descending = descending;
	sorter->memory_bytes = memory_bytes;
	sorter->spill = kt_spill_new();
	return sorter;
}

void kt_sorter_free(struct kt_sorter *sorter)
{
	kt_spill_free(sorter->spill);
	kt_vec_each(run, &sorter->runs)
		free(*run);
	free(sorter->runs.at);
	for (size_t i = 0; i < MAX_MERGED; i++)
		kt_out_close(&sorter->readers[i].chunk);
	kt_out_close(&sorter->stored);
	kt_out_close(&sorter->texts);
	free(sorter->lines.at);
	free(sorter);
}

/* A byte follows the texts, so that even empty lines lie at rising addresses. */
static void put_texts(struct kt_out *out, const struct kt_sorter_line *line)
{
	kt_out_bytes(out, line->text, line->bytes);
	if (kt_cell_is_text(line->key))
		kt_out_bytes(out, line->key.text, line->key.bytes);
	kt_out_char(out, '\0');
}

/* Points @line at what put_texts() wrote at @at, and returns the end of that. */
static const char *find_texts(struct kt_sorter_line *line, const char *at)
{
	line->text = at;
	at += line->bytes;
	if (kt_cell_is_text(line->key)) {
		line->key.text = at;
		at += line->key.bytes;
	}
	return at + 1;
}

static int compare(const struct kt_sorter *sorter, const struct kt_sorter_line *a,
		   const struct kt_sorter_line *b)
{
	int order = kt_cell_compare(a->key, b->key);

	if (sorter->descending && a->key.kind != KT_CELL_UNKNOWN && b->key.kind != KT_CELL_UNKNOWN)
		order = -order;
	return KT_CMP(a->section, b->section) ?: order;
}

static int compare_in_memory(const void *left, const void *right, void *sorter)
{
	const struct kt_sorter_line *a = left, *b = right;

	return compare(sorter, a, b) ?: KT_CMP(a->text, b->text);
}

static void sort_in_memory(struct kt_sorter *sorter)
{
	const char *at = sorter->texts.buf;

	kt_vec_each(line, &sorter->lines)
		at = find_texts(line, at);
	if (sorter->lines.n)
		qsort_r(sorter->lines.at, sorter->lines.n, sizeof(*sorter->lines.at),
			compare_in_memory, sorter);
}

static void start_run(struct kt_sorter *sorter)
{
	*kt_vec_push(&sorter->runs) = kt_zalloc(1, sizeof(struct kt_pile));
}

static int add_to_last_run(struct kt_sorter *sorter, const struct kt_sorter_line *line)
{
	struct kt_sorter_line head = *line;
	struct kt_out *stored = &sorter->stored;

	/* The addresses would be of no use, and would not compress. */
	head.text = NULL;
	if (kt_cell_is_text(head.key))
		head.key.text = NULL;
	kt_out_reset(stored);
	kt_out_bytes(stored, &head, sizeof(head));
	put_texts(stored, line);
	return kt_spill_add(sorter->spill, sorter->runs.at[sorter->runs.n - 1], stored->buf,
			    kt_out_length(stored));
}

static int move_memory_to_run(struct kt_sorter *sorter)
{
	int err = 0;

	sort_in_memory(sorter);
	start_run(sorter);
	for (size_t i = 0; !err && i < sorter->lines.n; i++)
		err = add_to_last_run(sorter, &sorter->lines.at[i]);
	sorter->lines.n = 0;
	kt_out_reset(&sorter->texts);
	return err;
}

int kt_sorter_add(struct kt_sorter *sorter, const struct kt_sorter_line *line)
{
	*kt_vec_push(&sorter->lines) = *line;
	put_texts(&sorter->texts, line);
	/* qsort() makes a copy of the array. */
	if (kt_out_length(&sorter->texts) + 2 * sorter->lines.n * sizeof(*line) <
	    sorter->memory_bytes)
		return 0;
	return move_memory_to_run(sorter);
}

/* Of equal lines, the one from the earlier run is the lesser. */
static bool comes_before(const struct kt_sorter *sorter, const struct reader *a,
			 const struct reader *b)
{
	return (compare(sorter, &a->line, &b->line) ?: KT_CMP(a, b)) < 0;
}

static void enqueue(struct kt_sorter *sorter, struct reader *reader)
{
	size_t low = 0, high = sorter->nr_queued;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (comes_before(sorter, reader, sorter->queue[middle]))
			low = middle + 1;
		else
			high = middle;
	}
	for (size_t i = sorter->nr_queued++; i > low; i--)
		sorter->queue[i] = sorter->queue[i - 1];
	sorter->queue[low] = reader;
}

/* Reads the run's next line, if it has one, and gives the reader its place in the queue. */
static int advance(struct kt_sorter *sorter, struct reader *reader)
{
	const char *at;

	if (reader->offset == kt_out_length(&reader->chunk)) {
		int got;

		reader->offset = 0;
		kt_out_reset(&reader->chunk);
		got = kt_spill_take(sorter->spill, reader->run, &reader->chunk);
		if (got <= 0)
			return got;
	}
	at = reader->chunk.buf + reader->offset;
	memcpy(&reader->line, at, sizeof(reader->line));
	reader->offset = find_texts(&reader->line, at + sizeof(reader->line)) - reader->chunk.buf;
	enqueue(sorter, reader);
	return 0;
}

static int start_merge(struct kt_sorter *sorter, size_t first, size_t end)
{
	int err = 0;

	for (size_t i = 0; !err && first + i < end; i++) {
		sorter->readers[i].run = sorter->runs.at[first + i];
		err = advance(sorter, &sorter->readers[i]);
	}
	return err;
}

int kt_sorter_next(struct kt_sorter *sorter, const struct kt_sorter_line **line)
{
	int err;

	if (sorter->nr_given < sorter->lines.n) {
		*line = &sorter->lines.at[sorter->nr_given++];
		return 1;
	}
	err = sorter->given ? advance(sorter, sorter->given) : 0;
	sorter->given = NULL;
	if (err || !sorter->nr_queued)
		return err;
	sorter->given = sorter->queue[--sorter->nr_queued];
	*line = &sorter->given->line;
	return 1;
}

static int merge_into_new_run(struct kt_sorter *sorter, size_t first, size_t end)
{
	int err = start_merge(sorter, first, end);
	const struct kt_sorter_line *line = NULL;

	start_run(sorter);
	while (!err && (err = kt_sorter_next(sorter, &line)) > 0)
		err = add_to_last_run(sorter, line);
	return err;
}

int kt_sorter_finish(struct kt_sorter *sorter)
{
	size_t first = 0;
	int err;

	if (!sorter->runs.n) {
		sort_in_memory(sorter);
		return 0;
	}
	err = move_memory_to_run(sorter);
	kt_out_close(&sorter->texts);
	/* Each pass merges neighbours only, so that equal lines keep their order. */
	while (!err && sorter->runs.n - first > MAX_MERGED) {
		size_t end = sorter->runs.n;

		for (; !err && first < end; first += MAX_MERGED)
			err = merge_into_new_run(sorter, first, KT_MIN(first + MAX_MERGED, end));
		first = end;
	}
	return err ?: start_merge(sorter, first, sorter->runs.n);
}
