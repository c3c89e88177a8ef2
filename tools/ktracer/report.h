/* SPDX-License-Identifier: GPL-2.0-only */
/* The report that ends a run, which ktracedump makes. */
#ifndef KTRACER_REPORT_H
#define KTRACER_REPORT_H

#include "line.h"

/* Splits @text at blanks, with a shell's quotes and backslashes. Nothing is expanded. */
int report_add_words(struct run_request *request, const char *text);
/* Checks, once the list is prepared, that the report can be made after the run. */
int report_check(struct line *line);

int report_print(const struct run_request *request);

#endif
