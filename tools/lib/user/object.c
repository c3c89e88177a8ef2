// SPDX-License-Identifier: GPL-2.0-only
#include "lib/user/object.h"

#include <fcntl.h>
#include <stdint.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/map.h"
#include "lib/user/debug_file.h"
#include "lib/user/stubs.h"

struct kt_object {
	char *path;
	u64 inode, modified_ns;
	bool read;
	u32 tried_pid;			/* the last that could not lead to the file */

	void *image;			/* of the vDSO */
	Elf *elf, *debug_elf;
	Dwarf *dwarf;
	Dwarf_CFI *eh_frame, *debug_frame;
	KT_VEC(GElf_Phdr) segments;	/* the executable ones */
	struct kt_functions functions;
	u32 number;			/* of the symbol for what no function covers */

	struct kt_map site_ids;
	KT_VEC(struct kt_user_site *) sites;
};

struct kt_object *kt_object_new(const char *path, u64 inode, u64 modified_ns)
{
	struct kt_object *object = kt_zalloc(1, sizeof(*object));

	object->path = kt_strdup(path);
	object->inode = inode;
	object->modified_ns = modified_ns;
	return object;
}

void kt_object_free(struct kt_object *object)
{
	kt_vec_each(site, &object->sites) {
		free((*site)->rule);
		free(*site);
	}
	free(object->sites.at);
	kt_map_free(&object->site_ids);
	kt_functions_free(&object->functions);
	free(object->segments.at);
	if (object->eh_frame)
		dwarf_cfi_end(object->eh_frame);
	dwarf_end(object->dwarf);
	elf_end(object->debug_elf);
	elf_end(object->elf);
	free(object->image);
	free(object->path);
	free(object);
}

u64 kt_object_modified_ns(const char *path, u64 inode)
{
	struct stat st;

	if (stat(path, &st) || !S_ISREG(st.st_mode) || st.st_ino != inode)
		return 0;
	return (st.st_mtim.tv_sec * NSEC_PER_SEC + st.st_mtim.tv_nsec) ?: 1;
}

/* The process may have gone, or see other files than we do; the file may have been deleted. */
static int open_file(const struct kt_mapping *mapping, u32 pid)
{
	const struct kt_object *object = mapping->object;
	char *paths[] = {
		kt_strdup(object->path),
		kt_format("/proc/%u/map_files/%llx-%llx", pid, mapping->start, mapping->end),
		kt_format("/proc/%u/root%s", pid, object->path),
	};
	int fd = -1;

	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		u64 modified_ns = fd < 0 ? kt_object_modified_ns(paths[i], object->inode) : 0;

		if (modified_ns && (!object->modified_ns || modified_ns == object->modified_ns))
			fd = open(paths[i], O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
		free(paths[i]);
	}
	return fd;
}

/* Every 64-bit process has the same one as we have. */
static Elf *open_vdso(struct kt_object *object)
{
	const Elf64_Ehdr *head = (const void *)getauxval(AT_SYSINFO_EHDR);
	size_t bytes;

	if (!head)
		return NULL;
	bytes = head->e_shoff + (size_t)head->e_shnum * head->e_shentsize;
	object->image = memcpy(kt_alloc(bytes), head, bytes);
	return elf_memory(object->image, bytes);
}

static void read_segments(struct kt_object *object)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(object->elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && segment.p_flags & PF_X)
			*kt_vec_push(&object->segments) = segment;
}

/* Opening the DWARF reads all of it, so that is only for files that keep frames there. */
static void read_frames(struct kt_object *object)
{
	object->eh_frame = dwarf_getcfi_elf(object->elf);
	if (kt_elf_section(object->elf, ".debug_frame"))
		object->dwarf = dwarf_begin_elf(object->elf, DWARF_C_READ, NULL);
	else if (kt_elf_section(object->debug_elf, ".debug_frame"))
		object->dwarf = dwarf_begin_elf(object->debug_elf, DWARF_C_READ, NULL);
	object->debug_frame = object->dwarf ? dwarf_getcfi(object->dwarf) : NULL;
}

static void let_go(Elf *elf, int fd)
{
	elf_cntl(elf, ELF_C_FDDONE);
	close(fd);
}

/* Read, not mapped, so that a file that shrinks later cannot fault. */
static void read_object(const struct kt_mapping *mapping, u32 pid)
{
	struct kt_object *object = mapping->object;
	bool vdso = !strcmp(object->path, KT_VDSO_PATH);
	int debug_fd, fd = vdso ? -1 : open_file(mapping, pid);

	if (!vdso && fd < 0) {
		object->tried_pid = pid;
		return;
	}
	object->read = true;
	elf_version(EV_CURRENT);
	object->elf = vdso ? open_vdso(object) : elf_begin(fd, ELF_C_READ, NULL);
	if (elf_kind(object->elf) == ELF_K_ELF) {
		read_segments(object);
		object->debug_elf = kt_debug_file_open(object->elf, object->path, pid, &debug_fd);
		if (!kt_functions_read(&object->functions, object->elf, SHT_SYMTAB) &&
		    !kt_functions_read(&object->functions, object->debug_elf, SHT_SYMTAB) &&
		    !kt_functions_read_embedded(&object->functions, object->elf, fd))
			kt_functions_read(&object->functions, object->elf, SHT_DYNSYM);
		kt_functions_add_stubs(&object->functions, object->elf);
		read_frames(object);
		if (object->debug_elf)
			let_go(object->debug_elf, debug_fd);
	}
	if (!vdso)
		let_go(object->elf, fd);
}

static u64 name_word(struct kt_object *object, struct kt_function *function, u64 address,
		     struct kt_used_symbols *used)
{
	u32 *number = function ? &function->number : &object->number;
	u64 offset = address - (function ? function->address : 0);
	const char *name = function ? function->name : "";

	if (offset > UINT32_MAX)
		return 0;
	if (!*number) {
		/* Without its version, as in memcpy@@GLIBC_2.14. */
		int length = (int)strcspn(name, function && function->stub ? "" : "@");

		*number = ++used->count;
		*kt_vec_push(&used->fresh) = (struct kt_user_symbol){
			kt_strdup(object->path), kt_format("%.*s", length, name),
		};
	}
	return (u64)*number << 32 | offset;
}

static void fill_site(struct kt_object *object, struct kt_user_site *site, u64 offset, bool called,
		      struct kt_used_symbols *used)
{
	kt_vec_each(segment, &object->segments) {
		u64 address = offset - segment->p_offset + segment->p_vaddr;
		u64 inside = address - called;
		struct kt_function *function;

		if (inside - segment->p_vaddr >= segment->p_filesz)
			continue;
		function = kt_functions_find(&object->functions, inside);
		site->rule = kt_rule_new(object->eh_frame, inside) ?:
			     kt_rule_new(object->debug_frame, inside);
		if (!site->rule && function && function->stub)
			site->rule = kt_rule_new_frameless();
		site->name = name_word(object, function, address, used);
		return;
	}
	site->name = name_word(object, NULL, offset, used);
}

const struct kt_user_site *kt_object_site(const struct kt_mapping *mapping, u32 pid, u64 address,
					  bool called, struct kt_used_symbols *used)
{
	struct kt_object *object = mapping->object;
	u64 offset = address - mapping->start + mapping->offset;
	u32 id;

	/* A container's file is out of reach once its process has gone, until the next has it. */
	if (!object->read && object->tried_pid != pid)
		read_object(mapping, pid);
	id = kt_map_add(&object->site_ids, offset, object->read << 1 | called);
	if (id == object->sites.n) {
		*kt_vec_push(&object->sites) = kt_zalloc(1, sizeof(struct kt_user_site));
		fill_site(object, object->sites.at[id], offset, called, used);
	}
	return object->sites.at[id];
}
