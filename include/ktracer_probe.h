/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/*
 * A probe gives a point values to record, and a condition on recording at all.
 *
 * The module gets one through kt_point.probe_ptr, checks it, and keeps it as a history
 * entry. So traces hold these structs too, and no field may move.
 */
#ifndef _KTRACER_PROBE_H
#define _KTRACER_PROBE_H

#include "ktracer.h"

#define KT_MAX_PROBES		1024
#define KT_MAX_PROBE_BYTES	16384
#define KT_MAX_VALUES		8
#define KT_MAX_TESTS		8
#define KT_MAX_LOADS		8
#define KT_MAX_STRING		255
#define KT_VALUE_NAME_LEN	32

/* Where a fetch starts. Below KT_NR_ARGS, it is that argument. */
enum kt_fetch_from {
	KT_FROM_RETVAL	 = 6,
	KT_FROM_DURATION = 7,	/* in nanoseconds */
	KT_FROM_CURRENT	 = 8,
	KT_FROM_ADDRESS	 = 9,
};

/*
 * Each load adds the next of @offsets to the word so far, and reads the word at that address,
 * in the kernel or in the current program. One more offset is added at the end. The result
 * is unknown if an address is not that of RAM, or its page is not present.
 */
struct kt_fetch {
	__u64 address;
	__u8 from;		/* enum kt_fetch_from */
	__u8 nr_loads;
	/* A number is the word, shifted left and then right. */
	__u8 left, right;
	__u8 is_signed;
	__u8 __reserved;
	/* If not 0, the word is the address of a string, and at most so many bytes are read. */
	__u16 string_bytes;
	__s32 offsets[KT_MAX_LOADS + 1];
	__u32 __reserved_end;
};

/* These are made at the return, and need KT_POINTF_RETURNS. All others are made at the entry. */
#define KT_FETCH_IS_LATE(fetch)	((fetch)->from == KT_FROM_RETVAL || (fetch)->from == KT_FROM_DURATION)

struct kt_value {
	struct kt_fetch fetch;
	/* The rest is kept for readers. */
	char name[KT_VALUE_NAME_LEN];
	__u32 kind;		/* 2 unsigned, 3 signed, 4 bool, 5 pointer; any other is raw */
	__u32 enumerators;	/* in @strings: " NUMBER=NAME" for each */
};

/* kt_test.holds_if */
#define KT_IF_LESS		(1 << 0)
#define KT_IF_EQUAL		(1 << 1)
#define KT_IF_GREATER		(1 << 2)
#define KT_IF_COMMON_BITS	(1 << 3)	/* alone, and only for numbers */

/* kt_test.next: a verdict, in place of the index of a later test. */
#define KT_TEST_REJECT		0xfe
#define KT_TEST_ACCEPT		0xff

/* It fails if the value is unknown. */
struct kt_test {
	struct kt_fetch fetch;
	__u64 operand;		/* a number, or the place of a string in @strings */
	__u8 holds_if;
	__u8 next[2];		/* if it fails, and if it holds */
	__u8 __reserved[5];
};

/*
 * A hit that the tests reject is counted, and makes no record. If any test is late, an
 * accepted call makes only a return, with KT_RECF_ALONE. A return repeats its entry's values.
 */
struct kt_probe {
	struct kt_history head;	/* the caller sets @size and @fixed_size */
	__u32 nr_values;
	__u32 nr_tests;
	struct kt_value values[KT_MAX_VALUES];
	struct kt_test tests[KT_MAX_TESTS];
	/* Set by the module: if no value is a string, the head of an item that has them all. */
	__u64 whole_item;
	/* Each ends with a NUL. The first is kept for readers: the probe, as it was written. */
	char strings[];
};

/*
 * In a KT_ITEM_VALUES, a string's word says where in the item it lies. If the fetch began
 * at a return value that is an error pointer, the word is that.
 */
#define KT_STRING_WORD(offset, length, cut)	((offset) << 16 | (cut) << 8 | (length))
#define KT_STRING_OFFSET(word)			((word) >> 16)
#define KT_STRING_IS_CUT(word)			((word) >> 8 & 1)
#define KT_STRING_LENGTH(word)			((word) & 0xff)

#endif /* _KTRACER_PROBE_H */
