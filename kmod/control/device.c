// SPDX-License-Identifier: GPL-2.0-only
#include <linux/capability.h>
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/nospec.h>
#include <linux/security.h>
#include <linux/slab.h>

#include "control/device.h"
#include "control/lock.h"
#include "control/module_points.h"
#include "control/overhead.h"
#include "control/points.h"
#include "control/sampling_session.h"
#include "control/settings.h"
#include "control/status.h"
#include "control/tracer.h"
#include "control/uaccess.h"
#include "control/waiting.h"
#include "core/clock.h"
#include "core/history.h"
#include "core/rings.h"
#include "sources/marker.h"

#define RUN_FLAGS	(KT_RUN_STREAM | KT_RUN_OWNS_POINTS | KT_RUN_ALL_TASKS | KT_RUN_COLLECT)

struct descriptor {
	struct kt_instance *sampling_session;	/* NULL while it refers to the tracer */
	struct kt_left_out process;		/* KT_CMD_LEAVE_OUT */
};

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
	CALL(KT_IOC_GET_WAITING, points,  KT_POINTS_SIZE_V1,  true),
	CALL(KT_IOC_EDIT_WAITING, points, KT_POINTS_SIZE_V1,  false),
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

static struct kt_instance *instance_of(const struct file *file)
{
	const struct descriptor *descriptor = file->private_data;

	/* Partner: open_sampling_session(). A descriptor's instance changes once at most. */
	return smp_load_acquire(&descriptor->sampling_session) ?: &kt_tracer;
}

static int check_control(const struct kt_control *req)
{
	const u32 take_values = BIT(KT_CMD_ALLOCATE) | BIT(KT_CMD_SELECT) | BIT(KT_CMD_BEGIN_RUN) |
				BIT(KT_CMD_NOTE_BUDGET) | BIT(KT_CMD_NOTE_READ) |
				BIT(KT_CMD_NOTE_READERS) | BIT(KT_CMD_NOTE_SPARE) |
				BIT(KT_CMD_SELECT_TREE);
	bool run = req->command == KT_CMD_BEGIN_RUN;

	if (req->__reserved || req->command >= BITS_PER_TYPE(take_values) ||
	    req->flags & ~(run ? RUN_FLAGS : 0) || req->duration_ns > (run ? KTIME_MAX : 0) ||
	    (req->value && !(take_values & BIT(req->command))))
		return -EINVAL;
	return 0;
}

static int open_sampling_session(struct file *file)
{
	struct descriptor *descriptor = file->private_data;
	struct kt_instance *instance;

	if (kt_tracer.run.owner == file)
		return -EBUSY;
	instance = kt_sampling_session_new();
	/* The instance before the pointer to it. Partner: instance_of(). */
	smp_store_release(&descriptor->sampling_session, IS_ERR(instance) ? NULL : instance);
	return PTR_ERR_OR_ZERO(instance);
}

/* The calls that every instance takes. */
static int serve_instance(struct kt_instance *instance, struct file *file, unsigned int cmd,
			  union request *req)
{
	switch (cmd) {
	case KT_IOC_CONTROL:
		return kt_instance_control(instance, file, &req->control);
	case KT_IOC_STATUS:
		return kt_status_get(instance, &req->status);
	case KT_IOC_GET_CONFIG:
		return kt_settings_get(instance, &req->config);
	case KT_IOC_SET_CONFIG:
		return kt_settings_set(instance, &req->config);
	case KT_IOC_GET_POINTS:
		return kt_points_get(&instance->plan, &req->points);
	case KT_IOC_HISTORY:
		kt_clock_refresh();
		return kt_history_get(&req->history);
	case KT_IOC_MARK:
		return kt_marker_write(&instance->session, &req->mark);
	default:
		return -EINVAL;
	}
}

/* The tracer takes those calls and a few more. */
static int serve_tracer(struct file *file, unsigned int cmd, union request *req)
{
	u32 command = cmd == KT_IOC_CONTROL ? req->control.command : 0;
	u64 began = kt_cycles();
	bool had_graph;
	int err;

	if (command == KT_CMD_PRIVATE)
		return open_sampling_session(file);
	if (command == KT_CMD_NOTE_BUDGET && kt_tracer.run.owner == file)
		return kt_overhead_note_budget(req->control.value);
	if (cmd == KT_IOC_STATUS || command == KT_CMD_UNINSTALL)
		kt_overhead_calibrate_late(&kt_tracer);
	if (cmd == KT_IOC_GET_WAITING)
		return kt_waiting_get(&req->points);
	if (cmd == KT_IOC_EDIT_WAITING)
		return kt_waiting_edit(&kt_tracer.plan, &req->points);
	if (cmd != KT_IOC_EDIT_POINTS)
		return serve_instance(&kt_tracer, file, cmd, req);
	had_graph = kt_plan_has_graph(&kt_tracer.plan);
	err = kt_points_update(&kt_tracer.plan, &req->points);
	if (!err && req->points.op == KT_EDIT_REMOVE)
		kt_module_points_exclude_removed(&kt_tracer.plan, began);
	/* Roots and their depths change what every hit costs. */
	if (had_graph || kt_plan_has_graph(&kt_tracer.plan))
		kt_overhead_calibrate(&kt_tracer);
	else
		kt_overhead_calibrate_new(&kt_tracer);
	return err;
}

static int serve(struct file *file, unsigned int cmd, union request *req)
{
	struct descriptor *descriptor = file->private_data;
	struct kt_session *session = &instance_of(file)->session;
	int err = cmd == KT_IOC_CONTROL ? check_control(&req->control) : 0;

	if (err)
		return err;
	/* These must not wait while an update patches the kernel. */
	if (cmd == KT_IOC_INFO)
		return kt_status_info(&req->info);
	if (cmd == KT_IOC_CONSUME)
		return kt_rings_consume(session, file, &req->consume);
	if (cmd == KT_IOC_POLL)
		return kt_status_poll(session, &req->poll);
	if (cmd == KT_IOC_CONTROL && req->control.command == KT_CMD_LEAVE_OUT)
		return kt_tasks_leave_out(&kt_tracer.session.tasks, &descriptor->process);

	if (mutex_lock_killable(&kt_lock))
		return -EINTR;
	if (descriptor->sampling_session)
		err = serve_instance(descriptor->sampling_session, file, cmd, req);
	else
		err = serve_tracer(file, cmd, req);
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
	return check_access() ?: kt_rings_mmap(&instance_of(file)->session, vma);
}

static int device_open(struct inode *inode, struct file *file)
{
	int err = check_access();

	if (err)
		return err;
	file->private_data = kzalloc(sizeof(struct descriptor), GFP_KERNEL);
	return file->private_data ? nonseekable_open(inode, file) : -ENOMEM;
}

/*
 * A child may keep the descriptor open after the process has gone and its id has
 * been reused, so its own close lets it in. The exception is a close by exec, which
 * may come before the old address space is freed; the release comes after that.
 */
static int device_flush(struct file *file, fl_owner_t owner)
{
	struct descriptor *descriptor = file->private_data;

	if (READ_ONCE(descriptor->process.tgid) == current->tgid &&
	    !(current->in_execve && file_count(file) == 1))
		kt_tasks_let_in(&kt_tracer.session.tasks, &descriptor->process);
	return 0;
}

static int device_release(struct inode *inode, struct file *file)
{
	struct descriptor *descriptor = file->private_data;
	struct kt_instance *instance = instance_of(file);

	/* Only a run's owner has to wait for the lock, and nothing else can end its run. */
	if (READ_ONCE(instance->run.owner) == file) {
		mutex_lock(&kt_lock);
		kt_instance_end_run(instance);
		kt_unlock();
	}
	if (descriptor->sampling_session) {
		kt_sampling_session_free(descriptor->sampling_session);
		kt_tracer_prune_history();
	}
	kt_tasks_let_in(&kt_tracer.session.tasks, &descriptor->process);
	kfree(descriptor);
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
