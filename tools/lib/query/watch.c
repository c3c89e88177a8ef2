// SPDX-License-Identifier: GPL-2.0-only
#include "lib/query/watch.h"

#include <sys/stat.h>

#include "lib/out/number.h"
#include "lib/out/progress.h"

/* A watch replaces its source's operations, and calls the original ones. */
struct kt_watch {
	struct kt_source_ops ops;
	const struct kt_source_ops *inner;
	struct kt_progress progress;
	struct kt_out *out;
	u64 records;
};

static struct kt_watch *watch_of(struct kt_source *source)
{
	return container_of(source->ops, struct kt_watch, ops);
}

static void show_progress(struct kt_watch *watch, const struct kt_source *source)
{
	const char *name = program_invocation_short_name;

	if (source->total)
		kt_progress_show(&watch->progress, "%s: %.0f%%, %s records", name,
				 100.0 * source->done / source->total,
				 kt_human_count(watch->records));
	else
		kt_progress_show(&watch->progress, "%s: %s records", name,
				 kt_human_count(watch->records));
}

static int watch_next(struct kt_source *source, struct kt_batch **batch)
{
	struct kt_watch *watch = watch_of(source);
	int got = 0;

	if (watch->out && (watch->out->error || !watch->inner->rewind))
		got = kt_out_flush(watch->out);
	if (!got)
		got = watch->inner->next(source, batch);
	if (got <= 0) {
		kt_watch_clear(watch);
		return got;
	}
	watch->records += (*batch)->count;
	if (kt_progress_due(&watch->progress))
		show_progress(watch, source);
	return got;
}

static int watch_rewind(struct kt_source *source)
{
	watch_of(source)->records = 0;
	return watch_of(source)->inner->rewind(source);
}

static void watch_close(struct kt_source *source)
{
	struct kt_watch *watch = watch_of(source);

	kt_watch_clear(watch);
	source->ops = watch->inner;
	free(watch);
	kt_source_close(source);
}

struct kt_watch *kt_watch_source(struct kt_source *source)
{
	struct kt_watch *watch = kt_zalloc(1, sizeof(*watch));

	watch->inner = source->ops;
	watch->ops = *source->ops;
	watch->ops.next = watch_next;
	watch->ops.rewind = source->ops->rewind ? watch_rewind : NULL;
	watch->ops.close = watch_close;
	kt_progress_start(&watch->progress);
	source->ops = &watch->ops;
	return watch;
}

void kt_watch_output(struct kt_watch *watch, struct kt_out *out)
{
	struct stat st;

	watch->out = out;
	kt_out_expect_much(out);
	if (fstat(out->fd, &st) || !S_ISREG(st.st_mode)) {
		kt_watch_clear(watch);
		watch->progress = (struct kt_progress){};
	}
}

void kt_watch_clear(struct kt_watch *watch)
{
	kt_progress_clear(&watch->progress);
}
