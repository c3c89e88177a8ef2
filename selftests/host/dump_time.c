// SPDX-License-Identifier: GPL-2.0-only
/* Wrapped calls in ktracedump: what their returns inherit, and their net and self times. */
#include "kselftest_harness.h"
#include "lib/script.h"

#define TIMES	DUMP_ROWS("-f Type::return -J Function,NetNSec,SelfNSec")
#define TREE	dump_output("ktracedump --tree --format csv t.kt | sed 1d | cut -d, -f5,7-9 | " \
			    "tr '\\n' ' '")

TEST(a_wrapped_return_has_its_entrys_caller_and_stack_pointer)
{
	begin("a");
	leaf("b", 5, 0);
	end(0);
	/* This one's entry is not in the trace. */
	script.entries[script.depth++].time--;
	end(0);
	script_save();
	EXPECT_STREQ("b,a,0xffffc90000103e70, a,root,0xffffc90000103f38, a,,,orphan ",
		     DUMP_ROWS("-f Type::return -J Function,Caller,StkPtr,Note"));
}

TEST(the_cost_of_each_kind_of_record_is_taken_off)
{
	begin("a");
	work(1000);
	leaf("wrapped", 200, 0);
	open_as(hit("probed"), "probed", 0);
	work(30);
	hit("plain");
	end(0);
	for (int type = KT_EVENT_LOCK; type <= KT_EVENT_UNLOCK; type++) {
		synth_record(script.synth, 0, type, script.now);
		work(LOCK_NS);
	}
	end(0);
	script_save();
	EXPECT_STREQ("wrapped,200,200 probed,30,30 a,1230,1000 ", TIMES);
	EXPECT_STREQ("207 95 1431 ", DUMP_ROWS("-f Type::return -J DurNSec"));
	/* What a filter hides has been paid for all the same. */
	EXPECT_STREQ("a, a,1230 ", DUMP_ROWS("-f 'Function::^a$' -J Function,NetNSec"));
}

TEST(interrupts_count_and_other_tasks_do_not)
{
	begin("a");
	script.in_irq = true;
	leaf("tick", 300, 0);
	script.in_irq = false;
	script.tid++;
	leaf("other", 50, 0);
	script.tid--;
	end(0);
	script_save();
	EXPECT_STREQ("tick,300,300 other,50,50 a,364,64 ", TIMES);
}

TEST(times_are_never_negative)
{
	begin("a");
	leaf("b", 0, 0);
	end(0);
	script_trace()->status.hit_ps *= 100;
	script_save();
	EXPECT_STREQ("b,0,0 a,0,0 ", TIMES);
}

TEST(an_unknown_cost_gives_unknown_times)
{
	begin("a");
	leaf("b", 7, 0);
	open_as(hit("probed"), "probed", 0);
	end(0);
	end(0);
	script_trace()->status.return_ps = 0;
	script_save();
	EXPECT_STREQ("b,7,7 probed,, a,, ", TIMES);
}

TEST(a_gap_makes_only_the_calls_around_it_unknown)
{
	begin("a");
	leaf("before", 1, 0);
	begin("b");
	synth_lose(script.synth, 0, 2);
	leaf("after", 2, 0);
	end(0);
	end(0);
	begin("elsewhere");
	synth_lose(script.synth, 1, 2);
	script.cpu = 1;
	hit("x")->tid++;
	script.cpu = 0;
	end(0);
	script_save();
	EXPECT_STREQ("before,1,1 after,2,2 b,, a,, elsewhere,10,10 ", TIMES);
}

TEST(a_task_may_leave_a_cpu_that_is_losing_records)
{
	begin("moves");
	script.cpu = 1;
	end(0);
	begin("flees");
	synth_lose(script.synth, 1, 2);
	script.cpu = 0;
	end(0);
	script.cpu = 1;
	hit("later");
	script_save();
	EXPECT_STREQ("moves,0,0 flees,, ", TIMES);
}

TEST(a_coarse_clock_does_not_confuse_nested_calls)
{
	begin("a");
	script.now = script.entries[0].time;
	begin("b");
	script.depth--;
	end(0);
	script_save();
	EXPECT_STREQ("a,root,, ", DUMP_ROWS("-f Type::return -J Function,Caller,NetNSec,Note"));
}

TEST(a_tail_call_lies_within_the_wrapped_call_that_made_it)
{
	struct kt_event *tail;

	begin("a");
	begin("head");
	tail = hit("tail");
	tail->caller = script.entries[1].caller;
	tail->sp = script.entries[1].sp - 32;
	open_as(tail, "tail", KT_EVENTF_WRAPPED);
	work(9);
	for (int i = 0; i < 3; i++)
		end(0);
	script_save();
	EXPECT_STREQ("tail,9,9 head,9,0 a,9,0 ", TIMES);
	EXPECT_STREQ("task,0,unseen,root task,1,entry,a task,2,entry,head task,3,entry,tail "
		     "task,3,return,tail task,2,return,head task,1,return,a ", TREE);
}

TEST(a_call_may_return_at_another_level)
{
	struct kt_event *timers;

	script.in_irq = true;
	begin("irq_exit");
	script.in_irq = false;
	timers = hit("timers");
	timers->context.in_softirq = 1;
	end(0)->context.in_hardirq = 0;
	script_save();
	EXPECT_STREQ("irq,0,unseen,root irq,1,entry,irq_exit irq,1,return,irq_exit "
		     "softirq,0,unseen,irq_exit softirq,1,entry,timers ", TREE);
}

#define TOP(options) \
	dump_output("ktracedump --top --format jsonl " options " t.kt | " \
		    "jq -j '[.Function // .Comm, .NetNSec, .SelfNSec] | tostring'")

/* f calls itself directly and by way of g, and each call works for 100 ns. */
static void recurse(void)
{
	for (int i = 0; i < 4; i++) {
		begin(i == 2 ? "g" : "f");
		work(100);
	}
	for (int i = 0; i < 3; i++)
		end(0);
}

TEST(top_counts_the_time_of_a_recursion_once)
{
	recurse();
	end(0);
	script_save();
	EXPECT_STREQ("[\"f\",400,300][\"g\",200,100]", TOP(""));
	EXPECT_STREQ("[\"f\",400,300]", TOP("-f Type::return -f Function::f"));
	EXPECT_STREQ("[\"synth\",400,400]", TOP("--by Comm"));
	/* Entries have no Ret, so there is no telling which calls lie within which. */
	EXPECT_HOLDS(TOP("--by Ret"), "[null,null,400]");
}

TEST(top_keeps_the_time_within_a_call_that_never_returns)
{
	recurse();
	script_save();
	EXPECT_STREQ("[\"f\",300,200][\"g\",200,100]", TOP(""));
}

TEST(top_sorts_by_any_of_its_columns_and_marks_partial_sums)
{
	leaf("short", 10, 0);
	begin("short");
	synth_lose(script.synth, 0, 1);
	end(0);
	leaf("long", 500, 0);
	hit("plain");
	script_save();
	EXPECT_STREQ("[\"long\",500,500][\"short\",10,10][\"plain\",null,null]",
		     TOP("-S -SelfNSec"));
	EXPECT_STREQ("[\"short\",10,10][\"long\",500,500][\"plain\",null,null]", TOP("-S net"));
	EXPECT_HOLDS(dump_output("ktracedump --top t.kt"), ">=10 ns");
	EXPECT_HOLDS(dump_output("ktracedump --top t.kt"), "cost is unknown: 1\n");
	EXPECT_REFUSED("ktracedump --top -S Colour t.kt", 2, "cannot sort by 'Colour'");
}

TEST(latency_gives_net_and_self_times)
{
	recurse();
	end(0);
	script_save();
	EXPECT_HOLDS(dump_output("ktracedump --latency g t.kt"),
		     "mean net 200 ns, mean self 100 ns, of 1 call\n");
	EXPECT_STREQ("[221,200,100]\n",
		     dump_output("ktracedump --latency g --format jsonl t.kt | jq -c "
				 "'select(.Kind == \"call\") | [.NSec, .NetNSec, .SelfNSec]'"));
}

TEST_HARNESS_MAIN
