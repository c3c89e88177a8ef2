// SPDX-License-Identifier: GPL-2.0-only
#include "lib/out/cell.h"

#include <math.h>

#include "lib/out/number.h"

struct kt_cell kt_cell_real(double value, unsigned int decimals)
{
	if (!isfinite(value))
		return kt_cell_unknown();
	return (struct kt_cell){ .kind = KT_CELL_REAL, .real = value, .decimals = decimals };
}

struct kt_cell kt_cell_text(const char *text)
{
	size_t bytes;

	if (!text)
		return kt_cell_unknown();
	bytes = strlen(text);
	if (kt_text_is_plain(text, bytes))
		return kt_cell_plain(text, bytes);
	return kt_cell_bytes(text, bytes);
}

static int rank(struct kt_cell cell)
{
	return cell.kind == KT_CELL_UNKNOWN ? 2 : kt_cell_is_text(cell);
}

/* A long double holds every 64-bit integer on both architectures. */
static long double number(struct kt_cell cell)
{
	switch (cell.kind) {
	case KT_CELL_INT:
		return cell.s;
	case KT_CELL_REAL:
		return cell.real;
	case KT_CELL_FIXED:
		return (long double)cell.u / kt_powers_of_10[cell.decimals];
	default:
		return cell.u;
	}
}

int kt_cell_compare(struct kt_cell a, struct kt_cell b)
{
	if (rank(a) != rank(b) || a.kind == KT_CELL_UNKNOWN)
		return rank(a) - rank(b);
	if (kt_cell_is_text(a))
		return memcmp(a.text, b.text, KT_MIN(a.bytes, b.bytes)) ?: KT_CMP(a.bytes, b.bytes);
	if (a.kind != b.kind || a.decimals != b.decimals || a.kind == KT_CELL_REAL)
		return KT_CMP(number(a), number(b));
	return a.kind == KT_CELL_INT ? KT_CMP(a.s, b.s) : KT_CMP(a.u, b.u);
}

void kt_out_cell_raw(struct kt_out *out, struct kt_cell cell)
{
	switch ((enum kt_cell_kind)cell.kind) {
	case KT_CELL_UNKNOWN:
		break;
	case KT_CELL_UINT:
	case KT_CELL_BOUND:
		kt_out_u64(out, cell.u);
		break;
	case KT_CELL_INT:
		kt_out_s64(out, cell.s);
		break;
	case KT_CELL_HEX:
		kt_out_hex(out, cell.u);
		break;
	case KT_CELL_FIXED:
		kt_out_fixed(out, cell.u, cell.decimals);
		break;
	case KT_CELL_REAL:
		kt_out_printf(out, "%.*f", cell.decimals, cell.real);
		break;
	case KT_CELL_BOOL:
		kt_out_str(out, cell.u ? "true" : "false");
		break;
	case KT_CELL_TEXT:
	case KT_CELL_PLAIN:
		kt_out_bytes(out, cell.text, cell.bytes);
		break;
	}
}

size_t kt_out_cell_text(struct kt_out *out, struct kt_cell cell)
{
	const char *start;

	if (cell.kind == KT_CELL_TEXT)
		return kt_out_text(out, cell.text, cell.bytes);
	/* Reserve enough for the longest real number, as a flush would make @start invalid. */
	start = kt_out_reserve(out, 1024 + cell.bytes + 2 * cell.decimals);
	if (cell.kind == KT_CELL_UNKNOWN)
		kt_out_char(out, '-');
	else if (cell.kind == KT_CELL_BOUND && cell.u)
		kt_out_str(out, "<=");
	kt_out_cell_raw(out, cell);
	return out->pos - start;
}

void kt_out_cell_csv(struct kt_out *out, struct kt_cell cell)
{
	if (cell.kind == KT_CELL_TEXT)
		kt_out_csv(out, cell.text, cell.bytes);
	else
		kt_out_cell_raw(out, cell);
}

void kt_out_cell_json(struct kt_out *out, struct kt_cell cell)
{
	switch (cell.kind) {
	case KT_CELL_UNKNOWN:
		kt_out_str(out, "null");
		break;
	case KT_CELL_TEXT:
		kt_out_json(out, cell.text, cell.bytes);
		break;
	case KT_CELL_HEX:
	case KT_CELL_PLAIN:
		kt_out_char(out, '"');
		kt_out_cell_raw(out, cell);
		kt_out_char(out, '"');
		break;
	default:
		kt_out_cell_raw(out, cell);
	}
}
