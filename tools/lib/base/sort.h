/* SPDX-License-Identifier: GPL-2.0-only */
/* A stable sort that is quick on input that is mostly in order. qsort() promises neither. */
#ifndef KT_BASE_SORT_H
#define KT_BASE_SORT_H

#include "lib/base/util.h"

/* Inlined, so that @size and @compare are constants. Only "above 0" matters of a comparison. */
static __always_inline void kt_sort(void *base, size_t count, size_t size,
				    int (*compare)(const void *, const void *))
{
	char *spare = NULL;

	for (size_t run = 1; run < count; run *= 2) {
		for (size_t first = 0; first + run < count; first += 2 * run) {
			char *out = (char *)base + first * size, *right = out + run * size;
			char *end = (char *)base + KT_MIN(first + 2 * run, count) * size;

			if (compare(right - size, right) <= 0)
				continue;
			while (compare(out, right) <= 0)
				out += size;
			spare = spare ?: kt_realloc(NULL, count, size);
			memcpy(spare, out, right - out);
			for (char *left = spare; out < right; out += size) {
				if (right < end && compare(left, right) > 0) {
					memcpy(out, right, size);
					right += size;
				} else {
					memcpy(out, left, size);
					left += size;
				}
			}
		}
	}
	free(spare);
}

#endif
