// SPDX-License-Identifier: GPL-2.0-only
/* The lock columns and ktracedump --locks, on made-up traces with known hold times. */
#include "kselftest_harness.h"
#include "lib/dump.h"

#define HEAP	0xffff888000000000ULL
#define TABLE(options) \
	dump_output("ktracedump --format csv " options " t.kt 2>notes | sed 1d | " \
		    "cut -d, -f1-9 | tr '\\n' ' '")

static struct synth *tracked_trace(void)
{
	struct synth *synth = synth_new(2);

	synth_trace(synth)->info.features |= KT_FEAT_SPIN_BOUND | KT_FEAT_LOCKS;
	synth_trace(synth)->config.locks = 1;
	return synth;
}

static u64 call_site(struct synth *synth, const char *function)
{
	return synth_function(synth, function) + SYNTH_CALL_OFFSET;
}

static void hold(struct synth *synth, u32 cpu, u64 lock, const char *taker, u64 from, u64 to)
{
	u64 site = call_site(synth, taker), releaser = call_site(synth, "releaser");
	struct kt_event *rec = synth_record(synth, cpu, KT_EVENT_LOCK, from);

	rec->caller = site;
	rec->lock.address = lock;
	rec = synth_record(synth, cpu, KT_EVENT_UNLOCK, to);
	rec->caller = releaser;
	rec->lock.address = lock;
	rec->lock.taken_time = from;
	rec->lock.taken_caller = site;
}

static void save_holds(void)
{
	struct synth *synth = tracked_trace();
	u64 big = synth_function(synth, "big_lock");

	synth_record(synth, 0, KT_EVENT_UNLOCK, 500)->lock.address = big;
	hold(synth, 0, big, "reader", 1000, 1100);
	hold(synth, 1, big, "writer", 2000, 2900);
	hold(synth, 0, HEAP, "reader", 3000, 3300);
	hold(synth, 0, big + 8, "reader", 4000, 4020);
	dump_save(synth_source(synth));
}

TEST(holds_add_up_by_lock_and_by_taker)
{
	save_holds();
	EXPECT_STREQ("lock,big_lock,2,2,1000,500,900,4,writer "
		     "lock,0xffff888000000000,1,1,300,300,300,6,reader "
		     "lock,big_lock+0x8,1,1,20,20,20,8,reader "
		     "caller,writer,1,1,900,900,900,4,big_lock "
		     "caller,reader,3,3,420,140,300,6,0xffff888000000000 ", TABLE("--locks"));
	EXPECT_HOLDS(dump_output("cat notes"), "1 release whose taking was not seen");
	EXPECT_HOLDS(dump_output("ktracedump --locks=1 t.kt"), "2 more by lock");
	EXPECT_STREQ("1000\n", dump_output("ktracedump --locks --format jsonl t.kt |"
					   "jq -s '.[0].TotalNSec'"));
}

TEST(an_unlock_shows_its_lock_and_its_hold)
{
	save_holds();
	EXPECT_STREQ("unlock,big_lock, lock,big_lock, unlock,big_lock,100 ",
		     DUMP_ROWS("-J Type,Lock,HoldNSec --to 1100ns"));
}

TEST(filters_and_windows_choose_the_records)
{
	save_holds();
	EXPECT_STREQ("lock,big_lock,1,1,900,900,900,4,writer "
		     "caller,writer,1,1,900,900,900,4,big_lock ", TABLE("--locks -f Cpu::1"));
	EXPECT_STREQ("lock,big_lock,1,1,100,100,100,2,reader "
		     "caller,reader,0,1,100,100,100,2,big_lock caller,writer,1,0,,,,, ",
		     TABLE("--locks --from 1050ns --to 2500ns"));
}

TEST(countless_locks_are_merged_and_none_is_lost)
{
	struct synth *synth = tracked_trace();

	for (u64 i = 0; i < 150000; i++)
		hold(synth, 0, HEAP + 64 * i, "f", 1000 * (i + 1), 1000 * (i + 1) + 1 + (i == 7));
	dump_save(synth_source(synth));
	EXPECT_HOLDS(TABLE("--locks=1"), "lock,0xffff8880000001c0,1,1,2,2,2,15,f lock,(others),");
	EXPECT_STREQ("150000 150001 1\n",
		     dump_output("ktracedump --locks=all --format csv t.kt | awk -F, '/^lock/ {"
				 "n++; h += $4; t += $5 } END { print h, t, n <= 65537 }'"));
}

TEST(depth_comes_from_the_item_or_else_is_a_bound)
{
	struct synth *synth = tracked_trace();
	u64 locks[] = { synth_function(synth, "outer"), HEAP };

	for (u32 count = 0; count <= 3; count++) {
		synth_call(synth, 0, 1000 + count, "f", NULL)->context.preempt = count;
		synth_part(synth, KT_PART_LOCKS, 2, 0, locks, sizeof(locks));
	}
	synth_call(synth, 0, 2000, "f", NULL)->context.preempt = 3;
	dump_save(synth_source(synth));
	EXPECT_STREQ("0,tracked,none 1,tracked,outer 2,tracked,\"outer,0xffff888000000000\" "
		     "2,tracked,\"outer,0xffff888000000000\" 3,bound, ",
		     DUMP_ROWS("-J SpnD,SpnKind,Locks"));
}

TEST(a_trace_without_locks_says_how_to_get_them)
{
	struct synth *synth = tracked_trace();

	synth_trace(synth)->config.locks = 0;
	synth_call(synth, 0, 1000, "f", NULL);
	dump_save(synth_source(synth));
	EXPECT_REFUSED("ktracedump --locks t.kt", 1, "ktracer --locks");
	EXPECT_REFUSED("ktracedump --locks=0 t.kt", 2, "from 1 up");
}

TEST_HARNESS_MAIN
