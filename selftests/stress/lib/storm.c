// SPDX-License-Identifier: GPL-2.0-only
/* Starts a storm's processes, ends them in order, and checks the module's totals. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/abort.h"
#include "lib/command.h"
#include "lib/truth.h"
#include "lib/wrapping.h"
#include "storm.h"

#define NR_ACTORS	4
#define RING_RECORDS	40000
#define STREAM_RECORDS	200000
#define POLL_US		100000
#define PROGRESS_NS	(60 * NSEC_PER_SEC)

volatile struct storm *storm;

static const char *const loads[] = {
	"while :; do hackbench -g 1 -f 4 -l 100; done",
	"exec stress-ng --fork 1 --switch 1 --mmap 1 --mmap-bytes 4m --timeout 0",
};

/* 0 for a process that is not running. */
static struct {
	pid_t actors[NR_ACTORS], writers[STORM_WRITERS], loads[ARRAY_SIZE(loads)];
	pid_t streamer, checker;
} crew;

static bool failed;

u64 storm_setting(const char *name, u64 otherwise)
{
	const char *text = getenv(name);

	return text && *text ? test_number(name, text) : otherwise;
}

int storm_claim_cpu(u32 cpu, int how)
{
	char *path = kt_format("/sys/devices/system/cpu/cpu%u", cpu);
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		test_abort("cannot open %s: %m", path);
	free(path);
	if (!(storm->plan.without & LOSES) || !flock(fd, how))
		return fd;
	close(fd);
	return -1;
}

static pid_t spawn(void (*body)(int), int argument)
{
	long seed = random();
	pid_t pid = fork();

	if (pid < 0)
		test_abort("cannot fork: %m");
	if (pid)
		return pid;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	srandom(seed);
	body(argument);
	_exit(EXIT_SUCCESS);
}

/* Whether *@pid has ended. If it did so badly, the storm has failed. */
static bool reap(pid_t *pid, int options)
{
	int status = 0;

	if (*pid && !waitpid(*pid, &status, options))
		return false;
	if (status) {
		printf("# a process of the storm ended with wait status %#x\n", status);
		failed = true;
	}
	*pid = 0;
	return true;
}

static bool reap_any(pid_t *pids, size_t count, int options)
{
	bool any = false;

	for (size_t i = 0; i < count; i++)
		any |= reap(&pids[i], options);
	return any;
}

static void load_main(int index)
{
	setpgid(0, 0);
	dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
	dup2(STDOUT_FILENO, STDERR_FILENO);
	execlp("nice", "nice", "sh", "-c", loads[index], NULL);
	_exit(EXIT_FAILURE);
}

static void streamer_main(int fd)
{
	signal(SIGINT, SIG_DFL);
	dup2(fd, STDOUT_FILENO);
	execlp("ktracer", "ktracer", "-o", "-", NULL);
	_exit(EXIT_FAILURE);
}

static void start_stream(struct kt_device *dev)
{
	const u32 running = KT_STATUS_STREAM | KT_STATUS_ON;
	struct kt_trace now = {};
	int ends[2];

	if (pipe2(ends, O_CLOEXEC))
		test_abort("cannot make a pipe: %m");
	crew.streamer = spawn(streamer_main, ends[1]);
	storm->streamer = crew.streamer;
	close(ends[1]);
	crew.checker = spawn(stream_checker_main, ends[0]);
	close(ends[0]);
	while ((now.status.flags & running) != running) {
		usleep(POLL_US);
		if (reap(&crew.streamer, WNOHANG) || kt_device_read_status(dev, &now))
			test_abort("the stream did not start");
	}
	kt_trace_free(&now);
}

static void start_tracing(struct kt_device *dev, const struct storm_plan *plan)
{
	u32 records = plan->stream ? STREAM_RECORDS : RING_RECORDS;

	if (kt_device_control(dev, KT_CMD_FREE, 0, 0) ||
	    kt_device_control(dev, KT_CMD_ALLOCATE, records, 0) ||
	    point_edit(dev, KT_EDIT_ADD, storm->checked_function, 0) ||
	    kt_device_control(dev, KT_CMD_START, 0, 0))
		test_abort("%s", kt_error());
	if (plan->every_function && command_run(NULL, "ktracer %s", plan->every_function))
		test_abort("cannot trace every function");
	if (plan->stream)
		start_stream(dev);
	else
		crew.checker = spawn(ring_checker_main, 0);
}

static void start_crew(const struct storm_plan *plan)
{
	for (int i = 0; plan->load && i < (int)ARRAY_SIZE(loads); i++)
		crew.loads[i] = spawn(load_main, i);
	for (int i = 0; i < STORM_WRITERS; i++)
		crew.writers[i] = spawn(writer_main, i);
	for (int i = 0; i < NR_ACTORS; i++)
		crew.actors[i] = spawn(actor_main, i);
}

static bool anyone_has_left(const struct storm_plan *plan)
{
	return reap_any(crew.actors, NR_ACTORS, WNOHANG) || reap(&crew.checker, WNOHANG) ||
	       reap_any(crew.writers, STORM_WRITERS, WNOHANG) ||
	       (plan->stream && reap(&crew.streamer, WNOHANG)) ||
	       (plan->load && reap_any(crew.loads, ARRAY_SIZE(loads), WNOHANG));
}

static void run_to_the_end(const struct storm_plan *plan)
{
	u64 end = kt_now_ns() + plan->seconds * NSEC_PER_SEC, reported = kt_now_ns();

	while (!storm->overtime || !actors_finished()) {
		if (kt_now_ns() - reported >= PROGRESS_NS) {
			actors_print_progress();
			reported = kt_now_ns();
		}
		storm->overtime = kt_now_ns() >= end && storm->checked >= plan->records;
		if (anyone_has_left(plan)) {
			puts("# the storm has lost one of its processes");
			failed = true;
			return;
		}
		usleep(POLL_US);
	}
}

static void stop_crew(void)
{
	storm->stop_acting = true;
	storm->stop_writing = true;
	for (size_t i = 0; i < ARRAY_SIZE(loads); i++) {
		if (crew.loads[i]) {
			kill(-crew.loads[i], SIGKILL);
			waitpid(crew.loads[i], NULL, 0);
		}
	}
	reap_any(crew.writers, STORM_WRITERS, 0);
	reap_any(crew.actors, NR_ACTORS, 0);

	storm->stop_checking = true;
	if (crew.streamer)
		kill(crew.streamer, SIGINT);
	reap(&crew.streamer, 0);
	reap(&crew.checker, 0);
}

static void expect_equal(const char *what, u64 got, u64 calls)
{
	if (got == calls)
		return;
	printf("# %s: %llu, for %llu calls\n", what, got, calls);
	failed = true;
}

/* The writers' own count of their calls is the truth that the module is held to. */
static void settle(struct kt_device *dev, const struct storm_plan *plan, u64 seconds)
{
	struct kt_trace now = {};
	struct kt_cpu_status sum;
	u64 calls = 0;

	for (int i = 0; i < STORM_WRITERS; i++)
		calls += storm->begun[i];
	if (kt_device_control(dev, KT_CMD_UNINSTALL, 0, 0) || kt_device_read_status(dev, &now))
		test_abort("%s", kt_error());
	sum = kt_trace_sum_cpus(&now);
	kt_trace_free(&now);
	printf("# %llu s, %llu calls, %llu records checked\n", seconds, calls, storm->checked);
	printf("# %llu records = %llu kept + %llu streamed + %llu overwritten + %llu dropped\n",
	       sum.records, sum.kept, sum.streamed, sum.overwritten, sum.dropped);

	rings_audit(dev);
	if (!(plan->without & LOSES))
		return;
	expect_equal("hits", point_hits(dev, storm->checked_function), calls);
	if (!(plan->without & ADDS) || plan->every_function)
		return;
	expect_equal("records", sum.records, calls);
	if (plan->stream)
		expect_equal("read or dropped", storm->checked + storm->streamed.dropped, calls);
}

bool storm_run(const struct storm_plan *plan)
{
	u64 seed = storm_setting("KT_SEED", 1), start;
	struct kt_device dev;

	setvbuf(stdout, NULL, _IOLBF, 0);
	printf("# seed %llu\n", seed);
	srandom(seed);
	storm = mmap(NULL, sizeof(*storm), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANON, -1, 0);
	if (storm == MAP_FAILED || sysconf(_SC_NPROCESSORS_CONF) != STORM_CPUS)
		test_abort("a storm needs a page of memory and %d CPUs", STORM_CPUS);
	kttest_load();
	storm->plan = *plan;
	storm->checked_function = symbol_address("kttest_checked");
	wrapping_open(&dev);
	if (actions_prepare())
		test_abort("%s", kt_error());
	actors_prepare();

	start_tracing(&dev, plan);
	start = kt_now_ns();
	start_crew(plan);
	run_to_the_end(plan);
	stop_crew();
	failed |= !actors_report();
	if (actions_clean_up())
		test_abort("%s", kt_error());
	settle(&dev, plan, (kt_now_ns() - start) / NSEC_PER_SEC);
	kt_device_close(&dev);
	return !failed;
}
