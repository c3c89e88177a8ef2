/* SPDX-License-Identifier: GPL-2.0-only */
/* What the parts of the probe compiler share. */
#ifndef KT_PROBE_PARSER_H
#define KT_PROBE_PARSER_H

#include <bpf/btf.h>

#include "lib/out/out.h"
#include "lib/probe/probe.h"

#define KT_MAX_WORD	128

struct kt_parser {
	const struct kt_probe_target *target;
	const struct btf *btf;
	const struct btf_type *prototype;	/* NULL if it is not known for sure */
	const struct btf_param *params;
	u32 nr_params;
	u32 nr_in_registers;			/* the first so many are the arguments */

	const char *at;				/* what is left of the text */
	const char *mistake;			/* where the latest failure was */
	u32 nesting;

	struct kt_out strings;
	struct kt_probe probe;
};

/* ---- scanner.c ---- */

/* Fails with EINVAL, for a mistake at @where in the text. */
#define kt_parser_fail(parser, where, ...) ((parser)->mistake = (where), kt_fail(EINVAL, __VA_ARGS__))

/* Steps over blanks, and returns the place after them. */
const char *kt_scan_blanks(struct kt_parser *parser);
/* Each of these steps over its token if that comes next, and returns whether it did. */
bool kt_scan(struct kt_parser *parser, const char *symbol);
bool kt_scan_keyword(struct kt_parser *parser, const char *keyword);
bool kt_scan_word(struct kt_parser *parser, char word[KT_MAX_WORD]);
/* The same for a number, which takes in any letters and dots that follow it. */
bool kt_scan_number(struct kt_parser *parser, char word[KT_MAX_WORD]);
/* Fails unless @symbol comes next. */
int kt_scan_expect(struct kt_parser *parser, const char *symbol);
/* Fails past the limit of parentheses within each other. The caller takes one from ->nesting. */
int kt_scan_nest(struct kt_parser *parser);

/* ---- c_types.c ---- */

/* A type of the BTF, or a pointer to it. An @id of 0 with no @star is unknown. */
struct kt_type {
	u32 id;
	bool star;
};

/* Past typedefs, qualifiers and forward declarations. NULL for a type with a star, or unknown. */
const struct btf_type *kt_type_bare(const struct btf *btf, struct kt_type type);
/* If @type is a pointer, sets @pointee. */
bool kt_type_is_pointer(const struct btf *btf, struct kt_type type, struct kt_type *pointee);
/* A typedef such as u8 is for numbers, and so is no character. */
bool kt_type_is_char(const struct btf *btf, struct kt_type type);
const char *kt_type_name(const struct btf *btf, const struct btf_type *type);
/* The id of the type called @name that is of any kind with a bit in @kinds, or 0. */
u32 kt_type_find(const struct btf *btf, const char *name, u32 kinds);

struct kt_member {
	u32 type;
	u64 bit_offset;
	u32 bits;		/* 0 unless it is a bit-field */
};

/* Looks in anonymous members too. Fails with a message that has the near matches. */
int kt_type_member(const struct btf *btf, const struct btf_type *type, const char *name,
		   struct kt_member *member);

/* The @index-th enumerator of @type. */
const char *kt_type_enumerator(const struct btf *btf, const struct btf_type *type, u32 index,
			       u64 *value);

/* Sets the parser's prototype and parameters. */
void kt_parser_find_prototype(struct kt_parser *parser);

/* ---- expression.c ---- */

struct kt_expression {
	struct kt_fetch fetch;
	struct kt_type type;
	bool in_memory;		/* the fetch gives its address, and not yet its value */
	u32 bit_offset;		/* from that address, or within the value */
	u32 bits;		/* 0 unless it is a bit-field */
	u32 untyped_bytes;	/* the size of a variable that has no type */
	const char *start;
	char word[KT_MAX_WORD];	/* the last one in it */
};

int kt_expression_parse(struct kt_parser *parser, struct kt_expression *expr);
/* Makes the expression that stands for the argument with this index. */
void kt_expression_argument(const struct kt_parser *parser, u32 index, struct kt_expression *expr);
/* These two complete the fetch. If there is no string to be had, the first returns 1. */
int kt_expression_as_string(struct kt_parser *parser, struct kt_expression *expr);
int kt_expression_as_number(struct kt_parser *parser, struct kt_expression *expr,
			    enum kt_value_kind *kind);

/* ---- condition.c: parses what follows "if" into the probe's tests. ---- */
int kt_condition_parse(struct kt_parser *parser);

#endif
