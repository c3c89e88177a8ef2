// SPDX-License-Identifier: GPL-2.0-only
/*
 * cputrack-target STEP...: does a known amount of work, step by step.
 *
 *   touch=N       faults in N pages
 *   spin=N        runs a loop of two instructions N times
 *   timed=N       the same, and prints the nanoseconds that it took
 *   cpu=N         moves to CPU N
 *   threads=N     N threads, all alive at once, of which the Kth does K of the next step
 *   relays=N      N threads that keep replacing themselves; once the next line of input
 *                 has come, the last of each does the next step
 *   heir          the main thread ends, and another does the remaining steps
 *   aside         another thread does the remaining steps, and the main one waits
 *   fork          a child does the next step, and is waited for
 *   seize=N       forks N children, and traces each at once as a debugger would
 *   exec ARG...   executes ARG, or goes on after it if that fails
 *   say=TEXT      prints TEXT
 *   ids           prints the real and effective user IDs
 *   line          waits for a line of input, in a call that any ptrace stop would fail
 *   catch=N       prints "caught" at signal N
 *   raise=N, exit=N
 *   share=N, hog=N   takes N hardware counters, in turns or for good
 */
#include <err.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define STACK_BYTES	(256 << 10)

static pthread_barrier_t all_alive;
static sem_t finished;
static bool last_lap;
static char **shared_step;

static char **do_step(char **step, long times);

static void touch(long pages)
{
	long page = sysconf(_SC_PAGESIZE);
	char *memory = mmap(NULL, (pages + 1) * page, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		err(1, "mmap");
	madvise(memory, (pages + 1) * page, MADV_NOHUGEPAGE);
	for (long i = 0; i < pages; i++)
		memory[i * page] = 1;
	munmap(memory, (pages + 1) * page);
}

static void spin(long laps)
{
#ifdef __x86_64__
	asm volatile("1: dec %0; jnz 1b" : "+r" (laps) : : "cc");
#else
	asm volatile("1: subs %0, %0, #1; b.ne 1b" : "+r" (laps) : : "cc");
#endif
}

static void timed_spin(long laps)
{
	struct timespec start, end;

	clock_gettime(CLOCK_MONOTONIC, &start);
	spin(laps);
	clock_gettime(CLOCK_MONOTONIC, &end);
	printf("%ld\n", (end.tv_sec - start.tv_sec) * 1000000000 + end.tv_nsec - start.tv_nsec);
}

static pthread_t start(void *(*run)(void *), void *arg)
{
	pthread_attr_t attr;
	pthread_t thread;

	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, STACK_BYTES);
	errno = pthread_create(&thread, &attr, run, arg);
	if (errno)
		err(1, "pthread_create");
	return thread;
}

static void *worker(void *times)
{
	pthread_barrier_wait(&all_alive);
	do_step(shared_step, (long)times);
	return NULL;
}

static void threads(long nr)
{
	pthread_t *all = calloc(nr, sizeof(*all));

	pthread_barrier_init(&all_alive, NULL, nr);
	for (long i = 0; i < nr; i++)
		all[i] = start(worker, (void *)(i + 1));
	for (long i = 0; i < nr; i++)
		pthread_join(all[i], NULL);
	free(all);
}

static void read_line(void)
{
	char c;

	while (read(STDIN_FILENO, &c, 1) == 1 && c != '\n')
		;
}

static void *relay(void *unused)
{
	if (!__atomic_load_n(&last_lap, __ATOMIC_RELAXED)) {
		usleep(5000);
		pthread_detach(start(relay, unused));
		return NULL;
	}
	do_step(shared_step, 1);
	sem_post(&finished);
	pause();
	return NULL;
}

static void relays(long nr)
{
	sem_init(&finished, 0, 0);
	for (long i = 0; i < nr; i++)
		pthread_detach(start(relay, NULL));
	puts("ready");
	read_line();
	__atomic_store_n(&last_lap, true, __ATOMIC_RELAXED);
	while (nr--)
		sem_wait(&finished);
}

/* Unlike most calls, epoll_wait() is not restarted after a stop. */
static void wait_for_line(void)
{
	struct epoll_event event = { .events = EPOLLIN };
	int fd = epoll_create1(0);

	if (epoll_ctl(fd, EPOLL_CTL_ADD, STDIN_FILENO, &event))
		err(1, "epoll_ctl");
	while (epoll_wait(fd, &event, 1, -1) < 0)
		puts("interrupted");
	close(fd);
	read_line();
}

static void caught(int signal __attribute__((unused)))
{
	if (write(STDOUT_FILENO, "caught\n", 7) < 0)
		_exit(1);
}

static void take_counters(long nr, bool pinned)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr), .type = PERF_TYPE_HARDWARE,
		.config = PERF_COUNT_HW_INSTRUCTIONS, .exclude_kernel = 1, .pinned = pinned,
	};

	while (nr--)
		if (syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0) < 0)
			err(1, "perf_event_open");
}

static void fork_step(char **step)
{
	if (!fork()) {
		do_step(step, 1);
		_exit(0);
	}
	wait(NULL);
}

static void seize_children(long nr)
{
	while (nr--) {
		pid_t child = fork();

		if (child < 0)
			err(1, "fork");
		while (!child)
			pause();
		if (ptrace(PTRACE_SEIZE, child, NULL, NULL))
			warn("ptrace");
		kill(child, SIGKILL);
		waitpid(child, NULL, 0);
	}
}

static void move_to_cpu(long cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		err(1, "sched_setaffinity");
}

static void *do_steps(void *steps)
{
	for (char **step = steps; *step;)
		step = do_step(step, 1);
	exit(0);
}

static bool is(const char *step, const char *name)
{
	return strcspn(step, "=") == strlen(name) && !strncmp(step, name, strlen(name));
}

/* Returns the next step. */
static char **do_step(char **step, long times)
{
	const char *word = *step++, *value = strchr(word, '=') ? strchr(word, '=') + 1 : "";
	long n = strtol(value, NULL, 10) * times;

	if (is(word, "touch")) {
		touch(n);
	} else if (is(word, "spin")) {
		spin(n);
	} else if (is(word, "timed")) {
		timed_spin(n);
	} else if (is(word, "cpu")) {
		move_to_cpu(n);
	} else if (is(word, "threads")) {
		shared_step = step++;
		threads(n);
	} else if (is(word, "relays")) {
		shared_step = step++;
		relays(n);
	} else if (is(word, "heir")) {
		start(do_steps, step);
		syscall(SYS_exit, 0);
	} else if (is(word, "aside")) {
		pthread_join(start(do_steps, step), NULL);
	} else if (is(word, "fork")) {
		fork_step(step++);
	} else if (is(word, "seize")) {
		seize_children(n);
	} else if (is(word, "exec")) {
		execvp(*step, step);
		step++;
	} else if (is(word, "say")) {
		puts(value);
	} else if (is(word, "ids")) {
		printf("%d %d\n", getuid(), geteuid());
	} else if (is(word, "line")) {
		wait_for_line();
	} else if (is(word, "catch")) {
		signal((int)n, caught);
	} else if (is(word, "raise")) {
		raise((int)n);
	} else if (is(word, "exit")) {
		exit((int)n);
	} else if (is(word, "share") || is(word, "hog")) {
		take_counters(n, is(word, "hog"));
	} else {
		errx(2, "unknown step '%s'", word);
	}
	return step;
}

int main(int argc __attribute__((unused)), char **argv)
{
	setlinebuf(stdout);
	do_steps(argv + 1);
}
