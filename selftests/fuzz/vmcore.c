// SPDX-License-Identifier: GPL-2.0-only
/* Crash dumps. The descriptor's checksum is mended, or no change to it would get past. */
#include "fuzz/fuzz.h"
#include "lib/toy_core.h"
#include "lib/vmcore/vmcore.h"

void fuzz_write_seeds(void)
{
	struct toy_core core;

	toy_core_init(&core);
	fuzz_seed(&core, sizeof(core));
	/* Caught in the middle of a record. */
	core.memory.ring.commits--;
	core.memory.records[2].commit = 0;
	fuzz_seed(&core, sizeof(core));
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t bytes)
{
	struct toy_core *core = (void *)fuzz_text(data, bytes);
	struct kt_source *source;

	/* What libkdumpfile makes of a file is not ours to mend. */
	if (!strncmp((char *)core, "KDUMP", 5))
		bytes = 0;
	if (bytes >= sizeof(*core))
		toy_core_seal(core);
	if (!kt_vmcore_open(fuzz_file(core, bytes), &source))
		fuzz_read_columns(source, &(struct kt_query){});
	free(core);
	return 0;
}
