// SPDX-License-Identifier: GPL-2.0-only
/*
 * Trace files, through every column and every view. Checksums and compression
 * would stop nearly all changes at the door, so an input that does not start as
 * a file does is a row of bare pieces, which are packed into one.
 */
#include <stdio.h>

#include "fuzz/fuzz.h"
#include "ktracedump/ktracedump.h"
#include "lib/abort.h"
#include "lib/file/file.h"
#include "lib/forge.h"
#include "lib/synth.h"

/* Followed by the plain bytes, and then those to compress. */
struct piece {
	u16 type, plain, expanded;
};

/* Frees @forge. */
static void seed_from(struct forge *forge)
{
	struct kt_unpacker unpacker = {};
	struct kt_out bare = {};

	fuzz_seed(forge->data, forge->bytes);
	kt_vec_each(each, &forge->chunks) {
		const struct kt_chunk *chunk = *each;
		struct piece piece = { chunk->head.type, chunk->head.plain, chunk->head.expanded };

		if (piece.expanded != chunk->head.expanded)
			continue;
		kt_out_bytes(&bare, &piece, sizeof(piece));
		kt_out_bytes(&bare, chunk->body, piece.plain);
		if (piece.expanded)
			kt_out_bytes(&bare, kt_chunk_unpack(&unpacker, chunk), piece.expanded);
	}
	fuzz_seed(bare.buf, kt_out_length(&bare));
	kt_out_close(&bare);
	kt_unpacker_free(&unpacker);
	forge_free(forge);
}

/* These have the kinds of metadata, and the coding of records, that a made-up trace lacks. */
static void seed_from_fixture(const char *name)
{
	char *path = kt_format("%s/selftests/fixtures/%s", getenv("KT_SRC"), name);
	struct forge forge;

	forge_open(&forge, path);
	seed_from(&forge);
	free(path);
}

void fuzz_write_seeds(void)
{
	struct synth *synth = synth_new(2);
	const u64 words[] = { SYNTH_TEXT, SYNTH_TEXT + 0x120, 0x401000 };
	struct forge forge;
	u64 time = 1000;

	for (int type = KT_EVENT_ENTRY; type <= KT_EVENT_UNLOCK; type++) {
		struct kt_event *rec = synth_call(synth, 0, time += 10, "read", "main");

		rec->flags = KT_EVENTF_PAIRED;
		rec->sp = 0xffffc90000004000 - type % 3 * 64;
		rec = synth_record(synth, type % 2, type, time + 5);
		rec->ip = synth_function(synth, "read");
		rec->ret.entry_time = time;
		synth_part(synth, type, 3, 7, words, sizeof(words));
		synth_part(synth, type + 4, 3, 7, words, sizeof(words));
	}
	synth_record(synth, 0, KT_EVENT_WAIT, time + 6)->wait.address = words[1];
	synth_part(synth, KT_PART_KERNEL_STACK, 3, 0, words, sizeof(words));
	synth_record(synth, 0, KT_EVENT_WAITED, time + 7)->wait.address = words[1];
	synth_lose(synth, 1, 3);
	synth_mark(synth, 1, time + 10, "start");
	forge_init(&forge, synth_source(synth));
	seed_from(&forge);
	seed_from_fixture("version1-run.kt");
	seed_from_fixture("version1-streamed.kt");
}

static const char *pack(const u8 *data, size_t bytes)
{
	static struct kt_file_head head = { KT_FILE_MAGIC, KT_FILE_VERSION, ~KT_FILE_VERSION };
	static struct kt_packer packer;
	struct forge forge = { .data = (char *)&head };
	struct piece piece;

	while (bytes >= sizeof(piece)) {
		struct kt_chunk_parts parts = {};
		struct kt_chunk *chunk;
		struct iovec frame;

		memcpy(&piece, data, sizeof(piece));
		bytes -= sizeof(piece);
		parts.plain = (struct iovec){ (u8 *)data + sizeof(piece), KT_MIN(piece.plain, bytes) };
		bytes -= parts.plain.iov_len;
		frame.iov_base = parts.plain.iov_base + parts.plain.iov_len;
		frame.iov_len = KT_MIN(piece.expanded, bytes);
		bytes -= frame.iov_len;
		data = frame.iov_base + frame.iov_len;

		/* forge_write() fills in the end chunk, and needs room to. */
		if (piece.type == KT_CHUNK_END && parts.plain.iov_len < sizeof(struct kt_file_end))
			continue;
		parts.type = piece.type;
		parts.frames = &frame;
		parts.nr_frames = !!frame.iov_len;
		if (kt_chunk_pack(&packer, &parts, &chunk))
			test_abort("%s", kt_error());
		*kt_vec_push(&forge.chunks) =
			(void *)fuzz_text((u8 *)chunk, forge_chunk_bytes(chunk));
	}
	forge_write(&forge, "packed.kt");
	forge.data = NULL;
	forge_free(&forge);
	return "packed.kt";
}

static void run_view(const struct kt_view *view, const char *path, u32 dice)
{
	struct kt_report report = {};
	struct kt_source *source;
	struct kt_out out = {};
	char formats[128], *format[8], *rest = formats;
	u32 count = 0;

	snprintf(formats, sizeof(formats), "%s", view->formats);
	while (count < ARRAY_SIZE(format) && rest)
		format[count++] = strsep(&rest, " ");
	report.format = format[dice % count];
	report.out = &out;
	kt_table_parse_format(report.format, &report.table_format);

	if (kt_file_open(path, &source) ||
	    kt_rows_open(source, &(struct kt_query){}, &report.rows))
		return;
	view->run(&report);
	kt_rows_close(report.rows);
	kt_out_close(&out);
}

/* Gives each view what it cannot do without, by the name of the option's argument. */
static size_t set_up_views(void)
{
	size_t count = 0;

	for_each_view(view) {
		count++;
		for_each_option(option, view->options) {
			if (!(option->flags & KT_OPT_SELECTS))
				continue;
			if (!option->arg || option->flags & KT_OPT_OPTIONAL_ARG)
				kt_option_apply(option, NULL);
			else if (!strcmp(option->arg, "FUNC"))
				kt_option_apply(option, "read");
			else if (kt_option_apply(option, "stack") || !strcmp(option->arg, "BASE"))
				kt_option_apply(option, "packed.kt");
		}
	}
	return count;
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t bytes)
{
	bool whole = bytes && *data == (u8)*KT_FILE_MAGIC;
	const char *path = whole ? fuzz_file(data, bytes) : pack(data, bytes);
	u32 dice = kt_hash_bytes(data, bytes);
	struct kt_source *source;
	static size_t nr_views;

	nr_views = nr_views ?: set_up_views();
	if (kt_file_open(path, &source))
		return 0;
	fuzz_read_columns(source, &(struct kt_query){});
	run_view(kt_views[dice % nr_views], path, dice / nr_views);
	return 0;
}
