/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/*
 * How a trace is found in a crash dump, with no debug information.
 *
 * A reader scans the dump's pages for the descriptor. That leads to the
 * kernel's VMCOREINFO note, which names its symbol tables and page tables, and
 * through those to everything else. Addresses are virtual unless they end in
 * _phys. As in ktracer.h, structs start with their size and grow at the end.
 */
#ifndef _KTRACER_CRASH_H
#define _KTRACER_CRASH_H

#include <ktracer.h>

#define KT_CRASH_MAGIC		"ktracer:vmcore:1"
#define KT_CRASH_UTS_LEN	72

/* At the start of a page of its own. It does not change while the module is loaded. */
struct kt_crash_descriptor {
	char magic[16];		/* without a NUL */
	__u32 size;
	__u32 page_shift;
	__u64 checksum;		/* makes the struct's 64-bit words add up to 0 */
	__u64 self_phys;	/* tells it from a copy */
	__u64 vmcoreinfo_phys;
	__u64 image_offset;	/* virtual less physical, within the kernel's image */
	__u64 pte_address_mask;
	__u32 va_bits;
	__u32 arch;		/* enum kt_arch */
	__u64 state;		/* a struct kt_crash_state */
};

struct kt_crash_cpu {
	__u64 ring;		/* its struct kt_ring_head; 0 if it has none */
	__u64 hits;		/* a __u64 for each point, to add to the point's own; or 0 */
	struct kt_cpu_status status;	/* ->hits leaves those out; the ring has the rest */
};

/* Brought up to date after each change to the tracer, and at an oops or a panic. */
struct kt_crash_state {
	__u32 size;
	__u32 nr_cpus;
	__u64 cpus;		/* an array of struct kt_crash_cpu, by CPU number */
	__u32 cpu_size;
	__u32 nr_points;
	__u64 points;		/* an array whose elements start with a struct kt_point */
	__u32 point_stride;
	__u32 point_size;
	__u32 unlisted_offset;	/* in an element: kt_status.on_ns when it left the list */
	__u32 history_offset;	/* from a link to its struct kt_history */
	__u64 history;		/* the head of a circular list; a link's first word is the next */
	__u64 info;		/* a struct kt_info */
	__u64 status;		/* a struct kt_status */
	__u64 config;		/* a struct kt_config */
	__s64 wall_offset_ns;	/* CLOCK_REALTIME less CLOCK_MONOTONIC */
	char host[KT_CRASH_UTS_LEN];
	char release[KT_CRASH_UTS_LEN];
	char version[KT_CRASH_UTS_LEN];
};

#endif
