// SPDX-License-Identifier: GPL-2.0-only
#include "lib/pmu/pmu.h"

#include <dirent.h>
#include <linux/perf_event.h>
#include <stdio.h>

#define DEVICES		"sys/bus/event_source/devices"
#define MAX_LINE	512

static const char *chosen_root;
static struct kt_pmu_list pmus;
static bool scanned;

void kt_pmu_set_root(const char *root)
{
	chosen_root = root;
	pmus.n = 0;
	scanned = false;
}

static const char *root(void)
{
	return chosen_root ?: secure_getenv("KT_EVENT_ROOT") ?: "";
}

/* Frees @path. */
static bool read_line(char *path, char line[MAX_LINE])
{
	FILE *file = fopen(path, "re");
	bool got = file && fgets(line, MAX_LINE, file);

	if (file)
		fclose(file);
	free(path);
	if (got)
		line[strcspn(line, "\n")] = '\0';
	return got;
}

/* A name with a dot, such as tsc.unit, only describes another entry. */
static bool is_entry_name(const char *name)
{
	return *name && !strpbrk(name, "./");
}

static bool read_entry(const struct kt_pmu *pmu, const char *folder, const char *name,
		       char line[MAX_LINE])
{
	return is_entry_name(name) &&
	       read_line(kt_format("%s/" DEVICES "/%s/%s/%s", root(), pmu->name, folder, name),
			 line);
}

FILE *kt_pmu_open_file(const char *path)
{
	char *full = kt_format("%s/%s", root(), path);
	FILE *file = fopen(full, "re");

	free(full);
	return file;
}

bool kt_pmu_read_number(const char *path, u64 *number)
{
	char line[MAX_LINE];

	return read_line(kt_format("%s/%s", root(), path), line) && kt_parse_u64(line, number);
}

bool kt_read_paranoid(int *level)
{
	char line[MAX_LINE], *end;

	if (!read_line(kt_format("%s/proc/sys/kernel/perf_event_paranoid", root()), line))
		return false;
	*level = strtol(line, &end, 10);
	return end != line;
}

/* Frees @path. */
static void list_folder(char *path, struct kt_words *names)
{
	struct dirent **entries;
	int count = scandir(path, &entries, NULL, alphasort);

	for (int i = 0; i < count; i++) {
		if (is_entry_name(entries[i]->d_name))
			*kt_vec_push(names) = kt_strdup(entries[i]->d_name);
		free(entries[i]);
	}
	if (count >= 0)
		free(entries);
	free(path);
}

void kt_pmu_entries(const struct kt_pmu *pmu, const char *folder, struct kt_words *names)
{
	list_folder(kt_format("%s/" DEVICES "/%s/%s", root(), pmu->name, folder), names);
}

void kt_words_free(struct kt_words *words)
{
	kt_vec_each(word, words)
		free(*word);
	free(words->at);
	*words = (struct kt_words){};
}

static void add_pmu(const char *name)
{
	struct kt_pmu pmu = {};
	char line[MAX_LINE];
	u64 type;

	if (snprintf(pmu.name, sizeof(pmu.name), "%s", name) >= (int)sizeof(pmu.name) ||
	    !read_entry(&pmu, ".", "type", line) || !kt_parse_u64(line, &type) || type >> 32)
		return;
	pmu.type = type;
	/* The PMU of a kind of core lists its "cpus". That of a device has a "cpumask" instead. */
	pmu.core = !strcmp(name, "cpu") || read_entry(&pmu, ".", "cpus", line);
	pmu.online = !read_entry(&pmu, ".", "cpus", line) || *line;
	*kt_vec_push(&pmus) = pmu;
}

const struct kt_pmu_list *kt_pmus(void)
{
	struct kt_words names = {};

	if (scanned)
		return &pmus;
	scanned = true;
	list_folder(kt_format("%s/" DEVICES, root()), &names);
	kt_vec_each(name, &names)
		add_pmu(*name);
	kt_words_free(&names);
	return &pmus;
}

const struct kt_pmu *kt_pmu_named(const char *name)
{
	kt_vec_each(pmu, kt_pmus())
		if (!strcmp(pmu->name, name))
			return pmu;
	return NULL;
}

const struct kt_pmu *kt_pmu_of(const struct kt_event_code *code)
{
	bool generic = code->type == PERF_TYPE_HARDWARE || code->type == PERF_TYPE_HW_CACHE;
	u32 type = generic ? code->config >> PERF_PMU_TYPE_SHIFT ?: PERF_TYPE_RAW : code->type;
	const struct kt_pmu *cores[KT_MAX_CORE_KINDS];

	kt_vec_each(pmu, kt_pmus())
		if (pmu->type == type)
			return pmu;
	return type == PERF_TYPE_RAW && kt_pmu_cores(cores) ? cores[0] : NULL;
}

u32 kt_pmu_cores(const struct kt_pmu *cores[KT_MAX_CORE_KINDS])
{
	u32 count = 0;

	kt_vec_each(pmu, kt_pmus())
		if (pmu->core && count < KT_MAX_CORE_KINDS)
			cores[count++] = pmu;
	return count;
}

u32 kt_pmu_online_kinds(void)
{
	const struct kt_pmu *cores[KT_MAX_CORE_KINDS];
	u32 count = kt_pmu_cores(cores), kinds = 0;

	for (u32 kind = 0; kind < count; kind++)
		kinds |= (u32)cores[kind]->online << kind;
	return kinds;
}

const char *kt_pmu_core_names(void)
{
	static char names[KT_MAX_CORE_KINDS * (KT_NAME_LEN + 2)];
	const struct kt_pmu *cores[KT_MAX_CORE_KINDS];
	u32 count = kt_pmu_cores(cores);
	char *at = names;

	for (u32 i = 0; i < count; i++)
		at = stpcpy(stpcpy(at, i ? ", " : ""), cores[i]->name);
	return count ? names : NULL;
}

static u64 *config_word(struct kt_event_code *code, const char *name)
{
	if (!strcmp(name, "config"))
		return &code->config;
	if (!strcmp(name, "config1"))
		return &code->config1;
	return strcmp(name, "config2") ? NULL : &code->config2;
}

/* Spreads @value over bits such as "0-7,32-35". False if it does not fit. */
static bool deposit(u64 *word, char *ranges, u64 value)
{
	for (char *range; (range = strsep(&ranges, ","));) {
		unsigned long first = strtoul(range, &range, 10);
		unsigned long last = *range == '-' ? strtoul(range + 1, NULL, 10) : first;

		for (unsigned long bit = first; bit <= last && bit < 64; bit++, value >>= 1)
			*word = (*word & ~(1ULL << bit)) | (value & 1) << bit;
	}
	return !value;
}

int kt_pmu_set_field(const struct kt_pmu *pmu, struct kt_event_code *code, const char *field,
		     u64 value)
{
	u64 *word = config_word(code, field);
	char line[MAX_LINE], *ranges = line;

	if (word) {
		*word = value;
		return 0;
	}
	if (!read_entry(pmu, "format", field, line))
		return kt_fail(EINVAL, "the PMU %s has no event or field '%s'", pmu->name, field);
	word = config_word(code, strsep(&ranges, ":"));
	if (!word || !ranges)
		return kt_fail(EOPNOTSUPP, "the field '%s' of the PMU %s is not supported", field,
			       pmu->name);
	if (!deposit(word, ranges, value))
		return kt_fail(EINVAL, "%#llx is too large for the field '%s'", value, field);
	return 0;
}

bool kt_pmu_has_event(const struct kt_pmu *pmu, const char *name)
{
	char line[MAX_LINE];

	return read_entry(pmu, "events", name, line);
}

static int set_term(const struct kt_pmu *pmu, struct kt_event_code *code, char *term)
{
	const char *field = strsep(&term, "=");
	u64 value = 1;

	if (term && !kt_parse_u64(term, &value))
		return kt_fail(EINVAL, "the field '%s' needs a number, not '%s'", field, term);
	return kt_pmu_set_field(pmu, code, field, value);
}

int kt_pmu_encode(const struct kt_pmu *pmu, const char *terms, struct kt_event_code *code)
{
	char *copy = kt_strdup(terms), *rest = copy, *term;
	int err = 0;

	*code = (struct kt_event_code){ .type = pmu->type };
	while (!err && (term = strsep(&rest, ","))) {
		char line[MAX_LINE];
		char *parts = read_entry(pmu, "events", term, line) ? line : term;

		while (!err && parts)
			err = set_term(pmu, code, strsep(&parts, ","));
	}
	free(copy);
	return err;
}
