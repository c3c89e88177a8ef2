// SPDX-License-Identifier: GPL-2.0-only
/* What a list's entries mean, on a made-up kernel. */
#include "lib/toy_fixture.h"

#define FOO_FAMILY "foo@1 foo.isra.0 foo.constprop.0 foo.part.0 foo.llvm.12"

/* The reason for the one skip of @text, which must give no points; or -1. */
static int reason(struct toy_kernel *toy, const char *text)
{
	toy_resolve(toy, text);
	if (toy->err != -ENOENT || toy->resolved.skips.n != 1)
		return -1;
	return toy->resolved.skips.at[0].reason;
}

static const char *message(struct toy_kernel *toy, const char *text)
{
	toy_resolve(toy, text);
	return toy->resolved.skips.n ? toy->resolved.skips.at[0].message : "";
}

TEST_F(toy, a_name_matches_its_clones_but_not_cold_parts)
{
	EXPECT_POINTS(FOO_FAMILY, "foo");
	EXPECT_POINTS("foo.part.0", "foo.part.0");
	EXPECT_POINTS("foo@1", "foo@1");
	EXPECT_EQ(KT_SKIP_PLACEHOLDER, reason(&self->kernel, "foo.cold"));
}

TEST_F(toy, a_name_matches_every_static_function)
{
	EXPECT_POINTS("twin_a:work twin_b:work", "work");
	EXPECT_POINTS("show@1 show@2 show@3", "show");
	EXPECT_POINTS("show@3", "show@3");
	EXPECT_EQ(KT_SKIP_ORDINAL, reason(&self->kernel, "show@4"));
}

TEST_F(toy, a_module_narrows_a_name)
{
	EXPECT_POINTS("twin_b:work", "twin_b:work");
	EXPECT_POINTS("twin_b:work", "work [twin_b]");
	EXPECT_POINTS("twin_b:work", "twin-b.ko:work");
	EXPECT_POINTS("twin_b:work", "work:mod:twin_b");
	EXPECT_POINTS("vmlinux:probe", "vmlinux:probe");
	EXPECT_POINTS("twin_a:work twin_b:work", "twin_?:w*");
}

TEST_F(toy, a_module_glob_gives_all_their_functions)
{
	ASSERT_EQ(0, kt_list_add_module(&self->kernel.list, "twin*"));
	EXPECT_STREQ("twin_a:work twin_a:probe twin_b:work", toy_resolve_list(&self->kernel));
	EXPECT_EQ(-EINVAL, kt_list_add_module(&self->kernel.list, ""));
}

TEST_F(toy, an_alias_is_one_point_under_the_name_asked_for)
{
	EXPECT_POINTS("__do_sys_getpid", "__do_sys_getpid __x64_sys_getpid");
	EXPECT_POINTS("__x64_sys_getpid", "*getpid __x64_sys_getpid");
	EXPECT_EQ(1, self->kernel.resolved.points.at[0].alias);
	EXPECT_POINTS("vfs_read", "vfs_read __do_sys_getpid !__x64_sys_getpid");
}

TEST_F(toy, globs_match_names_and_the_stems_of_clones)
{
	EXPECT_POINTS("vfs_read vfs_write", "vfs_*");
	EXPECT_POINTS("vfs_write", "vfs_[!r]????");
	EXPECT_POINTS("finish_task_switch.isra.0", "*_switch");
}

TEST_F(toy, many_globs_match_as_a_few_do)
{
	for (int i = 0; i < 100; i++)
		ASSERT_EQ(0, kt_list_add_entry(&self->kernel.list, "vfs_r*"));
	ASSERT_EQ(0, kt_list_add_entry(&self->kernel.list, "fo? twin_b:wo*"));
	EXPECT_STREQ("vfs_read " FOO_FAMILY " twin_b:work", toy_resolve_list(&self->kernel));
}

TEST_F(toy, an_exclusion_holds_wherever_it_stands)
{
	EXPECT_POINTS("vfs_read", "!vfs_write vfs_*");
	EXPECT_POINTS("vfs_read", "vfs_*\n! vfs_write");
	EXPECT_POINTS("foobar", "foo* !foo");
	EXPECT_POINTS("vfs_read vfs_write", "*\n!f* !*s_get* !show !*:probe !work !__arm64*");
	EXPECT_POINTS("vfs_read", "vfs_read vfs_read+4 !vfs_read+4");
	EXPECT_POINTS("", "vfs_read vfs_read+4 !vfs_read");
	EXPECT_ERROR("leave out all");
}

TEST_F(toy, an_address_means_the_function_that_holds_it)
{
	EXPECT_POINTS("vfs_read", "0xffffffff81000100");
	EXPECT_POINTS("vfs_read", "0xFFFFFFFF81000104");
	EXPECT_POINTS("vfs_read vfs_write", "ffffffff81000100 ffffffff81000200");
	EXPECT_EQ(KT_SKIP_UNKNOWN, reason(&self->kernel, "0xffffffff810001f0"));
}

TEST_F(toy, an_offset_needs_no_hook_but_one_function)
{
	EXPECT_POINTS("vfs_read+0x10 foo@1+0x8 no_hook+0x5", "no_hook+5 foo+8 vfs_read+0x10");
	EXPECT_POINTS("vfs_read", "vfs_read+0");
	EXPECT_EQ(KT_SKIP_OFFSET, reason(&self->kernel, "vfs_read+0xf0"));
	EXPECT_EQ(KT_SKIP_AMBIGUOUS, reason(&self->kernel, "work+4"));
}

TEST_F(toy, an_offset_counts_from_its_address)
{
	struct toy_kernel *toy = &self->kernel;

	EXPECT_POINTS("vfs_read+0xc", "0xffffffff81000104+8");
	EXPECT_EQ(KT_SKIP_OFFSET, reason(toy, "0xffffffff810001e0+0x20"));
	EXPECT_STREQ("vfs_read+0xc",
		     toy_match(toy, "vfs_read+8 vfs_read+12", "0xffffffff81000104+8"));
	EXPECT_STREQ("", toy_match(toy, "vfs_read+8", "0xffffffff81000104+8"));
}

TEST_F(toy, only_a_named_function_without_a_hook_becomes_a_kprobe)
{
	const struct kt_resolved *resolved = &self->kernel.resolved;

	EXPECT_POINTS("no_hook", "no_hook");
	EXPECT_EQ(KT_POINTF_KPROBE, resolved->points.at[0].flags);
	EXPECT_POINTS("vfs_read", "vfs_read");
	EXPECT_EQ(0, resolved->points.at[0].flags);
	EXPECT_POINTS("show@2 show@3", "sho?");
	EXPECT_EQ(KT_SKIP_NO_HOOK, reason(&self->kernel, "ffffffff81234560 T no_hook"));
	/* As kallsyms reads without root. */
	EXPECT_EQ(KT_SKIP_NO_HOOK, reason(&self->kernel, "0000000000000000 T no_hook"));
}

TEST_F(toy, traits_add_up_and_are_spelt_back)
{
	EXPECT_POINTS("vfs_read%return vfs_write%return", "vfs_*%return vfs_read");
	EXPECT_POINTS("vfs_read%stop%return", "vfs_read%return vfs_read%stop");
	EXPECT_POINTS("vfs_read%stop%slow=1500us", "vfs_read%slow=1.5ms%stop");
	EXPECT_POINTS("vfs_read+0x8%stop", "vfs_read+8%stop");
	EXPECT_POINTS("twin_a:work%return", "work%return [twin_a]");
	EXPECT_EQ(KT_SKIP_NOT_ENTRY, reason(&self->kernel, "vfs_read+8%return"));
	EXPECT_EQ(KT_SKIP_SYNTAX, reason(&self->kernel, "vfs_read%"));
	EXPECT_EQ(KT_SKIP_SYNTAX, reason(&self->kernel, "vfs_read%slow="));
	EXPECT_EQ(KT_SKIP_SYNTAX, reason(&self->kernel, "vfs_read%slow=5"));
	EXPECT_EQ(KT_SKIP_SYNTAX, reason(&self->kernel, "vfs_read%slow=90000s"));
}

TEST_F(toy, roots_and_depths_are_spelt_back)
{
	EXPECT_POINTS("vfs_read%graph", "vfs_read%return%graph");
	EXPECT_EQ(KT_POINTF_RETURNS | KT_POINTF_GRAPH, self->kernel.resolved.points.at[0].flags);
	EXPECT_POINTS("vfs_read%graph%depth=0", "vfs_read%depth=0");
	EXPECT_POINTS("vfs_read%graph%depth=250%slow=1s", "vfs_read%slow=1s%graph%depth=250");
	EXPECT_POINTS("vfs_read%graph%depth=1", "vfs_read%depth=3 vfs_read%depth=1 vfs_read");
	EXPECT_POINTS("vfs_read%graph", "vfs_read%depth=3 vfs_read%graph");
	EXPECT_EQ(KT_SKIP_SYNTAX, reason(&self->kernel, "vfs_read%depth=251"));
	EXPECT_EQ(KT_SKIP_SYNTAX, reason(&self->kernel, "vfs_read%depth="));
	EXPECT_EQ(KT_SKIP_NOT_ENTRY, reason(&self->kernel, "vfs_read+8%graph"));
}

TEST_F(toy, each_skip_has_its_line_and_reason)
{
	const struct kt_resolved *resolved = &self->kernel.resolved;

	EXPECT_POINTS("vfs_read",
		      "vfs_read\n__ftrace_invalid_address___84\n\nstart_kernel\nvfs_wirte");
	EXPECT_EQ(0, self->kernel.err);
	EXPECT_EQ(1, resolved->from.at[0]->line);
	ASSERT_EQ(3, resolved->skips.n);
	EXPECT_EQ(KT_SKIP_PLACEHOLDER, resolved->skips.at[0].reason);
	EXPECT_EQ(KT_SKIP_INIT, resolved->skips.at[1].reason);
	EXPECT_STREQ("list:5: skipped 'vfs_wirte': no such function; did you mean vfs_write?",
		     resolved->skips.at[2].message);
}

TEST_F(toy, what_exists_but_cannot_be_traced_says_why)
{
	EXPECT_EQ(KT_SKIP_DATA, reason(&self->kernel, "jiffies"));
	EXPECT_EQ(KT_SKIP_NO_HOOK, reason(&self->kernel, "no_hoo*"));
	EXPECT_EQ(KT_SKIP_OWN, reason(&self->kernel, "kt_open"));
	EXPECT_EQ(KT_SKIP_PLACEHOLDER, reason(&self->kernel, "__pfx_vfs_read"));
	EXPECT_EQ(KT_SKIP_NO_MODULE, reason(&self->kernel, "xfs:*"));
}

TEST_F(toy, near_matches_cover_case_prefixes_and_modules)
{
	EXPECT_NE(NULL, strstr(message(&self->kernel, "VFS_READ"), "mean vfs_read?"));
	EXPECT_NE(NULL, strstr(message(&self->kernel, "sys_getpid"), "__x64_sys_getpid"));
	EXPECT_NE(NULL, strstr(message(&self->kernel, "twin_c:work"), "twin_a or twin_b?"));
	EXPECT_NE(NULL, strstr(message(&self->kernel, "twin_b:vfs_read"), "vmlinux:vfs_read?"));
}

TEST_F(toy, malformed_entries_match_nothing)
{
	static const char * const entries[] = {
		"!", ":vfs_read", "twin_a:", "vfs_read+", "vfs_read+x", "vfs_read+0x100000000",
		"show@0", "show@", "vfs_*+4", "0x", "0xfffffffff81000100", "vfs-read", "vfs_[r",
		"vfs_r\u00e9ad", "[twin_a",
	};

	for (size_t i = 0; i < ARRAY_SIZE(entries); i++) {
		EXPECT_EQ(KT_SKIP_SYNTAX, reason(&self->kernel, entries[i]))
			TH_LOG("entry %s", entries[i]);
	}
}

TEST_F(toy, an_empty_list_is_an_error_and_never_everything)
{
	EXPECT_POINTS("", "# nothing\n");
	EXPECT_EQ(-ENOENT, self->kernel.err);
	EXPECT_POINTS("", "!vfs_read");
	EXPECT_EQ(-ENOENT, self->kernel.err);
	EXPECT_ERROR("only ! entries");
	EXPECT_EQ(-EINVAL, kt_list_add_entry(&self->kernel.list, " "));
}

TEST_F(toy, the_light_set_takes_what_the_kernel_has_without_complaint)
{
	kt_list_add_light(&self->kernel.list);
	EXPECT_STREQ("__x64_sys_getpid __arm64_sys_read finish_task_switch.isra.0",
		     toy_resolve_list(&self->kernel));
	EXPECT_EQ(0, self->kernel.resolved.skips.n);
}

TEST_F(toy, every_spelling_gives_its_one_point_after_a_reboot)
{
	char *all, *rest, *spelling;

	kt_list_add_all(&self->kernel.list);
	all = strdup(toy_resolve_list(&self->kernel));
	EXPECT_EQ(17, self->kernel.resolved.points.n);
	toy_reboot(&self->kernel);
	for (rest = all; (spelling = strsep(&rest, " "));)
		EXPECT_POINTS(spelling, spelling);
	free(all);
}

TEST_F(toy, matching_picks_only_listed_points)
{
	struct toy_kernel *toy = &self->kernel;

	EXPECT_STREQ("vfs_read", toy_match(toy, "vfs_read foo", "vfs_*"));
	EXPECT_STREQ("twin_a:work", toy_match(toy, "work", "work !twin_b:*"));
	EXPECT_STREQ("__do_sys_getpid", toy_match(toy, "__do_sys_getpid", "__x64_sys_getpid"));
	EXPECT_STREQ("vfs_read vfs_read+0x8", toy_match(toy, "vfs_read vfs_read+8", "vfs_read"));
	EXPECT_STREQ("vfs_read+0x8", toy_match(toy, "vfs_read vfs_read+8", "vfs_read+8"));
	EXPECT_STREQ("vfs_read+0x8", toy_match(toy, "vfs_read vfs_read+8", "0xffffffff81000108"));
	EXPECT_STREQ("", toy_match(toy, "vfs_read", "vfs_write"));
	EXPECT_EQ(-ENOENT, toy->err);
	ASSERT_EQ(1, toy->resolved.skips.n);
	EXPECT_EQ(KT_SKIP_NOT_LISTED, toy->resolved.skips.at[0].reason);
}

TEST_F(toy, a_refusal_counts_unless_its_glob_has_other_points)
{
	struct toy_kernel *toy = &self->kernel;

	EXPECT_POINTS("vfs_read vfs_write foobar", "vfs_* foobar");
	toy->resolved.points.at[0].state = KT_POINT_NO_HOOK;
	EXPECT_EQ(0, kt_resolved_warn_refused(&toy->resolved, &toy->symtab));
	toy->resolved.points.at[2].state = KT_POINT_NO_HOOK;
	EXPECT_EQ(1, kt_resolved_warn_refused(&toy->resolved, &toy->symtab));
}

/* Adds a module "big" of @count functions, 2,048 bytes apart, all with hooks. */
static void load_big(struct toy_kernel *toy, int count)
{
	size_t symbol_bytes, hook_bytes;
	char *symbols, *hooks;
	FILE *symbol_file = open_memstream(&symbols, &symbol_bytes);
	FILE *hook_file = open_memstream(&hooks, &hook_bytes);

	for (int i = 0; i < count; i++) {
		fprintf(symbol_file, "%llx t f%d\t[big]\n", TOY_MODULES + 0x100000 + i * 2048, i);
		fprintf(hook_file, "f%d [big]\n", i);
	}
	fclose(symbol_file);
	fclose(hook_file);
	kt_symtab_add_kallsyms(&toy->symtab, symbols, symbol_bytes);
	kt_resolver_set_hooks(&toy->resolver, hooks, hook_bytes);
	free(symbols);
	free(hooks);
}

TEST_F(toy, the_limit_on_points_is_exact_and_named)
{
	load_big(&self->kernel, KT_MAX_POINTS + 1);
	toy_resolve(&self->kernel, "big:* !f7");
	EXPECT_EQ(0, self->kernel.err);
	toy_resolve(&self->kernel, "big:*");
	EXPECT_EQ(-ERANGE, self->kernel.err);
	EXPECT_ERROR("250,000");
}

TEST_F(toy, the_limit_on_offset_points_is_exact_and_named)
{
	char entry[32];

	load_big(&self->kernel, 2);
	for (int i = 1; i <= KT_MAX_OFFSET_POINTS; i++) {
		snprintf(entry, sizeof(entry), "f0+%d", i);
		ASSERT_EQ(0, kt_list_add_entry(&self->kernel.list, entry));
	}
	toy_resolve_list(&self->kernel);
	EXPECT_EQ(0, self->kernel.err);
	ASSERT_EQ(0, kt_list_add_entry(&self->kernel.list, "f1+1"));
	toy_resolve_list(&self->kernel);
	EXPECT_EQ(-ERANGE, self->kernel.err);
	EXPECT_ERROR("1,024");
}

TEST_HARNESS_MAIN
