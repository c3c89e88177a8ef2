// SPDX-License-Identifier: GPL-2.0-only
#include "lib/out/cellfmt.h"

#include <ctype.h>

#include "lib/out/number.h"

/* Reads digits. A number past the limit stops growing, so that it cannot overflow. */
static int parse_size(const char **at)
{
	int size = 0;

	for (; isdigit((unsigned char)**at); ++*at)
		if (size <= KT_CELLFMT_MAX)
			size = size * 10 + **at - '0';
	return size;
}

int kt_cellfmt_parse(struct kt_cellfmt *format, const char *text)
{
	const char *at = text + (*text == '%');

	*format = (struct kt_cellfmt){ .precision = -1 };
	for (; *at && strchr("-0#+", *at); at++) {
		format->left |= *at == '-';
		format->zeros |= *at == '0';
		format->alternate |= *at == '#';
		format->plus |= *at == '+';
	}
	format->width = parse_size(&at);
	if (*at == '.') {
		at++;
		format->precision = parse_size(&at);
	}
	at += KT_MIN(strspn(at, "lL"), 2);
	if (*text != '%' || !*at || !strchr("diuxXofegs", *at) || at[1])
		return kt_fail(EINVAL, "bad format '%s': use %s, and one of d u x X o f e g s",
			       text, "%[-0#+][WIDTH][.PRECISION]");
	if (format->width > KT_CELLFMT_MAX || format->precision > KT_CELLFMT_MAX)
		return kt_fail(EINVAL, "bad format '%s': width and precision are at most %d", text,
			       KT_CELLFMT_MAX);
	format->conversion = *at;
	return 0;
}

static void put_number(struct kt_out *out, const struct kt_cellfmt *format, struct kt_cell cell)
{
	bool real = strchr("feg", format->conversion), is_signed = strchr("di", format->conversion);
	u64 scale = cell.kind == KT_CELL_FIXED ? kt_powers_of_10[cell.decimals] : 1;
	/* %d is how to see a raw argument as signed. */
	bool negative = cell.s < 0 && (is_signed || (real && cell.kind == KT_CELL_INT));
	u64 size = negative ? -cell.u : cell.u;
	/* The sign is written here, and printf() gets only the size. */
	int letter = is_signed ? 'u' : format->conversion, width = 0;

	if (cell.kind == KT_CELL_BOUND && cell.u)
		kt_out_str(out, "<=");
	if (negative || (format->plus && (real || is_signed)))
		kt_out_char(out, negative ? '-' : '+');
	if (format->alternate && strchr("xXo", format->conversion))
		kt_out_str(out, format->conversion == 'o' ? "0" : "0x");
	if (format->zeros && !format->left)
		width = KT_MAX(format->width - (int)kt_out_length(out), 0);
	if (real)
		kt_out_printf(out, (char[]){ '%', '0', '*', '.', '*', 'L', letter, '\0' }, width,
			      format->precision, (long double)size / scale);
	else
		kt_out_printf(out, (char[]){ '%', '.', '*', 'l', 'l', letter, '\0' },
			      KT_MAX(KT_MAX(width, format->precision), 1), size / scale);
}

struct kt_cell kt_cellfmt_apply(const struct kt_cellfmt *format, struct kt_cell cell,
				struct kt_out *buffer)
{
	if (cell.kind == KT_CELL_UNKNOWN || cell.kind == KT_CELL_REAL)
		return cell;
	if (kt_cell_is_text(cell)) {
		if (format->conversion == 's' && format->precision >= 0)
			cell.bytes = KT_MIN(cell.bytes, (u32)format->precision);
		return cell;
	}
	/* %.3s must not cut a number short, as that would show a different number. */
	if (format->conversion == 's')
		return cell;
	kt_out_reset(buffer);
	put_number(buffer, format, cell);
	return kt_cell_bytes(buffer->buf, kt_out_length(buffer));
}
