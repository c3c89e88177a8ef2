// SPDX-License-Identifier: GPL-2.0-only
/*
 * A circular buffer of items. Its thread may go without a CPU for seconds, so it shares
 * with the readers only a lock that lends it their priority: no malloc(), and no condition.
 */
#include "lib/record/spool.h"

#include <semaphore.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/file/writer.h"
#include "lib/record/thread.h"

#define MAX_WAIT_NS	(2 * NSEC_PER_SEC)
#define ROOM_POLL_US	1000
/* Compressing less than this takes too little time to be worth saving. */
#define TRIFLE_BYTES	(256 << 10)
/* A write that waits for longer than this is held up by the output. */
#define SLOW_WRITE_NS	(NSEC_PER_SEC / 50)
#define SLOW_FOR_NS	(5 * NSEC_PER_SEC)

enum item_type { ITEM_PADDING, ITEM_CHUNK, ITEM_STREAMS };

/* Followed by a struct kt_chunk, or by a struct kt_file_records and its streams. */
struct item {
	u32 bytes;		/* with this head; a multiple of its size */
	u32 type;
	u64 put_ns;
};

struct kt_spool {
	void *memory;
	struct kt_writer *writer;	/* NULL unless the thread is running */
	pthread_t thread;
	sem_t wake;
	struct kt_packer packer;
	u64 slow_until_ns;

	_Atomic u64 tail;		/* as @head; changed only under the lock */
	_Atomic u32 nr_waiting;		/* threads that wait for room */

	pthread_mutex_t lock;		/* for the rest */
	u64 head;			/* counts bytes, and never wraps */
	bool realtime, hurried, stopping;
	u64 ranked_ns;			/* the thread's CPU time when it was last counted */
	struct kt_spool_stats stats;
	struct kt_failure failure;
};

int kt_spool_new(size_t bytes, bool populate, struct kt_spool **result)
{
	void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | (populate ? MAP_POPULATE : 0), -1, 0);
	struct kt_spool *spool;

	if (memory == MAP_FAILED)
		return kt_fail_errno("cannot set aside %zu MiB for the trace", bytes >> 20);
	/* Or forking the command would make every page fault again. */
	madvise(memory, bytes, MADV_DONTFORK);
	spool = kt_zalloc(1, sizeof(*spool));
	spool->memory = memory;
	spool->stats.size = bytes;
	sem_init(&spool->wake, 0, 0);
	kt_mutex_init(&spool->lock);
	*result = spool;
	return 0;
}

void kt_spool_free(struct kt_spool *spool)
{
	if (!spool)
		return;
	munmap(spool->memory, spool->stats.size);
	sem_destroy(&spool->wake);
	pthread_mutex_destroy(&spool->lock);
	kt_packer_free(&spool->packer);
	free(spool);
}

static int unlock(struct kt_spool *spool)
{
	int err = kt_failure_repeat(&spool->failure);

	pthread_mutex_unlock(&spool->lock);
	return err;
}

static struct item *item_at(const struct kt_spool *spool, u64 place)
{
	return spool->memory + place % spool->stats.size;
}

static void count_cpu_time(struct kt_spool *spool)
{
	u64 ns = kt_thread_cpu_ns(spool->thread);
	bool spare = spool->realtime && !spool->hurried;

	if (ns <= spool->ranked_ns)
		return;
	*(spare ? &spool->stats.spare_ns : &spool->stats.hurried_ns) += ns - spool->ranked_ns;
	spool->ranked_ns = ns;
}

/* Once hurried, it works off an eighth more than it must, so as not to be woken for each chunk. */
static void choose_rank(struct kt_spool *spool)
{
	u64 held = spool->head - spool->tail, eighths = spool->hurried ? 7 : 8;
	bool hurried = spool->stopping || held >= spool->stats.size / 16 * eighths ||
		       (held && kt_now_ns() - item_at(spool, spool->tail)->put_ns >=
				MAX_WAIT_NS / 8 * eighths);

	if (hurried == spool->hurried)
		return;
	count_cpu_time(spool);
	spool->hurried = hurried;
	if (spool->realtime)
		kt_thread_set_rank(spool->thread, hurried ? KT_RANK_WRITER : KT_RANK_SPARE);
}

static struct item *append(struct kt_spool *spool, enum item_type type, size_t bytes)
{
	struct item *item = item_at(spool, spool->head);

	*item = (struct item){ bytes, type, kt_now_ns() };
	spool->head += bytes;
	return item;
}

/* Returns NULL if there is no room for now. An item is never split. */
static struct item *try_reserve(struct kt_spool *spool, enum item_type type, size_t bytes)
{
	u64 size = spool->stats.size, to_end = size - spool->head % size;

	/* A spool that is often empty then uses only its first pages. */
	if (spool->head == spool->tail) {
		spool->head += to_end;
		spool->tail = spool->head;
		to_end = size;
	}
	if (spool->head + (bytes > to_end ? to_end : 0) + bytes > spool->tail + size)
		return NULL;
	if (bytes > to_end)
		append(spool, ITEM_PADDING, to_end);
	return append(spool, type, bytes);
}

static int put(struct kt_spool *spool, enum item_type type, const struct iovec *pieces,
	       size_t count, u64 *ticket)
{
	size_t bytes = 2 * sizeof(struct item) - 1;
	struct item *item = NULL;
	int err;

	for (size_t i = 0; i < count; i++)
		bytes += pieces[i].iov_len;
	bytes -= bytes % sizeof(*item);
	if (bytes > spool->stats.size / 2)
		return kt_fail(EFBIG, "part of the trace is too large to wait in memory");

	pthread_mutex_lock(&spool->lock);
	while (!spool->failure.err && !(item = try_reserve(spool, type, bytes))) {
		spool->stats.waits++;
		choose_rank(spool);
		pthread_mutex_unlock(&spool->lock);
		spool->nr_waiting++;
		usleep(ROOM_POLL_US);
		spool->nr_waiting--;
		pthread_mutex_lock(&spool->lock);
	}
	if (item) {
		void *to = item + 1;

		for (size_t i = 0; i < count; i++)
			to = mempcpy(to, pieces[i].iov_base, pieces[i].iov_len);
		choose_rank(spool);
	}
	*ticket = spool->head;
	err = unlock(spool);
	sem_post(&spool->wake);
	return err;
}

static int put_chunk(void *spool, const struct kt_chunk *chunk)
{
	struct iovec whole = { (void *)chunk, sizeof(*chunk) + chunk->head.stored };
	u64 ticket;

	return put(spool, ITEM_CHUNK, &whole, 1, &ticket);
}

int kt_spool_put(struct kt_spool *spool, const struct kt_streams *streams, u64 *ticket)
{
	struct iovec pieces[1 + KT_NR_STREAMS] = {
		{ (void *)&streams->plain, sizeof(streams->plain) },
	};

	memcpy(pieces + 1, streams->frames, sizeof(streams->frames));
	return put(spool, ITEM_STREAMS, pieces, ARRAY_SIZE(pieces), ticket);
}

int kt_spool_tick(struct kt_spool *spool)
{
	pthread_mutex_lock(&spool->lock);
	choose_rank(spool);
	return unlock(spool);
}

bool kt_spool_wrote(const struct kt_spool *spool, u64 ticket)
{
	return spool->tail >= ticket;
}

bool kt_spool_is_full(const struct kt_spool *spool)
{
	return spool->nr_waiting;
}

struct kt_spool_stats kt_spool_stats(struct kt_spool *spool)
{
	struct kt_spool_stats stats;

	pthread_mutex_lock(&spool->lock);
	if (spool->writer)
		count_cpu_time(spool);
	stats = spool->stats;
	stats.held = spool->head - spool->tail;
	pthread_mutex_unlock(&spool->lock);
	return stats;
}

static int pack(struct kt_spool *spool, const struct kt_file_records *plain, bool raw,
		struct kt_chunk **chunk)
{
	struct kt_streams streams = { .plain = *plain };
	void *at = (void *)(plain + 1);

	for (int i = 0; i < KT_NR_STREAMS; at += plain->stream_bytes[i++])
		streams.frames[i] = (struct iovec){ at, plain->stream_bytes[i] };
	return kt_streams_pack(&spool->packer, &streams, raw, chunk);
}

/* Only a thread in a hurry can tell that a long write was the output's fault. */
static int emit(struct kt_spool *spool, struct kt_chunk *chunk, bool hurried)
{
	u64 begin_ns = kt_now_ns();
	int err = kt_writer_emit(spool->writer, chunk);

	if (hurried && kt_now_ns() - begin_ns > SLOW_WRITE_NS)
		spool->slow_until_ns = kt_now_ns() + SLOW_FOR_NS;
	return err;
}

/*
 * Called with the lock held, which it drops meanwhile. At the workload's expense, records
 * are compressed only if that takes little time or the output is slow.
 */
static void write_item(struct kt_spool *spool, struct item *item)
{
	bool hurried = spool->hurried;
	bool raw = hurried && !spool->stopping && spool->head - spool->tail > TRIFLE_BYTES &&
		   kt_now_ns() > spool->slow_until_ns;
	const struct kt_file_records *plain = (const void *)(item + 1);
	struct kt_chunk *chunk = (void *)(item + 1);
	int err;

	pthread_mutex_unlock(&spool->lock);
	err = item->type == ITEM_STREAMS ? pack(spool, plain, raw, &chunk) : 0;
	err = err ?: emit(spool, chunk, hurried);
	pthread_mutex_lock(&spool->lock);
	if (kt_failure_note(&spool->failure, err))
		return;

	spool->stats.written_bytes += sizeof(*chunk) + chunk->head.stored;
	if (item->type == ITEM_STREAMS) {
		spool->stats.records += plain->count;
		spool->stats.record_bytes += sizeof(*chunk) + chunk->head.stored;
	}
}

static void *spool_main(void *arg)
{
	struct kt_spool *spool = arg;

	pthread_mutex_lock(&spool->lock);
	while (!spool->stopping || (spool->tail != spool->head && !spool->failure.err)) {
		struct item *item = item_at(spool, spool->tail);

		if (spool->tail == spool->head || spool->failure.err) {
			pthread_mutex_unlock(&spool->lock);
			sem_wait(&spool->wake);
			pthread_mutex_lock(&spool->lock);
			continue;
		}
		if (item->type != ITEM_PADDING)
			write_item(spool, item);
		if (!spool->failure.err)
			spool->tail += item->bytes;
		choose_rank(spool);
	}
	pthread_mutex_unlock(&spool->lock);
	return NULL;
}

int kt_spool_start(struct kt_spool *spool, struct kt_writer *writer)
{
	int err = kt_thread_start(&spool->thread, "kt-writer", KT_RANK_WRITER, spool_main, spool);

	if (err)
		return err;
	pthread_mutex_lock(&spool->lock);
	spool->writer = writer;
	spool->realtime = kt_thread_is_realtime(spool->thread);
	if (spool->realtime)
		kt_thread_set_rank(spool->thread, KT_RANK_SPARE);
	pthread_mutex_unlock(&spool->lock);
	kt_writer_divert(writer, put_chunk, spool);
	return 0;
}

int kt_spool_stop(struct kt_spool *spool)
{
	if (!spool->writer)
		return 0;
	pthread_mutex_lock(&spool->lock);
	spool->stopping = true;
	choose_rank(spool);
	pthread_mutex_unlock(&spool->lock);
	sem_post(&spool->wake);
	pthread_join(spool->thread, NULL);

	kt_writer_divert(spool->writer, NULL, NULL);
	spool->writer = NULL;
	return kt_failure_repeat(&spool->failure);
}
