// SPDX-License-Identifier: GPL-2.0-only
#include "items/tracer_cpus.h"

DEFINE_PER_CPU_ALIGNED(struct kt_cpu, kt_tracer_cpus);
