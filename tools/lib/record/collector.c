// SPDX-License-Identifier: GPL-2.0-only
#include "lib/record/collector.h"

#include <pthread.h>

#include "lib/live/transcode.h"
#include "lib/pmu/sampler.h"
#include "lib/user/sideband.h"

#define CACHE_BITS	12
#define FORGET_EVERY_NS	NSEC_PER_SEC

struct kt_collector {
	struct kt_source_ops ops;	/* these two for kt_collector_attach() */
	const struct kt_source_ops *inner;

	pthread_mutex_t lock;
	struct kt_spaces spaces;
	struct kt_sideband *sideband;
	struct kt_used_symbols used;
	u64 forgot_ns;
	KT_VEC(u8) unwound;
	/* Saves searching a process's mappings. */
	struct cached {
		u64 address, tag;
		const struct kt_user_site *site;
	} cache[1 << CACHE_BITS];
};

struct stack {
	u32 n;
	bool cut;
	u64 addresses[KT_MAX_FRAMES], names[KT_MAX_FRAMES];
};

static bool takes_stacks(const struct kt_config *config, u32 which)
{
	for (u32 i = 0; i < config->nr_samplers; i++)
		if (config->samplers[i].flags & which)
			return true;
	return false;
}

int kt_collector_open(const struct kt_trace *trace, pid_t command, struct kt_collector **result)
{
	bool user = takes_stacks(&trace->config, KT_SAMPLER_USER_STACK);
	struct kt_collector *collector;
	int err;

	*result = NULL;
	if (!takes_stacks(&trace->config, KT_SAMPLER_STACKS))
		return 0;
	collector = kt_zalloc(1, sizeof(*collector));
	err = kt_sideband_open(user ? &collector->spaces : NULL, trace, command,
			       &collector->sideband);
	if (err) {
		free(collector);
		if (user)
			return err;
		kt_warn("%s; BPF code that is loaded from now on will have no name", kt_error());
		return 0;
	}
	kt_mutex_init(&collector->lock);
	*result = collector;
	return 0;
}

void kt_collector_close(struct kt_collector *collector)
{
	if (!collector)
		return;
	if (kt_sideband_lost(collector->sideband))
		kt_warn("%llu changes to programs' mappings were lost; %s",
			kt_sideband_lost(collector->sideband),
			"some stacks may be cut or misnamed");
	if (kt_sideband_overflowed(collector->sideband))
		kt_warn("too many BPF programs were loaded; the later ones are unnamed or misnamed");
	kt_sideband_close(collector->sideband);
	kt_spaces_free(&collector->spaces);
	kt_vec_each(symbol, &collector->used.fresh) {
		free(symbol->object);
		free(symbol->name);
	}
	free(collector->used.fresh.at);
	free(collector->unwound.at);
	pthread_mutex_destroy(&collector->lock);
	free(collector);
}

static const struct kt_user_site *find_site(struct kt_collector *collector,
					    const struct kt_space *space,
					    const struct kt_unwind *unwind, u64 ns)
{
	u64 pc = unwind->pc, tag = space->version << 1 | unwind->called;
	u64 slot = (pc + tag) * 0x9e3779b97f4a7c15ULL >> (64 - CACHE_BITS);
	struct cached *cached = &collector->cache[slot];
	bool current = ns >= space->changed_ns;
	const struct kt_mapping *mapping;
	const struct kt_user_site *site;

	if (current && cached->address == pc && cached->tag == tag)
		return cached->site;
	mapping = kt_space_mapping(space, pc - unwind->called, ns);
	if (!mapping || !mapping->object)
		return NULL;
	site = kt_object_site(mapping, space->pid, pc, unwind->called, &collector->used);
	if (current)
		*cached = (struct cached){ pc, tag, site };
	return site;
}

/* The register may hold anything, so the caller must at least lie in the process's code. */
static enum kt_step leave_jit_frame(struct kt_unwind *unwind, const struct kt_space *space, u64 ns)
{
	enum kt_step step = kt_unwind_step_by_frame_pointer(unwind);

	return step == KT_STEP_CALLER && kt_space_mapping(space, unwind->pc - 1, ns) ? step :
	       KT_STEP_LOST;
}

static void walk(struct kt_collector *collector, u64 pc, const struct kt_part *part,
		 struct stack *stack)
{
	const struct kt_user_state *state = (const void *)part->value;
	enum kt_step step = KT_STEP_CALLER;
	struct kt_unwind unwind;
	struct kt_space *space;

	space = state->pid ? kt_spaces_find(&collector->spaces, state->pid, state->mono_ns) : NULL;
	kt_unwind_start(&unwind, pc, state, part->info);
	for (stack->n = 0; step == KT_STEP_CALLER && stack->n < KT_MAX_FRAMES; stack->n++) {
		const struct kt_user_site *site = NULL;
		u64 name = 0;

		if (space)
			site = find_site(collector, space, &unwind, state->mono_ns);
		if (!site && state->pid &&
		    kt_sideband_look_up(collector->sideband, state->pid, state->mono_ns)) {
			space = kt_spaces_find(&collector->spaces, state->pid, state->mono_ns);
			site = find_site(collector, space, &unwind, state->mono_ns);
		}
		/* A JIT compiler's code has no rules, even where it is built into the program. */
		if (space && !(site && site->rule))
			name = kt_space_jit_name(space, unwind.pc, unwind.called, state->mono_ns,
						 &collector->used);
		stack->addresses[stack->n] = unwind.pc;
		stack->names[stack->n] = name ?: site ? site->name : 0;
		step = name ? leave_jit_frame(&unwind, space, state->mono_ns) :
			      kt_unwind_step(&unwind, site ? site->rule : NULL);
	}
	stack->cut = step != KT_STEP_END;
}

static void add_part(struct kt_event *event, u8 type, u32 info, const u64 *values, u32 count)
{
	struct kt_part *part = (void *)kt_event_next(event);

	*part = (struct kt_part){ sizeof(*part) + count * sizeof(u64), type, count, info };
	memcpy(part->value, values, count * sizeof(u64));
	event->size += part->size;
}

static const struct kt_part *state_of(const struct kt_event *event)
{
	const struct kt_part *part;

	part = event->type == KT_EVENT_SAMPLE ? kt_event_part(event, KT_PART_USER_STATE) : NULL;
	if (part && part->size < sizeof(*part) + sizeof(struct kt_user_state) + part->info)
		return NULL;
	return part;
}

static void unwind_record(struct kt_collector *collector, struct kt_event *to,
			  const struct kt_event *event)
{
	const struct kt_part *state = state_of(event);
	const struct kt_part *pc = state ? kt_event_part(event, KT_PART_USER_STACK) : NULL;
	struct stack stack;

	if (!pc || !pc->count) {
		memcpy(to, event, event->size);
		return;
	}
	*to = *event;
	to->size = sizeof(*to);
	kt_event_each_part(part, event) {
		if (part == state || part == pc)
			continue;
		memcpy(kt_event_next(to), part, part->size);
		to->size += part->size;
	}
	walk(collector, pc->value[0], state, &stack);
	add_part(to, KT_PART_USER_STACK, stack.cut ? KT_PART_CUT : 0, stack.addresses, stack.n);
	add_part(to, KT_PART_USER_NAMES, 0, stack.names, stack.n);
	if (event->sample.flags & KT_SAMPLED_USER && stack.n > 1)
		to->caller = stack.addresses[1];
}

static bool has_stacks(const struct kt_batch *batch)
{
	kt_batch_each(event, batch)
		if (state_of(event))
			return true;
	return false;
}

static struct kt_batch *unwind_batch(struct kt_collector *collector, struct kt_batch *batch)
{
	struct kt_batch *result;
	size_t bytes = 0;

	kt_batch_each(event, batch) {
		struct kt_event *to;

		kt_vec_reserve(&collector->unwound, bytes + event->size + KT_SAMPLE_GROWTH);
		to = (void *)(collector->unwound.at + bytes);
		kt_collector_unwind(collector, to, event);
		bytes += to->size;
	}
	result = kt_batch_alloc(bytes);
	*result = *batch;
	result->bytes = bytes;
	memcpy(result->data, collector->unwound.at, bytes);
	free(batch);
	return result;
}

void kt_collector_read_mappings(struct kt_collector *collector)
{
	pthread_mutex_lock(&collector->lock);
	kt_sideband_read(collector->sideband);
	pthread_mutex_unlock(&collector->lock);
}

void kt_collector_unwind(struct kt_collector *collector, struct kt_event *to,
			 const struct kt_event *sample)
{
	pthread_mutex_lock(&collector->lock);
	unwind_record(collector, to, sample);
	pthread_mutex_unlock(&collector->lock);
}

bool kt_collector_publish(struct kt_collector *collector, struct kt_trace *trace)
{
	bool any;

	pthread_mutex_lock(&collector->lock);
	kt_sideband_read(collector->sideband);
	any = kt_sideband_publish(collector->sideband, trace) || collector->used.fresh.n;
	kt_vec_each(symbol, &collector->used.fresh)
		*kt_vec_push(&trace->user_symbols) = *symbol;
	collector->used.fresh.n = 0;
	pthread_mutex_unlock(&collector->lock);
	return any;
}

void kt_collector_forget(struct kt_collector *collector, u64 mono_ns)
{
	pthread_mutex_lock(&collector->lock);
	/* One round behind, which is far more than two clocks can differ. */
	if (mono_ns > collector->forgot_ns + FORGET_EVERY_NS) {
		kt_spaces_forget(&collector->spaces, collector->forgot_ns);
		collector->forgot_ns = mono_ns;
	}
	pthread_mutex_unlock(&collector->lock);
}

static int next_unwound(struct kt_source *source, struct kt_batch **batch)
{
	struct kt_collector *collector = container_of(source->ops, struct kt_collector, ops);
	int got = collector->inner->next(source, batch);

	if (got > 0 && has_stacks(*batch)) {
		kt_collector_read_mappings(collector);
		*batch = unwind_batch(collector, *batch);
		kt_collector_publish(collector, &source->trace);
	}
	return got;
}

void kt_collector_attach(struct kt_collector *collector, struct kt_source *source)
{
	kt_collector_publish(collector, &source->trace);
	collector->inner = source->ops;
	collector->ops = *source->ops;
	collector->ops.next = next_unwound;
	source->ops = &collector->ops;
}
