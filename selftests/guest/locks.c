// SPDX-License-Identifier: GPL-2.0-only
// kt-kernels: !(6.12-arm64|*-rt)
/* Tracked spinlocks, against the locks that kttest.ko knows itself to hold. */
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "kselftest_harness.h"
#include "lib/direct.h"
#include "lib/report.h"
#include "lib/tracer.h"
#include "lib/truth.h"

#define SIGHTS		"-j0 -J Function,Type,Caller,SpnD,SpnKind,Locks,Lock,HoldNSec,arg0,TPR"
#define PREEMPT		"/sys/kernel/debug/sched/preempt"
#define TOP		KTTEST_HIGHEST_CONTEXT
#define CLOCK_SLACK(ns)	((ns) / 50 + 2000)

static size_t count_names(const char *held)
{
	size_t count = strcmp(held, "none") != 0;

	for (; *held; held++)
		count += *held == ',';
	return count;
}

static size_t next_row(const struct report *report, size_t row, const char *function)
{
	while (strcmp(report_text(report, row, "Function"), function))
		row++;
	return row;
}

/* Against the notes of a "locks" command. */
static void check_sights(struct __test_metadata *_metadata, const struct report *report)
{
	struct truth truth;
	size_t row = 0;
	u64 count;

	truth_read(&truth);
	count = truth_number(&truth, "count");
	ASSERT_EQ(symbol_find("_raw_spin_lock_irq_disable") ? 40 : 38, count);
	for (u64 i = 0; i < count; i++, row++) {
		const char *held;

		truth_read(&truth);
		held = truth_text(&truth, "held");
		row = next_row(report, row, "kttest_holding");
		ASSERT_EQ(i, report_number(report, row, "arg0"));
		if (!strcmp(held, "unknown")) {
			EXPECT_STREQ("bound", report_text(report, row, "SpnKind"));
			EXPECT_STREQ("", report_text(report, row, "Locks"));
			continue;
		}
		EXPECT_STREQ(held, report_text(report, row, "Locks"))
			TH_LOG("%s", truth.line);
		EXPECT_STREQ("tracked", report_text(report, row, "SpnKind"));
		EXPECT_EQ(count_names(held), report_number(report, row, "SpnD"));
	}
}

static size_t count_locks(const struct report *report, const char *type, const char *lock)
{
	size_t count = 0;

	for (size_t row = 0; row < report->rows; row++)
		count += !strcmp(report_text(report, row, "Type"), type) &&
			 !strcmp(report_text(report, row, "Lock"), lock);
	return count;
}

/* The run queue lock that a selected task wakes with was taken by one that is not. */
static size_t count_timed_switches(const struct report *report)
{
	size_t count = 0;

	for (size_t row = 0; row < report->rows; row++)
		count += !strncmp(report_text(report, row, "Caller"), "finish_task_switch", 18) &&
			 *report_text(report, row, "HoldNSec");
	return count;
}

static void control(struct __test_metadata *_metadata, enum kt_command command)
{
	struct kt_device dev;

	ASSERT_EQ(0, kt_device_open(&dev, false));
	ASSERT_EQ(0, kt_device_control(&dev, command, 0, 0));
	kt_device_close(&dev);
}

static pid_t fork_on(int cpu)
{
	pid_t pid = fork();

	if (!pid) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		pin_to_cpu(cpu);
	}
	return pid;
}

static int reap(pid_t pid)
{
	int status = -1;

	waitpid(pid, &status, 0);
	return status;
}

TEST(depth_and_names_are_right_in_every_form)
{
	struct report report = {};
	size_t row;

	kttest_load();
	/* The setting comes while tracing is on, and two lock functions are points as well. */
	tracer("-f -a kttest_holding,_raw_write_lock_bh,_raw_read_trylock -p %d -b --locks",
	       getpid());
	ASSERT_EQ(0, command_run(NULL, "cd /sys/devices/system/cpu/cpu1 && %s",
				 "echo 0 >online && echo 1 >online"));
	ASSERT_EQ(0, pin_to_cpu(1));
	control(_metadata, KT_CMD_CLEAR);
	ASSERT_EQ(0, kttest("locks"));
	tracer("--no-locks");
	control(_metadata, KT_CMD_UNINSTALL);
	EXPECT_EQ(0, patched_functions());

	report_load(&report, SIGHTS " -f TID::^%d$", getpid());
	check_sights(_metadata, &report);
	EXPECT_EQ(11, count_locks(&report, "lock", "kttest_rw"));
	EXPECT_EQ(11, count_locks(&report, "unlock", "kttest_rw"));
	EXPECT_EQ(1, count_locks(&report, "lock", "kttest_raw"));
	EXPECT_LE(1, count_timed_switches(&report));

	row = next_row(&report, 0, "_raw_write_lock_bh");
	EXPECT_STREQ("entry", report_text(&report, row, "Type"));
	EXPECT_STREQ("none", report_text(&report, row, "Locks"));
	report_free(&report);
}

TEST(a_lock_from_before_the_start_gives_a_bound)
{
	struct report report = {};
	pid_t pid;

	kttest_load();
	ASSERT_EQ(0, pin_to_cpu(0));
	/* An earlier start leaves CPU 1 sure of its locks. */
	tracer("-f -a kttest_holding --cpus 1 --locks -b -h -Z -I");
	pid = fork_on(1);
	if (!pid)
		_exit(!!kttest("linger"));
	while (kttest("lingering"))
		usleep(1000);
	control(_metadata, KT_CMD_START);
	ASSERT_EQ(0, kttest("lingering end=1"));
	ASSERT_EQ(0, reap(pid));
	control(_metadata, KT_CMD_UNINSTALL);

	ASSERT_EQ(2, report_load(&report, SIGHTS " -f Function::kttest_holding"));
	EXPECT_STREQ("bound", report_text(&report, 0, "SpnKind"));
	EXPECT_EQ(1, report_number(&report, 0, "SpnD"));
	EXPECT_STREQ("", report_text(&report, 0, "Locks"));
	EXPECT_STREQ("kttest_timed", report_text(&report, 1, "Locks"));
	report_free(&report);
}

/* Preemption, interrupts and NMIs also strike between a lock's hook and its taking. */
TEST(no_race_gives_a_false_depth)
{
	size_t tracked = 0, calls = 4000, nmis = 300;
	struct report report = {};
	pid_t waker, worker;

	kttest_load();
	ASSERT_EQ(0, pin_to_cpu(0));
	command_run(NULL, "[ ! -e " PREEMPT " ] || echo full >" PREEMPT);
	tracer("-f -a kttest_checked --cpus 1 --locks -A 200000 -b");
	waker = fork_on(1);
	while (!waker)
		usleep(300);
	worker = fork_on(1);
	if (!worker)
		_exit(!!kttest("burst count=%zu batch=1 locks=2", calls));
	ASSERT_EQ(0, kttest("burst count=%zu batch=1 locks=2 in=" TOP " cpu=1", nmis));
	ASSERT_EQ(0, reap(worker));
	kill(waker, SIGKILL);
	reap(waker);
	control(_metadata, KT_CMD_UNINSTALL);
	command_run(NULL, "[ ! -e " PREEMPT " ] || echo voluntary >" PREEMPT);

	ASSERT_EQ(calls + nmis,
		  report_load(&report, "-j0 -J SpnD,Locks,TPR -f Function::kttest_checked"));
	for (size_t row = 0; row < report.rows; row++) {
		const char *held = report_text(&report, row, "Locks");
		bool in_nmi = !strncmp(report_text(&report, row, "TPR"), TOP, 3);

		ASSERT_LE(2, report_number(&report, row, "SpnD"));
		if (!*held)
			continue;
		tracked++;
		/* An NMI's locks come after any that it interrupted. */
		ASSERT_STREQ(in_nmi ? "kttest_" TOP "_outer,kttest_" TOP "_inner" :
				      "kttest_task_outer,kttest_task_inner",
			     in_nmi ? strstr(held, "kttest_" TOP) ?: held : held);
	}
	TH_LOG("%zu of %zu calls tracked", tracked, report.rows);
	EXPECT_LT(calls / 2, tracked);
	report_free(&report);
}

TEST(locks_alone_make_a_run_with_true_hold_times)
{
	static const char * const names[] = { "kttest_timed", "kttest_hold" };
	struct report report = {};
	struct truth brief, longer;
	u64 least, most;

	kttest_load();
	tracer("-f --locks -o t.kt -- sh -c '%s'",
	       "echo hold us=2000 >/dev/kttest; echo hold us=30000 >/dev/kttest");
	EXPECT_NE(NULL, strstr(tracer("-t --json"), "\"points\":0,"));
	EXPECT_NE(NULL, strstr(tracer("-t --json"), "\"locks\":true"));
	truth_read(&brief);
	truth_read(&longer);
	least = truth_number(&brief, "ns_min") + truth_number(&longer, "ns_min");
	most = truth_number(&brief, "ns_max") + truth_number(&longer, "ns_max");

	ASSERT_EQ(2, report_load(&report, "--locks -f Lock::kttest_timed t.kt"));
	for (size_t row = 0; row < 2; row++) {
		EXPECT_STREQ(names[row], report_text(&report, row, "Name"));
		EXPECT_STREQ(names[!row], report_text(&report, row, "MaxWith"));
		EXPECT_EQ(2, report_number(&report, row, "Taken"));
		EXPECT_EQ(2, report_number(&report, row, "Holds"));
		EXPECT_LE(least - CLOCK_SLACK(least), report_number(&report, row, "TotalNSec"));
		EXPECT_GE(most + CLOCK_SLACK(most), report_number(&report, row, "TotalNSec"));
	}
	report_free(&report);
}

TEST_HARNESS_MAIN
