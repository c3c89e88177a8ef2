/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The two comparisons that transcode.c makes of every record. With @wide they use AVX2,
 * which only a KT_WIDE function may ask for, and only if kt_cpu_is_wide().
 */
#ifndef KT_LIVE_TRANSCODE_SIMD_H
#define KT_LIVE_TRANSCODE_SIMD_H

#include "lib/file/chain.h"

/* Words 0 to 7 of a ring's record. */
struct kt_head {
	u64 word[KT_CHAIN_GROUP_WORDS];
} __attribute__((aligned(32)));

#ifdef __x86_64__
#include <immintrin.h>

#define KT_AVX2		__attribute__((target("avx2,bmi,bmi2,lzcnt")))
#define KT_WIDE		__attribute__((target("avx2,bmi,bmi2,lzcnt"), flatten))

/* Every CPU with these has LZCNT too. */
static inline bool kt_cpu_is_wide(void)
{
	return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
	       __builtin_cpu_supports("bmi2");
}

static inline KT_AVX2 __m256i kt_four(const kt_word_t *words)
{
	return _mm256_loadu_si256((const void *)words);
}

static inline KT_AVX2 bool kt_head_is_wide(const kt_word_t *rec, const struct kt_head *site,
					   const struct kt_head *task, const struct kt_head *mask)
{
	const __m256i *sites = (const void *)site, *tasks = (const void *)task;
	const __m256i *masks = (const void *)mask;

	return _mm256_testz_si256(kt_four(rec) ^ tasks[0] ^ sites[0], masks[0]) &&
	       _mm256_testz_si256(kt_four(rec + 4) ^ tasks[1] ^ sites[1], masks[1]);
}

static inline KT_AVX2 u32 kt_equal_of_four(const kt_word_t *a, const kt_word_t *b)
{
	return _mm256_movemask_pd((__m256d)_mm256_cmpeq_epi64(kt_four(a), kt_four(b)));
}
#else
#define KT_WIDE
#define kt_cpu_is_wide()	false
#endif

/* Whether the bits of @rec's head under @mask are those of @site and @task together. */
static __always_inline bool kt_head_is(const kt_word_t *rec, const struct kt_head *site,
				       const struct kt_head *task, const struct kt_head *mask,
				       bool wide __maybe_unused)
{
#ifdef __x86_64__
	if (wide)
		return kt_head_is_wide(rec, site, task, mask);
#endif
	return (u32)rec[0] == site->word[0] && rec[KT_WORD(ip)] == site->word[KT_WORD(ip)] &&
	       (rec[KT_WORD(caller)] & mask->word[KT_WORD(caller)]) ==
	       site->word[KT_WORD(caller)] &&
	       (rec[KT_WORD(context)] & mask->word[KT_WORD(context)]) ==
	       site->word[KT_WORD(context)] &&
	       rec[KT_WORD(tid)] == task->word[KT_WORD(tid)] &&
	       !memcmp(&rec[KT_WORD(comm)], &task->word[KT_WORD(comm)], KT_COMM_LEN);
}

/* The mask of a body, as far as the arguments in which two full records differ. */
static __always_inline size_t kt_differing_args(const kt_word_t *a, const kt_word_t *b,
						bool wide __maybe_unused)
{
	size_t mask = 0;

#ifdef __x86_64__
	/* The first four words are the caller, the stack pointer and two arguments. */
	if (wide) {
		mask = kt_equal_of_four(a + KT_WORD(caller), b + KT_WORD(caller)) / 2 +
		       kt_equal_of_four(a + KT_WORD(arg[2]), b + KT_WORD(arg[2])) * 8;
		return ~mask & 0x7e;
	}
#endif
#pragma GCC unroll 6
	for (size_t i = KT_FIXED_WORDS - 1; i >= KT_WORD(arg); i--)
		mask = 2 * mask + (a[i] != b[i]);
	return 2 * mask;
}

#endif
