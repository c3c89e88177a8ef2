// SPDX-License-Identifier: GPL-2.0-only
// kt-kernels: 6.1 6.12 6.12-rt 6.12-debug
/* The rdpmc path. It needs ACCEL=kvm, on a host that passes its PMU through. */
#include "lib/pmu_cases.h"
