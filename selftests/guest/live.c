// SPDX-License-Identifier: GPL-2.0-only
// kt-kernels: !(6.1|*-arm64)
// kt-once: *
/* The live source: its totals are those of the records that it gives, whatever the rings do. */
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "kselftest_harness.h"
#include "lib/bursts.h"
#include "lib/command.h"
#include "lib/live/live.h"
#include "lib/truth.h"

#define RING	4096
#define WRITERS	2

static void start(struct __test_metadata *_metadata)
{
	ASSERT_EQ(0, kttest("set"));
	ASSERT_EQ(0, command_run(NULL, "ktracer -f -a kttest_checked -A %d -b", RING));
}

static void check_source(struct __test_metadata *_metadata, struct kt_source *source)
{
	struct bursts seen;

	bursts_read(source, &seen);
	EXPECT_STREQ("", source->damage);
	EXPECT_EQ(0, seen.wrong + seen.late);
	EXPECT_EQ(kt_trace_sum_cpus(&source->trace).overwritten, seen.gaps);
	EXPECT_EQ(source->total, source->done);
	kt_vec_each(cpu, &source->trace.cpus) {
		EXPECT_EQ(cpu->kept, seen.records[cpu->cpu]);
		EXPECT_EQ(cpu->records, cpu->kept + cpu->streamed + cpu->overwritten + cpu->dropped);
	}
}

static pid_t write_for_ever(int cpu)
{
	pid_t pid = fork();

	if (pid)
		return pid;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	pin_to_cpu(cpu);
	for (u64 first = 0; !kttest("burst id=%d first=%llu count=1000", cpu, first);)
		first += 1000;
	_exit(1);
}

static void wait_for_laps(struct __test_metadata *_metadata)
{
	struct kt_trace now = {};
	struct kt_device dev;

	ASSERT_EQ(0, kt_device_open(&dev, false));
	for (int cpu = 0; cpu < WRITERS; usleep(1000)) {
		ASSERT_EQ(0, kt_device_read_status(&dev, &now));
		cpu += now.cpus.at[cpu].overwritten > 0;
	}
	kt_trace_free(&now);
	kt_device_close(&dev);
}

TEST(gives_whole_records_while_writers_lap_the_rings)
{
	struct kt_source *source;
	pid_t writers[WRITERS];

	start(_metadata);
	for (int cpu = 0; cpu < WRITERS; cpu++)
		writers[cpu] = write_for_ever(cpu);
	wait_for_laps(_metadata);
	ASSERT_EQ(0, kt_live_open(&source)) TH_LOG("%s", kt_error());

	check_source(_metadata, source);
	for (int cpu = 0; cpu < WRITERS; cpu++) {
		EXPECT_GT(source->trace.cpus.at[cpu].kept, 0);
		EXPECT_GT(source->trace.cpus.at[cpu].overwritten, 0);
		kill(writers[cpu], SIGKILL);
		waitpid(writers[cpu], NULL, 0);
	}
	ASSERT_EQ(0, source->ops->rewind(source));
	check_source(_metadata, source);
	kt_source_close(source);
}

TEST(says_so_if_a_halted_ring_is_overwritten_under_it)
{
	struct kt_source *source;
	struct bursts seen;

	start(_metadata);
	ASSERT_EQ(0, pin_to_cpu(1));
	ASSERT_EQ(0, kttest("burst id=1 count=%d", RING));
	ASSERT_EQ(0, command_run(NULL, "ktracer -h"));
	ASSERT_EQ(0, kt_live_open(&source)) TH_LOG("%s", kt_error());
	check_source(_metadata, source);
	EXPECT_EQ(RING, source->done);

	ASSERT_EQ(0, command_run(NULL, "ktracer -b"));
	ASSERT_EQ(0, kttest("burst id=1 first=%d count=%d", RING, RING / 2));
	ASSERT_EQ(0, source->ops->rewind(source));
	bursts_read(source, &seen);
	EXPECT_EQ(0, seen.wrong);
	EXPECT_EQ(RING, seen.gaps + seen.all);
	EXPECT_GT(seen.gaps, 0);
	EXPECT_NE(NULL, strstr(source->damage, "overwrote"));
	kt_source_close(source);
}

TEST_HARNESS_MAIN
