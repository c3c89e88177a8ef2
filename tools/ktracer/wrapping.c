// SPDX-License-Identifier: GPL-2.0-only
/* What the running kernel says about wrapping its functions. */
#include <bpf/btf.h>
#include <stdint.h>
#include <unistd.h>

#include "lib/list/hooks.h"
#include "lib/live/load.h"
#include "returns.h"

#define MAX_KALLSYMS_BYTES	(512 << 20)

struct wrapping {
	struct kt_wrap_rule rule;
	struct kt_map images;		/* from an image's address to its place in @verdicts */
	KT_VEC(u8 *) verdicts;
};

int wrapping_check(struct line *line)
{
	int err = kernel_absent(line) ? 0 : kernel_open(line);

	if (err)
		return err;
	if (access(KT_BTF_FOLDER KT_CORE_NAME, R_OK))
		return kt_fail(EOPNOTSUPP, "the kernel was built without CONFIG_DEBUG_INFO_BTF");
	/* A dry run loads no module, and takes it that those it lacks would load. */
	if (kernel_absent(line) ||
	    (line->dry_run && line->dev.info.wrap_obstacle == KT_WRAP_NO_LANDING))
		return 0;
	return kt_device_enable_wrapping(&line->dev);
}

static struct wrapping *new_wrapping(struct line *line)
{
	struct wrapping *wrapping = kt_zalloc(1, sizeof(*wrapping));
	char *kallsyms = NULL;
	size_t bytes;

	wrapping->rule.symtab = &line->trace.symtab;
	/* Without the module, go by the architecture that has fewer registers. */
	wrapping->rule.arch = line->dev.fd < 0 ? KT_ARCH_X86_64 : line->dev.info.arch;
	if (!kt_file_has("/proc/version", "clang version") && kt_file_has("/proc/version", "gcc"))
		return wrapping;
	if (kt_read_file("/proc/kallsyms", MAX_KALLSYMS_BYTES, &kallsyms, &bytes))
		kallsyms = NULL;
	kt_wrap_rule_set_clang(&wrapping->rule, kallsyms ?: "");
	free(kallsyms);
	return wrapping;
}

enum kt_wrap_verdict wrapping_verdict(struct line *line, const struct kt_symbol *sym)
{
	struct wrapping *wrapping = line->wrapping ?: new_wrapping(line);
	const struct kt_image *image = sym->image;
	u32 id = kt_map_add(&wrapping->images, (uintptr_t)image, 0);

	line->wrapping = wrapping;
	if (id == wrapping->verdicts.n) {
		struct btf *btf = kt_types_open_btf(&line->trace.types, image);

		*kt_vec_push(&wrapping->verdicts) = kt_wrap_rule_judge(&wrapping->rule, image, btf);
		kt_types_close_btf(&line->trace.types, btf);
	}
	return wrapping->verdicts.at[id][sym - image->symbols];
}

int wrapping_find_shared(struct line *line, struct kt_map *shared)
{
	struct kt_map own = {};
	size_t bytes;
	char *text;
	int err = kernel_absent(line) ? 0 : kernel_read_status(line);

	if (!err && line->trace.status.flags & KT_STATUS_INSTALLED)
		err = kernel_read_points(line);
	err = err ?: kt_tracefs_read("enabled_functions", &text, &bytes);
	if (err)
		return err;
	for_each_listed(point, &line->trace)
		if (line->trace.status.flags & KT_STATUS_INSTALLED && !point->offset)
			kt_map_add(&own, point->address, 0);
	kt_find_shared_hooks(&line->trace.symtab, text, &own, shared);
	kt_map_free(&own);
	free(text);
	return 0;
}
