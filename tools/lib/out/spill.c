// SPDX-License-Identifier: GPL-2.0-only
#include "lib/out/spill.h"

#include <fcntl.h>
#include <unistd.h>
#include <zstd.h>

#define CHUNK_BYTES	(60 << 10)
#define ALL_TAILS_BYTES	(12 << 20)
#define ZSTD_LEVEL	1

/* Precedes each chunk in the file. The list is kept there, as it grows with the output. */
struct chunk {
	off_t next;		/* of the same pile; filled in when that is written */
	u32 packed_bytes, bytes;
};

struct kt_spill {
	int fd;			/* -1 until it is needed */
	off_t file_bytes;
	LIST_HEAD(, kt_pile) with_tails;
	size_t tail_bytes;	/* of their buffers, spare room included */
	ZSTD_CCtx *packer;
	ZSTD_DCtx *unpacker;
	KT_VEC(char) packed;
};

const char *kt_temp_dir(void)
{
	const char *dir = getenv("TMPDIR");

	if (dir && *dir)
		return dir;
	return access("/var/tmp", W_OK) ? "/tmp" : "/var/tmp";
}

int kt_temp_file(void)
{
	char *path = kt_format("%s/ktracer.XXXXXX", kt_temp_dir());
	int fd = mkostemp(path, O_CLOEXEC);

	if (fd < 0)
		fd = kt_fail_errno("cannot make a temporary file in %s", kt_temp_dir());
	else
		unlink(path);
	free(path);
	return fd;
}

struct kt_spill *kt_spill_new(void)
{
	struct kt_spill *spill = kt_zalloc(1, sizeof(*spill));

	spill->fd = -1;
	return spill;
}

static void free_tail(struct kt_spill *spill, struct kt_pile *pile)
{
	if (!pile->tail.buf)
		return;
	LIST_REMOVE(pile, link);
	spill->tail_bytes -= pile->tail.end - pile->tail.buf;
	kt_out_close(&pile->tail);
}

void kt_spill_discard(struct kt_spill *spill, struct kt_pile *pile)
{
	free_tail(spill, pile);
	pile->nr_chunks = 0;
}

void kt_spill_free(struct kt_spill *spill)
{
	while (!LIST_EMPTY(&spill->with_tails))
		free_tail(spill, LIST_FIRST(&spill->with_tails));
	if (spill->fd >= 0)
		close(spill->fd);
	ZSTD_freeCCtx(spill->packer);
	ZSTD_freeDCtx(spill->unpacker);
	free(spill->packed.at);
	free(spill);
}

static int open_file(struct kt_spill *spill)
{
	spill->fd = kt_temp_file();
	if (spill->fd < 0)
		return spill->fd;
	spill->packer = ZSTD_createCCtx();
	spill->unpacker = ZSTD_createDCtx();
	return spill->packer && spill->unpacker ? 0 : kt_fail(ENOMEM, "out of memory");
}

static int write_tail(struct kt_spill *spill, struct kt_pile *pile)
{
	struct chunk chunk = { .bytes = kt_out_length(&pile->tail) };
	int err = spill->fd < 0 ? open_file(spill) : 0;
	size_t packed;

	if (err)
		return err;
	kt_vec_reserve(&spill->packed, sizeof(chunk) + ZSTD_compressBound(chunk.bytes));
	packed = ZSTD_compressCCtx(spill->packer, spill->packed.at + sizeof(chunk),
				   spill->packed.cap - sizeof(chunk), pile->tail.buf, chunk.bytes,
				   ZSTD_LEVEL);
	if (ZSTD_isError(packed))
		return kt_fail(EIO, "cannot compress: %s", ZSTD_getErrorName(packed));
	chunk.packed_bytes = packed;
	memcpy(spill->packed.at, &chunk, sizeof(chunk));
	err = kt_write_all(spill->fd, "a temporary file", spill->packed.at, sizeof(chunk) + packed);
	if (!err && pile->nr_chunks &&
	    pwrite(spill->fd, &spill->file_bytes, sizeof(off_t), pile->last) != sizeof(off_t))
		err = kt_fail_errno("cannot write a temporary file");
	if (err)
		return kt_fail(-err, "%s (in %s; TMPDIR can name another place)", kt_error(),
			       kt_temp_dir());
	if (!pile->nr_chunks++)
		pile->first = spill->file_bytes;
	pile->last = spill->file_bytes;
	spill->file_bytes += sizeof(chunk) + packed;
	free_tail(spill, pile);
	return 0;
}

int kt_spill_add(struct kt_spill *spill, struct kt_pile *pile, const void *data, size_t bytes)
{
	int err = 0;

	if (!pile->tail.buf && bytes)
		LIST_INSERT_HEAD(&spill->with_tails, pile, link);
	spill->tail_bytes -= pile->tail.end - pile->tail.buf;
	kt_out_bytes(&pile->tail, data, bytes);
	spill->tail_bytes += pile->tail.end - pile->tail.buf;
	if (kt_out_length(&pile->tail) >= CHUNK_BYTES)
		return write_tail(spill, pile);
	if (spill->tail_bytes >= ALL_TAILS_BYTES)
		while (!err && !LIST_EMPTY(&spill->with_tails))
			err = write_tail(spill, LIST_FIRST(&spill->with_tails));
	return err;
}

static bool read_chunk(struct kt_spill *spill, struct kt_pile *pile, struct kt_out *out)
{
	struct chunk chunk;
	ssize_t packed;

	if (pread(spill->fd, &chunk, sizeof(chunk), pile->first) != sizeof(chunk))
		return false;
	packed = chunk.packed_bytes;
	if (pread(spill->fd, spill->packed.at, packed, pile->first + sizeof(chunk)) != packed ||
	    ZSTD_decompressDCtx(spill->unpacker, kt_out_reserve(out, chunk.bytes), chunk.bytes,
				spill->packed.at, packed) != chunk.bytes)
		return false;
	out->pos += chunk.bytes;
	pile->first = chunk.next;
	pile->nr_chunks--;
	return true;
}

int kt_spill_take(struct kt_spill *spill, struct kt_pile *pile, struct kt_out *out)
{
	if (pile->nr_chunks) {
		/* A short read sets no errno. */
		errno = EIO;
		if (!read_chunk(spill, pile, out))
			return kt_fail_errno("cannot read back a temporary file in %s",
					     kt_temp_dir());
		return 1;
	}
	if (!pile->tail.buf)
		return 0;
	kt_out_bytes(out, pile->tail.buf, kt_out_length(&pile->tail));
	free_tail(spill, pile);
	return 1;
}

int kt_spill_take_all(struct kt_spill *spill, struct kt_pile *pile, struct kt_out *out)
{
	int got;

	do
		got = out->error ? kt_out_flush(out) : kt_spill_take(spill, pile, out);
	while (got > 0);
	return got;
}
