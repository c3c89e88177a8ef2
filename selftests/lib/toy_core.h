/* SPDX-License-Identifier: GPL-2.0-only */
/* A made-up crash dump, as small as one can be, for tests and fuzzers to spoil. */
#ifndef KT_SELFTESTS_TOY_CORE_H
#define KT_SELFTESTS_TOY_CORE_H

#include <elf.h>
#include <ktracer_crash.h>

#include "lib/base/util.h"

#define TOY_CORE_RECORDS	5
#define TOY_CORE_FUNCTION	"crashed"

/* All of the machine's memory that is not zeroes. Its one CPU's ring runs on past the end. */
struct toy_memory {
	struct kt_crash_descriptor descriptor;
	struct kt_crash_state state;
	struct kt_info info;
	struct kt_status status;
	struct kt_config config;
	struct kt_crash_cpu cpu;
	struct kt_point point;
	u64 hits;
	u64 history_head, history_link;
	struct kt_history_clock clock;
	struct kt_clock_pair pairs[2];
	struct {
		Elf64_Nhdr head;
		char name[12];
		char text[512];
	} note;
	u64 relative_base;
	u32 nr_symbols;
	s32 offsets[2];
	u8 names[8];
	char tokens[16];
	u16 token_index[256];
	u64 page_table[1];
	struct kt_ring_head ring;
	struct kt_block block;
	struct kt_record records[TOY_CORE_RECORDS];
};

struct toy_core {
	Elf64_Ehdr header;
	Elf64_Phdr segment;
	struct toy_memory memory;
};

void toy_core_init(struct toy_core *core);
/* After a change to the descriptor. */
void toy_core_seal(struct toy_core *core);

#endif
