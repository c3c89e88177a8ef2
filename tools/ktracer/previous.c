// SPDX-License-Identifier: GPL-2.0-only
/* Saving a halted recording that nobody has read, before an action clears it as a side effect. */
#include <sys/stat.h>

#include "lib/file/file.h"
#include "lib/live/live.h"
#include "lib/out/number.h"
#include "line.h"

#define STATE_DIR	"/var/lib/ktracer"
#define PREVIOUS	STATE_DIR "/previous.kt"

/* Looks ahead, so that the recording is saved before the line changes its list or settings. */
static bool will_be_cleared(const struct line *line, const struct action *action)
{
	for (; action < line->actions.at + line->actions.n; action++)
		if (action->ops->flags & (ACTION_CLEARS | ACTION_DISCARDS))
			return action->ops->flags & ACTION_CLEARS;
	return false;
}

static u64 unread_records(const struct kt_trace *trace)
{
	if (trace->status.flags & (KT_STATUS_ON | KT_STATUS_RUN | KT_STATUS_READ))
		return 0;
	return kt_trace_sum_cpus(trace).kept;
}

static int save(void)
{
	struct kt_source *source;
	int err;

	if (mkdir(STATE_DIR, 0700) && errno != EEXIST)
		return kt_fail_errno("cannot create " STATE_DIR);
	err = kt_live_open(&source);
	if (err)
		return err;
	err = kt_file_save(source, PREVIOUS);
	if (!err)
		kt_live_note_read(&source->trace.status);
	kt_source_close(source);
	return err;
}

int previous_save(struct line *line, const struct action *action)
{
	u64 records;
	int err;

	if (!will_be_cleared(line, action))
		return 0;
	err = kernel_open(line) ?: kt_device_read_quick_status(&line->dev, &line->trace);
	records = unread_records(&line->trace);
	if (err || !records)
		return err;
	err = save();
	/* Another command has cleared the rings meanwhile, so nothing is left to lose. */
	if (err == -ENODATA)
		return 0;
	if (err)
		return kt_fail(-err, "will not clear a recording that nobody has read: %s; %s",
			       kt_error(), "save it with ktracedump -D -o FILE, or discard it with -Z");
	kt_warn("saved the previous recording, %s unread record%s, to " PREVIOUS,
		kt_human_count(records), kt_plural(records));
	return 0;
}
