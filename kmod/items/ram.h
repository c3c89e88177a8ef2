/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reading from an address that may be anything, in any context. The kernel's own helpers
 * can be traced, and would read a device's registers, which may change its state. These
 * read only System RAM, and always through the linear map.
 */
#ifndef KT_RAM_H
#define KT_RAM_H

#include <linux/uaccess.h>

/* A stretch of RAM in the linear map. A whole word lies at each of the first @reach addresses. */
struct kt_ram_range {
	unsigned long start, reach;
};

/* The largest comes first, and the last is empty. */
extern struct kt_ram_range kt_ram_ranges[];

/* Learns of the RAM that there is now. Unlike the rest, this needs kt_lock. */
void kt_ram_survey(void);

/* Sets the low @bytes of @word, or more of it. */
bool kt_ram_load(unsigned long address, unsigned int bytes, u64 *word);

/* A quicker form, for a whole word. It also fails for any address outside the linear map. */
static __always_inline bool kt_ram_load_linear(unsigned long address, u64 *word)
{
	const struct kt_ram_range *range = kt_ram_ranges;

	/* The first never changes once it is in use. */
	if (unlikely(address - range->start >= range->reach)) {
		do {
			/* Partner: note_range(). */
			if (!smp_load_acquire(&(++range)->reach))
				return false;
		} while (address - range->start >= range->reach);
	}
	/* Even the linear map has holes, as for freed pages on a debug kernel. */
	__get_kernel_nofault(word, (void *)address, u64, fault);
	return true;
fault:
	return false;
}

/* kt_ram_read_string() may write so many bytes more than it is asked to read. */
#define KT_STRING_SLACK	8

/* Copies at most @limit bytes, and returns how many come before any NUL, or -EFAULT. */
int kt_ram_read_string(unsigned long address, unsigned int limit, char *to);

#endif
