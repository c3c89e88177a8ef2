// SPDX-License-Identifier: GPL-2.0-only
#include <linux/module.h>

#include "control/calibrate.h"
#include "control/crash.h"
#include "control/device.h"
#include "control/suspend.h"
#include "control/tracer.h"
#include "core/clock.h"
#include "core/history.h"
#include "items/held_values.h"
#include "items/lock_calls.h"
#include "items/values.h"
#include "sources/events.h"
#include "sources/ftrace.h"

static int __init ktracer_init(void)
{
	int err;

	kt_ftrace_init();
	kt_lock_calls_init();
	err = kt_clock_init();
	if (err)
		return err;
	err = kt_calibrate_init();
	if (err)
		goto exit_history;
	err = kt_gates_init();
	if (err)
		goto exit_calibrate;
	err = kt_crash_init(&kt_tracer);
	if (err)
		goto exit_gates;
	err = kt_events_init();
	if (err)
		goto exit_crash;
	err = kt_tracer_init();
	if (err)
		goto exit_events;
	kt_suspend_init();
	err = kt_device_init();
	if (err)
		goto exit_tracer;
	return 0;

exit_tracer:
	kt_suspend_exit();
	kt_tracer_exit();
exit_events:
	kt_events_exit();
exit_crash:
	kt_crash_exit();
exit_gates:
	kt_gates_exit();
exit_calibrate:
	kt_calibrate_exit();
exit_history:
	kt_history_exit();
	return err;
}

static void __exit ktracer_exit(void)
{
	kt_device_exit();
	kt_suspend_exit();
	kt_tracer_exit();
	kt_events_exit();
	kt_ftrace_exit();
	kt_crash_exit();
	kt_held_values_exit();
	kt_values_exit();
	kt_gates_exit();
	kt_calibrate_exit();
	kt_history_exit();
}

module_init(ktracer_init);
module_exit(ktracer_exit);

MODULE_DESCRIPTION("Kernel function tracer");
MODULE_LICENSE("GPL");
MODULE_VERSION(KT_VERSION);
