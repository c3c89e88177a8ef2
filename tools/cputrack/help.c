// SPDX-License-Identifier: GPL-2.0-only
/* cputrack -h. */
#include <stdio.h>

#include "options.h"

#define LINE_WIDTH	80

static const char usage[] =
"Usage: cputrack -c EVENTS [-c EVENTS]... [OPTION]... COMMAND [ARG]...\n"
"       cputrack -c EVENTS [-c EVENTS]... [OPTION]... -p PID\n"
"Count events for each thread of a process.\n"
"\n"
"  -c EVENTS    what to count; several sets take turns, one for each interval\n"
"  -D           describe counters and threads on standard error\n"
"  -e           go on after exec\n"
"  -f           follow forked children\n"
"  -h           this help, with the events of this machine\n"
"  -n           no heading\n"
"  -N COUNT     stop after COUNT intervals, and let the process run on\n"
"  -o FILE      write the rows to FILE\n"
"  -p PID       attach to a running process\n"
"  -t           add a column of processor cycles, user and kernel\n"
"  -T SECONDS   the interval (1); 0 samples only at thread, fork, exec and exit events\n"
"  -v           add init_lwp and fini_lwp rows\n"
"  --tid        show kernel thread IDs in the lwp column\n"
"  --version    print the version\n"
"\n"
"EVENTS is [picN=]EVENT[,ATTRIBUTE[N][=VALUE]]..., as in page-faults,task-clock or\n"
"pic0=cycles,pic1=cycles,nouser1,sys1. An attribute without N is for every counter.\n"
"Only user mode counts, unless sys adds the kernel; nouser leaves user mode out.\n"
"\n";

struct listing {
	enum kt_perf_name_kind kind;
	int column;
};

static const char *kind_title(enum kt_perf_name_kind kind)
{
	switch (kind) {
	case KT_PERF_NAMES_HARDWARE:
		return "Generic events";
	case KT_PERF_NAMES_CACHE:
		return "Cache events";
	case KT_PERF_NAMES_SOFTWARE:
		return "Software events";
	case KT_PERF_NAMES_PAPI:
		return "PAPI names";
	case KT_PERF_NAMES_SOLARIS:
		return "Solaris names";
	case KT_PERF_NAMES_SYSFS:
		return "Events that the kernel names";
	case KT_PERF_NAMES_NATIVE:
		return "This processor's own events";
	case KT_PERF_NAMES_FIELD:
		return "Attributes, besides sys and nouser";
	}
	return "Other events";
}

static void list_name(void *context, enum kt_perf_name_kind kind, const char *name)
{
	struct listing *listing = context;

	if (kind != listing->kind) {
		printf("\n\n%s:", kind_title(kind));
		*listing = (struct listing){ .kind = kind, .column = LINE_WIDTH };
	}
	if (listing->column + strlen(name) >= LINE_WIDTH)
		listing->column = printf("\n ") - 1;
	listing->column += printf(" %s", name);
}

void help_print(void)
{
	const char *pmus = kt_pmu_core_names();
	struct listing listing = {};

	fputs(usage, stdout);
	printf("CPU performance counter interface: %s",
	       pmus ?: "none (no PMU), so only software events count");
	kt_perf_event_list(~0U, list_name, &listing);
	puts("\n\nSee cputrack(1), ktracer-events(7) and the processor's manual.");
}
