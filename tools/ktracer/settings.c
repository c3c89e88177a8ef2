// SPDX-License-Identifier: GPL-2.0-only
/* Settings that the module keeps: --linear, --cpus, --global and their --no- forms. */
#include <ctype.h>

#include "actions.h"

/* Lets @change alter the settings as the line has them so far, and tries them on the kernel. */
static int prepare_setting(struct line *line, struct action *action, u32 set,
			   int (*change)(struct line *, const struct action *, struct kt_config *))
{
	struct kt_config *config = kt_zalloc(1, sizeof(*config));
	int err = 0;

	action->data = config;
	action->value = set;
	if (line->planned_config)
		*config = *line->planned_config;
	else if (!kernel_absent(line))
		err = kernel_open(line) ?: kt_device_get_config(&line->dev, config);
	line->planned_config = config;

	err = err ?: change(line, action, config);
	if (err || kernel_absent(line))
		return err;
	return kernel_open(line) ?: kt_device_set_config(&line->dev, config, set | KT_SET_DRY_RUN);
}

static int apply_setting(struct line *line, struct action *action)
{
	return kt_device_set_config(&line->dev, action->data, action->value);
}

void settings_note_reset(struct line *line)
{
	static struct kt_config defaults;

	line->planned_config = &defaults;
}

#define SETTING_OPS(parse_fn, prepare_fn) { \
	.parse = (parse_fn), .prepare = (prepare_fn), .apply = apply_setting, \
	.flags = ACTION_SETS_UP }

/* ---- --linear ---- */

static int change_linear(struct line *line __maybe_unused, const struct action *action,
			 struct kt_config *config)
{
	config->linear = action->ops == &linear_ops;
	return 0;
}

static int prepare_linear(struct line *line, struct action *action)
{
	return prepare_setting(line, action, KT_SET_LINEAR, change_linear);
}

const struct action_ops linear_ops = SETTING_OPS(NULL, prepare_linear);
const struct action_ops no_linear_ops = SETTING_OPS(NULL, prepare_linear);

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

static int change_cpus(struct line *line __maybe_unused, const struct action *action,
		       struct kt_config *config)
{
	memset(config->cpus, 0, sizeof(config->cpus));
	return action->arg ? read_cpu_list(action->arg, config) : 0;
}

static int prepare_cpus(struct line *line, struct action *action)
{
	return prepare_setting(line, action, KT_SET_CPUS, change_cpus);
}

const struct action_ops cpus_ops = SETTING_OPS(parse_cpus, prepare_cpus);
const struct action_ops no_cpus_ops = SETTING_OPS(NULL, prepare_cpus);

/* ---- --global ---- */

static int parse_global(struct line *line __maybe_unused, struct action *action)
{
	const char *colon = strrchr(action->arg, ':');
	u64 bytes;

	if (!action->arg[0] || action->arg[0] == '-' || action->arg[0] == ':')
		return kt_fail(EINVAL, "--global needs the name of a kernel variable");
	if (colon && kt_parse_u64(colon + 1, &bytes) &&
	    bytes != 1 && bytes != 2 && bytes != 4 && bytes != 8)
		return kt_fail(EINVAL, "--global %s: the size must be 1, 2, 4 or 8 bytes",
			       action->arg);
	return 0;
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

static int prepare_globals(struct line *line, struct action *action)
{
	return prepare_setting(line, action, KT_SET_GLOBALS, change_globals);
}

const struct action_ops global_ops = SETTING_OPS(parse_global, prepare_globals);
const struct action_ops no_global_ops = SETTING_OPS(NULL, prepare_globals);
