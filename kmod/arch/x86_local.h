/* SPDX-License-Identifier: GPL-2.0-only */
/* What ring_write.h needs of x86-64; see arch.h. Compiles in user space too. */
#ifndef KT_LOCAL_X86_H
#define KT_LOCAL_X86_H

static __always_inline u64 kt_tsc(void)
{
	u64 low, high;

	asm volatile("rdtsc" : "=a" (low), "=d" (high));
	return high << 32 | low;
}

static __always_inline bool kt_local_cmpxchg(u64 *word, u64 old, u64 new)
{
	bool done;

	asm volatile("cmpxchgq %3, %1"
		     : "=@ccz" (done), "+m" (*word), "+a" (old) : "r" (new) : "memory");
	return done;
}

static __always_inline void kt_local_inc(u64 *word)
{
	asm volatile("incq %0" : "+m" (*word) : : "memory");
}

#endif
