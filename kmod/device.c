// SPDX-License-Identifier: GPL-2.0-only
#include <linux/capability.h>
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/nospec.h>
#include <linux/security.h>
#include <linux/slab.h>

#include "clock.h"
#include "config.h"
#include "cost.h"
#include "device.h"
#include "edit.h"
#include "history.h"
#include "mark.h"
#include "private.h"
#include "rings.h"
#include "status.h"
#include "uaccess.h"

union request {
	u32 size;
	struct kt_info info;
	struct kt_control control;
	struct kt_status status;
	struct kt_config config;
	struct kt_points points;
	struct kt_history_req history;
	struct kt_consume consume;
	struct kt_mark mark;
	struct kt_poll poll;
};

#define CALL(ioctl, member, first, out) \
	[_IOC_NR(ioctl)] = { sizeof_field(union request, member), first, out }

static const struct call {
	u16 size;
	u16 first_size;
	bool answers;		/* the struct goes back to the caller, also on failure */
} calls[] = {
	CALL(KT_IOC_INFO,	 info,	  KT_INFO_SIZE_V1,    true),
	CALL(KT_IOC_CONTROL,	 control, KT_CONTROL_SIZE_V1, false),
	CALL(KT_IOC_STATUS,	 status,  KT_STATUS_SIZE_V1,  true),
	CALL(KT_IOC_GET_CONFIG,	 config,  KT_CONFIG_SIZE_V1,  true),
	CALL(KT_IOC_SET_CONFIG,	 config,  KT_CONFIG_SIZE_V1,  true),
	CALL(KT_IOC_GET_POINTS,	 points,  KT_POINTS_SIZE_V1,  true),
	CALL(KT_IOC_EDIT_POINTS, points,  KT_POINTS_SIZE_V1,  false),
	CALL(KT_IOC_HISTORY,	 history, KT_HISTORY_SIZE_V1, false),
	CALL(KT_IOC_CONSUME,	 consume, KT_CONSUME_SIZE_V1, false),
	CALL(KT_IOC_MARK,	 mark,	  KT_MARK_SIZE_V1,    false),
	CALL(KT_IOC_POLL,	 poll,	  KT_POLL_SIZE_V1,    true),
};

/*
 * Records expose any kernel memory. Asked at every use, since a descriptor
 * can be passed on and lockdown can begin later; the kernel's own tracing
 * interfaces leave both checks to their callers.
 */
static int check_access(void)
{
	if (!capable(CAP_SYS_ADMIN))
		return -EPERM;
	return security_locked_down(LOCKDOWN_TRACEFS) ? -EACCES : 0;
}

static int dispatch(struct file *file, unsigned int cmd, union request *req)
{
	struct kt_session *session = kt_file_session(file);
	int err;

	switch (cmd) {
	case KT_IOC_INFO:
		kt_status_info(&req->info);
		return 0;
	case KT_IOC_CONTROL:
		return kt_session_control(session, file, &req->control);
	case KT_IOC_STATUS:
		return kt_status_get(session, &req->status);
	case KT_IOC_GET_CONFIG:
		return kt_config_get(session, &req->config);
	case KT_IOC_SET_CONFIG:
		err = kt_config_set(session, &req->config);
		if (!err && !(req->config.set & KT_SET_DRY_RUN))
			kt_cost_measure(session);
		return err;
	case KT_IOC_GET_POINTS:
		if (req->points.flags & KT_GET_CPU_HITS)
			return kt_cost_get_hits(session, &req->points);
		return kt_points_get(session, &req->points);
	case KT_IOC_EDIT_POINTS:
		if (kt_session_is_private(session))
			return -EINVAL;
		err = kt_edit_points(session, &req->points);
		kt_cost_catch_up(session);
		return err;
	case KT_IOC_HISTORY:
		kt_clock_refresh();
		return kt_history_get(&req->history);
	case KT_IOC_MARK:
		return kt_mark_write(session, &req->mark);
	default:
		return -ENOTTY;
	}
}

static int leave_out(struct file *file, const struct kt_control *req)
{
	struct kt_file *state = file->private_data;

	if (req->flags || req->__reserved || req->value || req->duration_ns ||
	    kt_session_is_private(kt_file_session(file)))
		return -EINVAL;
	return kt_tasks_leave_out(&kt_main.tasks, &state->process);
}

static int serve(struct file *file, unsigned int cmd, union request *req)
{
	int err;

	/* A stream must not wait while an edit patches the kernel. */
	if (cmd == KT_IOC_CONSUME)
		return kt_rings_consume(kt_file_session(file), file, &req->consume);
	if (cmd == KT_IOC_POLL)
		return kt_status_poll(kt_file_session(file), &req->poll);
	if (cmd == KT_IOC_CONTROL && req->control.command == KT_CMD_LEAVE_OUT)
		return leave_out(file, &req->control);

	if (mutex_lock_killable(&kt_lock))
		return -EINTR;
	err = dispatch(file, cmd, req);
	kt_unlock();
	return err;
}

static long device_ioctl(struct file *file, unsigned int cmd, unsigned long arg)
{
	void __user *user = (void __user *)arg;
	const struct call *call;
	union request *req;
	u32 size;
	int err;

	if (cmd != _IO(KT_IOC_MAGIC, _IOC_NR(cmd)) || _IOC_NR(cmd) >= ARRAY_SIZE(calls))
		return -ENOTTY;
	call = &calls[array_index_nospec(_IOC_NR(cmd), ARRAY_SIZE(calls))];
	err = cmd == KT_IOC_INFO ? 0 : check_access();
	if (err)
		return err;
	if (get_user(size, (u32 __user *)user))
		return -EFAULT;
	if (size < call->first_size)
		return -EINVAL;

	req = kmalloc(sizeof(*req), GFP_KERNEL);
	if (!req)
		return -ENOMEM;
	err = kt_get_struct(req, call->size, user, size);
	if (err)
		goto free_req;
	req->size = size;
	err = serve(file, cmd, req);
	/* Settings that have taken effect need no answer, and must not seem to have failed. */
	if (call->answers && (err || cmd != KT_IOC_SET_CONFIG))
		err = kt_put_struct(user, size, req, call->size) ?: err;
free_req:
	kfree(req);
	return err;
}

static int device_mmap(struct file *file, struct vm_area_struct *vma)
{
	return check_access() ?: kt_rings_mmap(kt_file_session(file), vma);
}

static int device_open(struct inode *inode, struct file *file)
{
	int err = check_access();
	struct kt_file *state;

	if (err)
		return err;
	state = kzalloc(sizeof(*state), GFP_KERNEL);
	if (!state)
		return -ENOMEM;
	state->session = &kt_main;
	file->private_data = state;
	return nonseekable_open(inode, file);
}

/*
 * A child may keep the descriptor open after the process has gone and its id has
 * been reused, so its own close lets it in. The exception is a close by exec, which
 * may come before the old address space is freed; the release comes after that.
 */
static int device_flush(struct file *file, fl_owner_t owner)
{
	struct kt_file *state = file->private_data;

	if (READ_ONCE(state->process.tgid) == current->tgid &&
	    !(current->in_execve && file_count(file) == 1))
		kt_tasks_let_in(&kt_main.tasks, &state->process);
	return 0;
}

static int device_release(struct inode *inode, struct file *file)
{
	struct kt_session *session = kt_file_session(file);
	struct kt_file *state = file->private_data;

	/* Only this descriptor could become the owner, so others need not wait for the lock. */
	if (READ_ONCE(session->run.owner) == file) {
		mutex_lock(&kt_lock);
		kt_session_release(session, file);
		kt_unlock();
	}
	if (kt_session_is_private(session))
		kt_private_close(session);
	kt_tasks_let_in(&kt_main.tasks, &state->process);
	kfree(state);
	return 0;
}

static const struct file_operations operations = {
	.owner		= THIS_MODULE,
	.open		= device_open,
	.flush		= device_flush,
	.release	= device_release,
	.unlocked_ioctl	= device_ioctl,
	.compat_ioctl	= compat_ptr_ioctl,
	.mmap		= device_mmap,
};

static struct miscdevice device = {
	.minor	= MISC_DYNAMIC_MINOR,
	.name	= KBUILD_MODNAME,
	.fops	= &operations,
	.mode	= 0600,
};

int kt_device_init(void)
{
	return misc_register(&device);
}

void kt_device_exit(void)
{
	misc_deregister(&device);
}
