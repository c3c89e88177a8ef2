// SPDX-License-Identifier: GPL-2.0-only
// A histogram for each function whose returns were traced.
"use strict";

/**
 * Bars cover unequal parts of a logarithmic axis. Each is as wide as its part, and its
 * area stands for its calls; otherwise every power of two would show a false peak.
 * @type {(card: HTMLElement, name: string, times: Times) => void}
 */
const addHistogram = (card, name, { calls, bars }) => {
	const plot = append(card, "div", "", "bars"), axis = append(card, "div", "", "axis note");
	const widths = bars.map(([low, high]) => Math.log2(high / (low || 0.5)));
	const most = Math.max(...bars.map((bar, i) => bar[2] / widths[i]));
	const first = bars[0][0], last = bars[bars.length - 1][1];
	/** @type {(index: number) => string[]} */
	const describe = index => {
		const [low, high, count] = bars[index];

		return [`${spellTime(low)} to ${spellTime(high)}`,
			`${spellAmount(count, "calls")}, ${spellShare(count, calls)}`];
	};
	const drawn = bars.map(([, , count], i) => {
		const bar = append(plot, "div"), height = 100 * count / widths[i] / most;

		bar.style.flexGrow = `${100 * widths[i]}`;
		bar.style.setProperty("--part", `${count && Math.max(3, height)}%`);
		addTip(bar, () => describe(i));
		return bar;
	});
	let cursor = 0;

	for (const ns of [first, Math.sqrt((first || 0.5) * last), last])
		append(axis, "span", spellTime(ns));
	plot.setAttribute("role", "application");
	plot.setAttribute("aria-label", `Durations of ${name}. The arrow keys move between bars.`);
	addKeys(plot, {
		ArrowLeft: () => cursor = Math.max(cursor - 1, 0),
		ArrowRight: () => cursor = Math.min(cursor + 1, bars.length - 1),
	}, () => {
		drawn.forEach((bar, i) => bar.classList.toggle("cursor", i === cursor));
		return { lines: describe(cursor), x: drawn[cursor].offsetLeft - plot.offsetLeft,
			 y: plot.offsetHeight };
	});
};

/** @type {(card: HTMLElement, calls: SlowCall[]) => void} */
const addSlowest = (card, calls) => {
	const details = append(card, "details");

	append(details, "summary", "Slowest calls");
	const list = append(details, "ol");

	for (const { ns, at, comm, tid, result, args } of calls) {
		const when = at === null ? "" : ` at ${at.toFixed(6)} s`;

		append(append(list, "li", `${spellTime(ns)}${when}, in ${comm} ${tid}`), "code",
		       `(${args.join(", ")}) = ${result}`);
	}
};

/** @type {(row: TracedFunction, times: Times) => void} */
const addLatencyCard = ({ name, hits, slowest = [] }, times) => {
	const card = append(need("#histograms", HTMLElement), "div");
	const { calls, total, p50, p99, max } = times;

	append(card, "h3", name);
	append(card, "p", [
		spellAmount(calls, "calls"),
		...p50 === undefined || p99 === undefined ? [] :
			[`p50 ${spellTime(p50)}`, `p99 ${spellTime(p99)}`],
		`max ${spellTime(max)}`,
	].join(" · "), "note");
	append(card, "p", `${spellTime(total)} in all · ` + (hits <= calls ? "none left out" :
	       `${spellAmount(hits - calls, "hits")} with no duration left out`), "note");
	if (times.bars.length)
		addHistogram(card, name, times);
	else
		append(card, "p", "Too many functions were timed to keep its histogram. " +
		       "ktracedump --latency draws it.", "note");
	addSlowest(card, slowest);
};

/** @param {TraceData} data */
function showLatency({ functions, nrTimed }) {
	const cards = functions
		.flatMap(row => row.times?.hasCard ? [{ row, times: row.times }] : []);

	for (const { row, times } of cards.sort((a, b) => b.times.total - a.times.total))
		addLatencyCard(row, times);
	setText("#latency-note", !nrTimed ?
		"No durations were measured. ktracer --returns FUNC records them." :
		"From entry to return, callees and sleep included, on a logarithmic axis. " +
		"A bar's area counts its calls. Percentiles are within 1%." +
		(nrTimed > cards.length ? ` These are the ${cards.length} functions with most ` +
					  `time, of ${spellCount(nrTimed)}.` : ""));
}
