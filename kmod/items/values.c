// SPDX-License-Identifier: GPL-2.0-only
#include <linux/err.h>
#include <linux/kprobes.h>

#include "items/values.h"

struct kt_value_stack __percpu *kt_value_stacks __read_mostly;

int kt_values_prepare(void)
{
	kt_ram_survey();
	if (!kt_value_stacks)
		kt_value_stacks = alloc_percpu(struct kt_value_stack);
	return kt_value_stacks ? 0 : -ENOMEM;
}

void kt_values_exit(void)
{
	free_percpu(kt_value_stacks);
}

static __always_inline bool follow(const struct kt_fetch *fetch, const unsigned long *operands,
				   u64 *word)
{
	*word = kt_fetch_start(fetch, operands) + fetch->offsets[0];
	for (u32 n = 1; n <= fetch->nr_loads; n++) {
		u32 unused_bytes = n == fetch->nr_loads ? fetch->left / BITS_PER_BYTE : 0;

		if (!kt_ram_load(*word, sizeof(u64) - unused_bytes, word))
			return false;
		*word += fetch->offsets[n];
	}
	return true;
}

static __always_inline bool string_test_holds(const struct kt_probe *probe,
					      const struct kt_test *test, u64 address, char *room)
{
	int length = kt_ram_read_string(address, test->fetch.string_bytes, room);
	const u8 *value = (u8 *)room, *operand = (const u8 *)probe->strings + test->operand;

	if (length < 0)
		return false;
	room[length] = '\0';
	for (; *value == *operand; value++, operand++)
		if (!*value)
			return test->holds_if & KT_IF_EQUAL;
	return test->holds_if & (*value < *operand ? KT_IF_LESS : KT_IF_GREATER);
}

static bool test_holds(const struct kt_probe *probe, const struct kt_test *test,
		       const unsigned long *operands, void *room)
{
	u64 word;

	if (!follow(&test->fetch, operands, &word))
		return false;
	return test->fetch.string_bytes ? string_test_holds(probe, test, word, room) :
					  kt_number_test_holds(test, word);
}
NOKPROBE_SYMBOL(test_holds);

/* Appends the string at @address to @item, and returns whether it has set @word. */
static __always_inline bool add_string(struct kt_item *item, const struct kt_fetch *fetch,
				       u64 address, u64 *word)
{
	char *to = (char *)item + item->size;
	int bytes = kt_ram_read_string(address, fetch->string_bytes, to);
	u32 length = min(bytes, KT_MAX_STRING);
	const u64 padding = 0;

	if (bytes < 0)
		return false;
	/* What followed the string in memory is none of the reader's business. */
	__builtin_memcpy(to + length, &padding, sizeof(padding));
	*word = KT_STRING_WORD((u32)item->size, length, bytes > KT_MAX_STRING);
	item->size += ALIGN(length, sizeof(u64));
	return true;
}

static void fetch_value(struct kt_item *item, const struct kt_fetch *fetch, u32 n,
			const unsigned long *operands)
{
	u64 word;

	if (!follow(fetch, operands, &word))
		return;
	if (!fetch->string_bytes)
		item->value[n] = kt_fetch_number(fetch, word);
	else if (!add_string(item, fetch, word, &item->value[n]))
		return;
	item->info |= BIT(n);
}
NOKPROBE_SYMBOL(fetch_value);

bool kt_probe_has_late_test(const struct kt_probe *probe)
{
	for (u32 n = 0; n < probe->nr_tests; n++)
		if (KT_FETCH_IS_LATE(&probe->tests[n].fetch))
			return true;
	return false;
}
NOKPROBE_SYMBOL(kt_probe_has_late_test);

u8 kt_probe_decide_early(const struct kt_probe *probe, const unsigned long *operands, void *room,
			 u8 *passed)
{
	u8 at = probe->nr_tests ? 0 : KT_TEST_ACCEPT;

	while (at < KT_MAX_TESTS && !KT_FETCH_IS_LATE(&probe->tests[at].fetch))
		at = probe->tests[at].next[test_holds(probe, &probe->tests[at], operands, room)];
	*passed = 0;
	for (u32 n = at; n < probe->nr_tests; n++)
		if (!KT_FETCH_IS_LATE(&probe->tests[n].fetch))
			*passed |= test_holds(probe, &probe->tests[n], operands, room) << n;
	return at;
}
NOKPROBE_SYMBOL(kt_probe_decide_early);

bool kt_probe_accepts_late(const struct kt_probe *probe, u8 at, u8 passed,
			   const unsigned long *operands, void *room)
{
	while (at < probe->nr_tests) {
		const struct kt_test *test = &probe->tests[at];

		at = test->next[KT_FETCH_IS_LATE(&test->fetch) ?
				test_holds(probe, test, operands, room) : passed >> at & 1];
	}
	return at == KT_TEST_ACCEPT;
}
NOKPROBE_SYMBOL(kt_probe_accepts_late);

void kt_values_fetch_early(struct kt_item *item, const struct kt_probe *probe,
			   const unsigned long *operands)
{
	*item = (struct kt_item){
		.size = KT_ITEM_BYTES(probe->nr_values),
		.type = KT_ITEM_VALUES,
		.count = probe->nr_values,
		.info = probe->head.id << 8,
	};
	for (u32 n = 0; n < probe->nr_values; n++) {
		const struct kt_fetch *fetch = &probe->values[n].fetch;

		WRITE_ONCE(item->value[n], 0);
		if (operands && !KT_FETCH_IS_LATE(fetch))
			fetch_value(item, fetch, n, operands);
	}
}
NOKPROBE_SYMBOL(kt_values_fetch_early);

void kt_values_fetch_late(struct kt_item *item, const struct kt_probe *probe,
			  const unsigned long *operands)
{
	for (u32 n = 0; n < probe->nr_values; n++) {
		const struct kt_fetch *fetch = &probe->values[n].fetch;

		if (!KT_FETCH_IS_LATE(fetch))
			continue;
		if (fetch->string_bytes && IS_ERR_VALUE(operands[fetch->from])) {
			item->value[n] = operands[fetch->from];
			item->info |= BIT(n);
		} else {
			fetch_value(item, fetch, n, operands);
		}
	}
}
NOKPROBE_SYMBOL(kt_values_fetch_late);
