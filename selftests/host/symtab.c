// SPDX-License-Identifier: GPL-2.0-only
/* Addresses to names, over time; and the variables of --global. */
#include "lib/sym/bpf.h"
#include "lib/toy_fixture.h"

#define LATE	(TOY_MODULES + 0x100000)

static const char *name_at(struct toy_kernel *toy, u64 address, u64 time)
{
	const struct kt_symbol *sym = kt_symtab_find(&toy->symtab, address, time);

	return sym ? sym->name : "unknown";
}

#define EXPECT_AT(name, address, time) \
	EXPECT_STREQ(name, name_at(&self->kernel, address, time))
#define EXPECT_NOW(name, address)	EXPECT_AT(name, address, KT_TIME_NOW)

/* A module with a function at LATE, and an init function a page on. */
struct stay {
	struct kt_history_module module;
	struct kt_history_symbol symbols[2];
	char names[2][16];
};

static struct stay make_stay(u32 id, const char *name, u64 load_time, u64 unload_time)
{
	struct stay stay = {
		.module = {
			.head = { sizeof(stay), KT_HIST_MODULE, id, sizeof(stay.module) },
			.load_time = load_time,
			.live_time = load_time + 10,
			.unload_time = unload_time,
			.nr_symbols = 2,
		},
		.symbols = {
			{ LATE + 0x1000, 32, offsetof(struct stay, names[1]),
			  KT_SYM_TEXT | KT_SYM_INIT },
			{ LATE, 32, offsetof(struct stay, names[0]), KT_SYM_TEXT },
		},
		.names[1] = "setup",
	};

	snprintf(stay.module.name, sizeof(stay.module.name), "%s", name);
	snprintf(stay.names[0], sizeof(stay.names[0]), "in_%s", name);
	return stay;
}

static int add_stay(struct toy_kernel *toy, struct stay stay)
{
	return kt_symtab_add_history(&toy->symtab, &stay.module, sizeof(stay));
}

TEST_F(toy, padding_mapping_symbols_and_per_cpu_offsets_name_nothing)
{
	EXPECT_NOW("vfs_read", TOY_TEXT + 0x100);
	EXPECT_NOW("vfs_read", TOY_TEXT + 0x104);
	EXPECT_NOW("vfs_read", TOY_TEXT + 0x148);
	EXPECT_NOW("vfs_read", TOY_TEXT + 0x1ef);
	EXPECT_NOW("unknown", TOY_TEXT + 0x1f0);
	EXPECT_NOW("unknown", 0);
	EXPECT_NOW("unknown", 0x1000);
}

TEST_F(toy, nothing_lies_past_an_end_or_in_freed_text)
{
	EXPECT_NOW("unknown", TOY_TEXT + 0x700);
	EXPECT_AT("unknown", TOY_TEXT + 0x3100, 1000);
	EXPECT_NOW("last_variable", TOY_TEXT + 0x400f);
	EXPECT_NOW("unknown", TOY_TEXT + 0x4010);
	EXPECT_NOW("unknown", TOY_MODULES + 0x30000);
	EXPECT_NOW("unknown", ~0ULL);
}

TEST_F(toy, modules_may_interleave)
{
	EXPECT_NOW("probe", TOY_MODULES + 0x90);
	EXPECT_NOW("unknown", TOY_MODULES + 0x1000);
	EXPECT_NOW("work", TOY_MODULES + 0x2020);
	EXPECT_NOW("total", TOY_MODULES + 0x8000);
}

TEST_F(toy, an_address_keeps_the_name_that_it_had_then)
{
	struct kt_point point = { .address = LATE, .listed_time = 150 };
	char spelling[KT_SPELLING_MAX];

	ASSERT_EQ(0, add_stay(&self->kernel, make_stay(1, "a", 100, 0)));
	EXPECT_NOW("in_a", LATE);
	ASSERT_EQ(0, add_stay(&self->kernel, make_stay(1, "a", 100, 200)));
	ASSERT_EQ(0, add_stay(&self->kernel, make_stay(2, "b", 300, 0)));
	EXPECT_AT("unknown", LATE, 99);
	EXPECT_AT("in_a", LATE, 199);
	EXPECT_AT("unknown", LATE, 250);
	EXPECT_AT("in_b", LATE, 300);
	EXPECT_AT("in_a", LATE, 100);
	EXPECT_AT("unknown", LATE + 32, 100);
	EXPECT_STREQ("a:in_a", kt_point_spelling(&self->kernel.symtab, &point, spelling));
}

TEST_F(toy, init_text_has_a_name_only_while_it_runs)
{
	ASSERT_EQ(0, add_stay(&self->kernel, make_stay(1, "a", 100, 0)));
	EXPECT_AT("setup", LATE + 0x1000, 105);
	EXPECT_AT("unknown", LATE + 0x1000, 110);
}

TEST_F(toy, history_replaces_what_kallsyms_showed_of_a_module)
{
	ASSERT_EQ(0, add_stay(&self->kernel, make_stay(1, "twin_b", 100, 0)));
	EXPECT_NOW("unknown", TOY_MODULES + 0x2010);
	EXPECT_POINTS("twin_a:work", "work");
}

TEST_F(toy, a_damaged_history_entry_adds_nothing)
{
	struct stay stay = make_stay(1, "a", 100, 0);

	EXPECT_EQ(-EBADMSG, kt_symtab_add_history(&self->kernel.symtab, &stay.module, 150));
	stay.symbols[1].name = sizeof(stay);
	EXPECT_EQ(-EBADMSG, add_stay(&self->kernel, stay));
	stay.module.nr_symbols = ~0U;
	EXPECT_EQ(-EBADMSG, add_stay(&self->kernel, stay));
	EXPECT_NOW("unknown", LATE);
}

TEST_F(toy, a_point_with_no_usable_name_is_spelt_as_an_address)
{
	struct kt_point point = { .address = LATE };
	char spelling[KT_SPELLING_MAX];

	EXPECT_STREQ("0xffffffffc0100000",
		     kt_point_spelling(&self->kernel.symtab, &point, spelling));
	ASSERT_EQ(0, add_stay(&self->kernel, make_stay(1, "a\n*", 100, 0)));
	EXPECT_STREQ("0xffffffffc0100000",
		     kt_point_spelling(&self->kernel.symtab, &point, spelling));
}

TEST(hidden_addresses_name_the_sysctl)
{
	static const char text[] = "0000000000000000 T vfs_read\n0000000000000000 t f\t[m]\n";
	struct kt_symtab symtab = {};

	EXPECT_EQ(-EPERM, kt_symtab_add_kallsyms(&symtab, text, strlen(text)));
	EXPECT_ERROR("kernel.kptr_restrict");
	EXPECT_EQ(0, symtab.images.n);
}

/* "NAME OFFSET BYTES", or the error. */
static const char *global(struct toy_kernel *toy, const char *spec)
{
	struct kt_global found;

	if (kt_global_resolve(&toy->symtab, spec, &found))
		return kt_error();
	snprintf(toy->points, sizeof(toy->points), "%s %llx %u", found.name, found.address & 0xffff,
		 found.bytes);
	return toy->points;
}

TEST_F(toy, a_global_is_as_wide_as_its_symbol_unless_told)
{
	EXPECT_STREQ("jiffies 2000 8", global(&self->kernel, "jiffies"));
	EXPECT_STREQ("jiffies 2000 2", global(&self->kernel, "jiffies:2"));
	EXPECT_STREQ("jiffies+4 2004 4", global(&self->kernel, "jiffies+4"));
	EXPECT_STREQ("nr_threads 2008 4", global(&self->kernel, "nr_threads"));
	EXPECT_STREQ("a_flag 200c 1", global(&self->kernel, "a_flag"));
	EXPECT_STREQ("twin_b:total a000 8", global(&self->kernel, "twin_b:total"));
}

TEST_F(toy, a_bad_global_is_refused_with_the_cause)
{
	static const char * const cases[][2] = {
		{ "jiffies:3", "1, 2, 4 or 8" },
		{ "jiffies+8", "past the variable's end" },
		{ "a_table:4", "not aligned" },
		{ "vfs_read", "a function" },
		{ "total", "2 variables" },
		{ "jifies", "did you mean jiffies?" },
		{ "cpu_number", "per-CPU" },
		{ "jif*", "NAME" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		EXPECT_NE(NULL, strstr(global(&self->kernel, cases[i][0]), cases[i][1]))
			TH_LOG("%s: %s", cases[i][0], kt_error());
	}
}

/* This fixture is laid out as kallsyms is on x86-64 with Linux 7.3. */
TEST(boot_aliases_data_of_type_t_and_per_cpu_variables_in_the_init_range)
{
	static const char kallsyms[] =
		"ffffffff81000000 T __pi___strlen\n"
		"ffffffff81000000 T __pi_strlen\n"
		"ffffffff81000000 T strlen\n"
		"ffffffff81000040 T __pi_only_at_boot\n"
		"ffffffff81000080 T _etext\n"
		"ffffffff81800000 T _sdata\n"
		"ffffffff81800040 T jiffies_64\n"
		"ffffffff81800048 T _edata\n"
		"ffffffff82000000 T _sinittext\n"
		"ffffffff82000000 B __init_begin\n"
		"ffffffff82001000 T _einittext\n"
		"ffffffff82002000 D runqueues\n"
		"ffffffff82003000 D __init_end\n";
	struct kt_symtab symtab = {};
	struct kt_global global;

	ASSERT_EQ(0, kt_symtab_add_kallsyms(&symtab, kallsyms, strlen(kallsyms)));
	EXPECT_STREQ("strlen", kt_symtab_find(&symtab, 0xffffffff81000008, KT_TIME_NOW)->name);
	EXPECT_STREQ("__pi_only_at_boot",
		     kt_symtab_find(&symtab, 0xffffffff81000048, KT_TIME_NOW)->name);
	EXPECT_EQ(0, kt_global_resolve(&symtab, "jiffies_64:8", &global));
	EXPECT_EQ(-EINVAL, kt_global_resolve(&symtab, "runqueues", &global));
	EXPECT_NE(NULL, strstr(kt_error(), "per-CPU"));
	kt_symtab_free(&symtab);
}

static const char *name_in(struct kt_symtab *symtab, u64 address, u64 time)
{
	const struct kt_symbol *symbol = kt_symtab_find(symtab, address, time);

	return symbol ? symbol->name : "unknown";
}

/* kallsyms may be read before the changes or after them, and here shows the last program. */
TEST(bpf_programs_take_turns_at_an_address)
{
	static const char kallsyms[] =
		"ffffffffc0000f00 t bpf_prog_3\t[bpf]\n"
		"ffffffffc0008f80 t bpf_trampoline_1\t[bpf]\n";
	const u64 at = 0xffffffffc0000f00;
	struct kt_symtab symtab = {};

	ASSERT_EQ(0, kt_symtab_add_kallsyms(&symtab, kallsyms, strlen(kallsyms)));
	kt_bpf_note_unload(&symtab, &(struct kt_bpf_code){ at, 0x3000, "bpf_prog_1" }, 100);
	kt_bpf_note_load(&symtab, &(struct kt_bpf_code){ at, 0x10, "bpf_prog_2" }, 200);
	kt_bpf_note_unload(&symtab, &(struct kt_bpf_code){ at, 0x10, "bpf_prog_2" }, 300);
	kt_bpf_note_load(&symtab, &(struct kt_bpf_code){ at, 0x2000, "bpf_prog_3" }, 400);

	EXPECT_STREQ("bpf_prog_1", name_in(&symtab, at + 0x2fff, 50));
	EXPECT_STREQ("bpf_prog_1", name_in(&symtab, at, 50));
	EXPECT_STREQ("unknown", name_in(&symtab, at, 150));
	EXPECT_STREQ("bpf_prog_2", name_in(&symtab, at, 250));
	EXPECT_STREQ("unknown", name_in(&symtab, at + 0x10, 250));
	EXPECT_STREQ("unknown", name_in(&symtab, at, 350));
	EXPECT_STREQ("bpf_prog_3", name_in(&symtab, at + 0x1fff, 450));
	EXPECT_STREQ("bpf_trampoline_1", name_in(&symtab, 0xffffffffc0009010, 450));
	kt_symtab_free(&symtab);
}

TEST_HARNESS_MAIN
