// SPDX-License-Identifier: GPL-2.0-only
#include "lib/user/spaces.h"

#include <dirent.h>
#include <signal.h>
#include <stdio.h>

#define DELETED		" (deleted)"

static struct kt_space **bucket_of(struct kt_spaces *spaces, u32 pid)
{
	return &spaces->buckets[pid % ARRAY_SIZE(spaces->buckets)];
}

static void unlink_space(struct kt_space **link)
{
	struct kt_space *space = *link;

	*link = space->next;
	kt_jit_map_free(space->jit_map);
	free(space->mappings.at);
	free(space);
}

void kt_spaces_free(struct kt_spaces *spaces)
{
	for (size_t i = 0; i < ARRAY_SIZE(spaces->buckets); i++)
		while (spaces->buckets[i])
			unlink_space(&spaces->buckets[i]);
	kt_vec_each(object, &spaces->objects)
		kt_object_free(*object);
	free(spaces->objects.at);
	kt_dict_free(&spaces->object_ids);
}

struct kt_space *kt_spaces_find(struct kt_spaces *spaces, u32 pid, u64 ns)
{
	struct kt_space *space = *bucket_of(spaces, pid);

	while (space && (space->pid != pid || space->since_ns > ns))
		space = space->next;
	return space;
}

const struct kt_mapping *kt_space_mapping(const struct kt_space *space, u64 address, u64 ns)
{
	for (size_t i = space->mappings.n; i--;) {
		const struct kt_mapping *mapping = &space->mappings.at[i];

		if (address >= mapping->start && address < mapping->end && mapping->since_ns <= ns)
			return mapping;
	}
	return NULL;
}

u64 kt_space_jit_name(struct kt_space *space, u64 address, bool called, u64 ns,
		      struct kt_used_symbols *used)
{
	if (!space->jit_map)
		space->jit_map = kt_jit_map_new(space->pid, space->since_ns);
	return kt_jit_map_name(space->jit_map, address, called, ns, used);
}

void kt_spaces_begin(struct kt_spaces *spaces, u32 pid, u32 parent, u64 ns)
{
	struct kt_space *space = kt_zalloc(1, sizeof(*space)), **bucket = bucket_of(spaces, pid);
	struct kt_space *from = parent ? kt_spaces_find(spaces, parent, ns) : NULL;
	struct kt_space *old = kt_spaces_find(spaces, pid, ns);

	if (old) {
		old->ended_ns = ns;
		old->replaced = true;
	}
	*space = (struct kt_space){
		.next = *bucket, .pid = pid, .since_ns = ns, .version = ++spaces->last_version,
	};
	for (size_t i = 0; from && i < from->mappings.n; i++)
		*kt_vec_push(&space->mappings) = from->mappings.at[i];
	*bucket = space;
}

void kt_spaces_end(struct kt_spaces *spaces, u32 pid, u64 ns)
{
	struct kt_space *space = kt_spaces_find(spaces, pid, ns);

	if (space)
		space->ended_ns = ns;
}

/* A program that is rebuilt may keep both its path and its inode. */
static struct kt_object *object_for(struct kt_spaces *spaces, const char *path, u64 inode)
{
	size_t len = strlen(path), tail = strlen(DELETED);
	char *name, *key;
	u64 modified_ns;
	u32 id;

	if (strcmp(path, KT_VDSO_PATH) && (!inode || path[0] != '/'))
		return NULL;
	if (len > tail && !strcmp(path + len - tail, DELETED))
		len -= tail;
	name = kt_format("%.*s", (int)len, path);
	modified_ns = inode ? kt_object_modified_ns(name, inode) : 0;
	key = kt_format("%llx %llx %s", inode, modified_ns, name);
	id = kt_dict_add(&spaces->object_ids, key, strlen(key));
	if (id == spaces->objects.n)
		*kt_vec_push(&spaces->objects) = kt_object_new(name, inode, modified_ns);
	free(key);
	free(name);
	return spaces->objects.at[id];
}

/* Compilers at run time map and protect the same memory over and over. */
static bool changes_nothing(const struct kt_space *space, const struct kt_mapping *mapping)
{
	for (size_t i = space->mappings.n; i--;) {
		const struct kt_mapping *old = &space->mappings.at[i];

		if (old->start >= mapping->end || old->end <= mapping->start)
			continue;
		return old->object == mapping->object && old->start <= mapping->start &&
		       old->end >= mapping->end &&
		       (!old->object ||
			old->start - old->offset == mapping->start - mapping->offset);
	}
	return !mapping->object;
}

void kt_spaces_map(struct kt_spaces *spaces, u32 pid, struct kt_mapping mapping, const char *path,
		   u64 inode)
{
	struct kt_space *space = kt_spaces_find(spaces, pid, mapping.since_ns);

	if (!space) {
		kt_spaces_begin(spaces, pid, 0, mapping.since_ns);
		space = *bucket_of(spaces, pid);
	}
	mapping.object = object_for(spaces, path, inode);
	if (changes_nothing(space, &mapping))
		return;
	*kt_vec_push(&space->mappings) = mapping;
	space->changed_ns = KT_MAX(space->changed_ns, mapping.since_ns);
	space->version = ++spaces->last_version;
}

/* "start-end perms offset device inode path" */
static void scan_line(struct kt_spaces *spaces, u32 pid, char *line, u64 ns)
{
	struct kt_mapping mapping = { .since_ns = ns };
	char *at = strchr(line, ' ');
	u64 inode;

	if (!at || strnlen(at, 6) < 6 || at[3] != 'x')
		return;
	mapping.offset = strtoull(at + 6, &at, 16);
	at = *at ? strchr(at + 1, ' ') : NULL;
	if (!at)
		return;
	inode = strtoull(at, &at, 10);
	mapping.start = strtoull(line, &line, 16);
	mapping.end = strtoull(line + 1, NULL, 16);
	at[strcspn(at, "\n")] = '\0';
	kt_spaces_map(spaces, pid, mapping, at + strspn(at, " "), inode);
}

/* False if the thread shows no mappings. */
static bool scan_thread(struct kt_spaces *spaces, u32 pid, u32 tid, u64 ns)
{
	char path[48], *line = NULL;
	bool any = false;
	size_t room = 0;
	FILE *maps;

	snprintf(path, sizeof(path), "/proc/%u/task/%u/maps", pid, tid);
	maps = fopen(path, "re");
	if (!maps)
		return false;
	for (; getline(&line, &room, maps) > 0; any = true)
		scan_line(spaces, pid, line, ns);
	free(line);
	fclose(maps);
	return any;
}

/* The next entry that is a process or a thread; 0 at the end. */
static u32 next_id(DIR *dir)
{
	const struct dirent *entry;
	u64 id;

	while ((entry = readdir(dir)))
		if (kt_parse_u64(entry->d_name, &id))
			return id;
	return 0;
}

/* A first thread that has ended shows none, though the others run on. */
void kt_spaces_scan_process(struct kt_spaces *spaces, u32 pid, u64 ns)
{
	char path[32];
	DIR *threads;
	u32 tid;

	if (scan_thread(spaces, pid, pid, ns))
		return;
	snprintf(path, sizeof(path), "/proc/%u/task", pid);
	threads = opendir(path);
	if (!threads)
		return;
	do {
		tid = next_id(threads);
	} while (tid && (tid == pid || !scan_thread(spaces, pid, tid, ns)));
	closedir(threads);
}

void kt_spaces_scan(struct kt_spaces *spaces, u64 ns)
{
	DIR *proc = opendir("/proc");
	u32 pid;

	if (!proc)
		return;
	while ((pid = next_id(proc)))
		kt_spaces_scan_process(spaces, pid, ns);
	closedir(proc);
}

/* Its other threads may outlive the first, so a process that has gone gets one more round. */
static bool is_past(struct kt_space *space, u64 ns)
{
	if (!space->ended_ns || space->ended_ns >= ns)
		return false;
	if (space->replaced)
		return true;
	if (kill((pid_t)space->pid, 0) && errno == ESRCH) {
		space->ended_ns = kt_now_ns();
		space->replaced = true;
	}
	return false;
}

void kt_spaces_forget(struct kt_spaces *spaces, u64 ns)
{
	for (size_t i = 0; i < ARRAY_SIZE(spaces->buckets); i++) {
		struct kt_space **link = &spaces->buckets[i];

		while (*link) {
			if (is_past(*link, ns))
				unlink_space(link);
			else
				link = &(*link)->next;
		}
	}
}
