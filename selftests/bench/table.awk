# SPDX-License-Identifier: GPL-2.0-only
#
# results.tsv as one table: a line for each figure and target, a column for each kernel and mode.
# Its fields are kernel, mode, row, kind, and then the arguments of result() or target().

BEGIN {
	FS = "\t"
	unit["icount"] = "instructions"
	unit["time"] = accel == "tcg" ? "emulated ns" : "ns (" accel ")"
	unit["smp"] = accel == "tcg" ? "4 emulated CPUs" : "4 CPUs (" accel ")"
	unit["native"] = "native"
}

function figure(x, size) {
	size = x < 0 ? -x : x
	if (size < 0.05)
		return "0"
	return sprintf(size >= 100 || x == int(x) ? "%.0f" : size >= 10 ? "%.1f" : "%.2f", x)
}

# Lines come by row, and within a row as they were first given.
function add_line(row, text, i) {
	if (text in known)
		return
	known[text] = 1
	for (i = ++nr_lines; i > 1 && row_of[line[i - 1]] > row; i--)
		line[i] = line[i - 1]
	line[i] = text
	row_of[text] = row
	if (length(text) > label_width)
		label_width = length(text)
}

function judge(record, field, key, n, col, x, met) {
	split(record, field, "\t")
	col = field[1] SUBSEP field[2]
	n = split(field[6], key, "/")
	if (!((col, key[1]) in value) || (n > 1 && !((col, key[2]) in value)))
		return "not run"
	if (n > 1 && value[col, key[2]] <= 0)
		return "unknown"
	x = value[col, key[1]] / (n > 1 ? value[col, key[2]] : 1)
	if (field[7] == "~")
		met = x >= field[8] - field[9] && x <= field[8] + field[9]
	else
		met = field[7] == "<=" ? x <= field[8] + 0 : x >= field[8] + 0
	return figure(x) (met ? " met" : " MISSED")
}

function print_line(label, text, c, out) {
	out = sprintf("%-" label_width "s", label)
	for (c = 1; c <= nr_columns; c++)
		out = out sprintf("  %" width[c] "s", (column[c], text) in cell ? cell[column[c], text] : "")
	sub(/ +$/, "", out)
	print out
}

{
	col = $1 SUBSEP $2
	if (!((col, "kernel") in cell)) {
		column[++nr_columns] = col
		cell[col, "kernel"] = $1
		cell[col, "unit"] = unit[$2]
	}
}

$4 == "result" {
	add_line($3, $7)
	value[col, $5] = $6 + 0
	cell[col, $7] = figure($6 + 0)
}

$4 == "target" {
	add_line($3, "  target: " $5)
	targets[col, "  target: " $5] = $0
}

$4 == "failure" {
	add_line($3, "Row " $3)
	cell[col, "Row " $3] = "FAILED"
}

END {
	for (place in targets)
		cell[place] = judge(targets[place])
	for (c = 1; c <= nr_columns; c++)
		for (place in cell)
			if (index(place, column[c] SUBSEP) == 1 && length(cell[place]) > width[c])
				width[c] = length(cell[place])
	print_line("", "kernel")
	print_line("", "unit")
	for (i = 1; i <= nr_lines; i++)
		print_line(line[i], line[i])
}
