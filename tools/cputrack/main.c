// SPDX-License-Identifier: GPL-2.0-only
/* cputrack: performance counters for each thread of a process. It needs no module. */
#include <signal.h>
#include <stdio.h>

#include "lib/base/child.h"
#include "tracer.h"

static int print_information(void)
{
	if (options.help)
		help_print();
	else
		puts("cputrack " KT_VERSION);
	return fflush(stdout) ? kt_fail_errno("cannot write standard output") : 0;
}

/*
 * Blocks signals early, since attaching writes rows and can take a while. SIGCHLD
 * keeps its disposition until the loop starts, so that the command inherits it.
 */
static void hold_signals(void)
{
	struct sigaction inherited;

	sigaction(SIGCHLD, NULL, &inherited);
	signals_block();
	sigaction(SIGCHLD, &inherited, NULL);
}

static int track(void)
{
	int err = sets_init() ?: rows_open();

	hold_signals();
	if (!err)
		err = options.command ? target_launch(options.command) : target_attach(options.pid);
	return err ?: loop_run();
}

int main(int argc, char **argv)
{
	int status = options_parse(argc, argv);

	if (status)
		return status;
	if (options.help || options.version ? print_information() : track()) {
		kt_warn("%s", kt_error());
		return STATUS_FAILED;
	}
	return tracees.status;
}
