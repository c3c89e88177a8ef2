// SPDX-License-Identifier: GPL-2.0-only
/* Turns the name of a perf event into its codes. */
#include <ctype.h>
#include <linux/perf_event.h>
#include <stdio.h>

#include "lib/base/near.h"
#include "lib/pmu/cache.h"
#include "lib/pmu/names.h"

#define MAX_TEXT	255
#define HEX_DIGITS	"0123456789abcdefABCDEF"
#define BOTH_MODES	(KT_EVENT_NO_USER | KT_EVENT_NO_KERNEL)

size_t kt_perf_name_length(const char *list)
{
	size_t length = strcspn(list, ",/");
	const char *close;

	/* A slash and a digit begin a sampling period, not a PMU's terms. */
	if (list[length] == '/' && !isdigit((u8)list[length + 1])) {
		close = strchr(list + length + 1, '/');
		length = close ? (size_t)(close - list) : length;
	}
	return length + strcspn(list + length, ",");
}

/* Cuts ":u", ":k:u" or the "uk" of "pmu/event/uk" off @name, and returns the modes named. */
static u32 take_modes(char *name)
{
	u32 wanted = 0;

	for (;;) {
		char *end = name + strlen(name), *at = end;

		while (at > name && (at[-1] == 'u' || at[-1] == 'k'))
			at--;
		if (at == end || at == name || (at[-1] != ':' && at[-1] != '/'))
			return wanted;
		wanted |= (strchr(at, 'u') ? KT_EVENT_NO_USER : 0) |
			  (strchr(at, 'k') ? KT_EVENT_NO_KERNEL : 0);
		at[at[-1] == ':' ? -1 : 0] = '\0';
	}
}

/* With several kinds of core, a code that names no PMU would count on only one kind. */
static void set_on_all_cores(struct kt_perf_event *event, struct kt_event_code code)
{
	const struct kt_pmu *cores[KT_MAX_CORE_KINDS];
	u32 count = code.type == PERF_TYPE_SOFTWARE ? 0 : kt_pmu_cores(cores);

	event->codes[0] = code;
	event->nr_codes = KT_MAX(count, 1);
	for (u32 i = 0; count > 1 && i < count; i++) {
		event->codes[i] = code;
		if (code.type == PERF_TYPE_RAW)
			event->codes[i].type = cores[i]->type;
		else
			event->codes[i].config |= (u64)cores[i]->type << PERF_PMU_TYPE_SHIFT;
	}
}

/* perf's r1a8, or a number as C writes it. */
static bool is_raw(const char *name)
{
	if (name[0] == 'r')
		return name[1] && !name[1 + strspn(name + 1, HEX_DIGITS)];
	return isdigit((u8)name[0]);
}

static int find_raw(const char *name, struct kt_perf_event *event)
{
	struct kt_event_code code = { .type = PERF_TYPE_RAW };
	bool prefixed = name[0] == 'r';
	char *end;

	errno = 0;
	code.config = strtoull(name + prefixed, &end, prefixed ? 16 : 0);
	if (errno || *end)
		return kt_fail(EINVAL, "a raw code is a 64-bit number, such as r1a8 or 0x1a8");
	set_on_all_cores(event, code);
	return 0;
}

/* pmu/terms/, where "cpu" stands for every kind of core. */
static int find_in_pmu(char *name, struct kt_perf_event *event)
{
	const char *pmu_name = strsep(&name, "/"), *terms = strsep(&name, "/");
	const struct kt_pmu *pmus[KT_MAX_CORE_KINDS] = { kt_pmu_named(pmu_name) };
	u32 count = !!pmus[0];
	int err = 0;

	if (!*pmu_name || !*terms || !name || *name)
		return kt_fail(EINVAL, "the form is pmu/event/ or pmu/field=value,.../");
	if (!count && !strcmp(pmu_name, "cpu"))
		count = kt_pmu_cores(pmus);
	if (!count)
		return kt_fail(ENODEV, "this machine has no PMU called %s; %s", pmu_name,
			       "/sys/bus/event_source/devices lists them");
	while (!err && event->nr_codes < count) {
		err = kt_pmu_encode(pmus[event->nr_codes], terms, &event->codes[event->nr_codes]);
		event->nr_codes++;
	}
	return err;
}

/* The CPU's own events need no pmu/ before them. */
static int find_in_cores(const char *name, struct kt_perf_event *event)
{
	const struct kt_pmu *cores[KT_MAX_CORE_KINDS];
	u32 count = kt_pmu_cores(cores);
	int err = 0;

	for (u32 i = 0; !err && i < count; i++)
		if (kt_pmu_has_event(cores[i], name))
			err = kt_pmu_encode(cores[i], name, &event->codes[event->nr_codes++]);
	return event->nr_codes ? err : -ENOENT;
}

/* Returns -ENOENT, with no message, for an unknown name. */
static int find_term(const char *name, struct kt_perf_event *event)
{
	struct kt_event_code code;
	int err = kt_cache_resolve(&name);

	if (err)
		return err;
	if (kt_generic_find(name, &code)) {
		set_on_all_cores(event, code);
		return 0;
	}
	if (is_raw(name))
		return find_raw(name, event);
	err = find_in_cores(name, event);
	return err == -ENOENT ? kt_native_find(name, event) : err;
}

static int find(char *name, struct kt_perf_event_spec *spec)
{
	const char *terms[2] = { name };
	int err = 0;

	spec->nr_terms = 1;
	if (strchr(name, '/'))
		return find_in_pmu(name, spec->term);
	if (kt_alias_find(name, terms)) {
		err = kt_cache_check_alias(name);
		spec->nr_terms += !!terms[1];
	}
	for (u32 i = 0; !err && i < spec->nr_terms; i++)
		err = find_term(terms[i], &spec->term[i]);
	return err;
}

static int unknown(const char *name)
{
	struct kt_near near = {};
	struct kt_words names = {};
	const char *hint = "";
	char *suggestion;

	for (u32 kind = 1; kind <= KT_PERF_NAMES_NATIVE; kind <<= 1)
		kt_perf_event_names(kind, &names);
	kt_vec_each(known, &names)
		kt_near_add(&near, *known);
	suggestion = kt_near_suggest(&near, name);
	if (!*suggestion)
		hint = kt_pmu_core_names() ? "; cputrack -h lists those of this CPU" :
		       "; this machine has no PMU, and cputrack -h lists what it can count";
	kt_set_error("unknown event '%s'%s%s", name, suggestion, hint);
	free(suggestion);
	kt_near_free(&near);
	kt_words_free(&names);
	return -EINVAL;
}

int kt_perf_event_parse(const char *text, struct kt_perf_event_spec *spec)
{
	char name[MAX_TEXT + 1];
	u32 wanted;
	int err;

	memset(spec, 0, sizeof(*spec));
	if (!*text)
		return kt_fail(EINVAL, "an event's name is missing");
	if (snprintf(name, sizeof(name), "%s", text) > MAX_TEXT)
		return kt_fail(EINVAL, "an event's name has at most %d bytes", MAX_TEXT);
	for (const char *at = text; *at; at++)
		if (!isgraph((u8)*at))
			return kt_fail(EINVAL, "an event's name has the byte %#04x", (u8)*at);

	wanted = take_modes(name);
	err = find(name, spec);
	if (err == -ENOENT)
		return unknown(name);
	if (err)
		return kt_fail(-err, "event '%s': %s", text, kt_error());
	/* libpfm4 has spellings of its own, such as :k=1. */
	spec->names_modes = wanted || spec->term[0].flags;
	for (u32 i = 0; i < spec->nr_terms; i++) {
		spec->term[i].flags |= wanted ? BOTH_MODES & ~wanted : 0;
		snprintf(spec->term[i].name, KT_NAME_LEN, "%.*s", KT_NAME_LEN - 1, text);
	}
	return 0;
}

int kt_perf_event_set_field(struct kt_perf_event *event, const char *field, u64 value)
{
	for (u32 i = 0; i < event->nr_codes; i++) {
		struct kt_event_code *code = &event->codes[i];
		const struct kt_pmu *pmu = kt_pmu_of(code);
		int err;

		if (code->type < PERF_TYPE_RAW)
			return kt_fail(EINVAL, "%s is a generic event, which takes no '%s'; %s",
				       event->name, field, "use a native name or a raw code");
		if (!pmu)
			return kt_perf_event_explain(event, ENODEV);
		err = kt_pmu_set_field(pmu, code, field, value);
		if (err)
			return kt_fail(-err, "event '%s': %s", event->name, kt_error());
	}
	return 0;
}
