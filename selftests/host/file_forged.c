// SPDX-License-Identifier: GPL-2.0-only
/* Files with good checksums that this version did not write: newer ones, and hostile ones. */
#include "kselftest_harness.h"
#include "lib/digest.h"
#include "lib/file/codec.h"
#include "lib/file/fields.h"
#include "lib/file/file.h"
#include "lib/forge.h"
#include "lib/synth.h"

#define NR_RECORDS	300
#define FUTURE_TYPE	0x7777

FIXTURE(file) {
	struct forge forge;
	struct digest whole;
	size_t records;		/* the place of the one chunk of records */
};

FIXTURE_SETUP(file)
{
	struct synth *synth = synth_new(1);
	u64 seed = 1;

	for (u64 time = 1; time <= NR_RECORDS; time++) {
		if (time % 10)
			synth_call(synth, 0, time, time % 3 ? "read" : "write", "main")->arg[1] =
				synth_random(&seed) >> time % 64;
		else
			synth_mark(synth, 0, time, &"a marker of some length"[time % 23]);
	}
	forge_init(&self->forge, synth_source(synth));
	self->whole = digest_file("whole.kt");
	self->records = forge_find(&self->forge, KT_CHUNK_RECORDS);
	forge_cap_memory();
}

FIXTURE_TEARDOWN(file)
{
	forge_free(&self->forge);
}

static struct digest rewritten(struct forge *forge)
{
	forge_write(forge, "forged.kt");
	return digest_file("forged.kt");
}

TEST_F(file, unknown_chunks_are_stepped_over)
{
	struct digest got;

	for (size_t at = self->forge.chunks.n; at--;)
		forge_insert(&self->forge, at, FUTURE_TYPE, "news", 4);
	got = rewritten(&self->forge);
	EXPECT_STREQ("", got.damage);
	EXPECT_EQ(self->whole.timeline, got.timeline);
	EXPECT_EQ(self->whole.metadata, got.metadata);
	EXPECT_TRUE(got.final_at_open);
}

TEST_F(file, an_unknown_chunk_that_is_needed_is_reported)
{
	struct digest got;

	forge_insert(&self->forge, 1, FUTURE_TYPE, "news", 4)->head.flags = KT_CHUNKF_NEEDED;
	got = rewritten(&self->forge);
	EXPECT_EQ(NR_RECORDS, got.records);
	EXPECT_NE(NULL, strstr(got.damage, "needs a newer ktracer"));
}

TEST(structs_may_be_larger_or_smaller_than_ours)
{
	const u64 wide[2][3] = { { 1, 2, 3 }, { 4, 5, 6 } }, narrow[2] = { 7, 8 };
	KT_VEC(struct kt_clock_pair) pairs;
	struct kt_out out = {};
	struct kt_clock_pair pair;
	struct kt_fields_in in;

	kt_put_struct(&out, &wide[1]);
	kt_put_struct(&out, &narrow[0]);
	kt_put_array(&out, wide, 2, sizeof(wide[0]));
	kt_put_array(&out, narrow, 2, sizeof(narrow[0]));
	in = (struct kt_fields_in){ (u8 *)out.buf, kt_out_length(&out) };

	kt_get_struct(&in, &pair);
	EXPECT_TRUE(pair.time == 4 && pair.mono_ns == 5);
	kt_get_struct(&in, &pair);
	EXPECT_TRUE(pair.time == 7 && pair.mono_ns == 0);
	kt_get_vec(&in, &pairs, 2);
	EXPECT_TRUE(pairs.n == 2 && pairs.at[1].time == 4 && pairs.at[1].mono_ns == 5);
	free(pairs.at);
	kt_get_vec(&in, &pairs, 2);
	EXPECT_TRUE(pairs.n == 2 && pairs.at[1].time == 8 && pairs.at[1].mono_ns == 0);
	free(pairs.at);
	EXPECT_FALSE(in.bad);
	free(out.buf);
}

static void expect_refused(struct __test_metadata *_metadata, struct forge *forge, u64 records,
			   const char *why)
{
	struct digest got = rewritten(forge);

	EXPECT_EQ(records, got.records);
	EXPECT_NE(NULL, strstr(got.damage, why))
		TH_LOG("damage: %s", got.damage);
}

TEST_F(file, a_chunk_that_claims_a_huge_size)
{
	self->forge.chunks.at[self->records]->head.expanded = ~0U;
	expect_refused(_metadata, &self->forge, 0, "size limits");
}

TEST_F(file, records_that_claim_a_huge_size)
{
	struct kt_file_records *plain = (void *)self->forge.chunks.at[self->records]->body;

	plain->bytes = 1U << 31;
	expect_refused(_metadata, &self->forge, 0, "oversized");
}

TEST_F(file, an_array_that_claims_a_huge_size)
{
	const u32 fields[] = { 0, 0, 8, ~0U, ~7U };

	forge_insert(&self->forge, 1, KT_CHUNK_TOTALS, fields, sizeof(fields));
	expect_refused(_metadata, &self->forge, NR_RECORDS, "oversized");
}

/* Takes the writer's padding off a chunk of zeros. */
static struct kt_chunk *insert_bomb(struct forge *forge)
{
	void *zeros = kt_zalloc(KT_CHUNK_MAX_BYTES, 1);
	struct kt_chunk *bomb = forge_insert(forge, 1, KT_CHUNK_CLOCK, zeros, KT_CHUNK_MAX_BYTES);

	free(zeros);
	bomb->head.stored = ZSTD_findFrameCompressedSize(bomb->body, bomb->head.stored);
	return bomb;
}

TEST_F(file, a_chunk_that_expands_to_a_huge_size)
{
	insert_bomb(&self->forge);
	expect_refused(_metadata, &self->forge, NR_RECORDS, "size limits");
}

TEST_F(file, a_chunk_that_expands_to_more_than_it_says)
{
	insert_bomb(&self->forge)->head.expanded = 8;
	expect_refused(_metadata, &self->forge, NR_RECORDS, "oversized");
}

TEST_F(file, many_chunks_that_each_claim_the_rest_of_the_file)
{
	const size_t count = 200000, start = sizeof(struct kt_file_head);
	size_t bytes = start + count * sizeof(struct kt_chunk_head);
	char *data = memcpy(kt_alloc(bytes), self->forge.data, start);
	struct kt_chunk_head *heads = (void *)data + start;

	for (size_t i = 0; i < count; i++) {
		heads[i] = (struct kt_chunk_head){ KT_CHUNK_MAGIC, .body_crc = 1 };
		heads[i].stored = (count - 1 - i) * sizeof(heads[i]);
		kt_chunk_seal(&heads[i], i);
	}
	forge_write_bytes("nested.kt", data, bytes);
	EXPECT_EQ(-EBADMSG, digest_file("nested.kt").err);
	free(data);
}

TEST_F(file, a_cpu_past_the_limit)
{
	struct kt_file_records *plain = (void *)self->forge.chunks.at[self->records]->body;

	plain->cpu = KT_MAX_CPUS;
	expect_refused(_metadata, &self->forge, 0, "malformed");
}

static void insert_layout(struct forge *forge, const struct kt_layout *layout)
{
	struct kt_out out = {};

	kt_put_array(&out, layout, 1, sizeof(*layout));
	forge_insert(forge, 1, KT_CHUNK_LAYOUTS, out.buf, kt_out_length(&out));
	free(out.buf);
}

TEST_F(file, a_layout_with_too_many_counters)
{
	insert_layout(&self->forge, &(struct kt_layout){ .nr_counters = KT_MAX_COUNTERS + 1 });
	expect_refused(_metadata, &self->forge, NR_RECORDS, "malformed");
}

TEST_F(file, a_small_chunk_that_claims_thousands_of_layouts)
{
	static const u32 fields[2 + 2 * 16384] = { 16384, sizeof(u64) };

	forge_insert(&self->forge, 1, KT_CHUNK_LAYOUTS, fields, sizeof(fields));
	expect_refused(_metadata, &self->forge, NR_RECORDS, "oversized");
}

TEST_F(file, a_counter_name_with_no_end_is_given_one)
{
	struct kt_layout layout = { .head.id = 1, .nr_counters = 1 };
	struct kt_source *source;

	memset(layout.counters[0].name, 'x', KT_NAME_LEN);
	insert_layout(&self->forge, &layout);
	forge_write(&self->forge, "forged.kt");
	ASSERT_EQ(0, kt_file_open("forged.kt", &source));
	EXPECT_EQ('\0', kt_trace_layout(&source->trace, 1)->counters[0].name[KT_NAME_LEN - 1]);
	kt_source_close(source);
}

/* Replaces a chunk by one whose expanded bytes differ in a few places. */
static void mutate(struct kt_chunk **chunk, const struct kt_chunk *sound, u64 *seed)
{
	struct kt_unpacker unpacker = {};
	struct kt_packer packer = {};
	u8 *data = (u8 *)kt_chunk_unpack(&unpacker, sound);
	struct iovec frame = { data, sound->head.expanded };
	struct kt_chunk_parts parts = {
		sound->head.type, 0, { (void *)sound->body, sound->head.plain }, &frame, 1
	};
	struct kt_chunk *packed;

	for (int i = synth_random(seed) % 3; i >= 0 && frame.iov_len; i--)
		data[synth_random(seed) % frame.iov_len] = synth_random(seed) >> (*seed & 1) * 60;
	if (kt_chunk_pack(&packer, &parts, &packed))
		abort();
	*chunk = memcpy(kt_alloc(forge_chunk_bytes(packed)), packed, forge_chunk_bytes(packed));
	kt_packer_free(&packer);
	kt_unpacker_free(&unpacker);
}

TEST_F(file, garbled_streams_give_valid_records_or_none)
{
	struct kt_unpacker unpacker = {};
	u64 seed = 2, refused = 0;

	for (int round = 0; round < 5000; round++) {
		struct kt_batch *batch;
		struct kt_chunk *chunk;
		u32 count = 0;

		mutate(&chunk, self->forge.chunks.at[self->records], &seed);
		ASSERT_TRUE(kt_records_check(chunk));
		batch = kt_records_decode(&unpacker, chunk);
		free(chunk);
		refused += !batch;
		if (!batch)
			continue;
		kt_batch_each(rec, batch) {
			size_t room = (char *)batch->data + batch->bytes - (char *)rec;

			ASSERT_TRUE(kt_event_valid(rec, room));
			count++;
		}
		ASSERT_EQ(NR_RECORDS, count);
		free(batch);
	}
	EXPECT_LT(0, refused);
	kt_unpacker_free(&unpacker);
}

TEST_F(file, garbled_metadata_costs_no_records)
{
	u64 seed = 3;

	for (size_t round = 0; round < 2000; round++) {
		struct kt_chunk **chunk = &self->forge.chunks.at[round % self->forge.chunks.n];
		struct kt_chunk *sound = *chunk;

		if (sound->head.type == KT_CHUNK_RECORDS)
			continue;
		mutate(chunk, sound, &seed);
		ASSERT_EQ(NR_RECORDS, rewritten(&self->forge).records);
		free(*chunk);
		*chunk = sound;
	}
}

TEST_HARNESS_MAIN
