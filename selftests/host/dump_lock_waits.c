// SPDX-License-Identifier: GPL-2.0-only
/* Waits for locks in ktracedump, on made-up traces with known times. */
#include "kselftest_harness.h"
#include "lib/dump.h"

#define HEAP		0xffff888000000000ULL
#define RTMUTEX_OFFSET	8

/* These fields of the rows of --locks, with a space after each row. */
#define LOCKS(fields) \
	dump_output("ktracedump --format jsonl --locks=all t.kt 2>notes | " \
		    "jq -j '[" fields "] | map(tostring) | join(\",\") + \" \"'")
#define WAITS	LOCKS(".Name, .Kind, .Waits, .WaitNSec")

static struct synth *synth;
/* What the next record is like. */
static struct { u32 cpu, tid, switches, stretch; } now = { .tid = SYNTH_PID };

static void start(void)
{
	synth = synth_new(3);
	synth_trace(synth)->config.contention = 1;
}

static u64 site(const char *function)
{
	return synth_function(synth, function) + SYNTH_CALL_OFFSET;
}

static struct kt_event *record(u8 type, u64 time, u64 lock)
{
	struct kt_event *event = synth_record(synth, now.cpu, type, time);

	event->tid = now.tid;
	event->wait.address = lock;
	event->wait.switches = now.switches;
	event->wait.stretch = now.stretch;
	event->wait.rtmutex_offset = RTMUTEX_OFFSET;
	return event;
}

/* @stack names the functions, innermost first, with spaces between. */
static void begin_in(u64 time, u64 lock, u32 flags, const char *stack, enum kt_lock_member member)
{
	char *names = kt_strdup(stack), *rest = names;
	struct kt_event *event;
	u64 frames[8];
	u32 count = 0;

	while (rest)
		frames[count++] = site(strsep(&rest, " "));
	event = record(KT_EVENT_WAIT, time, lock);
	event->wait.flags = flags;
	event->wait.member = member;
	synth_part(synth, KT_PART_KERNEL_STACK, count, 0, frames, count * sizeof(*frames));
	free(names);
}

static void begin(u64 time, u64 lock, u32 flags, const char *stack)
{
	begin_in(time, lock, flags, stack, KT_MEMBER_NONE);
}

static void end(u64 time, u64 lock)
{
	record(KT_EVENT_WAITED, time, lock);
}

static void save(void)
{
	dump_save(synth_source(synth));
}

TEST(waits_add_up_by_lock_and_by_the_code_that_asked)
{
	u64 big;

	start();
	big = synth_function(synth, "big_mutex");
	begin(1000, big, KT_WAITF_MUTEX, "__mutex_lock.constprop.0 mutex_lock f outer");
	now.tid++;
	begin_in(1100, HEAP, KT_WAITF_WRITE,
		 "__traceiter_contention_begin rwsem_down_write_slowpath down_write_killable g",
		 KT_MEMBER_MMAP_LOCK);
	now.cpu = 1;
	end(1400, HEAP);
	begin(1500, big, KT_WAITF_MUTEX, "__mutex_lock.constprop.0 g");
	end(1700, big);
	begin(1800, HEAP + 4096, KT_WAITF_SPIN,
	      "native_queued_spin_lock_slowpath _raw_spin_lock raw_spin_rq_lock_nested __schedule");
	end(1810, HEAP + 4096);
	now.tid--;
	end(2000, big);
	save();
	EXPECT_STREQ("big_mutex,mutex,2,1200,1000,f,null mmap_lock,rwsem,1,300,300,g,null "
		     "rq_lock,spinlock,1,10,10,__schedule,null f,mutex,1,1000,1000,big_mutex,null "
		     "g,mixed,2,500,300,mmap_lock,null __schedule,spinlock,1,10,10,rq_lock,null ",
		     LOCKS(".Name, .Kind, .Waits, .WaitNSec, .MaxWaitNSec, .MaxWaitWith, .Holds"));
	EXPECT_STREQ("", dump_output("cat notes"));
	EXPECT_HOLDS(dump_output("ktracedump --format html t.kt"),
		     "\"byLock\":[{\"name\":\"big_mutex\",\"kind\":\"mutex\",\"waits\":2,"
		     "\"total\":1200,\"max\":1000,\"maxWith\":\"f\"}");
	/* The end knows all, although the filter has removed the beginning. */
	EXPECT_STREQ("waited,down_write_killable,g,mmap_lock,rwsem,300 ",
		     DUMP_ROWS("-J Type,Function,Caller,Lock,LockKind,LockWaitNSec -f Cpu::1 "
			       "-f Lock::mmap"));
}

TEST(a_run_queue_is_known_where_its_helper_was_inlined)
{
	start();
	begin(1000, HEAP, KT_WAITF_SPIN, "queued_spin_lock_slowpath _raw_spin_lock __schedule");
	end(1100, HEAP);
	for (u64 i = 0; i < 2; i++) {
		begin(2000 + 100 * i, HEAP + 8 * i, KT_WAITF_SPIN, "_raw_spin_lock try_to_wake_up");
		end(2010 + 100 * i, HEAP + 8 * i);
	}
	save();
	EXPECT_STREQ("rq_lock,__schedule rq_lock,try_to_wake_up 0xffff888000000008,try_to_wake_up ",
		     DUMP_ROWS("-J Lock,Caller -f Type::waited"));
}

TEST(a_stack_that_ends_in_locking_code_names_no_caller)
{
	start();
	begin(1000, HEAP, KT_WAITF_READ, "rwsem_down_read_slowpath down_read");
	end(1100, HEAP);
	save();
	EXPECT_STREQ("0xffff888000000000,rwsem,1,100 null,rwsem,1,100 ", WAITS);
}

TEST(the_wait_for_a_part_of_a_lock_is_not_counted_again)
{
	start();
	begin(1000, HEAP, KT_WAITF_SPIN | KT_WAITF_READ, "queued_read_lock_slowpath f");
	begin(1010, HEAP + 4, KT_WAITF_SPIN, "queued_spin_lock_slowpath queued_read_lock_slowpath f");
	end(1050, HEAP + 4);
	end(1100, HEAP);
	save();
	EXPECT_STREQ("0xffff888000000000,rwlock,1,100 f,rwlock,1,100 ", WAITS);
	EXPECT_STREQ("", dump_output("cat notes"));
}

TEST(locks_of_preempt_rt_are_what_their_callers_see)
{
	u64 sem;

	start();
	sem = synth_function(synth, "sem");
	begin(1000, sem + RTMUTEX_OFFSET, KT_WAITF_RT, "rt_mutex_slowlock rwbase_write_lock f");
	end(1100, sem + RTMUTEX_OFFSET);
	begin(1200, sem, KT_WAITF_RT | KT_WAITF_READ, "__rwbase_read_lock f");
	begin(1210, sem + RTMUTEX_OFFSET, KT_WAITF_RT, "__rwbase_read_lock f");
	end(1240, sem + RTMUTEX_OFFSET);
	end(1250, sem);
	begin(1300, HEAP, KT_WAITF_RT, "rtlock_slowlock_locked rt_spin_lock g");
	end(1310, HEAP);
	begin(1400, HEAP + 64 + RTMUTEX_OFFSET, KT_WAITF_RT,
	      "rtlock_slowlock rwbase_write_lock rt_write_lock h");
	end(1405, HEAP + 64 + RTMUTEX_OFFSET);
	save();
	EXPECT_STREQ("sem,rwsem,2,150 0xffff888000000000,spinlock,1,10 "
		     "0xffff888000000040,rwlock,1,5 f,rwsem,2,150 g,spinlock,1,10 h,rwlock,1,5 ",
		     WAITS);
	EXPECT_STREQ("sem sem+0x8 sem ", DUMP_ROWS("-J Lock -f Type::waited -f Lock::sem"));
}

TEST(a_hold_begins_where_its_wait_ends)
{
	struct kt_event *event;

	start();
	for (u64 time = 1000; time <= 2000; time += 1000) {
		event = synth_record(synth, 0, KT_EVENT_LOCK, time);
		event->lock.address = HEAP;
		event->caller = site("f");
		if (time == 1000) {
			begin(1010, HEAP, KT_WAITF_SPIN, "queued_spin_lock_slowpath f");
			end(1500, HEAP);
		}
		event = synth_record(synth, 0, KT_EVENT_UNLOCK, time + 530);
		event->lock.address = HEAP;
		event->lock.taken_time = time;
		event->lock.taken_caller = site("f");
	}
	save();
	EXPECT_STREQ("2,560,1,490 2,560,1,490 ", LOCKS(".Holds, .TotalNSec, .Waits, .WaitNSec"));
	EXPECT_STREQ("30 530 ", DUMP_ROWS("-J HoldNSec -f Type::unlock"));
}

/* Saves a wait during which CPU @lossy loses two records, and the task sleeps @switches times. */
static void save_with_loss(u32 lossy, u32 switches)
{
	start();
	now.cpu = 0;
	synth_record(synth, lossy, KT_EVENT_MARK, 900);
	begin(1000, HEAP, KT_WAITF_MUTEX, "mutex_lock f");
	synth_lose(synth, lossy, 2);
	now.cpu = 1;
	now.switches += switches;
	end(9000, HEAP);
	synth_record(synth, lossy, KT_EVENT_MARK, 9100);
	save();
}

TEST(two_waits_are_never_taken_for_one)
{
	for (u32 cpu = 0; cpu < 3; cpu++) {
		save_with_loss(cpu, 2);
		EXPECT_STREQ("", WAITS);
		EXPECT_HOLDS(dump_output("cat notes"), "1 wait whose beginning is unknown");
		EXPECT_HOLDS(dump_output("cat notes"), "1 wait whose end is unknown");
	}
	/* The task cannot have been on the CPU that lost records. */
	save_with_loss(2, 1);
	EXPECT_HOLDS(WAITS, "f,mutex,1,8000");

	start();
	begin(1000, HEAP, KT_WAITF_MUTEX, "mutex_lock f");
	now.stretch++;
	end(2000, HEAP);
	begin(3000, HEAP, KT_WAITF_MUTEX, "mutex_lock f");
	begin(4000, HEAP, KT_WAITF_MUTEX, "mutex_lock f");
	record(KT_EVENT_WAITED, 4100, HEAP)->wait.error = -EINTR;
	save();
	EXPECT_HOLDS(WAITS, "f,mutex,1,100 ");
	EXPECT_HOLDS(dump_output("cat notes"), "2 waits whose end is unknown");
	EXPECT_HOLDS(dump_output("cat notes"), "without the lock, as by a signal: 1");
}

TEST(countless_tasks_do_not_displace_one_that_waits)
{
	start();
	begin(1000, HEAP, KT_WAITF_MUTEX, "mutex_lock slow");
	for (u32 i = 1; i <= 70000; i++) {
		now.tid = SYNTH_PID + i;
		begin(1000 + 2 * i, HEAP, KT_WAITF_MUTEX, "mutex_lock quick");
		end(1001 + 2 * i, HEAP);
	}
	now.tid = SYNTH_PID;
	end(201000, HEAP);
	save();
	EXPECT_HOLDS(WAITS, "slow,mutex,1,200000 quick,mutex,70000,70000 ");
}

TEST(a_trace_with_no_contention_says_so)
{
	start();
	synth_call(synth, 0, 1000, "f", NULL);
	save();
	EXPECT_HOLDS(dump_output("ktracedump --locks t.kt"), "No wait for a lock was recorded");
}

TEST_HARNESS_MAIN
