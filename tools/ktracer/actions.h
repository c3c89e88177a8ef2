/* SPDX-License-Identifier: GPL-2.0-only */
/* The operations behind each option, grouped by file. options.c maps options to them. */
#ifndef KTRACER_ACTIONS_H
#define KTRACER_ACTIONS_H

#include "waiting.h"

/* list_options.c */
extern const struct action_ops install_ops, add_ops, add_module_ops, empty_ops;
extern const struct action_ops trace_all_ops, trace_light_ops, remove_ops;
extern const struct action_ops event_ops, probe_ops, returns_ops, graph_ops;
extern const struct action_ops stop_ops, stop_when_ops;

/* graph.c */
extern const struct action_ops depth_ops;

/* hottest.c */
extern const struct action_ops list_ops, remove_hottest_ops;

/* print_points.c */
/* Prints @points as a function list or as JSON: as @update would leave them, or with their hits. */
void print_points(struct line *line, const struct kt_point *points, size_t count,
		  const struct point_update *update);
/* The same, and then those of @waiting whose modules are not loaded. */
void print_list(struct line *line, const struct kt_point *points, size_t count,
		const struct kt_waiting_list *waiting, const struct point_update *update);
/* Adds the keys that name @point. */
void print_point_keys(struct line *line, struct kt_json *json, const struct kt_point *point);

/* control.c */
extern const struct action_ops install_only_ops, uninstall_ops, start_ops, halt_ops;
extern const struct action_ops allocate_ops, clear_ops, free_ops, mark_ops;
/* Starts tracing, unless a run is about to. */
int control_start(struct line *line);

/* tasks.c */
extern const struct action_ops select_ops, select_tree_ops, cgroup_ops, no_cgroup_ops;
/* Whether @action narrows the selection of tasks. */
bool tasks_selects_some(const struct action *action);
/* The line of -t, and the keys of its JSON. */
void tasks_print(struct kt_out *out, const struct kt_trace *trace);
void tasks_print_json(struct kt_json *json, const struct kt_trace *trace);

/* settings.c */
extern const struct action_ops linear_ops, no_linear_ops, cpus_ops, no_cpus_ops;
extern const struct action_ops global_ops, no_global_ops;
extern const struct action_ops locks_ops, no_locks_ops;
extern const struct action_ops sched_ops, no_sched_ops;
extern const struct action_ops contention_ops, no_contention_ops;
/* Notes that the line returns every setting to its default here. */
void settings_note_reset(struct line *line);
/* Notes that the rings will hold @action->value records from here, and checks that they fit. */
int settings_note_rings(struct line *line, struct action *action);
/* Applies the action's change to the settings planned so far, and has the module check them. */
int prepare_setting(struct line *line, struct action *action);
int apply_setting(struct line *line, struct action *action);

#define SETTING_OPS(parse_fn, setting, change_fn) { \
	.parse = (parse_fn), .prepare = prepare_setting, .apply = apply_setting, \
	.flags = ACTION_SETS_UP, .set = (setting), .change = (change_fn) }

/* pmu.c */
extern const struct action_ops pmu_ops, no_pmu_ops;

/* budget.c */
extern const struct action_ops budget_ops;

/* samples.c */
extern const struct action_ops profile_ops, no_profile_ops, sample_ops, no_sample_ops;

/* check.c */
extern const struct action_ops check_ops;

/* status.c */
extern const struct action_ops status_ops;
/* If the status shows that a trigger fired, reads the points and symbols needed to name it. */
int status_read_trigger(struct line *line);

/* run_options.c */
extern const struct action_ops timed_run_ops, shell_run_ops, command_run_ops, output_ops;
extern const struct action_ops all_tasks_ops, report_options_ops;
/* Checks that the parsed options agree, and inserts the run among the actions. */
int run_schedule(struct line *line);

#endif
