/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KT_TRACER_CPUS_H
#define KT_TRACER_CPUS_H

#include "core/gate.h"

/*
 * The per-CPU part of the one session that traces functions. It is static, so that a
 * hook reaches it in one instruction, and any code that calls traceable functions from
 * the trace path mutes it meanwhile.
 */
DECLARE_PER_CPU_ALIGNED(struct kt_cpu, kt_tracer_cpus);

#endif
