// SPDX-License-Identifier: GPL-2.0-only
/* Tells which returns cannot be traced, and why. */
#include "lib/out/number.h"
#include "returns.h"

static const char *why_no_kretprobe(const struct return_plan *plan, const struct kt_return *ret)
{
	if (ret->refusal == KT_POINT_NO_KPROBES)
		return "the kernel has no kretprobes";
	if (ret->refusal)
		return "kprobes refuses it";
	return plan->kprobes_off ? "kprobes are switched off" : "there are too few kretprobes";
}

static const char *why_not_wrapped(const struct return_plan *plan, const struct kt_return *ret)
{
	if (ret->refusal == KT_POINT_NO_RETURN)
		return "without an ftrace hook";
	if (plan->no_wrapping)
		return "on a kernel that cannot wrap";
	if (!ret->wrappable)
		return kt_wrap_verdict_text(ret->verdict);
	return ret->shared ? "hooked by another tracer" : "tasks sleep in it, and wchan would be wrong";
}

static char *why_no_return(const struct return_plan *plan, const struct kt_return *ret)
{
	if (ret->refusal == KT_POINT_NO_RETURN)
		return kt_strdup("it has no ftrace hook, so its returns cannot be traced safely");
	return kt_format("%s, and %s", plan->no_wrapping ?: why_not_wrapped(plan, ret),
			 why_no_kretprobe(plan, ret));
}

char *returns_explain(const struct return_plan *plan, const struct kt_point *point)
{
	u32 id = kt_map_find(&plan->index, point->address, point->offset);
	const struct kt_return *ret;
	char *why, *text;

	if (id == KT_MAP_NONE)
		return point->flags & KT_POINTF_RETURNS ? kt_strdup("by kretprobe, as before") : NULL;
	ret = &plan->returns.at[id];
	if (ret->way == KT_RETURN_WRAP)
		return kt_strdup(ret->shared ? "wrapped, but missed while another tracer hooks it" :
					       "wrapped");
	if (ret->way == KT_RETURN_KRETPROBE)
		return kt_format("by kretprobe: %s", plan->no_wrapping ?: why_not_wrapped(plan, ret));
	why = why_no_return(plan, ret);
	text = kt_format("no return: %s", why);
	free(why);
	return text;
}

static bool is_lost(const struct kt_return *ret)
{
	return ret->way == KT_RETURN_NONE && ret->point.state == KT_POINT_LISTED;
}

/* Sets the text of kt_error() to one that names @ret's function, and says why it has no return. */
static int fail_for(struct line *line, const struct return_plan *plan, const struct kt_return *ret,
		    const char *outcome)
{
	char name[KT_SPELLING_MAX], *why = why_no_return(plan, ret);
	struct kt_point point = kt_return_point(ret);

	point.flags = 0;
	kt_set_error("no returns for %s: %s; %s",
		     kt_point_spelling(&line->trace.symtab, &point, name), why, outcome);
	free(why);
	return -EOPNOTSUPP;
}

/* A root or a slow trigger is nothing without its return, but a glob can spare some. */
static int check_essential(struct line *line, const struct return_plan *plan, u32 flag)
{
	const struct kt_return *lost = NULL;
	bool any_kept = false;

	kt_vec_each(ret, &plan->returns) {
		if (!(ret->point.flags & flag) || ret->point.state != KT_POINT_LISTED)
			continue;
		any_kept |= !is_lost(ret);
		if (is_lost(ret) && (!lost || ret->named))
			lost = ret;
	}
	if (!lost || (any_kept && !lost->named))
		return 0;
	return fail_for(line, plan, lost, flag == KT_POINTF_GRAPH ? "it cannot be a root" :
								   "its calls cannot be timed");
}

static void warn_of_many(const struct return_plan *plan, size_t total)
{
	KT_VEC(struct tally { const char *why; size_t count; }) tallies = {};
	const struct kt_return *example = NULL;
	struct kt_out text = {};

	kt_vec_each(ret, &plan->returns) {
		const char *why = why_not_wrapped(plan, ret);
		size_t i = 0;

		if (!is_lost(ret))
			continue;
		while (i < tallies.n && tallies.at[i].why != why)
			i++;
		if (i == tallies.n)
			kt_vec_push(&tallies)->why = why;
		tallies.at[i].count++;
		if (!example || example->refusal)
			example = ret;
	}
	kt_vec_each(tally, &tallies)
		kt_out_printf(&text, "%s%s %s", tally > tallies.at ? ", " : "",
			      kt_human_count(tally->count), tally->why);
	kt_warn("%s functions record entries but no returns: they cannot be wrapped (%s), and %s; %s",
		kt_human_count(total), plan->no_wrapping ?: kt_out_string(&text),
		example && example->refusal && example->refusal != KT_POINT_NO_KPROBES ?
		"cannot take kretprobes" : why_no_kretprobe(plan, example), "--dry-run names them");
	kt_out_close(&text);
	free(tallies.at);
}

int returns_report(struct line *line, const struct return_plan *plan)
{
	const struct kt_return *lost = NULL;
	size_t nr_lost = 0, nr_shared = 0;
	int err = check_essential(line, plan, KT_POINTF_GRAPH) ?:
		  check_essential(line, plan, KT_POINTF_STOP_SLOW);

	if (err)
		return err;
	kt_vec_each(ret, &plan->returns) {
		nr_shared += ret->way == KT_RETURN_WRAP && ret->shared;
		if (!is_lost(ret))
			continue;
		if (line->strict && ret->named && !ret->implied)
			return fail_for(line, plan, ret, "with --strict, nothing was changed");
		lost = ret;
		nr_lost++;
	}
	if (nr_lost > 1) {
		warn_of_many(plan, nr_lost);
	} else if (lost) {
		fail_for(line, plan, lost, "its entries are still recorded");
		kt_warn("%s", kt_error());
	}
	if (nr_shared)
		kt_warn("another tracer hooks %s of the wrapped functions; %s", kt_human_count(nr_shared),
			"until it lets go, their returns are counted as missed");
	return 0;
}
