// SPDX-License-Identifier: GPL-2.0-only
/*
 * A sampling command's run. It always writes a trace and reports on that, so it
 * cannot differ from ktracedump. Without -o the trace goes through a pipe to a
 * thread that counts as it reads, and takes no room.
 */
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/child.h"
#include "lib/live/leave_out.h"
#include "lib/pmu/sampler.h"
#include "lib/record/own_time.h"
#include "lib/record/sampling_session.h"

#define TICK_NS		(NSEC_PER_SEC / 2)
#define PIPE_BYTES	(1 << 20)
#define FD_PATH_BYTES	32

struct session {
	struct kt_sampling *sampling;
	struct kt_device dev;
	struct kt_trace trace;
	struct kt_collector *collector;
	struct kt_recorder *recorder;
	struct kt_own_time own_time;
	struct child child;

	pthread_t reporter;
	bool has_reporter;
	int pipe_fd;		/* the reporter's end */

	struct kt_failure failure, report_failure;	/* one for each thread */
};

static const char *fd_path(char path[FD_PATH_BYTES], int fd)
{
	snprintf(path, FD_PATH_BYTES, "/proc/self/fd/%d", fd);
	return path;
}

static void *reporter_main(void *arg)
{
	struct session *session = arg;
	const struct kt_sampling *sampling = session->sampling;
	char path[FD_PATH_BYTES];

	kt_failure_note(&session->report_failure,
			sampling->report(sampling, fd_path(path, session->pipe_fd)));
	close(session->pipe_fd);
	return NULL;
}

static int open_pipe(struct session *session)
{
	char path[FD_PATH_BYTES];
	int ends[2], err;

	if (pipe2(ends, O_CLOEXEC))
		return kt_fail_errno("cannot make a pipe");
	fcntl(ends[1], F_SETPIPE_SZ, PIPE_BYTES);
	session->pipe_fd = ends[0];
	err = pthread_create(&session->reporter, NULL, reporter_main, session);
	session->has_reporter = !err;
	if (err) {
		close(ends[0]);
		err = kt_fail(err, "cannot start a thread: %s", strerror(err));
	} else {
		err = kt_recorder_open(&session->dev, &session->trace, fd_path(path, ends[1]),
				       &session->recorder);
	}
	close(ends[1]);
	return err;
}

/* Whether stdout has plain text, which the banner and the command's output may join. */
static bool shares_stdout(const struct kt_sampling *sampling)
{
	return !sampling->output_to_stdout && !strcmp(sampling->format, "text");
}

static int configure(struct session *session)
{
	struct kt_sampling *sampling = session->sampling;
	struct kt_device *dev = &session->dev;
	int err = kt_device_open(dev, true);

	kt_leave_out_self();
	if (!err && !(dev->info.features & KT_FEAT_SAMPLES))
		return kt_device_explain(dev, -ENOTTY, "take samples");
	err = err ?: kt_device_control(dev, KT_CMD_PRIVATE, 0, 0) ?:
	      kt_device_set_config(dev, &sampling->config, KT_SET_SAMPLERS);
	kt_vec_each(pid, &sampling->pids)
		err = err ?: kt_device_control(dev, KT_CMD_SELECT, *pid, 0);
	return err ?: kt_device_read_status(dev, &session->trace);
}

/* The kernel's symbols take most of the time to start, and some reports show none. */
static void leave_out_kernel_symbols(struct kt_trace *trace)
{
	struct kt_image *image = kt_zalloc(1, sizeof(*image));

	memcpy(image->name, KT_CORE_NAME, sizeof(KT_CORE_NAME));
	kt_symtab_add(&trace->symtab, image);
}

static void describe(const struct kt_sampling *sampling, struct kt_trace *trace)
{
	if (sampling->argv)
		kt_origin_set_command(&trace->origin, sampling->argv);
	if (!sampling->output && !(sampling->config.samplers[0].flags & KT_SAMPLER_KERNEL_STACK))
		leave_out_kernel_symbols(trace);
}

static int begin(struct session *session)
{
	struct kt_sampling *sampling = session->sampling;
	struct kt_device *dev = &session->dev;
	struct kt_trace *trace = &session->trace;
	int err = 0;

	describe(sampling, trace);
	if (sampling->argv)
		err = child_fork(&session->child, sampling->argv, !shares_stdout(sampling),
				 dev->fd);
	/* In this order, no BPF program is loaded between reading the symbols and following them. */
	err = err ?: kt_collector_open(trace, session->child.pid, &session->collector) ?:
	      kt_device_read_history(dev, trace);
	if (!err && sampling->output)
		err = kt_recorder_open(dev, trace, sampling->output, &session->recorder);
	else if (!err)
		err = open_pipe(session);
	if (err)
		return err;

	return kt_device_begin_run(dev, session->child.pid,
				   KT_RUN_STREAM | (session->collector ? KT_RUN_COLLECT : 0),
				   sampling->duration_ns);
}

static int note_own_time(struct session *session)
{
	struct kt_trace now = {};
	int err = kt_device_read_quick_status(&session->dev, &now) ?:
		  kt_own_time_note(&session->own_time, &session->dev, session->recorder, &now);

	kt_trace_free(&now);
	return err;
}

static int sample(struct session *session)
{
	const struct kt_sampling *sampling = session->sampling;
	u64 begin_ns = kt_now_ns(), duration_ns = sampling->duration_ns ?: (u64)-1, elapsed_ns;
	int err;

	session->own_time.begun_ns = kt_process_cpu_ns();
	err = kt_recorder_start(session->recorder, session->collector);
	if (err)
		return err;
	if (*sampling->banner)
		dprintf(sampling->banner_is_report && shares_stdout(sampling) ? STDOUT_FILENO :
			STDERR_FILENO, "%s\n", sampling->banner);
	session->own_time.ready_ns = kt_process_cpu_ns();
	child_release(&session->child);
	while (!err && (elapsed_ns = kt_now_ns() - begin_ns) < duration_ns &&
	       !child_wait(&session->child, KT_MIN(TICK_NS, duration_ns - elapsed_ns)))
		err = kt_recorder_check(session->recorder, NULL);
	return err ?: note_own_time(session);
}

static void record(struct session *session)
{
	struct kt_failure *failure = &session->failure;

	if (!kt_failure_note(failure, begin(session))) {
		kt_failure_note(failure, sample(session));
		kt_failure_note(failure, kt_device_control(&session->dev, KT_CMD_UNINSTALL, 0, 0));
	}
	if (session->recorder)
		kt_failure_note(failure, kt_recorder_close(session->recorder,
							   failure->err || session->child.status));
	if (session->has_reporter)
		pthread_join(session->reporter, NULL);
	kt_collector_close(session->collector);
}

/* What went to a pipe or a device cannot be read back. */
static int report_on_file(const struct kt_sampling *sampling)
{
	struct stat st;

	if (!sampling->output || sampling->output_to_stdout ||
	    (!stat(sampling->output, &st) && !S_ISREG(st.st_mode)))
		return 0;
	return sampling->report(sampling, sampling->output);
}

int kt_sampling_run(struct kt_sampling *sampling, int *status)
{
	struct session session = { .sampling = sampling };
	int err = kt_failure_note(&session.failure, configure(&session));

	signals_block();
	if (!err)
		record(&session);
	kt_device_close(&session.dev);
	*status = child_finish(&session.child);
	signals_unblock();
	kt_trace_free(&session.trace);

	/* A reporter that fails breaks the pipe, and is then the cause. */
	if (session.report_failure.err && (!session.failure.err || session.failure.err == -EPIPE))
		return kt_failure_repeat(&session.report_failure);
	return kt_failure_repeat(&session.failure) ?: report_on_file(sampling);
}
