// SPDX-License-Identifier: GPL-2.0-only
/* The device and the symbols, opened and read only when an action needs them. */
#include <unistd.h>

#include "lib/live/leave_out.h"
#include "line.h"

/* A dry run does not load the module. Without it, names are checked against kallsyms alone. */
bool kernel_absent(const struct line *line)
{
	return line->dry_run && line->dev.fd < 0 && access(KT_DEVICE, F_OK);
}

int kernel_open(struct line *line)
{
	int err = line->dev.fd >= 0 ? 0 : kt_device_open(&line->dev, !line->dry_run);

	/* The module may have been loaded only now. */
	if (!err)
		kt_leave_out_self();
	return err;
}

int kernel_control(struct line *line, enum kt_command command, u64 value)
{
	return kernel_open(line) ?: kt_device_control(&line->dev, command, value, 0);
}

int kernel_read_status(struct line *line)
{
	return kernel_open(line) ?: kt_device_read_status(&line->dev, &line->trace);
}

int kernel_read_points(struct line *line)
{
	return kernel_open(line) ?: kt_device_read_points(&line->dev, &line->trace);
}

int kernel_read_symbols(struct line *line)
{
	struct kt_symtab *symtab = &line->trace.symtab;

	line->resolver.symtab = symtab;
	if (kernel_absent(line))
		return symtab->images.n ? 0 : kt_symtab_add_running(symtab);
	return kernel_open(line) ?: kt_device_read_history(&line->dev, &line->trace);
}

int kernel_check_idle(struct line *line, const char *option)
{
	const struct kt_status *status = &line->trace.status;
	int err = kernel_read_status(line);

	if (err || !(status->flags & KT_STATUS_RUN))
		return err;
	return kt_fail(EBUSY, "%s: busy with the run of process %u; %s", option, status->run_pid,
		       "wait for it, or end it with ktracer -h");
}

int kernel_check_selection(struct line *line)
{
	const struct kt_status *status = &line->trace.status;
	int err;

	if (line->changes_selection || line->run.only_command || line->run.all_tasks)
		return 0;
	err = kernel_read_status(line);
	if (err || !(status->flags & KT_STATUS_TASKS_GONE) || line->trace.config.cgroup_id)
		return err;
	return kt_fail(ESRCH, "nothing would be recorded: -p selected process %u%s exited; %s",
		       status->pids[0],
		       status->nr_pids > 1 ? " and others, which have" : ", which has",
		       "choose another with -p PID, or every task with -p all");
}
