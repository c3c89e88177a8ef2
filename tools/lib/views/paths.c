// SPDX-License-Identifier: GPL-2.0-only
#include "lib/views/paths.h"

#include <stdio.h>

#include "lib/rows/frames.h"

#define MAX_MADE_NAMES	65536

static u32 child(struct paths *paths, u32 parent, struct kt_cell name)
{
	u32 id = kt_map_add(&paths->ids, name.u, parent) + PATHS_NR_ROOTS;

	if (unlikely(id == paths->nodes.n))
		*kt_vec_push(&paths->nodes) = (struct path_node){ .name = name, .parent = parent };
	return id;
}

static u32 track_node(struct paths *paths, const struct kt_track *track)
{
	static const char * const levels[KT_NR_LEVELS] = { NULL, "[softirq]", "[irq]", "[nmi]" };
	const char *level = levels[track->level];

	return child(paths, PATHS_CALLS, level ? kt_cell_plain(level, strlen(level)) :
						 kt_names_comm(paths->nest.names, track->comm));
}

/*
 * A call's cookie holds its node's number. Pruning renumbers the nodes, so the cookie
 * also holds the generation that the number belongs to.
 */
static u32 call_node(struct paths *paths, const struct kt_track *track, struct kt_call *call)
{
	if (call->cookie >> 32 != paths->generation) {
		struct kt_call *parent = kt_call_parent(track, call);
		u32 outer = parent ? call_node(paths, track, parent) : track_node(paths, track);

		call->cookie = (u64)paths->generation << 32 | child(paths, outer, call->name);
	}
	return (u32)call->cookie;
}

static void enter(struct kt_nest *nest, struct kt_track *track, struct kt_call *call)
{
	struct paths *paths = container_of(nest, struct paths, nest);
	u32 node = call_node(paths, track, call);

	paths->nodes.at[node].own[PATHS_COUNT] += kt_call_is_hit(call);
	paths->totals[PATHS_CALLS] += kt_call_is_hit(call);
}

static void leave(struct kt_nest *nest, struct kt_track *track, struct kt_call *call,
		  const struct kt_row *row)
{
	struct paths *paths = container_of(nest, struct paths, nest);
	u32 node;

	if (!call->paired)
		return;
	node = call_node(paths, track, call);
	paths->nodes.at[node].own[PATHS_NS] += call->self_ns;
	paths->total_ns += call->self_ns;
	paths->nr_timed += row && row->has_net;
	if (paths->failures)
		failures_leave(paths->failures, nest->names, track, call, row);
}

static struct kt_cell frame_name(struct paths *paths, const struct kt_frame *frame)
{
	struct kt_out text = {};
	u32 id;

	if (frame->function)
		return kt_cell_bytes(frame->function, strlen(frame->function));
	if (!frame->object)
		return kt_cell_hex(frame->offset);
	kt_out_frame_name(&text, frame);
	if (paths->made_names.keys.n < MAX_MADE_NAMES)
		id = kt_dict_add(&paths->made_names, text.buf, kt_out_length(&text));
	else
		id = kt_dict_find(&paths->made_names, text.buf, kt_out_length(&text));
	kt_out_close(&text);
	return kt_cell_text(id == KT_MAP_NONE ? frame->object : paths->made_names.keys.at[id].data);
}

/* Samples of different events do not add up, so each of several gets a branch of its own. */
static u32 event_node(struct paths *paths, const struct kt_event *event)
{
	const struct kt_trace *trace = paths->nest.names->trace;
	const struct kt_sampler *sampler = kt_sample_sampler(trace, event);
	char name[KT_NAME_LEN + 2];
	u32 id;

	if (trace->config.nr_samplers < 2)
		return PATHS_SAMPLES;
	snprintf(name, sizeof(name), "[%s]", sampler ? sampler->event.name : "earlier events");
	id = kt_dict_add(&paths->made_names, name, strlen(name));
	return child(paths, PATHS_SAMPLES, kt_cell_text(paths->made_names.keys.at[id].data));
}

/* The node of a task's stack, below @root. */
static struct path_node *stack_node(struct paths *paths, u32 root, const struct kt_event *event,
				    const struct kt_frames *frames)
{
	u32 node = child(paths, root, kt_names_comm(paths->nest.names, event->comm));

	for (u32 i = frames->n; i--;) {
		if (kt_frames_cut_after(frames, i))
			node = child(paths, node, kt_cell_text(KT_CUT_FRAME));
		node = child(paths, node, frame_name(paths, &frames->at[i]));
	}
	return &paths->nodes.at[node];
}

static void add_sample(struct paths *paths, const struct kt_row *row)
{
	struct kt_frames frames;

	kt_sample_frames(paths->nest.names, row, KT_FRAMES_ALL, &frames);
	stack_node(paths, event_node(paths, row->event), row->event, &frames)->own[PATHS_COUNT]++;
	paths->totals[PATHS_SAMPLES]++;
}

static void add_off_cpu(struct paths *paths, const struct kt_row *row)
{
	struct kt_interval interval;
	struct kt_frames frames;
	struct path_node *node;

	if (!intervals_take(&paths->intervals, paths->rows, row, &interval) ||
	    !kt_interval_is_off_cpu(&interval))
		return;
	kt_interval_frames(paths->nest.names, &interval, &frames);
	node = stack_node(paths, PATHS_OFF_CPU, row->event, &frames);
	node->own[PATHS_COUNT]++;
	node->own[PATHS_OFF_NS] += kt_interval_ns(&interval);
	paths->totals[PATHS_OFF_CPU]++;
	paths->total_off_ns += kt_interval_ns(&interval);
}

bool paths_add(struct paths *paths, const struct kt_row *row)
{
	struct kt_track *track = kt_nest_feed(&paths->nest, row);

	if (track && row->event->type == KT_EVENT_SAMPLE)
		add_sample(paths, row);
	else if (track && row->interval && paths->rows)
		add_off_cpu(paths, row);
	else if (track && paths->failures && row->event->type == KT_EVENT_ENTRY)
		failures_entry(paths->nest.names, track, row->event);
	return track;
}

void paths_finish(struct paths *paths)
{
	kt_nest_finish(&paths->nest);
}

void paths_init(struct paths *paths, struct kt_names *names, const struct kt_focus *focus)
{
	static const struct kt_nest_ops ops = { enter, leave, .retire = failures_retire };

	*paths = (struct paths){
		.nest = { &ops, names, *focus, .no_guesses = true }, .generation = 1,
	};
	for (u32 root = 0; root < PATHS_NR_ROOTS; root++)
		kt_vec_push(&paths->nodes)->parent = root;
}

void paths_free(struct paths *paths)
{
	kt_map_free(&paths->ids);
	kt_dict_free(&paths->made_names);
	free(paths->nodes.at);
}

static int heaviest_first(const void *a, const void *b)
{
	return KT_CMP(*(const u64 *)b, *(const u64 *)a);
}

/* Nodes of this weight or less have to go, if at most @count are to stay. */
static u64 find_threshold(const u64 *weights, size_t nr_weights, size_t count)
{
	u64 *sorted = kt_zalloc(nr_weights, sizeof(*sorted)), threshold;

	memcpy(sorted, weights, nr_weights * sizeof(*sorted));
	qsort(sorted, nr_weights, sizeof(*sorted), heaviest_first);
	threshold = sorted[count];
	free(sorted);
	return threshold;
}

/* A share of the time weighs as much as the same share of the calls. */
static u64 weight_of(const struct paths *paths, const struct path_node *node)
{
	u64 ns = node->own[PATHS_NS] + node->pruned[PATHS_NS];
	double share = (double)ns / (double)(paths->total_ns ?: 1);
	u64 off_ns = node->own[PATHS_OFF_NS] + node->pruned[PATHS_OFF_NS];
	double off_share = (double)off_ns / (double)(paths->total_off_ns ?: 1);

	return node->own[PATHS_COUNT] + node->pruned[PATHS_COUNT] +
	       kt_clock_scale(paths->totals[PATHS_CALLS], share, ~0ULL) +
	       kt_clock_scale(paths->totals[PATHS_CALLS] + paths->totals[PATHS_OFF_CPU], off_share,
			      ~0ULL);
}

void paths_prune(struct paths *paths, size_t count)
{
	struct path_node *nodes = paths->nodes.at;
	size_t nr_nodes = paths->nodes.n;
	u64 *weights, threshold;
	u32 *new_ids;	/* for a node that goes, that of the ancestor that takes its counts */

	if (nr_nodes <= PATHS_NR_ROOTS + count)
		return;
	weights = kt_zalloc(nr_nodes, sizeof(*weights));
	new_ids = kt_zalloc(nr_nodes, sizeof(*new_ids));
	for (size_t i = nr_nodes - 1; i >= PATHS_NR_ROOTS; i--) {
		weights[i] += weight_of(paths, &nodes[i]);
		weights[nodes[i].parent] += weights[i];
	}
	threshold = find_threshold(weights + PATHS_NR_ROOTS, nr_nodes - PATHS_NR_ROOTS, count);

	kt_map_free(&paths->ids);
	paths->nodes.n = PATHS_NR_ROOTS;
	paths->generation++;
	for (u32 root = 0; root < PATHS_NR_ROOTS; root++)
		new_ids[root] = root;
	for (size_t i = PATHS_NR_ROOTS; i < nr_nodes; i++) {
		struct path_node node = nodes[i];

		node.parent = new_ids[node.parent];
		if (weights[i] > threshold) {
			new_ids[i] = child(paths, node.parent, node.name);
			nodes[new_ids[i]] = node;
		} else {
			new_ids[i] = node.parent;
			for (int w = 0; w < PATHS_NR_WEIGHTS; w++)
				nodes[node.parent].pruned[w] += node.own[w] + node.pruned[w];
		}
	}
	free(new_ids);
	free(weights);
}
