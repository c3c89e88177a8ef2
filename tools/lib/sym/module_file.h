/* SPDX-License-Identifier: GPL-2.0-only */
/* What a module's file holds, before the module is loaded. */
#ifndef KT_SYM_MODULE_FILE_H
#define KT_SYM_MODULE_FILE_H

#include "lib/base/map.h"

/* Adds the names of its functions to @names. The file may be compressed. */
int kt_module_file_functions(const char *path, struct kt_dict *names);

#endif
