/* SPDX-License-Identifier: GPL-2.0-only */
/* A priority queue. at[0] is the node with the least key, and with the least rank if keys tie. */
#ifndef KT_BASE_HEAP_H
#define KT_BASE_HEAP_H

#include "lib/base/util.h"

struct kt_heap_node {
	u64 key, rank;
	void *item;
};

/* Zero it to start, and free(heap.at) to end. */
struct kt_heap {
	struct kt_heap_node *at;
	size_t n, cap;
};

static inline bool kt_heap_before(const struct kt_heap_node *a, const struct kt_heap_node *b)
{
	return likely(a->key != b->key) ? a->key < b->key : a->rank < b->rank;
}

static inline void kt_heap_push(struct kt_heap *heap, struct kt_heap_node node)
{
	size_t i = heap->n++;

	kt_vec_reserve(heap, heap->n);
	for (; i && kt_heap_before(&node, &heap->at[(i - 1) / 2]); i = (i - 1) / 2)
		heap->at[i] = heap->at[(i - 1) / 2];
	heap->at[i] = node;
}

static inline void kt_heap_replace_top(struct kt_heap *heap, struct kt_heap_node node)
{
	struct kt_heap_node *at = heap->at;
	size_t i = 0, n = heap->n;

	for (size_t child = 1; child < n; i = child, child = 2 * i + 1) {
		if (child + 1 < n)
			child += kt_heap_before(&at[child + 1], &at[child]);
		if (!kt_heap_before(&at[child], &node))
			break;
		at[i] = at[child];
	}
	at[i] = node;
}

static inline void kt_heap_pop(struct kt_heap *heap)
{
	kt_heap_replace_top(heap, heap->at[--heap->n]);
}

#endif
