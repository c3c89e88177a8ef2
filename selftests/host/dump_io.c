// SPDX-License-Identifier: GPL-2.0-only
/* ktracedump's command line, files, pipes and memory. */
#include <sys/resource.h>

#include "kselftest_harness.h"
#include "lib/dump.h"

TEST(help_and_version)
{
	EXPECT_HOLDS(dump_output("ktracedump --help"), "-f COL:FLAGS:REGEX");
	EXPECT_HOLDS(dump_output("ktracedump '-?'"), "Usage: ktracedump");
	EXPECT_STREQ("ktracedump " KT_VERSION "\n", dump_output("ktracedump --version"));
}

TEST(bad_usage)
{
	EXPECT_REFUSED("ktracedump --nope", 2, "unknown option --nope");
	EXPECT_REFUSED("ktracedump -NZF", 2, "unknown option -Z");
	EXPECT_REFUSED("ktracedump -J", 2, "-J needs an argument");
	EXPECT_REFUSED("ktracedump --last", 2, "--last needs an argument");
	EXPECT_REFUSED("ktracedump --per-cpu=1", 2, "--per-cpu takes no argument");
	EXPECT_REFUSED("ktracedump --format xml", 2, "unknown format 'xml'");
	EXPECT_REFUSED("ktracedump a b", 2, "one trace at a time");
	EXPECT_REFUSED("ktracedump -D a", 2, "-D reads the live rings");
	EXPECT_REFUSED("ktracedump -o b --last 1 a", 2, "-o saves the whole trace");
	EXPECT_REFUSED("ktracedump -Dm", 2, "choose one");
	EXPECT_REFUSED("ktracedump -m", 1, "vmcore");
	EXPECT_REFUSED("ktracedump --top --tree a", 2, "different reports");
	EXPECT_REFUSED("ktracedump --tree -a a", 2, "-a does not go with --tree");
	EXPECT_REFUSED("ktracedump --top 5 a", 2, "write --top=5");
	EXPECT_REFUSED("ktracedump a --locks all", 2, "write --locks=all");
	EXPECT_REFUSED("ktracedump -NF -f Function::x a", 2, "no filter or window");
	EXPECT_REFUSED("ktracedump -N -S Cpu a", 2, "takes no -S");
}

TEST(bad_files)
{
	dump_save(synth_workload(1, 2, 100));
	EXPECT_REFUSED("ktracedump missing.kt", 1, "missing.kt: No such file");
	EXPECT_REFUSED("ktracedump /bin/sh", 1, "/bin/sh");
	EXPECT_REFUSED("ktracedump --vmlinux /bin/sh t.kt", 1, "/bin/sh");
}

TEST(a_cut_file_gives_its_records_and_a_warning)
{
	dump_save(synth_workload(1, 2, 400000));
	dump_output("head -c $(($(wc -c <t.kt) * 3 / 4)) t.kt >cut.kt");
	EXPECT_REFUSED("ktracedump cut.kt >text", 1, "cut short");
	EXPECT_GT(atoi(dump_output("grep -c function_ text")), 100000);
	EXPECT_REFUSED("cat cut.kt | ktracedump --last 1 -", 1, "cut short");
	EXPECT_REFUSED("ktracedump -o copy.kt cut.kt", 1, "cut short");
	EXPECT_REFUSED("ktracedump --diff cut.kt t.kt", 1, "cut short");
	EXPECT_REFUSED("ktracedump --from end cut.kt", 1, "no such marker (but cut.kt is cut");
}

TEST(source_lines_survive_the_copying_of_a_pipe)
{
	struct synth *synth = synth_new(1);
	struct kt_source *source;
	struct kt_image *image;

	synth_call(synth, 0, 100, "f", "g");
	source = synth_source(synth);
	image = kt_symtab_image(&source->trace.symtab, "vmlinux");
	memcpy(image->build_id, "\x12\x34\x56\x78", 4);
	image->build_id_bytes = 4;
	dump_save(source);
	dump_output("printf '%s\\n' 'f: nop' '.org 0x100' 'g: nop' '.org 0x200' nop >toy.s && "
		    "as -g -o a.o toy.s && "
		    "ld -e 0 -Ttext=0xffffffff81000000 --build-id=0x12345678 -o toy a.o");
	EXPECT_HOLDS(DUMP_ROWS("-J Line --vmlinux toy"), "toy.s:3");
	EXPECT_HOLDS(dump_output("cat t.kt | ktracedump --vmlinux toy --last 1 -"), "toy.s:3");
}

TEST(a_saved_copy_reads_the_same)
{
	dump_save(synth_workload(1, 3, 20000));
	dump_output("ktracedump -AF t.kt >first && ktracedump -o a.kt t.kt && "
		    "cat a.kt | ktracedump -o - - >b.kt && ktracedump -AF b.kt | cmp - first");
	EXPECT_REFUSED("ln t.kt same.kt && ktracedump -o same.kt t.kt", 2, "onto itself");
	dump_output("ktracedump -AF t.kt | cmp - first");
}

TEST(write_errors_are_reported)
{
	dump_save(synth_workload(1, 2, 20000));
	EXPECT_REFUSED("ktracedump t.kt >/dev/full", 1, "No space left");
	EXPECT_REFUSED("ktracedump -N t.kt >/dev/full", 1, "No space left");
	EXPECT_REFUSED("ktracedump --per-cpu t.kt >/dev/full", 1, "No space left");
	EXPECT_REFUSED("ktracedump -o /dev/full t.kt", 1, "No space left");
}

/* If ktracedump stops early, so does the cat that feeds it. */
TEST(a_closed_pipe_ends_it_early_and_quietly)
{
	dump_save(synth_workload(1, 2, 2000000));
	EXPECT_STREQ("", dump_output("{ ktracedump t.kt | head -1 >/dev/null; } 2>&1"));
	EXPECT_STREQ("stopped\n",
		     dump_output("trap '' PIPE; { { cat t.kt 2>/dev/null || echo stopped >&2; } | "
				 "ktracedump - | head -1 >/dev/null; } 2>&1"));
}

/* The records come to 200 MB, and their text to more. */
TEST(memory_stays_bounded)
{
	struct rusage usage;

	dump_save(synth_workload(1, 4, 2000000));
	EXPECT_STREQ("2000001\n", dump_output("ktracedump t.kt | grep -vc '^#'"));
	EXPECT_STREQ("1900001\n",
		     dump_output("cat t.kt | ktracedump --last 1900000 - | grep -vc '^#'"));
	EXPECT_STREQ("2000000 0\n",
		     dump_output("ktracedump --per-cpu -J SeqNum t.kt | awk '/function_/ { "
				 "n++; bad += $1 != seen[$3]++ || $3 < cpu; cpu = $3 } "
				 "END { print n, bad }'"));
	ASSERT_EQ(0, getrusage(RUSAGE_CHILDREN, &usage));
	EXPECT_LT(usage.ru_maxrss, 100 * 1024);
}

TEST_HARNESS_MAIN
