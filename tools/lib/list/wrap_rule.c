// SPDX-License-Identifier: GPL-2.0-only
/*
 * BTF describes the source, by name, and the calling convention says where that puts the
 * arguments. Every doubt counts against wrapping. selftests/slow/wrap_rule.sh checks the
 * outcome against machine code.
 */
#include "lib/list/wrap_rule.h"

#include <bpf/btf.h>

#include "lib/sym/names.h"

#define WORD_BYTES	8
#define MAX_NESTING	8
/* Clang can replace a pointer argument with this many of the values that it points to. */
#define PROMOTED_WORDS	3
/* GCC puts the part that it splits off a function no further from it than this. */
#define PART_REACH	(32 << 10)

static const struct btf_type *bare_type(const struct btf *btf, u32 id)
{
	int bare = btf__resolve_type(btf, id);

	return bare < 0 ? NULL : btf__type_by_id(btf, bare);
}

/*
 * Whether a value that lies at @offset in an argument is made of aligned integers alone.
 * x86-64 passes a struct in memory if a member is misaligned or, with Clang, of open length.
 * BTF has no alignments, so this takes the greatest that a member's size allows.
 */
static bool is_aligned_integers(const struct btf *btf, u32 id, u32 offset, int nesting)
{
	const struct btf_type *type = bare_type(btf, id);
	s64 bytes = btf__resolve_size(btf, id);

	if (!type || bytes < 0 || nesting > MAX_NESTING)
		return false;
	if (btf_is_array(type))
		return nesting && btf_array(type)->nelems &&
		       is_aligned_integers(btf, btf_array(type)->type, offset, nesting + 1);
	if (bytes && offset % (bytes & -bytes))
		return false;
	if (!btf_is_composite(type))
		return btf_is_int(type) || btf_is_any_enum(type) || btf_is_ptr(type);
	for (int i = 0; i < btf_vlen(type); i++)
		if (!btf_member_bitfield_size(type, i) &&
		    !is_aligned_integers(btf, btf_members(type)[i].type,
					 offset + btf_member_bit_offset(type, i) / 8, nesting + 1))
			return false;
	return true;
}

/* How many integer registers a value takes, or 0 if it is not sure to travel in them. */
static u32 words_of(const struct btf *btf, u32 id)
{
	s64 bytes = btf__resolve_size(btf, id);

	if (bytes > 2 * WORD_BYTES || !is_aligned_integers(btf, id, 0, 0))
		return 0;
	return bytes > WORD_BYTES ? 2 : 1;
}

static bool may_point_to_data(const struct btf *btf, u32 id)
{
	const struct btf_type *type = bare_type(btf, id), *target;

	if (!btf_is_ptr(type))
		return btf_is_composite(type) && type->size >= WORD_BYTES;
	target = bare_type(btf, type->type);
	return !target || !btf_is_func_proto(target);
}

static bool is_void(const struct btf *btf, u32 id)
{
	return !id || !bare_type(btf, id);
}

static bool fits_registers(enum kt_arch arch, const struct btf *btf, const struct btf_type *proto,
			   bool promoted)
{
	/* A result that is returned through memory takes a hidden pointer. */
	u32 used = !is_void(btf, proto->type) && !words_of(btf, proto->type);

	for (int i = 0; i < btf_vlen(proto); i++) {
		u32 id = btf_params(proto)[i].type, words = words_of(btf, id);

		if (!words)
			return false;
		/* arm64 may start a pair at an even register, and leave one unused. */
		if (words == 2 && arch == KT_ARCH_ARM64)
			used++;
		used += promoted && may_point_to_data(btf, id) ? words * PROMOTED_WORDS : words;
	}
	return used <= (arch == KT_ARCH_ARM64 ? 8 : 6);
}

static enum kt_wrap_verdict judge_prototype(const struct kt_wrap_rule *rule, const struct btf *btf,
					    u32 id, u64 address)
{
	const struct btf_type *proto = btf__type_by_id(btf, id);

	if (!proto || !btf_is_func_proto(proto))
		return KT_VERDICT_NO_PROTOTYPE;
	if (btf_vlen(proto) && !btf_params(proto)[btf_vlen(proto) - 1].type)
		return KT_VERDICT_VARIADIC;
	if (!fits_registers(rule->arch, btf, proto, false))
		return KT_VERDICT_STACK_ARGUMENTS;
	if (rule->clang && kt_map_find(&rule->globals, address, 0) == KT_MAP_NONE &&
	    !fits_registers(rule->arch, btf, proto, true))
		return KT_VERDICT_PROMOTION;
	return KT_VERDICT_WRAP;
}

/*
 * Whether another function of @self's image may have had the same name in its source. pahole
 * keeps one prototype for a name. Only some versions first check that the others agree, and
 * BTF does not tell which version made it. A namesake that was inlined everywhere leaves no
 * symbol, and is beyond this test.
 */
static bool has_namesake(struct kt_symtab *symtab, const struct kt_symbol *self)
{
	const struct kt_symbol *sym;

	kt_symtab_each_stem(sym, symtab, self->name) {
		const char *suffix;

		if (sym->image != self->image || sym->address == self->address ||
		    !(sym->flags & KT_SYM_TEXT))
			continue;
		suffix = strchrnul(sym->name, '.');
		if (strstr(suffix, ".cold"))
			continue;
		if (strncmp(suffix, ".part.", 6) || llabs((s64)(sym->address - self->address)) > PART_REACH)
			return true;
	}
	return false;
}

static void judge_function(const struct kt_wrap_rule *rule, const struct kt_image *image,
			   const struct btf *btf, const struct btf_type *function, u8 *verdicts)
{
	const char *name = btf__name_by_offset(btf, function->name_off) ?: "";
	const struct kt_symbol *sym;

	kt_symtab_each_stem(sym, rule->symtab, name) {
		u8 verdict;

		if (sym->image != image || !(sym->flags & KT_SYM_TEXT) || strcmp(sym->name, name))
			continue;
		verdict = has_namesake(rule->symtab, sym) ? KT_VERDICT_NAMESAKE :
			  judge_prototype(rule, btf, function->type, sym->address);
		verdicts[sym - image->symbols] = KT_MAX(verdicts[sym - image->symbols], verdict);
	}
}

static enum kt_wrap_verdict judge_name(const char *name)
{
	if (strchr(name, '.'))
		return KT_VERDICT_CLONE;
	/* One returns as another task. The other is kexec's, and clears the base of per-CPU data. */
	if (!strcmp(name, "__switch_to") || !strcmp(name, "load_segments"))
		return KT_VERDICT_SWITCHES_CONTEXT;
	return KT_VERDICT_NO_PROTOTYPE;
}

/* All the names of one address share the worst of their verdicts. */
static void judge_aliases(const struct kt_image *image, u8 *verdicts)
{
	const struct kt_symbol *symbols = image->symbols;

	for (size_t first = 0, end = 0; first < image->nr_symbols; first = end) {
		u8 worst = 0;

		for (; end < image->nr_symbols && symbols[end].address == symbols[first].address; end++) {
			u8 by_name = symbols[end].flags & KT_SYM_TEXT ? judge_name(symbols[end].name) : 0;

			worst = KT_MAX(worst, KT_MAX(verdicts[end], by_name));
		}
		memset(verdicts + first, worst, end - first);
	}
}

u8 *kt_wrap_rule_judge(const struct kt_wrap_rule *rule, const struct kt_image *image,
		       const struct btf *btf)
{
	const struct btf *base = btf ? btf__base_btf(btf) : NULL;
	u8 *verdicts = kt_zalloc(image->nr_symbols, sizeof(*verdicts));
	u32 end = btf ? btf__type_cnt(btf) : 0;

	for (u32 id = base ? btf__type_cnt(base) : 1; id < end; id++) {
		const struct btf_type *type = btf__type_by_id(btf, id);

		if (btf_is_func(type))
			judge_function(rule, image, btf, type, verdicts);
	}
	judge_aliases(image, verdicts);
	return verdicts;
}

void kt_wrap_rule_set_clang(struct kt_wrap_rule *rule, const char *kallsyms)
{
	rule->clang = true;
	/* Link-time optimisation can change any function. Only it gives initcalls such stubs. */
	if (strstr(kallsyms, " __initstub__"))
		return;
	for (const char *line = kallsyms; *line; line += !!*line) {
		char *rest;
		u64 address = strtoull(line, &rest, 16);

		if (!strncmp(rest, " T ", 3) || !strncmp(rest, " W ", 3))
			kt_map_add(&rule->globals, address, 0);
		line = strchrnul(rest, '\n');
	}
}

void kt_wrap_rule_free(struct kt_wrap_rule *rule)
{
	kt_map_free(&rule->globals);
}

const char *kt_wrap_verdict_text(enum kt_wrap_verdict verdict)
{
	static const char * const texts[KT_NR_VERDICTS] = {
		[KT_VERDICT_NO_PROTOTYPE]	= "not in BTF",
		[KT_VERDICT_WRAP]		= "fit to be wrapped",
		[KT_VERDICT_PROMOTION]		= "open to argument promotion",
		[KT_VERDICT_NAMESAKE]		= "named like another function",
		[KT_VERDICT_STACK_ARGUMENTS]	= "with arguments on the stack",
		[KT_VERDICT_VARIADIC]		= "variadic",
		[KT_VERDICT_CLONE]		= "cloned by the compiler",
		[KT_VERDICT_SWITCHES_CONTEXT]	= "returning in another context",
	};

	return texts[verdict];
}
