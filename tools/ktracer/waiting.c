// SPDX-License-Identifier: GPL-2.0-only
/* Reading and changing the module's waiting entries. */
#include "waiting.h"

#include <stdint.h>

#include "point_update.h"

static bool is_supported(const struct line *line)
{
	return !kernel_absent(line) && line->dev.info.features & KT_FEAT_WAITING;
}

int waiting_read(struct line *line, struct kt_waiting_list *list)
{
	struct kt_points req = { .size = sizeof(req), .point_size = sizeof(*list->at) };
	int err = kernel_absent(line) ? 0 : kernel_open(line);

	list->n = 0;
	if (err || !is_supported(line))
		return err;
	do {
		kt_vec_reserve(list, KT_MAX(req.count, 1));
		req.count = list->cap;
		req.points_ptr = (uintptr_t)list->at;
		err = kt_device_call(&line->dev, KT_IOC_GET_WAITING, &req);
	} while (!err && req.count > list->cap);
	list->n = err ? 0 : req.count;
	return kt_device_explain(&line->dev, err, "read the waiting entries");
}

static int edit(struct line *line, enum kt_edit_op op, const struct kt_waiting_list *list)
{
	static const char action[] = "change the waiting entries";
	struct kt_points req = {
		.size = sizeof(req), .op = op, .count = KT_MIN(list->n, UINT32_MAX),
		.point_size = sizeof(*list->at), .points_ptr = (uintptr_t)list->at,
	};
	int err;

	if (!list->n && (op != KT_EDIT_REPLACE || !is_supported(line)))
		return 0;
	err = kt_device_call(&line->dev, KT_IOC_EDIT_WAITING, &req);
	if (err == -ERANGE)
		return kt_fail(ERANGE, "cannot %s: the limit is 250,000", action);
	return kt_device_explain(&line->dev, err, action);
}

/* Keeps the entries that @removal takes or, if not @taken, those that it leaves. */
static void filter(struct kt_waiting_list *list, const struct kt_list *removal, bool taken)
{
	size_t count = 0;

	kt_vec_each(waiting, list)
		if (kt_list_removes(removal, waiting) == taken)
			list->at[count++] = *waiting;
	list->n = count;
}

void waiting_apply(struct kt_waiting_list *list, const struct point_update *update)
{
	if (update->op == KT_EDIT_REPLACE)
		list->n = 0;
	else if (update->op == KT_EDIT_REMOVE)
		filter(list, &update->list, false);
	kt_vec_each(waiting, &update->waiting)
		*kt_vec_push(list) = *waiting;
}

int waiting_send(struct line *line, const struct point_update *update)
{
	struct kt_waiting_list taken = {};
	int err;

	if (update->op != KT_EDIT_REMOVE)
		return edit(line, update->op, &update->waiting);
	err = waiting_read(line, &taken);
	filter(&taken, &update->list, true);
	err = err ?: edit(line, KT_EDIT_REMOVE, &taken) ?: edit(line, KT_EDIT_ADD, &update->waiting);
	free(taken.at);
	return err;
}

int waiting_restore(struct line *line, struct kt_waiting_list *list)
{
	size_t count = 0;

	kt_vec_each(waiting, list) {
		/* Only the module knew which build these were for. */
		if (waiting->flags & KT_WAITF_FROM_POINT && waiting->offset)
			continue;
		waiting->flags &= KT_WAITF_EXCLUDE;
		waiting->point_flags &= ~KT_POINTF_WRAP;
		list->at[count++] = *waiting;
	}
	list->n = count;
	return edit(line, KT_EDIT_REPLACE, list);
}
