/* SPDX-License-Identifier: GPL-2.0-only */
/* Untrusted text, such as task names, markers and symbols, made safe for where it is going. */
#ifndef KT_OUT_ESCAPE_H
#define KT_OUT_ESCAPE_H

#include "lib/out/out.h"

/* Whether @text needs no escaping or quoting in any format. */
bool kt_text_is_plain(const char *text, size_t bytes);

/*
 * For a terminal: invalid UTF-8, control characters and those that reorder a
 * line become \xNN. Returns the width in columns.
 */
size_t kt_out_text(struct kt_out *out, const char *text, size_t bytes);
/* The same with spaces escaped too, and "" for empty text, so that awk sees one field. */
size_t kt_out_word(struct kt_out *out, const char *text, size_t bytes);
/* One frame of a folded stack: escaped as for a terminal, and so are semicolons. */
void kt_out_folded(struct kt_out *out, const char *text, size_t bytes);
/* One CSV field: escaped as for a terminal, quoted if need be, and with ' before a formula. */
void kt_out_csv(struct kt_out *out, const char *text, size_t bytes);
/* A JSON string with its quotes, safe inside <script>. Invalid UTF-8 becomes the text \xNN. */
void kt_out_json(struct kt_out *out, const char *text, size_t bytes);

/* Like printf(), but the result is escaped for a terminal, except for a final new line. */
__printf(2, 3) void kt_out_textf(struct kt_out *out, const char *fmt, ...);

#endif
