// SPDX-License-Identifier: GPL-2.0-only
/*
 * The kernel does not export the state of the switch. We learn it by calling a
 * probed function of our own, and follow it by the line that each change logs.
 */
#include <linux/kprobes.h>
#include <trace/events/printk.h>

#include "core/tracepoints.h"
#include "sources/kprobe_switch.h"

static struct kprobe canary;
static unsigned int watchers;
static bool canary_fired, are_off, were_off;

static noinline void canary_function(void)
{
	WRITE_ONCE(canary_fired, READ_ONCE(canary_fired));
}

static int canary_hit(struct kprobe *probe, struct pt_regs *regs)
{
	WRITE_ONCE(canary_fired, true);
	return 0;
}

static bool kprobes_fire(void)
{
	/* Through a pointer, so that the compiler calls this function and no clone of it. */
	void (*function)(void) = canary_function;

	OPTIMIZER_HIDE_VAR(function);
	WRITE_ONCE(canary_fired, false);
	function();
	return READ_ONCE(canary_fired);
}

static void line_printed(void *data, const char *text, size_t length)
{
	static const char off[] = "kprobes: Kprobes globally disabled";
	static const char on[] = "kprobes: Kprobes globally enabled";

	if (length >= strlen(off) && !memcmp(text, off, strlen(off))) {
		WRITE_ONCE(are_off, true);
		WRITE_ONCE(were_off, true);
	} else if (length >= strlen(on) && !memcmp(text, on, strlen(on))) {
		WRITE_ONCE(are_off, false);
	}
}

static int start_watching(void)
{
	int err;

	canary = (struct kprobe){ .addr = (void *)canary_function, .pre_handler = canary_hit };
	err = register_kprobe(&canary);
	if (err || !IS_ENABLED(CONFIG_PRINTK))
		return err;
	err = kt_tracepoint_register(console, line_printed, NULL);
	if (err)
		unregister_kprobe(&canary);
	return err;
}

int kt_kprobe_switch_watch(void)
{
	int err = watchers ? 0 : start_watching();

	if (err)
		return err;
	watchers++;
	if (kprobes_fire())
		return 0;
	kt_kprobe_switch_unwatch();
	return -ESHUTDOWN;
}

void kt_kprobe_switch_unwatch(void)
{
	if (--watchers)
		return;
	if (IS_ENABLED(CONFIG_PRINTK))
		kt_tracepoint_unregister_nosync(console, line_printed, NULL);
	unregister_kprobe(&canary);
	WRITE_ONCE(are_off, false);
}

bool kt_kprobes_are_off(void)
{
	return READ_ONCE(are_off);
}
NOKPROBE_SYMBOL(kt_kprobes_are_off);

bool kt_kprobes_were_off(void)
{
	return READ_ONCE(were_off);
}

void kt_kprobe_switch_clear(void)
{
	WRITE_ONCE(were_off, kt_kprobes_are_off());
}
