// SPDX-License-Identifier: GPL-2.0-only
/* The text of a probe, with types and without. What compiles must be fit for the module. */
#include "fuzz/fuzz.h"
#include "lib/abort.h"
#include "lib/toy_types.h"

void fuzz_write_seeds(void)
{
	fuzz_seed_texts((const char *[]){
		"f n=thing->next[1].table[1][2], thing->dentry buf jiffies thing->middle retval",
		"f ((struct thing *)arg4)->label (unsigned int)arg1 current thing->upper thing->colour",
		"f if (count > 010 || name == \"a\\\"\") && duration >= 1.5ms && retval != -ENOENT",
		"f arg0 if thing->colour == RED || thing->low & 0x3 || thing < 0", NULL
	});
}

static void check(const struct kt_probe *probe)
{
	struct kt_probes probes = {};

	for (u32 n = 0; n < probe->nr_tests; n++)
		for (int i = 0; i < 2; i++)
			if (probe->tests[n].next[i] <= n || (probe->tests[n].next[i] >= probe->nr_tests &&
							     probe->tests[n].next[i] < KT_TEST_REJECT))
				test_abort("test %u leads nowhere", n);
	for (u32 n = 0; n < probe->nr_values; n++)
		if ((probe->values[n].fetch.left | probe->values[n].fetch.right) >= 64)
			test_abort("value %u is shifted too far", n);
	if (probe->head.size > KT_MAX_PROBE_BYTES || !kt_probes_add(&probes, probe, probe->head.size))
		test_abort("a reader would refuse it");
	kt_probes_free(&probes);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t bytes)
{
	static struct toy_kernel toy;
	char *text = fuzz_text(data, bytes);
	struct kt_probe_target target;
	struct kt_probe *probe;

	if (!toy.symtab.images.n)
		toy_boot(&toy);
	target = toy_probe_target(&toy);
	for (int round = 0; round < 2; round++, target.btf = NULL) {
		if (kt_probe_compile(&target, text, &probe))
			continue;
		check(probe);
		free(probe);
	}
	free(text);
	return 0;
}
