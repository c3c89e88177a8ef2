// SPDX-License-Identifier: GPL-2.0-only
/*
 * trampoline: runs the module's x86-64 assembly on this processor, under a tree of calls that
 * is 24 deep. It prints the nanoseconds added to each call by an empty C callback, by a
 * recorded hit and by a call with its return, and then those of one reading of the clock.
 */
#include <stdio.h>
#include <sys/mman.h>
#include <time.h>

#include "lib/native_ring.h"
#include "symbols.h"
#include "trampoline_offsets.h"

#define ROUNDS		200
#define TREES		20
#define NR_SLOTS	1024

struct slot {
	unsigned long key;
	u64 index;
};

static struct slot slots[2 * NR_SLOTS];
static struct {
	struct slot *slots;
	unsigned long offset_mask;
	u64 hits;
} counts = { slots, (NR_SLOTS - 1) * sizeof(struct slot) };

static const void *const no_items;
static const u8 classes[2] = { 1, 1 };
static struct {
	void *stack;
	u32 pid, tgid;
	char comm[KT_COMM_LEN];
} task = { NULL, 1, 1, "bench" };

/* The assembly uses these. The count's top bit says that no reschedule is due. */
void *current_task = &task;
u64 preempt_count = 1U << 31, kt_tsc_offset;
void *kt_short_landing = kt_landing;
struct {
	u8 plain_gate, graph_gate, hook_gate, lock_gate;
	u16 plain_room;
	void *plain_counts;
	u64 plain_since;
	const u8 *classes;
	struct kt_ring_head *head;
	u64 wrapped_returns;
	const void *items;
	u64 half_passes;
} kt_tracer_cpus = {
	.plain_gate = 1,
	.plain_room = KT_CURSOR_SEALED - KT_ENTRY_BYTES,
	.plain_counts = &counts,
	.classes = classes,
	.items = &no_items,
};

/* Only the first record of a block comes to C. */
static int open_block(int frame_kind)
{
	struct kt_claim claim;

	if (!kt_ring_reserve(kt_tracer_cpus.head, KT_ENTRY_BYTES, false, &claim))
		abort();
	*claim.rec = (struct kt_record){ .size = KT_ENTRY_BYTES, .type = KT_REC_ENTRY };
	kt_ring_commit(kt_tracer_cpus.head, &claim);
	preempt_count--;
	return frame_kind;
}

int kt_trampoline_record(void)
{
	return open_block(0);
}

int kt_trampoline_record_wrapped(void)
{
	return open_block(KT_KIND_SHORT);
}

void kt_trampoline_returned(void)
{
	open_block(0);
}

void empty_callback(void)
{
}

/* Every third level calls the next from two places. Each returns the calls made under it. */
#define HOOKED __attribute__((noipa, aligned(32), patchable_function_entry(KT_HOOK_BYTES)))
#define THREE_LEVELS(n, next) \
	static HOOKED long c##n(void) { return next() + next() + 1; } \
	static HOOKED long b##n(void) { return c##n() + 1; } \
	static HOOKED long a##n(void) { return b##n() + 1; }

static HOOKED long leaf(void)
{
	return 1;
}

THREE_LEVELS(7, leaf) THREE_LEVELS(6, a7) THREE_LEVELS(5, a6) THREE_LEVELS(4, a5)
THREE_LEVELS(3, a4) THREE_LEVELS(2, a3) THREE_LEVELS(1, a2) THREE_LEVELS(0, a1)

static long (*const functions[])(void) = {
	a0, b0, c0, a1, b1, c1, a2, b2, c2, a3, b3, c3, a4, b4, c4, a5, b5, c5, a6, b6, c6,
	a7, b7, c7, leaf
};

/* Makes every hook call @target, or do nothing if that is NULL. */
static void patch(const char *target, bool wrap)
{
	memset(slots, 0, sizeof(slots));
	for (size_t i = 0; i < ARRAY_SIZE(functions); i++) {
		char *hook = (char *)functions[i], *page = hook - (unsigned long)hook % PAGE_SIZE;
		s32 distance = target ? target - hook - KT_HOOK_BYTES : 0;

		if (mprotect(page, PAGE_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC))
			abort();
		memcpy(hook, target ? "\xe8" : "\x0f\x1f\x44\x00\x00", target ? 1 : KT_HOOK_BYTES);
		if (target)
			memcpy(hook + 1, &distance, sizeof(distance));
		slots[((unsigned long)hook & counts.offset_mask) / sizeof(struct slot)].key =
			(unsigned long)hook + (wrap ? KT_HOOK_BYTES : 0);
	}
}

/* The best round's nanoseconds for one call, which must make @records records. */
static double time_calls(long (*tree)(void), u64 records)
{
	u64 before = kt_tracer_cpus.head->commits, all = 0;
	double best = 1e9;

	for (int round = 0; round < ROUNDS; round++) {
		u64 start = kt_now_ns(), calls = 0;

		for (int i = 0; i < TREES; i++)
			calls += tree();
		best = KT_MIN(best, (double)(kt_now_ns() - start) / calls);
		all += calls;
	}
	if (kt_tracer_cpus.head->commits - before != all * records)
		abort();
	return best;
}

static long read_clock(void)
{
	for (int i = 0; i < 1000; i++)
		kt_tsc();
	return 1000;
}

int main(void)
{
	double untraced;

	kt_tracer_cpus.head = native_ring_new(NATIVE_DEFAULT_BLOCKS, false);
	patch(NULL, false);
	untraced = time_calls(a0, 0);
	patch(saving_stub, false);
	printf("%.1f ", time_calls(a0, 0) - untraced);
	patch(kt_trampoline, false);
	printf("%.1f ", time_calls(a0, 1) - untraced);
	patch(kt_trampoline, true);
	printf("%.1f ", time_calls(a0, 2) - untraced);
	printf("%.1f\n", time_calls(read_clock, 0));
	return 0;
}
