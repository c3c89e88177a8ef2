/* SPDX-License-Identifier: GPL-2.0-only */
/* Keeping the compiler from changing the calls that tests count on. */
#ifndef KTTEST_TRACED_H
#define KTTEST_TRACED_H

#include <linux/compiler.h>

/* The function keeps its name and its arguments, and every call to it is made. */
#if __has_attribute(__noipa__)
#define __traced __attribute__((__noipa__))
#else
#define __traced __attribute__((__noinline__, __used__))
#endif

/* Counts as a use of @value. After a call, it also prevents a tail call. */
#define kttest_use(value) ({ asm volatile("" : : "r"(value) : "memory"); })

/* For a function that would otherwise do nothing but return @value, whose calls Clang removes. */
#define kttest_opaque(value) ({ typeof(value) v_ = (value); asm volatile("" : "+r"(v_)); v_; })

#endif
