// SPDX-License-Identifier: GPL-2.0-only
/* ktracedump --root, --depth, --min-time and --weight, and exports without guesses. */
#include "kselftest_harness.h"
#include "lib/script.h"

#define TREE(options) \
	dump_output("ktracedump --tree --format csv " options " t.kt >o && " \
		    "awk -F, '$8 != \"return\" && NR > 1 { printf \"%s%s \", $7, $9 }' o")
#define FOLDED(options) \
	dump_output("ktracedump --format folded " options " t.kt >o && " \
		    "LC_ALL=C sort o | tr '\\n' '|'")
#define SLICES(options) \
	dump_output("ktracedump --format perfetto " options " t.kt | jq -j '.traceEvents[] | " \
		    "if .ph == \"B\" then .name + \"(\" " \
		    "elif .ph == \"E\" then \")\" else empty end'")
#define PAGE(options, query) \
	dump_output("ktracedump --format html " options " t.kt | grep -o '{\"summary.*}' | " \
		    "jq -c '" query "'")

/* sync takes 3 us, of which io takes 2 and quick 0.1. Another call of quick lies outside it. */
static void save_sync(void)
{
	leaf("quick", 5, 0);
	begin("syscall");
	begin("sync");
	work(300);
	leaf("quick", 100, 0);
	begin("wait");
	work(600);
	hit("plain");
	leaf("io", 2000, 0);
	end(0);
	end(0);
	end(0);
	script_save();
}

TEST(the_tree_is_limited_by_root_depth_and_time)
{
	save_sync();
	EXPECT_STREQ("0root 1quick 1syscall 2sync 3quick 3wait 4plain 4io ", TREE(""));
	EXPECT_STREQ("0sync 1quick 1wait 2plain 2io ", TREE("--root sync"));
	EXPECT_STREQ("0sync 1quick 1wait ", TREE("--root vmlinux:sync --depth 1"));
	EXPECT_STREQ("0quick 0quick ", TREE("--root quick --depth 0"));
	EXPECT_STREQ("0root 1quick 1syscall ", TREE("--depth 0"));
	EXPECT_STREQ("0root 1syscall 2sync 3wait 4io ", TREE("--min-time 2007ns"));
	EXPECT_STREQ("0sync 1wait ", TREE("--root sync --min-time 2008ns"));
}

TEST(an_entry_that_was_held_back_keeps_its_place_and_time)
{
	save_sync();
	EXPECT_STREQ("6,1.000000447,entry,,, 10,1.000003078,return,2631,2600,600 ",
		     dump_output("ktracedump --tree --format csv --min-time 1us t.kt | "
				 "grep ,wait, | cut -d, -f1,6,8,11,13,14 | tr '\\n' ' '"));
}

TEST(a_call_with_no_return_is_shown_if_it_is_known_to_have_lasted)
{
	begin("hung");
	work(5000);
	begin("last");
	script.tid++;
	script.depth = 0;
	leaf("other", 1, 0);
	script_save();
	EXPECT_STREQ("0root 1hung 1hung ", TREE("--min-time 1us"));
}

TEST(the_exports_are_limited_too)
{
	save_sync();
	EXPECT_STREQ("synth;sync 1|synth;sync;quick 1|synth;sync;wait 1|",
		     FOLDED("--root sync --depth 1"));
	EXPECT_STREQ("sync(wait(io()))", SLICES("--root sync --min-time 1us"));
	EXPECT_STREQ("[[\"io\",1],[\"sync\",1],[\"wait\",1]]\n",
		     PAGE("--root sync --min-time 1us", "[.functions[] | [.name, .hits]]"));
	EXPECT_STREQ("1,quick\n", dump_output("ktracedump --top --root sync --format csv t.kt | "
					      "cut -d, -f1,10 | grep quick"));
}

TEST(time_weighs_self_times_and_hidden_calls_leave_theirs_to_their_callers)
{
	save_sync();
	EXPECT_STREQ("synth;sync 300|synth;sync;quick 100|synth;sync;wait 600|"
		     "synth;sync;wait;io 2000|", FOLDED("--weight time --root sync"));
	EXPECT_STREQ("synth;sync 3000|", FOLDED("--weight time --root sync --depth 0"));
	EXPECT_STREQ("synth;sync 400|synth;sync;wait 600|synth;sync;wait;io 2000|",
		     FOLDED("--weight time --root sync --min-time 1us"));
	EXPECT_HOLDS(dump_output("ktracedump --format folded --weight time t.kt 2>&1"),
		     "self time is unknown: 1 of 7");
	EXPECT_STREQ("3005\n", PAGE("", ".flame.nodes | map(.[4] + .[5]) | add"));
	EXPECT_STREQ("[3000,300]\n",
		     PAGE("", ".functions[] | select(.name == \"sync\") | .times | [.net, .self]"));
}

TEST(mistakes_are_named)
{
	hit("plain");
	script_save();
	EXPECT_REFUSED("ktracedump --tree --root absent t.kt", 1, "not among the trace's points");
	EXPECT_HOLDS(dump_output("ktracedump --tree --root plain -f Cpu::1 t.kt"),
		     "No call of plain");
	EXPECT_REFUSED("ktracedump --tree --min-time 1us t.kt", 1, "--min-time needs returns");
	EXPECT_REFUSED("ktracedump --format folded --weight time t.kt", 1, "needs returns");
	EXPECT_REFUSED("ktracedump --errors t.kt", 1, "--errors needs returns");
	EXPECT_REFUSED("ktracedump --tree --depth -1 t.kt", 2, "from 0 up");
	EXPECT_REFUSED("ktracedump --tree --min-time soon t.kt", 2, "--min-time: ");
	EXPECT_REFUSED("ktracedump --tree --root a --root b t.kt", 2, "one function");
	EXPECT_REFUSED("ktracedump --format folded --weight size t.kt", 2, "calls, time or offcpu");
	EXPECT_REFUSED("ktracedump --weight time t.kt", 2, "needs --format folded");
	EXPECT_REFUSED("ktracedump --depth 1 t.kt", 2, "needs --tree or --format perfetto");
}

static struct kt_event *call(const char *function, const char *caller, u64 depth)
{
	script_trace();
	work(1000);
	return story_call(script.synth, 0, script.now, function, caller, 0, depth);
}

TEST(without_returns_an_export_starts_a_new_stack_at_the_known_caller)
{
	call("a", "root", 100);
	call("b", "hidden", 300);
	/* Its caller shows that a was still running. */
	call("c", "a", 200);
	script_save();
	EXPECT_STREQ("0root 1a 2hidden 3b 2c ", TREE(""));
	EXPECT_STREQ("synth;hidden;b 1|synth;root;a 1|synth;root;a;c 1|", FOLDED(""));
	EXPECT_HOLDS(dump_output("ktracedump --format folded t.kt 2>&1"), "is not known: 1;");
	EXPECT_STREQ("root(a())hidden(b())root(a(c()))", SLICES(""));
	EXPECT_STREQ("[\"untimed\",\"untimed,unseen\"]\n",
		     dump_output("ktracedump --format perfetto t.kt | jq -c "
				 "'[.traceEvents[] | select(.name == \"a\") | .cat // empty]'"));
	EXPECT_STREQ("[1,3]\n", PAGE("", ".flame | [.detached, (.nodes | map(.[2]) | add)]"));
}

TEST(an_export_keeps_what_is_sure_of_a_guess)
{
	begin("timed");
	call("a", "timed", 300);
	call("head", "a", 400);
	call("tail", "a", 400);
	call("b", "hidden", 600);
	end(0);
	script_save();
	EXPECT_STREQ("root(timed(a(head()tail())hidden(b())))", SLICES(""));
}

TEST_HARNESS_MAIN
