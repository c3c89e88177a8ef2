// SPDX-License-Identifier: GPL-2.0-only
#include <linux/io.h>
#include <linux/ktime.h>
#include <linux/panic_notifier.h>
#include <linux/slab.h>
#include <linux/utsname.h>
#include <trace/events/printk.h>

#include <ktracer_crash.h>

#include "compat.h"
#include "control/crash.h"
#include "control/overhead.h"
#include "control/settings.h"
#include "control/status.h"
#include "core/clock.h"
#include "core/count_table.h"
#include "core/history.h"
#include "core/tracepoints.h"

static struct kt_instance *tracer;
static struct kt_crash_descriptor *descriptor;
static bool watching;

static struct {
	struct kt_crash_state state;
	struct kt_info info;
	struct kt_status status;
	struct kt_config config;
	struct kt_crash_cpu cpus[];
} *notes;

static void refresh_cpu(unsigned int nr)
{
	const struct kt_cpu *cpu = per_cpu_ptr(tracer->session.cpus, nr);
	struct kt_crash_cpu *out = &notes->cpus[nr];

	out->ring = (unsigned long)cpu->head;
	out->hits = cpu->counts ? (unsigned long)cpu->counts->hits : 0;
	if (cpu->ring)
		kt_status_cpu(tracer, nr, &out->status);
}

void kt_crash_refresh(void)
{
	struct kt_crash_state *state = &notes->state;
	unsigned int cpu;

	state->nr_points = tracer->plan.points.nr_sites;
	state->points = (unsigned long)tracer->plan.points.sites;
	state->wall_offset_ns = ktime_mono_to_real(0);
	strscpy(state->host, init_utsname()->nodename, sizeof(state->host));
	kt_status_missed(&tracer->plan, &notes->status);
	kt_status_fill(tracer, &notes->status);
	kt_settings_get(tracer, &notes->config);
	for_each_possible_cpu(cpu)
		refresh_cpu(cpu);
}

/* This runs in any context and with any lock held, so it follows no pointer that kt_lock covers. */
static void freeze(void)
{
	struct kt_stop why = { .reason = KT_STOP_CRASH, .cpu = raw_smp_processor_id() };
	unsigned int nr;

	/* A trigger may have stopped tracing since the notes were written. */
	if (!kt_session_freeze(&tracer->session, &why) && !(notes->status.flags & KT_STATUS_ON))
		return;
	kt_clock_refresh();
	kt_status_fill(tracer, &notes->status);
	for_each_possible_cpu(nr) {
		const struct kt_cpu *cpu = per_cpu_ptr(tracer->session.cpus, nr);

		kt_status_cpu_losses(cpu, &notes->cpus[nr].status);
		if (cpu->ring)
			kt_overhead_cpu_status(&notes->cpus[nr].status);
	}
}

/*
 * An oops and a panic both set the flag and then print. That first line comes
 * before the stack dump, whose thousands of calls would push out what led to
 * it, and before kdump, which runs no notifiers. A hook on panic() would be as
 * early, but every install and halt would pay for a second ftrace_ops.
 */
static void line_printed(void *data, const char *text, size_t length)
{
	if (oops_in_progress)
		freeze();
}

/* For a kernel without CONFIG_PRINTK. */
static int panicked(struct notifier_block *block, unsigned long event, void *message)
{
	freeze();
	return NOTIFY_DONE;
}

static struct notifier_block panic_block = { .notifier_call = panicked, .priority = INT_MAX };

int kt_crash_watch(void)
{
	int err;

	if (!IS_ENABLED(CONFIG_PRINTK))
		return 0;
	err = kt_tracepoint_register(console, line_printed, NULL);
	watching = !err;
	return err;
}

void kt_crash_unwatch(void)
{
	if (watching)
		kt_tracepoint_unregister_nosync(console, line_printed, NULL);
	watching = false;
}

static void init_state(struct kt_crash_state *state)
{
	notes->info.size = sizeof(notes->info);
	notes->status.size = sizeof(notes->status);
	notes->config.size = sizeof(notes->config);
	kt_status_info(&notes->info);

	*state = (struct kt_crash_state){
		.size = sizeof(*state),
		.nr_cpus = nr_cpu_ids,
		.cpus = (unsigned long)notes->cpus,
		.cpu_size = sizeof(notes->cpus[0]),
		.point_stride = sizeof(struct kt_site),
		.point_size = sizeof(struct kt_point),
		.unlisted_offset = offsetof(struct kt_site, unlisted_at_ns),
		.info = (unsigned long)&notes->info,
		.status = (unsigned long)&notes->status,
		.config = (unsigned long)&notes->config,
	};
	kt_history_locate(state);
	strscpy(state->release, init_utsname()->release, sizeof(state->release));
	strscpy(state->version, init_utsname()->version, sizeof(state->version));
}

static void init_descriptor(void)
{
	const u64 *word = (const u64 *)descriptor;
	u64 sum = 0;

	*descriptor = (struct kt_crash_descriptor){
		.size = sizeof(*descriptor),
		.page_shift = PAGE_SHIFT,
		.self_phys = virt_to_phys(descriptor),
		.vmcoreinfo_phys = kt_vmcoreinfo_phys(),
		.image_offset = -kt_image_phys(0),
		.pte_address_mask = KT_PTE_ADDRESS_MASK,
		.va_bits = KT_VA_BITS,
		.arch = KT_ARCH,
		.state = (unsigned long)&notes->state,
	};
	memcpy(descriptor->magic, KT_CRASH_MAGIC, sizeof(descriptor->magic));
	while (word < (const u64 *)(descriptor + 1))
		sum += *word++;
	descriptor->checksum = -sum;
}

int kt_crash_init(struct kt_instance *instance)
{
	tracer = instance;
	notes = kvzalloc(struct_size(notes, cpus, nr_cpu_ids), GFP_KERNEL);
	if (!notes)
		return -ENOMEM;
	descriptor = (void *)get_zeroed_page(GFP_KERNEL);
	if (!descriptor) {
		kvfree(notes);
		return -ENOMEM;
	}
	init_state(&notes->state);
	init_descriptor();
	atomic_notifier_chain_register(&panic_notifier_list, &panic_block);
	return 0;
}

void kt_crash_exit(void)
{
	atomic_notifier_chain_unregister(&panic_notifier_list, &panic_block);
	tracepoint_synchronize_unregister();
	memzero_explicit(descriptor, sizeof(*descriptor));
	free_page((unsigned long)descriptor);
	kvfree(notes);
}
