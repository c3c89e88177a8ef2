// SPDX-License-Identifier: GPL-2.0-only
/* Cache references, misses and hit rate by process and CPU, from the samples of two events. */
#include <stdio.h>

#include "lib/pmu/cache.h"
#include "lib/pmu/sampler.h"
#include "lib/views/sample_tally.h"
#include "lib/views/views.h"

enum { REFERENCES, MISSES };

struct key {
	u32 pid, tid, cpu;
	char name[KT_COMM_LEN];
};

bool kt_llcstat_by_thread;
/* The level of cache that the figures are for, or NULL if that is unknown. */
static const char *level;

/* The first two samplers other than --profile. A cache's own pair may come in either order. */
static int find_pair(const struct kt_config *config, const struct kt_sampler *pair[2])
{
	u32 found = 0;

	for (u32 i = 0; i < config->nr_samplers && found < 2; i++)
		if (strcmp(config->samplers[i].event.name, KT_PROFILE_NAME))
			pair[found++] = &config->samplers[i];
	if (found < 2)
		return kt_fail(EINVAL, "the trace does not sample two events; %s",
			       "make one with llcstat -o, or with ktracer --sample twice");
	if (kt_cache_is_misses(&pair[0]->event) && kt_cache_is_references(&pair[1]->event)) {
		const struct kt_sampler *misses = pair[0];

		pair[REFERENCES] = pair[1];
		pair[MISSES] = misses;
	}
	return 0;
}

/* Sets @level from the trace alone, since it may have been recorded on another machine. */
static void find_level(const struct kt_sampler *pair[2], u32 arch)
{
	const char *of_misses = kt_cache_level(&pair[MISSES]->event, arch);

	level = kt_cache_level(&pair[REFERENCES]->event, arch);
	if (!level && kt_cache_is_references(&pair[REFERENCES]->event))
		kt_warn("the cache level is unknown: %s",
			"cache-references counts the last level on Intel CPUs, but L2 on AMD's");
	if (level && (!of_misses || strcmp(level, of_misses)))
		level = NULL;
}

static int add_sample(struct sample_tally *tally, const struct kt_trace *trace,
		      const struct kt_row *row)
{
	const struct kt_event *event = row->event;
	struct key key = { event->pid, kt_llcstat_by_thread ? event->tid : 0, row->cpu, "" };
	const struct kt_sampler *pair[2];
	u32 id = event->sample.sampler;
	int err;

	if (event->type != KT_EVENT_SAMPLE)
		return 0;
	err = find_pair(&trace->config, pair);
	if (err || (id != pair[REFERENCES]->id && id != pair[MISSES]->id))
		return err;
	if (!tally->sums.n)
		find_level(pair, trace->info.arch);
	kt_copy_comm(key.name, kt_llcstat_by_thread ? event->comm : event->sample.process);
	sample_tally_sum(tally, &key, sizeof(key))->count[id == pair[MISSES]->id] +=
		event->sample.period;
	return 0;
}

static int by_key(const void *left, const void *right)
{
	const struct key *a = ((const struct sample_sum *)left)->key;
	const struct key *b = ((const struct sample_sum *)right)->key;

	return KT_CMP(a->pid, b->pid) ?: KT_CMP(a->tid, b->tid) ?: KT_CMP(a->cpu, b->cpu) ?:
	       memcmp(a->name, b->name, KT_COMM_LEN);
}

/* By chance, a task can be charged with more misses than references. */
static double hit_percent(const u64 count[2])
{
	if (count[MISSES] >= count[REFERENCES])
		return 0;
	return 100.0 * (double)(count[REFERENCES] - count[MISSES]) / (double)count[REFERENCES];
}

/* Without references there is no rate. */
static void print_rate(struct kt_out *out, const u64 count[2], int width)
{
	if (count[REFERENCES])
		kt_out_printf(out, " %*.2f%%\n", width, hit_percent(count));
	else
		kt_out_printf(out, " %*s\n", width + 1, "-");
}

static void print_text(struct kt_report *report, const struct sample_tally *tally)
{
	struct kt_out *out = report->out;
	u64 total[2] = {};
	char prefix[8] = "";

	/* The last level is what the command's name promises, so only another is named. */
	if (level && strcmp(level, "LLC"))
		snprintf(prefix, sizeof(prefix), "%s_", level);
	kt_out_printf(out, "PID      %sNAME             CPU  %3sREFERENCE %8sMISS   HIT%%\n",
		      kt_llcstat_by_thread ? "TID      " : "", prefix, prefix);
	kt_vec_each(sum, &tally->sums) {
		const struct key *key = sum->key;

		kt_out_printf(out, "%-8u ", key->pid);
		if (kt_llcstat_by_thread)
			kt_out_printf(out, "%-8u ", key->tid);
		kt_out_comm(out, key->name, KT_COMM_LEN);
		kt_out_printf(out, " %-4u %12llu %12llu", key->cpu, sum->count[REFERENCES],
			      sum->count[MISSES]);
		print_rate(out, sum->count, 6);
		total[REFERENCES] += sum->count[REFERENCES];
		total[MISSES] += sum->count[MISSES];
	}
	kt_out_printf(out, "Total References: %llu Total Misses: %llu Hit Rate:",
		      total[REFERENCES], total[MISSES]);
	print_rate(out, total, 0);
}

static void print_table(struct kt_report *report, const struct sample_tally *tally)
{
	static const struct kt_heading headings[] = {
		{ "PID", 0 }, { "TID", 0 }, { "Comm", 0 }, { "Cpu", 0 }, { "References", 0 },
		{ "Misses", 0 }, { "HitPercent", 0 }, { "Cache", 0 },
	};
	struct kt_table *table = kt_table_begin(report->out, report->table_format, headings,
						ARRAY_SIZE(headings), 0);

	kt_vec_each(sum, &tally->sums) {
		const struct key *key = sum->key;

		kt_table_row(table, (struct kt_cell[]){
			kt_cell_uint(key->pid),
			kt_llcstat_by_thread ? kt_cell_uint(key->tid) : kt_cell_unknown(),
			kt_cell_chars(key->name),
			kt_cell_uint(key->cpu),
			kt_cell_uint(sum->count[REFERENCES]),
			kt_cell_uint(sum->count[MISSES]),
			sum->count[REFERENCES] ? kt_cell_real(hit_percent(sum->count), 2) :
						 kt_cell_unknown(),
			kt_cell_text(level),
		});
	}
	kt_table_end(table);
}

static int run(struct kt_report *report)
{
	const struct kt_sampler *pair[2];
	struct sample_tally tally = {};
	const struct kt_row *row;
	int err = 0;

	while (!err && (err = kt_rows_next(report->rows, &row)) > 0)
		err = add_sample(&tally, report->rows->trace, row);
	/* Zeros for events that were never sampled would pass for a result. */
	if (!err && !tally.sums.n) {
		err = find_pair(&report->rows->trace->config, pair);
		if (!err)
			find_level(pair, report->rows->trace->info.arch);
	}
	if (!err) {
		kt_vec_sort(&tally.sums, by_key);
		(report->table_format == KT_TABLE_TEXT ? print_text : print_table)(report, &tally);
		err = sample_tally_warn(&tally, report);
	}
	sample_tally_free(&tally);
	return err;
}

const struct kt_view kt_llcstat_view = {
	.options = (const struct kt_option[]){
		{ "llcstat", NULL, "cache references and misses by process and CPU",
		  .flags = KT_OPT_SELECTS },
		{ "tid", NULL, "with --llcstat, a row for each thread",
		  .sets = &kt_llcstat_by_thread },
		{}
	},
	.formats = KT_TABLE_FORMATS,
	.run = run,
};
