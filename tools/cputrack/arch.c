// SPDX-License-Identifier: GPL-2.0-only
#include "arch.h"

#include <elf.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <time.h>

#define COMPAT_SYS_EXIT		1

/* Returns the size of the register set, which is smaller in a 32-bit program; 0 on failure. */
static size_t access_regs(int request, pid_t tid, long type, void *regs, size_t bytes)
{
	struct iovec iov = { regs, bytes };

	return ptrace(request, tid, type, &iov) ? 0 : iov.iov_len;
}

static bool get_native_regs(pid_t tid, struct user_regs_struct *regs)
{
	size_t bytes = sizeof(*regs);

	return access_regs(PTRACE_GETREGSET, tid, NT_PRSTATUS, regs, bytes) == bytes;
}

#ifdef __x86_64__

#define COMPAT_SYS_EXIT_GROUP	252
#define REG_PC			rip
#define REG_SP			rsp
#define REG_PATH		rdi
#define REG_ARGV		rsi
#define REG_ENVP		rdx

static const u8 exec_code[24] = {
	0xb8, SYS_execve, 0, 0, 0,	/* mov $SYS_execve, %eax */
	0x0f, 0x05,			/* syscall */
	0xbf, 126, 0, 0, 0,		/* mov $126, %edi */
	0xb8, SYS_exit_group, 0, 0, 0,	/* mov $SYS_exit_group, %eax */
	0x0f, 0x05,			/* syscall */
};

static int syscall_number(pid_t tid)
{
	return (int)ptrace(PTRACE_PEEKUSER, tid, offsetof(struct user, regs.orig_rax), NULL);
}

struct clock_pair {
	u64 tsc, ns;
};

/* Reads both clocks several times and keeps the closest pair, in case we are preempted. */
static struct clock_pair read_clocks(void)
{
	struct clock_pair best = {};
	u64 best_gap = ~0ULL;

	for (int i = 0; i < 16; i++) {
		u64 before = __builtin_ia32_rdtsc(), ns = kt_now_ns();
		u64 gap = __builtin_ia32_rdtsc() - before;

		if (gap < best_gap) {
			best_gap = gap;
			best = (struct clock_pair){ before + gap / 2, ns };
		}
	}
	return best;
}

double arch_tsc_per_ns(void)
{
	static const struct timespec pause = { .tv_nsec = 10000000 };
	static double rate;
	struct clock_pair start, end;

	if (!rate) {
		start = read_clocks();
		nanosleep(&pause, NULL);
		end = read_clocks();
		rate = (double)(end.tsc - start.tsc) / (double)(end.ns - start.ns);
	}
	return rate;
}

#else /* arm64 */

#define COMPAT_SYS_EXIT_GROUP	248
#define REG_PC			pc
#define REG_SP			sp
#define REG_PATH		regs[3]	/* x0 will get the first execve()'s result */
#define REG_ARGV		regs[1]
#define REG_ENVP		regs[2]

#define MOV_IMMEDIATE(reg, value)	(0xd2800000 | (value) << 5 | (reg))

static const u32 exec_code[6] = {
	0xaa0303e0,			/* mov x0, x3 */
	MOV_IMMEDIATE(8, SYS_execve),
	0xd4000001,			/* svc #0 */
	MOV_IMMEDIATE(0, 126),
	MOV_IMMEDIATE(8, SYS_exit_group),
	0xd4000001,			/* svc #0 */
};

static int syscall_number(pid_t tid)
{
	int number = -1;

	access_regs(PTRACE_GETREGSET, tid, NT_ARM_SYSTEM_CALL, &number, sizeof(number));
	return number;
}

double arch_tsc_per_ns(void)
{
	return 0;
}

#endif

enum exit_cause arch_exit_cause(pid_t tid)
{
	struct user_regs_struct regs;
	bool native = get_native_regs(tid, &regs);
	int number = syscall_number(tid);

	if (number == (native ? SYS_exit : COMPAT_SYS_EXIT))
		return EXIT_THREAD;
	if (number == (native ? SYS_exit_group : COMPAT_SYS_EXIT_GROUP))
		return EXIT_PROCESS;
	return EXIT_KILLED;
}

bool arch_exec_again(pid_t tid, unsigned long path)
{
	long code[sizeof(exec_code) / sizeof(long)], argc;
	struct user_regs_struct regs;

	if (!get_native_regs(tid, &regs))
		return false;
	/* The new stack holds argc, the arguments, NULL and the environment. */
	errno = 0;
	argc = ptrace(PTRACE_PEEKDATA, tid, regs.REG_SP, NULL);
	if (errno)
		return false;
	regs.REG_PATH = path;
	regs.REG_ARGV = regs.REG_SP + sizeof(long);
	regs.REG_ENVP = regs.REG_ARGV + (argc + 1) * sizeof(long);

	/* This changes a private copy of the entry point, which the exec discards. */
	memcpy(code, exec_code, sizeof(code));
	for (size_t i = 0; i < ARRAY_SIZE(code); i++)
		if (ptrace(PTRACE_POKETEXT, tid, regs.REG_PC + i * sizeof(long), code[i]))
			return false;
	return access_regs(PTRACE_SETREGSET, tid, NT_PRSTATUS, &regs, sizeof(regs));
}
