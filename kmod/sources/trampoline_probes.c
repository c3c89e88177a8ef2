// SPDX-License-Identifier: GPL-2.0-only
/*
 * The quick version of a probe, for the usual case: every load is from the linear map, the
 * tests are of numbers, strings are short, and the record has no other item. Anything else
 * starts again on the general path. Run "make bench" after any change.
 */
#include <linux/kprobes.h>
#include <asm/word-at-a-time.h>

#include "compat.h"
#include "items/values.h"
#include "sources/trampoline_quick.h"

#define ITEM_WORDS	24

/* A fault in one of our loads may call another probe, which must not fault in its turn for ever. */
static DEFINE_PER_CPU(bool, loading);
static DEFINE_PER_CPU(int, until_timed);

static __always_inline bool follow(const struct kt_fetch *fetch, const unsigned long *arg, u64 *word)
{
	const s32 *offset = fetch->offsets;
	u64 value = kt_fetch_start(fetch, arg) + *offset;

	for (unsigned int left = fetch->nr_loads; left; left--) {
		if (unlikely(!kt_ram_load_linear(value, &value)))
			return false;
		value += *++offset;
		/* These loops are too short for working out their ends to pay. */
		OPTIMIZER_HIDE_VAR(left);
	}
	*word = value;
	return true;
}

/* Returns a verdict, or 0. */
static __always_inline u8 decide(const struct kt_probe *probe, const unsigned long *arg)
{
	const struct kt_test *test = probe->tests;

	for (;;) {
		u64 word;
		u8 next;

		if (unlikely(test->fetch.string_bytes || !follow(&test->fetch, arg, &word)))
			return 0;
		next = test->next[kt_number_test_holds(test, word)];
		if (next >= KT_MAX_TESTS)
			return next;
		test = &probe->tests[next];
	}
}

/* Copies a string to word @at of @item, and returns its length or a negative number. */
static __always_inline int copy_string(u64 *item, u32 at, unsigned long address, u32 limit)
{
	const struct word_at_a_time constants = WORD_AT_A_TIME_CONSTANTS;
	unsigned long zeros;
	u64 word;

	for (u32 length = 0; at < ITEM_WORDS && length < limit; length += sizeof(u64)) {
		if (unlikely(!kt_ram_load_linear(address + length, &word)))
			break;
		if (!has_zero(word, &zeros, &constants)) {
			item[at++] = word;
			continue;
		}
		zeros = create_zero_mask(prep_zero_mask(word, zeros, &constants));
		item[at] = word & zero_bytemask(zeros);
		length += find_zero(zeros);
		return length <= limit ? length : -1;
	}
	return -1;
}

/* The size is known, so these go straight into the record. */
static noinline bool record_numbers(const struct kt_hook *hook, const struct kt_probe *probe)
{
	const struct kt_value *value = probe->values;
	u64 head = probe->whole_item, *to, word;
	struct kt_claim claim;

	if (!open_record(&claim, hook, KT_REC_ENTRY, (u16)head, hook_context(), kt_plain_psr()))
		return false;
	kt_record_set_args(claim.rec, hook->arg);
	to = (u64 *)(claim.rec + 1);
	*to = head;
	for (u32 left = probe->nr_values; left; left--, value++) {
		if (unlikely(!follow(&value->fetch, hook->arg, &word))) {
			kt_values_fetch_early((struct kt_item *)(claim.rec + 1), probe, hook->arg);
			break;
		}
		*++to = kt_fetch_number(&value->fetch, word);
		OPTIMIZER_HIDE_VAR(left);
	}
	kt_ring_commit(cpu_read(head), &claim);
	return true;
}
NOKPROBE_SYMBOL(record_numbers);

static noinline bool record_strings(const struct kt_hook *hook, const struct kt_probe *probe)
{
	const struct kt_value *value = probe->values;
	u32 count = probe->nr_values, words = 1 + count;
	u64 item[ITEM_WORDS] __uninitialized, *to;
	struct kt_claim claim;

	for (to = item + 1; to <= item + count; to++, value++) {
		int length;
		u64 word;

		if (unlikely(!follow(&value->fetch, hook->arg, &word)))
			return false;
		if (!value->fetch.string_bytes) {
			*to = kt_fetch_number(&value->fetch, word);
			continue;
		}
		length = copy_string(item, words, word, value->fetch.string_bytes);
		if (unlikely(length < 0))
			return false;
		*to = KT_STRING_WORD(words * sizeof(u64), length, 0);
		words += DIV_ROUND_UP((u32)length, sizeof(u64));
	}
	if (!open_record(&claim, hook, KT_REC_ENTRY, words * sizeof(u64), hook_context(),
			 kt_plain_psr()))
		return false;
	kt_record_set_args(claim.rec, hook->arg);
	to = (u64 *)(claim.rec + 1);
	*to = kt_whole_item(probe, words * sizeof(u64));
	while (--words)
		to[words] = READ_ONCE(item[words]);
	kt_ring_commit(cpu_read(head), &claim);
	return true;
}
NOKPROBE_SYMBOL(record_strings);

static __always_inline bool record(const struct kt_hook *hook, const struct kt_probe *probe)
{
	if (unlikely(!cpu_read(plain_room) || was_tail_called(hook)))
		return false;
	return probe->whole_item ? record_numbers(hook, probe) : record_strings(hook, probe);
}

static __always_inline bool try_quickly(const struct kt_hook *hook, const struct kt_probe *probe)
{
	u8 verdict;

	if (unlikely(raw_cpu_read(loading)))
		return false;
	raw_cpu_write(loading, true);
	barrier();
	verdict = probe->nr_tests ? decide(probe, hook->arg) : KT_TEST_ACCEPT;
	if (verdict == KT_TEST_ACCEPT)
		verdict = record(hook, probe);
	barrier();
	raw_cpu_write(loading, false);
	return verdict;
}

static __always_inline void finish(struct kt_hook *hook, const struct kt_probe *probe, bool done)
{
	if (likely(done))
		preempt_enable_notrace();
	else
		kt_trampoline_probe_any(hook, probe);
}

static noinline void probe_timed(struct kt_hook *hook, const struct kt_probe *probe)
{
	u64 start = kt_cycles();
	bool done = try_quickly(hook, probe);

	raw_cpu_add(kt_tracer_cpus.stats.value_cycles, (kt_cycles() - start) * KT_TIMED_ONE_IN);
	raw_cpu_write(until_timed, KT_TIMED_ONE_IN - 1);
	finish(hook, probe, done);
}
NOKPROBE_SYMBOL(probe_timed);

/* The assembly sends no lock function here while locks are tracked. */
void kt_trampoline_probe(struct kt_hook *hook, const struct kt_probe *probe)
{
	raw_cpu_dec(until_timed);
	if (unlikely(raw_cpu_read(until_timed) < 0))
		probe_timed(hook, probe);
	else
		finish(hook, probe, try_quickly(hook, probe));
}
NOKPROBE_SYMBOL(kt_trampoline_probe);
