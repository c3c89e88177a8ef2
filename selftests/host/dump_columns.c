// SPDX-License-Identifier: GPL-2.0-only
/* What ktracedump's columns hold, and how they are chosen and written. */
#include "kselftest_harness.h"
#include "lib/dump.h"
#include "lib/story.h"

#define MODULE_TEXT	0xffffffffc0000000ULL
#define LAYOUT_ID	7

/* An entry with every field set, one with none, and a marker. */
static struct synth *three_records(void)
{
	struct synth *synth = synth_new(2);
	struct kt_event *rec = synth_call(synth, 1, 5000000000, "vfs_read", "ksys_read");

	rec->pid = 41;
	rec->tid = 42;
	rec->context.preempt = 2;
	rec->psr = 0x246;
	rec->sp = 0xffffc90000013e58;
	memcpy(rec->comm, "cat\0left over", 13);
	for (int i = 0; i < KT_NR_ARGS; i++)
		rec->arg[i] = i ? 0x10 * i : -22;
	synth_part(synth, KT_PART_GLOBALS, 3, LAYOUT_ID << 8 | 0x5, (u64[]){ 0xaa, 0xbb, 0 }, 24);
	synth_call(synth, 1, 5000001500, "schedule", NULL);
	synth_mark(synth, 0, 5000002000, "warm");
	*kt_vec_push(&synth_trace(synth)->layouts) = (struct kt_layout){
		.head = { sizeof(struct kt_layout), KT_HIST_LAYOUT, LAYOUT_ID,
			  sizeof(struct kt_layout) },
		.nr_globals = 3,
		.globals = { { .name = "jiffies" }, { .name = "gone" }, { .name = "nr_threads" } },
	};
	return synth;
}

TEST(every_field_of_an_entry)
{
	dump_save(synth_source(three_records()));
	EXPECT_HOLDS(DUMP_ROWS("-J SeqNum,ZSeq,Type,Cpu,PID,TID,Comm,AbsTime,AbsSec"),
		     "0,0,entry,1,41,42,cat,5000000000,5.000000000 ");
	EXPECT_HOLDS(DUMP_ROWS("-J StkPtr,PSR,SpnD,SpnKind,TPR,Module,Function,Caller,COff"),
		     "0xffffc90000013e58,0x200,2,bound,task,vmlinux,vfs_read,ksys_read,0x15 ");
	EXPECT_HOLDS(DUMP_ROWS("-J arg"), "0xffffffffffffffea,0x10,0x20,0x30,0x40,0x50 ");
	EXPECT_STREQ(",, 1500,1500,1.500 ,, ", DUMP_ROWS("-J ElTime,ElNSec,ElUSec"));
	EXPECT_STREQ("0xaa,,0x0, ,,, ,,, ", DUMP_ROWS("-g"));
	EXPECT_HOLDS(dump_output("ktracedump -N t.kt"),
		     "global0=jiffies global1=gone global2=nr_threads\n");
	EXPECT_STREQ("mark,\"mark: warm\",warm,, ",
		     DUMP_ROWS("-J Type,Function,Mark,Module,arg0 --last 1"));
}

TEST(every_field_of_a_return)
{
	struct synth *synth = synth_new(1);
	struct kt_event *rec = synth_call(synth, 0, 1000, "f", NULL), entry;

	rec->flags = KT_EVENTF_PAIRED;
	entry = *rec;
	story_return(synth, 0, 1250, entry, 0xfffffffe);
	entry.time = 5000;
	story_return(synth, 0, 2000, entry, 7)->flags = KT_EVENTF_TRIGGER;
	dump_save(synth_source(synth));
	EXPECT_STREQ("entry,,,, return,-ENOENT,0xfffffffe,250, return,7,0x7,,trigger/orphan ",
		     DUMP_ROWS("-J Type,Ret,RawRet,DurNSec,Note"));
}

TEST(default_text)
{
	dump_save(synth_source(three_records()));
	EXPECT_STREQ(" ZSeq Cpu PID TID Comm AbsSec ElUSec SpnD TPR Function Caller SymArg0\n"
		     " 0 1 41 42 cat 5.000000000 - <=2 task vfs_read ksys_read 0xffffffffffffffea\n"
		     " 1 1 100 100 synth 5.000001500 1.500 0 task schedule - 0x0\n"
		     " 2 0 100 100 synth 5.000002000 - 0 task mark: warm - -\n",
		     dump_output("ktracedump t.kt | grep -v '^#' | tr -s ' '"));
}

TEST(json_has_types_and_nulls)
{
	dump_save(synth_source(three_records()));
	EXPECT_STREQ("[42,2,\"ksys_read\",\"0x10\",null]\n[100,0,null,\"0x0\",1500]\n",
		     dump_output("ktracedump -A --format jsonl -f Type::entry t.kt | "
				 "jq -c '[.TID, .SpnD, .Caller, .arg1, .ElTime]'"));
	dump_output("ktracedump -A --format csv t.kt | head -1 >csv && "
		    "ktracedump -A --format jsonl t.kt | jq -r 'keys_unsorted | join(\",\")' | "
		    "uniq | cmp - csv");
}

static void save_priorities(enum kt_arch arch, u32 psr_mask, u64 features)
{
	static const struct kt_context contexts[] = {
		{}, { .preempt = 1, .bh_off = 1 }, { .in_softirq = 1 },
		{ .in_softirq = 1, .in_hardirq = 1 }, { .in_hardirq = 1, .in_nmi = 1 },
	};
	struct synth *synth = synth_new(1);

	synth_trace(synth)->info.arch = arch;
	synth_trace(synth)->info.psr_mask = psr_mask;
	synth_trace(synth)->info.features = features;
	for (size_t i = 0; i < ARRAY_SIZE(contexts); i++) {
		struct kt_event *rec = synth_call(synth, 0, 100 + i, "f", NULL);

		rec->context = contexts[i];
		rec->psr = i < 3 ? 0x280 : 0;
	}
	dump_save(synth_source(synth));
}

TEST(priority_and_depth_on_each_kind_of_kernel)
{
	save_priorities(KT_ARCH_X86_64, KT_PSR_X86_IF, KT_FEAT_SPIN_BOUND);
	EXPECT_STREQ("task,0 task/bhoff,1 softirq,0 irq/irqoff,0 nmi/irqoff,0 ",
		     DUMP_ROWS("-J TPR,SpnD"));
	save_priorities(KT_ARCH_ARM64, KT_PSR_ARM64_I, 0);
	EXPECT_STREQ("task/irqoff task/bhoff/irqoff softirq/irqoff irq nmi ", DUMP_ROWS("-J TPR"));
	EXPECT_STREQ(",none ", DUMP_ROWS("-J SpnD,SpnKind --last 1"));
	save_priorities(KT_ARCH_X86_64, 0, 0);
	EXPECT_STREQ("nmi, ", DUMP_ROWS("-J TPR,PSR --last 1"));
}

TEST(a_call_that_ends_its_function_still_names_it)
{
	struct synth *synth = synth_new(1);
	u64 end = synth_function(synth, "oops") + SYNTH_FUNCTION_BYTES;

	synth_call(synth, 0, 100, "panic", NULL)->caller = end;
	synth_call(synth, 0, 200, "panic", NULL)->caller = 0x1234;
	dump_save(synth_source(synth));
	EXPECT_STREQ("oops,0x100 0x1234, ", DUMP_ROWS("-J Caller,COff"));
}

/* A module whose one function has two names. */
static void add_module(struct synth *synth, u32 id, const char *name, u64 loaded, u64 unloaded)
{
	struct kt_image *image = kt_zalloc(1, sizeof(*image));

	*image = (struct kt_image){
		.id = id, .load_time = loaded, .live_time = loaded, .unload_time = unloaded,
		.symbols = kt_zalloc(2, sizeof(*image->symbols)), .nr_symbols = 2,
		.strings = kt_format("%s_one%c%s_two", name, 0, name),
	};
	strcpy(image->name, name);
	for (int i = 0; i < 2; i++)
		image->symbols[i] = (struct kt_symbol){
			MODULE_TEXT, 0x40, KT_SYM_TEXT, image->strings + i * (strlen(name) + 5)
		};
	kt_symtab_add(&synth_trace(synth)->symtab, image);
}

TEST(names_follow_module_lifetimes_and_listed_aliases)
{
	struct synth *synth = synth_new(1);
	struct kt_source *source;

	add_module(synth, 1, "a", 100, 200);
	add_module(synth, 2, "b", 300, 0);
	for (u64 time = 50; time < 400; time += 100)
		synth_record(synth, 0, KT_EVENT_ENTRY, time)->ip = MODULE_TEXT + 4;
	synth_function(synth, "start_kernel");
	source = synth_source(synth);
	*kt_vec_push(&source->trace.points) = (struct kt_point){
		.address = MODULE_TEXT, .alias = 1, .listed_time = 110, .removed_time = 200,
		.state = KT_POINT_UNLOADED, .hits = 1,
	};
	dump_save(source);
	EXPECT_STREQ(",0xffffffffc0000004 a,a_two ,0xffffffffc0000004 b,b_one ",
		     DUMP_ROWS("-J Module,Function"));
	EXPECT_STREQ("# a:a_two # 1 hit, unloaded\n",
		     dump_output("ktracedump -NF t.kt | tail -1 | tr -s ' '"));
}

TEST(a_module_that_was_loaded_twice_is_one_module)
{
	struct synth *synth = synth_new(1);
	struct kt_source *source;

	add_module(synth, 1, "a", 100, 200);
	add_module(synth, 2, "a", 300, 0);
	for (u64 time = 150; time < 400; time += 200)
		synth_record(synth, 0, KT_EVENT_ENTRY, time)->ip = MODULE_TEXT;
	synth_function(synth, "start_kernel");
	source = synth_source(synth);
	for (u64 time = 110; time < 400; time += 200)
		*kt_vec_push(&source->trace.points) = (struct kt_point){
			.address = MODULE_TEXT, .listed_time = time, .hits = 1, .missed_ns = 100,
		};
	dump_save(source);
	EXPECT_STREQ("[2,\"a\"]\n", dump_output("ktracedump --top --by Module --format jsonl t.kt |"
						"jq -c '[.Hits, .Module]'"));
	EXPECT_STREQ("[2,null]\n", dump_output("ktracedump --diff t.kt --format jsonl t.kt |"
					       "jq -c '[.NewHits, .New]'"));
}

TEST(showing_and_hiding)
{
	dump_save(synth_source(three_records()));
	EXPECT_STREQ("ZSeq,Cpu,Comm,AbsSec,ElUSec,SpnD,TPR,Function,Caller,COff\n",
		     dump_output("ktracedump -Jcoff -j pid,TID -jsymarg0 --format=csv t.kt | "
				 "head -1"));
	EXPECT_STREQ("Nargs,arg0,arg1,arg2,arg3,arg4,arg5,"
		     "SymArg0,SymArg1,SymArg2,SymArg3,SymArg4,SymArg5\n",
		     dump_output("ktracedump -j0 -a --format csv t.kt | head -1"));
	EXPECT_STREQ("Caller,Cpu\n",
		     dump_output("ktracedump -A -j0 -J caller -J CPU --format csv t.kt | head -1"));
	EXPECT_REFUSED("ktracedump -J Nope t.kt", 2, "'Nope'");
	EXPECT_REFUSED("ktracedump -j0 t.kt", 2, "every column is hidden");
}

TEST(column_formats)
{
	dump_save(synth_source(three_records()));
	EXPECT_STREQ("Caller      arg0   TID AbsSec SpnD\nksys         -22 00042   5.00  <=2\n",
		     dump_output("ktracedump -j0 -JCaller%-11.4s -J arg0%4lld,TID%05u "
				 "-J AbsSec%6.2lf -J SpnD%d -f TID::42 t.kt | grep -v '^#'"));
	EXPECT_STREQ("42 ", DUMP_ROWS("-J TID%x -f TID::42"));
	EXPECT_REFUSED("ktracedump -J Function%n t.kt", 2, "'%n'");
	EXPECT_REFUSED("ktracedump -J Function%d t.kt", 2, "Function is text");
}

TEST(tags_for_awk)
{
	dump_save(synth_source(three_records()));
	EXPECT_STREQ("C Q # F # H T L ",
		     dump_output("ktracedump -J H -F t.kt | sed '/^C Function/d' | "
				 "cut -c1 | uniq | tr '\\n' ' '"));
	EXPECT_STREQ("3\nvfs_read ksys_read\nschedule -\nmark:\\x20warm -\n",
		     dump_output("ktracedump -JH t.kt | awk '$1 == \"Q\" { print $2 } "
				 "$1 == \"F\" { at[$3] = $2 } "
				 "$1 == \"T\" { print $at[\"Function\"], $at[\"Caller\"] }'"));
}

TEST(a_task_with_no_name_keeps_its_field_for_awk)
{
	struct synth *synth = synth_new(1);

	synth_call(synth, 0, 100, "f", NULL)->comm[0] = '\0';
	dump_save(synth_source(synth));
	EXPECT_STREQ("T \"\" f\n",
		     dump_output("ktracedump -j0 -J H,Comm,Function t.kt | grep ^T | tr -s ' '"));
}

#define CSV_COLUMN \
	"python3 -X utf8 -c 'import csv, sys; " \
	"print(*(row[sys.argv[1]] for row in csv.DictReader(sys.stdin, strict=True)), sep=\"|\")'"

TEST(hostile_names_stay_text)
{
	static const char * const names[] = {
		"=1+1", "<script>", "a\"b,c", "\033[2J\a", "x\ny\\", "\xff\xc2\x9bé",
		"sixteen_bytes_xx",
	};
	static const char * const columns[] = { "Comm", "Function", "Mark" };
	struct synth *synth = synth_new(1);

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		struct kt_event *rec = synth_call(synth, 0, 100 + 2 * i, names[i], NULL);

		memcpy(rec->comm, names[i], KT_MIN(strlen(names[i]) + 1, sizeof(rec->comm)));
		synth_mark(synth, 0, 101 + 2 * i, names[i]);
	}
	strcpy(synth_trace(synth)->origin.command, "evil\033]0;title\a\n");
	dump_save(synth_source(synth));

	EXPECT_HOLDS(dump_output("ktracedump t.kt"), " \\x1b[2J\\x07 ");
	EXPECT_STREQ("", dump_output("ktracedump -AF t.kt | LC_ALL=C sed s/é//g | tr -d ' -~\\n'"));
	EXPECT_STREQ("15\n", dump_output("ktracedump t.kt | grep -vc '^#'"));
	for (int i = 0; i < 3; i++) {
		const char *column = columns[i];
		char *dump = kt_format("ktracedump -A -f Type::%s t.kt", i < 2 ? "entry" : "mark");

		EXPECT_STREQ("'=1+1|<script>|a\"b,c|\\x1b[2J\\x07|x\\x0ay\\|\\xff\\xc2\\x9bé|"
			     "sixteen_bytes_xx\n",
			     dump_output(kt_format("%s --format csv | " CSV_COLUMN " %s", dump,
						   column)));
		EXPECT_STREQ("=1+1|<script>|a\"b,c|\033[2J\a|x\ny\\|\\xff\xc2\x9bé|"
			     "sixteen_bytes_xx|",
			     dump_output(kt_format("%s --format jsonl | jq -j '.%s, \"|\"'", dump,
						   column)));
	}
	EXPECT_STREQ("", dump_output("ktracedump -A --format jsonl t.kt | tr -dc '<\\033'"));
}

TEST(notes_on_stderr_stay_text_too)
{
	struct synth *synth = synth_new(1);
	struct kt_stop *stop = &synth_trace(synth)->status.stop;

	stop->ip = synth_call(synth, 0, 100, "\xc2\x9b[2J", NULL)->ip;
	stop->reason = KT_STOP_HIT;
	dump_save(synth_source(synth));
	EXPECT_HOLDS(dump_output("ktracedump --format csv t.kt 2>&1 >/dev/null"),
		     "trigger: \\xc2\\x9b[2J was hit");
}

TEST_HARNESS_MAIN
