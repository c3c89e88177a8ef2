// SPDX-License-Identifier: GPL-2.0-only
/* A trace of any length in little memory: tasks that repeat a few long paths of calls. */
#include "lib/synth.h"

#define NR_FUNCTIONS	1024
#define NR_TASKS	64
#define PATH_CALLS	64
#define BATCH_RECORDS	(8 * PATH_CALLS)
#define MAX_STEP	256

struct workload {
	struct kt_source source;
	struct kt_source *described;	/* owns what source.trace points to */
	u64 seed, random;
	u32 nr_cpus;
	struct { u64 time, seq; } cpus[];
};

u64 synth_random(u64 *state)
{
	u64 mixed = *state += 0x9e3779b97f4a7c15ULL;

	mixed = (mixed ^ mixed >> 31) * 0xd6e8feb86659fd93ULL;
	mixed = (mixed ^ mixed >> 29) * 0xd6e8feb86659fd93ULL;
	return mixed ^ mixed >> 32;
}

static struct workload *to_workload(struct kt_source *source)
{
	return container_of(source, struct workload, source);
}

/* Paths take turns, so that the hits of each function are known beforehand. */
static void make_call(struct kt_event *rec, u64 index, u64 time, u64 choice)
{
	u32 function = index % NR_FUNCTIONS, depth = function % 8;
	u32 task = choice % NR_TASKS;
	u64 object = 0xffff888004000000ULL + (choice >> 8) % 4096 * 256;

	*rec = (struct kt_event){
		.size = sizeof(*rec),
		.type = KT_EVENT_ENTRY,
		.time = time,
		.tid = SYNTH_PID + task,
		.pid = SYNTH_PID + task,
		.context.preempt = depth / 6,
		.psr = KT_PSR_X86_IF,
		.comm = "synth",
		.ip = SYNTH_TEXT + function * SYNTH_FUNCTION_BYTES,
		.sp = 0xffffc90000003f00ULL + task * 0x8000 - depth * 64,
		.arg = { object + depth * 8, function, depth % 2 ? object : 0 },
	};
	rec->caller = rec->ip - (depth ? SYNTH_FUNCTION_BYTES : 0) + SYNTH_CALL_OFFSET;
}

static int workload_next(struct kt_source *source, struct kt_batch **out)
{
	struct workload *load = to_workload(source);
	u32 count = KT_MIN(source->total - source->done, BATCH_RECORDS);
	u32 cpu = source->done / BATCH_RECORDS % load->nr_cpus;
	struct kt_batch *batch;
	u64 choice = 0;

	if (!count)
		return 0;
	batch = kt_batch_alloc(count * sizeof(struct kt_event));
	*batch = (struct kt_batch){ NULL, load->cpus[cpu].seq, cpu, count,
				    count * sizeof(struct kt_event) };
	for (u32 i = 0; i < count; i++) {
		if (i % PATH_CALLS == 0)
			choice = synth_random(&load->random);
		load->cpus[cpu].time += 1 + synth_random(&load->random) % MAX_STEP;
		make_call(kt_batch_first(batch) + i, source->done++, load->cpus[cpu].time, choice);
	}
	load->cpus[cpu].seq += count;

	source->watermark = ~0ULL;
	for (cpu = 0; cpu < load->nr_cpus; cpu++)
		source->watermark = KT_MIN(source->watermark, load->cpus[cpu].time);
	*out = batch;
	return 1;
}

static int workload_rewind(struct kt_source *source)
{
	struct workload *load = to_workload(source);

	for (u32 cpu = 0; cpu < load->nr_cpus; cpu++) {
		load->cpus[cpu].time = NSEC_PER_SEC;
		load->cpus[cpu].seq = 0;
	}
	load->random = load->seed;
	source->done = 0;
	source->watermark = 0;
	return 0;
}

static void workload_close(struct kt_source *source)
{
	struct workload *load = to_workload(source);

	load->described->trace = source->trace;
	kt_source_close(load->described);
	free(load);
}

static struct kt_source *describe(u32 nr_cpus, u64 nr_records)
{
	struct synth *synth = synth_new(nr_cpus);
	struct kt_trace *trace = synth_trace(synth);

	trace->status.start_time = NSEC_PER_SEC;
	trace->status.on_ns = (nr_records / nr_cpus + BATCH_RECORDS) * MAX_STEP;
	trace->status.stop_time = trace->status.start_time + trace->status.on_ns;
	for (u32 i = 0; i < NR_FUNCTIONS; i++) {
		char name[32];

		snprintf(name, sizeof(name), "function_%u", i);
		*kt_vec_push(&trace->points) = (struct kt_point){
			.address = synth_function(synth, name),
			.hits = nr_records / NR_FUNCTIONS + (i < nr_records % NR_FUNCTIONS),
		};
	}
	for (u64 done = 0; done < nr_records; done += BATCH_RECORDS) {
		struct kt_cpu_status *counts = &trace->cpus.at[done / BATCH_RECORDS % nr_cpus];

		counts->records += KT_MIN(nr_records - done, BATCH_RECORDS);
		counts->hits = counts->records;
		counts->streamed = counts->records;
	}
	return synth_source(synth);
}

struct kt_source *synth_workload(u64 seed, u32 nr_cpus, u64 nr_records)
{
	static const struct kt_source_ops ops = { workload_next, workload_rewind, workload_close };
	struct workload *load = kt_zalloc(1, sizeof(*load) + nr_cpus * sizeof(load->cpus[0]));

	load->described = describe(nr_cpus, nr_records);
	load->source = (struct kt_source){ &ops, load->described->trace, .total = nr_records };
	load->seed = seed;
	load->nr_cpus = nr_cpus;
	workload_rewind(&load->source);
	return &load->source;
}
