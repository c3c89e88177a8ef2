/* SPDX-License-Identifier: GPL-2.0-only */
/* Sessions that belong to one open descriptor, and sample beside the main one. */
#ifndef KT_PRIVATE_H
#define KT_PRIVATE_H

#include <linux/fs.h>

#include "session.h"

/* What an open descriptor holds. */
struct kt_file {
	struct kt_session *session;
	struct kt_left_out process;	/* KT_CMD_LEAVE_OUT */
};

/* Needs no lock: a descriptor changes its session once at most, and kt_main never goes. */
static inline struct kt_session *kt_file_session(const struct file *file)
{
	const struct kt_file *state = file->private_data;

	/* Partner: kt_private_open(). */
	return smp_load_acquire(&state->session);
}

static inline bool kt_session_is_private(const struct kt_session *session)
{
	return session != &kt_main;
}

int kt_private_open(struct file *file);
/* Called without kt_lock. */
void kt_private_close(struct kt_session *session);

/* Prunes the history, unless a private session's reader may still need it. */
void kt_private_prune_history(void);

#endif
