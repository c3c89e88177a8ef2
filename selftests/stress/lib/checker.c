// SPDX-License-Identifier: GPL-2.0-only
/* Reading a storm's records back: none may be torn, repeated, invented or out of order. */
#include <sys/mman.h>
#include <unistd.h>

#include "lib/abort.h"
#include "lib/file/file.h"
#include "lib/live/ring.h"
#include "modules/check.h"
#include "storm.h"

#define MAX_HOOK_OFFSET	8
#define BLOCKS_A_TURN	16
#define IDLE_US		20000

/* One CPU's records since the last clearing. */
struct strand {
	u64 next_seq, time, seen;
};

struct watch {
	struct kt_ring_reader reader;
	struct strand strand;
	void *map;
	size_t bytes;
};

/* A bit for each call of each writer. */
static KT_VEC(u64) calls_seen[STORM_WRITERS];

static bool seen_before(u64 id, u64 counter)
{
	u64 bit = 1ULL << counter % 64, *word;

	while (calls_seen[id].n <= counter / 64)
		kt_vec_push(&calls_seen[id]);
	word = &calls_seen[id].at[counter / 64];
	*word ^= bit;
	return !(*word & bit);
}

static const char *fault_in_call(const struct kt_event *rec)
{
	u64 id = rec->arg[0], counter = rec->arg[1];

	for (int i = 2; i < KT_NR_ARGS; i++)
		if (rec->arg[i] != kttest_check_arg(id, counter, i))
			return "is torn";
	if (id >= STORM_WRITERS || counter >= storm->begun[id])
		return "is of a call that was never made";
	return seen_before(id, counter) ? "is a duplicate" : NULL;
}

/* Frees @batch, and returns how many calls of kttest_checked() it held. */
static u32 check_batch(struct strand *strand, struct kt_batch *batch)
{
	bool pure = storm->plan.without & ADDS && !storm->plan.every_function;
	u64 seq = batch->first_seq, function = storm->checked_function;
	u32 calls = 0;

	if (seq < strand->next_seq)
		test_abort("CPU %u goes back from record %llu to %llu", batch->cpu,
			   strand->next_seq, seq);
	kt_batch_each(rec, batch) {
		const char *fault = NULL;

		if (rec->type == KT_EVENT_ENTRY && rec->ip - function <= MAX_HOOK_OFFSET) {
			fault = fault_in_call(rec);
			calls++;
		} else if (pure || rec->type < KT_EVENT_ENTRY || rec->type > KT_EVENT_WAITED) {
			fault = "should not be there";
		}
		if (rec->time < strand->time)
			fault = "is earlier than the one before it";
		if (fault)
			test_abort("record %llu of CPU %u %s: type %u at %#llx (%#llx, %#llx)",
				   seq, batch->cpu, fault, rec->type, rec->ip, rec->arg[0],
				   rec->arg[1]);
		strand->time = rec->time;
		seq++;
	}
	strand->next_seq = seq;
	strand->seen += batch->count;
	free(batch);
	return calls;
}

static void watch_end(struct watch *watch)
{
	munmap(watch->map, watch->bytes);
	*watch = (struct watch){};
}

/* Does nothing if the ring has been replaced since @cpu was read. */
static void watch_begin(struct watch *watch, struct kt_device *dev, const struct kt_cpu_status *cpu)
{
	void *map;
	int err = kt_device_map(dev, cpu, &map);

	if (err && err != -ESTALE)
		test_abort("%s", kt_error());
	if (err)
		return;
	*watch = (struct watch){ .map = map, .bytes = cpu->map_bytes };
	if (kt_ring_reader_init(&watch->reader, &dev->info, map, watch->bytes))
		watch_end(watch);
}

/* Checks one batch of records. Returns false if there was none. */
static bool watch_step(struct watch *watch, u64 *calls)
{
	struct kt_batch *batch;
	int ret = watch->map ? kt_ring_read(&watch->reader, &batch) : 0;

	if (ret == -ESTALE)
		watch_end(watch);
	else if (ret < 0)
		test_abort("%s", kt_error());
	else if (ret)
		*calls += check_batch(&watch->strand, batch);
	return ret > 0;
}

static void read_status(struct kt_device *dev, struct kt_trace *now)
{
	if (kt_device_read_status(dev, now))
		test_abort("%s", kt_error());
	kt_vec_each(cpu, &now->cpus)
		if (cpu->cpu >= STORM_CPUS || cpu->overwritten > cpu->records ||
		    cpu->kept > cpu->map_bytes / KT_MIN_RECORD ||
		    cpu->records != cpu->kept + cpu->streamed + cpu->overwritten + cpu->dropped)
			test_abort("CPU %u: %llu records are not %llu + %llu + %llu + %llu",
				   cpu->cpu, cpu->records, cpu->kept, cpu->streamed,
				   cpu->overwritten, cpu->dropped);
}

void ring_checker_main(int index __maybe_unused)
{
	struct watch watches[STORM_CPUS] = {};
	struct kt_trace now = {};
	struct kt_device dev;
	u64 calls = 0;

	if (kt_device_open(&dev, false))
		test_abort("%s", kt_error());
	while (!storm->stop_checking) {
		bool busy = false, whole = true;

		for (struct watch *watch = watches; watch < watches + STORM_CPUS; watch++) {
			for (int i = 0; i < BLOCKS_A_TURN && watch_step(watch, &calls); i++)
				busy = true;
			whole &= !!watch->map;
		}
		storm->checked = calls;
		if (!busy)
			usleep(IDLE_US);
		/* Reading the status would block during list updates, which we want to race. */
		if (whole)
			continue;
		read_status(&dev, &now);
		kt_vec_each(cpu, &now.cpus)
			if (!watches[cpu->cpu].map)
				watch_begin(&watches[cpu->cpu], &dev, cpu);
	}
}

void stream_checker_main(int fd)
{
	struct strand strands[STORM_CPUS] = {};
	struct kt_source *file;
	struct kt_batch *batch;
	int ret;

	if (dup2(fd, STDIN_FILENO) < 0 || kt_file_open("-", &file))
		test_abort("cannot read the stream: %s", kt_error());
	while ((ret = file->ops->next(file, &batch)) > 0) {
		if (batch->cpu >= STORM_CPUS)
			test_abort("the stream has records of CPU %u", batch->cpu);
		storm->checked += check_batch(&strands[batch->cpu], batch);
	}
	if (ret || file->damage[0] || !file->trace.totals_final)
		test_abort("the stream is not whole: %s", ret ? kt_error() : file->damage);

	kt_vec_each(cpu, &file->trace.cpus) {
		const struct strand *strand = &strands[cpu->cpu];

		if (strand->seen != cpu->streamed || strand->seen + cpu->dropped != cpu->records ||
		    strand->next_seq > cpu->records)
			test_abort("CPU %u gave %llu records, up to %llu; %s %llu, %llu and %llu",
				   cpu->cpu, strand->seen, strand->next_seq,
				   "the file's records, streamed and dropped are", cpu->records,
				   cpu->streamed, cpu->dropped);
	}
	storm->streamed = kt_trace_sum_cpus(&file->trace);
}

void rings_audit(struct kt_device *dev)
{
	struct kt_trace now = {};
	u64 calls = 0;

	read_status(dev, &now);
	kt_vec_each(cpu, &now.cpus) {
		struct watch watch = {};

		watch_begin(&watch, dev, cpu);
		while (watch_step(&watch, &calls))
			;
		if (watch.strand.seen != cpu->kept || watch.strand.next_seq > cpu->records ||
		    (cpu->kept && watch.strand.next_seq + cpu->dropped < cpu->records))
			test_abort("CPU %u holds %llu records, up to %llu; %s %llu, %llu and %llu",
				   cpu->cpu, watch.strand.seen, watch.strand.next_seq,
				   "its records, kept and dropped are", cpu->records, cpu->kept,
				   cpu->dropped);
		watch_end(&watch);
	}
	kt_trace_free(&now);
}
