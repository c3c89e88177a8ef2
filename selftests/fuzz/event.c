// SPDX-License-Identifier: GPL-2.0-only
/* Event names, lists of them, and cputrack's event specifications. */
#include "cputrack/spec.h"
#include "fuzz/fuzz.h"

void fuzz_write_seeds(void)
{
	fuzz_seed_texts((const char *[]){
		"cycles:u,instructions:k", "L1-dcache-load-misses", "PAPI_tot_cyc,EC_hit", "r01c2",
		"msr/tsc/,cpu/event=0x2e,umask=0x41/u", "INST_RETIRED:ANY_P",
		"pic0=page-faults,pic1=task-clock,sys1,nouser", "0x2e,umask0=0101,edge", NULL
	});
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t bytes)
{
	char *text = fuzz_text(data, bytes);
	struct kt_perf_event_spec event;
	static struct spec spec;

	spec_parse(text, &spec);
	text[kt_perf_name_length(text)] = '\0';
	kt_perf_event_parse(text, &event);
	free(text);
	return 0;
}
