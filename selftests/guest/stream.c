// SPDX-License-Identifier: GPL-2.0-only
// kt-kernels: !(*-arm64)
// kt-once: *
// kt-full-only: *
/* ktracer -o against kttest's known calls. */
#include <signal.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "kselftest_harness.h"
#include "lib/bursts.h"
#include "lib/command.h"
#include "lib/file/file.h"
#include "lib/live/device.h"
#include "lib/truth.h"

#define RING	16384
#define LAST_CPU_ONLINE	"/sys/devices/system/cpu/cpu3/online"

FIXTURE(run) {
	struct kt_device dev;
	struct kt_trace now;
	struct kt_source *file;
	struct bursts seen;
	struct command cmd;
	u64 calls[BURSTS_MAX_CPUS];
	pid_t pid;
};

#define TEST_ARGS	struct __test_metadata *_metadata, FIXTURE_DATA(run) * self

FIXTURE_SETUP(run)
{
	ASSERT_EQ(0, kttest("set"));
	ASSERT_EQ(0, kt_device_open(&self->dev, false));
	ASSERT_EQ(0, kt_device_control(&self->dev, KT_CMD_FREE, 0, 0));
}

FIXTURE_TEARDOWN(run)
{
	if (self->pid) {
		kill(self->pid, SIGKILL);
		waitpid(self->pid, NULL, 0);
	}
	kt_device_close(&self->dev);
}

static struct kt_cpu_status totals_now(TEST_ARGS)
{
	ASSERT_EQ(0, kt_device_read_status(&self->dev, &self->now));
	return kt_trace_sum_cpus(&self->now);
}

static bool tracing(TEST_ARGS)
{
	totals_now(_metadata, self);
	return self->now.status.flags & KT_STATUS_ON;
}

static void begin(TEST_ARGS, const char *output)
{
	char *line = kt_format("exec ktracer -a kttest_checked -A %d -o %s 2>errors", RING, output);

	self->pid = fork();
	if (!self->pid) {
		signal(SIGINT, SIG_DFL);
		execlp("bash", "bash", "-c", line, NULL);
		_exit(127);
	}
	free(line);
	while (!tracing(_metadata, self)) {
		ASSERT_EQ(0, waitpid(self->pid, NULL, WNOHANG));
		usleep(20000);
	}
}

static void burst(TEST_ARGS, int cpu, u64 count)
{
	ASSERT_EQ(0, pin_to_cpu(cpu));
	ASSERT_EQ(0, kttest("burst id=%d first=%llu count=%llu", cpu, self->calls[cpu], count));
	self->calls[cpu] += count;
}

/* However slow the host, half a ring then has room. */
static void wait_for_room(TEST_ARGS)
{
	while (totals_now(_metadata, self).kept > RING / 2 && tracing(_metadata, self))
		usleep(1000);
}

/* Gives ktracer's exit status, and leaves what it said in ->cmd.out. */
static int reap(TEST_ARGS)
{
	int status;

	ASSERT_EQ(self->pid, waitpid(self->pid, &status, 0));
	self->pid = 0;
	command_run(&self->cmd, "cat errors");
	ASSERT_TRUE(WIFEXITED(status));
	return WEXITSTATUS(status);
}

static void read_file(TEST_ARGS, const char *path)
{
	ASSERT_EQ(0, kt_file_open(path, &self->file)) TH_LOG("%s", kt_error());
	bursts_read(self->file, &self->seen);
	EXPECT_EQ(0, self->seen.wrong);
}

static struct kt_cpu_status finish(TEST_ARGS)
{
	struct kt_cpu_status sum;

	kill(self->pid, SIGINT);
	ASSERT_EQ(0, reap(_metadata, self)) TH_LOG("%s", self->cmd.out);
	read_file(_metadata, self, "run.kt");
	EXPECT_STREQ("", self->file->damage);
	EXPECT_TRUE(self->file->trace.totals_final);
	EXPECT_EQ(0, self->seen.late);

	sum = kt_trace_sum_cpus(&self->file->trace);
	EXPECT_EQ(self->seen.all, sum.streamed);
	EXPECT_EQ(0, sum.kept + sum.overwritten);
	EXPECT_EQ(sum.records, sum.streamed + sum.dropped);
	return sum;
}

/* CPU 2 stays idle and CPU 3 goes away, and neither may hold the watermark back. */
TEST_F(run, loses_nothing_over_many_laps)
{
	struct kt_cpu_status sum;

	begin(_metadata, self, "run.kt");
	burst(_metadata, self, 3, 100);
	ASSERT_EQ(0, pin_to_cpu(0));
	ASSERT_EQ(0, command_run(NULL, "echo 0 >" LAST_CPU_ONLINE));
	for (int i = 0; i < 24; i++) {
		burst(_metadata, self, 0, RING / 2);
		burst(_metadata, self, 1, RING / 8);
		wait_for_room(_metadata, self);
	}
	EXPECT_EQ(0, command_run(NULL, "echo 1 >" LAST_CPU_ONLINE));

	sum = finish(_metadata, self);
	for (int cpu = 0; cpu < BURSTS_MAX_CPUS; cpu++)
		EXPECT_EQ(self->calls[cpu], self->seen.records[cpu]);
	EXPECT_EQ(0, sum.dropped + self->seen.gaps);
	EXPECT_EQ(self->seen.all, sum.hits);
	EXPECT_LT(self->seen.most_held, self->seen.all * sizeof(struct kt_event) * 2 / 3);
}

/* The edit patches the kernel and replaces the table, all while the calls go on. */
TEST_F(run, loses_nothing_while_a_point_is_removed)
{
	struct kt_cpu_status sum;
	pid_t editor;
	void *map;
	int status;

	begin(_metadata, self, "run.kt -a kttest_target");
	editor = fork();
	if (!editor) {
		execlp("ktracer", "ktracer", "-r", "kttest_target", NULL);
		_exit(127);
	}
	/* Status waits for the edit, so look at the ring itself for room. */
	totals_now(_metadata, self);
	ASSERT_EQ(0, kt_device_map(&self->dev, &self->now.cpus.at[1], &map));
	while (!waitpid(editor, &status, WNOHANG)) {
		const struct kt_ring_head *ring = map;

		if (self->calls[1] - __atomic_load_n(&ring->streamed, __ATOMIC_RELAXED) < RING / 2)
			burst(_metadata, self, 1, 32);
		usleep(200);
	}
	ASSERT_EQ(0, status);
	burst(_metadata, self, 1, 32);

	sum = finish(_metadata, self);
	EXPECT_EQ(1, self->file->trace.status.nr_points);
	EXPECT_EQ(self->calls[1], self->seen.records[1]);
	EXPECT_EQ(self->calls[1], sum.hits);
	EXPECT_EQ(0, sum.dropped + self->seen.gaps);
}

TEST_F(run, takes_in_a_new_cpu_and_a_passing_module)
{
	const struct kt_image *twin = NULL;

	ASSERT_EQ(0, command_run(NULL, "echo 0 >" LAST_CPU_ONLINE));
	begin(_metadata, self, "run.kt");
	ASSERT_EQ(0, command_run(NULL, "echo 1 >" LAST_CPU_ONLINE));
	ASSERT_EQ(0, command_run(NULL, "insmod $KT_MODULES/kttwin_a.ko && rmmod kttwin_a"));
	for (int i = 0; i < 4; i++) {
		burst(_metadata, self, 3, RING / 2);
		wait_for_room(_metadata, self);
	}

	finish(_metadata, self);
	EXPECT_EQ(self->calls[3], self->seen.records[3]);
	kt_vec_each(image, &self->file->trace.symtab.images)
		if (!strcmp((*image)->name, "kttwin_a"))
			twin = *image;
	ASSERT_NE(NULL, twin);
	EXPECT_GT(twin->unload_time, twin->load_time);
}

TEST_F(run, counts_exactly_what_a_stalled_reader_lost)
{
	struct kt_cpu_status sum;

	begin(_metadata, self, "run.kt");
	kill(self->pid, SIGSTOP);
	ASSERT_EQ(self->pid, waitpid(self->pid, NULL, WUNTRACED));
	burst(_metadata, self, 1, 3ULL * RING);
	kill(self->pid, SIGCONT);
	wait_for_room(_metadata, self);
	burst(_metadata, self, 1, 1000);

	sum = finish(_metadata, self);
	EXPECT_GE(self->seen.all, RING + 1000);
	EXPECT_GT(sum.dropped, 0);
	EXPECT_EQ(self->calls[1] - self->seen.all, sum.dropped);
	EXPECT_EQ(self->seen.gaps, sum.dropped);
}

/* The output is a FIFO, whose reader copies it to run.kt and is then stopped. */
static void begin_with_a_stalled_output(TEST_ARGS)
{
	ASSERT_EQ(0, system("rm -f slow copied && mkfifo slow"));
	ASSERT_EQ(0, system("{ cat <slow >run.kt & echo $! >reader; wait; echo >copied; } &"));
	begin(_metadata, self, "- >slow");
	burst(_metadata, self, 0, 1);
	while (totals_now(_metadata, self).kept)
		usleep(1000);
	ASSERT_EQ(0, command_run(NULL, "kill -STOP $(cat reader)"));
}

TEST_F(run, rides_out_a_stalled_output)
{
	begin_with_a_stalled_output(_metadata, self);
	for (int i = 0; i < 12; i++) {
		burst(_metadata, self, 1, RING / 2);
		wait_for_room(_metadata, self);
	}
	ASSERT_EQ(0, command_run(NULL, "kill -CONT $(cat reader)"));
	kill(self->pid, SIGINT);
	ASSERT_EQ(0, reap(_metadata, self)) TH_LOG("%s", self->cmd.out);
	while (access("copied", F_OK))
		usleep(1000);

	read_file(_metadata, self, "run.kt");
	EXPECT_STREQ("", self->file->damage);
	EXPECT_EQ(self->calls[1], self->seen.records[1]);
	EXPECT_GT(self->seen.all, 4 * RING);
}

static void burst_until_halted(TEST_ARGS)
{
	while (tracing(_metadata, self)) {
		burst(_metadata, self, 0, RING / 2);
		wait_for_room(_metadata, self);
	}
}

/* The output takes nothing, so the spool fills. The workload must go on all the same. */
TEST_F(run, says_at_once_that_the_output_cannot_keep_up)
{
	begin_with_a_stalled_output(_metadata, self);
	while (command_run(NULL, "grep -q 'records are being lost' errors"))
		burst(_metadata, self, 1, 16 * RING);
	ASSERT_EQ(0, command_run(NULL, "kill -CONT $(cat reader)"));
	kill(self->pid, SIGINT);
	ASSERT_EQ(0, reap(_metadata, self)) TH_LOG("%s", self->cmd.out);
	EXPECT_NE(NULL, strstr(self->cmd.out, "standard output takes 0 B a second, and the trace needs"))
		TH_LOG("%s", self->cmd.out);
	EXPECT_NE(NULL, strstr(self->cmd.out, "the output was too slow"));
}

TEST_F(run, stops_at_a_full_disk_and_the_file_claims_no_more_than_it_has)
{
	struct kt_cpu_status sum;

	ASSERT_EQ(0, mkdir("disk", 0700));
	ASSERT_EQ(0, mount("none", "disk", "tmpfs", 0, "size=16m"));
	begin(_metadata, self, "disk/run.kt");
	burst(_metadata, self, 0, RING / 2);
	while (totals_now(_metadata, self).kept)
		usleep(1000);
	command_run(&self->cmd, "cat /dev/zero >disk/filler");
	burst_until_halted(_metadata, self);
	EXPECT_NE(0, reap(_metadata, self));
	EXPECT_NE(NULL, strstr(self->cmd.out, "cannot write disk/run.kt: No space left"))
		TH_LOG("%s", self->cmd.out);

	read_file(_metadata, self, "disk/run.kt");
	EXPECT_EQ(0, umount2("disk", MNT_DETACH));
	EXPECT_STRNE("", self->file->damage);
	EXPECT_FALSE(self->file->trace.totals_final);
	EXPECT_LE(kt_trace_sum_cpus(&self->file->trace).streamed, self->seen.all);
	sum = totals_now(_metadata, self);
	EXPECT_GE(sum.streamed, RING / 2);
	EXPECT_GE(self->seen.all, RING / 2);
}

TEST_F(run, stops_at_a_closed_pipe)
{
	ASSERT_EQ(0, mkfifo("pipe", 0600));
	ASSERT_EQ(0, system("cat pipe >/dev/null & echo $! >reader"));
	begin(_metadata, self, "- >pipe");
	ASSERT_EQ(0, command_run(NULL, "kill $(cat reader)"));
	burst_until_halted(_metadata, self);
	EXPECT_NE(0, reap(_metadata, self));
	EXPECT_NE(NULL, strstr(self->cmd.out, "Broken pipe")) TH_LOG("%s", self->cmd.out);
}

TEST_HARNESS_MAIN
