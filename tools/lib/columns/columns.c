// SPDX-License-Identifier: GPL-2.0-only
#include "lib/columns/getters.h"
#include "lib/rows/counters.h"

#define COLUMN(name_, getter, width_, flags_, help_, ...) { \
	.name = name_, .get = kt_column_##getter, .width = width_, .flags = flags_, \
	.help = help_, __VA_ARGS__ \
}

static bool always(const struct kt_trace *trace __maybe_unused, unsigned int index __maybe_unused)
{
	return true;
}

const struct kt_column kt_columns[] = {
	COLUMN("SeqNum", seq, 8, 0,
	       "position in the CPU's stream, with gaps where records were lost"),
	COLUMN("ZSeq", zseq, 8, KT_COL_DEFAULT, "position in the merged timeline"),
	COLUMN("Type", type, -6, KT_COL_TEXT, "entry, return, probe, sample, mark, lock or unlock",
	       .is_default = kt_default_with_returns),
	COLUMN("Cpu", cpu, 3, KT_COL_DEFAULT | KT_COL_OF_TASK, "CPU number"),
	COLUMN("PID", pid, 7, KT_COL_DEFAULT | KT_COL_OF_TASK, "process id"),
	COLUMN("TID", tid, 7, KT_COL_DEFAULT | KT_COL_OF_TASK, "thread id"),
	COLUMN("Comm", comm, -15, KT_COL_DEFAULT | KT_COL_TEXT | KT_COL_OF_TASK,
	       "the task's name at the time"),
	COLUMN("AbsTime", abs_time, 16, 0, "cycle counter"),
	COLUMN("AbsSec", abs_sec, 16, KT_COL_DEFAULT, "seconds on CLOCK_MONOTONIC"),
	COLUMN("ElTime", el_time, 10, 0, "cycles since the CPU's previous record"),
	COLUMN("ElNSec", el_nsec, 10, 0, "nanoseconds since the CPU's previous record"),
	COLUMN("ElUSec", el_usec, 10, KT_COL_DEFAULT,
	       "microseconds since the CPU's previous record"),
	COLUMN("counters", counter, 12, KT_COL_DEFAULT,
	       "one for each --pmu event: since the CPU's previous record, or in a call",
	       .family = KT_MAX_SHOWN_COUNTERS, .member_name = kt_counter_name,
	       .is_default = always),
	COLUMN("StkPtr", stack_pointer, -18, 0, "stack pointer"),
	COLUMN("PSR", psr, -5, 0, "the status flags that the hook preserves"),
	COLUMN("SpnD", spin_depth, 4, KT_COL_DEFAULT | KT_COL_OF_SITE,
	       "spinlocks held, or a bound on them"),
	COLUMN("SpnKind", spin_kind, -7, KT_COL_TEXT | KT_COL_OF_SITE,
	       "how SpnD is known: tracked, bound or none"),
	COLUMN("TPR", tpr, -14, KT_COL_DEFAULT | KT_COL_TEXT | KT_COL_OF_SITE,
	       "task, softirq, irq or nmi, and what is masked"),
	COLUMN("Module", module, -12, KT_COL_TEXT | KT_COL_OF_SITE, "the function's module"),
	COLUMN("Function", function, -30, KT_COL_DEFAULT | KT_COL_TEXT | KT_COL_OF_SITE,
	       "the trace point"),
	COLUMN("Caller", caller, -30, KT_COL_DEFAULT | KT_COL_TEXT | KT_COL_OF_SITE,
	       "the calling function"),
	COLUMN("COff", caller_offset, -6, KT_COL_OF_SITE,
	       "offset of the return address in the caller"),
	COLUMN("Line", line, -30, KT_COL_TEXT, "the caller's file and line, with --vmlinux",
	       .is_default = kt_trace_has_lines),
	COLUMN("Nargs", nr_args, 5, KT_COL_ARGS, "how many parameters the function declares"),
	COLUMN("arg", arg, -18, KT_COL_ARGS, "raw arguments", .family = KT_NR_ARGS),
	COLUMN("SymArg", typed_arg, -24, KT_COL_DEFAULT | KT_COL_ARGS | KT_COL_TEXT | KT_COL_OF_ARG,
	       "arguments by name and type, pointers as symbols; * is for the first",
	       .family = KT_NR_ARGS),
	COLUMN("Lock", lock, -24, KT_COL_TEXT, "the lock that is taken or released"),
	COLUMN("HoldNSec", hold_nsec, 10, 0, "on an unlock, nanoseconds since the lock"),
	COLUMN("Locks", locks, -24, KT_COL_TEXT, "the tracked locks held, oldest first",
	       .is_default = kt_trace_has_locks),
	COLUMN("global", global, -18, KT_COL_GLOBALS, "the variables chosen with ktracer --global",
	       .family = KT_MAX_GLOBALS),
	COLUMN("Ret", ret, 18, 0, "the value returned; negative errnos by name",
	       .is_default = kt_default_with_returns),
	COLUMN("RawRet", raw_ret, -18, 0, "the register that holds it"),
	COLUMN("DurNSec", duration, 12, 0, "nanoseconds from a call's entry to its return",
	       .is_default = kt_default_with_returns),
	COLUMN("Note", note, -7, KT_COL_TEXT, "trigger, or orphan: a return whose entry is missing",
	       .is_default = kt_default_with_notes),
	COLUMN("Event", event, -10, KT_COL_TEXT, "what a sample is of: profile, or an event",
	       .is_default = kt_trace_has_samplers),
	COLUMN("Period", period, 10, 0, "the events, or nanoseconds, that a sample stands for"),
	COLUMN("Stack", stack, -5, KT_COL_TEXT, "a sample's functions, outermost first"),
	COLUMN("Mark", mark, -4, KT_COL_TEXT, "a marker's text"),
};

const size_t kt_nr_columns = ARRAY_SIZE(kt_columns);
