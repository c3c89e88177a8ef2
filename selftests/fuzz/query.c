// SPDX-License-Identifier: GPL-2.0-only
/* Filters, column formats and times, each parsed and then used. */
#include "fuzz/fuzz.h"
#include "lib/out/cellfmt.h"
#include "lib/synth.h"

void fuzz_write_seeds(void)
{
	fuzz_seed_texts((const char *[]){
		"Function:vi:read|wr.te", "SpnD::[1-9]", "arg0::0x[0-9a-f]", "%-11s",
		"%#018llx", "%+10.3f", "+1.5ms", "12.000000345", "mark:start", NULL
	});
}

static struct kt_source *small_trace(void)
{
	struct synth *synth = synth_new(2);

	synth_call(synth, 0, 1000, "read", "main")->arg[0] = 0xbeef;
	synth_mark(synth, 1, 2000, "start");
	synth_call(synth, 1, 3000000, "write", NULL);
	return synth_source(synth);
}

static void try_format(const char *text)
{
	const struct kt_cell cells[] = {
		kt_cell_uint(-1), kt_cell_hex(0xbeef), kt_cell_unknown(), kt_cell_plain("text", 4),
	};
	struct kt_cellfmt format;
	struct kt_out buffer = {};

	if (kt_cellfmt_parse(&format, text))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(cells); i++)
		kt_cellfmt_apply(&format, cells[i], &buffer);
	kt_out_close(&buffer);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t bytes)
{
	char *text = fuzz_text(data, bytes);
	struct kt_query query = {};

	try_format(text);
	/* A few repetitions or anchors can keep regcomp() busy for hours, and it is not ours. */
	if ((!strpbrk(text, "*+?{^$\\") && !kt_query_add_filter(&query, text)) ||
	    !kt_edge_parse(&query.from, text))
		fuzz_read_columns(small_trace(), &query);
	kt_query_free(&query);
	free(text);
	return 0;
}
