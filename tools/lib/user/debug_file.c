// SPDX-License-Identifier: GPL-2.0-only
#include "lib/user/debug_file.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#define SYSTEM_FOLDER	"/usr/lib/debug"
#define MAX_ID_BYTES	64

/* What the stripped file says about its debug file, and the debug file once it is found. */
struct search {
	const u8 *id;
	ssize_t id_bytes;
	const char *link;
	GElf_Word crc;
	char *folder;		/* The stripped file is in this folder. */
	Elf *found;
	int fd;
};

static u32 file_crc(int fd)
{
	uLong crc = crc32(0, NULL, 0);
	u8 buffer[16384];
	ssize_t got;

	for (off_t at = 0; (got = pread(fd, buffer, sizeof(buffer), at)) > 0; at += got)
		crc = crc32(crc, buffer, got);
	return crc;
}

/* A file of another build would give wrong names. A link may also name the stripped file. */
static bool is_wanted(const struct search *search, Elf *elf, int fd)
{
	GElf_Word crc;
	const void *id;

	if (elf_kind(elf) != ELF_K_ELF)
		return false;
	if (search->id_bytes <= 0)
		return file_crc(fd) == search->crc;
	return dwelf_elf_gnu_build_id(elf, &id) == search->id_bytes &&
	       !memcmp(id, search->id, search->id_bytes) &&
	       !(dwelf_elf_gnu_debuglink(elf, &crc) && crc == search->crc);
}

/* Frees @path. The profiled user may have put anything there, so only a plain file is opened. */
static void try_path(struct search *search, char *path)
{
	struct stat st;
	int fd = -1;

	if (!search->found && !stat(path, &st) && S_ISREG(st.st_mode))
		fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	free(path);
	if (fd < 0)
		return;
	search->found = elf_begin(fd, ELF_C_READ, NULL);
	search->fd = fd;
	if (is_wanted(search, search->found, fd))
		return;
	elf_end(search->found);
	search->found = NULL;
	close(fd);
}

/* Looks in a tree that is laid out as /usr/lib/debug is. */
static void try_tree(struct search *search, const char *root, const char *tree)
{
	char hex[2 * MAX_ID_BYTES + 1];

	if (search->id_bytes > 0 && search->id_bytes <= MAX_ID_BYTES) {
		for (ssize_t i = 0; i < search->id_bytes; i++)
			sprintf(hex + 2 * i, "%02x", search->id[i]);
		try_path(search,
			 kt_format("%s%s/.build-id/%.2s/%s.debug", root, tree, hex, hex + 2));
	}
	if (search->link)
		try_path(search, kt_format("%s%s%s/%s", root, tree, search->folder, search->link));
}

static void try_root(struct search *search, const char *root)
{
	try_tree(search, root, SYSTEM_FOLDER);
	if (!search->link)
		return;
	try_path(search, kt_format("%s%s/%s", root, search->folder, search->link));
	try_path(search, kt_format("%s%s/.debug/%s", root, search->folder, search->link));
}

Elf *kt_debug_file_open(Elf *elf, const char *path, u32 pid, int *fd)
{
	const char *own_tree = getenv("KTRACER_DEBUG_DIR"), *slash = strrchr(path, '/');
	char *process_root = kt_format("/proc/%u/root", pid);
	struct search search = {};

	search.id_bytes = dwelf_elf_gnu_build_id(elf, (const void **)&search.id);
	search.link = dwelf_elf_gnu_debuglink(elf, &search.crc);
	if (search.link && strchr(search.link, '/'))
		search.link = NULL;
	search.folder = kt_format("%.*s", slash ? (int)(slash - path) : 0, path);

	if (own_tree)
		try_tree(&search, "", own_tree);
	try_root(&search, "");
	try_root(&search, process_root);
	free(search.folder);
	free(process_root);
	*fd = search.fd;
	return search.found;
}
