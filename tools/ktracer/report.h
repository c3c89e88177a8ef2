/* SPDX-License-Identifier: GPL-2.0-only */
/* The report that ends a run, which ktracedump makes. */
#ifndef KTRACER_REPORT_H
#define KTRACER_REPORT_H

#include "line.h"

/* Splits @text at blanks, with a shell's quotes and backslashes. Nothing is expanded. */
int report_add_words(struct run_request *request, const char *text);
/* These check, before the run, that the report can be made after it. */
int report_check_words(const struct run_request *request);
int report_check_program(void);

int report_print(const struct run_request *request);

#endif
