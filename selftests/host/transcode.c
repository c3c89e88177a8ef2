// SPDX-License-Identifier: GPL-2.0-only
/* Records that are coded straight from a ring decode to the events that converting gives. */
#include "kselftest_harness.h"
#include "lib/forge.h"
#include "lib/native_ring.h"
#include "lib/synth.h"

/* Included, so that both of its loops run on any CPU that has the wide one. */
#include "lib/live/transcode.c" /* NOLINT(bugprone-suspicious-include) */

#define BLOCKS		200
#define RECORDS		60000

static const struct kt_info linux_7_3 = {
	.context = { 0xff, 0x100, 0xfe00, 0xff0000, 0xf000000, 0xf0000000 },
	.psr_mask = KT_PSR_X86_IF,
	.hook_bytes = 5,
};

FIXTURE(ring) {
	struct kt_ring_head *head;
	struct kt_out events;		/* what converting gives */
	KT_VEC(struct kt_chunk *) chunks;
	u64 seed, time;
};

FIXTURE_VARIANT(ring) {
	bool wide;
};

FIXTURE_VARIANT_ADD(ring, wide) { true };
FIXTURE_VARIANT_ADD(ring, narrow) { false };

FIXTURE_SETUP(ring)
{
	self->head = native_ring_new(BLOCKS, true);
	self->seed = 1;
}

FIXTURE_TEARDOWN(ring)
{
	kt_vec_each(chunk, &self->chunks)
		free(*chunk);
	free(self->chunks.at);
	kt_out_close(&self->events);
	free(self->head);
}

static u64 roll(FIXTURE_DATA(ring) * self, u64 sides)
{
	return (synth_random(&self->seed) >> 8) % sides;
}

static u64 any_word(FIXTURE_DATA(ring) * self)
{
	return roll(self, 3) ? roll(self, 3) * 0xffff888000001000 :
			       synth_random(&self->seed) >> roll(self, 64);
}

static void put(FIXTURE_DATA(ring) * self, struct kt_record *rec)
{
	struct kt_batch *batch = kt_convert_records(&linux_7_3, rec, rec->size, 1);
	struct kt_event *event = kt_batch_first(batch), *kept = kt_alloc(event->size);
	struct kt_claim claim;

	if (!kt_ring_reserve(self->head, rec->size, false, &claim))
		abort();
	memcpy(claim.rec, rec, rec->size);
	kt_ring_commit(self->head, &claim);
	kt_out_bytes(&self->events, kept, kt_event_copy_for_file(kept, event));
	free(kept);
	free(batch);
}

static void add_item(FIXTURE_DATA(ring) * self, struct kt_record *rec, u8 type, u8 count)
{
	struct kt_item *item = (void *)rec + rec->size;

	*item = (struct kt_item){ sizeof(*item) + count * sizeof(u64), type, count, 7 };
	for (u32 i = 0; i < count; i++)
		item->value[i] = any_word(self);
	rec->size += item->size;
}

static void make_return(FIXTURE_DATA(ring) * self, struct kt_record *rec, const struct kt_record *entry)
{
	struct kt_short_return *brief = (void *)rec;

	if (!roll(self, 20)) {
		rec->type = KT_REC_RETURN;
		rec->ret.entry_time = entry->time;
		return;
	}
	brief->size = sizeof(*brief);
	brief->type = KT_REC_SHORT_RETURN;
	brief->hook_end = entry->ip + linux_7_3.hook_bytes;
	brief->value = any_word(self);
	brief->entry_time = entry->time;
}

/* Mostly calls and returns of a few functions, with all that can interrupt such a run. */
static void fill_with_everything(FIXTURE_DATA(ring) * self)
{
	static const char names[][KT_COMM_LEN] = { "sh", "sh\0left over", "sixteen-letters!" };
	static struct kt_record stack[300];
	u32 depth = 0, task = 0;

	for (u32 i = 0; i < RECORDS; i++) {
		u64 words[100];
		struct kt_record *rec = (void *)words;

		task = roll(self, 50) ? task : roll(self, 6);
		self->time += roll(self, 100) ? roll(self, 300) : 65534 + roll(self, 4);
		*rec = (struct kt_record){
			.size = sizeof(*rec), .type = KT_REC_ENTRY, .time = self->time,
			.tid = task / 2, .pid = task / 4, .psr = roll(self, 0x220),
			.context = roll(self, 10) ? 0 : 1 << roll(self, 32),
			.ip = SYNTH_TEXT + roll(self, 6) * 64, .caller = SYNTH_TEXT + roll(self, 2),
			.sp = 0xffffc90000004000 + task * 0x8000ULL - depth * 48ULL,
		};
		memcpy(rec->comm, names[task % 3], KT_COMM_LEN);
		for (int arg = 0; arg < KT_NR_ARGS; arg++)
			rec->arg[arg] = roll(self, 4) ? 0 : any_word(self);

		if (!roll(self, 15)) {
			rec->type = roll(self, 2) ? KT_REC_SAMPLE : 9 + roll(self, 2);
			if (roll(self, 4))
				add_item(self, rec, KT_ITEM_KERNEL_STACK, roll(self, 20));
			if (rec->type == KT_REC_SAMPLE && rec->size > sizeof(*rec))
				add_item(self, rec, KT_ITEM_USER_STATE, 40);
		} else if (depth == ARRAY_SIZE(stack) || (depth && roll(self, 100) < 45)) {
			make_return(self, rec, &stack[--depth]);
		} else if (roll(self, 8)) {
			rec->flags = KT_RECF_PAIRED | KT_RECF_WRAPPED;
			stack[depth++] = *rec;
		} else if (roll(self, 2)) {
			add_item(self, rec, KT_ITEM_GLOBALS, 2);
		}
		put(self, rec);
	}
}

static void end_chunk(FIXTURE_DATA(ring) * self, struct kt_transcoder *coder)
{
	struct kt_packer packer = {};
	struct kt_streams streams;
	struct kt_chunk *chunk;

	if (!kt_transcoder_end(coder, &streams))
		return;
	if (kt_streams_pack(&packer, &streams, self->chunks.n % 2, &chunk))
		abort();
	*kt_vec_push(&self->chunks) = memcpy(kt_alloc(forge_chunk_bytes(chunk)), chunk,
					     forge_chunk_bytes(chunk));
	kt_packer_free(&packer);
}

static int transcode(FIXTURE_DATA(ring) * self, size_t chunk_bytes, bool wide)
{
	struct kt_transcoder *coder = kt_transcoder_new(&linux_7_3, chunk_bytes, NULL, NULL);
	struct kt_ring_reader reader;
	struct kt_ring_span span;
	int ret = kt_ring_reader_init(&reader, &linux_7_3, self->head, native_ring_bytes(BLOCKS));

	coder->wide &= wide;
	while (!ret && (ret = kt_ring_peek(&reader, &span)) > 0) {
		ret = kt_transcoder_add(coder, &span);
		kt_ring_skip(&reader, &span);
		if (span.count)
			end_chunk(self, coder);
	}
	end_chunk(self, coder);
	kt_transcoder_free(coder);
	return ret;
}

static struct kt_batch *decode(const struct kt_chunk *chunk)
{
	struct kt_unpacker unpacker = {};
	struct kt_batch *batch;

	batch = kt_records_check(chunk) ? kt_records_decode(&unpacker, chunk) : NULL;
	kt_unpacker_free(&unpacker);
	return batch;
}

static bool decodes_to_the_events(FIXTURE_DATA(ring) * self)
{
	struct kt_out got = {};
	bool same;

	kt_vec_each(chunk, &self->chunks) {
		struct kt_batch *batch = decode(*chunk);

		if (batch)
			kt_out_bytes(&got, batch->data, batch->bytes);
		free(batch);
	}
	same = got.buf && kt_out_length(&got) == kt_out_length(&self->events) &&
	       !memcmp(got.buf, self->events.buf, kt_out_length(&got));
	kt_out_close(&got);
	return same;
}

TEST_F(ring, every_kind_of_record_comes_back)
{
	fill_with_everything(self);
	ASSERT_EQ(0, transcode(self, KT_RECORDS_MAX_BYTES, variant->wide));
	EXPECT_LT(self->chunks.n, 6);
	EXPECT_TRUE(decodes_to_the_events(self));
}

TEST_F(ring, so_it_does_from_short_chunks)
{
	fill_with_everything(self);
	ASSERT_EQ(0, transcode(self, 3000, variant->wide));
	EXPECT_TRUE(decodes_to_the_events(self));
}

static void put_call(FIXTURE_DATA(ring) * self, u64 function)
{
	struct kt_record entry = {
		.size = sizeof(entry), .type = KT_REC_ENTRY, .flags = KT_RECF_PAIRED,
		.time = self->time += 100, .ip = SYNTH_TEXT + function * 64,
	};
	struct kt_record rec = { .time = self->time += 100 };

	put(self, &entry);
	*(struct kt_short_return *)&rec = (struct kt_short_return){
		.size = KT_MIN_RECORD, .type = KT_REC_SHORT_RETURN, .time = self->time,
		.hook_end = entry.ip + linux_7_3.hook_bytes, .entry_time = entry.time,
	};
	put(self, &rec);
}

TEST_F(ring, a_loop_of_calls_takes_three_bytes_a_record_before_compression)
{
	for (u32 i = 0; i < 8000; i++)
		put_call(self, i % 10);
	ASSERT_EQ(0, transcode(self, KT_RECORDS_MAX_BYTES, variant->wide));
	ASSERT_EQ(1, self->chunks.n);
	EXPECT_LT(self->chunks.at[0]->head.expanded, 16000 * 3 + 500);
	EXPECT_TRUE(decodes_to_the_events(self));
}

TEST_F(ring, every_record_may_have_a_site_of_its_own)
{
	for (u32 i = 0; i < 20000; i++)
		put_call(self, i);
	ASSERT_EQ(0, transcode(self, KT_RECORDS_MAX_BYTES, variant->wide));
	EXPECT_TRUE(decodes_to_the_events(self));
}

TEST_F(ring, a_gap_ends_the_chunk)
{
	const struct kt_file_records *second;

	for (u32 i = 0; i < 500; i++) {
		self->head->dropped = i ? 9 : 0;
		put_call(self, 0);
	}
	ASSERT_EQ(0, transcode(self, KT_RECORDS_MAX_BYTES, variant->wide));
	ASSERT_EQ(2, self->chunks.n);
	second = (const void *)self->chunks.at[1]->body;
	EXPECT_EQ(forge_chunk_records(self->chunks.at[0]) + 9, second->first_seq);
	EXPECT_TRUE(decodes_to_the_events(self));
}

TEST_F(ring, a_damaged_record_is_refused)
{
	struct kt_record *first = (void *)(kt_ring_block(self->head, 0) + 1);

	put_call(self, 0);
	first[1].size = 8;
	EXPECT_EQ(-EBADMSG, transcode(self, KT_RECORDS_MAX_BYTES, variant->wide));
}

TEST_F(ring, garbled_streams_give_valid_events_or_none)
{
	u32 refused = 0;

	fill_with_everything(self);
	ASSERT_EQ(0, transcode(self, 8000, variant->wide));
	/* The odd chunks are not compressed, so their streams can be changed in place. */
	for (size_t i = 1; i < 20000; i += 2) {
		struct kt_chunk *chunk = self->chunks.at[i % (self->chunks.n / 2 * 2)];
		struct kt_batch *batch;
		u8 *byte, sound;
		u32 count = 0;

		byte = &chunk->body[chunk->head.stored - 1 - roll(self, chunk->head.expanded)];
		sound = *byte;
		*byte = roll(self, 256);
		batch = decode(chunk);
		*byte = sound;
		refused += !batch;
		if (!batch)
			continue;
		kt_batch_each(event, batch) {
			ASSERT_TRUE(kt_event_valid(event, (char *)batch->data + batch->bytes -
							  (char *)event));
			count++;
		}
		ASSERT_EQ(batch->count, count);
		free(batch);
	}
	EXPECT_LT(0, refused);
}

TEST_HARNESS_MAIN
