/* SPDX-License-Identifier: GPL-2.0-only */
/* BPF programs and trampolines. They come and go singly, so each is an image of one symbol. */
#ifndef KT_SYM_BPF_H
#define KT_SYM_BPF_H

#include "lib/sym/symtab.h"

#define KT_BPF_NAME	"bpf"

struct kt_bpf_code {
	u64 address;
	u32 bytes;
	const char *name;
};

static inline bool kt_image_is_bpf(const struct kt_image *image)
{
	return !strcmp(image->name, KT_BPF_NAME);
}

/* Adds code that kallsyms lists, which tells neither when it came nor its exact size. */
void kt_bpf_add_listed(struct kt_symtab *symtab, const struct kt_bpf_code *code);
/* Asks the running kernel for the sizes of the listed programs. */
void kt_bpf_read_sizes(struct kt_symtab *symtab);

/* These must come in the order of time. They overrule kallsyms, whenever that was read. */
void kt_bpf_note_load(struct kt_symtab *symtab, const struct kt_bpf_code *code, u64 time);
void kt_bpf_note_unload(struct kt_symtab *symtab, const struct kt_bpf_code *code, u64 time);

#endif
