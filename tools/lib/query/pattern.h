/* SPDX-License-Identifier: GPL-2.0-only */
/* Keeping from regcomp() the few short patterns that cost it gigabytes or hours. */
#ifndef KT_QUERY_PATTERN_H
#define KT_QUERY_PATTERN_H

/* Why an extended regular expression is too costly, or NULL. It may still be malformed. */
const char *kt_pattern_fault(const char *regex);

#endif
