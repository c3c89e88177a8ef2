// SPDX-License-Identifier: GPL-2.0-only
// kt-kernels: !(*-arm64)
// kt-once: *
// kt-full-only: *
/* Whose calls are recorded with -p, -P and --cgroup, and under which name. */
#include <fcntl.h>
#include <linux/sched.h>
#include <pthread.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "kselftest_harness.h"
#include "lib/abort.h"
#include "lib/direct.h"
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

static int ready[2], go[2];

static void call_when_told(void)
{
	char word;

	if (write(ready[1], "", 1) != 1 || read(go[0], &word, 1) != 1)
		test_abort("cannot wait for the word: %m");
	call_with_offspring();
}

static void have_child(void)
{
	in_process(call_when_told);
}

static void have_grandchild(void)
{
	in_process(have_child);
	call();
}

TEST_F(tasks, a_tree_brings_the_descendants_that_it_has_already)
{
	struct task root, other;
	char word;

	ASSERT_EQ(0, pipe(ready) || pipe(go));
	process_start(&root, have_grandchild);
	process_start(&other, call_unseen);
	ASSERT_EQ(1, write(root.gate[1], "", 1));
	ASSERT_EQ(1, read(ready[0], &word, 1));
	EXPECT_NE(NULL, strstr(tracer("-P %d -t", root.pid), " and descendants (-p all"));

	call_unseen();
	task_finish(&other);
	ASSERT_EQ(1, write(go[1], "", 1));
	task_finish(&root);
	expect_noted_calls(_metadata, &self->report, 4);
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

/* "boxes" is there because its name starts like that of "box". */
static const char *const cgroups[] = { "cg/box", "cg/box/inner", "cg/boxes" };

static void join(const char *cgroup, pid_t pid)
{
	char *path = kt_format("%s/cgroup.procs", cgroup);

	if (file_put(path, "%d", pid))
		test_abort("%s", kt_error());
	free(path);
}

/* The child is born in @cgroup, and never moves there. */
static void in_cgroup(const char *cgroup, void (*work)(void))
{
	int fd = open(cgroup, O_RDONLY | O_DIRECTORY), status;
	struct clone_args args = { .flags = CLONE_INTO_CGROUP, .exit_signal = SIGCHLD, .cgroup = fd };
	pid_t pid = syscall(SYS_clone3, &args, sizeof(args));

	if (!pid) {
		work();
		_exit(0);
	}
	if (pid < 0 || waitpid(pid, &status, 0) < 0 || status)
		test_abort("cannot run a process in %s: %m", cgroup);
	close(fd);
}

FIXTURE(cgroup) {
	struct report report;
};

FIXTURE_SETUP(cgroup)
{
	mkdir("cg", 0700);
	if (mount("none", "cg", "cgroup2", 0, NULL))
		SKIP(return, "this kernel lacks CONFIG_CGROUPS");
	for (size_t i = 0; i < ARRAY_SIZE(cgroups); i++)
		ASSERT_EQ(0, mkdir(cgroups[i], 0700));
	kttest_load();
	ASSERT_EQ(0, command_run(NULL, "cat /dev/kttest >/dev/null"));
}

FIXTURE_TEARDOWN(cgroup)
{
	if (!access("cg/cgroup.procs", F_OK))
		join("cg", 0);
	for (size_t i = ARRAY_SIZE(cgroups); i--;)
		rmdir(cgroups[i]);
	umount("cg");
	report_free(&self->report);
}

TEST_F(cgroup, holds_its_tasks_as_they_come_and_go)
{
	struct task resident, latecomer, leaver, neighbour, thread;

	process_start(&resident, call_with_offspring);
	process_start(&latecomer, call);
	process_start(&leaver, call_unseen);
	process_start(&neighbour, call_unseen);
	join("cg/box/inner", resident.pid);
	join("cg/box", leaver.pid);
	EXPECT_NE(NULL, strstr(tracer("-f -a kttest_target -a kttest_checked --cgroup cg/box -b -t"),
			       "Tasks:    cgroup /box and below, with 2 processes now"));

	join("cg/box", latecomer.pid);
	join("cg", leaver.pid);
	join("cg/boxes", neighbour.pid);
	call_unseen();
	task_finish(&resident);
	task_finish(&latecomer);
	task_finish(&leaver);
	task_finish(&neighbour);
	in_cgroup("cg/box/inner", call);

	/* A process moves with all its threads, and a child may be born outside. */
	thread_start(&thread, call);
	join("cg/box", 0);
	task_finish(&thread);
	in_cgroup("cg/boxes", call_unseen);
	join("cg", 0);
	call_unseen();

	/* A container that is restarted gets a new folder of the same name. */
	ASSERT_EQ(0, rmdir("cg/box/inner") || rmdir("cg/box") || mkdir("cg/box", 0700));
	in_cgroup("cg/box", call);
	expect_noted_calls(_metadata, &self->report, 7);
}

TEST_F(cgroup, is_a_setting_that_adds_to_the_processes)
{
	struct command *cmd = &self->report.cmd;
	struct task chosen, moved;

	process_start(&chosen, call);
	process_start(&moved, call);
	tracer("-f -a kttest_target -a kttest_checked -b --cgroup /box -p %d", chosen.pid);
	task_finish(&chosen);
	in_cgroup("cg/box", call);

	/* Nothing watches the moves while tracing is halted. */
	tracer("-h");
	join("cg/box", moved.pid);
	tracer("-b");
	task_finish(&moved);

	tracer("--cgroup cg/boxes");
	in_cgroup("cg/box", call_unseen);
	in_cgroup("cg/boxes", call);
	ASSERT_EQ(0, command_run(cmd, "ktracedump -o - | ktracedump -"));
	EXPECT_NE(NULL, strstr(cmd->out, " and children, and cgroup /boxes, on all CPUs"));

	ASSERT_EQ(0, file_put("cg/box/inner/cgroup.type", "threaded"));
	EXPECT_EQ(1, command_run(cmd, "ktracer -p all --cgroup cg/box/inner"));
	EXPECT_NE(NULL, strstr(cmd->err, "it is threaded"));
	EXPECT_EQ(1, command_run(cmd, "ktracer --cgroup /tmp"));
	EXPECT_NE(NULL, strstr(cmd->err, "no such cgroup"));
	tracer("--no-cgroup");
	in_cgroup("cg/boxes", call_unseen);
	expect_noted_calls(_metadata, &self->report, 4);
}

TEST_HARNESS_MAIN
