// SPDX-License-Identifier: GPL-2.0-only
/* What ktracedump makes of switches and wake-ups. */
#include <sys/resource.h>

#include "kselftest_harness.h"
#include "lib/script.h"

#define OTHER_TID	200

#define CSV(options) \
	dump_output("ktracedump --format csv " options " t.kt >o && sed '1d; s/\"//g' o")
#define NOTES(options)	dump_output("ktracedump --format csv " options " t.kt 2>&1 >/dev/null")

/* How often the script's task has left a CPU. */
static u32 switches;

static struct kt_event *sched_event(u8 type, u32 cpu)
{
	struct kt_event *event;

	script_trace()->config.sched = 1;
	event = synth_record(script.synth, cpu, type, script.now);
	event->tid = script.tid;
	event->sched.switches = switches;
	return event;
}

/* With a @function, the task sleeps in that, called from vfs_read(). */
static void leave_cpu(char state, const char *function)
{
	const char *names[] = { "__schedule", "schedule", function, "vfs_read" };
	u64 stack[ARRAY_SIZE(names)];

	switches++;
	sched_event(KT_EVENT_SWITCH, script.cpu)->sched.state = state;
	if (!function)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		stack[i] = synth_function(script.synth, names[i]) + SYNTH_CALL_OFFSET;
	synth_part(script.synth, KT_PART_KERNEL_STACK, ARRAY_SIZE(stack), 0, stack, sizeof(stack));
}

static void get_cpu(void)
{
	sched_event(KT_EVENT_SWITCH, script.cpu)->flags = KT_EVENTF_SWITCH_IN;
}

/* Wakers run on the other CPU. */
static struct kt_event *wake(enum kt_sched_by by, const char *name)
{
	struct kt_event *event = sched_event(KT_EVENT_WAKEUP, !script.cpu);

	event->sched.by = by;
	event->sched.tid = OTHER_TID;
	event->sched.pid = by == KT_BY_IRQ ? 0 : OTHER_TID;
	strcpy(event->sched.name, name);
	return event;
}

static void nap(const char *function, u64 sleep_ns, const char *waker, u64 wait_ns)
{
	leave_cpu('S', function);
	work(sleep_ns);
	wake(KT_BY_TASK, waker);
	work(wait_ns);
	get_cpu();
}

static void preempt(u64 ns)
{
	leave_cpu('R', NULL);
	work(ns);
	get_cpu();
}

static void save_at_end(void)
{
	synth_mark(script.synth, 1, script.now, "end");
	script_save();
}

/* It is made, waits 5 ns, and runs for 100 ns between each two things that it does. */
static void live_a_life(void)
{
	wake(KT_BY_FORK, "parent");
	work(5);
	get_cpu();
	work(100);
	nap("pipe_read", 1000, "writer", 10);
	work(100);
	nap("pipe_read", 2000, "rare", 20);
	work(100);
	nap("pipe_read", 3000, "writer", 30);
	work(100);
	preempt(400);
	work(100);
	leave_cpu('X', NULL);
	work(50000);
	save_at_end();
}

TEST(states_add_up_to_a_life_and_sleeps_to_their_stacks)
{
	live_a_life();
	EXPECT_STREQ("100,100,6965,500,465,6000,0,3,1,synth\n", CSV("--states"));
	EXPECT_STREQ("100,synth,3,6000,3,60,3030,2,writer[200],vfs_read;pipe_read;schedule\n"
		     "100,synth,0,0,1,400,400,0,,[runnable]\n"
		     "100,synth,0,0,1,5,5,1,parent[200],[new]\n", CSV("--offcpu"));
	EXPECT_STREQ("", NOTES("--offcpu"));
	EXPECT_HOLDS(NOTES("--offcpu=1"), "2 more");
	EXPECT_STREQ("synth;[new] 5\nsynth;vfs_read;pipe_read;schedule 6060\nsynth;[runnable] 400\n",
		     dump_output("ktracedump --format folded --weight offcpu t.kt"));
}

TEST(filters_choose_whole_intervals_and_windows_cut_them)
{
	live_a_life();
	EXPECT_STREQ("100,synth,1,2000,1,20,2020,1,rare[200],vfs_read;pipe_read;schedule\n",
		     CSV("--offcpu -f Waker::rare"));
	EXPECT_STREQ("100,100,1000,100,10,890,0,2,0,synth\n",
		     CSV("--states --from +605ns --to +1605ns"));
	EXPECT_STREQ("100,100,100,0,0,100,0,1,0,synth\n", CSV("--states --from +205ns --to +305ns"));
	EXPECT_STREQ("100,100,50,50,0,0,0,0,0,synth\n", CSV("--states --from +6915ns"));
}

TEST(calls_have_the_sleeps_within_them)
{
	get_cpu();
	begin("vfs_read");
	preempt(7);
	begin("pipe_read");
	begin("pipe_read");
	nap("pipe_read", 20000000, "writer", 3000);
	end(0);
	end(0);
	leaf("touch", 5, 0);
	end(0);
	script_save();
	EXPECT_STREQ("pipe_read,20000000,3000 pipe_read,20000000,3000 touch,0,0 "
		     "vfs_read,20000000,3007 ",
		     DUMP_ROWS("-J Function,SleepNSec,WaitNSec -f Type::return"));
	EXPECT_HOLDS(CSV("--top=1"), ",20000000,3000,2\n");
	EXPECT_HOLDS(dump_output("ktracedump --tree t.kt"),
		     "     -- slept 20.0 ms in pipe_read, woken by writer[200], "
		     "then waited 3.00 us for a CPU --\n");
	EXPECT_HOLDS(CSV("--tree"), ",4,sleep,pipe_read,open,20003000,,,,20000000,3000,writer[200]\n");
	EXPECT_HOLDS(CSV("--tree"), ",2,wait,,open,7,");
	EXPECT_HOLDS(CSV("--tree --root vfs_read --depth 0"), ",1,sleep,");
	EXPECT_STREQ("entry,entry,entry,sleep,return,return,return,",
		     dump_output("ktracedump --tree --root vfs_read --min-time 1ms --format csv t.kt |"
				 "sed 1d | cut -d, -f8 | tr '\\n' ,"));
}

TEST(without_returns_the_stack_shows_which_call_slept)
{
	script_trace();
	story_call(script.synth, 0, script.now, "pipe_read", "vfs_read", 0, 200);
	story_call(script.synth, 0, script.now, "mutex_unlock", "pipe_read", 1, 400);
	nap("pipe_read", 1000, "writer", 0);
	script_save();
	EXPECT_HOLDS(CSV("--tree"), ",2,entry,mutex_unlock,");
	EXPECT_HOLDS(CSV("--tree"), ",2,sleep,pipe_read,caller,");
}

TEST(interrupts_are_named)
{
	u64 vector;

	script_trace();
	vector = synth_function(script.synth, "__sysvec_irq_work") + SYNTH_CALL_OFFSET;
	wake(KT_BY_IRQ, "nvme0q1");
	wake(KT_BY_SOFTIRQ, "NET_RX");
	wake(KT_BY_HRTIMER, "")->sched.timer_function = synth_function(script.synth, "it_real_fn");
	wake(KT_BY_IRQ, "");
	synth_part(script.synth, KT_PART_KERNEL_STACK, 1, 0, &vector, sizeof(vector));
	script_save();
	EXPECT_STREQ("irq 200 nvme0q1\nsoftirq NET_RX\nhrtimer it_real_fn\nirq irq_work\n",
		     CSV("-j0 -J Waker"));
}

TEST(a_wait_begins_when_the_task_is_queued)
{
	leave_cpu('S', "remote");
	work(100);
	wake(KT_BY_TASK, "far");
	work(30);
	wake(KT_BY_QUEUE, "");
	work(4);
	get_cpu();
	/* One wake-up cancels a sleep, and the next catches the task on its way out. */
	wake(KT_BY_TASK, "idle");
	work(1);
	wake(KT_BY_TASK, "early");
	work(1);
	leave_cpu('S', "race");
	work(9);
	get_cpu();
	script_save();
	EXPECT_STREQ("130,4,far[200] 0,9,early[200] ",
		     DUMP_ROWS("-J SleepNSec,WaitNSec,Waker -f Type::switch-in"));
}

TEST(missing_records_give_unknown_times)
{
	get_cpu();
	begin("vfs_read");
	leave_cpu('S', "unseen");
	work(1000);
	switches++;
	get_cpu();
	end(0);
	begin("vfs_read");
	leave_cpu('S', "pipe_read");
	work(300);
	get_cpu();
	end(0);
	leave_cpu('S', "for_ever");
	work(5000);
	synth_lose(script.synth, 1, 1);
	save_at_end();
	EXPECT_STREQ("100,100,1328,28,0,300,1000,1,0,synth\n", CSV("--states"));
	EXPECT_STREQ(", , ", DUMP_ROWS("-J SleepNSec,WaitNSec -f Type::return"));
	EXPECT_HOLDS(NOTES("--offcpu"), "switches are missing: 1.00 us");
	EXPECT_HOLDS(NOTES("--offcpu"), "wake-ups are missing: 1");
	EXPECT_HOLDS(NOTES("--offcpu"), "later ones may be missing: 1");
}

TEST(calls_from_before_the_setting_have_no_times)
{
	leaf("before", 10, 0);
	script_trace()->config.sched_time = script.now;
	get_cpu();
	leaf("after", 10, 0);
	script_save();
	EXPECT_STREQ("before, after,0 ", DUMP_ROWS("-J Function,SleepNSec -f Type::return"));
}

TEST(a_sleep_that_is_not_over_lasts_to_the_end)
{
	begin("vfs_read");
	leave_cpu('D', "stuck");
	work(3 * NSEC_PER_SEC);
	save_at_end();
	EXPECT_STREQ("100,synth,1,3000000000,0,0,3000000000,0,,vfs_read;stuck;schedule\n",
		     CSV("--offcpu"));
	EXPECT_STREQ("", CSV("--offcpu -f Comm::other"));
	EXPECT_HOLDS(dump_output("ktracedump --tree t.kt"),
		     "-- slept 3.00 s in stuck, until the trace ended --\n");
}

#define EVENTS(filter) \
	dump_output("ktracedump --format perfetto t.kt | jq -j '.traceEvents | " filter "'")

TEST(perfetto_has_tasks_states_and_arrows)
{
	live_a_life();
	EXPECT_STREQ("Runnable 0.005 Running 0.1 Sleeping 1 Runnable 0.01 ",
		     EVENTS("map(select(.cat == \"state\"))[:4][] | \"\\(.name) \\(.dur) \""));
	EXPECT_STREQ("5 synth[100] 10000000",
		     EVENTS("map(select(.cat == \"task\")) | "
			    "\"\\(length) \\(.[0].name) \\(.[0].pid)\""));
	EXPECT_STREQ("s 200 1000001.105 f 100 1000001.105 ",
		     EVENTS(".[] | select(.id == 2) | \"\\(.ph) \\(.pid) \\(.ts) \""));
}

TEST(traces_without_switches_are_refused)
{
	leaf("vfs_read", 10, 0);
	script_save();
	EXPECT_REFUSED("ktracedump --offcpu t.kt", 1, "ktracer --sched");
	EXPECT_REFUSED("ktracedump --states t.kt", 1, "ktracer --sched");
	EXPECT_REFUSED("ktracedump --format folded --weight offcpu t.kt", 1, "ktracer --sched");
	EXPECT_REFUSED("ktracedump --offcpu=0 t.kt", 2, "from 1 up");
	EXPECT_STREQ(", ", DUMP_ROWS("-J SleepNSec,WaitNSec -f Type::return"));
}

TEST(many_tasks_fit_in_bounded_memory)
{
	struct rusage usage;

	for (script.tid = 1; script.tid <= 70000; script.tid++) {
		nap("pipe_read", script.tid == 7 ? 900000 : 10, "writer", 1);
		leave_cpu('S', "for_ever");
	}
	script_save();
	EXPECT_HOLDS(NOTES("--offcpu"), "too many tasks were alive");
	EXPECT_HOLDS(CSV("--offcpu=1 -f Stack::pipe_read"), "7,synth,1,900000,");
	EXPECT_HOLDS(NOTES("--states"), "Tasks forgotten");
	dump_output("for view in --tree --format=html --format=perfetto; do "
		    "ktracedump $view t.kt >/dev/null || exit; done");
	getrusage(RUSAGE_CHILDREN, &usage);
	EXPECT_LT(usage.ru_maxrss, 100 * 1024);
}

TEST_HARNESS_MAIN
