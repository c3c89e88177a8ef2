// SPDX-License-Identifier: GPL-2.0-only
/* Function lists, parsed and resolved against a made-up kernel; and --global's argument. */
#include "fuzz/fuzz.h"
#include "lib/toy_kernel.h"

void fuzz_write_seeds(void)
{
	static const char utf16[] = "\377\376f\0o\0o\0\r\0\n\0";

	fuzz_seed(utf16, sizeof(utf16) - 1);
	fuzz_seed_texts((const char *[]){
		"foo, show@2; twin_a:work !foo.part.0 # a comment\n",
		"\357\273\277work [twin_b]\r\n*getpid\r\nfoo()\r\n",
		" [<ffffffff81000100>] ? foo+0x1a/0x80 [twin_a]\n0xffffffff81000100\nfoo+8\n",
		"ffffffff81000100 T foo\nffffffffc0000000 t work\t[twin_a]\n",
		"jiffies+4:4", NULL
	});
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t bytes)
{
	static struct toy_kernel toy;
	char *text = fuzz_text(data, bytes);
	struct kt_global global;

	if (!toy.symtab.images.n)
		toy_boot(&toy);
	toy_resolve_bytes(&toy, data, bytes);
	kt_global_resolve(&toy.symtab, text, &global);
	free(text);
	return 0;
}
