// SPDX-License-Identifier: GPL-2.0-only
#include <linux/cache.h>

#include "arch/arch.h"

u64 kt_tsc_offset __read_mostly;
