// SPDX-License-Identifier: GPL-2.0-only
// kt-kernels: *-arm64
// kt-vm: --icount
// kt-once: *-arm64
/* QEMU's arm64 PMU counts instructions only in this mode, and then exactly. */
#include "lib/pmu_cases.h"
