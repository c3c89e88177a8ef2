// SPDX-License-Identifier: GPL-2.0-only
#include <linux/security.h>

#include "items/perf_event.h"

#define EVENT_FLAGS	(KT_EVENT_NO_USER | KT_EVENT_NO_KERNEL | KT_EVENT_SUBTRACT)

int kt_perf_event_check(struct kt_perf_event *event)
{
	u32 i;

	if (event->flags & ~EVENT_FLAGS || !event->nr_codes || event->nr_codes > KT_MAX_CORE_KINDS)
		return -EINVAL;
	for (i = 0; i < event->nr_codes; i++) {
		const struct kt_event_code *code = &event->codes[i];

		/* These two would fire inside the trace path. */
		if (code->__reserved || code->type == PERF_TYPE_TRACEPOINT ||
		    code->type == PERF_TYPE_BREAKPOINT)
			return -EINVAL;
		/* Only the hardware's events differ between kinds of core. */
		if (code->type == PERF_TYPE_SOFTWARE && event->nr_codes > 1)
			return -EINVAL;
	}
	event->name[KT_NAME_LEN - 1] = '\0';
	return security_locked_down(LOCKDOWN_PERF) ? -EACCES : 0;
}

static struct perf_event *vet(struct perf_event *made, unsigned int cpu)
{
	int err = 0;

	/* What counts for a whole package may be served by another CPU. */
	if (made->cpu != cpu || made->event_caps & PERF_EV_CAP_READ_ACTIVE_PKG)
		err = -EOPNOTSUPP;
	/* The kprobe and uprobe PMUs make tracepoints, under types that are not fixed. */
	else if (made->tp_event)
		err = -EOPNOTSUPP;
	else if (made->state == PERF_EVENT_STATE_ERROR)
		err = -ENOSPC;
	if (!err)
		return made;
	perf_event_release_kernel(made);
	return ERR_PTR(err);
}

struct perf_event *kt_perf_event_create(const struct kt_perf_event *event,
					struct perf_event_attr *attr, unsigned int cpu,
					perf_overflow_handler_t overflow, void *context)
{
	int err = -ENODEV;
	u32 i;

	if (security_locked_down(LOCKDOWN_PERF))
		return ERR_PTR(-EACCES);
	attr->size = sizeof(*attr);
	attr->pinned = 1;
	attr->exclude_user = !!(event->flags & KT_EVENT_NO_USER);
	attr->exclude_kernel = !!(event->flags & KT_EVENT_NO_KERNEL);
	attr->exclude_hv = attr->exclude_kernel;

	for (i = 0; i < event->nr_codes; i++) {
		struct perf_event *made;

		attr->type = event->codes[i].type;
		attr->config = event->codes[i].config;
		attr->config1 = event->codes[i].config1;
		attr->config2 = event->codes[i].config2;
		attr->exclude_guest = 0;
		made = perf_event_create_kernel_counter(attr, cpu, NULL, overflow, context);
		/* While a virtual machine has a mediated PMU, the host may count only itself. */
		if (PTR_ERR_OR_ZERO(made) == -EOPNOTSUPP) {
			attr->exclude_guest = 1;
			made = perf_event_create_kernel_counter(attr, cpu, NULL, overflow, context);
		}
		if (!IS_ERR(made))
			return vet(made, cpu);
		if (PTR_ERR(made) == -ENOMEM)
			return made;
		if (PTR_ERR(made) == -EBUSY || PTR_ERR(made) == -ENOSPC)
			err = -ENOSPC;
		else if (PTR_ERR(made) != -ENOENT && PTR_ERR(made) != -ENODEV)
			err = -EOPNOTSUPP;
	}
	return ERR_PTR(err);
}
