// SPDX-License-Identifier: GPL-2.0-only
/* The module's ring writer against the tools' reader, natively, with records of mixed sizes. */
#include <pthread.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

#include "kselftest_harness.h"
#include "lib/live/ring.h"
#include "lib/native_ring.h"

#define LEVELS		3	/* task, interrupt, NMI */
#define NR_BLOCKS	6
#define MAX_WORDS	255

static struct kt_ring_head *ring;
static u64 attempts[LEVELS];
static u64 interrupts;

static u64 word_of(u32 level, u64 serial, u32 i)
{
	return (serial * LEVELS + level + 1) * 0x9e3779b97f4a7c15ULL + i;
}

static u32 words_of(u32 level, u64 serial)
{
	u64 dice = word_of(level, serial, 0) >> 48;

	return dice % 16 ? dice / 16 % 8 : dice / 16 % MAX_WORDS;
}

static bool begin(u32 level, bool urgent, struct kt_claim *claim, u64 *serial)
{
	u32 words, size;

	*serial = attempts[level]++;
	words = words_of(level, *serial);
	size = sizeof(struct kt_record) + (words ? sizeof(struct kt_item) + words * 8 : 0);
	if (!kt_ring_try_reserve(ring, size, claim) && !kt_ring_reserve(ring, size, urgent, claim))
		return false;
	claim->rec->size = size;
	return true;
}

static void finish(u32 level, const struct kt_claim *claim, u64 serial)
{
	struct kt_record *rec = claim->rec;
	struct kt_item *item = (void *)(rec + 1);
	u32 words = words_of(level, serial);

	rec->type = KT_REC_ENTRY;
	rec->tid = level;
	rec->ip = serial;
	for (u32 i = 0; i < KT_NR_ARGS; i++)
		rec->arg[i] = word_of(level, serial, i);
	if (words)
		*item = (struct kt_item){ sizeof(*item) + words * 8, KT_ITEM_GLOBALS, words };
	for (u32 i = 0; i < words; i++)
		item->value[i] = ~word_of(level, serial, i);
	kt_ring_commit(ring, claim);
}

static void put(u32 level, u32 count)
{
	struct kt_claim claim;
	u64 serial;

	while (count--)
		if (begin(level, false, &claim, &serial))
			finish(level, &claim, serial);
}

static const struct kt_info info;

struct audit {
	struct kt_ring_reader reader;
	u64 read, missing, faults;
	u64 next_seq, next_serial[LEVELS], time;
};

static bool whole(const struct kt_event *rec)
{
	const struct kt_part *item = kt_event_part(rec, KT_PART_GLOBALS);
	bool good = rec->tid < LEVELS && (item ? item->count : 0) == words_of(rec->tid, rec->ip);

	for (u32 i = 0; good && i < KT_NR_ARGS; i++)
		good = rec->arg[i] == word_of(rec->tid, rec->ip, i);
	for (u32 i = 0; good && item && i < item->count; i++)
		good = item->value[i] == ~word_of(rec->tid, rec->ip, i);
	return good;
}

/* Reads what there is. A torn, repeated or misplaced record is a fault. */
static void audit(struct audit *seen)
{
	struct kt_batch *batch;
	int got;

	while ((got = kt_ring_read(&seen->reader, &batch)) > 0) {
		seen->faults += batch->first_seq < seen->next_seq;
		seen->missing += batch->first_seq - seen->next_seq;
		seen->next_seq = batch->first_seq + batch->count;
		seen->read += batch->count;
		kt_batch_each(rec, batch) {
			if (!whole(rec) || rec->ip < seen->next_serial[rec->tid] ||
			    rec->time < seen->time) {
				seen->faults++;
				continue;
			}
			seen->next_serial[rec->tid] = rec->ip + 1;
			seen->time = rec->time;
		}
		free(batch);
	}
	seen->faults += got < 0;
}

static void start(struct audit *seen, bool linear)
{
	ring = native_ring_new(NR_BLOCKS, linear);
	*seen = (struct audit){};
	seen->faults = !!kt_ring_reader_init(&seen->reader, &info, ring,
					     native_ring_bytes(NR_BLOCKS));
}

static struct kt_cpu_status accounts(void)
{
	struct kt_cpu_status status = {};

	kt_ring_account(ring, &status);
	return status;
}

/* It read the floor just before a stream's reader took several blocks, and the index just after. */
TEST(an_onlooker_steps_over_blocks_that_a_stream_has_taken)
{
	const u32 written = 600, taken = 500;
	struct kt_ring_reader reader;
	struct kt_batch *batch;

	ring = native_ring_new(NR_BLOCKS, false);
	put(0, written);
	ASSERT_EQ(kt_ring_consume(ring, taken), 0);
	ASSERT_GT(ring->floor_block, 0);
	ring->floor_block = 0;
	ASSERT_EQ(kt_ring_reader_init(&reader, &info, ring, native_ring_bytes(NR_BLOCKS)), 0);
	ASSERT_EQ(kt_ring_read(&reader, &batch), 1);
	EXPECT_EQ(batch->first_seq, taken);
	free(batch);
}

TEST(overwriting_keeps_the_newest)
{
	struct audit seen;

	start(&seen, false);
	put(0, 100000);
	audit(&seen);
	EXPECT_EQ(seen.faults, 0);
	EXPECT_EQ(seen.next_serial[0], 100000);
	EXPECT_EQ(seen.read, accounts().kept);
	EXPECT_EQ(seen.missing, accounts().overwritten);
	EXPECT_EQ(seen.read + seen.missing, 100000);
}

TEST(linear_keeps_the_oldest_and_room_for_an_urgent_record)
{
	struct kt_claim claim;
	struct audit seen;
	u64 serial;

	start(&seen, true);
	put(0, 100000);
	audit(&seen);
	EXPECT_EQ(seen.missing, 0);
	EXPECT_EQ(seen.next_serial[0], seen.read);
	EXPECT_EQ(seen.read + accounts().dropped, 100000);

	ASSERT_TRUE(begin(0, true, &claim, &serial));
	finish(0, &claim, serial);
	audit(&seen);
	EXPECT_EQ(seen.faults, 0);
	EXPECT_EQ(seen.next_seq, 100001);
	EXPECT_EQ(seen.missing, accounts().dropped);
	EXPECT_EQ(accounts().overwritten, 0);
}

TEST(an_interrupted_writer_is_not_lapped)
{
	struct kt_claim claim;
	struct audit seen;
	u64 serial;

	start(&seen, false);
	ASSERT_TRUE(begin(0, false, &claim, &serial));
	put(1, 100000);
	audit(&seen);
	EXPECT_EQ(seen.read, 0);

	finish(0, &claim, serial);
	audit(&seen);
	EXPECT_EQ(seen.next_serial[0], 1);
	EXPECT_EQ(seen.read + accounts().dropped, 100001);

	put(0, 1);
	audit(&seen);
	EXPECT_EQ(seen.faults, 0);
	EXPECT_EQ(seen.next_seq, 100002);
}

TEST(the_count_in_the_cursor_may_wrap)
{
	const u64 first = (1ULL << 32) - 500;
	struct audit seen;

	start(&seen, false);
	ring->cursor += first << 32;
	ring->commits = first;
	kt_block_open(ring, 0, first, 0);
	put(0, 1000);
	audit(&seen);
	EXPECT_EQ(seen.faults, 0);
	EXPECT_EQ(seen.read, 1000);
	EXPECT_EQ(seen.next_seq, first + 1000);
}

TEST(a_false_reader_position_is_refused)
{
	struct audit seen;

	start(&seen, true);
	put(0, 10);
	EXPECT_EQ(kt_ring_consume(ring, 11), -EINVAL);
	EXPECT_EQ(kt_ring_consume(ring, 5), 0);
	EXPECT_EQ(kt_ring_consume(ring, 4), -EINVAL);
	EXPECT_EQ(accounts().kept, 5);
}

/* Now and then a burst longer than the ring. */
static void interrupt(int signal)
{
	u32 level = signal == SIGUSR1 ? 1 : 2;

	kt_local_inc(&interrupts);
	put(level, word_of(level, attempts[level], 0) >> 56 ? 3 : 3000);
}

static timer_t start_interrupts(int signal, long period_ns)
{
	struct sigevent event = { .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = signal };
	struct itimerspec period = { { 0, period_ns }, { 0, period_ns } };
	struct sigaction action = { .sa_handler = interrupt };
	timer_t timer;

	/* The NMI may interrupt the interrupt, but not the other way round. */
	sigaddset(&action.sa_mask, SIGUSR1);
	event._sigev_un._tid = gettid();
	if (sigaction(signal, &action, NULL) || timer_create(CLOCK_MONOTONIC, &event, &timer) ||
	    timer_settime(timer, 0, &period, NULL))
		abort();
	return timer;
}

static bool stop, stopped;

static void *writer(void *unused)
{
	timer_t irq = start_interrupts(SIGUSR1, 37000), nmi = start_interrupts(SIGUSR2, 53000);
	sigset_t all;

	while (!READ_ONCE(stop))
		put(0, 1000);
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, NULL);
	timer_delete(irq);
	timer_delete(nmi);
	/* The last record, then the news. Partner: the reader's loop. */
	smp_store_release(&stopped, true);
	return NULL;
}

FIXTURE(race) {};
FIXTURE_VARIANT(race) { bool streaming; };
FIXTURE_VARIANT_ADD(race, overwriting) { .streaming = false };
FIXTURE_VARIANT_ADD(race, streaming) { .streaming = true };
FIXTURE_SETUP(race) {}
FIXTURE_TEARDOWN(race) {}

TEST_F(race, nested_writers_and_a_reader_tear_and_lose_nothing_unseen)
{
	struct kt_cpu_status status;
	struct audit seen;
	pthread_t thread;

	start(&seen, variant->streaming);
	ASSERT_EQ(pthread_create(&thread, NULL, writer, NULL), 0);
	for (bool last = false; !last;) {
		/* Partner: writer(). */
		last = smp_load_acquire(&stopped);
		audit(&seen);
		if (variant->streaming)
			seen.faults += !!kt_ring_consume(ring, seen.reader.index);
		if (seen.faults || (seen.read > 300000 && READ_ONCE(interrupts) > 20000))
			WRITE_ONCE(stop, true);
	}
	pthread_join(thread, NULL);

	/* One more record closes any gap at the end. */
	put(0, 1);
	audit(&seen);
	status = accounts();
	EXPECT_EQ(seen.faults, 0);
	EXPECT_EQ(status.records, attempts[0] + attempts[1] + attempts[2]);
	EXPECT_EQ(status.records, seen.read + seen.missing);
	EXPECT_EQ(status.records,
		  status.kept + status.streamed + status.overwritten + status.dropped);
	if (variant->streaming) {
		EXPECT_EQ(status.overwritten, 0);
		EXPECT_EQ(status.dropped, seen.missing);
	}
}

TEST_HARNESS_MAIN
