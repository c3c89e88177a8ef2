/* SPDX-License-Identifier: GPL-2.0-only */
/* The source of offset points, of functions without an ftrace hook, and of returns. */
#ifndef KT_KPROBES_H
#define KT_KPROBES_H

#include "sources/source.h"

/*
 * Sets the state of each listed one of @sites that kprobes would refuse.
 * The next detach frees the probes that this tried and that the plan does not use.
 */
int kt_kprobes_check(struct kt_site *sites, u32 count);

#endif
