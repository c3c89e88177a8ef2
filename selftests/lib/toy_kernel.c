// SPDX-License-Identifier: GPL-2.0-only
#include "lib/toy_kernel.h"

#include <stdio.h>

/* Type, name and distance from the image's start. */
static const struct toy_symbol {
	char type;
	const char *name;
	u64 offset;
} core[] = {
	{ 'T', "__pfx_vfs_read", 0x0f0 },
	{ 'T', "vfs_read", 0x100 },
	{ 't', "$d", 0x140 },
	{ 't', "$x", 0x148 },
	{ 'T', "__pfx_vfs_write", 0x1f0 },
	{ 'T', "vfs_write", 0x200 },
	{ 't', "foo", 0x300 },
	{ 't', "foo.isra.0", 0x340 },
	{ 't', "foo.constprop.0", 0x380 },
	{ 't', "foo.part.0", 0x3c0 },
	{ 't', "foo.llvm.12", 0x400 },
	{ 't', "foo.cold", 0x440 },
	{ 't', "foobar", 0x480 },
	{ 't', "show", 0x500 },		/* has no hook */
	{ 't', "__do_sys_getpid", 0x540 },
	{ 'T', "__x64_sys_getpid", 0x540 },
	{ 't', "show", 0x580 },
	{ 't', "show", 0x5c0 },
	{ 'T', "__arm64_sys_read", 0x600 },
	{ 't', "finish_task_switch.isra.0", 0x640 },
	{ 'T', "no_hook", 0x680 },
	{ 't', "probe", 0x6c0 },
	{ 'T', "_etext", 0x700 },
	{ 'D', "jiffies", 0x2000 },
	{ 'D', "nr_threads", 0x2008 },
	{ 'D', "a_flag", 0x200c },
	{ 'D', "a_table", 0x200d },
	{ 'D', "__init_begin", 0x3000 },
	{ 'T', "start_kernel", 0x3100 },
	{ 'R', "__init_end", 0x4000 },
	{ 'B', "last_variable", 0x4000 },
	{ 'B', "_end", 0x4010 },
	{}
}, twin_a[] = {
	/* As in kallsyms, a module's symbols are in no order. */
	{ 'b', "total", 0x8000 },
	{ 't', "probe", 0x80 },
	{ 't', "work", 0x10 },
	{}
}, twin_b[] = {
	{ 't', "work", 0x10 },
	{ 'b', "total", 0x8000 },
	{}
}, own[] = {
	{ 't', "kt_open", 0x10 },
	{}
};

static const char hooks[] =
	"vfs_read\n__ftrace_invalid_address___84\nvfs_write\n"
	"foo\nfoo.isra.0\nfoo.constprop.0\nfoo.part.0\nfoo.llvm.12\nfoobar\n"
	"__do_sys_getpid\nshow\nshow\n__arm64_sys_read\nfinish_task_switch.isra.0\nprobe\n"
	"work [twin_a]\nprobe [twin_a]\nwork [twin_b]\nkt_open [ktracer]\n";

static void print_image(FILE *out, const struct toy_symbol *sym, u64 base, const char *suffix)
{
	for (; sym->name; sym++)
		fprintf(out, "%016llx %c %s%s\n", base + sym->offset, sym->type, sym->name, suffix);
}

static void boot(struct toy_kernel *toy, bool moved, const char * const *more, size_t count)
{
	size_t bytes, hook_bytes;
	char *text, *all_hooks;
	FILE *hook_file = open_memstream(&all_hooks, &hook_bytes);
	FILE *out = open_memstream(&text, &bytes);

	fputs("0000000000000000 A fixed_percpu_data\n0000000000001000 A cpu_number\n", out);
	print_image(out, core, TOY_TEXT + (moved ? 0x1200000 : 0), "");
	print_image(out, twin_a, TOY_MODULES + (moved ? 0x2000 : 0), "\t[twin_a]");
	print_image(out, twin_b, TOY_MODULES + (moved ? 0 : 0x2000), "\t[twin_b]");
	print_image(out, own, TOY_MODULES + 0x20000, "\t[ktracer]");
	fputs("ffffffffc0030000 t ftrace_trampoline\t[__builtin__ftrace]\n", out);
	fputs(hooks, hook_file);
	for (size_t i = 0; i < count; i++) {
		fprintf(out, "%016llx T %s\n", TOY_MORE_TEXT + i * TOY_MORE_BYTES, more[i]);
		fprintf(hook_file, "%s\n", more[i]);
	}
	fclose(hook_file);
	fclose(out);

	*toy = (struct toy_kernel){ .resolver.symtab = &toy->symtab };
	if (kt_symtab_add_kallsyms(&toy->symtab, text, bytes))
		abort();
	kt_resolver_set_hooks(&toy->resolver, all_hooks, hook_bytes);
	free(all_hooks);
	free(text);
}

void toy_boot(struct toy_kernel *toy)
{
	boot(toy, false, NULL, 0);
}

void toy_boot_with(struct toy_kernel *toy, const char * const *functions, size_t count)
{
	boot(toy, false, functions, count);
}

void toy_reboot(struct toy_kernel *toy)
{
	toy_free(toy);
	boot(toy, true, NULL, 0);
}

void toy_free(struct toy_kernel *toy)
{
	kt_resolved_free(&toy->resolved);
	kt_list_free(&toy->list);
	kt_resolver_free(&toy->resolver);
	kt_symtab_free(&toy->symtab);
}

static const char *spell_points(struct toy_kernel *toy)
{
	char name[KT_SPELLING_MAX];

	toy->points[0] = '\0';
	kt_vec_each(point, &toy->resolved.points) {
		size_t used = strlen(toy->points);

		snprintf(toy->points + used, sizeof(toy->points) - used, "%s%s", used ? " " : "",
			 kt_point_spelling(&toy->symtab, point, name));
	}
	return toy->points;
}

const char *toy_resolve_list(struct toy_kernel *toy)
{
	kt_resolved_free(&toy->resolved);
	toy->err = kt_list_resolve(&toy->resolver, &toy->list, &toy->resolved);
	return spell_points(toy);
}

const char *toy_resolve_bytes(struct toy_kernel *toy, const void *data, size_t bytes)
{
	kt_list_free(&toy->list);
	toy->err = kt_list_add_buffer(&toy->list, "list", data, bytes);
	return toy->err ? "" : toy_resolve_list(toy);
}

const char *toy_resolve(struct toy_kernel *toy, const char *text)
{
	return toy_resolve_bytes(toy, text, strlen(text));
}

const char *toy_match(struct toy_kernel *toy, const char *listed, const char *entry)
{
	struct kt_resolved points;

	toy_resolve(toy, listed);
	points = toy->resolved;
	toy->resolved = (struct kt_resolved){};
	kt_list_free(&toy->list);
	toy->err = kt_list_add_entry(&toy->list, entry) ?:
		   kt_list_match(&toy->symtab, &toy->list, points.points.at, points.points.n,
				 &toy->resolved);
	kt_resolved_free(&points);
	return spell_points(toy);
}
