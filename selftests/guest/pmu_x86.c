// SPDX-License-Identifier: GPL-2.0-only
// kt-kernels: !(*-arm64)
/* The rdpmc path. It needs ACCEL=kvm, on a host that passes its PMU through. */
#include "lib/pmu_cases.h"
