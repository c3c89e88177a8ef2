// SPDX-License-Identifier: GPL-2.0-only
#include <linux/ioport.h>
#include <linux/kprobes.h>
#include <linux/sort.h>
#include <asm/word-at-a-time.h>

#include "arch/translate.h"
#include "items/ram.h"

/* Any RAM past so many ranges reads as unknown. */
#define MAX_RANGES	255
#define WORD_SLACK	(sizeof(u64) - 1)

struct kt_ram_range kt_ram_ranges[MAX_RANGES + 1] __read_mostly;
static unsigned int nr_ranges;

static __always_inline bool is_ram(unsigned long address)
{
	const struct kt_ram_range *range = kt_ram_ranges;
	unsigned long reach;

	/* Partner: note_range(). */
	for (; (reach = smp_load_acquire(&range->reach)); range++)
		if (address - range->start < reach + WORD_SLACK)
			return true;
	return false;
}

/* Ranges are only ever added. If their memory is unplugged, it leaves the linear map too. */
static int note_range(struct resource *res, void *unused)
{
	unsigned long start = (unsigned long)__va(PAGE_ALIGN(res->start));
	unsigned long end = (unsigned long)__va((res->end + 1) & PAGE_MASK);

	if (start >= end || nr_ranges == MAX_RANGES || (is_ram(start) && is_ram(end - 1)))
		return 0;
	kt_ram_ranges[nr_ranges].start = start;
	/* The start before the length. Partners: is_ram() and kt_ram_load_linear(). */
	smp_store_release(&kt_ram_ranges[nr_ranges++].reach, end - start - WORD_SLACK);
	return 0;
}

static int largest_first(const void *left, const void *right)
{
	const struct kt_ram_range *a = left, *b = right;

	return (a->reach < b->reach) - (a->reach > b->reach);
}

void kt_ram_survey(void)
{
	bool in_use = nr_ranges;

	walk_iomem_res_desc(IORES_DESC_NONE, IORESOURCE_SYSTEM_RAM | IORESOURCE_BUSY, 0, U64_MAX,
			    NULL, note_range);
	if (!in_use)
		sort(kt_ram_ranges, nr_ranges, sizeof(*kt_ram_ranges), largest_first, NULL);
}

static noinline const u64 *find_mapped_word(unsigned long address)
{
	unsigned long irqs;
	phys_addr_t phys;
	bool present;

	raw_local_irq_save(irqs);
	present = kt_translate(address, &phys);
	raw_local_irq_restore(irqs);
	return present && is_ram((unsigned long)__va(phys)) ? __va(phys) : NULL;
}
NOKPROBE_SYMBOL(find_mapped_word);

/* Where the linear map has the word at an aligned @address, or NULL if that is not RAM. */
static __always_inline const u64 *find_word(unsigned long address)
{
	return is_ram(address) ? (const u64 *)address : find_mapped_word(address);
}

static __always_inline bool read_word(const u64 *from, u64 *word)
{
	if (unlikely(!from))
		return false;
	__get_kernel_nofault(word, from, u64, fault);
	return true;
fault:
	return false;
}

bool kt_ram_load(unsigned long address, unsigned int bytes, u64 *word)
{
	unsigned int skip = address % sizeof(u64);
	u64 low, high;

	if (!read_word(find_word(address - skip), &low))
		return false;
	*word = low >> skip * BITS_PER_BYTE;
	if (skip + bytes <= sizeof(u64))
		return true;
	if (!read_word(find_word(address - skip + sizeof(u64)), &high))
		return false;
	*word |= high << (sizeof(u64) - skip) * BITS_PER_BYTE;
	return true;
}
NOKPROBE_SYMBOL(kt_ram_load);

/* It reads aligned words, so it never enters a page that the string does not reach. */
int kt_ram_read_string(unsigned long address, unsigned int limit, char *to)
{
	const struct word_at_a_time constants = WORD_AT_A_TIME_CONSTANTS;
	unsigned int skip = address % sizeof(u64), length = 0;
	const u64 *from = find_word(address - skip);
	unsigned long zeros;
	u64 word;

	if (!read_word(from, &word))
		return -EFAULT;
	word = word >> skip * BITS_PER_BYTE | ~(U64_MAX >> skip * BITS_PER_BYTE);
	for (;; skip = 0) {
		__builtin_memcpy(to + length, &word, sizeof(word));
		if (has_zero(word, &zeros, &constants)) {
			zeros = create_zero_mask(prep_zero_mask(word, zeros, &constants));
			return min_t(unsigned int, length + find_zero(zeros), limit);
		}
		length += sizeof(u64) - skip;
		if (length >= limit)
			return limit;
		if (unlikely(!offset_in_page(++from)))
			from = find_word(address + length);
		if (!read_word(from, &word))
			return -EFAULT;
	}
}
NOKPROBE_SYMBOL(kt_ram_read_string);
