// SPDX-License-Identifier: GPL-2.0-only
#include "lib/trace/trace.h"

#include <stdio.h>

void kt_trace_free(struct kt_trace *trace)
{
	kt_types_free(&trace->types);
	kt_probes_free(&trace->probes);
	kt_symtab_free(&trace->symtab);
	free(trace->clock.at);
	free(trace->layouts.at);
	kt_vec_each(symbol, &trace->user_symbols) {
		free(symbol->object);
		free(symbol->name);
	}
	free(trace->user_symbols.at);
	free(trace->cpus.at);
	free(trace->points.at);
	memset(trace, 0, sizeof(*trace));
}

struct kt_cpu_status kt_trace_sum_cpus(const struct kt_trace *trace)
{
	struct kt_cpu_status sum = {};

	kt_vec_each(cpu, &trace->cpus) {
		sum.hits += cpu->hits;
		sum.records += cpu->records;
		sum.kept += cpu->kept;
		sum.streamed += cpu->streamed;
		sum.overwritten += cpu->overwritten;
		sum.dropped += cpu->dropped;
		sum.missed_returns += cpu->missed_returns;
		sum.recursions += cpu->recursions;
		sum.missed_samples += cpu->missed_samples;
		sum.throttles += cpu->throttles;
		sum.map_bytes += cpu->map_bytes;
	}
	return sum;
}

void kt_origin_set_command(struct kt_origin *origin, char * const *argv)
{
	for (size_t len = 0; *argv && len < sizeof(origin->command); argv++)
		len += snprintf(origin->command + len, sizeof(origin->command) - len, "%s%s",
				len ? " " : "", *argv);
}

int kt_point_by_address(const void *left, const void *right)
{
	const struct kt_point *a = left, *b = right;

	return KT_CMP(a->address, b->address) ?: KT_CMP(a->offset, b->offset);
}

int kt_point_hottest_first(const void *left, const void *right)
{
	const struct kt_point *a = left, *b = right;

	return KT_CMP(b->hits, a->hits) ?: kt_point_by_address(a, b) ?:
	       KT_CMP(a->listed_time, b->listed_time);
}

static int damaged(const char *what)
{
	return kt_fail(EBADMSG, "the trace's history holds a damaged %s", what);
}

static int add_clock(struct kt_trace *trace, const struct kt_history *entry)
{
	const char *pairs = (const char *)entry + entry->fixed_size;
	u32 nr_pairs;

	if (entry->fixed_size < sizeof(struct kt_history_clock))
		return damaged("clock");
	nr_pairs = ((const struct kt_history_clock *)entry)->nr_pairs;
	if (nr_pairs > (entry->size - entry->fixed_size) / sizeof(struct kt_clock_pair))
		return damaged("clock");

	for (size_t i = 0; i < nr_pairs; i++) {
		struct kt_clock_pair pair;

		memcpy(&pair, pairs + i * sizeof(pair), sizeof(pair));
		kt_trace_add_clock(trace, pair);
	}
	return 0;
}

static bool check_globals(struct kt_global *globals, u32 count)
{
	for (int i = 0; i < KT_MAX_GLOBALS; i++)
		globals[i].name[KT_NAME_LEN - 1] = '\0';
	return count <= KT_MAX_GLOBALS;
}

static bool check_counters(struct kt_perf_event *counters, u32 count)
{
	for (int i = 0; i < KT_MAX_COUNTERS; i++) {
		counters[i].name[KT_NAME_LEN - 1] = '\0';
		if (counters[i].nr_codes > KT_MAX_CORE_KINDS)
			return false;
	}
	return count <= KT_MAX_COUNTERS;
}

bool kt_trace_check_layout(struct kt_layout *layout)
{
	return check_globals(layout->globals, layout->nr_globals) &&
	       check_counters(layout->counters, layout->nr_counters);
}

static int add_layout(struct kt_trace *trace, const struct kt_history *entry)
{
	struct kt_layout layout = {};

	if (trace->layouts.n && entry->id <= trace->layouts.at[trace->layouts.n - 1].head.id)
		return 0;
	memcpy(&layout, entry, KT_MIN(entry->fixed_size, sizeof(layout)));
	if (!kt_trace_check_layout(&layout))
		return damaged("record layout");

	layout.head.size = sizeof(layout);
	layout.head.fixed_size = sizeof(layout);
	*kt_vec_push(&trace->layouts) = layout;
	return 0;
}

bool kt_trace_check_setup(const struct kt_info *info, struct kt_config *config)
{
	if (config->nr_samplers > KT_MAX_SAMPLERS)
		return false;
	for (int i = 0; i < KT_MAX_SAMPLERS; i++)
		config->samplers[i].event.name[KT_NAME_LEN - 1] = '\0';
	config->cgroup_path[KT_CGROUP_PATH_LEN - 1] = '\0';
	return info->nr_cpus <= KT_MAX_CPUS && check_globals(config->globals, config->nr_globals) &&
	       check_counters(config->counters, config->nr_counters);
}

const char *kt_locks_obstacle(const struct kt_info *info)
{
	if (info->features & KT_FEAT_LOCKS)
		return NULL;
	switch (info->lock_obstacle) {
	case KT_LOCKS_SLEEP:
		return "on a PREEMPT_RT kernel spinlocks sleep, and belong to no CPU";
	case KT_LOCKS_INLINED:
		return "the kernel inlines its lock functions; build it with CONFIG_PREEMPTION";
	case KT_LOCKS_NO_COUNT:
		return "the kernel was built without CONFIG_PREEMPT_COUNT";
	case KT_LOCKS_NO_KRETPROBES:
		return "the kernel was built without CONFIG_KRETPROBES, which trylocks need";
	default:
		return "ktracer.ko does not offer it on this kernel";
	}
}

int kt_trace_add_history(struct kt_trace *trace, const struct kt_history *entry, size_t bytes)
{
	if (bytes < sizeof(*entry) || entry->size > bytes || entry->fixed_size > entry->size ||
	    entry->fixed_size < sizeof(*entry))
		return damaged("entry");

	switch (entry->type) {
	case KT_HIST_CLOCK:
		return add_clock(trace, entry);
	case KT_HIST_MODULE:
		return kt_symtab_add_history(&trace->symtab, (const void *)entry, entry->size);
	case KT_HIST_LAYOUT:
		return add_layout(trace, entry);
	case KT_HIST_PROBE:
		return kt_probes_add(&trace->probes, entry, entry->size) ? 0 : damaged("probe");
	default:
		return 0;
	}
}

static int compare_layout(const void *id, const void *layout)
{
	return KT_CMP(*(const u32 *)id, ((const struct kt_layout *)layout)->head.id);
}

const struct kt_layout *kt_trace_layout(const struct kt_trace *trace, u32 id)
{
	if (!trace->layouts.n)
		return NULL;
	return bsearch(&id, trace->layouts.at, trace->layouts.n, sizeof(struct kt_layout),
		       compare_layout);
}
