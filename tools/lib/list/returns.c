// SPDX-License-Identifier: GPL-2.0-only
#include "lib/list/returns.h"

#include "lib/sym/names.h"

/* The claims on kretprobes, strongest first. Those from CLAIM_SHARED on get all or none. */
enum claim {
	CLAIM_NAMED_ESSENTIAL,	/* roots and slow triggers, which are nothing without returns */
	CLAIM_NAMED,
	CLAIM_ESSENTIAL,
	CLAIM_SLEEPS,
	CLAIM_SHARED,
	CLAIM_NAMED_IMPLIED,
	CLAIM_REST,
	CLAIM_NONE,
};

static enum claim claim_of(const struct kt_return *ret, bool reluctant)
{
	bool essential = ret->point.flags & (KT_POINTF_GRAPH | KT_POINTF_STOP_SLOW);

	if (ret->refusal || (ret->wrappable && (reluctant || !(ret->shared || ret->sleeps))))
		return CLAIM_NONE;
	/* What could be wrapped after all must not crowd out what could not. */
	if (ret->wrappable && !(essential && ret->shared))
		return ret->sleeps || (ret->named && !ret->implied) ? CLAIM_SLEEPS : CLAIM_SHARED;
	if (ret->named && !ret->implied)
		return essential ? CLAIM_NAMED_ESSENTIAL : CLAIM_NAMED;
	if (essential)
		return CLAIM_ESSENTIAL;
	if (reluctant)
		return CLAIM_NONE;
	return ret->named ? CLAIM_NAMED_IMPLIED : CLAIM_REST;
}

static enum kt_return_way way_without_kretprobe(const struct kt_return *ret)
{
	return ret->wrappable ? KT_RETURN_WRAP : KT_RETURN_NONE;
}

void kt_returns_choose(struct kt_return *returns, size_t count, size_t room, bool reluctant)
{
	size_t granted[CLAIM_NONE + 1] = {};

	for (size_t i = 0; i < count; i++)
		granted[claim_of(&returns[i], reluctant)]++;
	granted[CLAIM_NONE] = 0;
	for (enum claim claim = 0; claim < CLAIM_NONE; claim++) {
		if (granted[claim] > room)
			granted[claim] = claim < CLAIM_SHARED ? room : 0;
		room -= granted[claim];
	}
	for (struct kt_return *ret = returns; ret < returns + count; ret++) {
		size_t *left = &granted[claim_of(ret, reluctant)];

		ret->way = *left ? KT_RETURN_KRETPROBE : way_without_kretprobe(ret);
		*left -= !!*left;
	}
}

void kt_return_refuse(struct kt_return *ret, enum kt_point_state state)
{
	ret->refusal = state;
	ret->way = way_without_kretprobe(ret);
}

struct kt_point kt_return_point(const struct kt_return *ret)
{
	struct kt_point point = ret->point;

	point.flags &= ~KT_POINTF_WRAP;
	point.flags |= KT_POINTF_RETURNS | (ret->way == KT_RETURN_WRAP ? KT_POINTF_WRAP : 0);
	if (ret->way == KT_RETURN_NONE) {
		point.flags &= ~KT_RETURN_FLAGS;
		point.slow_ns = 0;
	}
	return point;
}

/* ---- Kinds of function ---- */

static u64 address_of(struct kt_symtab *symtab, const char *name)
{
	const struct kt_symbol *sym;

	kt_symtab_each_stem(sym, symtab, name)
		return sym->address;
	return 0;
}

struct kt_text_range kt_scheduler_text(struct kt_symtab *symtab)
{
	return (struct kt_text_range){
		address_of(symtab, "__sched_text_start"), address_of(symtab, "__sched_text_end"),
	};
}

static bool has_any(const char *name, const char * const *words)
{
	while (*words && !strstr(name, *words))
		words++;
	return *words;
}

bool kt_is_sleeping_function(struct kt_text_range scheduler, const struct kt_symbol *sym)
{
	static const char * const sleeping[] = { "schedule", "wait", "sleep", "down", NULL };
	/* Locks, points of preemption and the idle task are too hot for a kretprobe. */
	static const char * const hot[] = {
		"mutex", "rwsem", "rtlock", "trylock", "waiter", "down_read", "down_write", "resched",
		"preempt", "schedule_idle", NULL
	};

	return sym->address >= scheduler.start && sym->address < scheduler.end &&
	       has_any(sym->name, sleeping) && !has_any(sym->name, hot);
}

bool kt_is_kretprobe_machinery(const struct kt_symbol *sym)
{
	static const char * const prefixes[] = {
		"aggr_pre_handler", "aggr_post_handler", "opt_pre_handler", "get_kprobe",
		"kprobe_ftrace_handler", "kprobe_busy_", "kprobes_inc_nmissed_count",
		"pre_handler_kretprobe", "kretprobe_rethook_handler", "__kretprobe_",
		"recycle_rp_inst", "rethook_", "arch_rethook_", "objpool_p", "arch_prepare_kretprobe",
		/* Where a kprobe is a breakpoint, as on arm64. */
		"kprobe_int3_handler", "kprobe_breakpoint_", "kprobe_brk_handler", "kprobe_ss_brk_handler",
		"kretprobe_breakpoint_handler", "kretprobe_brk_handler", "post_kprobe_handler",
		"kprobe_post_process", "setup_singlestep", "do_debug_exception", "do_el1_brk64",
		"brk_handler", "call_break_hook", "call_el1_break_hook",
	};

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (sym->name[0] == prefixes[i][0] && sym->name[1] == prefixes[i][1] &&
		    !strncmp(sym->name, prefixes[i], strlen(prefixes[i])))
			return kt_image_is_core(sym->image);
	return false;
}

/* A line is "NAME [MODULE] (HOLDERS)", and then the code that the hook calls. */
void kt_find_shared_hooks(struct kt_symtab *symtab, char *text, const struct kt_map *own,
			  struct kt_map *shared)
{
	for (char *line; (line = strsep(&text, "\n"));) {
		char *count = strstr(line, " ("), *module;
		const struct kt_symbol *sym;
		bool several;

		if (!count || *line == '\t')
			continue;
		several = strncmp(count, " (1)", 4);
		if (!several && strstr(count, "[ktracer]"))
			continue;
		*count = '\0';
		module = line;
		strsep(&module, " ");
		if (module)
			module = strtok_r(module, "[]", &count);
		kt_symtab_each_stem(sym, symtab, line)
			if (!strcmp(sym->name, line) && !strcmp(sym->image->name, module ?: KT_CORE_NAME) &&
			    (several || kt_map_find(own, sym->address, 0) == KT_MAP_NONE))
				kt_map_add(shared, sym->address, 0);
	}
}
