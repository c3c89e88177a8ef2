// SPDX-License-Identifier: GPL-2.0-only
/* Ring records become the same events, whichever kernel wrote them. The records are fixtures. */
#include "kselftest_harness.h"
#include "lib/dump.h"
#include "lib/live/convert.h"

/* The masks of include/linux/preempt.h. A module from release 1.0.0 tells none. */
static const struct kt_context_layout untold;
static const struct kt_context_layout linux_6 = { 0xff, 0x100, 0xfe00, 0, 0xf0000, 0xf00000 };
static const struct kt_context_layout linux_7_3 = {
	0xff, 0x100, 0xfe00, 0xff0000, 0xf000000, 0xf0000000
};

static struct kt_event convert(const struct kt_context_layout *layout, struct kt_record record)
{
	struct kt_info info = { .context = *layout, .psr_mask = KT_PSR_X86_IF };
	struct kt_batch *batch;
	struct kt_event event;

	record.size = sizeof(record);
	batch = kt_convert_records(&info, &record, sizeof(record), 1);
	event = *kt_batch_first(batch);
	free(batch);
	return event;
}

static struct kt_context decode(const struct kt_context_layout *layout, u32 count)
{
	return convert(layout, (struct kt_record){ .context = count }).context;
}

/* Saves a trace with a call under each of these preemption counts. */
static void save(const struct kt_context_layout *layout, const u32 counts[5])
{
	struct synth *synth = synth_new(1);

	synth_trace(synth)->info.context = *layout;
	for (int i = 0; i < 5; i++)
		synth_call(synth, 0, 100 + i, "f", NULL)->context = decode(layout, counts[i]);
	dump_save(synth_source(synth));
}

TEST(every_layout_gives_the_same_report)
{
	static const char rows[] = "task,3 task/bhoff,1 softirq,0 irq,2 nmi,0 ";
	struct kt_context_layout one_nmi_bit = linux_7_3;

	save(&untold, (u32[]){ 3, 0x201, 0x100, 0x10102, 0x110000 });
	EXPECT_STREQ(rows, DUMP_ROWS("-J TPR,SpnD"));
	save(&linux_6, (u32[]){ 3, 0x201, 0x100, 0x10102, 0x110000 });
	EXPECT_STREQ(rows, DUMP_ROWS("-J TPR,SpnD"));
	save(&linux_7_3, (u32[]){ 0x110003, 0x201, 0x100, 0x1000102, 0x81000000 });
	EXPECT_STREQ(rows, DUMP_ROWS("-J TPR,SpnD"));
	one_nmi_bit.in_nmi = 0x10000000;
	save(&one_nmi_bit, (u32[]){ 0x10003, 0x201, 0x100, 0x1000102, 0x11000000 });
	EXPECT_STREQ(rows, DUMP_ROWS("-J TPR,SpnD"));
}

/* Files hold this word, and release 1.0.0 reads it with the masks of Linux 6. */
TEST(the_saved_context_is_right_for_the_first_readers)
{
	EXPECT_EQ(0x00abcdef, kt_context_word(decode(&linux_6, 0x00abcdef)));
	EXPECT_EQ(0x45abcdef, kt_context_word(decode(&linux_7_3, 0xab45cdef)));
}

TEST(a_count_too_large_for_its_field_does_not_wrap_to_zero)
{
	struct kt_context_layout wide = { .preempt = 0xffff, .in_hardirq = 0xff0000 };

	EXPECT_EQ(255, (int)decode(&wide, 0x100).preempt);
	EXPECT_EQ(15, (int)decode(&wide, 0x100000).in_hardirq);
}

TEST(bytes_that_mean_nothing_are_cleared)
{
	static const char clean[KT_COMM_LEN] = "sh";
	struct kt_event event = convert(&linux_6, (struct kt_record){
		.commit = 77, .psr = ~0U, .comm = "sh\0secret name!",
	});

	EXPECT_EQ(0, memcmp(clean, event.comm, KT_COMM_LEN));
	EXPECT_EQ(KT_PSR_X86_IF, event.psr);
	EXPECT_EQ(0, event.reserved);
}

TEST(sizes_that_do_not_add_up_are_refused)
{
	struct {
		struct kt_record record;
		u16 item_size;
		u8 item_type, item_count;
		u64 value;
	} both = { { .size = sizeof(both) }, 16, KT_ITEM_GLOBALS, 1 };

	EXPECT_TRUE(kt_record_valid(&both.record, sizeof(both)));
	EXPECT_FALSE(kt_record_valid(&both.record, sizeof(both) - 8));
	both.item_count = 2;
	EXPECT_FALSE(kt_record_valid(&both.record, sizeof(both)));
	both.record.size = 8;
	EXPECT_FALSE(kt_record_valid(&both.record, sizeof(both)));
}

TEST_HARNESS_MAIN
