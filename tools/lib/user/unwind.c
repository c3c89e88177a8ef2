// SPDX-License-Identifier: GPL-2.0-only
/*
 * libdw's own unwinder runs a function's CFI program again for every frame of
 * every sample. Here its result is kept for each address, so that a step is a
 * few loads.
 */
#include "lib/user/unwind.h"

#include <dwarf.h>

#if defined(__x86_64__)
#define NR_REGS		17
#define FP		6
#define SP		7
#define RETURN		16
#define CALL_BYTES	8	/* A call pushes this much. */
#define PC_MASK		(~0ULL)
#elif defined(__aarch64__)
#define NR_REGS		32
#define FP		29
#define SP		31
#define RETURN		30
#define CALL_BYTES	0
#define PC_MASK		((1ULL << 48) - 1)	/* pointer authentication signs the rest */
#endif

#define MAX_OPS		256
#define MAX_DEPTH	16

/* Without operations: for the CFA, @reg + @offset; for @reg, what lies at the CFA + @offset. */
struct place {
	s64 offset;
	u16 reg;
	u16 first_op, nr_ops;
};

struct kt_rule {
	bool outermost;
	bool signal;		/* the "caller" was interrupted, and may use another stack */
	u16 return_reg;
	u32 nr_saved;
	struct place cfa;
	struct place saved[];	/* and then the operations */
};

struct draft {
	struct place cfa, saved[NR_REGS];
	Dwarf_Op ops[MAX_OPS];
	u32 nr_saved, nr_ops;
};

static bool keep_ops(struct draft *draft, struct place *place, const Dwarf_Op *ops, size_t count)
{
	if (!count || count > MAX_OPS - draft->nr_ops)
		return false;
	memcpy(draft->ops + draft->nr_ops, ops, count * sizeof(*ops));
	place->first_op = draft->nr_ops;
	place->nr_ops = count;
	draft->nr_ops += count;
	return true;
}

static bool read_cfa(struct draft *draft, Dwarf_Frame *frame)
{
	Dwarf_Op *ops;
	size_t count;

	if (dwarf_frame_cfa(frame, &ops, &count))
		return false;
	if (count != 1 || ops->atom != DW_OP_bregx || ops->number >= NR_REGS)
		return keep_ops(draft, &draft->cfa, ops, count);
	draft->cfa = (struct place){ .reg = ops->number, .offset = (s64)ops->number2 };
	return true;
}

static bool read_register(struct draft *draft, Dwarf_Frame *frame, int reg, bool *undefined)
{
	Dwarf_Op room[3], *ops;
	struct place *place;
	size_t count;

	if (dwarf_frame_register(frame, reg, room, &ops, &count))
		return false;
	*undefined = !count && ops;
	if (!count || (reg == SP && count == 2 && ops[0].atom == DW_OP_call_frame_cfa &&
		       ops[1].atom == DW_OP_stack_value))
		return true;

	place = &draft->saved[draft->nr_saved++];
	*place = (struct place){ .reg = reg };
	if (count != 2 || ops[0].atom != DW_OP_call_frame_cfa || ops[1].atom != DW_OP_plus_uconst)
		return keep_ops(draft, place, ops, count);
	place->offset = (s64)ops[1].number;
	return true;
}

static struct kt_rule *read_frame(Dwarf_Frame *frame)
{
	bool signal, undefined, outermost = false;
	int return_reg = dwarf_frame_info(frame, NULL, NULL, &signal);
	struct kt_rule *rule;
	struct draft draft;

	draft.nr_saved = 0;
	draft.nr_ops = 0;
	if (return_reg < 0 || return_reg >= NR_REGS || !read_cfa(&draft, frame))
		return NULL;
	for (int reg = 0; reg < NR_REGS; reg++) {
		if (!read_register(&draft, frame, reg, &undefined))
			return NULL;
		outermost |= undefined && reg == return_reg;
	}

	rule = kt_alloc(sizeof(*rule) + draft.nr_saved * sizeof(draft.saved[0]) +
			draft.nr_ops * sizeof(draft.ops[0]));
	*rule = (struct kt_rule){ outermost, signal, return_reg, draft.nr_saved, draft.cfa };
	memcpy(rule->saved, draft.saved, draft.nr_saved * sizeof(draft.saved[0]));
	memcpy(rule->saved + draft.nr_saved, draft.ops, draft.nr_ops * sizeof(draft.ops[0]));
	return rule;
}

struct kt_rule *kt_rule_new(Dwarf_CFI *cfi, u64 address)
{
	struct kt_rule *rule;
	Dwarf_Frame *frame;

	if (!cfi || dwarf_cfi_addrframe(cfi, address, &frame))
		return NULL;
	rule = read_frame(frame);
	free(frame);
	return rule;
}

struct kt_rule *kt_rule_new_frameless(void)
{
	struct kt_rule *rule = kt_alloc(sizeof(*rule) + sizeof(rule->saved[0]));

	*rule = (struct kt_rule){
		.return_reg = RETURN, .nr_saved = CALL_BYTES / sizeof(u64),
		.cfa = { .reg = SP, .offset = CALL_BYTES },
	};
	rule->saved[0] = (struct place){ .reg = RETURN, .offset = -CALL_BYTES };
	return rule;
}

static bool load(const struct kt_unwind *unwind, u64 address, u64 *value)
{
	u64 offset = address - unwind->stack_address;

	if (offset >= unwind->stack_bytes || unwind->stack_bytes - offset < sizeof(*value))
		return false;
	memcpy(value, unwind->stack + offset, sizeof(*value));
	return true;
}

/* The operations that only push a value. */
static bool operand(const struct kt_unwind *unwind, const Dwarf_Op *op, u64 cfa, u64 *value)
{
	if (op->atom == DW_OP_call_frame_cfa)
		*value = cfa;
	else if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31)
		*value = op->atom - DW_OP_lit0;
	else if (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts)
		*value = op->number;
	else if (op->atom >= DW_OP_breg0 && op->atom < DW_OP_breg0 + NR_REGS)
		*value = unwind->regs[op->atom - DW_OP_breg0] + op->number;
	else if ((op->atom == DW_OP_bregx || op->atom == DW_OP_regx) && op->number < NR_REGS)
		*value = unwind->regs[op->number] + (op->atom == DW_OP_bregx ? op->number2 : 0);
	else
		return false;
	return true;
}

static bool combine(u8 atom, u64 *left, u64 right)
{
	switch (atom) {
	case DW_OP_plus:
		*left += right;
		return true;
	case DW_OP_minus:
		*left -= right;
		return true;
	case DW_OP_mul:
		*left *= right;
		return true;
	case DW_OP_and:
		*left &= right;
		return true;
	case DW_OP_shl:
		*left <<= right % 64;
		return true;
	case DW_OP_ge:
		*left = (s64)*left >= (s64)right;
		return true;
	default:
		return false;
	}
}

/* As much of DWARF's machine as PLTs, signal frames and realigned stacks use. */
static bool evaluate(const struct kt_unwind *unwind, const Dwarf_Op *ops, u32 count, u64 cfa,
		     u64 *result)
{
	u64 values[MAX_DEPTH];
	u32 depth = 0;

	for (const Dwarf_Op *op = ops; op < ops + count; op++) {
		bool done = true;

		if (depth < MAX_DEPTH && operand(unwind, op, cfa, &values[depth]))
			depth++;
		else if (!depth)
			done = false;
		else if (op->atom == DW_OP_plus_uconst)
			values[depth - 1] += op->number;
		else if (op->atom == DW_OP_deref)
			done = load(unwind, values[depth - 1], &values[depth - 1]);
		else if (op->atom != DW_OP_stack_value)
			done = --depth && combine(op->atom, &values[depth - 1], values[depth]);
		if (!done)
			return false;
	}
	if (depth)
		*result = values[depth - 1];
	return depth;
}

static const Dwarf_Op *ops_of(const struct kt_rule *rule, const struct place *place)
{
	return (const Dwarf_Op *)(rule->saved + rule->nr_saved) + place->first_op;
}

static bool restore(const struct kt_unwind *unwind, const struct kt_rule *rule,
		    const struct place *place, u64 cfa, u64 *value)
{
	const Dwarf_Op *ops = ops_of(rule, place);
	u8 last;

	if (likely(!place->nr_ops))
		return load(unwind, cfa + place->offset, value);
	if (!evaluate(unwind, ops, place->nr_ops, cfa, value))
		return false;
	last = ops[place->nr_ops - 1].atom;
	return last == DW_OP_stack_value || last == DW_OP_regx || load(unwind, *value, value);
}

void kt_unwind_start(struct kt_unwind *unwind, u64 pc, const struct kt_user_state *state,
		     u32 stack_bytes)
{
	unwind->pc = pc;
	unwind->called = false;
	memcpy(unwind->regs, state->regs, sizeof(unwind->regs));
	unwind->stack = state->stack;
	unwind->stack_address = state->regs[SP];
	unwind->stack_bytes = stack_bytes;
}

/* A short copy ends where the stack does. The dynamic linker's first frame has no rule. */
static bool is_at_top(const struct kt_unwind *unwind)
{
	return unwind->stack_bytes < KT_MAX_USER_STACK &&
	       unwind->regs[SP] == unwind->stack_address + unwind->stack_bytes;
}

enum kt_step kt_unwind_step(struct kt_unwind *unwind, const struct kt_rule *rule)
{
	u64 cfa, values[NR_REGS], sp = unwind->regs[SP], pc;

	if (!rule)
		return is_at_top(unwind) ? KT_STEP_END : KT_STEP_LOST;
	if (rule->outermost)
		return KT_STEP_END;
	if (!rule->cfa.nr_ops)
		cfa = unwind->regs[rule->cfa.reg] + rule->cfa.offset;
	else if (!evaluate(unwind, ops_of(rule, &rule->cfa), rule->cfa.nr_ops, 0, &cfa))
		return KT_STEP_LOST;

	for (u32 i = 0; i < rule->nr_saved; i++) {
		const struct place *place = &rule->saved[i];

		if (restore(unwind, rule, place, cfa, &values[i]))
			continue;
		if (place->reg == rule->return_reg)
			return KT_STEP_LOST;
		/* In an epilogue its place is below the stack pointer: it has been popped. */
		values[i] = unwind->regs[place->reg];
	}
	unwind->regs[SP] = cfa;
	for (u32 i = 0; i < rule->nr_saved; i++)
		unwind->regs[rule->saved[i].reg] = values[i];

	/* Only an interrupted function can be without a frame. */
	pc = unwind->regs[rule->return_reg] & PC_MASK;
	if (!pc || (!rule->signal && unwind->regs[SP] < sp + unwind->called))
		return KT_STEP_LOST;
	unwind->pc = pc;
	unwind->called = !rule->signal;
	return KT_STEP_CALLER;
}

/* It points at the caller's frame pointer, which the return address follows. */
enum kt_step kt_unwind_step_by_frame_pointer(struct kt_unwind *unwind)
{
	u64 frame = unwind->regs[FP];

	if (frame < unwind->regs[SP] || frame % sizeof(u64) ||
	    !load(unwind, frame, &unwind->regs[FP]) ||
	    !load(unwind, frame + sizeof(u64), &unwind->regs[RETURN]))
		return KT_STEP_LOST;
	unwind->regs[SP] = frame + 2 * sizeof(u64);
	unwind->pc = unwind->regs[RETURN] & PC_MASK;
	unwind->called = true;
	return KT_STEP_CALLER;
}
