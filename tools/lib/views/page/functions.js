// SPDX-License-Identifier: GPL-2.0-only
// The table of functions.
"use strict";

/**
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: TracedFunction) => string | number | null | undefined} value
 * @property {(value: number, row: TracedFunction) => string} [spell] for numbers
 * @property {string} [style] class names; a narrow window hides "minor" columns
 */

/** @type {(data: TraceData) => Column[]} */
const functionColumns = ({ functions, summary }) => {
	const hasNet = functions.some(row => row.times?.netCalls);
	/** @type {(ns: number, row: TracedFunction) => string} */
	const spellSum = (ns, { times }) =>
		(times && times.netCalls < times.calls ? "≥ " : "") + spellTime(ns);
	/** @type {Column[]} */
	const netTimes = [
		{ title: "Self", value: row => row.times?.self, spell: spellSum },
		{ title: "Net", value: row => row.times?.net, spell: spellSum },
	];
	/** @type {Column[]} */
	const times = [
		...hasNet ? netTimes : [],
		{ title: "Total", value: row => row.times?.total, spell: spellTime,
		  style: hasNet ? "minor" : "" },
		{ title: "Mean", value: row => row.times && row.times.total / row.times.calls,
		  spell: spellTime, style: "minor" },
		{ title: "p99", value: row => row.times?.p99, spell: spellTime, style: "minor" },
		{ title: "Max", value: row => row.times?.max, spell: spellTime,
		  style: hasNet ? "minor" : "" },
	];

	return [
		{ title: "Function", value: row => row.name, style: "name" },
		{ title: "Module", value: row => row.module, style: "dim minor" },
		{ title: "Hits", value: row => row.hits,
		  spell: (hits, row) => (row.partial ? "≥ " : "") + spellCount(hits) },
		{ title: "Share", value: row => row.hits, style: "share",
		  spell: hits => spellShare(hits, summary.hits) },
		{ title: "Per second", value: row => row.rate, spell: spellCount, style: "minor" },
		...functions.some(row => row.times) ? times : [],
		{ title: "Top callers", value: row => row.callers, style: "wide minor" },
	];
};

/** @param {TraceData} data */
function showFunctions(data) {
	const search = need("#functions-search", HTMLInputElement);
	const more = need("#functions-more", HTMLButtonElement);
	const heading = append(need("#functions thead", HTMLElement), "tr");
	const body = need("#functions tbody", HTMLElement);
	const columns = functionColumns(data);
	// As for ktracedump -S, a minus sign puts the largest first.
	const usual = "-Hits";
	const chosen = columns.find(({ title }) => title === recall("sort").replace("-", ""));
	let sorted = chosen ?? columns[2], descending = !chosen || recall("sort").startsWith("-");
	let limit = 100;

	/**
	 * Unknown values come last either way.
	 * @type {(left: TracedFunction, right: TracedFunction) => number}
	 */
	const compare = (left, right) => {
		const a = sorted.value(left) ?? null, b = sorted.value(right) ?? null;

		if (a === null || b === null)
			return Number(a === null) - Number(b === null);
		return (Number(a > b) - Number(a < b)) * (descending ? -1 : 1);
	};

	/** @param {TracedFunction} row */
	function addRow(row) {
		const line = append(body, "tr");

		for (const { value, spell, style } of columns) {
			const found = value(row) ?? "-";
			const text = typeof found === "number" && spell ?
				spell(found, row) : `${found}`;
			const cell = append(line, "td", style === "name" ? "" : text, style);

			// The keyboard reaches the row through this, and its clicks bubble up.
			if (style === "name")
				append(cell, "button", text);
			if (cell.matches(".wide"))
				cell.title = visible(text);
		}
		line.style.setProperty("--part", `${100 * row.hits / data.functions[0].hits}%`);
		line.addEventListener("click", () => findInFlame(row.name));
	}

	function draw() {
		// Only a module's whole name counts, as "lin" would match all of vmlinux.
		const matches = matcher(search.value), module = search.value.trim();
		const rows = data.functions
			.filter(row => matches(row.name) || row.module === module);
		const order = (descending ? "-" : "") + sorted.title;

		remember("sort", order === usual ? "" : order);
		remember("filter", search.value);
		body.replaceChildren();
		rows.sort(compare).slice(0, limit).forEach(addRow);
		columns.forEach((column, i) => heading.children[i].setAttribute("aria-sort",
			column !== sorted ? "none" : descending ? "descending" : "ascending"));
		more.disabled = rows.length <= limit;
		setText("#functions-count",
			`${spellCount(body.children.length)} of ${spellCount(rows.length)}`);
	}

	for (const column of columns) {
		const cell = append(heading, "th", "", column.style);

		append(cell, "button", column.title).onclick = () => {
			descending = column === sorted ? !descending : Boolean(column.spell);
			sorted = column;
			draw();
		};
	}
	search.value = recall("filter");
	search.addEventListener("input", draw);
	more.addEventListener("click", () => {
		limit *= 10;
		draw();
	});
	setText("#functions-note", [
		...data.summary.notes,
		...data.nrFunctions > data.functions.length ?
			[`Only the ${spellCount(data.functions.length)} hottest are here`] : [],
		...columns.some(column => column.title === "Net") ?
			["Net leaves out the cost of tracing, and Self the callees too"] : [],
		"Choose a heading to sort, or a row to see it in the flame graph, with its " +
		"callers and callees.",
	].join(". "));
	draw();
}
