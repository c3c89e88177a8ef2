// SPDX-License-Identifier: GPL-2.0-only
#include <linux/list.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "arch/arch.h"
#include "core/history.h"

/* The symbols of a few hundred modules take a tenth of this. */
#define MAX_BYTES	SZ_64M

struct stored {
	struct list_head link;
	size_t bytes;
	bool retired;
	struct kt_history entry __aligned(8);	/* and the rest of it */
};

static LIST_HEAD(nodes);	/* by id */
static size_t total_bytes;
static u32 last_id, holders;
static u64 version, lost;

static void node_free(struct stored *node)
{
	list_del(&node->link);
	total_bytes -= node->bytes;
	kvfree(node);
}

static bool make_room(size_t bytes)
{
	struct stored *node, *next;

	list_for_each_entry_safe(node, next, &nodes, link) {
		if (total_bytes + bytes <= MAX_BYTES)
			break;
		if (node->retired) {
			node_free(node);
			lost++;
		}
	}
	return total_bytes + bytes <= MAX_BYTES;
}

void *kt_history_add(enum kt_history_type type, size_t fixed_size, size_t bytes)
{
	struct stored *node = NULL;

	if (make_room(bytes))
		node = kvzalloc(offsetof(struct stored, entry) + bytes, GFP_KERNEL);
	if (!node) {
		lost++;
		return NULL;
	}
	node->bytes = bytes;
	node->entry = (struct kt_history){
		.size = bytes,
		.type = type,
		.id = ++last_id,
		.fixed_size = fixed_size,
	};
	list_add_tail(&node->link, &nodes);
	total_bytes += bytes;
	kt_history_touch();
	return &node->entry;
}

struct kt_layout *kt_history_add_layout(void)
{
	struct kt_layout *layout = kt_history_add(KT_HIST_LAYOUT, sizeof(*layout), sizeof(*layout));

	if (layout)
		layout->time = kt_cycles();
	return layout;
}

void kt_history_touch(void)
{
	WRITE_ONCE(version, version + 1);
}

u64 kt_history_version(void)
{
	return READ_ONCE(version);
}

void kt_history_retire(struct kt_history *entry)
{
	container_of(entry, struct stored, entry)->retired = true;
}

void kt_history_hold(bool hold)
{
	holders += hold ? 1 : -1;
}

void kt_history_prune(void)
{
	struct stored *node, *next;

	if (holders)
		return;
	list_for_each_entry_safe(node, next, &nodes, link)
		if (node->retired)
			node_free(node);
	lost = 0;
}

void kt_history_exit(void)
{
	while (!list_empty(&nodes))
		node_free(list_first_entry(&nodes, struct stored, link));
}

void kt_history_locate(struct kt_crash_state *state)
{
	state->history = (unsigned long)&nodes;
	state->history_offset = offsetof(struct stored, entry) - offsetof(struct stored, link);
}

void kt_history_status(struct kt_status *status)
{
	status->history_version = version;
	status->history_lost = lost;
}

int kt_history_get(const struct kt_history_req *req)
{
	struct stored *node;

	if (req->flags)
		return -EINVAL;
	list_for_each_entry(node, &nodes, link) {
		const void *entry = (void *)node + offsetof(struct stored, entry);

		if (node->entry.id < req->id)
			continue;
		if (copy_to_user(u64_to_user_ptr(req->entry_ptr), entry,
				 min(req->bytes, node->entry.size)))
			return -EFAULT;
		return 0;
	}
	return -ENOENT;
}
