// SPDX-License-Identifier: GPL-2.0-only
/* Function lists, parsed and resolved against a made-up kernel; and --global's argument. */
#include "fuzz/fuzz.h"
#include "lib/toy_kernel.h"

void fuzz_write_seeds(void)
{
	fuzz_seed_texts((const char *[]){
		"foo, show@2; twin_a:work !foo.part.0 # a comment\n",
		"\357\273\277work [twin_b]\r\n*getpid\r\nfoo()\r\n",
		" [<ffffffff81000100>] ? foo+0x1a/0x80 [twin_a]\n0xffffffff81000100\nfoo+8\n",
		"ffffffff81000100 T foo\nffffffffc0000000 t work\t[twin_a]\n",
		" #1 [ffffc90000aa3b58] foo at ffffffff81aa4fe6 [twin_a]\n#2 0x1 in foo (a=1)\n",
		"@[\n  foo+1\n  show+2\n]: 1\ncat;foo_[k];show 12\n 1) # 1.0 us | work [twin_a]();\n",
		"Function,Module\n\"foo\",twin_a\n\nHits  Function\n12    foo\n",
		"/* a\n */ int foo(char *a,\n int b); // c\n* foo may show\n",
		"%event foo a/b*\n%probe foo%stop arg0 if arg1 == \"#\" # c\n",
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
	if (!kt_list_add_entry(&toy.list, text))
		toy_resolve_list(&toy);
	kt_global_resolve(&toy.symtab, text, &global);
	free(text);
	return 0;
}
