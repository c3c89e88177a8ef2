// SPDX-License-Identifier: GPL-2.0-only
#include "lib/views/failures.h"

#include "lib/columns/value.h"

/* These bound the memory. */
#define MAX_STEPS	(1 << 17)
#define MAX_FOUND	(1 << 16)

/* A chain that may go on, as the call around it has not returned yet. */
struct chain {
	u32 holder;		/* that call, as 1 + its index among the frames */
	u32 path;		/* 1 + the index of its last step; 0 if there was no room */
	int error;
	bool sure;		/* a function of it has a type that is meant for errors */
	bool handed_on;		/* the holder's present callee got the error as an argument */
};

/* A track's chains, by rising holder. One holder has at most one for each error. */
struct chains {
	KT_VEC(struct chain) open;
};

static int as_error(s64 value)
{
	return value < 0 && value >= -KT_MAX_ERRNO && kt_errno_name((int)-value) ? (int)-value : 0;
}

/*
 * An unsigned long may be an address with room for errors, as in mmap(), or just bits. So
 * it is not *@sure, and counts only as a link in a chain that has a surer one.
 */
static int error_of(struct kt_names *names, const struct kt_event *event, bool *sure)
{
	const struct kt_value_type *type;
	struct kt_signature signature;
	u64 raw = event->ret.value;

	if (likely((u32)raw < (u32)-KT_MAX_ERRNO))
		return 0;
	*sure = true;
	signature = kt_names_signature(names, event);
	if (!signature.proto)
		return as_error(kt_value_untyped(raw));
	type = kt_signature_return(signature);
	if (type->kind == KT_VALUE_SIGNED && !type->nr_enumerators)
		return as_error(kt_value_signed(type, raw));
	*sure = type->kind == KT_VALUE_POINTER;
	return *sure || (type->kind == KT_VALUE_UNSIGNED && type->bytes == sizeof(u64)) ?
	       as_error((s64)raw) : 0;
}

/* The nearest call around @call whose return is traced, as for chain.holder; or 0. */
static u32 holder_of(const struct kt_track *track, const struct kt_call *call)
{
	const struct kt_call *parent;

	for (; (parent = kt_call_parent(track, call)); call = parent)
		if (parent->paired)
			return call->parent;
	return 0;
}

static u32 path_to(struct failures *failures, const struct kt_track *track,
		   const struct kt_call *call)
{
	const struct kt_call *parent = kt_call_parent(track, call);
	u32 outer = parent ? path_to(failures, track, parent) : 0, id;

	if (parent && !outer)
		return 0;
	id = kt_map_find(&failures->step_ids, call->name.u, outer);
	if (id != KT_MAP_NONE)
		return id + 1;
	if (failures->steps.n == MAX_STEPS)
		return 0;
	*kt_vec_push(&failures->steps) = (struct failure_step){ call->name, outer };
	return kt_map_insert(&failures->step_ids, call->name.u, outer) + 1;
}

static void end_chain(struct failures *failures, const struct chain *chain, bool escaped)
{
	u32 id = kt_map_find(&failures->found_ids, chain->path, chain->error);

	if (!chain->sure)
		return;
	if (id == KT_MAP_NONE && (!chain->path || failures->found.n == MAX_FOUND)) {
		failures->left_out++;
		return;
	}
	if (id == KT_MAP_NONE) {
		id = kt_map_insert(&failures->found_ids, chain->path, chain->error);
		*kt_vec_push(&failures->found) = (struct failure){
			.function = failures->steps.at[chain->path - 1].name,
			.path = chain->path, .error = chain->error,
		};
	}
	failures->found.at[id].calls++;
	failures->found.at[id].escaped += escaped;
}

/*
 * Of two callees that failed alike, the later is taken for the cause, as the caller went on
 * after the first. One that only gave back the error that it was given is no cause.
 */
static void hold_chain(struct failures *failures, struct chains *chains, const struct chain *chain)
{
	for (size_t i = chains->open.n; i-- && chains->open.at[i].holder == chain->holder;) {
		struct chain *earlier = &chains->open.at[i];

		if (earlier->error != chain->error)
			continue;
		if (!earlier->handed_on) {
			end_chain(failures, earlier, false);
			*earlier = *chain;
		}
		return;
	}
	*kt_vec_push(&chains->open) = *chain;
}

void failures_leave(struct failures *failures, struct kt_names *names, struct kt_track *track,
		    const struct kt_call *call, const struct kt_row *row)
{
	u32 self = call - track->frames.at + 1;
	struct chains *chains = track->data;
	struct chain own = {};
	bool inherited = false;

	own.error = row ? error_of(names, row->event, &own.sure) : 0;
	if (failures->only && own.error != failures->only)
		own.error = 0;
	while (chains && chains->open.n && chains->open.at[chains->open.n - 1].holder == self) {
		const struct chain *inner = &chains->open.at[--chains->open.n];

		if (inner->error != own.error) {
			end_chain(failures, inner, false);
			continue;
		}
		own.path = inner->path;
		own.sure |= inner->sure;
		inherited = true;
	}
	if (likely(!own.error))
		return;
	if (!inherited)
		own.path = path_to(failures, track, call);
	own.holder = holder_of(track, call);
	if (!own.holder) {
		end_chain(failures, &own, true);
		return;
	}
	track->data = chains ?: kt_zalloc(1, sizeof(*chains));
	hold_chain(failures, track->data, &own);
}

static bool takes_error(struct kt_names *names, const struct kt_event *event, int error)
{
	const struct kt_prototype *proto = kt_names_signature(names, event).proto;

	for (u32 i = 0; proto && i < KT_MIN(proto->nr_args, KT_NR_ARGS); i++)
		if (kt_value_untyped(event->arg[i]) == -error)
			return true;
	return false;
}

void failures_entry(struct kt_names *names, struct kt_track *track, const struct kt_event *event)
{
	struct chains *chains = track->data;
	u32 holder;

	if (likely(!chains || !chains->open.n))
		return;
	holder = holder_of(track, kt_track_top(track));
	for (size_t i = chains->open.n; i-- && chains->open.at[i].holder == holder;)
		chains->open.at[i].handed_on = takes_error(names, event, chains->open.at[i].error);
}

void failures_retire(struct kt_nest *nest __maybe_unused, struct kt_track *track)
{
	struct chains *chains = track->data;

	if (chains)
		free(chains->open.at);
	free(chains);
}

static int gravest_first(const void *left, const void *right)
{
	const struct failure *a = left, *b = right;

	return KT_CMP(b->escaped, a->escaped) ?: KT_CMP(b->calls, a->calls) ?:
	       KT_CMP(a->path, b->path) ?: KT_CMP(a->error, b->error);
}

void failures_sort(struct failures *failures)
{
	kt_vec_sort(&failures->found, gravest_first);
}

static void put_steps(const struct failures *failures, u32 path, struct kt_out *text)
{
	const struct failure_step *step = &failures->steps.at[path - 1];

	if (step->outer) {
		put_steps(failures, step->outer, text);
		kt_out_char(text, ';');
	}
	kt_out_cell_raw(text, step->name);
}

struct kt_cell failures_path(const struct failures *failures, const struct failure *failure,
			     struct kt_out *text)
{
	kt_out_reset(text);
	put_steps(failures, failure->path, text);
	return kt_cell_bytes(text->buf, kt_out_length(text));
}

void failures_free(struct failures *failures)
{
	free(failures->found.at);
	free(failures->steps.at);
	kt_map_free(&failures->found_ids);
	kt_map_free(&failures->step_ids);
}
