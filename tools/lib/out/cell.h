/* SPDX-License-Identifier: GPL-2.0-only */
/* One typed value of a table, small enough to travel in registers. */
#ifndef KT_OUT_CELL_H
#define KT_OUT_CELL_H

#include "lib/out/escape.h"

enum kt_cell_kind {
	KT_CELL_UNKNOWN,	/* "-" in text, empty in CSV, null in JSON */
	KT_CELL_UINT,
	KT_CELL_INT,
	KT_CELL_HEX,		/* a string in JSON */
	KT_CELL_FIXED,		/* @u / 10^@decimals */
	KT_CELL_BOUND,		/* at most @u: "<=2" in text, the bare number elsewhere */
	KT_CELL_REAL,
	KT_CELL_BOOL,
	KT_CELL_TEXT,		/* untrusted */
	KT_CELL_PLAIN,		/* text that needs no escaping anywhere */
};

/* A cell does not own its text, which need not end with a NUL. */
struct kt_cell {
	union {
		u64 u;
		s64 s;
		double real;
		const char *text;
	};
	u32 bytes;
	u16 kind;
	u16 decimals;
};

#define kt_cell_unknown()	((struct kt_cell){ .kind = KT_CELL_UNKNOWN })
#define kt_cell_uint(v)		((struct kt_cell){ .kind = KT_CELL_UINT, .u = (v) })
#define kt_cell_int(v)		((struct kt_cell){ .kind = KT_CELL_INT, .s = (v) })
#define kt_cell_hex(v)		((struct kt_cell){ .kind = KT_CELL_HEX, .u = (v) })
#define kt_cell_bound(v)	((struct kt_cell){ .kind = KT_CELL_BOUND, .u = (v) })
#define kt_cell_bool(v)		((struct kt_cell){ .kind = KT_CELL_BOOL, .u = !!(v) })
#define kt_cell_fixed(v, d) \
	((struct kt_cell){ .kind = KT_CELL_FIXED, .u = (v), .decimals = (d) })
#define kt_cell_bytes(t, n) \
	((struct kt_cell){ .kind = KT_CELL_TEXT, .text = (t), .bytes = (n) })
#define kt_cell_plain(t, n) \
	((struct kt_cell){ .kind = KT_CELL_PLAIN, .text = (t), .bytes = (n) })
/* For a string literal that needs no escaping in the formats that it is used in. */
#define kt_cell_literal(text)	kt_cell_plain(text, sizeof(text) - 1)
/* For an array of characters that ends with a NUL only if it has room for one. */
#define kt_cell_chars(array)	kt_cell_bytes(array, strnlen(array, sizeof(array)))

/* Unknown if @value is not finite, as after a division by zero. */
struct kt_cell kt_cell_real(double value, unsigned int decimals);
/* Unknown if @text is NULL. This checks once whether it needs escaping, to save doing so later. */
struct kt_cell kt_cell_text(const char *text);

static inline bool kt_cell_is_text(struct kt_cell cell)
{
	return cell.kind >= KT_CELL_TEXT;
}

/* Numbers come first, by value; then text, by its bytes; and unknown values last. */
int kt_cell_compare(struct kt_cell a, struct kt_cell b);

/* Writes @cell as filters see it: not escaped, a bound without "<=", and nothing if unknown. */
void kt_out_cell_raw(struct kt_out *out, struct kt_cell cell);
/* Writes @cell for a terminal, and returns its width in columns. */
size_t kt_out_cell_text(struct kt_out *out, struct kt_cell cell);
void kt_out_cell_csv(struct kt_out *out, struct kt_cell cell);
void kt_out_cell_json(struct kt_out *out, struct kt_cell cell);

#endif
