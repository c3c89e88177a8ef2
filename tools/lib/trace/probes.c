// SPDX-License-Identifier: GPL-2.0-only
#include "lib/trace/probes.h"

#include <ctype.h>

void kt_probes_free(struct kt_probes *probes)
{
	kt_vec_each(probe, &probes->all)
		free(*probe);
	free(probes->all.at);
	kt_dict_free(&probes->names);
}

/* A name that passes needs no escaping in any output. */
static bool is_name(const char name[KT_VALUE_NAME_LEN])
{
	size_t bytes = strnlen(name, KT_VALUE_NAME_LEN);

	for (size_t i = 0; i < bytes; i++)
		if (name[i] != '_' && !isalnum((u8)name[i]))
			return false;
	return bytes && bytes < KT_VALUE_NAME_LEN;
}

static bool is_valid(const struct kt_probe *probe)
{
	size_t string_bytes = probe->head.size - sizeof(*probe);

	if (probe->nr_values > KT_MAX_VALUES || probe->strings[string_bytes - 1])
		return false;
	for (u32 n = 0; n < probe->nr_values; n++)
		if (!is_name(probe->values[n].name) || probe->values[n].enumerators >= string_bytes)
			return false;
	return true;
}

bool kt_probes_add(struct kt_probes *probes, const void *entry, size_t bytes)
{
	struct kt_history head;
	struct kt_probe *probe;

	if (bytes < sizeof(*probe))
		return false;
	memcpy(&head, entry, sizeof(head));
	if (head.fixed_size < sizeof(*probe) || head.size <= head.fixed_size || head.size > bytes)
		return false;
	if (probes->all.n && head.id <= probes->all.at[probes->all.n - 1]->head.id)
		return true;

	/* What a later version has added to the struct is left out. */
	probe = memcpy(kt_alloc(head.size), entry, sizeof(*probe));
	memcpy(probe->strings, (const char *)entry + head.fixed_size, head.size - head.fixed_size);
	probe->head.size -= head.fixed_size - sizeof(*probe);
	probe->head.fixed_size = sizeof(*probe);
	if (!is_valid(probe)) {
		free(probe);
		return false;
	}
	*kt_vec_push(&probes->all) = probe;
	for (u32 n = 0; n < probe->nr_values; n++)
		kt_dict_add(&probes->names, probe->values[n].name, strlen(probe->values[n].name));
	return true;
}

static int compare_id(const void *id, const void *probe)
{
	return KT_CMP(*(const u32 *)id, (*(struct kt_probe * const *)probe)->head.id);
}

const struct kt_probe *kt_probes_find(const struct kt_probes *probes, u32 id)
{
	struct kt_probe * const *found;

	if (!probes->all.n)
		return NULL;
	found = bsearch(&id, probes->all.at, probes->all.n, sizeof(void *), compare_id);
	return found ? *found : NULL;
}
