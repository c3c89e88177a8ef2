// SPDX-License-Identifier: GPL-2.0-only
#include "lib/views/reload_losses.h"

#include "lib/out/number.h"

void kt_reload_losses_put(struct kt_out *text, const struct kt_reload_losses *losses)
{
	const struct {
		u32 count;
		const char *what;
	} parts[] = {
		{ losses->points, "could not be placed" },
		{ losses->returns, "got no returns, for want of kretprobes" },
		{ losses->wraps, "changed from wrapping to kretprobes, as after a rebuild" },
		{ losses->probes, "came back without the values and condition of --probe" },
	};
	const char *before = "as modules were loaded, ";

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		if (!parts[i].count)
			continue;
		kt_out_printf(text, "%s%u point%s %s", before, parts[i].count,
			      kt_plural(parts[i].count), parts[i].what);
		before = "; ";
	}
}
