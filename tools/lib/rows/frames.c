// SPDX-License-Identifier: GPL-2.0-only
#include "lib/rows/frames.h"

#include "lib/out/number.h"

struct stack {
	const u64 *addresses;
	const struct kt_part *names;
	u32 n;
	bool user, cut;
};

/* A sampler that takes no stacks still gives the interrupted PC. */
static struct stack find_stack(const struct kt_row *row, bool user)
{
	const struct kt_part *part;
	struct stack stack = { .user = user };

	part = row->parts[user ? KT_PART_USER_STACK : KT_PART_KERNEL_STACK];
	if (part) {
		stack.addresses = part->value;
		stack.n = KT_MIN(part->count, KT_MAX_FRAMES);
		stack.cut = part->info & KT_PART_CUT || part->count > KT_MAX_FRAMES;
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

void kt_sample_frames(struct kt_names *names, const struct kt_row *row, u32 which,
		      struct kt_frames *frames)
{
	frames->n = 0;
	frames->cut = 0;
	for (u32 side = KT_FRAMES_KERNEL; side <= KT_FRAMES_USER; side <<= 1) {
		struct stack stack = {};

		if (which & side)
			stack = find_stack(row, side == KT_FRAMES_USER);
		for (u32 depth = 0; depth < stack.n; depth++) {
			struct kt_frame *frame = &frames->at[frames->n++];

			name_frame(names, &stack, depth, row->event->time,
				   depth && !is_exception_entry(frame - 1), frame);
		}
		frames->cut |= stack.cut ? side : 0;
	}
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

const struct kt_sampler *kt_sample_sampler(const struct kt_trace *trace,
					   const struct kt_event *event)
{
	for (u32 i = 0; i < trace->config.nr_samplers; i++)
		if (trace->config.samplers[i].id == event->sample.sampler)
			return &trace->config.samplers[i];
	return NULL;
}
