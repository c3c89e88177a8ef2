/* SPDX-License-Identifier: GPL-2.0-only */
/* Where the caller's frame starts at each instruction, by an ELF file's DWARF or ORC. */
#ifndef KT_CHECKERS_FRAMES_H
#define KT_CHECKERS_FRAMES_H

#include <ktracer.h>

#include "lib/base/util.h"

enum frame_base { BASE_UNKNOWN, BASE_STACK_POINTER, BASE_FRAME_POINTER };

/* The first argument on the stack lies @offset bytes above @base. */
struct frame {
	enum frame_base base;
	s64 offset;
};

struct frames;

int frames_open(const char *path, struct frames **frames, enum kt_arch *arch);
struct frame frames_at(const struct frames *frames, u64 address);

#endif
