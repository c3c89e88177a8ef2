// SPDX-License-Identifier: GPL-2.0-only
#include "lib/out/spill.h"

#include <fcntl.h>
#include <unistd.h>
#include <zstd.h>

#define PILE_BYTES	(1 << 20)
#define TOTAL_BYTES	(8 << 20)
#define ZSTD_LEVEL	1

struct chunk {
	off_t offset;
	u32 packed_bytes, bytes;
};

struct pile {
	KT_VEC(struct chunk) chunks;
	struct kt_out tail;
};

struct kt_spill {
	int fd;			/* -1 until it is needed */
	off_t file_bytes;
	size_t tail_bytes;
	ZSTD_CCtx *zstd;
	KT_VEC(char) packed;
	size_t nr_piles;
	struct pile piles[];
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

struct kt_spill *kt_spill_new(size_t nr_piles)
{
	struct kt_spill *spill = kt_zalloc(1, sizeof(*spill) + nr_piles * sizeof(spill->piles[0]));

	spill->fd = -1;
	spill->nr_piles = nr_piles;
	return spill;
}

void kt_spill_free(struct kt_spill *spill)
{
	for (size_t i = 0; i < spill->nr_piles; i++) {
		free(spill->piles[i].chunks.at);
		kt_out_close(&spill->piles[i].tail);
	}
	if (spill->fd >= 0)
		close(spill->fd);
	ZSTD_freeCCtx(spill->zstd);
	free(spill->packed.at);
	free(spill);
}

static int write_tail(struct kt_spill *spill, struct pile *pile)
{
	size_t bytes = kt_out_length(&pile->tail), packed;
	int err;

	if (!bytes)
		return 0;
	if (spill->fd < 0) {
		spill->fd = kt_temp_file();
		if (spill->fd < 0)
			return spill->fd;
		spill->zstd = ZSTD_createCCtx();
	}
	if (!spill->zstd)
		return kt_fail(ENOMEM, "out of memory");
	kt_vec_reserve(&spill->packed, ZSTD_compressBound(bytes));
	packed = ZSTD_compressCCtx(spill->zstd, spill->packed.at, spill->packed.cap,
				   pile->tail.buf, bytes, ZSTD_LEVEL);
	if (ZSTD_isError(packed))
		return kt_fail(EIO, "cannot compress: %s", ZSTD_getErrorName(packed));
	err = kt_write_all(spill->fd, "a temporary file", spill->packed.at, packed);
	if (err)
		return kt_fail(-err, "%s (in %s; TMPDIR can name another place)", kt_error(),
			       kt_temp_dir());
	*kt_vec_push(&pile->chunks) = (struct chunk){ spill->file_bytes, packed, bytes };
	spill->file_bytes += packed;
	spill->tail_bytes -= bytes;
	return kt_out_close(&pile->tail);
}

int kt_spill_add(struct kt_spill *spill, size_t index, const void *data, size_t bytes)
{
	struct pile *pile = &spill->piles[index];
	int err = 0;

	kt_out_bytes(&pile->tail, data, bytes);
	spill->tail_bytes += bytes;
	if (kt_out_length(&pile->tail) >= PILE_BYTES)
		return write_tail(spill, pile);
	if (spill->tail_bytes >= TOTAL_BYTES)
		for (size_t i = 0; i < spill->nr_piles && !err; i++)
			err = write_tail(spill, &spill->piles[i]);
	return err;
}

int kt_spill_replay(struct kt_spill *spill, size_t index, struct kt_out *out)
{
	struct pile *pile = &spill->piles[index];

	kt_vec_each(chunk, &pile->chunks) {
		char *packed = spill->packed.at, *text = kt_out_reserve(out, chunk->bytes);
		ssize_t size = chunk->packed_bytes;

		if (out->error)
			return kt_out_flush(out);
		errno = 0;
		if (pread(spill->fd, packed, size, chunk->offset) != size ||
		    ZSTD_decompress(text, chunk->bytes, packed, size) != chunk->bytes)
			return kt_fail(errno ?: EIO, "cannot read back a temporary file in %s: %s",
				       kt_temp_dir(), strerror(errno ?: EIO));
		out->pos += chunk->bytes;
	}
	if (kt_out_length(&pile->tail))
		kt_out_bytes(out, pile->tail.buf, kt_out_length(&pile->tail));
	return 0;
}
