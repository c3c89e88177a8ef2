// SPDX-License-Identifier: GPL-2.0-only
/*
 * The trace path for samples. Unlike that for entries it calls code that can
 * be traced, such as the unwinder, so it mutes the function trace on its CPU.
 */
#include <linux/kprobes.h>
#include <linux/pid_namespace.h>
#include <linux/timekeeping.h>
#include <asm/irq_regs.h>

#include "items/record.h"
#include "items/stack.h"
#include "items/tracer_cpus.h"
#include "sources/sample_handler.h"

/* What perf leaves in hw.interrupts when it stops an event until the next tick. */
#define THROTTLED	(~0ULL)

/* Samples are taken with interrupts off, so one more for NMIs is enough. */
static DEFINE_PER_CPU(struct scratch {
	bool busy;
	struct kt_kernel_stack stack;
}, scratches[2]);

/* What a sample's items will hold. */
struct contents {
	const struct kt_kernel_stack *kernel;	/* or NULL */
	struct pt_regs *user;			/* or NULL */
	struct pid_namespace *pid_ns;		/* the collector's */
	u32 user_bytes;				/* 0: no KT_ITEM_USER_STATE */
};

/* The preemption count less the interrupt that brought us here, if one did. */
static u32 interrupted_context(struct pt_regs *regs)
{
	u32 context = kt_context();

	if (user_mode(regs))
		return 0;
	if (in_nmi())
		return context - NMI_OFFSET - HARDIRQ_OFFSET;
	return in_hardirq() && regs == get_irq_regs() ? context - HARDIRQ_OFFSET : context;
}

/* A task that has been reaped may outlive its leader. */
static void name_process(char name[KT_COMM_LEN])
{
	const char *comm = (pid_alive(current) ? current->group_leader : current)->comm;
	int i;

	for (i = 0; i < KT_COMM_LEN && READ_ONCE(comm[i]); i++)
		name[i] = comm[i];
}

static u32 item_bytes(const struct contents *contents)
{
	u32 bytes = 0;

	if (contents->kernel)
		bytes += KT_ITEM_BYTES(contents->kernel->nr_frames);
	if (contents->user)
		bytes += KT_ITEM_BYTES(1);
	if (contents->user_bytes)
		bytes += sizeof(struct kt_item) + sizeof(struct kt_user_state) +
			 contents->user_bytes;
	return bytes;
}

static void put_user_state(struct kt_item *item, const struct contents *contents)
{
	struct kt_user_state *state = (void *)item->value;

	*item = (struct kt_item){
		.size = sizeof(*item) + sizeof(*state) + contents->user_bytes,
		.type = KT_ITEM_USER_STATE,
		.info = contents->user_bytes,
	};
	state->mono_ns = ktime_get_mono_fast_ns();
	state->pid = task_tgid_nr_ns(current, contents->pid_ns);
	state->__reserved = 0;
	kt_stack_copy_user(state, contents->user, contents->user_bytes);
}

static void put_items(void *at, const struct contents *contents)
{
	const struct kt_kernel_stack *kernel = contents->kernel;

	if (kernel)
		at = kt_stack_put(at, KT_ITEM_KERNEL_STACK, kernel->frames, kernel->nr_frames,
				  kernel->cut);
	if (contents->user) {
		unsigned long pc = instruction_pointer(contents->user);

		at = kt_stack_put(at, KT_ITEM_USER_STACK, &pc, 1, true);
	}
	if (contents->user_bytes)
		put_user_state(at, contents);
}

static void record_sample(struct kt_cpu *cpu, const struct kt_sampler *sampler, u64 period,
			  struct pt_regs *regs, struct kt_kernel_stack *stack)
{
	struct contents contents = { .pid_ns = READ_ONCE(cpu->session->collector_ns) };
	struct kt_record *rec;
	struct kt_draft draft;

	if (sampler->flags & KT_SAMPLER_KERNEL_STACK && !user_mode(regs)) {
		kt_stack_walk(stack, regs);
		contents.kernel = stack;
	}
	if (sampler->flags & KT_SAMPLER_USER_STACK)
		contents.user = user_mode(regs) && current->mm ?
				regs : kt_stack_user_regs(regs, interrupted_context(regs));
	if (contents.user && contents.pid_ns)
		contents.user_bytes = kt_stack_user_bytes(contents.user);

	rec = kt_record_open(cpu, &draft, KT_REC_SAMPLE, 0, item_bytes(&contents));
	if (!rec)
		return;
	rec->context = interrupted_context(regs);
	rec->psr = kt_regs_psr(regs);
	rec->ip = instruction_pointer(regs);
	rec->caller = contents.kernel && stack->nr_frames > 1 ? stack->frames[1] : 0;
	rec->sp = regs->sp;
	memset(rec->arg, 0, sizeof(rec->arg));
	rec->sample.period = period;
	rec->sample.sampler = sampler->id;
	rec->sample.flags = (kt_sampler_is_timed(sampler) ? KT_SAMPLE_TIMED : 0) |
			    (user_mode(regs) ? KT_SAMPLE_USER : 0);
	name_process(rec->sample.process);
	put_items(draft.items, &contents);
	kt_record_close(cpu, &draft);
}

/* A timer that is a whole period late skips the samples between. */
static u64 periods_skipped(struct kt_sample_source *source, struct perf_event *event)
{
	u64 now = local64_read(&event->count), last = source->last_ns;
	u64 period = source->sampler->period;

	/* With a mode left out, we do not hear of every sample. */
	if (!kt_sampler_is_timed(source->sampler) || source->sampler->event.flags)
		return 0;
	source->last_ns = now;
	return last && now - last >= 2 * period ? div64_u64(now - last, period) - 1 : 0;
}

static void note_lateness(struct kt_sample_source *source, struct perf_event *event)
{
	s64 ns = ktime_get_mono_fast_ns() - hrtimer_get_expires(&event->hw.hrtimer);
	s64 usual = source->late_ns, step = usual / 8 + 1;

	if (ns > 0)
		source->late_ns = usual ? clamp(ns, usual - 4 * step, usual + step) : ns;
}

/* The way out of a timer's interrupt is taken to be as long as the way in. */
static void count_cost(struct kt_cpu *cpu, const struct kt_sample_source *source, u64 cycles)
{
	if (!READ_ONCE(cpu->gate) || is_idle_task(current))
		return;
	this_cpu_add(source->session->cpus->stats.sample_cycles, cycles);
	this_cpu_add(source->session->cpus->stats.sample_interrupt_ns, 2 * source->late_ns);
}

void kt_sample_take(struct perf_event *event, struct perf_sample_data *data, struct pt_regs *regs)
{
	struct kt_sample_source *source = event->overflow_handler_context;
	struct scratch *scratch = this_cpu_ptr(&scratches[!!in_nmi()]);
	struct kt_cpu *cpu = this_cpu_ptr(source->session->cpus);
	u64 begin = kt_cycles(), skipped = periods_skipped(source, event);
	struct kt_mute mute;
	unsigned long flags;

	/* Whichever task caused it, the selected ones go unsampled too. */
	if (event->hw.interrupts == THROTTLED && READ_ONCE(cpu->gate))
		kt_local_inc(&cpu->stats.throttles);
	if (!(READ_ONCE(cpu->gate) & cpu->classes[current->tgid]))
		return count_cost(cpu, source, 0);

	raw_local_irq_save(flags);
	if (scratch->busy) {
		skipped++;
	} else {
		WRITE_ONCE(scratch->busy, true);
		kt_gate_mute(this_cpu_ptr(&kt_tracer_cpus), &mute);
		if (kt_sampler_is_timed(source->sampler) && !is_idle_task(current))
			note_lateness(source, event);
		record_sample(cpu, source->sampler, data->period, regs, &scratch->stack);
		kt_gate_unmute(this_cpu_ptr(&kt_tracer_cpus), &mute);
		WRITE_ONCE(scratch->busy, false);
	}
	if (skipped)
		this_cpu_add(source->session->cpus->stats.missed_samples, skipped);
	count_cost(cpu, source, kt_cycles() - begin);
	raw_local_irq_restore(flags);
}
NOKPROBE_SYMBOL(kt_sample_take);
