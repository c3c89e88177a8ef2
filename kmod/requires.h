/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What ktracer cannot do without. Kbuild puts this before every file, so that
 * the first error names the option. Other options only turn features off.
 */
#ifndef KT_REQUIRES_H
#define KT_REQUIRES_H

#if !defined(CONFIG_X86_64) && (!defined(CONFIG_ARM64) || defined(CONFIG_CPU_BIG_ENDIAN))
#error "ktracer needs a kernel with CONFIG_X86_64, or a little-endian one with CONFIG_ARM64"
#elif !defined(CONFIG_MODULES)
#error "ktracer needs a kernel with CONFIG_MODULES"
#elif !defined(CONFIG_FUNCTION_TRACER)
#error "ktracer needs a kernel with CONFIG_FUNCTION_TRACER"
#elif !defined(CONFIG_DYNAMIC_FTRACE)
#error "ktracer needs a kernel with CONFIG_DYNAMIC_FTRACE"
#elif !defined(CONFIG_DYNAMIC_FTRACE_WITH_ARGS) && !defined(CONFIG_DYNAMIC_FTRACE_WITH_REGS)
#error "ktracer needs a kernel with CONFIG_DYNAMIC_FTRACE_WITH_ARGS or _WITH_REGS"
#elif !defined(CONFIG_KALLSYMS)
#error "ktracer needs a kernel with CONFIG_KALLSYMS"
#elif !defined(CONFIG_PERF_EVENTS)
#error "ktracer needs a kernel with CONFIG_PERF_EVENTS"
#elif !defined(CONFIG_SYSFS)
#error "ktracer needs a kernel with CONFIG_SYSFS"
#endif

#endif
