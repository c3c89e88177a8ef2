// SPDX-License-Identifier: GPL-2.0-only
/*
 * Prototypes at the edges of the calling conventions, for slow/wrap_rule.sh to compile. Each
 * function reads its last argument. A name says where that is: regs_ in a register, x86_ on the
 * stack of x86-64 alone, and stack_ on the stack of both architectures. The rule may wrap an
 * either_ function only where the code allows.
 */
#include <stdarg.h>

#define FOUR		long a, long b, long c, long d
#define FIVE		FOUR, long e
#define SIX		FIVE, long f
#define SEVEN		SIX, long g
#define READS(value)	{ sink = (long)(value); }

struct empty {};
struct id { int first; };
struct pair { long first, second; };
struct mixed { char first; short bits : 3; int second[2]; };
struct triple { long first, second, third; };
struct skewed { char first; long second; } __attribute__((packed));
struct nested { struct skewed inner; };
struct tidy { long first; int second; } __attribute__((packed));
struct open_ended { long first; long rest[]; };
struct wide { __int128 first; };
union either { long first; void *second; };

long sink;

void regs_none(void) READS(0)
void regs_six(SIX) READS(f)
void regs_id(FIVE, struct id last) READS(last.first)
void regs_union(FIVE, union either last) READS(last.second)
void regs_pair(FOUR, struct pair last) READS(last.second)
void regs_mixed(FOUR, struct mixed last) READS(last.second[1])
void regs_tidy(FOUR, struct tidy last) READS(last.second)
void regs_int128(FOUR, __int128 last) READS(last >> 64)
void regs_pointers(FOUR, struct triple *e, void (*last)(SEVEN)) READS(last)
struct pair regs_pair_result(SIX) { return (struct pair) { .first = f }; }
struct triple regs_large_result(FIVE) { return (struct triple) { .first = e }; }

void x86_seven(SEVEN) READS(g)
void x86_eight(SEVEN, char last) READS(last)
void x86_pair(FIVE, struct pair last) READS(last.second)
void x86_int128(FIVE, __int128 last) READS(last >> 64)
void x86_triple(struct triple last) READS(last.third)
void x86_const(const struct triple last) READS(last.third)
void x86_skewed(struct skewed last) READS(last.second)
void x86_nested(struct nested last) READS(last.inner.second)
struct triple x86_large_result(SIX) { return (struct triple) { .first = f }; }
struct skewed x86_skewed_result(SIX) { return (struct skewed) { .first = f }; }

void stack_nine(SEVEN, long h, long last) READS(last)
void stack_pair(SEVEN, struct pair last) READS(last.second)
void stack_after_int128(FIVE, __int128 even, long last) READS(last + (even >> 64))
void stack_after_wide(FIVE, struct wide even, long last) READS(last + (even.first >> 64))

void either_empty(SIX, struct empty last) READS(f)
void either_open_ended(struct open_ended last) READS(last.first)

/* A local of this alignment makes GCC reach the arguments through another register. */
#define ALIGNS_AND_READS(value) \
	{ volatile long local __attribute__((aligned(64))) = (value); elsewhere(&local); }

void (*elsewhere)(volatile long *local);

void regs_aligned(SIX) ALIGNS_AND_READS(f)
void x86_aligned(SEVEN) ALIGNS_AND_READS(g)

void stack_variadic(int count, ...)
{
	va_list args;

	va_start(args, count);
	while (count--)
		sink += va_arg(args, long);
	va_end(args);
}

/* At -O3, Clang passes the members in place of the pointers, and keeps the name. */
static __attribute__((noinline)) long either_promoted(const struct pair *a, const struct pair *b,
						      const struct pair *c, const struct pair *d,
						      const struct pair *e)
{
	return a->first * a->second + b->first * b->second + c->first * c->second +
	       d->first * d->second + e->first * e->second;
}

void regs_caller(struct pair *p, long i) READS(either_promoted(p, p + i, p + 2 * i, p - i, p + 9))
