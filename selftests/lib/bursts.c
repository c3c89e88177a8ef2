// SPDX-License-Identifier: GPL-2.0-only
#include "bursts.h"

#include "../modules/check.h"
#include "abort.h"

static bool is_call(const struct kt_event *rec, u32 cpu, u64 number)
{
	for (int i = 0; i < KT_NR_ARGS; i++)
		if (rec->arg[i] != kttest_check_arg(cpu, number, i))
			return false;
	return true;
}

void bursts_read(struct kt_source *source, struct bursts *seen)
{
	u64 next_seq[BURSTS_MAX_CPUS] = {}, watermark = 0, held = 0;
	struct kt_batch *batch;
	int ret;

	*seen = (struct bursts){};
	while ((ret = source->ops->next(source, &batch)) > 0) {
		u64 seq = batch->first_seq;
		u32 cpu = batch->cpu;

		if (cpu >= BURSTS_MAX_CPUS || seq < next_seq[cpu])
			test_abort("a batch of CPU %u starts at %llu", cpu, seq);
		seen->gaps += seq - next_seq[cpu];
		kt_batch_each(rec, batch) {
			seen->wrong += !is_call(rec, cpu, seq++);
			seen->late += rec->time < watermark;
			seen->records[cpu]++;
			seen->all++;
		}
		next_seq[cpu] = seq;

		held = (source->watermark == watermark ? held : 0) + batch->bytes;
		seen->most_held = KT_MAX(seen->most_held, held);
		watermark = source->watermark;
		free(batch);
	}
	if (ret)
		test_abort("%s", kt_error());
}
