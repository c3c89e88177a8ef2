// SPDX-License-Identifier: GPL-2.0-only
#include <linux/module.h>

#include "clock.h"
#include "crash.h"
#include "device.h"
#include "gate.h"
#include "history.h"
#include "hook.h"
#include "modules.h"
#include "price.h"
#include "session.h"
#include "suspend.h"

static int __init ktracer_init(void)
{
	int err;

	err = kt_clock_init();
	if (err)
		return err;
	err = kt_price_init();
	if (err)
		goto free_history;
	err = kt_crash_init();
	if (err)
		goto exit_price;
	err = kt_gates_init();
	if (err)
		goto exit_crash;
	err = kt_session_init(&kt_main, &kt_main_cpus);
	if (err)
		goto exit_gates;
	err = kt_modules_init();
	if (err)
		goto destroy_session;
	kt_suspend_init();
	err = kt_device_init();
	if (err)
		goto exit_modules;
	return 0;

exit_modules:
	kt_suspend_exit();
	kt_modules_exit();
destroy_session:
	kt_session_destroy(&kt_main);
exit_gates:
	kt_gates_exit();
exit_crash:
	kt_crash_exit();
exit_price:
	kt_price_exit();
free_history:
	kt_history_exit();
	return err;
}

static void __exit ktracer_exit(void)
{
	kt_device_exit();
	kt_suspend_exit();
	/* Before the modules: until it has stopped, we must hear of any that leaves. */
	kt_session_destroy(&kt_main);
	kt_modules_exit();
	kt_hook_exit();
	kt_clock_exit();
	kt_gates_exit();
	kt_crash_exit();
	kt_price_exit();
	kt_history_exit();
}

module_init(ktracer_init);
module_exit(ktracer_exit);

MODULE_DESCRIPTION("Kernel function tracer");
MODULE_LICENSE("GPL");
MODULE_VERSION(KT_VERSION);
