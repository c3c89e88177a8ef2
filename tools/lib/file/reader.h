/* SPDX-License-Identifier: GPL-2.0-only */
/* What saving needs from the reader, beyond file.h. */
#ifndef KT_FILE_READER_H
#define KT_FILE_READER_H

#include <sys/stat.h>

#include "lib/file/file.h"

/* Whether @source, of any kind, is reading the file that @st describes. */
bool kt_file_reads(const struct kt_source *source, const struct stat *st);

#endif
