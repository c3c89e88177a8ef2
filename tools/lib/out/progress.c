// SPDX-License-Identifier: GPL-2.0-only
#include "lib/out/progress.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define FIRST_DELAY_NS	NSEC_PER_SEC
#define INTERVAL_NS	(NSEC_PER_SEC / 4)
#define ERASE_TO_END	"\033[K"

void kt_progress_start(struct kt_progress *progress)
{
	const char *term = getenv("TERM");

	*progress = (struct kt_progress){};
	if (isatty(STDERR_FILENO) && !(term && !strcmp(term, "dumb")))
		progress->due_ns = kt_now_ns() + FIRST_DELAY_NS;
}

bool kt_progress_due(const struct kt_progress *progress)
{
	return progress->due_ns && kt_now_ns() >= progress->due_ns;
}

/* A job in the background must not draw over the shell's prompt. */
static bool in_background(void)
{
	pid_t foreground = tcgetpgrp(STDERR_FILENO);

	return foreground > 0 && foreground != getpgrp();
}

void kt_progress_show(struct kt_progress *progress, const char *fmt, ...)
{
	struct winsize size = {};
	char text[256];
	va_list args;

	if (!kt_progress_due(progress))
		return;
	progress->due_ns = kt_now_ns() + INTERVAL_NS;
	if (in_background())
		return;
	va_start(args, fmt);
	vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);
	/* A line that wrapped could not be rewritten. */
	ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
	fprintf(stderr, "\r%.*s" ERASE_TO_END, (size.ws_col ?: 80) - 1, text);
	progress->shown = true;
}

void kt_progress_clear(struct kt_progress *progress)
{
	if (progress->shown)
		fputs("\r" ERASE_TO_END, stderr);
	progress->shown = false;
}
