// SPDX-License-Identifier: GPL-2.0-only
#include "lib/rows/frames.h"

#include "lib/out/number.h"

struct stack {
	const u64 *addresses;
	const struct kt_part *names;
	u32 n;
	bool user, cut;
};

static struct stack stack_in(const struct kt_part *part)
{
	return (struct stack){
		.addresses = part->value,
		.n = KT_MIN(part->count, KT_MAX_FRAMES),
		.user = part->type == KT_PART_USER_STACK,
		.cut = part->info & KT_PART_CUT || part->count > KT_MAX_FRAMES,
	};
}

/* A sampler that takes no stacks still gives the interrupted PC. */
static struct stack find_stack(const struct kt_row *row, bool user)
{
	const struct kt_part *part;
	struct stack stack = { .user = user };

	part = row->parts[user ? KT_PART_USER_STACK : KT_PART_KERNEL_STACK];
	if (part) {
		stack = stack_in(part);
		stack.names = user ? row->parts[KT_PART_USER_NAMES] : NULL;
	} else if (user == !!(row->event->sample.flags & KT_SAMPLED_USER)) {
		stack.addresses = &row->event->ip;
		stack.n = 1;
		stack.cut = true;
	}
	return stack;
}

static void name_user_frame(const struct kt_trace *trace, u64 word, struct kt_frame *frame)
{
	const struct kt_user_symbol *symbol;
	u64 index = (word >> 32) - 1;

	if (index >= trace->user_symbols.n)
		return;
	symbol = &trace->user_symbols.at[index];
	frame->object = basename(symbol->object);
	frame->function = *symbol->name ? symbol->name : NULL;
	frame->offset = (u32)word;
}

static void name_frame(struct kt_names *names, const struct stack *stack, u32 depth, u64 time,
		       bool called, struct kt_frame *frame)
{
	const struct kt_symbol *symbol;

	*frame = (struct kt_frame){ .offset = stack->addresses[depth], .user = stack->user };
	if (stack->user) {
		if (stack->names && depth < stack->names->count)
			name_user_frame(names->trace, stack->names->value[depth], frame);
		return;
	}
	symbol = kt_names_place(names, frame->offset, called ? KT_PLACE_RETURN : KT_PLACE_EXACT,
				time)->symbol;
	if (!symbol)
		return;
	frame->object = symbol->image->name;
	frame->function = symbol->name;
	frame->offset -= symbol->address;
}

/* What follows an exception's entry code is the interrupted PC, and no return address. */
static bool is_exception_entry(const struct kt_frame *frame)
{
	return !frame->user && frame->function &&
	       (!strncmp(frame->function, "asm_", 4) || !strcmp(frame->function, "el1h_64_irq") ||
		!strcmp(frame->function, "el1h_64_sync"));
}

static void add_frames(struct kt_names *names, const struct stack *stack, u32 first, u64 time,
		       struct kt_frames *frames)
{
	for (u32 depth = first; depth < stack->n; depth++) {
		struct kt_frame *frame = &frames->at[frames->n++];

		name_frame(names, stack, depth, time,
			   depth > first ? !is_exception_entry(frame - 1) : depth, frame);
	}
	if (stack->cut)
		frames->cut |= stack->user ? KT_FRAMES_USER : KT_FRAMES_KERNEL;
}

void kt_sample_frames(struct kt_names *names, const struct kt_row *row, u32 which,
		      struct kt_frames *frames)
{
	frames->n = 0;
	frames->cut = 0;
	for (u32 side = KT_FRAMES_KERNEL; side <= KT_FRAMES_USER; side <<= 1) {
		struct stack stack = {};

		if (which & side)
			stack = find_stack(row, side == KT_FRAMES_USER);
		add_frames(names, &stack, 0, row->event->time, frames);
	}
}

/* Every switch comes through these, the first only while its tracepoint has other users. */
static bool is_switch_code(const struct kt_symbol *symbol)
{
	return symbol && (!strcmp(symbol->name, "__traceiter_sched_switch") ||
			  !strcmp(symbol->name, "__schedule"));
}

void kt_sched_frames(struct kt_names *names, const struct kt_event *event, struct kt_frames *frames)
{
	const struct kt_part *part = kt_event_part(event, KT_PART_KERNEL_STACK);
	struct stack stack = part ? stack_in(part) : (struct stack){};
	u32 first = 0;

	while (first + 1 < stack.n &&
	       is_switch_code(kt_names_place(names, stack.addresses[first], KT_PLACE_RETURN,
					     event->time)->symbol))
		first++;
	frames->n = 0;
	frames->cut = 0;
	add_frames(names, &stack, first, event->time, frames);
}

bool kt_sample_frame(struct kt_names *names, const struct kt_row *row, u32 depth,
		     struct kt_frame *frame)
{
	struct stack stack = find_stack(row, row->event->sample.flags & KT_SAMPLED_USER);

	if (depth >= stack.n)
		return false;
	name_frame(names, &stack, depth, row->event->time, depth, frame);
	return true;
}

void kt_out_frame_name(struct kt_out *out, const struct kt_frame *frame)
{
	if (frame->function) {
		kt_out_str(out, frame->function);
		return;
	}
	if (frame->object)
		kt_out_printf(out, "%s+", frame->object);
	kt_out_hex(out, frame->offset);
}

void kt_out_frames(struct kt_out *out, const struct kt_frames *frames)
{
	for (u32 i = frames->n; i--;) {
		if (kt_frames_cut_after(frames, i))
			kt_out_str(out, KT_CUT_FRAME ";");
		kt_out_frame_name(out, &frames->at[i]);
		kt_out_str(out, i ? ";" : "");
	}
}

const struct kt_sampler *kt_sample_sampler(const struct kt_trace *trace,
					   const struct kt_event *event)
{
	for (u32 i = 0; i < trace->config.nr_samplers; i++)
		if (trace->config.samplers[i].id == event->sample.sampler)
			return &trace->config.samplers[i];
	return NULL;
}
