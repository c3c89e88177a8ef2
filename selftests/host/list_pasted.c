// SPDX-License-Identifier: GPL-2.0-only
/*
 * Text that people paste into lists must give its frames and calls, and nothing else.
 * The samples are fixtures, written in the formats of the tools that they are named for.
 */
#include "lib/toy_fixture.h"

/* A real kernel has functions with these names, which text also has as words. */
static const char * const core_functions[] = {
	"ksys_read", "do_syscall_64", "pipe_read", "rw_verify_area", "__schedule", "schedule",
	"panic", "pointer", "count", "number", "read", "kthreadd", "crc16", "crc_t10dif",
	"put_buf", "set_f_pos", "wb_workfn", "out_free", "dump_stack", "unwind_backtrace",
	"function_trace_call", "abcdefgh",
};

FIXTURE(pasted) {
	struct toy_kernel kernel;
};

FIXTURE_SETUP(pasted)
{
	toy_boot_with(&self->kernel, core_functions, ARRAY_SIZE(core_functions));
}

FIXTURE_TEARDOWN(pasted)
{
	toy_free(&self->kernel);
}

static const char *messages(const struct toy_kernel *toy)
{
	static char text[4096];
	size_t used = 0;

	text[0] = '\0';
	kt_vec_each(skip, &toy->resolved.skips)
		if (used < sizeof(text))
			used += snprintf(text + used, sizeof(text) - used, "%s%s", used ? "\n" : "",
					 skip->message);
	return text;
}

/* How many messages there are besides the one that counts lines. */
static size_t own_messages(const struct toy_kernel *toy)
{
	size_t count = 0;

	kt_vec_each(skip, &toy->resolved.skips)
		count += skip->reason != KT_SKIP_LINES;
	return count;
}

/* Exactly these points, in the order of their addresses, and @count messages about entries. */
#define EXPECT_SKIPPING(points, count, text) do {				\
	EXPECT_POINTS(points, text);						\
	EXPECT_EQ(count, own_messages(&self->kernel))				\
		TH_LOG("%s", messages(&self->kernel));				\
} while (0)

#define EXPECT_GIVES(points, text)	EXPECT_SKIPPING(points, 0, text)

/* Exactly these points and no message at all, so that --strict passes. */
#define EXPECT_CLEAN(points, text) do {						\
	EXPECT_POINTS(points, text);						\
	EXPECT_STREQ("", messages(&self->kernel));				\
} while (0)

#define READ_PATH	"vfs_read ksys_read"
#define BOTH		"vfs_read vfs_write"

TEST_F(pasted, an_x86_oops_gives_only_its_frames)
{
	static const char * const lines[] = {
		"BUG: kernel NULL pointer dereference, address: 0000000000000008",
		"#PF: supervisor read access in kernel mode",
		"#PF: error_code(0x0000) - not-present page",
		"PGD 0 P4D 0",
		"Oops: 0000 [#1] PREEMPT SMP NOPTI",
		"CPU: 1 PID: 2 Comm: kthreadd Tainted: G           OE      6.12.0 #1 Debian 6.12-1",
		"Hardware name: QEMU Standard PC (i440FX + PIIX, 1996), BIOS 1.16.2 04/01/2014",
		"Workqueue: writeback wb_workfn (flush-8:0)",
		"RIP: 0010:pipe_read+0x1a/0x80",
		"Code: 90 90 0f 1f 44 00 00 <48> 8b 47 08",
		"RAX: ffffffff81000200 RBX: 0000000000000000 RCX: 0000000000000000",
		"Call Trace:",
		" <TASK>",
		" work+0x5/0x20 [twin_b]",
		" vfs_read+0x9c/0x310",
		" ksys_read.cold+0x4/0x10",
		"RIP: 0033:0x7f2a5c0e4a1d",
		" </TASK>",
		"Modules linked in: twin_b(OE) crc16(E) loop(+)",
		" crc_t10dif crct10dif_generic",
		"---[ end trace 0000000000000000 ]---",
		"Kernel panic - not syncing: Fatal exception",
		"Kernel Offset: 0x1200000 from 0xffffffff81000100 (relocation range: 0x0-0x1)",
	};
	static const char * const prefixes[] = {
		"", "[   12.345678] ", "[12345.678901][  T123] ", "<4>[   12.345678] ", "> ",
		"Dec 25 10:00:00 box kernel: ", "[Fri Dec 25 10:00:00 2026] ",
		"2026-12-25T10:00:00+00:00 box kernel: ",
	};

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
		char text[4096], *end = text;

		for (size_t j = 0; j < ARRAY_SIZE(lines); j++)
			end += sprintf(end, "%s%s\n", prefixes[i], lines[j]);
		EXPECT_GIVES(READ_PATH " pipe_read twin_b:work", text);
	}
}

TEST_F(pasted, the_frames_of_other_architectures)
{
	EXPECT_GIVES(READ_PATH " pipe_read",
		     "Unable to handle kernel NULL pointer dereference at virtual address 0008\n"
		     "pstate: 60400005 (nZCv daif +PAN -UAO -TCO -DIT -SSBS BTYPE=--)\n"
		     "pc : pipe_read+0x1c/0x80\nlr : vfs_read+0x9c/0x310\nsp : ffff800080003d10\n"
		     "Call trace:\n pipe_read+0x1c/0x80 (P)\n ksys_read+0x74/0x10c\n"
		     "Code: ???????? ???????? ???????? ???????? (???????\?)\n"
		     "SMP: stopping secondary CPUs\n");
	/* 32-bit Arm, as it is now and as it was. */
	EXPECT_GIVES("vfs_read dump_stack unwind_backtrace",
		     "PC is at vfs_read+0x10/0x14\n unwind_backtrace from dump_stack+0x10/0x14\n");
	EXPECT_CLEAN("dump_stack unwind_backtrace",
		     "[<c010e2a4>] (unwind_backtrace) from [<c010a8c4>] (dump_stack+0x10/0x14)\n");
	/* PowerPC, s390 and RISC-V. */
	EXPECT_CLEAN(READ_PATH, "NIP [c0000000004a1b2c] .vfs_read+0x2c/0x1c0\n"
		     "[c00000000a1b3d10] [c0000000004a2000] ksys_read+0x7c/0x140 (unreliable)\n");
	EXPECT_CLEAN(READ_PATH, "([<000000000042a1b2>] vfs_read+0x92/0x150)\n"
		     " [<000000000042a5f0>] ksys_read+0x68/0xf8\n");
	EXPECT_CLEAN(READ_PATH, "epc : vfs_read+0x1e/0x2a\n"
		     "[<ffffffff801a2b3c>] ksys_read+0x5e/0xc8\n");
}

TEST_F(pasted, reports_of_the_kernels_checkers)
{
	EXPECT_GIVES(READ_PATH " pipe_read",
		     "BUG: sleeping function called from invalid context at mm/slab.h:12\n"
		     "in_atomic(): 1, irqs_disabled(): 0, non_block: 0, pid: 12, name: cat\n"
		     "1 lock held by cat/12:\n"
		     " #0: ffff888003a1b068 (&pipe->mutex){+.+.}-{3:3}, at: pipe_read+0x7a/0x4b0\n"
		     "BUG: KASAN: slab-use-after-free in vfs_read+0x12/0x80\n"
		     "Read of size 8 at addr ffff888003a1b068 by task kthreadd/2\n"
		     "WARNING: fs/read_write.c:12 at ksys_read+0x1/0x20, CPU#0: cat/12\n"
		     "==================================================================\n");
}

TEST_F(pasted, stacks_with_source_lines)
{
	EXPECT_CLEAN(READ_PATH " pipe_read",
		     "[ 1.5] RIP: 0010:pipe_read (fs/pipe.c:250)\n"
		     "[ 1.5] vfs_read (./include/linux/fs.h:12 fs/read_write.c:450)\n"
		     "ksys_read (fs/read_write.c:613)\n");
	EXPECT_GIVES(READ_PATH, " new_sync_read fs/read_write.c:389 [inline]\n"
		     " vfs_read fs/read_write.c:470 [inline]\n"
		     " ksys_read+0x12f/0x250 fs/read_write.c:613\n");
}

TEST_F(pasted, crash)
{
	EXPECT_GIVES("vfs_read pipe_read __schedule twin_a:work",
		     "crash> bt\n"
		     "PID: 2      TASK: ffff888003a1b000  CPU: 1    COMMAND: \"kthreadd\"\n"
		     " #0 [ffffc90000aa3a10] __schedule at ffffffff81aa4000\n"
		     " #1 [ffffc90000aa3b58] pipe_read at ffffffff81aa4fe6\n"
		     "    [exception RIP: vfs_read+22]\n"
		     "    RIP: ffffffff81000200  RSP: ffffc90000aa3c00  RFLAGS: 00010246\n"
		     "#10 [ffffc90000aa3c58] work at ffffffffc0000014 [twin_a]\n");
	EXPECT_CLEAN(READ_PATH, "     PC: ffff800008123456  [vfs_read+12]\n"
		     "     LR: ffff800008123400  [ksys_read+116]\n");
}

TEST_F(pasted, gdb_and_drgn)
{
	EXPECT_GIVES(READ_PATH " pipe_read schedule",
		     "(gdb) bt\n"
		     "#0  schedule () at kernel/sched/core.c:6700\n"
		     "#1  pipe_read (iocb=0xffffc900, fn=0xffffffff81000200 <vfs_write>) "
		     "at fs/pipe.c:1\n"
		     "#2  0xffffffff81000110 in vfs_read (file=<optimized out>,\n"
		     "    count=count@entry=4096, pos=0x0 <fixed_percpu_data>)\n"
		     "    at fs/read_write.c:450\n"
		     "#3  0xffffffff81000a10 in ksys_read (fd=3) at fs/read_write.c:613\n"
		     "#4  0x0000000000000000 in ?? ()\n");
	EXPECT_CLEAN(READ_PATH, "#0  vfs_read (fs/read_write.c:450:9)\n#1  ksys_read+0x5f/0xe0\n");
}

TEST_F(pasted, a_comment_that_starts_with_a_number_is_no_frame)
{
	EXPECT_CLEAN("vfs_read", "#1 schedule is hot\n#2 vfs_write (disabled)\n#3 panic()\n"
		     "# #1 [ffffc90000aa3b58] pipe_read at ffffffff81aa4fe6\n"
		     "# ksys_read+0x1/0x20\nvfs_read #1, see schedule()\n");
}

TEST_F(pasted, perf)
{
	EXPECT_GIVES(READ_PATH " pipe_read",
		     "kthreadd     2 [001]    12.345678:     250000 cpu-clock:\n"
		     "\tffffffff9a000310 vfs_read+0x10 ([kernel.kallsyms])\n"
		     "\tffffffff9a000a10 ksys_read ([kernel.kallsyms])\n"
		     "\t    7f2a5c0e4a1d read+0xd (/usr/lib/x86_64-linux-gnu/libc.so.6)\n"
		     "\t    55d0c0e41234 count (/usr/bin/wc)\n"
		     "\t    55d0c0e41234 Words::count(int)+0x12 (/usr/bin/wc)\n\n"
		     "cat 12 [000] 12.4: 1 cycles: "
		     "ffffffff9a000b10 pipe_read+0x1 ([kernel.kallsyms])\n");
	EXPECT_GIVES(READ_PATH " do_syscall_64 pipe_read",
		     "# Overhead  Command   Shared Object      Symbol\n"
		     "    12.50%  kthreadd  [kernel.kallsyms]  [k] pipe_read\n"
		     "            |\n"
		     "            ---vfs_read\n"
		     "               |--8.10%--ksys_read\n"
		     "               |          do_syscall_64\n"
		     "     3.00%  wc        libc.so.6          [.] read\n");
}

TEST_F(pasted, bpftrace_frames_are_no_offset_points)
{
	EXPECT_GIVES(READ_PATH " pipe_read",
		     "Attaching 1 probe...\n^C\n\n"
		     "@[\n    vfs_read+1\n    ksys_read+95\n]: 12\n"
		     "@stacks[kthreadd,\040\n    pipe_read+5\n]: 1\n");
	EXPECT_CLEAN(READ_PATH,
		     "\n        vfs_read+1\n        ksys_read+95\n        ksys_read+9\n");
	EXPECT_CLEAN(READ_PATH, "vfs_read+1\n\tksys_read+95\n");
	EXPECT_CLEAN(READ_PATH, "\tffffffff9a000301 vfs_read+1\n\tffffffff9a000a5f ksys_read+95\n");
}

TEST_F(pasted, offset_points_stay_what_they_are)
{
	EXPECT_CLEAN("vfs_read+0x8 ksys_read+0x4", "vfs_read+8\nksys_read+4\n");
	EXPECT_CLEAN("vfs_read+0x8 vfs_read+0xc", "  vfs_read+8\n  vfs_read+12\n");
	EXPECT_CLEAN("vfs_read+0x8 ksys_read", "  vfs_read+8\n  ksys_read\n");
}

TEST_F(pasted, bcc)
{
	EXPECT_GIVES(READ_PATH,
		     "Tracing 1 functions for \"vfs_read\"... Hit Ctrl-C to end.\n"
		     "  b'vfs_read'\n  ksys_read\n    -                kthreadd (2)\n        12\n\n"
		     "Detaching...\n");
	EXPECT_CLEAN(READ_PATH " pipe_read", "\t\tvfs_read+0x1 [kernel]\n"
		     "\t\tb'ksys_read+0x5f [kernel]'\n\t0 [<ffffffff9a000b10>] pipe_read+0x10\n");
	EXPECT_GIVES(BOTH, "FUNC                          COUNT\n"
		     "vfs_read                         12\n"
		     "b'vfs_write'                      3\nDetaching...\n");
}

TEST_F(pasted, folded_stacks_give_neither_the_task_nor_user_code)
{
	EXPECT_CLEAN(READ_PATH " schedule",
		     "kthreadd;main;count;read;ksys_read;vfs_read;inlined_away 12\n"
		     "Web Content;[unknown];vfs_read;schedule 3\n");
	EXPECT_CLEAN("vfs_read schedule", "cat;put_buf;read;schedule_[k];vfs_read_[k] 7\n");
	EXPECT_GIVES("", "kthreadd;main;read 1\n");
}

TEST_F(pasted, ftrace)
{
	EXPECT_GIVES("vfs_read pipe_read rw_verify_area schedule twin_a:work",
		     "# tracer: function_graph\n"
		     " 1)               |  vfs_read() {\n"
		     " 1) # 1026.451 us |    rw_verify_area();\n"
		     " 1)   0.120 us    |    work [twin_a]();\n"
		     " 1)               |    pipe_read(iocb=0xffffc900, to=0x0) {\n"
		     " 1) @ 120100.0 us |      schedule(); /* = 0x0 */\n"
		     " ------------------------------------------\n"
		     " 1)  kthreadd-2   =>    cat-12\n"
		     " 1)               |      /* see panic() */\n"
		     " 1) $ 1201000 us  |    } /* pipe_read */\n"
		     " 1) * 20100.00 us |  }\n");
	EXPECT_CLEAN("vfs_read do_syscall_64 twin_b:work",
		     "  kthreadd-2  [001] .....  13.062061: vfs_read <-ksys_read\n"
		     "  kthreadd-2  [001] .....  13.062062: work [twin_b] <-pipe_read\n"
		     " => do_syscall_64\n");
	EXPECT_CLEAN("vfs_read", "vfs_read (1)  \ttramp: 0xffffffffc0474000 "
		     "(function_trace_call+0x0/0x110) ->function_trace_call+0x0/0x110\n");
	EXPECT_CLEAN("vfs_read schedule",
		     "  Function      Hit    Time            Avg             s^2\n"
		     "  --------      ---    ----            ---             ---\n"
		     "  schedule       12    3456.7 us       288.0 us        1.2 us\n"
		     "  vfs_read        3    45.6 us         15.2 us         0.1 us\n");
	EXPECT_CLEAN("twin_a:work twin_a:probe", ":mod:twin_a\n");
	EXPECT_CLEAN("twin_b:work", "work\n!:mod:twin_a\n");
}

TEST_F(pasted, c_prototypes)
{
	EXPECT_GIVES(BOTH " ksys_read schedule put_buf",
		     "extern ssize_t vfs_read(struct file *, char __user *, size_t, loff_t *);\n"
		     "ssize_t vfs_write(struct file *file, const char __user *buf,\n"
		     "\t\t  size_t count,\n"
		     "\t\t  loff_t *pos)\n"
		     "asmlinkage __visible void __sched schedule(void)\n"
		     "static void *put_buf (void (*read)(int), int number);\n"
		     "ksys_read(\n\tcount,\n\t*buf\n);\n");
}

TEST_F(pasted, c_code_gives_its_calls)
{
	EXPECT_GIVES("vfs_read rw_verify_area",
		     "/*\n * schedule\n *\n * Never calls panic().\n */\n"
		     "#include <linux/fs.h>\n"
		     "{\n\tchar *buf;\n\tloff_t *f_pos;\n\t__be32 *buf;\n\tsize_t count;\n"
		     "\tif (!rw_verify_area(READ, file, pos, count))\n"
		     "\t\tgoto out_free;\n"
		     "\tcount = file->f_op->read(file) * ops.number(2);\n"
		     "\t*buf = vfs_read(file, buf, count, pos); // not vfs_write()\n"
		     "\treturn count;\n}\n"
		     "EXPORT_SYMBOL(schedule);\n");
}

TEST_F(pasted, prose_gives_only_its_calls)
{
	EXPECT_GIVES("", "Functions on the schedule path\n");
	EXPECT_GIVES("", "Kernel panic\nschedule latency\nschedule read now\nThe *read* count\n"
		     "Why panic?\nDon't schedule\nExclude: vfs_write\nthe number(s) of vfs_*\n"
		     "See https://example.org/schedule and fs/read_write.c:450\n"
		     "schedule (see below) is slow\nAll of `schedule` is in vfs_write+8\n");
	EXPECT_GIVES("", "The function is hot.  It has\nnot schedule but 2 more words\n");
	EXPECT_GIVES("", "- **vfs_read vfs_write**\nexcept vfs_*\n__u32 count;\n");
	EXPECT_GIVES(READ_PATH, "We panic when ksys_read()->vfs_read() finds a NULL pointer.\n");
	EXPECT_GIVES("vfs_read", "It is vfs_read() that makes us schedule\n");
	EXPECT_SKIPPING("vfs_read", 2, "vfs_read may schedule\n");
	EXPECT_CLEAN("vfs_read", "vfs_read // not schedule\n");
	EXPECT_CLEAN(BOTH, "vfs_read /* not schedule */ vfs_write # fs/*.c\n/* nor\npanic */");
}

TEST_F(pasted, an_exclusion_holds_whatever_follows_it)
{
	EXPECT_GIVES("vfs_read", "vfs_*\n!vfs_write is far too hot\n");
	EXPECT_GIVES("vfs_read", "vfs_*\n!vfs_write(struct file *file)\n");
	EXPECT_EQ(1, self->kernel.resolved.skips.n);
}

TEST_F(pasted, only_a_lone_star_means_everything)
{
	static const char * const lines[] = {
		"*********", "**", "* *", "* * *", "*:*", "*_*", "*.*", "???????? ????????",
		"?*", "[!0]*", "- *", "1. *", "\"*\"", "*,", "*/", "/*", "* 12", "12 *", "*()",
		"* !foo", "(*)", "* schedule is\n*\n* slow here", "char *", "SELECT * FROM t",
		"*:mod:*", ":mod:*",
	};
	size_t everything;

	for (size_t i = 0; i < ARRAY_SIZE(lines); i++) {
		char *text = kt_format("My functions\n%s\nvfs_read\n", lines[i]);

		EXPECT_POINTS("vfs_read", text);
		free(text);
	}
	EXPECT_SKIPPING("vfs_read", 1, "vfs_read *");
	EXPECT_SKIPPING("schedule", 1, "schedule, *");

	toy_resolve(&self->kernel, "vmlinux:* twin*:*");
	everything = self->kernel.resolved.points.n;
	EXPECT_LT(ARRAY_SIZE(core_functions), everything);
	toy_resolve(&self->kernel, "  * # all\n!vfs_read\n");
	EXPECT_EQ(everything - 1, self->kernel.resolved.points.n);
	toy_resolve(&self->kernel, "*%stop\n");
	EXPECT_EQ(everything, self->kernel.resolved.points.n);
}

TEST_F(pasted, a_table_gives_its_column_of_functions)
{
	EXPECT_CLEAN(BOTH, "function,count\nvfs_read,12\nvfs_write,3\n");
	EXPECT_CLEAN(BOTH,
		     "count;Function;note\r\n1,5;vfs_read;schedule\r\n;;\r\n\r\n2;vfs_write\r\n");
	EXPECT_CLEAN(BOTH, "#\tcaller\tFunction name\n1\tksys_read\tvfs_read\n2\t\tvfs_write()\n");
	EXPECT_CLEAN(BOTH, "\"note\",\"symbol\"\n\"a, \"\"panic\"\", #1\",\"vfs_read\"\n"
		     "\"b\",vfs_write,\"two lines,\nschedule,panic\nend\"\n");
	EXPECT_CLEAN(BOTH, "| Function | Caller |\n|---|:--|\n| `vfs_read()` | ksys_read |\n"
		     "| **vfs_write** | panic() |\n");
	EXPECT_CLEAN(BOTH, "Caller     Function\nksys_read  vfs_read\nschedule   vfs_write\n");
	EXPECT_CLEAN(BOTH, "hits,caller,function\n1,\"ksys_read\nschedule\",vfs_read\n"
		     "#N/A,ksys_read,vfs_write\n#3,ksys_read,panic\n");
	EXPECT_CLEAN(BOTH, "function,note\nvfs_read,\"never closed\nvfs_write,\n");
	EXPECT_CLEAN(BOTH, "Function\nvfs_read\nvfs_write\n");
	EXPECT_SKIPPING("vfs_read", 3, "function,count\nvfs_read+8,1\nvfs_wirte,2\nvfs_*,3\n*,4\n");
}

TEST_F(pasted, our_own_reports)
{
	EXPECT_CLEAN("vfs_read twin_b:work",
		     "Hits,Basis,PerSec,Function,Module,Callers\n"
		     "12,exact,3.5,vfs_read,vmlinux,\"ksys_read 90%, pipe_read 10%\"\n"
		     "3,exact,1.0,work,twin_b,\"schedule 100%\"\n");
	EXPECT_CLEAN("vfs_read twin_b:work", "# Records:   5, none lost\n"
		     "Hits  Returns  Function  Module   Callers\n"
		     "  12        3  vfs_read  vmlinux  ksys_read 90%, pipe_read 10%\n"
		     "   3           work      twin_b   schedule 100%\n");
	EXPECT_CLEAN(BOTH, "ZSeq Comm        Function   Caller\n"
		     "   1 kthreadd    vfs_read   ksys_read\n"
		     "   2 caf\u00e9 count  vfs_write  schedule\n");
	EXPECT_CLEAN("vfs_read",
		     "{\"Hits\":1,\"Function\":\"vfs_read\",\"Callers\":\"panic 100%\"}\n");
}

TEST_F(pasted, entries_around_a_table_are_still_entries)
{
	EXPECT_CLEAN(BOTH " ksys_read pipe_read schedule",
		     "schedule\nfunction,count,note\nvfs_read,12,\nksys_read\n\n"
		     "vfs_write, pipe_read\n");
	EXPECT_CLEAN(BOTH " ksys_read", "FUNC  COUNT\nvfs_read  12\nvfs_write ksys_read\n");
	EXPECT_GIVES(BOTH, "Function list\nvfs_read vfs_write\n");
}

TEST_F(pasted, a_row_without_a_heading_needs_one_name)
{
	EXPECT_CLEAN(BOTH " schedule", "     12 vfs_read\nvfs_write,3,1.5%\n2. schedule\n");
	EXPECT_GIVES("", "what,count\nvfs_read,12,ksys_read\n12 vfs_*\n");
}

TEST_F(pasted, lines_that_gave_nothing_are_counted_once)
{
	EXPECT_POINTS("vfs_read",
		      "# title\n\n  My hot functions\n-----\nvfs_read\nvfs_wirte\n1) | }\n");
	EXPECT_STREQ("list:6: skipped 'vfs_wirte': no such function; did you mean vfs_write?\n"
		     "list:3: skipped 'My hot functions' and 2 more lines: "
		     "no function stands there as an entry, a frame or a call",
		     messages(&self->kernel));
}

TEST_F(pasted, typos_among_entries_get_their_own_messages)
{
	EXPECT_SKIPPING("vfs_read", 2, "vfs_read xfs_iget xfs_ilock\n");
	EXPECT_SKIPPING("vfs_read schedule", 1, "vfs_read, schedule, pnaic\n");
	EXPECT_SKIPPING("schedule", 1, "schedule vfs_raed\n");
	EXPECT_SKIPPING("vfs_read", 1, "vfs_read vfs_write%retrun\n");
	EXPECT_SKIPPING("", 1, "schedle\n");
	EXPECT_SKIPPING("", 1, " xfs_iget+0x1/0x20 [xfs]\n xfs_iget+0x5/0x20 [xfs]\n");
	EXPECT_CLEAN(BOTH " ksys_read", "[\"vfs_read\", \"vfs_write\"]\nksys_read -> vfs_read\n");
}

TEST_F(pasted, a_condition_is_not_dropped)
{
	EXPECT_SKIPPING("", 3,
			"vfs_read(count>100000)\nvfs_read (count == 1)\nvfs_read()%return\n");
	EXPECT_GIVES("", "vfs_read if count > 100000\n");
}

TEST_F(pasted, no_part_of_an_argument_is_dropped)
{
	static const char * const arguments[] = {
		"vfs_read(count>100000)", "vfs_read(count)", "vfs_read (struct file *", "vfs_read(",
		"vfs_read()x", "vfs_read()%return", "vfs_read if count > 5", "vfs_read count=5",
		"vfs_write,vfs_read(1)", "vfs_read+0x1/0x20 (count>1)", "vfs_read>5ms",
		"vfs_read { count }", "ffffffff81000100 T vfs_read (x)",
	};
	struct toy_kernel *toy = &self->kernel;

	for (size_t i = 0; i < ARRAY_SIZE(arguments); i++) {
		kt_list_free(&toy->list);
		ASSERT_EQ(0, kt_list_add_entry(&toy->list, arguments[i]));
		EXPECT_STREQ("", toy_resolve_list(toy));
		EXPECT_NE(NULL, strstr(messages(toy), arguments[i]))
			TH_LOG("%s: %s", arguments[i], messages(toy));
	}
	kt_list_free(&toy->list);
	ASSERT_EQ(0, kt_list_add_slow(&toy->list, "vfs_read(fd)>5ms"));
	EXPECT_STREQ("", toy_resolve_list(toy));
	EXPECT_EQ(-EINVAL,
		  kt_global_resolve(&toy->symtab, "jiffies%return", &(struct kt_global){}));
}

TEST_F(pasted, an_argument_may_be_a_frame_or_a_star_among_entries)
{
	struct toy_kernel *toy = &self->kernel;

	ASSERT_EQ(0, kt_list_add_entry(&toy->list, "[ 1.5] ? work+0x1a/0x80 [twin_b]"));
	ASSERT_EQ(0, kt_list_add_entry(&toy->list, "ffffffff9a000300 T vfs_read"));
	ASSERT_EQ(0, kt_list_add_entry(&toy->list, "* `vfs_write()` # a comment"));
	EXPECT_STREQ(BOTH " twin_b:work", toy_resolve_list(toy));
	EXPECT_STREQ("", messages(toy));

	kt_list_free(&toy->list);
	ASSERT_EQ(0, kt_list_add_entry(&toy->list, "* !vmlinux:* !twin_a:*"));
	EXPECT_STREQ("twin_b:work", toy_resolve_list(toy));
}

TEST_HARNESS_MAIN
