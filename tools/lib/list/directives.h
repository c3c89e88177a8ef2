/* SPDX-License-Identifier: GPL-2.0-only */
/* The lines of a list that start with %event or %probe. */
#ifndef KT_LIST_DIRECTIVES_H
#define KT_LIST_DIRECTIVES_H

#include "lib/list/reader.h"

/* Reads the current line, if it is one of those. */
bool kt_directive_read(struct kt_reader *reader);

#endif
