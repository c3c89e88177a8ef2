// SPDX-License-Identifier: GPL-2.0-only
/* Waiting entries in -t, --list and --dry-run. */
#include <fnmatch.h>
#include <glob.h>

#include "graph.h"
#include "lib/live/installed.h"
#include "waiting.h"

#define COMMENT_COLUMN	40
#define MAX_SHOWN	8

static bool any_is_loaded(const char *pattern)
{
	char *path = kt_format("/sys/module/%s/initstate", pattern);
	glob_t found;
	bool any = !glob(path, GLOB_NOSORT, NULL, &found);

	globfree(&found);
	free(path);
	return any;
}

static bool all_are_loaded(const char *pattern)
{
	struct kt_dict installed = {};
	bool all = any_is_loaded(pattern);

	if (all && kt_is_glob(pattern) && !kt_installed_names(&installed))
		kt_vec_each(name, &installed.keys)
			all = all && (fnmatch(pattern, name->data, 0) || any_is_loaded(name->data));
	kt_dict_free(&installed);
	return all;
}

/* In a list an exclusion undoes the entries after it too, which here it does not. */
static bool is_overruled(const struct kt_waiting_list *list, const struct kt_waiting *exclusion)
{
	for (const struct kt_waiting *later = exclusion + 1; later < list->at + list->n; later++)
		if (!kt_waiting_excludes(later) && !fnmatch(later->module, exclusion->module, 0) &&
		    kt_pattern_matches(later->function, exclusion->function))
			return true;
	return false;
}

struct kt_waiting_list waiting_unloaded(const struct kt_waiting_list *list)
{
	struct kt_waiting_list unloaded = {};
	char module[KT_NAME_LEN] = "";
	bool loaded = false;

	kt_vec_each(waiting, list) {
		if (strcmp(module, waiting->module))
			loaded = all_are_loaded(strcpy(module, waiting->module));
		if (!loaded && !(kt_waiting_excludes(waiting) && is_overruled(list, waiting)))
			*kt_vec_push(&unloaded) = *waiting;
	}
	return unloaded;
}

void waiting_print_text(struct kt_out *out, const struct kt_waiting_list *list,
			const char *root_ending)
{
	char spelling[KT_SPELLING_MAX];

	kt_vec_each(waiting, list) {
		const char *ending = waiting->point_flags & KT_POINTF_GRAPH ? root_ending : "";
		size_t width = strlen(ending);

		kt_waiting_spelling(waiting, spelling);
		width += kt_out_text(out, spelling, strlen(spelling));
		kt_out_str(out, ending);
		kt_out_repeat(out, ' ', width < COMMENT_COLUMN ? COMMENT_COLUMN - width : 1);
		kt_out_str(out, "# waiting\n");
	}
}

void waiting_print_json(struct kt_json *json, const struct kt_waiting_list *list)
{
	char spelling[KT_SPELLING_MAX];

	kt_vec_each(waiting, list) {
		struct kt_point point = { .flags = waiting->point_flags };

		if (kt_waiting_excludes(waiting))
			continue;
		kt_json_open(json, NULL, '{');
		kt_json_text(json, "function", kt_waiting_name(waiting));
		kt_json_text(json, "module", waiting->module);
		kt_json_put(json, "address", kt_cell_unknown());
		kt_json_put(json, "hits", kt_cell_unknown());
		kt_json_text(json, "returns", !(point.flags & KT_POINTF_RETURNS) ? NULL :
			     point.flags & KT_POINTF_WRAP ? "wrap" : "kretprobe");
		kt_json_bool(json, "root", point.flags & KT_POINTF_GRAPH);
		kt_json_put(json, "depth", graph_depth_cell(&point));
		kt_json_text(json, "waiting", kt_waiting_spelling(waiting, spelling));
		kt_json_close(json, '}');
	}
}

void waiting_describe(struct kt_out *text, const struct kt_waiting_list *list)
{
	char spelling[KT_SPELLING_MAX];

	for (size_t i = 0; i < KT_MIN(list->n, MAX_SHOWN); i++)
		kt_out_printf(text, "%s%s%s", i ? ", " : "", kt_waiting_spelling(&list->at[i], spelling),
			      all_are_loaded(list->at[i].module) ? " (next load)" : "");
	if (list->n > MAX_SHOWN)
		kt_out_printf(text, " and %zu more", list->n - MAX_SHOWN);
}

void waiting_print_status(struct kt_json *json, const struct kt_waiting_list *list,
			  const struct kt_reload_losses *losses)
{
	char spelling[KT_SPELLING_MAX];

	kt_json_open(json, "waiting", '[');
	kt_vec_each(waiting, list)
		kt_json_text(json, NULL, kt_waiting_spelling(waiting, spelling));
	kt_json_close(json, ']');
	kt_json_open(json, "reload_losses", '{');
	kt_json_uint(json, "points", losses->points);
	kt_json_uint(json, "returns", losses->returns);
	kt_json_uint(json, "wraps", losses->wraps);
	kt_json_uint(json, "probes", losses->probes);
	kt_json_close(json, '}');
}
