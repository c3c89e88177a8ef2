// SPDX-License-Identifier: GPL-2.0-only
/* Accidents: files that are cut, or have bytes changed, lost or added. */
#include "kselftest_harness.h"
#include "lib/digest.h"
#include "lib/file/file.h"
#include "lib/forge.h"
#include "lib/synth.h"

#define NR_RECORDS	120

FIXTURE(file) {
	struct forge forge;
	struct digest whole;
};

/* Each gap starts a chunk. */
FIXTURE_SETUP(file)
{
	struct synth *synth = synth_new(3);
	u64 seed = 1;

	for (u32 i = 0; i < NR_RECORDS; i++) {
		if (i % 20 == 19)
			synth_lose(synth, i % 3, 5);
		synth_call(synth, i % 3, 1000 + i, i % 2 ? "read" : "write", "main")->arg[0] =
			synth_random(&seed) % 1000;
	}
	forge_init(&self->forge, synth_source(synth));
	self->whole = digest_file("whole.kt");
	ASSERT_EQ(NR_RECORDS, self->whole.records);
}

FIXTURE_TEARDOWN(file)
{
	forge_free(&self->forge);
}

/* The records of the chunks that do not touch bytes @from to @to. */
static u64 records_outside(const struct forge *forge, size_t from, size_t to)
{
	size_t offset = sizeof(struct kt_file_head);
	u64 records = 0;

	kt_vec_each(chunk, &forge->chunks) {
		size_t end = offset + forge_chunk_bytes(*chunk);

		if (end <= from || offset >= to)
			records += forge_chunk_records(*chunk);
		offset = end;
	}
	return records;
}

static size_t offset_of(const struct forge *forge, size_t place)
{
	size_t offset = sizeof(struct kt_file_head);

	while (place--)
		offset += forge_chunk_bytes(forge->chunks.at[place]);
	return offset;
}

TEST_F(file, cut_at_any_byte_yields_its_whole_chunks)
{
	for (size_t bytes = 1; bytes < self->forge.bytes; bytes++) {
		struct digest got;

		forge_write_bytes("cut.kt", self->forge.data, bytes);
		got = bytes % 16 ? digest_file("cut.kt") : digest_pipe("cut.kt");
		if (bytes < offset_of(&self->forge, 1)) {
			ASSERT_GT(0, got.err);
			ASSERT_NE(NULL, strstr(kt_error(), "cut short"));
			continue;
		}
		ASSERT_EQ(0, got.err);
		ASSERT_EQ(records_outside(&self->forge, bytes, self->forge.bytes), got.records);
		ASSERT_NE(NULL, strstr(got.damage, "cut short"));
		ASSERT_EQ(0, got.backwards);
		ASSERT_FALSE(got.final);
	}
}

TEST_F(file, a_flipped_bit_costs_one_chunk_and_is_reported)
{
	char *data = self->forge.data;

	for (size_t at = 0; at < self->forge.bytes; at++) {
		struct digest got;

		data[at] ^= 1 << at % 8;
		forge_write_bytes("flipped.kt", data, self->forge.bytes);
		data[at] ^= 1 << at % 8;
		got = at % 16 ? digest_file("flipped.kt") : digest_pipe("flipped.kt");
		if (at < sizeof(struct kt_file_head)) {
			ASSERT_GT(0, got.err);
			continue;
		}
		ASSERT_EQ(0, got.err);
		ASSERT_EQ(records_outside(&self->forge, at, at + 1), got.records);
		ASSERT_NE(NULL, strstr(got.damage, "is damaged at byte"));
		if (got.records == NR_RECORDS && at >= offset_of(&self->forge, 1))
			ASSERT_EQ(self->whole.timeline, got.timeline);
	}
}

TEST_F(file, lost_bytes_cost_only_the_chunks_that_held_them)
{
	const size_t lost = 45;
	size_t bytes = self->forge.bytes - lost;
	char *data = kt_alloc(bytes);

	for (size_t at = offset_of(&self->forge, 1); at < bytes - 64; at += 7) {
		struct digest got;

		memcpy(mempcpy(data, self->forge.data, at), self->forge.data + at + lost,
		       bytes - at);
		forge_write_bytes("short.kt", data, bytes);
		got = digest_file("short.kt");
		ASSERT_EQ(0, got.err);
		ASSERT_LE(records_outside(&self->forge, at, at + lost), got.records);
		ASSERT_STRNE("", got.damage);
	}
	free(data);
}

TEST_F(file, a_missing_chunk_is_noticed)
{
	size_t place = forge_find(&self->forge, KT_CHUNK_RECORDS);
	size_t from = offset_of(&self->forge, place), to = offset_of(&self->forge, place + 1);
	struct digest got;

	memmove(self->forge.data + from, self->forge.data + to, self->forge.bytes - to);
	forge_write_bytes("gap.kt", self->forge.data, self->forge.bytes - (to - from));
	got = digest_file("gap.kt");
	EXPECT_EQ(records_outside(&self->forge, from, to), got.records);
	EXPECT_NE(NULL, strstr(got.damage, "chunks missing"));
}

TEST_F(file, a_second_trace_after_the_end_is_not_mixed_in)
{
	size_t bytes = self->forge.bytes;
	char *twice = kt_alloc(2 * bytes);
	struct digest got;

	memcpy(mempcpy(twice, self->forge.data, bytes), self->forge.data, bytes);
	forge_write_bytes("twice.kt", twice, 2 * bytes);
	got = digest_file("twice.kt");
	EXPECT_EQ(self->whole.timeline, got.timeline);
	EXPECT_NE(NULL, strstr(got.damage, "after its end"));
	free(twice);
}

TEST_F(file, damaged_final_totals_are_not_called_final)
{
	self->forge.data[offset_of(&self->forge, self->forge.chunks.n - 1) - 1] ^= 1;
	forge_write_bytes("totals.kt", self->forge.data, self->forge.bytes);
	EXPECT_FALSE(digest_file("totals.kt").final);
	EXPECT_FALSE(digest_pipe("totals.kt").final);
}

TEST_F(file, a_copy_of_a_cut_file_does_not_pass_for_whole)
{
	struct digest cut, copy;
	struct kt_source *source;

	forge_write_bytes("cut.kt", self->forge.data, self->forge.bytes * 2 / 3);
	cut = digest_file("cut.kt");
	ASSERT_EQ(0, kt_file_open("cut.kt", &source));
	ASSERT_EQ(0, kt_file_save(source, "copy.kt"));
	kt_source_close(source);
	copy = digest_file("copy.kt");
	EXPECT_LT(0, copy.records);
	EXPECT_EQ(cut.timeline, copy.timeline);
	EXPECT_FALSE(copy.final);
	EXPECT_NE(NULL, strstr(copy.damage, cut.damage));
}

static const char *refusal(const void *data, size_t bytes)
{
	forge_write_bytes("x.kt", data, bytes);
	return digest_file("x.kt").err < 0 ? kt_error() : "accepted";
}

TEST(other_files_get_one_clear_line)
{
	const struct kt_file_head newer = { KT_FILE_MAGIC, 2, ~2 };

	EXPECT_STREQ("x.kt is empty", refusal("", 0));
	EXPECT_STREQ("x.kt is not a ktracer trace file", refusal("hi\n", 3));
	EXPECT_STREQ("x.kt is not a ktracer trace file", refusal("\177ELF and so on, and on", 20));
	EXPECT_STREQ("x.kt has format version 2 and needs a newer ktracer; this reads 1",
		     refusal(&newer, sizeof(newer)));
	EXPECT_EQ(-EISDIR, digest_file(".").err);
	EXPECT_EQ(-ENOENT, digest_file("absent.kt").err);
	EXPECT_STREQ("cannot open absent.kt: No such file or directory", kt_error());
}

TEST_HARNESS_MAIN
