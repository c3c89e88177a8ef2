// SPDX-License-Identifier: GPL-2.0-only
/* Whose calls are recorded: -p, -P, --cgroup and --no-cgroup. */
#include <limits.h>
#include <linux/magic.h>
#include <mntent.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "actions.h"
#include "lib/out/number.h"

/* ---- Processes ---- */

static int parse_select(struct line *line, struct action *action)
{
	bool may_be_all = action->ops == &select_ops;

	line->changes_selection = true;
	if (may_be_all && !strcmp(action->arg, "all"))
		return 0;
	if (!kt_parse_u64(action->arg, &action->value) || !action->value || action->value > INT_MAX)
		return kt_fail(EINVAL, "%s %s: give a process id%s", action->name, action->arg,
			       may_be_all ? ", or 'all'" : "");
	return 0;
}

static int prepare_select(struct line *line __maybe_unused, struct action *action)
{
	if (action->value && kill((pid_t)action->value, 0) && errno == ESRCH)
		return kt_fail(ESRCH, "%s %s: no such process", action->name, action->arg);
	return 0;
}

static int apply_select(struct line *line, struct action *action)
{
	return kernel_control(line, action->ops->command, action->value);
}

#define SELECT_OPS(select_command) { \
	.parse = parse_select, .prepare = prepare_select, .apply = apply_select, \
	.command = (select_command), .flags = ACTION_SETS_UP }

const struct action_ops select_ops = SELECT_OPS(KT_CMD_SELECT);
const struct action_ops select_tree_ops = SELECT_OPS(KT_CMD_SELECT_TREE);

/* ---- Cgroups ---- */

static int parse_cgroup(struct line *line, struct action *action)
{
	line->changes_selection = true;
	if (!action->arg[0] || action->arg[0] == '-')
		return kt_fail(EINVAL, "--cgroup needs a cgroup's folder, such as %s",
			       "/sys/fs/cgroup/system.slice");
	return 0;
}

/* Where cgroup v2 is mounted, from malloc(), or NULL. */
static char *find_mount(void)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	const struct mntent *mount;
	char *found = NULL;

	while (mounts && !found && (mount = getmntent(mounts)))
		if (!strcmp(mount->mnt_type, "cgroup2"))
			found = kt_strdup(mount->mnt_dir);
	if (mounts)
		endmntent(mounts);
	return found;
}

static bool is_on(const char *path, long magic)
{
	struct statfs fs;

	return !statfs(path, &fs) && fs.f_type == magic;
}

/* A cgroup's id is the inode number of its folder. */
static bool read_id(const char *path, u64 *id)
{
	struct stat st;

	if (!is_on(path, CGROUP2_SUPER_MAGIC) || stat(path, &st) || !S_ISDIR(st.st_mode))
		return false;
	*id = st.st_ino;
	return true;
}

/* @path is a folder, or a cgroup's name as /proc/PID/cgroup gives it. */
static int find_cgroup(const char *path, u64 *id)
{
	char *mount, *below;
	int err = 0;

	if (read_id(path, id))
		return 0;
	if (is_on(path, CGROUP_SUPER_MAGIC))
		return kt_fail(EINVAL, "--cgroup %s: that is cgroup v1; give a folder of cgroup v2", path);
	mount = find_mount();
	if (!mount)
		return kt_fail(ENOENT, "--cgroup %s: cgroup v2 is not mounted; %s", path,
			       "use mount -t cgroup2 none /sys/fs/cgroup");
	below = kt_format("%s/%s", mount, path);
	if (!read_id(below, id))
		err = kt_fail(ENOENT, "--cgroup %s: no such cgroup; give a folder of %s, %s", path, mount,
			      "or the path in /proc/PID/cgroup");
	free(below);
	free(mount);
	return err;
}

static int change_cgroup(struct line *line, const struct action *action, struct kt_config *config)
{
	int err;

	config->cgroup_id = 0;
	if (!action->arg)
		return 0;
	err = kernel_absent(line) ? 0 : kernel_open(line);
	if (!err && !kernel_absent(line) && !(line->dev.info.features & KT_FEAT_CGROUP))
		return kt_fail(EOPNOTSUPP, "--cgroup is unavailable: the kernel lacks CONFIG_CGROUPS");
	return err ?: find_cgroup(action->arg, &config->cgroup_id);
}

const struct action_ops cgroup_ops = SETTING_OPS(parse_cgroup, KT_SET_CGROUP, change_cgroup);
const struct action_ops no_cgroup_ops = SETTING_OPS(NULL, KT_SET_CGROUP, change_cgroup);

bool tasks_selects_some(const struct action *action)
{
	return action->ops == &cgroup_ops || action->ops == &select_tree_ops ||
	       (action->ops == &select_ops && action->value);
}

/* ---- For -t ---- */

/* Prints those of the selected processes that are in @mask. Returns whether there were any. */
static bool print_pids(struct kt_out *out, const struct kt_status *status, u32 mask,
		       const char *before)
{
	bool any = false;

	for (u32 i = 0; i < KT_MIN(status->nr_pids, KT_STATUS_PIDS); i++) {
		if (!(mask >> i & 1))
			continue;
		kt_out_printf(out, "%s%u", any ? "," : before, status->pids[i]);
		any = true;
	}
	return any;
}

static void print_processes(struct kt_out *out, const struct kt_status *status)
{
	bool trees = print_pids(out, status, status->tree_pids, "");
	bool others;

	kt_out_str(out, trees ? " and descendants" : "");
	others = print_pids(out, status, ~status->tree_pids, trees ? "; " : "");
	if (status->nr_pids > KT_STATUS_PIDS)
		kt_out_printf(out, " and %u more", status->nr_pids - KT_STATUS_PIDS);
	kt_out_printf(out, "%s%s", others ? " and future children" : "",
		      status->flags & KT_STATUS_TASKS_GONE ? ", all exited" : "");
}

void tasks_print(struct kt_out *out, const struct kt_trace *trace)
{
	const struct kt_status *status = &trace->status;
	bool run = status->flags & KT_STATUS_RUN, cgroup = trace->config.cgroup_id;

	kt_out_str(out, "Tasks:    ");
	if (run && status->run_choice == KT_RUN_CHOSE_COMMAND) {
		kt_out_str(out, "the run's command and its descendants\n");
		return;
	}
	if (!(status->flags & KT_STATUS_SOME_TASKS) || (!status->nr_pids && !cgroup)) {
		kt_out_str(out, status->flags & KT_STATUS_SOME_TASKS ?
			   "all (the last run recorded only some)\n" : "all\n");
		return;
	}
	print_processes(out, status);
	if (cgroup)
		kt_out_textf(out, "%scgroup %s and below, with %u process%s now",
			     status->nr_pids ? "; " : "", trace->config.cgroup_path,
			     status->cgroup_processes, status->cgroup_processes == 1 ? "" : "es");
	kt_out_printf(out, " (%s undoes this)\n", status->nr_pids ? "-p all" : "--no-cgroup");
}

void tasks_print_json(struct kt_json *json, const struct kt_trace *trace)
{
	const struct kt_status *status = &trace->status;
	bool cgroup = trace->config.cgroup_id;

	kt_json_open(json, "tree_pids", '[');
	for (u32 i = 0; i < KT_MIN(status->nr_pids, KT_STATUS_PIDS); i++)
		if (status->tree_pids >> i & 1)
			kt_json_uint(json, NULL, status->pids[i]);
	kt_json_close(json, ']');
	kt_json_text(json, "cgroup", cgroup ? trace->config.cgroup_path : NULL);
	kt_json_put(json, "cgroup_processes",
		    cgroup ? kt_cell_uint(status->cgroup_processes) : kt_cell_unknown());
}
