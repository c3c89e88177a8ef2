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
static void enter(struct kt_nest *nest, struct kt_track *track,
		  const struct kt_row *row __maybe_unused)
{
	struct paths *paths = container_of(nest, struct paths, nest);
	struct kt_call *calls = track->frames.at, *top = kt_track_top(track), *call = top;
	u32 node;

	while (call > calls && call[-1].cookie >> 32 != paths->generation)
		call--;
	node = call > calls ? (u32)call[-1].cookie : track_node(paths, track);
	for (; call <= top; call++) {
		node = child(paths, node, call->name);
		call->cookie = (u64)paths->generation << 32 | node;
	}
	if (top->unseen)
		return;
	paths->nodes.at[node].count++;
	paths->totals[PATHS_CALLS]++;
	paths->guessed += kt_link_is_guess(top->link) ||
			  (top > calls && top[-1].unseen && kt_link_is_guess(top[-1].link));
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

static void add_sample(struct paths *paths, const struct kt_row *row)
{
	const struct kt_event *event = row->event;
	struct kt_names *names = paths->nest.names;
	u32 node = child(paths, event_node(paths, event), kt_names_comm(names, event->comm));
	struct kt_frames frames;

	kt_sample_frames(names, row, KT_FRAMES_ALL, &frames);
	for (u32 i = frames.n; i--;) {
		if (kt_frames_cut_after(&frames, i))
			node = child(paths, node, kt_cell_text(KT_CUT_FRAME));
		node = child(paths, node, frame_name(paths, &frames.at[i]));
	}
	paths->nodes.at[node].count++;
	paths->totals[PATHS_SAMPLES]++;
}

void paths_add(struct paths *paths, const struct kt_row *row)
{
	kt_nest_feed(&paths->nest, row);
	if (row->event->type == KT_EVENT_SAMPLE)
		add_sample(paths, row);
}

void paths_init(struct paths *paths, struct kt_names *names)
{
	static const struct kt_nest_ops ops = { .enter = enter };

	*paths = (struct paths){ .nest = { &ops, .names = names }, .generation = 1 };
	for (u32 root = 0; root < PATHS_NR_ROOTS; root++)
		kt_vec_push(&paths->nodes)->parent = root;
}

void paths_free(struct paths *paths)
{
	kt_nest_finish(&paths->nest);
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
		weights[i] += nodes[i].count + nodes[i].pruned;
		weights[nodes[i].parent] += weights[i];
	}
	threshold = find_threshold(weights + PATHS_NR_ROOTS, nr_nodes - PATHS_NR_ROOTS, count);

	kt_map_free(&paths->ids);
	paths->nodes.n = PATHS_NR_ROOTS;
	paths->generation++;
	new_ids[PATHS_SAMPLES] = PATHS_SAMPLES;
	for (size_t i = PATHS_NR_ROOTS; i < nr_nodes; i++) {
		struct path_node node = nodes[i];

		node.parent = new_ids[node.parent];
		if (weights[i] > threshold) {
			new_ids[i] = child(paths, node.parent, node.name);
			nodes[new_ids[i]] = node;
		} else {
			new_ids[i] = node.parent;
			nodes[node.parent].pruned += node.count + node.pruned;
		}
	}
	free(new_ids);
	free(weights);
}
