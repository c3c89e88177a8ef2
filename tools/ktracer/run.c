// SPDX-License-Identifier: GPL-2.0-only
/* A run: begin, wait for whatever ends it, halt, and report. */
#include "actions.h"
#include "lib/file/output.h"
#include "lib/record/recorder.h"
#include "lib/views/reload_losses.h"
#include "lib/views/stop_reason.h"
#include "point_update.h"
#include "report.h"
#include "run.h"

#define TICK_NS		(NSEC_PER_SEC / 10)

static int note_own_time(struct run *run)
{
	return kt_own_time_note(&run->own_time, &run->line->dev, run->recorder, &run->now);
}

/* Called after run->now is updated. An error ends the run. */
static int tick(struct run *run)
{
	int err = run->recorder ? kt_recorder_check(run->recorder, &run->now.status) : 0;

	return err ?: samples_tick(run) ?: budget_tick(run) ?: note_own_time(run) ?:
	       progress_tick(run);
}

static int prepare_run(struct line *line, struct action *action __maybe_unused)
{
	const struct run_request *request = &line->run;

	if (request->argv) {
		line->failure_status = child_check_command(request->argv[0]);
		if (line->failure_status)
			return -ENOEXEC;
	}
	return request->output ? kt_output_check(request->output) : report_check(line);
}

static int open_recorder(struct run *run)
{
	struct line *line = run->line;
	int err = kernel_read_symbols(line);

	if (err)
		return err;
	if (line->run.argv)
		kt_origin_set_command(&line->trace.origin,
				      line->run.argv + (line->run.only_command ? 0 : 2));
	return kt_recorder_open(&line->dev, &line->trace, line->run.output, &run->recorder);
}

/* Prints the first error of a run at once, as the command may go on for long. */
static void note_error(struct run *run, int err)
{
	if (!err || run->failed)
		return;
	kt_progress_clear(&run->progress);
	kt_warn("%s", kt_error());
	run->failed = true;
}

static int close_recorder(struct run *run)
{
	struct kt_recorder *recorder = run->recorder;

	run->recorder = NULL;
	return recorder ? kt_recorder_close(recorder, run->failed || run->child.status) : 0;
}

static bool nothing_to_record(const struct kt_trace *trace)
{
	const struct kt_config *config = &trace->config;

	return !trace->status.nr_points && !trace->status.nr_waiting &&
	       !config->locks && !config->sched &&
	       !config->contention && !config->nr_samplers;
}

/*
 * With --cpus, keeps our threads off the other CPUs, unless we may run on none
 * of the chosen ones. The command has been forked, so it keeps its affinity.
 */
static void confine_to_chosen_cpus(struct run *run)
{
	cpu_set_t *allowed = run->allowed_cpus, both[ARRAY_SIZE(run->allowed_cpus)];

	memcpy(both, run->line->trace.config.cpus, sizeof(both));
	if (sched_getaffinity(0, sizeof(both), allowed))
		return;
	CPU_AND_S(sizeof(both), both, both, allowed);
	run->confined = CPU_COUNT_S(sizeof(both), both) && !sched_setaffinity(0, sizeof(both),
									      both);
}

/* If this fails, tracing is as it was. */
static int begin(struct run *run)
{
	struct line *line = run->line;
	const struct run_request *request = &line->run;
	bool only_child = request->only_command && !request->all_tasks;
	u32 flags = request->all_tasks ? KT_RUN_ALL_TASKS : 0;
	int err = kernel_check_idle(line, "cannot begin a run");

	if (!err && request->output) {
		err = open_recorder(run);
		flags |= KT_RUN_STREAM;
	}
	/* From here on a signal ends the run in good order. */
	signals_block();
	if (!err && nothing_to_record(&line->trace)) {
		err = use_light_set(line);
		flags |= err ? 0 : KT_RUN_OWNS_POINTS;
	}
	if (!err && request->argv)
		err = child_fork(&run->child, request->argv, request->output_to_stdout,
				 line->dev.fd);
	confine_to_chosen_cpus(run);
	err = err ?: kt_collector_open(&line->trace, run->child.pid, &run->collector);
	flags |= run->collector ? KT_RUN_COLLECT : 0;
	if (!err)
		err = kt_device_begin_run(&line->dev, only_child ? run->child.pid : 0, flags,
					  request->duration_ns);
	if (!err)
		return 0;

	note_error(run, err);
	close_recorder(run);
	/* EBUSY means that another run has begun meanwhile, and is using the list. */
	if (flags & KT_RUN_OWNS_POINTS && err != -EBUSY)
		kt_device_update_points(&line->dev, KT_EDIT_REPLACE, 0, NULL, 0);
	return err;
}

static int start_work(struct run *run, const struct action *run_action)
{
	struct line *line = run->line;
	int err;

	run->own_time.begun_ns = kt_process_cpu_ns();
	err = budget_begin(run);
	if (!err && run->recorder)
		err = kt_recorder_start(run->recorder, run->collector);
	line->run_pending = false;
	for (struct action *action = line->actions.at; !err && action < run_action; action++)
		if (action->ops->run_begun)
			err = action->ops->run_begun(line, action);
	run->own_time.ready_ns = kt_process_cpu_ns();
	if (!err)
		child_release(&run->child);
	run->begin_ns = kt_now_ns();
	kt_progress_start(&run->progress);
	return err;
}

static int wait_for_end(struct run *run)
{
	u64 duration_ns = run->line->run.duration_ns ?: (u64)-1;
	int err = 0;

	while (!err) {
		if (child_wait(&run->child, KT_MIN(TICK_NS, duration_ns - run->elapsed_ns)))
			break;
		run->elapsed_ns = kt_now_ns() - run->begin_ns;
		if (run->elapsed_ns >= duration_ns)
			break;
		err = kt_device_read_quick_status(&run->line->dev, &run->now);
		/* The module keeps the time too, and may have been first. */
		if (!err && run->now.status.on_ns >= duration_ns)
			break;
		if (!err && !(run->now.status.flags & KT_STATUS_ON)) {
			kt_progress_clear(&run->progress);
			kt_warn("%s, which ends the run%s",
				kt_stop_is_trigger(&run->now.status.stop) ?
				"a trigger stopped tracing" : "tracing was halted",
				run->child.pid ? "; waiting for the command" : "");
			break;
		}
		err = err ?: tick(run);
	}
	return err;
}

static void end(struct run *run)
{
	struct kt_device *dev = &run->line->dev;

	note_error(run, kt_device_read_quick_status(dev, &run->now));
	note_error(run, note_own_time(run));
	note_error(run, kt_device_control(dev, KT_CMD_UNINSTALL, 0, 0));
	kt_progress_clear(&run->progress);
	run->output_watch.spool = kt_recorder_stats(run->recorder).spool;
	note_error(run, close_recorder(run));
	note_error(run, kt_device_read_status(dev, &run->now));
	note_error(run, kt_device_control(dev, KT_CMD_END_RUN, 0, 0));
}

/* A report names the trigger in its header. This does so for a run that has no report. */
static int name_trigger(struct line *line)
{
	struct kt_out text = {};
	int err = kernel_read_status(line) ?: status_read_trigger(line);

	if (!err && kt_stop_is_trigger(&line->trace.status.stop)) {
		kt_stop_put_cause(&text, &line->trace);
		kt_warn("stopped by %s", kt_out_string(&text));
	}
	kt_out_close(&text);
	return err;
}

static void warn_of_reload_losses(const struct kt_status *status)
{
	struct kt_out text = {};

	kt_reload_losses_put(&text, &status->reload_losses);
	if (kt_out_length(&text))
		kt_warn("%s", kt_out_string(&text));
	kt_out_close(&text);
}

static int report(struct run *run)
{
	struct line *line = run->line;
	int err;

	budget_summary(run);
	if (line->run.output) {
		progress_summary(run);
		warn_of_reload_losses(&run->now.status);
		return name_trigger(line);
	}
	err = kernel_read_status(line);
	if (!err && line->trace.status.generation != run->now.status.generation)
		return kt_fail(ESTALE, "no report: the records were cleared after the run ended");
	if (!err && run->collector)
		return samples_report(run);
	return err ?: report_print(&line->run);
}

static int apply_run(struct line *line, struct action *action)
{
	struct run run = { .line = line };

	if (!begin(&run)) {
		note_error(&run, start_work(&run, action) ?: wait_for_end(&run));
		end(&run);
	}
	line->command_status = child_finish(&run.child);
	signals_unblock();
	if (run.confined)
		sched_setaffinity(0, sizeof(run.allowed_cpus), run.allowed_cpus);
	if (!run.failed)
		note_error(&run, report(&run));
	kt_collector_close(run.collector);
	kt_trace_free(&run.now);
	kt_budget_free(&run.budget.plan);
	line->failure_shown = run.failed;
	return run.failed ? -EIO : 0;
}

const struct action_ops run_ops = {
	.prepare = prepare_run,
	.apply = apply_run,
	.flags = ACTION_NEEDS_IDLE | ACTION_STARTS | ACTION_CLEARS,
};
