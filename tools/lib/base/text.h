/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads untrusted text as UTF-8, whatever the user's locale is. */
#ifndef KT_BASE_TEXT_H
#define KT_BASE_TEXT_H

#include "lib/base/util.h"

struct kt_char {
	u32 code;
	u8 bytes;	/* 1 if it is not valid */
	u8 width;	/* in a terminal's columns */
	bool valid;
	bool printable;	/* valid, and unable to steer a terminal or to reorder a line */
};

/* The first character of @text, which has @bytes, at least one. */
struct kt_char kt_text_first_char(const char *text, size_t bytes);

#endif
