// SPDX-License-Identifier: GPL-2.0-only
/*
 * Which points are wrapped and which get kretprobes, in a made-up kernel. The rule's view of
 * prototypes is checked against real compilers, in slow/wrap_rule.sh.
 */
#include <bpf/btf.h>

#include "kselftest_harness.h"
#include "lib/list/returns.h"
#include "lib/sym/names.h"

static const char kallsyms[] =
	"ffffffff81000000 T plain\n"
	"ffffffff81000100 t plain.part.0\n"
	"ffffffff81000200 t plain.cold\n"
	"ffffffff81000300 t twin\n"
	"ffffffff81000400 t twin\n"
	"ffffffff81000500 t cloned\n"
	"ffffffff81000600 t cloned.isra.0\n"
	"ffffffff81000700 t aliased\n"
	"ffffffff81000700 t other.constprop.0\n"
	"ffffffff81000800 T undeclared_alias\n"
	"ffffffff81000800 t declared\n"
	"ffffffff81000900 T __switch_to\n"
	"ffffffff81000a00 T undeclared\n"
	"ffffffff81000b00 t local\n"
	"ffffffff81000c00 t parted\n"
	"ffffffff81000d00 T schedule_work\n"
	"ffffffff81000e00 T get_kprobe\n"
	"ffffffff81000f00 T register_kprobe\n"
	"ffffffff81800000 t parted.part.0\n"
	"ffffffff81900000 T __sched_text_start\n"
	"ffffffff81900100 T schedule_timeout\n"
	"ffffffff81900200 T mutex_lock\n"
	"ffffffff81900300 T preempt_schedule\n"
	"ffffffff81900400 T __sched_text_end\n"
	"ffffffffc0000000 t plain\t[mod]\n";

FIXTURE(rule) {
	struct kt_symtab symtab;
	struct kt_wrap_rule rule;
	struct btf *btf;
};

FIXTURE_SETUP(rule)
{
	static const char * const names[] = {
		"plain", "twin", "cloned", "aliased", "declared", "__switch_to", "local", "parted",
	};
	int pointer, proto;

	ASSERT_EQ(0, kt_symtab_add_kallsyms(&self->symtab, kallsyms, strlen(kallsyms)));
	self->rule = (struct kt_wrap_rule){ .symtab = &self->symtab, .arch = KT_ARCH_X86_64 };
	self->btf = btf__new_empty();
	pointer = btf__add_ptr(self->btf, 0);
	proto = btf__add_func_proto(self->btf, 0);
	for (int i = 0; i < 3; i++)
		btf__add_func_param(self->btf, "p", pointer);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		btf__add_func(self->btf, names[i], BTF_FUNC_STATIC, proto);
}

FIXTURE_TEARDOWN(rule)
{
	btf__free(self->btf);
	kt_wrap_rule_free(&self->rule);
	kt_symtab_free(&self->symtab);
}

static const struct kt_symbol *symbol(struct kt_symtab *symtab, const char *name)
{
	const struct kt_symbol *sym;

	kt_symtab_each_stem(sym, symtab, name)
		if (!strcmp(sym->name, name))
			return sym;
	abort();
}

static int judge(struct kt_wrap_rule *rule, const struct btf *btf, const struct kt_symbol *sym)
{
	u8 *verdicts = kt_wrap_rule_judge(rule, sym->image, btf);
	int verdict = verdicts[sym - sym->image->symbols];

	free(verdicts);
	return verdict;
}

#define VERDICT(name)	judge(&self->rule, self->btf, symbol(&self->symtab, name))

TEST_F(rule, a_prototype_counts_only_if_it_is_sure_to_be_the_functions_own)
{
	EXPECT_EQ(KT_VERDICT_WRAP, VERDICT("plain"));
	EXPECT_EQ(KT_VERDICT_WRAP, VERDICT("undeclared_alias"));
	EXPECT_EQ(KT_VERDICT_NO_PROTOTYPE, VERDICT("undeclared"));
	EXPECT_EQ(KT_VERDICT_CLONE, VERDICT("plain.part.0"));
	EXPECT_EQ(KT_VERDICT_CLONE, VERDICT("aliased"));
	EXPECT_EQ(KT_VERDICT_NAMESAKE, VERDICT("twin"));
	EXPECT_EQ(KT_VERDICT_NAMESAKE, VERDICT("cloned"));
	EXPECT_EQ(KT_VERDICT_NAMESAKE, VERDICT("parted"));
	EXPECT_EQ(KT_VERDICT_SWITCHES_CONTEXT, VERDICT("__switch_to"));
}

TEST_F(rule, a_module_never_borrows_the_kernels_prototype)
{
	const struct kt_symbol *in_module = kt_symtab_image(&self->symtab, "mod")->symbols;
	struct btf *split = btf__new_empty_split(self->btf);

	EXPECT_EQ(KT_VERDICT_NO_PROTOTYPE, judge(&self->rule, NULL, in_module));
	EXPECT_EQ(KT_VERDICT_NO_PROTOTYPE, judge(&self->rule, split, in_module));
	btf__add_func(split, "plain", BTF_FUNC_STATIC, btf__add_func_proto(split, 0));
	EXPECT_EQ(KT_VERDICT_WRAP, judge(&self->rule, split, in_module));
	btf__free(split);
}

TEST_F(rule, clang_may_change_local_functions_and_with_lto_any)
{
	EXPECT_EQ(KT_VERDICT_WRAP, VERDICT("local"));
	kt_wrap_rule_set_clang(&self->rule, kallsyms);
	EXPECT_EQ(KT_VERDICT_PROMOTION, VERDICT("local"));
	EXPECT_EQ(KT_VERDICT_WRAP, VERDICT("plain"));
	kt_wrap_rule_free(&self->rule);
	kt_wrap_rule_set_clang(&self->rule, "ffffffff81000000 T plain\n"
					    "ffffffff83000000 T __initstub__kmod_main__1_2_f6\n");
	EXPECT_EQ(KT_VERDICT_PROMOTION, VERDICT("plain"));
}

TEST_F(rule, sleepers_and_machinery_are_told_from_their_neighbours)
{
	struct kt_text_range scheduler = kt_scheduler_text(&self->symtab);

	EXPECT_TRUE(kt_is_sleeping_function(scheduler, symbol(&self->symtab, "schedule_timeout")));
	EXPECT_FALSE(kt_is_sleeping_function(scheduler, symbol(&self->symtab, "schedule_work")));
	EXPECT_FALSE(kt_is_sleeping_function(scheduler, symbol(&self->symtab, "mutex_lock")));
	EXPECT_FALSE(kt_is_sleeping_function(scheduler, symbol(&self->symtab, "preempt_schedule")));
	EXPECT_TRUE(kt_is_kretprobe_machinery(symbol(&self->symtab, "get_kprobe")));
	EXPECT_FALSE(kt_is_kretprobe_machinery(symbol(&self->symtab, "register_kprobe")));
}

TEST_F(rule, a_hook_is_shared_unless_ktracer_alone_holds_it)
{
	char text[] = "plain [mod] (1)  \ttramp: 0xffffffffc0200000 (function_trace_call+0x0/0x140)\n"
		      "local (2) R  \ttramp: ERROR!\n"
		      "\tdirect-->bpf_trampoline_1+0x0/0x100\n"
		      "parted (1)\n"
		      "mutex_lock (1)  \ttramp: 0xffffffffc0201000 (kt_hook+0x0/0x90 [ktracer])\n";
	struct kt_map own = {}, shared = {};

	kt_map_add(&own, symbol(&self->symtab, "local")->address, 0);
	kt_map_add(&own, symbol(&self->symtab, "parted")->address, 0);
	kt_find_shared_hooks(&self->symtab, text, &own, &shared);
	EXPECT_EQ(2, shared.n);
	EXPECT_EQ(0, kt_map_find(&shared, 0xffffffffc0000000, 0));
	EXPECT_EQ(1, kt_map_find(&shared, symbol(&self->symtab, "local")->address, 0));
	kt_map_free(&own);
	kt_map_free(&shared);
}

/* Gives a letter for each way: k for a kretprobe, w for wrapping and - for none. */
static const char *choose(size_t room, bool reluctant)
{
	static char ways[16];
	struct kt_return returns[] = {
		{}, {},
		{ .named = true, .implied = true },
		{ .wrappable = true, .shared = true }, { .wrappable = true, .shared = true },
		{ .wrappable = true, .sleeps = true },
		{ .point.flags = KT_POINTF_GRAPH },
		{ .named = true },
		{ .named = true, .point.flags = KT_POINTF_STOP_SLOW },
		{ .named = true, .wrappable = true },
		{ .named = true, .refusal = KT_POINT_NO_RETURN },
	};

	kt_returns_choose(returns, ARRAY_SIZE(returns), room, reluctant);
	for (size_t i = 0; i < ARRAY_SIZE(returns); i++)
		ways[i] = "-wk"[returns[i].way];
	return ways;
}

TEST(kretprobes_go_by_rank_and_to_a_crowd_only_if_it_fits)
{
	EXPECT_STREQ("---www---w-", choose(0, false));
	EXPECT_STREQ("---www--kw-", choose(1, false));
	EXPECT_STREQ("---www-kkw-", choose(2, false));
	EXPECT_STREQ("---wwwkkkw-", choose(3, false));
	EXPECT_STREQ("---wwkkkkw-", choose(4, false));
	EXPECT_STREQ("--kwwkkkkw-", choose(5, false));
	EXPECT_STREQ("---kkkkkkw-", choose(6, false));
	EXPECT_STREQ("--kkkkkkkw-", choose(8, false));
	EXPECT_STREQ("kkkkkkkkkw-", choose(9, false));
	EXPECT_STREQ("---wwwkkkw-", choose(512, true));
}

TEST(a_point_without_a_return_keeps_only_what_an_entry_can_do)
{
	struct kt_return ret = {
		.point.flags = KT_POINTF_RETURNS | KT_POINTF_GRAPH | KT_POINTF_DEPTH(3) |
			       KT_POINTF_STOP | KT_POINTF_STOP_SLOW,
		.point.slow_ns = 5,
		.way = KT_RETURN_KRETPROBE,
	};

	EXPECT_EQ(ret.point.flags, kt_return_point(&ret).flags);
	kt_return_refuse(&ret, KT_POINT_BLACKLISTED);
	EXPECT_EQ(KT_POINTF_STOP, kt_return_point(&ret).flags);
	EXPECT_EQ(0, kt_return_point(&ret).slow_ns);
}

TEST_HARNESS_MAIN
