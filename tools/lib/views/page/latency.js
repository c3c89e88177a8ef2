// SPDX-License-Identifier: GPL-2.0-only
// A histogram for each function whose returns were traced.
"use strict";

/** @type {(name: string, times: Times) => void} */
const addHistogram = (name, { calls, p50, p99, max, bars }) => {
	const card = append(need("#histograms", HTMLElement), "div");
	const most = Math.max(...bars.map(bar => bar[2]));

	append(card, "h3", name);
	append(card, "p", `${spellCount(calls)} calls · p50 ${spellTime(p50 ?? NaN)} · ` +
	       `p99 ${spellTime(p99 ?? NaN)} · max ${spellTime(max)}`, "note");
	const plot = append(card, "div", "", "bars"), axis = append(card, "div", "", "axis note");

	for (const [low, high, count] of bars) {
		const bar = append(plot, "div");

		bar.style.setProperty("--part", `${count && Math.max(3, 100 * count / most)}%`);
		addTip(bar, () => [`${spellTime(low)} to ${spellTime(high)}`,
				   `${spellCount(count)} calls, ${spellShare(count, calls)}`]);
	}
	for (const ns of [bars[0][0], bars[bars.length >> 1][0], bars[bars.length - 1][1]])
		append(axis, "span", spellTime(ns));
};

/** @param {TracedFunction[]} functions */
function showLatency(functions) {
	const timed = functions.flatMap(({ name, times }) => times ? [{ name, times }] : []);
	const drawn = timed.filter(({ times }) => times.bars.length);

	for (const { name, times } of drawn.sort((a, b) => b.times.total - a.times.total))
		addHistogram(name, times);
	setText("#latency-note", !timed.length ?
		"No durations were measured. ktracer --returns FUNC records them." :
		"From entry to return, callees and sleep included, on a logarithmic axis. " +
		"Percentiles are within 1%." +
		(timed.length > drawn.length ?
			` The ${drawn.length} hottest of ${timed.length}.` : ""));
}
