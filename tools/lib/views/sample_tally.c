// SPDX-License-Identifier: GPL-2.0-only
#include "lib/views/sample_tally.h"

#include "lib/out/number.h"
#include "lib/pmu/sampler.h"

struct sample_sum *sample_tally_sum(struct sample_tally *tally, const void *key, size_t bytes)
{
	u32 id = kt_dict_add(&tally->keys, key, bytes);

	if (id == tally->sums.n)
		kt_vec_push(&tally->sums)->key = tally->keys.keys.at[id].data;
	return &tally->sums.at[id];
}

void sample_tally_free(struct sample_tally *tally)
{
	kt_dict_free(&tally->keys);
	free(tally->sums.at);
	*tally = (struct sample_tally){};
}

int sample_tally_next(struct sample_tally *tally, struct kt_report *report,
		      const struct kt_row **row)
{
	int got;

	while ((got = kt_rows_next(report->rows, row)) > 0) {
		const struct kt_event *event = (*row)->event;
		u64 untimed = !(event->sample.flags & KT_SAMPLED_TIME);
		u64 sampler = untimed << 32 | event->sample.sampler;

		if (event->type != KT_EVENT_SAMPLE)
			continue;
		if (tally->samples && sampler > tally->sampler) {
			tally->left_out++;
			continue;
		}
		if (tally->samples && sampler < tally->sampler) {
			u64 left_out = tally->left_out + tally->samples;

			sample_tally_free(tally);
			tally->left_out = left_out;
		}
		tally->sampler = sampler;
		tally->samples++;
		break;
	}
	return got;
}

int sample_tally_warn(const struct sample_tally *tally, struct kt_report *report)
{
	const struct kt_trace *trace = report->rows->trace;
	int err = kt_rows_read_totals(report->rows) ?: kt_out_flush(report->out);
	struct kt_cpu_status sum = kt_trace_sum_cpus(trace);
	struct kt_out losses = {};

	if (err)
		return err;
	if (sum.overwritten || sum.dropped)
		kt_warn("%s of %s records were lost (%s overwritten, %s dropped)",
			kt_human_count(sum.overwritten + sum.dropped), kt_human_count(sum.records),
			kt_human_count(sum.overwritten), kt_human_count(sum.dropped));
	kt_out_sample_losses(&losses, trace);
	if (kt_out_length(&losses))
		kt_warn("%s", kt_out_string(&losses));
	kt_out_close(&losses);

	if (tally->left_out)
		kt_warn("%s sample%s of other samplers left out; choose one with -f Event::NAME",
			kt_human_count(tally->left_out), kt_plural(tally->left_out));
	if (!tally->sums.n && !trace->config.nr_samplers)
		kt_warn("the trace holds no samples; ktracer --profile HZ takes some");
	return 0;
}

void kt_copy_comm(char to[KT_COMM_LEN], const char from[KT_COMM_LEN])
{
	memset(to, 0, KT_COMM_LEN);
	memcpy(to, from, strnlen(from, KT_COMM_LEN));
}

void kt_out_comm(struct kt_out *out, const char name[KT_COMM_LEN], size_t width)
{
	size_t used = kt_out_text(out, name, strnlen(name, KT_COMM_LEN));

	kt_out_repeat(out, ' ', width - KT_MIN(used, width));
}
