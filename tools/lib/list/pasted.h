/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the functions in pasted text: stack traces, the output of other tools, and C code. */
#ifndef KT_LIST_PASTED_H
#define KT_LIST_PASTED_H

#include "lib/list/reader.h"

/* Each of these adds the functions that it finds in @text, and returns false if there are none. */

/* A line of kallsyms, System.map, nm or available_filter_functions_addrs. */
bool kt_pasted_read_symbol(struct kt_reader *reader, const char *text);
/* A folded stack, such as "comm;outer;inner 12". */
bool kt_pasted_read_folded(struct kt_reader *reader, const char *text);
/* A frame in the format of the kernel or of any tool that we know. */
bool kt_pasted_read_frames(struct kt_reader *reader, const char *text);
/* Calls and prototypes, as C and function_graph write them. */
bool kt_pasted_read_calls(struct kt_reader *reader, const char *text);

/* Adds only the kernel's name+0xOFFSET/0xSIZE frames. Returns what follows the last, or NULL. */
const char *kt_pasted_read_kernel_frames(struct kt_reader *reader, const char *text);

/*
 * Adds the current line if it is a frame that bpftrace or BCC wrote as name+offset.
 * That is also how an offset point is written, so the lines around it decide.
 * @in_stack says that the previous line was such a frame.
 */
bool kt_pasted_read_bare_frame(struct kt_reader *reader, bool in_stack);

/* Whether @text is one of the lines that divide a kernel stack trace, such as <IRQ>. */
bool kt_pasted_is_stack_marker(const char *text);

#endif
