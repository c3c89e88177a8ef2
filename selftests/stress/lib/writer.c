// SPDX-License-Identifier: GPL-2.0-only
/* A storm's writers. Each numbers its calls from 0, so no two calls are alike. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "lib/abort.h"
#include "lib/truth.h"
#include "storm.h"

#define LOCAL_CALLS	4096
#define MAX_BATCH	256
#define REST_US		4000
#define REST_RATIO	8

static const struct {
	const char *where;
	bool remote;		/* interrupts another CPU, perhaps in the middle of a record */
} places[] = {
	{ "in=task" },
	{ "in=task" },
	{ "in=task locks=2" },
	{ "in=task irqs_off=1" },
	{ "in=softirq" },
	{ "in=irq" },
	{ "in=" KTTEST_HIGHEST_CONTEXT },
	{ "in=irq", true },
	{ "in=" KTTEST_HIGHEST_CONTEXT, true },
	{ "in=" KTTEST_HIGHEST_CONTEXT, true },
};

static struct {
	const volatile struct kt_ring_head *head;
	u64 capacity;
} rings[STORM_CPUS];

static void map_rings(void)
{
	struct kt_trace now = {};
	struct kt_device dev;

	if (kt_device_open(&dev, false) || kt_device_read_status(&dev, &now))
		test_abort("%s", kt_error());
	kt_vec_each(cpu, &now.cpus) {
		if (kt_device_map(&dev, cpu, (void **)&rings[cpu->cpu].head))
			test_abort("%s", kt_error());
		rings[cpu->cpu].capacity = cpu->capacity;
	}
}

/* Dropped records can only be counted, not checked, so writers wait for a stream that lags. */
static bool stream_is_behind(u32 cpu)
{
	return !storm->flood &&
	       rings[cpu].head->commits - rings[cpu].head->streamed > rings[cpu].capacity / 2;
}

/*
 * A run does not record an interrupt that lands in ktracer's own threads. While
 * streaming, writers therefore never make their calls on another CPU.
 */
static u32 choose_place(void)
{
	u32 place;

	do {
		place = storm_random(ARRAY_SIZE(places));
	} while (places[place].remote && storm->plan.stream);
	return place;
}

static void write_some(int fd, int id)
{
	u32 place = choose_place(), batch = 16 + storm_random(MAX_BATCH - 16);
	u32 count = places[place].remote ? batch : LOCAL_CALLS;
	int target = places[place].remote ? (int)storm_random(STORM_STEADY_CPUS) : -1;
	u64 first = storm->begun[id];
	char remote[16] = "";

	if (target >= 0)
		snprintf(remote, sizeof(remote), "cpu=%d", target);
	storm->begun[id] = first + count;
	if (dprintf(fd, "burst id=%d first=%llu count=%u batch=%u %s %s", id, first, count, batch,
		    places[place].where, remote) < 0)
		test_abort("kttest refuses a burst %s %s: %m", places[place].where, remote);
}

static void write_on(u32 cpu, int fd, int id)
{
	int claim = storm_claim_cpu(cpu, LOCK_SH | LOCK_NB);

	/* The CPU may be offline, or going offline. */
	if (claim < 0)
		return;
	if (!pin_to_cpu((int)cpu))
		write_some(fd, id);
	close(claim);
}

void writer_main(int index)
{
	int fd = open("/dev/kttest", O_WRONLY | O_CLOEXEC);

	if (storm->plan.stream)
		map_rings();
	while (!storm->stop_writing) {
		u32 cpu = storm_random(STORM_CPUS);
		bool behind = storm->plan.stream && stream_is_behind(cpu);
		u64 start = kt_now_ns();

		if (!behind)
			write_on(cpu, fd, index);
		/* Rest in proportion to the work, so that actions get most of the time. */
		if (behind || !storm->plan.stream)
			usleep(REST_US + REST_RATIO * (kt_now_ns() - start) / 1000);
	}
}
