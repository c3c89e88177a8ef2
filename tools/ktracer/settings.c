// SPDX-License-Identifier: GPL-2.0-only
/* Settings that the module keeps, such as --linear, --cpus and --global, and their --no- forms. */
#include <ctype.h>
#include <unistd.h>

#include "actions.h"
#include "lib/base/barrier.h"

#include <ktracer_ring.h>

#define PRESENT_CPUS	"/sys/devices/system/cpu/present"

/* Copies the settings planned so far into @action. Later actions build on that copy. */
static int plan(struct line *line, struct action *action)
{
	struct kt_config *config = kt_zalloc(1, sizeof(*config));
	int err = 0;

	action->config = config;
	if (line->planned_config)
		*config = *line->planned_config;
	else if (!kernel_absent(line))
		err = kernel_open(line) ?: kt_device_get_config(&line->dev, config);
	line->planned_config = config;
	return err;
}

int prepare_setting(struct line *line, struct action *action)
{
	int err = plan(line, action) ?: action->ops->change(line, action, action->config);

	if (err || kernel_absent(line))
		return err;
	return kernel_open(line) ?:
	       kt_device_set_config(&line->dev, action->config, action->ops->set | KT_SET_DRY_RUN);
}

int apply_setting(struct line *line, struct action *action)
{
	return kt_device_set_config(&line->dev, action->config, action->ops->set);
}

void settings_note_reset(struct line *line)
{
	static struct kt_config defaults;

	line->planned_config = &defaults;
}

/* ---- --linear ---- */

static int change_linear(struct line *line __maybe_unused, const struct action *action,
			 struct kt_config *config)
{
	config->linear = action->ops == &linear_ops;
	return 0;
}

const struct action_ops linear_ops = SETTING_OPS(NULL, KT_SET_LINEAR, change_linear);
const struct action_ops no_linear_ops = SETTING_OPS(NULL, KT_SET_LINEAR, change_linear);

/* ---- --locks ---- */

static int change_locks(struct line *line, const struct action *action, struct kt_config *config)
{
	const char *obstacle;
	int err;

	config->locks = action->ops == &locks_ops;
	if (!config->locks || kernel_absent(line))
		return 0;
	err = kernel_open(line);
	if (err)
		return err;
	obstacle = kt_locks_obstacle(&line->dev.info);
	return obstacle ? kt_fail(EOPNOTSUPP, "--locks is unavailable: %s", obstacle) : 0;
}

const struct action_ops locks_ops = SETTING_OPS(NULL, KT_SET_LOCKS, change_locks);
const struct action_ops no_locks_ops = SETTING_OPS(NULL, KT_SET_LOCKS, change_locks);

/* ---- --sched and --contention ---- */

static int need_feature(struct line *line, const struct action *action, u64 feature)
{
	int err;

	if (kernel_absent(line))
		return 0;
	err = kernel_open(line);
	if (err || line->dev.info.features & feature)
		return err;
	return kt_fail(EOPNOTSUPP, "%s is unavailable: the loaded module is too old for it",
		       action->name);
}

static int change_sched(struct line *line, const struct action *action, struct kt_config *config)
{
	config->sched = action->ops == &sched_ops;
	return need_feature(line, action, KT_FEAT_SCHED);
}

const struct action_ops sched_ops = SETTING_OPS(NULL, KT_SET_SCHED, change_sched);
const struct action_ops no_sched_ops = SETTING_OPS(NULL, KT_SET_SCHED, change_sched);

static int change_contention(struct line *line, const struct action *action,
			     struct kt_config *config)
{
	config->contention = action->ops == &contention_ops;
	return need_feature(line, action, KT_FEAT_CONTENTION);
}

const struct action_ops contention_ops = SETTING_OPS(NULL, KT_SET_CONTENTION, change_contention);
const struct action_ops no_contention_ops = SETTING_OPS(NULL, KT_SET_CONTENTION, change_contention);

/* ---- --cpus ---- */

static bool take_cpu(const char **text, unsigned long *cpu)
{
	char *end;

	if (!isdigit((unsigned char)**text))
		return false;
	*cpu = strtoul(*text, &end, 10);
	*text = end;
	return *cpu < KT_MAX_CPUS;
}

static int read_cpu_list(const char *list, struct kt_config *config)
{
	unsigned long first, last;

	for (const char *at = list; take_cpu(&at, &first); at++) {
		last = first;
		if (*at == '-') {
			at++;
			if (!take_cpu(&at, &last) || last < first)
				break;
		}
		for (; first <= last; first++)
			config->cpus[first / 64] |= 1ULL << first % 64;
		if (!*at)
			return 0;
		if (*at != ',')
			break;
	}
	return kt_fail(EINVAL, "--cpus %s: give CPU numbers below %d and ranges, as in 0,2-5",
		       list, KT_MAX_CPUS);
}

static int parse_cpus(struct line *line __maybe_unused, struct action *action)
{
	struct kt_config scratch = {};

	return read_cpu_list(action->arg, &scratch);
}

/* Counts the CPUs that @config gives rings to, and refuses one that is not plugged in. */
static int count_cpus(const struct kt_config *config, u64 *count)
{
	struct kt_config present = {};
	u64 all = 0, chosen = 0;
	size_t bytes;
	char *list;
	int err = kt_read_file(PRESENT_CPUS, 8UL * KT_MAX_CPUS, &list, &bytes);

	if (err)
		return err;
	list[strcspn(list, "\n")] = '\0';
	err = read_cpu_list(list, &present);
	for (size_t i = 0; !err && i < ARRAY_SIZE(present.cpus); i++) {
		u64 absent = config->cpus[i] & ~present.cpus[i];

		if (absent)
			err = kt_fail(ENXIO, "cannot select CPU %zu: this machine has only %s",
				      i * 64 + __builtin_ctzll(absent), list);
		all += __builtin_popcountll(present.cpus[i]);
		chosen += __builtin_popcountll(config->cpus[i]);
	}
	free(list);
	*count = chosen ?: all;
	return err;
}

/* The module checks this too, but by then the line's earlier actions have been applied. */
static int check_rings(struct line *line, const struct kt_config *config)
{
	u64 blocks = kt_ring_blocks_for(config->ring_records);
	u64 ring_bytes = getpagesize() + blocks * KT_BLOCK_SIZE, cpus;
	int err = count_cpus(config, &cpus);

	if (err || !config->ring_records || kernel_absent(line))
		return err;
	err = kernel_open(line);
	if (err || cpus * ring_bytes <= line->dev.info.max_ring_bytes)
		return err;
	return kt_fail(EFBIG, "%u records on %llu CPUs take %llu MiB, %s (%llu MiB); %s",
		       config->ring_records, cpus, cpus * ring_bytes >> 20,
		       "and the limit for all rings is half of memory",
		       line->dev.info.max_ring_bytes >> 20,
		       "ask for fewer records with -A, or fewer CPUs with --cpus");
}

int settings_note_rings(struct line *line, struct action *action)
{
	int err = plan(line, action);

	line->planned_config->ring_records = action->value;
	return err ?: check_rings(line, line->planned_config);
}

static int change_cpus(struct line *line, const struct action *action, struct kt_config *config)
{
	memset(config->cpus, 0, sizeof(config->cpus));
	return (action->arg ? read_cpu_list(action->arg, config) : 0) ?: check_rings(line, config);
}

const struct action_ops cpus_ops = SETTING_OPS(parse_cpus, KT_SET_CPUS, change_cpus);
const struct action_ops no_cpus_ops = SETTING_OPS(NULL, KT_SET_CPUS, change_cpus);

/* ---- --global ---- */

static int parse_global(struct line *line __maybe_unused, struct action *action)
{
	if (!action->arg[0] || action->arg[0] == '-' || action->arg[0] == ':')
		return kt_fail(EINVAL, "--global needs the name of a kernel variable");
	return kt_global_check(action->arg);
}

/* A variable whose module has gone would make the kernel refuse the whole set. */
static void forget_gone_globals(struct kt_config *config)
{
	u32 kept = 0;

	for (u32 i = 0; i < config->nr_globals; i++)
		if (!(config->globals[i].flags & KT_GLOBAL_GONE))
			config->globals[kept++] = config->globals[i];
	memset(config->globals + kept, 0, (KT_MAX_GLOBALS - kept) * sizeof(*config->globals));
	config->nr_globals = kept;
}

static int change_globals(struct line *line, const struct action *action, struct kt_config *config)
{
	struct kt_global global = {};
	u32 slot = 0;
	int err;

	if (!action->arg)
		config->nr_globals = 0;
	forget_gone_globals(config);
	if (!action->arg)
		return 0;

	err = kernel_read_symbols(line) ?:
	      kt_global_resolve(&line->trace.symtab, action->arg, &global);
	if (err)
		return err;
	/* Naming a variable again only changes its size. */
	while (slot < config->nr_globals && config->globals[slot].address != global.address)
		slot++;
	if (slot == KT_MAX_GLOBALS)
		return kt_fail(ERANGE, "--global %s: the limit is %d variables; %s", action->arg,
			       KT_MAX_GLOBALS, "--no-global drops the earlier ones");
	config->globals[slot] = global;
	config->nr_globals = KT_MAX(config->nr_globals, slot + 1);
	return 0;
}

const struct action_ops global_ops = SETTING_OPS(parse_global, KT_SET_GLOBALS, change_globals);
const struct action_ops no_global_ops = SETTING_OPS(NULL, KT_SET_GLOBALS, change_globals);
