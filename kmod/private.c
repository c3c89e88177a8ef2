// SPDX-License-Identifier: GPL-2.0-only
#include <linux/slab.h>

#include "history.h"
#include "private.h"

static unsigned int nr_sessions;

int kt_private_open(struct file *file)
{
	struct kt_cpu __percpu *cpus;
	struct kt_session *session;
	int err = -ENOMEM;

	if (kt_session_is_private(kt_file_session(file)))
		return -EINVAL;
	if (kt_main.run.owner == file)
		return -EBUSY;
	if (nr_sessions == KT_MAX_PRIVATE_SESSIONS)
		return -EMFILE;

	session = kzalloc(sizeof(*session), GFP_KERNEL);
	cpus = alloc_percpu(struct kt_cpu);
	if (session && cpus)
		err = kt_session_init(session, cpus);
	if (err) {
		free_percpu(cpus);
		kfree(session);
		return err;
	}
	nr_sessions++;
	/* The session, then the way to it. Partner: kt_file_session(). */
	smp_store_release(&((struct kt_file *)file->private_data)->session, session);
	return 0;
}

void kt_private_close(struct kt_session *session)
{
	kt_session_destroy(session);
	free_percpu(session->cpus);
	kfree(session);

	mutex_lock(&kt_lock);
	nr_sessions--;
	if (!kt_main.allocated)
		kt_private_prune_history();
	kt_unlock();
}

void kt_private_prune_history(void)
{
	if (!nr_sessions)
		kt_history_prune();
}
