// SPDX-License-Identifier: GPL-2.0-only
#include "lib/sym/bpf.h"

#include <bpf/bpf.h>
#include <stdint.h>
#include <unistd.h>

#include "lib/sym/image.h"

/* The kernel's limit for one program. */
#define MAX_FUNCTIONS	256

static void add_image(struct kt_symtab *symtab, const struct kt_bpf_code *code, u64 load_time,
		      u64 unload_time)
{
	struct kt_image *image = kt_alloc(sizeof(*image));

	*image = (struct kt_image){
		.name = KT_BPF_NAME, .load_time = load_time, .live_time = KT_TIME_BOOT,
		.unload_time = unload_time, .symbols = kt_alloc(sizeof(*image->symbols)),
		.nr_symbols = 1, .strings = kt_strdup(code->name),
	};
	*image->symbols = (struct kt_symbol){
		.address = code->address, .bytes = code->bytes, .flags = KT_SYM_TEXT,
		.name = image->strings,
	};
	kt_symtab_add(symtab, image);
}

static bool is_loaded_at(const struct kt_image *image, u64 address)
{
	return !image->unload_time && image->nr_symbols && image->symbols->address == address &&
	       kt_image_is_bpf(image);
}

void kt_bpf_add_listed(struct kt_symtab *symtab, const struct kt_bpf_code *code)
{
	add_image(symtab, code, 0, 0);
}

static void set_size(struct kt_symtab *symtab, u64 address, u32 bytes)
{
	kt_vec_each(image, &symtab->images)
		if (is_loaded_at(*image, address))
			(*image)->symbols->bytes = bytes;
	symtab->version++;
}

static void read_program(struct kt_symtab *symtab, int fd)
{
	u64 addresses[MAX_FUNCTIONS] = {};
	u32 sizes[MAX_FUNCTIONS] = {};
	struct bpf_prog_info info = {
		.nr_jited_ksyms = MAX_FUNCTIONS, .jited_ksyms = (uintptr_t)addresses,
		.nr_jited_func_lens = MAX_FUNCTIONS, .jited_func_lens = (uintptr_t)sizes,
	};
	u32 info_bytes = sizeof(info);

	if (bpf_obj_get_info_by_fd(fd, &info, &info_bytes))
		return;
	for (u32 i = 0; i < MAX_FUNCTIONS && addresses[i] && sizes[i]; i++)
		set_size(symtab, addresses[i], sizes[i]);
}

void kt_bpf_read_sizes(struct kt_symtab *symtab)
{
	if (!kt_symtab_image(symtab, KT_BPF_NAME))
		return;
	for (u32 id = 0; !bpf_prog_get_next_id(id, &id);) {
		int fd = bpf_prog_get_fd_by_id(id);

		if (fd < 0)
			continue;
		read_program(symtab, fd);
		close(fd);
	}
}

/*
 * Ends the code at @address, and returns whether its load had been noted. What kallsyms showed
 * there is withdrawn for all times, as it may be this code or its successor.
 */
static bool vacate(struct kt_symtab *symtab, u64 address, u64 time)
{
	bool noted = false;

	kt_vec_each(slot, &symtab->images) {
		struct kt_image *image = *slot;

		if (!is_loaded_at(image, address))
			continue;
		noted |= !!image->load_time;
		kt_symtab_set_times(symtab, image, KT_TIME_BOOT,
				    image->load_time ? time : KT_TIME_BOOT);
	}
	return noted;
}

void kt_bpf_note_load(struct kt_symtab *symtab, const struct kt_bpf_code *code, u64 time)
{
	vacate(symtab, code->address, time);
	add_image(symtab, code, time, 0);
}

void kt_bpf_note_unload(struct kt_symtab *symtab, const struct kt_bpf_code *code, u64 time)
{
	if (!vacate(symtab, code->address, time))
		add_image(symtab, code, 0, time);
}
