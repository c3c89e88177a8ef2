// SPDX-License-Identifier: GPL-2.0-only
/* For each process, a histogram of the CPUs that it was found on, as DTrace's lquantize() draws. */
#include "lib/views/sample_tally.h"
#include "lib/views/views.h"

#define BAR_WIDTH	40

struct key {
	u32 pid;
	char name[KT_COMM_LEN];
	u32 cpu;
};

/* One process: a range of the sorted sums. */
struct process {
	const struct sample_sum *first, *end;
	u64 samples, on_cpu0;
	u64 weight;		/* the sum of the samples' CPU numbers */
};

static const struct key *key_of(const struct sample_sum *sum)
{
	return sum->key;
}

static int compare_processes(const struct key *a, const struct key *b)
{
	return KT_CMP(a->pid, b->pid) ?: memcmp(a->name, b->name, KT_COMM_LEN);
}

static int by_key(const void *left, const void *right)
{
	const struct key *a = key_of(left), *b = key_of(right);

	return compare_processes(a, b) ?: KT_CMP(a->cpu, b->cpu);
}

static int by_weight(const void *left, const void *right)
{
	const struct process *a = left, *b = right;

	return KT_CMP(a->weight, b->weight) ?: KT_CMP(a->on_cpu0, b->on_cpu0) ?:
	       by_key(a->first, b->first);
}

static void print_bar(struct kt_out *out, int cpu, u64 count, u64 total)
{
	size_t length = (2 * count * BAR_WIDTH + total) / (2 * total);

	if (cpu < 0)
		kt_out_printf(out, "%16s |", "< 0");
	else
		kt_out_printf(out, "%16d |", cpu);
	kt_out_repeat(out, '@', length);
	kt_out_repeat(out, ' ', BAR_WIDTH - length);
	kt_out_printf(out, " %llu\n", count);
}

static void print_histogram(struct kt_out *out, const struct process *process)
{
	const struct sample_sum *sum = process->first;
	int last = (int)key_of(process->end - 1)->cpu;

	kt_out_printf(out, "\n     PID: %-8u CMD: ", key_of(sum)->pid);
	kt_out_comm(out, key_of(sum)->name, 0);
	kt_out_printf(out, "\n\n%16s %41s count\n", "value",
		      "------------- Distribution -------------");
	for (int cpu = (int)key_of(sum)->cpu - 1; cpu <= last + 1; cpu++) {
		bool seen = sum < process->end && (int)key_of(sum)->cpu == cpu;

		print_bar(out, cpu, seen ? sum->count[0] : 0, process->samples);
		sum += seen;
	}
}

static void print_text(struct kt_report *report, const struct sample_tally *tally)
{
	KT_VEC(struct process) processes = {};
	struct process *process = NULL;

	kt_vec_each(sum, &tally->sums) {
		if (!process || compare_processes(key_of(process->first), key_of(sum))) {
			process = kt_vec_push(&processes);
			process->first = sum;
		}
		process->end = sum + 1;
		process->samples += sum->count[0];
		process->weight += sum->count[0] * key_of(sum)->cpu;
		process->on_cpu0 += key_of(sum)->cpu ? 0 : sum->count[0];
	}
	kt_vec_sort(&processes, by_weight);
	kt_vec_each(each, &processes)
		print_histogram(report->out, each);
	free(processes.at);
}

static void print_table(struct kt_report *report, const struct sample_tally *tally)
{
	static const struct kt_heading headings[] = {
		{ "PID", 0 }, { "Comm", 0 }, { "Cpu", 0 }, { "Samples", 0 },
	};
	struct kt_table *table = kt_table_begin(report->out, report->table_format, headings,
						ARRAY_SIZE(headings), 0);

	kt_vec_each(sum, &tally->sums)
		kt_table_row(table, (struct kt_cell[]){
			kt_cell_uint(key_of(sum)->pid), kt_cell_chars(key_of(sum)->name),
			kt_cell_uint(key_of(sum)->cpu), kt_cell_uint(sum->count[0]),
		});
	kt_table_end(table);
}

static int run(struct kt_report *report)
{
	struct sample_tally tally = {};
	const struct kt_row *row;
	int err;

	while ((err = sample_tally_next(&tally, report, &row)) > 0) {
		struct key key = { .pid = row->event->pid, .cpu = row->cpu };

		kt_copy_comm(key.name, row->event->sample.process);
		if (key.pid)
			sample_tally_sum(&tally, &key, sizeof(key))->count[0]++;
	}
	if (!err) {
		kt_vec_sort(&tally.sums, by_key);
		(report->table_format == KT_TABLE_TEXT ? print_text : print_table)(report, &tally);
		err = sample_tally_warn(&tally, report);
	}
	sample_tally_free(&tally);
	return err;
}

const struct kt_view kt_cpuwalk_view = {
	.options = (const struct kt_option[]){
		{ "cpuwalk", NULL, "for each process, the CPUs that it was sampled on",
		  .flags = KT_OPT_SELECTS },
		{}
	},
	.formats = KT_TABLE_FORMATS,
	.run = run,
};
