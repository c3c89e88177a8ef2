// SPDX-License-Identifier: GPL-2.0-only
#include "probes.h"

#include <stdint.h>

#include "lib/probe/probe.h"

const struct kt_probe *probes_find(const struct line *line, const struct kt_point *point)
{
	return (const void *)(uintptr_t)point->probe_ptr ?:
	       kt_probes_find(&line->trace.probes, point->probe);
}

static int refuse_count(size_t count)
{
	return kt_fail(ERANGE, "the list would have %zu probes; the limit is 1,024", count);
}

static int explain(const struct kt_entry *entry, const struct kt_symbol *function, int err)
{
	char *place = entry->source ? kt_format("%s:%u: ", entry->source, entry->line) : NULL;
	bool is_glob = entry->kind == KT_ENTRY_GLOB;

	err = kt_fail(-err, "%sprobe '%.200s'%s%s: %s", place ?: "", entry->probe,
		      is_glob ? " on " : "", is_glob ? function->name : "", kt_error());
	free(place);
	return err;
}

/* The probe lasts as long as the command. */
static int compile(struct kt_probe_target *target, const struct kt_entry *entry,
		   struct kt_point *point)
{
	struct kt_probe *probe;
	int err;

	target->is_tracepoint = point->flags & KT_POINTF_EVENT;
	err = kt_probe_compile(target, entry->probe, &probe);
	if (err)
		return explain(entry, target->function, err);
	point->probe_ptr = (uintptr_t)probe;
	point->flags |= kt_probe_needs_return(probe) ? KT_POINTF_RETURNS : 0;
	return 0;
}

int probes_compile(struct line *line, struct kt_resolved *resolved)
{
	struct kt_probe_target target = { .symtab = &line->trace.symtab };
	struct kt_types *types = &line->trace.types;
	const struct kt_image *image = NULL;
	struct btf *btf = NULL;
	size_t count = 0;
	int err = 0;

	kt_vec_each(entry, &resolved->from)
		count += !!(*entry)->probe;
	if (count > KT_MAX_PROBES)
		return refuse_count(count);
	for (size_t i = 0; !err && count && i < resolved->points.n; i++) {
		struct kt_point *point = &resolved->points.at[i];

		if (!resolved->from.at[i]->probe || point->state != KT_POINT_LISTED)
			continue;
		target.function = kt_symtab_point(target.symtab, point);
		if (target.function->image != image) {
			kt_types_close_btf(types, btf);
			image = target.function->image;
			btf = kt_types_open_btf(types, image);
			target.btf = btf ?: types->core_btf;
		}
		err = compile(&target, resolved->from.at[i], point);
	}
	kt_types_close_btf(types, btf);
	return err;
}

int probes_check(struct line *line, struct planned_list *before, const struct point_update *update)
{
	char name[KT_SPELLING_MAX];
	size_t count = 0;

	kt_vec_each(point, &update->points)
		count += !!point->probe_ptr;
	if (!count && !update->revised.n)
		return 0;
	planned_list_apply(before, update);
	count = 0;
	for_each_listed(point, before) {
		const struct kt_probe *probe = probes_find(line, point);

		count += !!probe;
		if (probe && kt_probe_needs_return(probe) && !(point->flags & KT_POINTF_RETURNS))
			return kt_fail(EINVAL, "the probe on %s needs its return, which cannot be traced",
				       kt_point_spelling(&line->trace.symtab, point, name));
	}
	return count > KT_MAX_PROBES ? refuse_count(count) : 0;
}

static void add_names(struct kt_dict *names, const struct kt_probe *probe)
{
	for (u32 n = 0; probe && n < probe->nr_values; n++)
		kt_dict_add(names, probe->values[n].name, strlen(probe->values[n].name));
}

int probes_list_names(struct line *line, struct kt_out *out)
{
	int err = kernel_absent(line) ? 0 : kernel_read_symbols(line);
	struct kt_dict names = {};

	if (err)
		return err;
	kt_vec_each(probe, &line->trace.probes.all)
		add_names(&names, *probe);
	kt_vec_each(action, &line->actions)
		for (size_t i = 0; action->update && i < action->update->points.n; i++)
			add_names(&names, probes_find(line, &action->update->points.at[i]));
	kt_vec_each(name, &names.keys)
		kt_out_printf(out, "%s,", name->data);
	kt_dict_free(&names);
	return 0;
}
