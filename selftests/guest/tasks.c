// SPDX-License-Identifier: GPL-2.0-only
// kt-kernels: !(*-arm64)
// kt-once: *
/* Whose calls are recorded with -p, and under which name. */
#include <pthread.h>
#include <sys/prctl.h>

#include "kselftest_harness.h"
#include "lib/abort.h"
#include "lib/report.h"
#include "lib/tracer.h"
#include "lib/truth.h"

/* A task that waits for the word, and then does its work. */
struct task {
	int gate[2];
	void (*work)(void);
	pthread_t thread;
	pid_t pid;
};

/* A call that should be recorded. It leaves a note. */
static void call(void)
{
	if (kttest("call"))
		test_abort("kttest refused a call");
}

/* Calls that should not. */
static void call_unseen(void)
{
	if (kttest("burst count=10"))
		test_abort("kttest refused a burst");
}

static void *task_main(void *data)
{
	struct task *task = data;
	char word;

	if (read(task->gate[0], &word, 1) == 1)
		task->work();
	return NULL;
}

static void process_start(struct task *task, void (*work)(void))
{
	*task = (struct task) { .work = work };
	task->pid = pipe(task->gate) ? -1 : fork();
	if (task->pid < 0)
		test_abort("cannot start a process: %m");
	if (!task->pid) {
		task_main(task);
		_exit(0);
	}
}

static void thread_start(struct task *task, void (*work)(void))
{
	*task = (struct task) { .work = work };
	if (pipe(task->gate) || pthread_create(&task->thread, NULL, task_main, task))
		test_abort("cannot start a thread");
}

static void task_finish(struct task *task)
{
	int status = 0;

	if (write(task->gate[1], "", 1) != 1)
		test_abort("cannot release a task: %m");
	if (task->pid)
		waitpid(task->pid, &status, 0);
	else
		pthread_join(task->thread, NULL);
	if (status)
		test_abort("a process ended with status %#x", status);
	close(task->gate[0]);
	close(task->gate[1]);
}

static void in_process(void (*work)(void))
{
	struct task task;

	process_start(&task, work);
	task_finish(&task);
}

static void in_thread(void (*work)(void))
{
	struct task task;

	thread_start(&task, work);
	task_finish(&task);
}

/* The records must be those of the @calls noted calls, and no others. */
static void expect_noted_calls(struct __test_metadata *_metadata, struct report *report,
			       size_t calls)
{
	struct truth truth;

	ASSERT_EQ(calls, report_load(report, "-j0 -J PID -J TID -J Comm -J Function"));
	EXPECT_EQ(calls, tracer_counts(ALL_CPUS).hits);
	for (size_t row = 0; row < calls; row++) {
		truth_read(&truth);
		EXPECT_STREQ("kttest_target", report_text(report, row, "Function"));
		EXPECT_EQ(truth_number(&truth, "pid"), report_number(report, row, "PID"));
		EXPECT_EQ(truth_number(&truth, "tid"), report_number(report, row, "TID"));
		EXPECT_STREQ(truth_text(&truth, "comm"), report_text(report, row, "Comm"));
	}
}

FIXTURE(tasks) {
	struct report report;
};

FIXTURE_SETUP(tasks)
{
	kttest_load();
	ASSERT_EQ(0, command_run(NULL, "cat /dev/kttest >/dev/null && ln -sf /bin/sh after-exec"));
	tracer("-f -a kttest_target -a kttest_checked -b");
}

FIXTURE_TEARDOWN(tasks)
{
	report_free(&self->report);
}

static void call_with_offspring(void)
{
	call();
	in_thread(call);
	in_process(call);
}

TEST_F(tasks, a_process_brings_its_threads_and_future_children)
{
	struct task old_thread, old_child;

	/* On one CPU, where selected and unselected tasks take turns. */
	ASSERT_EQ(0, pin_to_cpu(2));
	thread_start(&old_thread, call_with_offspring);
	process_start(&old_child, call_unseen);
	tracer("-p %d", getpid());

	call();
	task_finish(&old_child);
	task_finish(&old_thread);
	in_process(call_with_offspring);
	expect_noted_calls(_metadata, &self->report, 7);
}

TEST_F(tasks, selections_add_up_until_undone)
{
	struct task first, second, other;

	process_start(&first, call);
	process_start(&second, call);
	process_start(&other, call_unseen);
	tracer("-p %d", first.pid);
	tracer("-p %d", second.pid);

	call_unseen();
	task_finish(&first);
	task_finish(&other);
	task_finish(&second);
	/* That the selected have all gone does not select everybody. */
	call_unseen();
	in_process(call_unseen);

	tracer("-p all");
	call();
	expect_noted_calls(_metadata, &self->report, 3);
}

TEST_F(tasks, a_reused_process_id_is_not_selected)
{
	struct task selected, heir;

	process_start(&selected, call);
	tracer("-p %d", selected.pid);
	task_finish(&selected);

	/* A kernel thread may be born in between, and take the number. */
	for (int tries = 0; tries < 20; tries++) {
		ASSERT_EQ(0, command_run(NULL, "echo %d >/proc/sys/kernel/ns_last_pid",
					 selected.pid - 1));
		process_start(&heir, call_unseen);
		task_finish(&heir);
		if (heir.pid == selected.pid)
			break;
	}
	ASSERT_EQ(selected.pid, heir.pid);
	expect_noted_calls(_metadata, &self->report, 1);
}

static void call_under_two_names(void)
{
	char name[16];

	call();
	snprintf(name, sizeof(name), "brief-%09d", getpid());
	prctl(PR_SET_NAME, name);
	call();
}

TEST_F(tasks, short_lived_processes_have_the_names_that_they_had_then)
{
	for (int i = 0; i < 40; i++)
		in_process(call_under_two_names);
	expect_noted_calls(_metadata, &self->report, 80);
}

static void call_around_exec(void)
{
	prctl(PR_SET_NAME, "before-exec");
	call();
	execl("./after-exec", "sh", "-c", "echo call >/dev/kttest", NULL);
	test_abort("cannot run a shell: %m");
}

static void call_around_exec_in_thread(void)
{
	in_thread(call_around_exec);
}

/* A thread that is not the leader takes the leader's id at exec. */
TEST_F(tasks, names_and_selection_follow_exec_from_any_thread)
{
	struct report *report = &self->report;
	struct task leader, threaded;

	process_start(&leader, call_around_exec);
	process_start(&threaded, call_around_exec_in_thread);
	tracer("-p %d -p %d", leader.pid, threaded.pid);
	task_finish(&leader);
	task_finish(&threaded);
	call_unseen();

	expect_noted_calls(_metadata, report, 4);
	EXPECT_EQ(2, report_count(report, "Comm", "before-exec"));
	EXPECT_EQ(2, report_count(report, "Comm", "after-exec"));
	EXPECT_NE(threaded.pid, report_number(report, 2, "TID"));
	EXPECT_EQ(threaded.pid, report_number(report, 3, "TID"));
}

TEST_HARNESS_MAIN
