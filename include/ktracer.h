/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/*
 * The ABI of /dev/ktracer: records, rings and ioctls.
 *
 * Every ioctl argument starts with its own size, as the caller compiled it.
 * Structs grow at the end, and zero there means the old behaviour. Unknown
 * flags are refused with EINVAL and non-zero unknown bytes with E2BIG. Arrays
 * carry the size of one element for the same reason.
 *
 * A "time" is a reading of the cycle counter; a field in nanoseconds ends in
 * _ns. Process ids that go in belong to the caller's namespace, and those
 * that come out to the initial one.
 */
#ifndef _KTRACER_H
#define _KTRACER_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define KT_DEVICE		"/dev/ktracer"

/* Changes only if old programs would break. Additions show in kt_info. */
#define KT_ABI_VERSION		2

#define KT_MAX_CPUS		8192
#define KT_MAX_POINTS		250000
#define KT_MAX_RETURN_POINTS	512	/* with returns by kretprobe; wrapped ones have no cap */
#define KT_MAX_OFFSET_POINTS	1024	/* with other kprobes that have no returns */
#define KT_MAX_OPEN_CALLS	32768	/* in progress, of all the kretprobes together */
#define KT_MAX_GRAPH_DEPTH	250
#define KT_MAX_SLOW_NS		(86400 * 1000000000ULL)
#define KT_MAX_RING_RECORDS	6000000
#define KT_DEFAULT_RING_RECORDS	65536
#define KT_MAX_GLOBALS		4
#define KT_MAX_COUNTERS		6
#define KT_MAX_CORE_KINDS	4
#define KT_MAX_HELD_LOCKS	32	/* on one CPU; with more, there is only the bound */
#define KT_MAX_FRAMES		127
#define KT_MAX_SAMPLE_HZ	10000
#define KT_MAX_SAMPLERS		4
#define KT_MAX_USER_STACK	16384	/* bytes copied into one sample */
#define KT_MAX_PRIVATE_SESSIONS	16
#define KT_MAX_MARK		255
#define KT_MAX_WAITING		250000

#define KT_NR_ARGS		6
#define KT_COMM_LEN		16
#define KT_NAME_LEN		64
#define KT_FUNCTION_LEN		512
#define KT_CGROUP_PATH_LEN	512

/* ---- Records ---- */

enum kt_record_type {
	KT_REC_UNFINISHED = 0,	/* only from a crash dump: nothing is known of it */
	KT_REC_ENTRY	= 1,	/* a function was called */
	KT_REC_RETURN	= 2,	/* it returned */
	KT_REC_PROBE	= 3,	/* an offset in a function was reached */
	KT_REC_SAMPLE	= 4,
	KT_REC_MARK	= 5,
	KT_REC_LOCK	= 6,
	KT_REC_UNLOCK	= 7,
	KT_REC_SHORT_RETURN = 8,	/* a struct kt_short_return */
	KT_REC_EVENT	= 9,	/* a tracepoint was reached; it has arguments too */
	KT_REC_SWITCH	= 10,	/* its task leaves the CPU, or gets it */
	KT_REC_WAKEUP	= 11,	/* its task is woken, by whatever runs on this CPU */
	KT_REC_WAIT	= 12,	/* a wait for a lock begins; its stack shows the caller */
	KT_REC_WAITED	= 13,	/* it ends */
};

/* kt_record.flags */
#define KT_RECF_TRIGGER		(1 << 0)	/* this record stopped tracing */
#define KT_RECF_PAIRED		(1 << 1)	/* an entry whose return is traced */
#define KT_RECF_WRAPPED		(1 << 2)	/* an entry or a return of a wrapped call */
#define KT_RECF_ALONE		(1 << 3)	/* a return that is its call's only record */
#define KT_RECF_SWITCH_IN	(1 << 4)	/* a switch whose task gets the CPU */

/*
 * kt_record.context is the preemption count, less the tracer's own share. Its
 * layout differs between kernels, so kt_info.context gives a mask for each field.
 * The other bits mean nothing.
 */
struct kt_context_layout {
	__u32 preempt;		/* bounds the spinlock depth */
	__u32 in_softirq;
	__u32 bh_off;
	__u32 irq_off;		/* nested interrupt disables; 0 if the kernel counts none */
	__u32 in_hardirq;
	__u32 in_nmi;
};

/* The layout to assume where kt_info.context is all zero, as in files from release 1.0.0. */
#define KT_CTX_PREEMPT		0x000000ff
#define KT_CTX_IN_SOFTIRQ	0x00000100
#define KT_CTX_BH_OFF		0x0000fe00
#define KT_CTX_IN_HARDIRQ	0x000f0000
#define KT_CTX_IN_NMI		0x00f00000

/*
 * kt_record.psr: set on x86-64 if interrupts are on, and on arm64 if they are
 * off, whether by that flag or by priority.
 */
#define KT_PSR_X86_IF		0x200
#define KT_PSR_ARM64_I		0x080

/* kt_record.sample.flags */
#define KT_SAMPLE_TIMED		(1 << 0)	/* @period is in nanoseconds */
#define KT_SAMPLE_USER		(1 << 1)	/* @ip and @sp are a program's */

/* kt_record.sched.by */
enum kt_sched_by {
	KT_BY_TASK	= 0,
	KT_BY_FORK	= 1,	/* the task that has just made this one */
	KT_BY_IRQ	= 2,	/* if @name is empty, the record has the interrupt's stack */
	KT_BY_SOFTIRQ	= 3,
	KT_BY_HRTIMER	= 4,
	/* The task is put on a run queue. Its waker is in an earlier record, often elsewhere. */
	KT_BY_QUEUE	= 5,
};

#define KT_WAKER_LEN		32

/* kt_record.wait.flags, as in the kernel's contention_begin. A semaphore has none. */
#define KT_WAITF_SPIN		(1 << 0)
#define KT_WAITF_READ		(1 << 1)
#define KT_WAITF_WRITE		(1 << 2)
#define KT_WAITF_RT		(1 << 3)
#define KT_WAITF_PERCPU		(1 << 4)
#define KT_WAITF_MUTEX		(1 << 5)

/* kt_record.wait.member: the lock is in the waiting task, or in an object that this points to. */
enum kt_lock_member {
	KT_MEMBER_NONE		= 0,
	KT_MEMBER_MMAP_LOCK	= 1,
	KT_MEMBER_PAGE_TABLE_LOCK = 2,
	KT_MEMBER_SIGLOCK	= 3,
	KT_MEMBER_FILE_LOCK	= 4,
	KT_MEMBER_PI_LOCK	= 5,
	KT_MEMBER_ALLOC_LOCK	= 6,
	KT_MEMBER_EXEC_UPDATE_LOCK = 7,
};

/*
 * Every record but a short return starts like this. Items follow, up to @size.
 * Readers step over record and item types that they do not know.
 */
struct kt_record {
	__u16 size;		/* bytes, items included; a multiple of 8 */
	__u8 type;		/* enum kt_record_type */
	__u8 flags;		/* KT_RECF_* */
	__u32 commit;		/* written last: low bits of (index in ring + 1) */
	__u64 time;		/* never decreases within one ring */
	__u32 tid;
	__u32 pid;
	__u32 context;		/* see struct kt_context_layout */
	__u32 psr;		/* only the bits in kt_info.psr_mask mean anything */
	char comm[KT_COMM_LEN];	/* bytes after the first NUL mean nothing */
	__u64 ip;		/* the hook, a few bytes into the function at most */
	__u64 caller;		/* return address; 0 if unknown */
	__u64 sp;		/* 0 if unknown */
	union {
		__u64 arg[KT_NR_ARGS];	/* entries; otherwise unused words are 0 */
		struct {
			__u64 value;
			__u64 entry_time;	/* with @tid, names the entry */
		} ret;
		/*
		 * At the call that asks for a lock or releases it; a trylock's
		 * comes at its return, if it succeeded. @context and the
		 * KT_ITEM_LOCKS are as they were before the change.
		 */
		struct {
			__u64 address;
			/* In an unlock: the lock's time and caller, or 0 if it was not seen. */
			__u64 taken_time;
			__u64 taken_caller;
		} lock;
		/* @ip, @sp, @psr and @context are those of the interrupted code. */
		struct {
			__u64 period;		/* the events that it stands for */
			__u32 sampler;		/* kt_sampler.id */
			__u32 flags;		/* KT_SAMPLE_* */
			char process[KT_COMM_LEN];	/* the @comm of its first thread */
		} sample;
		/*
		 * The record's task is the one that is switched or woken. The fields here name
		 * the other task of a switch, or the waker, whose @context it has.
		 */
		struct {
			__u32 switches;		/* how often the task has left a CPU */
			char state;		/* as it leaves: R, S, D, I, T, P, or X for ever */
			__u8 by;		/* enum kt_sched_by */
			__u16 __reserved;
			union {
				struct {
					__u32 tid;
					__u32 pid;
				};
				__u64 irq;
				__u64 timer_function;
			};
			char name[KT_WAKER_LEN];	/* padded with NULs */
		} sched;
		/* @ip is in the locking code, and @caller is 0. */
		struct {
			__u64 address;		/* of the lock */
			__u32 switches;		/* how often the task has left a CPU */
			__u32 stretch;		/* changes if recording was off for a time */
			__u32 flags;		/* as it begins: KT_WAITF_* */
			__s32 error;		/* as it ends: negative if the task gave up */
			__u16 member;		/* enum kt_lock_member */
			__u16 member_offset;	/* of @address in that */
			__u32 rtmutex_offset;	/* in an rwsem or rwlock of PREEMPT_RT */
		} wait;
	};
};

/*
 * The usual return of a wrapped call, and the smallest record. It is a kt_record
 * as far as @comm, and has no items. Its caller and stack pointer are its entry's.
 */
struct kt_short_return {
	__u16 size;
	__u8 type;
	__u8 flags;
	__u32 commit;
	__u64 time;
	__u32 tid;
	__u32 pid;
	__u32 context;
	__u32 psr;
	char comm[KT_COMM_LEN];
	__u64 hook_end;		/* the entry's @ip plus kt_info.hook_bytes */
	__u64 value;
	__u64 entry_time;
};

#define KT_MIN_RECORD		sizeof(struct kt_short_return)

enum kt_item_type {
	/* @count values. @info: the kt_layout's id << 8 | a bit per valid value. */
	KT_ITEM_GLOBALS	= 1,
	/* @count bytes of a marker's text, padded with NULs. */
	KT_ITEM_TEXT	= 2,
	/*
	 * The addresses of the @count spinlocks and rwlocks that the CPU holds or
	 * waits for, mostly oldest first. Absent until the CPU is sure of them.
	 * Any past the context's preempt count have only been asked for: ignore them.
	 */
	KT_ITEM_LOCKS	= 3,
	/*
	 * @count readings of this CPU's counters; @info as for globals. Only the
	 * difference between two valid readings of one CPU and layout has a meaning.
	 */
	KT_ITEM_COUNTERS = 4,
	/* The same, but what a returning call counted while its task was on a CPU. */
	KT_ITEM_CALL_COUNTERS = 5,
	/* A PC and then return addresses, @count in all. @info: KT_STACK_*. */
	KT_ITEM_KERNEL_STACK = 6,
	/* The same. The module gives the PC alone; a collector adds the callers. */
	KT_ITEM_USER_STACK = 7,
	/* A struct kt_user_state with @info bytes of stack. Never in a file. */
	KT_ITEM_USER_STATE = 8,
	/*
	 * From a collector, for each frame of the user stack: its place in the
	 * trace's user symbols, from 1, << 32 | the offset from that; 0 if unknown.
	 */
	KT_ITEM_USER_NAMES = 9,
	/*
	 * A word for each of a probe's @count values, and then their strings; see
	 * ktracer_probe.h. @info is as for globals, with the probe's id.
	 */
	KT_ITEM_VALUES	= 10,
};

#define KT_ITEM_LAYOUT(info)	((info) >> 8)
#define KT_ITEM_VALID(info, n)	((info) >> (n) & 1)

struct kt_item {
	__u16 size;		/* bytes, this header included; a multiple of 8 */
	__u8 type;		/* enum kt_item_type */
	__u8 count;		/* at most the words in @value, except in text */
	__u32 info;
	__u64 value[];
};

#define KT_STACK_CUT		(1 << 0)	/* its outer frames are missing */

/* What unwinding a user stack takes. */
struct kt_user_state {
	__u64 mono_ns;		/* CLOCK_MONOTONIC */
	__u32 pid;		/* in the namespace of the run's owner; 0 if outside it */
	__u32 __reserved;
	__u64 regs[32];		/* by DWARF number */
	__u8 stack[];		/* from the stack pointer up; zeros where no page was in memory */
};

/* ---- Rings ---- */

#define KT_BLOCK_SHIFT		16
#define KT_BLOCK_SIZE		(1 << KT_BLOCK_SHIFT)
#define KT_BLOCK_MAGIC		0x6b6c626b

/*
 * A ring is a struct kt_ring_head and, from @data_offset, @nr_blocks blocks.
 * Blocks and records are numbered from 0 since the last clearing, and block N
 * lies in slot N % @nr_blocks. ktracer(4) gives the steps for reading one.
 */
struct kt_ring_head {
	/* Set when the ring is made or cleared. */
	__u64 generation;	/* changes at a clearing; odd if not to be read */
	__u32 cpu;
	__u32 nr_blocks;
	__u32 data_offset;
	__u32 linear;		/* non-zero: drop new records, not old ones */
	/* Moved by KT_IOC_CONSUME. */
	__u64 streamed;		/* records before this index are no longer kept */
	__u64 floor_block;	/* the oldest block that a linear ring must keep */
	__u64 __reserved[11];
	/* Moved by the ring's CPU. */
	__u64 cursor;		/* records reserved << 32 | offset of the next */
	__u64 commits;		/* records finished */
	__u64 dropped;
	__u64 stable_block;	/* every block before this one is finished */
};

/* Records follow at @header_size, and never cross into the next block. */
struct kt_block {
	__u32 magic;
	__u16 header_size;
	__u16 cpu;
	__u64 number;
	__u64 first_index;	/* records written to the ring before this block */
	__u64 first_seq;	/* the same, plus those dropped */
	__u64 end_index;	/* valid once the next block has been opened */
	__u64 __reserved[3];
};

/* ---- What the module can do ---- */

enum kt_arch {
	KT_ARCH_X86_64	= 1,	/* the clock is the TSC */
	KT_ARCH_ARM64	= 2,	/* the clock is CNTVCT */
};

/* kt_info.features */
#define KT_FEAT_SPIN_BOUND	(1 << 0)	/* the preempt count includes spinlocks */
#define KT_FEAT_KPROBES		(1 << 1)	/* offset points, and KT_POINTF_KPROBE */
#define KT_FEAT_RETURNS		(1 << 2)	/* KT_POINTF_RETURNS */
#define KT_FEAT_LOCKS		(1 << 3)	/* KT_SET_LOCKS */
#define KT_FEAT_COUNTERS	(1 << 4)	/* KT_SET_COUNTERS */
#define KT_FEAT_SAMPLES		(1 << 5)	/* KT_SET_SAMPLERS and KT_CMD_PRIVATE */
#define KT_FEAT_TRAMPOLINE	(1 << 6)	/* hooks call the module's own, faster code */
#define KT_FEAT_WRAP		(1 << 7)	/* KT_POINTF_WRAP */
#define KT_FEAT_WHOLE_COST	(1 << 8)	/* kt_cpu_status from @probe_cost_ns on */
#define KT_FEAT_PROBES		(1 << 9)	/* kt_point.probe, and KT_POINTF_EVENT */
#define KT_FEAT_SCHED		(1 << 10)	/* KT_SET_SCHED */
#define KT_FEAT_CONTENTION	(1 << 11)	/* KT_SET_CONTENTION */
#define KT_FEAT_CGROUP		(1 << 12)	/* KT_SET_CGROUP */
#define KT_FEAT_WAITING		(1 << 13)	/* KT_IOC_GET_WAITING and KT_IOC_EDIT_WAITING */

/* Why a kernel lacks KT_FEAT_WRAP. The first three also rule out KT_FEAT_TRAMPOLINE. */
enum kt_wrap_obstacle {
	KT_WRAP_CALL_DEPTH	= 1,	/* x86-64: call depth tracking is on */
	KT_WRAP_XEN_PV		= 2,
	KT_WRAP_NO_DIRECT_CALLS	= 3,	/* arm64: no DYNAMIC_FTRACE_WITH_DIRECT_CALLS */
	KT_WRAP_LOCKDOWN	= 4,	/* the kernel may not take root's word for a prototype */
	KT_WRAP_NO_LANDING	= 5,	/* KT_LANDING_MODULE is not loaded */
};

/* Wrapped calls return into this module. Once one has been made, it stays until reboot. */
#define KT_LANDING_MODULE	"ktracer_landing"

/* Why a kernel lacks KT_FEAT_LOCKS. */
enum kt_lock_obstacle {
	KT_LOCKS_SLEEP		= 1,	/* PREEMPT_RT */
	KT_LOCKS_INLINED	= 2,
	KT_LOCKS_NO_COUNT	= 3,	/* no PREEMPT_COUNT */
	KT_LOCKS_NO_KRETPROBES	= 4,
};

/* Needs no privilege beyond the open, and keeps its first two fields for ever. */
struct kt_info {
	__u32 size;
	__u32 abi_version;
	__u64 features;		/* KT_FEAT_* */
	__u32 arch;		/* enum kt_arch */
	__u32 nr_cpus;		/* CPU numbers lie below this */
	__u64 clock_hz;		/* nominal; kt_clock_pair is exact */
	__u32 psr_mask;
	__u32 lock_obstacle;	/* enum kt_lock_obstacle, or 0 */
	__u64 max_ring_bytes;	/* for all rings together */
	struct kt_context_layout context;
	__u32 wrap_obstacle;	/* enum kt_wrap_obstacle, or 0 */
	__u32 hook_bytes;	/* the length of the instruction at a hook */
};

/* ---- Control ---- */

enum kt_command {
	KT_CMD_INSTALL	 = 1,	/* patch the listed functions in */
	KT_CMD_UNINSTALL = 2,	/* halt and take them out; the list stays */
	KT_CMD_START	 = 3,	/* allocates and installs as needed */
	KT_CMD_ALLOCATE	 = 4,	/* new, empty rings of @value records each */
	KT_CMD_CLEAR	 = 5,	/* records and counts */
	KT_CMD_FREE	 = 6,	/* everything; settings return to their defaults */
	KT_CMD_SELECT	 = 7,	/* add process @value; 0 selects all again, whatever their cgroup */
	/*
	 * Clear and start, leaving the caller's process out. If @value is not
	 * 0, select only that process and its future children. The run ends, as
	 * KT_CMD_UNINSTALL would, with KT_CMD_END_RUN or the last close of this
	 * descriptor. Until then a second run, ALLOCATE, CLEAR and FREE get EBUSY.
	 */
	KT_CMD_BEGIN_RUN = 8,
	KT_CMD_END_RUN	 = 9,
	/*
	 * Give this descriptor a session of its own, which ends with its last
	 * close. That takes samplers but no points, only the settings
	 * KT_SET_LINEAR, KT_SET_CPUS and KT_SET_SAMPLERS, and a 64th of memory
	 * for its rings. EMFILE: there are KT_MAX_PRIVATE_SESSIONS already.
	 */
	KT_CMD_PRIVATE	 = 10,
	/* For readers: the caller's run keeps to a cost of @value millionths of a CPU. */
	KT_CMD_NOTE_BUDGET = 11,
	/*
	 * Leave the caller's process, but not its children, out of the tracer's
	 * records and counts until it closes this descriptor. At exit, and at exec
	 * with O_CLOEXEC if nothing else refers to the descriptor, that is after its
	 * old address space has gone. It never waits for an edit. EBUSY: another
	 * process is left out through this descriptor.
	 */
	KT_CMD_LEAVE_OUT = 12,
	/* Set KT_STATUS_READ, if tracing is halted and kt_status.stop_time is @value. */
	KT_CMD_NOTE_READ = 13,
	/* For the owner of a run: set kt_status.reader_ns, and kt_status.spare_ns, to @value. */
	KT_CMD_NOTE_READERS = 14,
	KT_CMD_NOTE_SPARE = 15,
	KT_CMD_SELECT_TREE = 16,	/* add process @value, with the descendants that it has */
};

/* kt_control.flags, for KT_CMD_BEGIN_RUN */
#define KT_RUN_STREAM		(1 << 0)	/* keep records until KT_IOC_CONSUME */
#define KT_RUN_OWNS_POINTS	(1 << 1)	/* empty the list at the end */
#define KT_RUN_ALL_TASKS	(1 << 2)	/* whatever is selected */
#define KT_RUN_COLLECT		(1 << 3)	/* add KT_ITEM_USER_STATE to user stacks */

/*
 * Errors: ENOENT nothing to trace, ESRCH no such process, ERANGE more than
 * KT_MAX_RING_RECORDS, EFBIG more than kt_info.max_ring_bytes, EBUSY a run,
 * ENOLINK ftrace is switched off, EPERM no CAP_SYS_ADMIN, EACCES lockdown,
 * ESHUTDOWN kprobes are needed but switched off (also from edits and settings).
 */
struct kt_control {
	__u32 size;
	__u32 flags;
	__u32 command;		/* enum kt_command */
	__u32 __reserved;
	__u64 value;
	__u64 duration_ns;	/* KT_CMD_BEGIN_RUN: halt after this long; 0 is never */
};

struct kt_mark {
	__u32 size;
	__u32 flags;		/* none yet */
	char text[KT_MAX_MARK + 1];
};

/* The owner of a streaming run has saved @cpu's records before @index. */
struct kt_consume {
	__u32 size;
	__u32 cpu;
	__u64 index;
};

/* ---- Settings ---- */

struct kt_global {
	__u64 address;		/* in kernel or module data, aligned to @bytes */
	__u32 bytes;		/* 1, 2, 4 or 8 */
	__u32 flags;		/* out: KT_GLOBAL_GONE */
	char name[KT_NAME_LEN];	/* kept for readers */
};

#define KT_GLOBAL_GONE		(1 << 0)	/* its module was unloaded */

/* As in struct perf_event_attr. */
struct kt_event_code {
	__u32 type;
	__u32 __reserved;
	__u64 config;
	__u64 config1;
	__u64 config2;
};

/* kt_perf_event.flags */
#define KT_EVENT_NO_USER	(1 << 0)
#define KT_EVENT_NO_KERNEL	(1 << 1)	/* nor hypervisor */
/* Kept for readers: this counter is not shown, but taken from the one before it. */
#define KT_EVENT_SUBTRACT	(1 << 2)

/* A perf event, with a code for each kind of core. A CPU uses the first that it accepts. */
struct kt_perf_event {
	__u32 flags;
	__u32 nr_codes;
	struct kt_event_code codes[KT_MAX_CORE_KINDS];
	char name[KT_NAME_LEN];	/* kept for readers */
};

/* kt_sampler.flags */
#define KT_SAMPLER_KERNEL_STACK	(1 << 0)
#define KT_SAMPLER_USER_STACK	(1 << 1)

/* Takes a sample on each CPU after every @period events. */
struct kt_sampler {
	__u32 flags;
	__u32 id;		/* out: the same for as long as the rest is */
	__u64 period;		/* nanoseconds, for cpu-clock and task-clock */
	struct kt_perf_event event;
};

/* kt_config.set: which settings KT_IOC_SET_CONFIG changes; all or none are. */
#define KT_SET_LINEAR		(1 << 0)
#define KT_SET_CPUS		(1 << 1)
#define KT_SET_GLOBALS		(1 << 2)
#define KT_SET_LOCKS		(1 << 3)	/* EOPNOTSUPP without KT_FEAT_LOCKS */
#define KT_SET_COUNTERS		(1 << 4)
#define KT_SET_SAMPLERS		(1 << 5)
#define KT_SET_SCHED		(1 << 6)
#define KT_SET_CONTENTION	(1 << 7)
#define KT_SET_CGROUP		(1 << 8)	/* EOPNOTSUPP without KT_FEAT_CGROUP */
#define KT_SET_DRY_RUN		(1U << 31)	/* only check them */

/*
 * Errors: ENXIO none of @cpus exists, EADDRNOTAVAIL global @culprit is not data.
 * For counter @culprit: ENODEV no CPU has the event, EOPNOTSUPP it cannot be
 * counted that way, ENOSPC no hardware counter is left for it.
 * For sampler @culprit: the same, and ERANGE faster than KT_MAX_SAMPLE_HZ.
 * For the cgroup: ESRCH there is none, EMEDIUMTYPE it is threaded, ENAMETOOLONG.
 */
struct kt_config {
	__u32 size;
	__u32 set;
	__u32 culprit;		/* out, on failure: the index of the bad element */
	__u32 linear;
	__u32 ring_records;	/* out: as last given to KT_CMD_ALLOCATE, or 0 */
	__u32 nr_globals;
	__u64 cpus[KT_MAX_CPUS / 64];	/* all zero: every CPU */
	struct kt_global globals[KT_MAX_GLOBALS];
	__u32 nr_counters;
	__u32 locks;		/* 1: track and record spinlocks */
	struct kt_perf_event counters[KT_MAX_COUNTERS];
	__u32 nr_samplers;
	__u32 __reserved_samplers;
	struct kt_sampler samplers[KT_MAX_SAMPLERS];
	__u32 sched;		/* 1: record task switches and wake-ups */
	__u32 contention;	/* 1: record waits for locks */
	__u64 sched_time;	/* out: when @sched last changed, or 0 */
	/*
	 * Select the processes in this folder of cgroup v2 and below, besides those of KT_CMD_SELECT.
	 * It is the folder's inode number, or 0 for none. From then on it is the path that counts,
	 * so a folder that is removed and made again is still selected.
	 */
	__u64 cgroup_id;
	char cgroup_path[KT_CGROUP_PATH_LEN];	/* out: from the root of the hierarchy */
};

/* ---- Points ---- */

/* kt_point.flags. Adding a point that is listed already adds to its flags. */
#define KT_POINTF_RETURNS	(1 << 0)	/* record returns too */
#define KT_POINTF_STOP		(1 << 1)	/* a hit stops tracing */
#define KT_POINTF_STOP_SLOW	(1 << 2)	/* so does a slow return; needs _RETURNS */
#define KT_POINTF_KPROBE	(1 << 3)	/* use a kprobe if ftrace has no site */
/*
 * With _RETURNS: the caller vouches that the function takes no arguments on the stack, so
 * it may be wrapped and needs no kretprobe. If that is false, the kernel is corrupted.
 * While another tracer shares the function's hook, its returns count as missed.
 */
#define KT_POINTF_WRAP		(1 << 4)
/*
 * With _RETURNS: a root. While any is listed, points count and record only in a thread
 * that is inside one. A depth limits that to so many levels of points with returns.
 */
#define KT_POINTF_GRAPH		(1 << 5)
/* A tracepoint. The address is that of its __traceiter_ function, and the offset this. */
#define KT_POINTF_EVENT		(1 << 6)
#define KT_EVENT_OFFSET		1
/* With _GRAPH; 0 is the root alone. Adding a root again replaces its depth. */
#define KT_POINTF_DEPTH(depth)	(((depth) + 1) << 16)
/* The depth plus one, or 0 if there is no limit. */
#define KT_POINTF_LEVELS(flags)	((flags) >> 16 & 0xff)

enum kt_point_state {
	KT_POINT_LISTED		= 0,
	/* No longer listed, but its count is kept until the next clearing: */
	KT_POINT_REMOVED	= 1,
	KT_POINT_UNLOADED	= 2,	/* with its module */
	KT_POINT_RUN_ENDED	= 3,	/* KT_RUN_OWNS_POINTS */
	KT_POINT_OVER_BUDGET	= 4,	/* KT_EDIT_BUDGET */
	KT_POINT_INIT_DONE	= 5,	/* with its module's init text */
	/* Only as the answer to an edit: */
	KT_POINT_NOT_LISTED	= 16,	/* nothing to remove */
	KT_POINT_NO_HOOK	= 17,	/* ftrace has no site there */
	KT_POINT_INIT_TEXT	= 18,
	KT_POINT_OWN_TEXT	= 19,	/* part of ktracer.ko */
	KT_POINT_NO_KPROBES	= 20,	/* the kernel was built without them */
	KT_POINT_MID_INSTRUCTION = 21,
	KT_POINT_BLACKLISTED	= 22,	/* or an instruction that kprobes cannot take */
	KT_POINT_OUTSIDE	= 23,	/* no function starts there, or it ends before the offset */
	KT_POINT_NOT_ENTRY	= 24,	/* KT_POINTF_RETURNS with an offset */
	KT_POINT_NO_RETURN	= 25,	/* KT_POINTF_RETURNS where ftrace has no site */
	KT_POINT_NO_TRACEPOINT	= 26,	/* or its module's taint rules out tracing it */
	KT_POINT_NO_STUB	= 27,	/* kCFI, and the tracepoint has no stub with a hook */
};

struct kt_point {
	__u64 address;		/* of the function, as kallsyms gives it */
	__u32 offset;		/* into the function */
	__u32 flags;
	__u32 alias;		/* kept for readers: which name of that address */
	/* Output, as far as @removed_time. */
	__u32 state;		/* enum kt_point_state */
	__u64 hits;
	__u64 missed_ns;	/* of kt_status.on_ns, spent unlisted; if not 0, @hits is a part */
	__u64 listed_time;	/* when last added; finds its module's symbols */
	__u64 removed_time;
	__u64 slow_ns;		/* with KT_POINTF_STOP_SLOW: a longer call is slow */
	__u64 removed_rate;	/* hits a second on one CPU, as given with KT_EDIT_BUDGET */
	/* An edit gives a new struct kt_probe or an id, and either replaces any earlier probe. */
	__u32 probe;		/* its id in the history, or 0 */
	__u32 __reserved;
	__aligned_u64 probe_ptr;
};

enum kt_edit_op {
	KT_EDIT_ADD	= 1,
	KT_EDIT_REMOVE	= 2,
	KT_EDIT_REPLACE	= 3,	/* with no points: empty the list */
};

/* kt_points.flags */
#define KT_EDIT_DRY_RUN		(1 << 0)
#define KT_EDIT_STRICT		(1 << 1)	/* any refused point fails the edit */
#define KT_EDIT_BUDGET		(1 << 2)	/* KT_EDIT_REMOVE, for their cost */
#define KT_GET_CPU_HITS		(1 << 3)

/*
 * KT_IOC_EDIT_POINTS takes effect at once, also while tracing, and sets each
 * point's @state to what became of it. It changes nothing if it fails: ENOENT
 * no point was usable (or, with KT_EDIT_STRICT, not all), ERANGE a limit,
 * EOPNOTSUPP KT_POINTF_WRAP without KT_FEAT_WRAP, ESTALE no probe has that id.
 *
 * KT_IOC_GET_POINTS fills at most @count points, by address, removed ones
 * included, and sets @count to the number that there are. With
 * KT_GET_CPU_HITS it is cheap, and gives only the listed points that CPU @cpu
 * has hit since the last edit or clearing, with those hits.
 */
struct kt_points {
	__u32 size;
	__u32 flags;
	__u32 op;		/* enum kt_edit_op; 0 for KT_IOC_GET_POINTS */
	__u32 count;
	__u32 point_size;
	__u32 cpu;		/* 0 without KT_GET_CPU_HITS */
	__aligned_u64 points_ptr;
};

/* kt_waiting.flags */
#define KT_WAITF_EXCLUDE	(1 << 0)	/* undoes the entries before it, for its functions */
#define KT_WAITF_FROM_POINT	(1 << 1)	/* out: made from a point, and tied to its build */

/*
 * An entry that gives points in a module each time that it is loaded, before any of its code
 * runs. Entries apply in order. One with plain names ends when it has been applied, unless it is
 * for init text. When a module is unloaded, its points become entries again.
 *
 * KT_POINTF_WRAP and a point's offset come back only in the same build, and a probe never does.
 * kt_status.reload_losses counts what could not be done.
 *
 * KT_IOC_GET_WAITING and KT_IOC_EDIT_WAITING take a struct kt_points with no flags, whose
 * elements are these. KT_EDIT_REMOVE goes by @id alone, and passes over unknown ones. A root
 * that waits keeps the listed points silent, from the next KT_IOC_EDIT_POINTS on.
 */
struct kt_waiting {
	__u32 id;		/* out */
	__u32 flags;		/* KT_WAITF_* */
	__u32 point_flags;	/* only _RETURNS, _STOP, _STOP_SLOW, _KPROBE, _GRAPH and a depth go in */
	__u32 ordinal;		/* N for the Nth function of that name, by address, or 0 */
	__u32 offset;
	__u32 __reserved;
	__u64 slow_ns;
	/* Names or globs, with a NUL. A function's glob takes no ordinal, offset or _KPROBE. */
	char module[KT_NAME_LEN];
	char function[KT_FUNCTION_LEN];
};

/* ---- Status ---- */

/* kt_cpu_status.flags */
#define KT_CPU_ONLINE		(1 << 0)
#define KT_CPU_SELECTED		(1 << 1)
#define KT_CPU_LOST_COUNTER	(1 << 4)	/* it lacked a counter, or lost one */

/* Since the last clearing. records = kept + streamed + overwritten + dropped. */
struct kt_cpu_status {
	__u32 cpu;
	__u32 flags;
	__u64 map_offset;	/* for mmap(), read-only and shared */
	__u64 map_bytes;
	__u64 capacity;		/* plain records that the ring is sure to hold */
	__u64 hits;
	__u64 records;
	__u64 kept;
	__u64 streamed;
	__u64 overwritten;
	__u64 dropped;
	__u64 missed_returns;
	__u64 recursions;	/* calls made by the tracer itself, and skipped */
	/* Of @hits, these were made at earlier prices than kt_status.hit_ps, and cost this much. */
	__u64 earlier_hits;
	__u64 earlier_cost_ns;
	__u64 missed_samples;	/* came due while the CPU could not take them */
	__u64 throttles;	/* times that the kernel paused a sampler until the next tick */
	__u64 failed_samplers;	/* how many could not be started here */
	/* What returns and tracked locks have cost, on top of the hits. */
	__u64 return_cost_ns;
	__u64 lock_cost_ns;
	__u64 probe_cost_ns;	/* the same for kprobes without returns, tracepoints and probes */
	__u64 pass_cost_ns;	/* of points that were met and not hit, as in unselected tasks */
	__u64 sample_cost_ns;
	__u64 busy_ns;		/* of kt_status.on_ns, not idle; as exact as the kernel's tick */
	__u64 event_cost_ns;	/* of the records of KT_SET_SCHED and KT_SET_CONTENTION */
};

/* kt_status.flags */
#define KT_STATUS_ON		(1 << 0)
#define KT_STATUS_INSTALLED	(1 << 1)
#define KT_STATUS_ALLOCATED	(1 << 2)
#define KT_STATUS_RUN		(1 << 3)
#define KT_STATUS_STREAM	(1 << 4)
#define KT_STATUS_SOME_TASKS	(1 << 5)	/* not every task is, or was, selected */
#define KT_STATUS_BAD_CLOCK	(1 << 6)	/* CPUs' clocks may disagree */
#define KT_STATUS_PRIVATE	(1 << 7)	/* KT_CMD_PRIVATE */
#define KT_STATUS_READ		(1 << 8)	/* KT_CMD_NOTE_READ, since the last start */
#define KT_STATUS_TASKS_GONE	(1 << 9)	/* all that KT_CMD_SELECT chose have exited */
/* kprobes were switched off while needed, so an unknown number of records is missing. */
#define KT_STATUS_KPROBES_OFF	(1 << 10)

/* kt_status.ask */
#define KT_ASK_NO_HITS		(1 << 0)	/* leave @hits 0, as summing them is slow */

#define KT_STATUS_PIDS		16

enum kt_stop_reason {
	KT_STOP_NONE	= 0,	/* it is on, or a command or its duration halted it */
	KT_STOP_CRASH	= 1,	/* an oops or a panic */
	KT_STOP_HIT	= 2,	/* KT_POINTF_STOP */
	KT_STOP_SLOW	= 3,	/* KT_POINTF_STOP_SLOW */
};

/* What froze the rings. */
struct kt_stop {
	__u32 reason;		/* enum kt_stop_reason */
	__u32 cpu;
	/* For a trigger, as in its record: */
	__u64 ip;
	__u64 time;
	__u64 duration;		/* of the slow call, in cycles */
};

/* What a run recorded in place of the selected tasks. */
enum kt_run_choice {
	KT_RUN_CHOSE_NOTHING	= 0,	/* also if there was no run */
	KT_RUN_CHOSE_COMMAND	= 1,
	KT_RUN_CHOSE_ALL	= 2,
};

/* What modules did not get as they were loaded, since the waiting entries were last replaced. */
struct kt_reload_losses {
	__u32 points;		/* not placed; an entry that matched nothing counts as one */
	__u32 returns;		/* points that were placed without their returns */
	__u32 wraps;		/* points that were wrapped, and now have kretprobes */
	__u32 probes;		/* points that were placed without their values and conditions */
};

/* Fills at most @nr_cpus entries, one a ring, and sets it to the number of rings. */
struct kt_status {
	__u32 size;
	__u32 flags;
	__u64 generation;	/* changes when records and counts are cleared */
	__u64 history_version;	/* changes when any history entry but the clock does */
	__u64 history_lost;	/* entries that there was no room for */
	__u64 time;		/* now */
	__u64 start_time;	/* first start since the clearing, or 0 */
	__u64 stop_time;	/* last halt, or 0 while on */
	__u64 on_ns;		/* how long tracing has been on */
	__u32 nr_points;	/* listed */
	__u32 run_pid;		/* the process that owns the run, or 0 */
	__u32 nr_cpus;
	__u32 cpu_size;
	__aligned_u64 cpus_ptr;
	__u32 ask;		/* in: KT_ASK_* */
	__u32 nr_pids;		/* given to KT_CMD_SELECT; the first few follow */
	__u32 pids[KT_STATUS_PIDS];
	struct kt_stop stop;
	/* Passes of any task that kprobes skipped, as the CPU was in another probe. */
	__u64 missed_probes;
	/*
	 * What one recorded entry costs with the present settings and warm caches,
	 * measured at each start and change of settings. 0: unknown.
	 */
	__u32 hit_ps;
	__u32 budget_ppm;	/* KT_CMD_NOTE_BUDGET, since the clearing; 0 if none */
	/* As @hit_ps, or 0 until there are any: */
	__u32 return_ps;	/* what a return by kretprobe adds to a hit */
	__u32 lock_ps;		/* a lock or an unlock */
	__u32 wrap_ps;		/* what a wrapped return adds to a hit */
	__u32 probe_ps;		/* what a kprobe without a return adds to a hit */
	/* The CPU time of a run's owner: what it took from other work, and the rest. */
	__u64 reader_ns;
	__u64 spare_ns;
	__u32 tree_pids;	/* a bit for each of @pids that KT_CMD_SELECT_TREE chose */
	__u32 cgroup_processes;	/* now in kt_config.cgroup_path; 0 in a crash dump */
	__u32 run_choice;	/* enum kt_run_choice, for the latest start */
	__u32 nr_waiting;	/* entries, other than exclusions */
	struct kt_reload_losses reload_losses;
};

/* ---- History: what a later reader needs besides the records ---- */

enum kt_history_type {
	KT_HIST_CLOCK	= 1,
	KT_HIST_MODULE	= 2,
	KT_HIST_LAYOUT	= 3,
	KT_HIST_PROBE	= 4,
};

struct kt_history {
	__u32 size;		/* of the whole entry */
	__u32 type;		/* enum kt_history_type */
	__u32 id;		/* rises, and is never used again */
	__u32 fixed_size;	/* of the entry's struct; its array follows */
};

struct kt_clock_pair {
	__u64 time;
	__u64 mono_ns;		/* CLOCK_MONOTONIC */
};

/* Followed by @nr_pairs pairs, oldest first. Reading it adds one for now. */
struct kt_history_clock {
	struct kt_history head;
	__u32 nr_pairs;
	__u32 __reserved;
};

#define KT_SYM_TEXT		(1 << 0)
#define KT_SYM_INIT		(1 << 1)	/* gone at @live_time */

struct kt_history_symbol {
	__u64 address;
	__u32 bytes;
	__u32 name;		/* offset of its string from the start of the entry */
	__u32 flags;		/* KT_SYM_* */
	__u32 __reserved;
};

/*
 * One stay of a module in the kernel. Followed by @nr_symbols symbols and
 * their names. Only the last two times ever change.
 */
struct kt_history_module {
	struct kt_history head;
	char name[KT_NAME_LEN];
	__u64 load_time;	/* 0: before ktracer.ko */
	__u64 live_time;	/* 0: still initialising */
	__u64 unload_time;	/* 0: still loaded */
	__u32 nr_symbols;
	__u32 __reserved;
};

/* What the values are in the items that name this entry's id. Made at @time. */
struct kt_layout {
	struct kt_history head;
	__u64 time;
	__u32 nr_globals;
	__u32 nr_counters;
	struct kt_global globals[KT_MAX_GLOBALS];
	struct kt_perf_event counters[KT_MAX_COUNTERS];
};

/*
 * Copies at most @bytes of the first entry whose id is at least @id.
 * ENOENT: there is none.
 */
struct kt_history_req {
	__u32 size;
	__u32 flags;		/* none yet */
	__u32 id;
	__u32 bytes;
	__aligned_u64 entry_ptr;
};

/*
 * What a stream's reader must keep up with. Like KT_IOC_CONSUME, and unlike the
 * other calls, this never waits while an edit patches the kernel.
 */
struct kt_poll {
	__u32 size;
	__u32 nr_rings;
	__u64 history_version;	/* as in kt_status */
	struct kt_clock_pair now;
};

#define KT_IOC_MAGIC		0xd7
#define KT_IOC_INFO		_IO(KT_IOC_MAGIC, 0)	/* struct kt_info */
#define KT_IOC_CONTROL		_IO(KT_IOC_MAGIC, 1)	/* struct kt_control */
#define KT_IOC_STATUS		_IO(KT_IOC_MAGIC, 2)	/* struct kt_status */
#define KT_IOC_GET_CONFIG	_IO(KT_IOC_MAGIC, 3)	/* struct kt_config */
#define KT_IOC_SET_CONFIG	_IO(KT_IOC_MAGIC, 4)	/* struct kt_config */
#define KT_IOC_GET_POINTS	_IO(KT_IOC_MAGIC, 5)	/* struct kt_points */
#define KT_IOC_EDIT_POINTS	_IO(KT_IOC_MAGIC, 6)	/* struct kt_points */
#define KT_IOC_HISTORY		_IO(KT_IOC_MAGIC, 7)	/* struct kt_history_req */
#define KT_IOC_CONSUME		_IO(KT_IOC_MAGIC, 8)	/* struct kt_consume */
#define KT_IOC_MARK		_IO(KT_IOC_MAGIC, 9)	/* struct kt_mark */
#define KT_IOC_POLL		_IO(KT_IOC_MAGIC, 10)	/* struct kt_poll */
#define KT_IOC_GET_WAITING	_IO(KT_IOC_MAGIC, 12)	/* struct kt_points */
#define KT_IOC_EDIT_WAITING	_IO(KT_IOC_MAGIC, 13)	/* struct kt_points */

#endif /* _KTRACER_H */
