// SPDX-License-Identifier: GPL-2.0-only
// How far the trace can be trusted, and then what it is of.
"use strict";

/** @param {TraceData} data */
function showSummary({ summary, nrFunctions }) {
	const { lost, records, costPercent, slowdown, missedReturns, header, totalsFinal } = summary;
	/** @type {(label: string, value: string, detail: string, verdict?: string) => void} */
	const tile = (label, value, detail, verdict = "") => {
		const box = append(need("#tiles", HTMLElement), "div", "", `tile ${verdict}`);

		append(box, "small", label);
		append(box, "b", value);
		append(box, "small", detail);
	};
	const choices = [
		...summary.root ? [`within ${summary.root}`] : [],
		...summary.levels ? [`down to depth ${summary.levels - 1}`] : [],
		...summary.minNs ? [`that took ${spellTime(summary.minNs)} or more`] : [],
	];
	const noTotals = "the final totals are missing";
	const effect = !slowdown ? ", estimated" :
		`; work took about ${slowdown.toFixed(slowdown < 1.195 ? 2 : 1)} times as long`;
	const warnings = header.filter(line => /^(Warning|Stopped|Showing|Budget)/.test(line));

	if (summary.title) {
		setText("#title", visible(summary.title));
		document.title = `${visible(summary.title)} - ktracer`;
	}
	if (summary.lostUnknown)
		tile("Records lost", "Unknown", lost ? `at least ${spellCount(lost)}` :
		     "the trace is incomplete", "bad");
	else
		tile("Records lost", lost ? spellShare(lost, records) : "None",
		     `${spellCount(lost)} of ${spellCount(records)}`, lost ? "bad" : "good");
	tile("Cost of tracing", costPercent === null ? "Unknown" : spellShare(costPercent, 100),
	     costPercent !== null ? `of the CPUs' time${effect}` :
	     totalsFinal ? "not measured" : noTotals);
	tile("Traced for", totalsFinal ? spellTime(summary.onNs) : "Unknown",
	     totalsFinal ? "while tracing was on" : noTotals);
	tile("Hits", spellCount(summary.hits),
	     summary.exact ? "counted, whether kept or lost" : "among the kept records");
	tile("Functions", spellCount(nrFunctions), "with at least one hit");

	if (choices.length)
		warnings.push(`Showing only calls ${choices.join(", ")}`);
	if (missedReturns)
		warnings.push(`Returns missed: ${spellCount(missedReturns)}`);
	if (summary.damage || !totalsFinal)
		warnings.unshift(`The trace is incomplete: ${summary.damage ?? noTotals}`);
	for (const warning of warnings)
		append(need("#warnings", HTMLElement), "li", warning);
	setText("#kernel", header[0] ?? "Details");
	setText("#header", header.slice(1).join("\n"));
}
