// SPDX-License-Identifier: GPL-2.0-only
/*
 * The file has a line "START SIZE NAME" for each piece of code, and grows as the process runs.
 * A later line covers an earlier one. The profiled process wrote it, so it is not trusted.
 */
#include "lib/user/jit_map.h"

#include <ctype.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "lib/base/map.h"

#define PAGE_SHIFT	12
#define MAX_FILE_BYTES	(256 << 20)
#define MAX_CODE_BYTES	(64 << 20)
#define MAX_LINKS	(4 << 20)
#define MAX_NAME_BYTES	1024
#define CHUNK_BYTES	(64 << 10)

struct code {
	u64 start;
	u32 bytes;
	u32 name;	/* Its id in the map's names. */
};

/* Puts a piece of code on the list of one page. */
struct link {
	u32 code;
	u32 older;	/* The place of the next link plus 1, or 0 at the end of the list. */
};

struct kt_jit_map {
	u32 pid;
	u64 since_ns;
	u64 read_ns;		/* The file was last read, or looked for, at this time. */
	int fd;
	off_t offset;		/* The next line starts here. */
	bool in_long_line;	/* The start of the current line has been dropped. */

	KT_VEC(struct code) codes;
	KT_VEC(struct link) links;
	struct kt_map pages;
	KT_VEC(u32) newest;	/* For each of @pages, the place of its first link plus 1. */
	struct kt_dict names;
	KT_VEC(u32) numbers;	/* For each of @names, its number once a sample has used it. */
};

struct kt_jit_map *kt_jit_map_new(u32 pid, u64 since_ns)
{
	struct kt_jit_map *map = kt_zalloc(1, sizeof(*map));

	map->pid = pid;
	map->since_ns = since_ns;
	map->fd = -1;
	return map;
}

void kt_jit_map_free(struct kt_jit_map *map)
{
	if (!map)
		return;
	if (map->fd >= 0)
		close(map->fd);
	free(map->codes.at);
	free(map->links.at);
	kt_map_free(&map->pages);
	free(map->newest.at);
	kt_dict_free(&map->names);
	free(map->numbers.at);
	free(map);
}

/* Reads the process's id in its own PID namespace, and the user that owns its new files. */
static void read_identity(u32 pid, u32 *own_pid, uid_t *owner)
{
	char *path = kt_format("/proc/%u/status", pid), *line = NULL;
	FILE *status = fopen(path, "re");
	size_t room = 0;

	while (status && getline(&line, &room, status) > 0) {
		const char *last = strrchr(line, '\t');

		if (last && !strncmp(line, "NSpid:", 6))
			*own_pid = strtoul(last, NULL, 10);
		else if (last && !strncmp(line, "Uid:", 4))
			*owner = strtoul(last, NULL, 10);
	}
	if (status)
		fclose(status);
	free(line);
	free(path);
}

/* Whether the file is left over from an earlier process with the same id. */
static bool is_stale(const struct kt_jit_map *map, const struct stat *st)
{
	time_t age = (time_t)((kt_now_ns() - map->since_ns) / NSEC_PER_SEC);

	/* The margin covers the rounding of all three times. */
	return st->st_mtime + 2 < time(NULL) - age;
}

/* Once a process has gone, its file is taken from our /tmp, and only if it is ours or root's. */
static int open_map(const struct kt_jit_map *map)
{
	struct open_how how = {
		.flags = O_PATH | O_CLOEXEC | O_NOFOLLOW, .resolve = RESOLVE_IN_ROOT,
	};
	uid_t owner = geteuid();
	u32 own_pid = map->pid;
	int root, handle, fd = -1;
	struct stat st;
	char path[48];

	snprintf(path, sizeof(path), "/proc/%u/root", map->pid);
	root = open(path, O_PATH | O_CLOEXEC);
	if (root >= 0)
		read_identity(map->pid, &own_pid, &owner);
	else
		root = open("/", O_PATH | O_CLOEXEC);
	if (root < 0)
		return -1;
	snprintf(path, sizeof(path), "/tmp/perf-%u.map", own_pid);
	handle = syscall(SYS_openat2, root, path, &how, sizeof(how));
	close(root);
	if (handle < 0)
		return -1;

	snprintf(path, sizeof(path), "/proc/self/fd/%d", handle);
	if (!fstat(handle, &st) && S_ISREG(st.st_mode) && (st.st_uid == owner || !st.st_uid) &&
	    !is_stale(map, &st))
		fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	close(handle);
	return fd;
}

static void add_line(struct kt_jit_map *map, char *line)
{
	u64 start, bytes;

	start = strtoull(line, &line, 16);
	bytes = *line == ' ' ? strtoull(line, &line, 16) : 0;
	if (!bytes || bytes > MAX_CODE_BYTES || start + bytes < start || *line != ' ' ||
	    map->links.n > MAX_LINKS)
		return;
	line += strspn(line, " ");
	*kt_vec_push(&map->codes) = (struct code){
		start, bytes,
		kt_dict_add(&map->names, line, KT_MIN(strcspn(line, "\r"), MAX_NAME_BYTES)),
	};
	if (map->numbers.n < map->names.keys.n)
		kt_vec_push(&map->numbers);

	for (u64 page = start >> PAGE_SHIFT; page <= (start + bytes - 1) >> PAGE_SHIFT; page++) {
		u32 id = kt_map_add(&map->pages, page, 0);

		if (id == map->newest.n)
			kt_vec_push(&map->newest);
		*kt_vec_push(&map->links) = (struct link){ map->codes.n - 1, map->newest.at[id] };
		map->newest.at[id] = map->links.n;
	}
}

/* A last line that has no end yet is left for the next time. */
static void read_new_lines(struct kt_jit_map *map)
{
	char *chunk = kt_alloc(CHUNK_BYTES), *line, *end;
	ssize_t got = CHUNK_BYTES;

	while (got == CHUNK_BYTES && map->offset < MAX_FILE_BYTES) {
		got = pread(map->fd, chunk, CHUNK_BYTES, map->offset);
		if (got <= 0)
			break;
		for (line = chunk; (end = memchr(line, '\n', chunk + got - line)); line = end + 1) {
			*end = '\0';
			if (!map->in_long_line && isxdigit((u8)*line))
				add_line(map, line);
			map->in_long_line = false;
		}
		if (line == chunk && got == CHUNK_BYTES) {
			map->in_long_line = true;
			line += got;
		}
		map->offset += line - chunk;
	}
	free(chunk);
}

static const struct code *find_code(const struct kt_jit_map *map, u64 address)
{
	u32 id = kt_map_find(&map->pages, address >> PAGE_SHIFT, 0);

	for (u32 at = id == KT_MAP_NONE ? 0 : map->newest.at[id]; at;
	     at = map->links.at[at - 1].older) {
		const struct code *code = &map->codes.at[map->links.at[at - 1].code];

		if (address - code->start < code->bytes)
			return code;
	}
	return NULL;
}

u64 kt_jit_map_name(struct kt_jit_map *map, u64 address, bool called, u64 ns,
		    struct kt_used_symbols *used)
{
	const struct code *code;
	u32 *number;

	/* Samples arrive in batches, so this reads the file about once for each batch. */
	if (ns >= map->read_ns) {
		map->read_ns = kt_now_ns();
		if (map->fd < 0)
			map->fd = open_map(map);
		if (map->fd >= 0)
			read_new_lines(map);
	}
	code = find_code(map, address - called);
	if (!code)
		return 0;
	number = &map->numbers.at[code->name];
	if (!*number) {
		*number = ++used->count;
		*kt_vec_push(&used->fresh) = (struct kt_user_symbol){
			kt_strdup(KT_JIT_PATH), kt_strdup(map->names.keys.at[code->name].data),
		};
	}
	return (u64)*number << 32 | (address - code->start);
}
