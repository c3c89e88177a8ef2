// SPDX-License-Identifier: GPL-2.0-only
#include "lib/base/errnos.h"

#define FIRST_KERNEL_ERRNO	512

const char *kt_errno_name(int error)
{
	/* These never reach programs, so the C library does not know them. */
	static const char * const internal[] = {
		"ERESTARTSYS", "ERESTARTNOINTR", "ERESTARTNOHAND", "ENOIOCTLCMD",
		"ERESTART_RESTARTBLOCK", "EPROBE_DEFER", "EOPENSTALE", "ENOPARAM", NULL,
		"EBADHANDLE", "ENOTSYNC", "EBADCOOKIE", "ENOTSUPP", "ETOOSMALL", "ESERVERFAULT",
		"EBADTYPE", "EJUKEBOX", "EIOCBQUEUED", "ERECALLCONFLICT", "ENOGRACE",
	};
	size_t index = error - FIRST_KERNEL_ERRNO;

	return index < ARRAY_SIZE(internal) ? internal[index] : strerrorname_np(error);
}

bool kt_errno_is(int error, const char *name)
{
	/* The C library gives one name for each number, and these have two. */
	if (!strcasecmp(name, "EWOULDBLOCK"))
		return error == EWOULDBLOCK;
	if (!strcasecmp(name, "ENOTSUP"))
		return error == ENOTSUP;
	return !strcasecmp(name, kt_errno_name(error) ?: "?");
}
