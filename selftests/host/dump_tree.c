// SPDX-License-Identifier: GPL-2.0-only
/* How calls nest, in ktracedump --tree and the formats that share its engine. */
#include <sys/resource.h>

#include "kselftest_harness.h"
#include "lib/dump.h"
#include "lib/story.h"

#define IRQ_STACK	0x100000

static struct synth *synth;
static u64 now;
static u32 cpu;

static struct kt_event *call(const char *function, const char *caller, u32 site, u64 depth)
{
	synth = synth ?: synth_new(2);
	return story_call(synth, cpu, now += 1000, function, caller, site, depth);
}

static struct kt_event timed(struct kt_event *rec)
{
	rec->flags = KT_EVENTF_PAIRED;
	return *rec;
}

/* The Call column, with a bar after each line, and = before each track. */
static const char *tree(void)
{
	dump_save(synth_source(synth));
	return dump_output("ktracedump --tree t.kt >o && grep -v '^#' o | cut -c42- | "
			   "sed 's/^Call$/=/' | tr '\\n' '|'");
}

TEST(callers_and_stack_pointers_nest_calls)
{
	call("a", "root", 0, 100);
	call("b", "a", 0, 200);
	call("b", "b", 0, 300);
	call("c", "b", 1, 400);
	call("c", "b", 1, 300);
	call("d", "a.cold", 0, 200);
	call("a", "root", 0, 100);
	EXPECT_STREQ("=|(root)|  a|    b|      b|        c|      c|    d|  a|", tree());
}

TEST(untraced_callers_are_named_and_guesses_marked)
{
	call("a", "root", 0, 100);
	call("b", "hidden", 0, 300);
	call("c", "hidden", 1, 300);
	call("d", "c", 0, 500);
	/* Too shallow to have come by way of c, whose own calls start deeper. */
	call("e", "other", 0, 400);
	call("f", "do_syscall_64", 0, 600);
	EXPECT_STREQ("=|(root)|  a|    (hidden) [?]|      b|      c|        d|      (other) [?]|"
		     "        e|(do_syscall_64)|  f|", tree());
}

TEST(a_frame_on_arm64_is_at_least_16_bytes)
{
	call("a", "root", 0, 96);
	call("b", "hidden", 0, 112);
	synth_trace(synth)->info.arch = KT_ARCH_ARM64;
	EXPECT_STREQ("=|(root)|  a|  (hidden) [?]|    b|", tree());
}

TEST(tail_calls)
{
	struct kt_event head;

	call("read", "root", 0, 100);
	call("write", "root", 0, 100);
	for (int i = 0; i < 2; i++) {
		call("head", "write", 0, 200);
		call("tail", "write", 0, 200);
	}
	head = timed(call("head", "write", 1, 200));
	call("tail", NULL, 0, 200)->caller = synth_function(synth, "arch_rethook_trampoline");
	story_return(synth, 0, now + 1, head, 0);
	EXPECT_HOLDS(tree(), "=|(root)|  read|  write|    head|      tail [tail?]|    head|"
		     "      tail [tail?]|    head {|      tail|    } head = ");
}

TEST(interrupts_are_set_apart)
{
	call("a", "root", 0, 100);
	for (int i = 0; i < 2; i++) {
		call("tick", "gate", 0, IRQ_STACK)->context.in_hardirq = 1;
		call("nmi", "nmi_gate", 0, 2 * IRQ_STACK)->context.in_nmi = 1;
		call("timers", "tick", 0, IRQ_STACK + 100)->context.in_hardirq = 1;
		/* The count says "task" again, but the stack is the interrupt's. */
		call("irq_exit", "gate", 1, IRQ_STACK)->psr = 0;
		call("b", "a", 0, 200);
	}
	EXPECT_STREQ("=|(root)|  a|    b|    b|"
		     "=|(gate)|  tick|    timers|  irq_exit|(gate)|  tick|    timers|  irq_exit|"
		     "=|(nmi_gate)|  nmi|(nmi_gate)|  nmi|", tree());
}

TEST(a_task_is_followed_between_cpus_but_not_across_a_gap)
{
	timed(call("a", "root", 0, 100));
	call("x", "idle", 0, 100)->tid = 0;
	cpu = 1;
	call("y", "idle", 0, 100)->tid = 0;
	call("b", "a", 0, 200);
	synth_lose(synth, 1, 3);
	call("c", "b", 0, 300);
	EXPECT_STREQ("=|(root)|  a {|    b|  } a, no return seen|-- records may be missing here --|"
		     "(b)|  c|=|(idle)|  x|=|(idle)|  y|", tree());
}

TEST(a_thread_id_that_is_used_again_is_another_task)
{
	timed(call("do_exit", "root", 0, 100));
	call("b", "hidden", 0, 300)->pid++;
	EXPECT_STREQ("=|(root)|  do_exit {|  } do_exit, no return seen|=|(hidden)|  b|", tree());
	EXPECT_STREQ("100 100 101 101 ",
		     dump_output("ktracedump --format perfetto t.kt | "
				 "jq -j '.traceEvents[] | select(.ph == \"E\") | .pid, \" \"'"));
}

TEST(a_return_settles_what_depth_cannot)
{
	struct kt_event a = timed(call("a", NULL, 0, 100));

	call("b", "hidden", 0, 300);
	story_return(synth, 1, now + 500, a, 0);
	call("c", "hidden", 0, 300);
	dump_save(synth_source(synth));
	EXPECT_STREQ("0,entry,a,, 1,unseen,hidden,open, 2,entry,b,caller, 0,return,a,,1500 "
		     "0,unseen,hidden,, 1,entry,c,caller, ",
		     dump_output("ktracedump --tree --format csv t.kt | sed 1d | cut -d, -f7-11 | "
				 "tr '\\n' ' '"));
}

TEST(samples_are_folded_apart_from_calls)
{
	u64 stack[2];

	call("a", NULL, 0, 100);
	stack[0] = synth_function(synth, "inner") + 1;
	stack[1] = synth_function(synth, "outer") + 1;
	synth_record(synth, 0, KT_EVENT_SAMPLE, now + 1)->ip = stack[0];
	synth_part(synth, KT_PART_KERNEL_STACK, 2, 0, stack, sizeof(stack));
	dump_save(synth_source(synth));
	EXPECT_STREQ("synth;a 1\n", dump_output("ktracedump --format folded t.kt"));
	EXPECT_STREQ("synth;outer;inner 1\n",
		     dump_output("ktracedump --format folded -f Type::sample t.kt"));
}

TEST(samples_of_two_events_are_not_added_and_a_cut_keeps_its_place)
{
	u64 kernel, user = 0x1000;
	struct kt_config *config;

	synth = synth_new(1);
	kernel = synth_function(synth, "inner") + 1;
	config = &synth_trace(synth)->config;
	config->samplers[0] = (struct kt_sampler){ .id = 1, .event.name = "profile" };
	config->samplers[1] = (struct kt_sampler){ .id = 2, .event.name = "faults" };
	config->nr_samplers = 2;
	for (u32 id = 1; id <= 2; id++) {
		synth_record(synth, 0, KT_EVENT_SAMPLE, id)->sample.sampler = id;
		synth_part(synth, KT_PART_KERNEL_STACK, 1, KT_PART_CUT, &kernel, sizeof(kernel));
		synth_part(synth, KT_PART_USER_STACK, 1, 0, &user, sizeof(user));
	}
	dump_save(synth_source(synth));
	EXPECT_STREQ("[profile];synth;0x1000;[cut];inner 1\n[faults];synth;0x1000;[cut];inner 1\n",
		     dump_output("ktracedump --format folded t.kt"));
}

TEST(the_page_shows_where_a_full_ring_stopped)
{
	call("a", NULL, 0, 100);
	synth_lose(synth, 0, 7);
	dump_save(synth_source(synth));
	EXPECT_HOLDS(dump_output("ktracedump --format html t.kt"), "\"bins\":[[1,0,7,1]]");
}

TEST(names_stay_text)
{
	dump_save(synth_source(story_new()));
	EXPECT_STREQ("", dump_output("for o in --tree '--top --by Mark' '--top --by Comm' "
				     "'--format folded' '--format perfetto' '--format html'; do "
				     "ktracedump $o t.kt || echo $o; done | tr -dc '\\033'"));
	EXPECT_HOLDS(dump_output("ktracedump --tree t.kt"), "mark: \\x1b[31m");
	EXPECT_HOLDS(dump_output("ktracedump --tree --format csv t.kt"), ",\"'=1+1");
	EXPECT_HOLDS(dump_output("ktracedump --top --by Comm --format csv t.kt"), "\"a\"\"b,c;d\"");
	EXPECT_HOLDS(dump_output("ktracedump --latency vfs_read --format jsonl t.kt | jq -r .Comm"),
		     "a\"b,c;d");
	EXPECT_HOLDS(dump_output("ktracedump --format folded t.kt"), "a\"b,c\\x3bd;sys_read;");
	EXPECT_STREQ("</script><script>hacked=1</script>\n\033[31m\n",
		     dump_output("ktracedump --format perfetto t.kt | "
				 "jq -r '.traceEvents[] | select(.cat == \"mark\") | .name'"));
	EXPECT_EQ(NULL, strstr(dump_output("ktracedump --format html t.kt"), "<script>hacked"));
}

/* More tasks and paths than are held at once. */
TEST(no_call_is_lost_to_the_bounds_on_memory)
{
	struct rusage usage;

	dump_save(story_churn(800000));
	EXPECT_STREQ("700000\n", dump_output("ktracedump --format folded t.kt | "
					     "awk '{ n += $NF } END { print n }'"));
	EXPECT_STREQ("700000\n",
		     dump_output("ktracedump --tree --format csv t.kt | grep -c ,entry,"));
	EXPECT_STREQ("700000\n", dump_output("ktracedump --format html t.kt | "
					     "grep -o '{\"summary.*}' | "
					     "jq '.flame.nodes | map(.[2] + .[3]) | add'"));
	getrusage(RUSAGE_CHILDREN, &usage);
	EXPECT_LT(usage.ru_maxrss, 100 * 1024);
}

/* Task 1 is in wait4 while @count others come, each making a timed call of @last and no return. */
static void save_long_wait(u32 count, u32 calls_each, const char *last)
{
	struct kt_event *event = call("wait4", "do_syscall_64", 0, 100), wait;

	event->tid = 1;
	event->arg[0] = 0xabc;
	wait = timed(event);
	for (u32 tid = 1000; tid < 1000 + count; tid++) {
		for (u32 depth = 1; depth <= calls_each; depth++) {
			event = call(depth < calls_each ? "outer" : last, NULL, 0, 100 * depth);
			event->tid = tid;
			timed(event);
		}
	}
	call("reap", "wait4", 0, 200)->tid = 1;
	story_return(synth, 0, wait.time + 7760000000, wait, 0);
	dump_save(synth_source(synth));
}

#define WAIT_IN_PERFETTO \
	"ktracedump --format perfetto t.kt 2>notes | grep '\"name\":\"wait4' | sed 's/,$//' | " \
	"jq -sc '[map(.ph), .[1].ts - .[0].ts]'"

TEST(an_open_call_outlasts_any_number_of_tasks_that_exit)
{
	struct rusage usage;

	/* They leave more calls without a return than the table of open calls could hold. */
	save_long_wait(100000, 4, "do_exit");
	EXPECT_STREQ("[[\"B\",\"E\"],7760000]\n", dump_output(WAIT_IN_PERFETTO));
	EXPECT_STREQ("# Orphans: 0 returns without an entry, 400,000 entries without a return\n",
		     dump_output("ktracedump --tree t.kt >o && "
				 "grep -E 'Orphans|bound' o | tr -s ' '"));
	EXPECT_STREQ("1\n", dump_output("grep -c '^# TID 1 ' o"));
	EXPECT_HOLDS(dump_output("grep '} wait4' o"), "7.76 s");
	EXPECT_STREQ("synth;do_syscall_64;wait4;reap 1\n",
		     dump_output("ktracedump --format folded t.kt | grep reap"));
	EXPECT_HOLDS(dump_output("ktracedump --latency wait4 t.kt"), "0xabc");
	EXPECT_HOLDS(dump_output("ktracedump --format html t.kt"), "\"max\":7760000000");
	getrusage(RUSAGE_CHILDREN, &usage);
	EXPECT_LT(usage.ru_maxrss, 100 * 1024);
}

TEST(forty_thousand_tasks_can_wait_at_once)
{
	save_long_wait(40000, 1, "futex_wait");
	EXPECT_STREQ("[[\"B\",\"E\"],7760000]\n", dump_output(WAIT_IN_PERFETTO));
	EXPECT_EQ(NULL, strstr(dump_output("cat notes"), "bound memory"));
}

TEST(past_the_bound_the_longest_wait_is_kept_and_the_losses_are_told)
{
	struct rusage usage;

	save_long_wait(300000, 1, "futex_wait");
	EXPECT_STREQ("[[\"B\",\"E\"],7760000]\n", dump_output(WAIT_IN_PERFETTO));
	EXPECT_HOLDS(dump_output("cat notes"), "open calls ended early");
	EXPECT_HOLDS(dump_output("cat notes"), "were given up, as too many calls were open");
	EXPECT_STREQ("1\n1\n1\n",
		     dump_output("for o in --tree '--format folded' '--format html'; do "
				 "ktracedump $o t.kt 2>&1 | grep -c 'ended early'; done"));
	EXPECT_HOLDS(dump_output("ktracedump --latency wait4 t.kt"), "0xabc");
	getrusage(RUSAGE_CHILDREN, &usage);
	EXPECT_LT(usage.ru_maxrss, 100 * 1024);
}

TEST(a_task_that_was_forgotten_and_runs_again_is_counted)
{
	call("a", "root", 0, 100)->tid = 1;
	for (u32 tid = 1000; tid < 51000; tid++)
		call("b", "root", 0, 100)->tid = tid;
	call("c", "a", 0, 200)->tid = 1;
	dump_save(synth_source(synth));
	EXPECT_HOLDS(dump_output("ktracedump --tree t.kt | tail"),
		     "0 open calls ended early, and nesting restarted in 1 task\n");
}

TEST_HARNESS_MAIN
