// SPDX-License-Identifier: GPL-2.0-only
/* Symbols from files, which the linker makes here to go with the made-up kernel. */
#include "lib/command.h"
#include "lib/sym/elf.h"
#include "lib/toy_fixture.h"

#define FUNCTION(name, at, bytes) \
	".org " #at "; .type " #name ", %function; " #name ": .skip " #bytes "; .size " #name \
	", " #bytes "\n"

static const char core[] = ".text\n"
	FUNCTION(vfs_read, 0x100, 0x20)
	FUNCTION(left_out, 0x180, 0x10)
	FUNCTION(vfs_write, 0x200, 0x20)
	".org 0x540; __x64_sys_getpid:\n"
	FUNCTION(__do_sys_getpid, 0x540, 0x10);

static const char module[] = ".text\n"
	FUNCTION(work, 0x10, 0x20)
	".bss\n"
	"total: .skip 4; .size total, 4\n"
	"left_out: .skip 4; .size left_out, 4\n"
	".section .modinfo, \"a\"; .asciz \"name=twin_b\"\n";

#define AS_CORE		"-e 0 -Ttext=0xffffffff80000000"
#define AS_MODULE	"-r"

static int make_file(const char *source, const char *how, const char *build_id)
{
	return command_run(NULL, "echo '%s' | as -o a.o && ld %s --build-id=%s -o toy a.o",
			   source, how, build_id);
}

static void set_build_id(struct toy_kernel *toy, const char *name)
{
	struct kt_image *image = kt_symtab_image(&toy->symtab, name);

	memcpy(image->build_id, "\x12\x34\x56\x78", 4);
	image->build_id_bytes = 4;
}

static const struct kt_symbol *find(struct toy_kernel *toy, u64 address)
{
	return kt_symtab_find(&toy->symtab, address, KT_TIME_NOW);
}

TEST_F(toy, a_vmlinux_adds_sizes_and_symbols_at_the_traced_offset)
{
	const struct kt_symbol *before = find(&self->kernel, TOY_TEXT + 0x120);
	struct kt_point alias = { .address = TOY_TEXT + 0x540, .alias = 1 };

	set_build_id(&self->kernel, "vmlinux");
	ASSERT_EQ(0, make_file(core, AS_CORE, "0x12345678"));
	ASSERT_EQ(0, kt_symtab_apply_elf(&self->kernel.symtab, "toy"));
	EXPECT_STREQ("vfs_read", before->name);
	EXPECT_EQ(NULL, find(&self->kernel, TOY_TEXT + 0x120));
	ASSERT_NE(NULL, find(&self->kernel, TOY_TEXT + 0x184));
	EXPECT_STREQ("left_out", find(&self->kernel, TOY_TEXT + 0x184)->name);
	EXPECT_STREQ("__x64_sys_getpid", kt_symtab_point(&self->kernel.symtab, &alias)->name);
}

TEST_F(toy, each_section_of_a_module_has_its_own_offset)
{
	set_build_id(&self->kernel, "twin_b");
	ASSERT_EQ(0, make_file(module, AS_MODULE, "0x12345678"));
	ASSERT_EQ(0, kt_symtab_apply_elf(&self->kernel.symtab, "toy"));
	EXPECT_EQ(0x20, find(&self->kernel, TOY_MODULES + 0x2010)->bytes);
	EXPECT_STREQ("left_out", find(&self->kernel, TOY_MODULES + 0xa004)->name);
}

TEST_F(toy, another_build_is_refused_and_changes_nothing)
{
	u64 version = self->kernel.symtab.version;

	set_build_id(&self->kernel, "vmlinux");
	ASSERT_EQ(0, make_file(core, AS_CORE, "0x12345679"));
	EXPECT_EQ(-ENOEXEC, kt_symtab_apply_elf(&self->kernel.symtab, "toy"));
	EXPECT_ERROR("build id is 12345679, and the traced vmlinux has 12345678");
	EXPECT_EQ(version, self->kernel.symtab.version);
}

TEST_F(toy, a_build_that_cannot_be_checked_is_refused)
{
	ASSERT_EQ(0, make_file(module, AS_MODULE, "0x12345678"));
	EXPECT_EQ(-ENOEXEC, kt_symtab_apply_elf(&self->kernel.symtab, "toy"));
	EXPECT_ERROR("the trace has no build id for twin_b");
	ASSERT_EQ(0, make_file(core, AS_CORE, "none"));
	EXPECT_EQ(-ENOEXEC, kt_symtab_apply_elf(&self->kernel.symtab, "toy"));
	EXPECT_ERROR("toy has no build id");
}

TEST_F(toy, stripped_cut_and_foreign_files_are_refused)
{
	set_build_id(&self->kernel, "vmlinux");
	ASSERT_EQ(0, make_file(core, AS_CORE " -s", "0x12345678"));
	EXPECT_EQ(-ENOEXEC, kt_symtab_apply_elf(&self->kernel.symtab, "toy"));
	EXPECT_ERROR("stripped");
	ASSERT_EQ(0, truncate("toy", 500));
	EXPECT_EQ(-ENOEXEC, kt_symtab_apply_elf(&self->kernel.symtab, "toy"));
	EXPECT_ERROR("cut or damaged");
	ASSERT_EQ(0, command_run(NULL, "echo text >toy"));
	EXPECT_EQ(-ENOEXEC, kt_symtab_apply_elf(&self->kernel.symtab, "toy"));
	EXPECT_ERROR("not an ELF file");
}

TEST_HARNESS_MAIN
