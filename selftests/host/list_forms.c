// SPDX-License-Identifier: GPL-2.0-only
/* Lists as people paste and save them. */
#include "lib/toy_fixture.h"

/* Exactly these points, and no complaint. */
#define EXPECT_CLEAN(points, text) do {				\
	EXPECT_POINTS(points, text);				\
	EXPECT_EQ(0, self->kernel.resolved.skips.n);		\
} while (0)

#define BOTH "vfs_read vfs_write"

TEST_F(toy, separators_and_comments)
{
	EXPECT_CLEAN(BOTH, "vfs_read,vfs_write");
	EXPECT_CLEAN(BOTH, " vfs_read ;;\tvfs_write, ");
	EXPECT_CLEAN(BOTH, "# foo\nvfs_read # 12, foo\n\nvfs_write#foo");
	EXPECT_CLEAN("vfs_read twin_b:work", "work [twin_b], vfs_read");
}

TEST_F(toy, quotes_and_parentheses)
{
	EXPECT_CLEAN(BOTH, "\"vfs_read\",'vfs_write'");
	EXPECT_CLEAN(BOTH, "`vfs_read()` \u201cvfs_write\u201d");
	EXPECT_CLEAN(BOTH, "vfs_read(), vfs_write ();");
}

TEST_F(toy, a_star_in_a_prototype_is_no_glob)
{
	EXPECT_CLEAN("vfs_read", "vfs_read(struct file *, void (*)(int), char *)");
	EXPECT_CLEAN("vfs_read", "vfs_read (struct file *");
}

TEST_F(toy, a_star_of_markdown_is_no_glob)
{
	EXPECT_CLEAN(BOTH, "* vfs_read\n- `vfs_write`");
	EXPECT_CLEAN("vfs_read", "* vfs_read+0x1a/0x80");
	EXPECT_POINTS("", "**vfs**");
	EXPECT_CLEAN("vfs_read", "**vfs_read**");
}

TEST_F(toy, stack_traces)
{
	EXPECT_CLEAN(BOTH " foobar twin_b:work",
		     "[   12.345678] RIP: 0010:foobar+0x1a/0x80\n"
		     "[   12.345679] Call Trace:\n"
		     "[   12.345680]  <TASK>\n"
		     "[   12.345681]  ? vfs_read+0x1a/0x80\n"
		     "Dec 25 10:00:00 box kernel:  work+0x5/0x20 [twin_b 0123abcd]\n"
		     "[<0>] vfs_write+0x0/0x10\n"
		     " </TASK>\n");
	EXPECT_CLEAN(BOTH, "pc : vfs_read+0x8/0x80\n vfs_write+0x4/0x10 (P)\n");
	EXPECT_CLEAN(BOTH, "vfs_read vfs_write+0x4/0x10");
	EXPECT_CLEAN("vfs_read", "WARNING: CPU: 0 PID: 1 at fs/foo.c:12 vfs_read+0x8/0x80");
}

TEST_F(toy, symbol_table_lines_of_another_boot_go_by_name)
{
	EXPECT_CLEAN(BOTH " foobar twin_b:work",
		     "ffffffff9a000300 T vfs_read\n"
		     "0000000000000000 t work\t[twin_b]\n"
		     "ffffffff9a000400 0000000000000040 T vfs_write\n"
		     "ffffffff9a000504 foobar\n");
}

TEST_F(toy, a_kallsyms_line_of_this_boot_means_one_function)
{
	EXPECT_CLEAN("show@3", "ffffffff810005c0 t show\n");
}

TEST_F(toy, line_ends_and_invisible_characters)
{
	EXPECT_CLEAN(BOTH, "\xef\xbb\xbfvfs_read\r\nvfs_write\r\n\x1a");
	EXPECT_CLEAN(BOTH, "vfs_read\u00a0vfs_\u200bwrite");
	EXPECT_CLEAN(BOTH, "# caf\u00e9\rvfs_read\rvfs_write");
	EXPECT_CLEAN("vfs_read", "\033[01;31m\033[Kvfs_\033[m\033[Kread");
	EXPECT_POINTS("vfs_read", "vfs_read\r\n\r\ntypo\r\n");
	ASSERT_EQ(1, self->kernel.resolved.skips.n);
	EXPECT_EQ(3, self->kernel.resolved.skips.at[0].entry->line);
}

TEST_F(toy, other_encodings_are_refused_with_the_way_to_convert_them)
{
	static const u16 utf16[] = u"\ufeffvfs_read\r\n";
	static const char * const damaged[] = {
		"vfs_read\n# caf\xe9\n", "vfs_read\n\xc0\xaa", "vfs_read\n\xe2\x80",
	};

	for (size_t with_mark = 0; with_mark < 2; with_mark++) {
		EXPECT_STREQ("", toy_resolve_bytes(&self->kernel, utf16 + !with_mark, 20));
		EXPECT_EQ(-EILSEQ, self->kernel.err);
		EXPECT_ERROR("list is not UTF-8 text (line 1)");
		EXPECT_ERROR("iconv -f UTF-16 -t UTF-8 'list'");
	}
	for (size_t i = 0; i < ARRAY_SIZE(damaged); i++) {
		EXPECT_POINTS("", damaged[i]);
		EXPECT_ERROR("list is not UTF-8 text (line 2)");
	}
}

TEST_F(toy, a_binary_file_is_refused)
{
	EXPECT_EQ(-EILSEQ, kt_list_add_file(&self->kernel.list, "/proc/self/exe"));
	EXPECT_ERROR("is not UTF-8 text");
	EXPECT_EQ(0, self->kernel.list.entries.n);
}

TEST_F(toy, the_limit_on_size_is_exact_and_named)
{
	char *text = memset(malloc(KT_LIST_MAX_BYTES + 1), '#', KT_LIST_MAX_BYTES + 1);

	*stpcpy(text, "vfs_read") = '#';
	EXPECT_STREQ("vfs_read", toy_resolve_bytes(&self->kernel, text, KT_LIST_MAX_BYTES));
	toy_resolve_bytes(&self->kernel, text, KT_LIST_MAX_BYTES + 1);
	EXPECT_EQ(-EFBIG, self->kernel.err);
	EXPECT_EQ(-EFBIG, kt_list_add_file(&self->kernel.list, "/dev/zero"));
	EXPECT_ERROR("16 MiB");
	free(text);
}

TEST_HARNESS_MAIN
