// SPDX-License-Identifier: GPL-2.0-only
/* Turns an expression of C into a chain of offsets and loads. */
#include <stdint.h>
#include <stdio.h>

#include "lib/probe/parser.h"
#include "lib/sym/names.h"

#define WORD_BITS	64
#define WITHOUT_TYPES	"arg0 to arg5, retval, duration, current and variables still work"

/* How to get from each of these structs to its name. */
static const struct {
	const char *tag, *members;
} named_structs[] = {
	{ "filename", ".name" },
	{ "file", ".f_path.dentry->d_name.name" },
	{ "path", ".dentry->d_name.name" },
	{ "dentry", ".d_name.name" },
	{ "task_struct", ".comm" },
	{ "net_device", ".name" },
};

/* ---- Steps along a chain ---- */

static s64 size_of(const struct btf *btf, struct kt_type type, s64 if_unknown)
{
	const struct btf_type *bare = kt_type_bare(btf, type);

	if (!bare)
		return type.star ? (s64)sizeof(u64) : if_unknown;
	return btf_is_composite(bare) ? bare->size : btf__resolve_size(btf, type.id);
}

static int advance(struct kt_parser *parser, struct kt_expression *expr, s64 bytes)
{
	s32 *offset = &expr->fetch.offsets[expr->fetch.nr_loads];

	if (__builtin_add_overflow(*offset, bytes, offset))
		return kt_parser_fail(parser, expr->start, "that lies more than 2 GiB away");
	return 0;
}

static int load(struct kt_parser *parser, struct kt_expression *expr)
{
	if (!expr->in_memory)
		return 0;
	if (expr->fetch.nr_loads == KT_MAX_LOADS)
		return kt_parser_fail(parser, expr->start, "the limit is %d loads for a value",
				      KT_MAX_LOADS);
	expr->fetch.nr_loads++;
	expr->in_memory = false;
	return 0;
}

static int follow_pointer(struct kt_parser *parser, struct kt_expression *expr,
			  struct kt_type pointee)
{
	int err = load(parser, expr);

	expr->in_memory = true;
	expr->type = pointee;
	return err;
}

static int refuse_untyped(struct kt_parser *parser, const struct kt_expression *expr, const char *at)
{
	if (!parser->btf)
		return kt_parser_fail(parser, at, "members need BTF, which this kernel lacks; %s",
				      WITHOUT_TYPES);
	return kt_parser_fail(parser, at, "the type of '%s' is not known; give it, as in %s",
			      expr->word,
			      "((struct file *)arg0)->f_flags or ((struct task_struct)init_task).pid");
}

static int parse_member(struct kt_parser *parser, struct kt_expression *expr, const char *at)
{
	const struct btf_type *type;
	struct kt_member member;
	struct kt_type pointee;
	bool is_pointer = kt_type_is_pointer(parser->btf, expr->type, &pointee);
	int err = is_pointer ? follow_pointer(parser, expr, pointee) : 0;

	if (err)
		return err;
	type = kt_type_bare(parser->btf, expr->type);
	if (!type || btf_is_void(type) || btf_is_fwd(type))
		return refuse_untyped(parser, expr, at);
	if (!btf_is_composite(type))
		return kt_parser_fail(parser, at, "'%s' has no members", expr->word);
	if (is_pointer != (*at == '-'))
		return kt_parser_fail(parser, at, "'%s' is %s pointer, so use '%s'", expr->word,
				      is_pointer ? "a" : "no", is_pointer ? "->" : ".");
	at = kt_scan_blanks(parser);
	if (!kt_scan_word(parser, expr->word))
		return kt_parser_fail(parser, at, "expected the name of a member");
	if (kt_type_member(parser->btf, type, expr->word, &member))
		return kt_parser_fail(parser, at, "%s", kt_error());

	expr->type = (struct kt_type){ .id = member.type };
	expr->bits = member.bits;
	expr->bit_offset += expr->in_memory ? member.bit_offset % 8 : member.bit_offset;
	return expr->in_memory ? advance(parser, expr, (s64)member.bit_offset / 8) : 0;
}

static int parse_index(struct kt_parser *parser, struct kt_expression *expr, const char *at)
{
	const struct btf_type *type = kt_type_bare(parser->btf, expr->type);
	const struct btf_array *array = type && btf_is_array(type) ? btf_array(type) : NULL;
	const char *number = kt_scan_blanks(parser);
	struct kt_type element;
	char word[KT_MAX_WORD];
	s64 bytes;
	u64 index;
	int err = 0;

	if (!kt_scan_number(parser, word) || !kt_parse_u64(word, &index) || index > INT32_MAX)
		return kt_parser_fail(parser, number, "an index is a number from 0, below 2^31");
	if (array && array->nelems && index >= array->nelems)
		return kt_parser_fail(parser, number, "'%s' has only %u elements", expr->word,
				      array->nelems);
	if (array)
		expr->type = (struct kt_type){ .id = array->type };
	else if (kt_type_is_pointer(parser->btf, expr->type, &element))
		err = follow_pointer(parser, expr, element);
	else if (type)
		return kt_parser_fail(parser, at, "'%s' is no array and no pointer", expr->word);
	bytes = size_of(parser->btf, expr->type, 0);
	if (bytes <= 0)
		return refuse_untyped(parser, expr, at);
	if (expr->in_memory)
		err = err ?: advance(parser, expr, bytes * (s64)index);
	else
		expr->bit_offset += 8 * bytes * index;
	return err ?: kt_scan_expect(parser, "]");
}

static int parse_suffixes(struct kt_parser *parser, struct kt_expression *expr)
{
	for (int err = 0;;) {
		const char *at = kt_scan_blanks(parser);

		if (err)
			return err;
		if (kt_scan(parser, "->") || kt_scan(parser, "."))
			err = parse_member(parser, expr, at);
		else if (kt_scan(parser, "["))
			err = parse_index(parser, expr, at);
		else
			return 0;
	}
}

/* ---- Where a chain starts ---- */

static const char *parameter_name(const struct kt_parser *parser, u32 index)
{
	return btf__name_by_offset(parser->btf, parser->params[index].name_off) ?: "";
}

void kt_expression_argument(const struct kt_parser *parser, u32 index, struct kt_expression *expr)
{
	bool typed = index < parser->nr_in_registers;

	*expr = (struct kt_expression){
		.fetch.from = index,
		.type.id = typed ? parser->params[index].type : 0,
		.start = parser->at,
	};
	if (typed && *parameter_name(parser, index))
		snprintf(expr->word, sizeof(expr->word), "%s", parameter_name(parser, index));
	else
		snprintf(expr->word, sizeof(expr->word), "arg%u", index);
}

static int parameter_index(const struct kt_parser *parser, const char *word)
{
	for (u32 i = 0; i < parser->nr_params; i++)
		if (!strcmp(parameter_name(parser, i), word))
			return (int)i;
	return -1;
}

static int refuse_unknown(struct kt_parser *parser, const struct kt_expression *expr)
{
	const char *function = parser->target->is_tracepoint ? "the tracepoint" :
							       parser->target->function->name;
	struct kt_out names = {};
	int err;

	if (!parser->prototype)
		return kt_parser_fail(parser, expr->start, "'%s' is no variable, and %s; %s", expr->word,
				      parser->btf ? "BTF has no sure prototype for this function" :
				      "parameters need BTF, which this kernel lacks",
				      WITHOUT_TYPES);
	for (u32 i = 0; i < parser->nr_params; i++)
		kt_out_printf(&names, "%s%s", i ? ", " : "", parameter_name(parser, i));
	err = kt_parser_fail(parser, expr->start, "'%s' is no variable, and no parameter of %s(%s)",
			     expr->word, function, kt_out_string(&names));
	kt_out_close(&names);
	return err;
}

static u64 address_of(struct kt_symtab *symtab, const char *name)
{
	const struct kt_symbol *sym;

	kt_symtab_each_stem(sym, symtab, name)
		return sym->address;
	return 0;
}

/* One of the function's own image hides any others. */
static int find_variable(struct kt_parser *parser, const struct kt_expression *expr,
			 const struct kt_symbol **found)
{
	const struct kt_probe_target *target = parser->target;
	const struct kt_symbol *sym, *any[2] = {};
	u32 counts[2] = {};
	bool own;

	kt_symtab_each_stem(sym, target->symtab, expr->word) {
		if (sym->flags || sym->image->unload_time || strcmp(sym->name, expr->word))
			continue;
		own = sym->image == target->function->image;
		any[own] = sym;
		counts[own]++;
	}
	own = counts[true];
	*found = any[own];
	if (!*found)
		return refuse_unknown(parser, expr);
	if (counts[own] > 1)
		return kt_parser_fail(parser, expr->start, "%u variables are called '%s'", counts[own],
				      expr->word);
	if ((*found)->address >= address_of(target->symtab, "__per_cpu_start") &&
	    (*found)->address < address_of(target->symtab, "__per_cpu_end"))
		return kt_parser_fail(parser, expr->start, "'%s' is per-CPU, and cannot be read",
				      expr->word);
	return 0;
}

/* Most kernels' BTF has no variables. Such a one is taken to be as wide as its room allows. */
static int start_at_variable(struct kt_parser *parser, struct kt_expression *expr)
{
	const struct kt_symbol *sym;
	int err = find_variable(parser, expr, &sym);

	if (err)
		return err;
	expr->fetch.from = KT_FROM_ADDRESS;
	expr->fetch.address = sym->address;
	expr->in_memory = true;
	if (sym->image == parser->target->function->image || kt_image_is_core(sym->image))
		expr->type.id = kt_type_find(parser->btf, sym->name, 1 << BTF_KIND_VAR);
	expr->untyped_bytes = sizeof(u64);
	while (expr->untyped_bytes > kt_symbol_extent(sym) || sym->address % expr->untyped_bytes)
		expr->untyped_bytes /= 2;
	return 0;
}

static int start_at_return(struct kt_parser *parser, struct kt_expression *expr, u8 from)
{
	if (parser->target->is_tracepoint)
		return kt_parser_fail(parser, expr->start, "a tracepoint has no %s", expr->word);
	expr->fetch.from = from;
	if (from == KT_FROM_DURATION || !parser->prototype)
		return 0;
	expr->type.id = parser->prototype->type;
	if (!expr->type.id)
		return kt_parser_fail(parser, expr->start, "%s returns nothing",
				      parser->target->function->name);
	return 0;
}

static int parse_start(struct kt_parser *parser, struct kt_expression *expr)
{
	const char *word = expr->word;
	int index;

	if (!kt_scan_word(parser, expr->word))
		return kt_parser_fail(parser, expr->start, "expected a parameter or a variable");
	if (!strcmp(word, "retval") || !strcmp(word, "duration"))
		return start_at_return(parser, expr, *word == 'r' ? KT_FROM_RETVAL : KT_FROM_DURATION);
	if (!strcmp(word, "current")) {
		expr->fetch.from = KT_FROM_CURRENT;
		expr->type.id = kt_type_find(parser->btf, "task_struct", 1 << BTF_KIND_STRUCT);
		expr->type.star = true;
		return 0;
	}
	index = parameter_index(parser, word);
	if (index >= (int)parser->nr_in_registers)
		return kt_parser_fail(parser, expr->start, "'%s' is not among the first %d registers", word,
				      KT_NR_ARGS);
	if (index < 0 && !strncmp(word, "arg", 3) && word[3] >= '0' && word[3] < '0' + KT_NR_ARGS &&
	    !word[4])
		index = word[3] - '0';
	if (index < 0)
		return start_at_variable(parser, expr);
	expr->fetch.from = index;
	expr->type.id = index < (int)parser->nr_in_registers ? parser->params[index].type : 0;
	return 0;
}

/* Compilers spell the integer types in different ways, so this gives the kernel's own name. */
static bool scan_integer_type(struct kt_parser *parser, char name[KT_MAX_WORD])
{
	bool is_unsigned = kt_scan_keyword(parser, "unsigned");
	int bits = kt_scan_keyword(parser, "short") ? 16 : 0;

	while (kt_scan_keyword(parser, "long"))
		bits = 64;
	if (is_unsigned && !bits && kt_scan_keyword(parser, "char"))
		bits = 8;
	if (kt_scan_keyword(parser, "int") || is_unsigned)
		bits = bits ?: 32;
	snprintf(name, KT_MAX_WORD, "%c%d", is_unsigned ? 'u' : 's', bits);
	return bits;
}

/* Returns 1 unless a type's name and ')' come next. */
static int parse_type_name(struct kt_parser *parser, struct kt_type *type)
{
	const char *start = kt_scan_blanks(parser);
	bool tagged = kt_scan_keyword(parser, "struct") || kt_scan_keyword(parser, "union") ||
		      kt_scan_keyword(parser, "enum");
	const u32 kinds = tagged ? 1 << BTF_KIND_STRUCT | 1 << BTF_KIND_UNION | 1 << BTF_KIND_ENUM :
				   1 << BTF_KIND_INT | 1 << BTF_KIND_TYPEDEF;
	char word[KT_MAX_WORD] = "";

	if (scan_integer_type(parser, word) ||
	    (kt_scan_word(parser, word) && (tagged || parameter_index(parser, word) < 0)))
		type->id = kt_type_find(parser->btf, word, kinds);
	if (!type->id && tagged)
		return kt_parser_fail(parser, start, "no such type is in the kernel's BTF");
	type->star = kt_scan(parser, "*");
	if (type->id && (tagged || *kt_scan_blanks(parser) == ')'))
		return kt_scan_expect(parser, ")");
	parser->at = start;
	return 1;
}

/* A cast says what a place holds, and converts nothing. */
static int parse_in_parentheses(struct kt_parser *parser, struct kt_expression *expr)
{
	struct kt_type type = {};
	int ret = parse_type_name(parser, &type);

	if (ret)
		return ret < 0 ? ret : kt_expression_parse(parser, expr) ?: kt_scan_expect(parser, ")");
	ret = kt_expression_parse(parser, expr);
	if (ret)
		return ret;
	if (expr->bits || size_of(parser->btf, type, 0) >
			  size_of(parser->btf, expr->type, expr->in_memory ? INT64_MAX : (s64)sizeof(u64)))
		return kt_parser_fail(parser, expr->start, "'%s' is smaller than that type", expr->word);
	expr->type = type;
	return 0;
}

int kt_expression_parse(struct kt_parser *parser, struct kt_expression *expr)
{
	int err;

	*expr = (struct kt_expression){ .start = kt_scan_blanks(parser) };
	if (!kt_scan(parser, "("))
		return parse_start(parser, expr) ?: parse_suffixes(parser, expr);
	err = kt_scan_nest(parser) ?: parse_in_parentheses(parser, expr);
	parser->nesting--;
	return err ?: parse_suffixes(parser, expr);
}

/* ---- Where it ends ---- */

/* If @expr is a struct that has a name, or points to one, this goes on to that name. */
static void go_to_name(const struct kt_parser *parser, struct kt_expression *expr)
{
	struct kt_parser inner = { .btf = parser->btf };
	struct kt_expression name = *expr;
	const struct btf_type *type;
	struct kt_type pointee;

	if (kt_type_is_pointer(parser->btf, name.type, &pointee) &&
	    follow_pointer(&inner, &name, pointee))
		return;
	type = kt_type_bare(parser->btf, name.type);
	for (size_t i = 0; type && btf_is_struct(type) && i < ARRAY_SIZE(named_structs); i++) {
		inner.at = named_structs[i].members;
		if (strcmp(kt_type_name(parser->btf, type), named_structs[i].tag) ||
		    parse_suffixes(&inner, &name))
			continue;
		memcpy(name.word, expr->word, sizeof(name.word));
		*expr = name;
	}
}

int kt_expression_as_string(struct kt_parser *parser, struct kt_expression *expr)
{
	const struct btf_type *type;
	struct kt_type pointee;

	go_to_name(parser, expr);
	type = kt_type_bare(parser->btf, expr->type);
	if (kt_type_is_pointer(parser->btf, expr->type, &pointee) &&
	    kt_type_is_char(parser->btf, pointee)) {
		expr->fetch.string_bytes = KT_MAX_STRING + 1;
		return load(parser, expr);
	}
	if (!type || !btf_is_array(type) || !expr->in_memory)
		return 1;
	pointee = (struct kt_type){ .id = btf_array(type)->type };
	if (!kt_type_is_char(parser->btf, pointee))
		return 1;
	expr->fetch.string_bytes = KT_MIN(btf_array(type)->nelems ?: ~0U, KT_MAX_STRING + 1);
	return 0;
}

static enum kt_value_kind kind_of(const struct btf_type *type)
{
	if (btf_is_any_enum(type))
		return btf_kflag(type) ? KT_VALUE_SIGNED : KT_VALUE_UNSIGNED;
	if (!btf_is_int(type))
		return btf_is_ptr(type) ? KT_VALUE_POINTER : KT_VALUE_BITS;
	if (btf_int_encoding(type) & BTF_INT_BOOL)
		return KT_VALUE_BOOL;
	return btf_int_encoding(type) & BTF_INT_SIGNED ? KT_VALUE_SIGNED : KT_VALUE_UNSIGNED;
}

int kt_expression_as_number(struct kt_parser *parser, struct kt_expression *expr,
			    enum kt_value_kind *kind)
{
	const struct btf_type *type = kt_type_bare(parser->btf, expr->type);
	u64 bits = expr->in_memory && !expr->type.star ? 8 * expr->untyped_bytes : WORD_BITS;

	*kind = expr->type.star ? KT_VALUE_POINTER : KT_VALUE_RAW;
	if (expr->fetch.from == KT_FROM_DURATION)
		*kind = KT_VALUE_UNSIGNED;
	if (type && btf_is_array(type))
		return kt_parser_fail(parser, expr->start, "'%s' is an array; choose an element with [N]",
				      expr->word);
	if (type) {
		*kind = kind_of(type);
		bits = expr->bits ?: 8 * (btf_is_ptr(type) ? sizeof(u64) : type->size);
	}
	if (!bits || expr->bit_offset + bits > WORD_BITS ||
	    (type && !btf_is_composite(type) && *kind == KT_VALUE_BITS))
		return kt_parser_fail(parser, expr->start, "'%s' is no number of up to 64 bits%s",
				      expr->word, type && btf_is_composite(type) ? "; choose a member" : "");
	expr->fetch.left = WORD_BITS - bits - expr->bit_offset;
	expr->fetch.right = WORD_BITS - bits;
	expr->fetch.is_signed = *kind == KT_VALUE_SIGNED;
	return load(parser, expr);
}
