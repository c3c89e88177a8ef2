/* SPDX-License-Identifier: GPL-2.0-only */
/* The modules that are installed for the running kernel, as modprobe sees them. */
#ifndef KT_LIVE_INSTALLED_H
#define KT_LIVE_INSTALLED_H

#include "lib/base/map.h"

/* Adds their names to @names. */
int kt_installed_names(struct kt_dict *names);
/* A module's file, from malloc(). NULL if it has none, or a command of modprobe.d loads it. */
char *kt_installed_path(const char *name);
/*
 * Loads a module and those that it needs. Fails with ENOPKG if it is not installed, and
 * otherwise with the kernel's error. The message gives the cause alone.
 */
int kt_installed_load(const char *name);

#endif
