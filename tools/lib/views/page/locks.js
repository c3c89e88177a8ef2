// SPDX-License-Identifier: GPL-2.0-only
// Waits for locks, by lock and by the function that asked.
"use strict";

/**
 * @param {string} selector
 * @param {Waits[]} rows
 */
function listWaits(selector, rows) {
	need(selector, HTMLElement).hidden = !rows.length;
	for (const { name, kind, waits, total, max, maxWith } of rows) {
		const line = append(need(`${selector} tbody`, HTMLElement), "tr");

		append(line, "td", name ?? "unknown", "name");
		append(line, "td", kind ?? "unknown", "dim");
		append(line, "td", spellCount(waits));
		append(line, "td", spellTime(total));
		append(line, "td", spellTime(max));
		append(line, "td", maxWith ?? "unknown", "wide minor");
	}
}

/** @param {TraceData} data */
function showLocks({ locks }) {
	if (!locks) {
		need("#locks", HTMLElement).remove();
		need("#locks-link", HTMLElement).remove();
		return;
	}
	const { byLock, byCaller, nrLocks, nrCallers, leftOut } = locks;

	listWaits("#by-lock", byLock);
	listWaits("#by-caller", byCaller);
	setText("#locks-note", (!nrLocks ? "No whole wait for a lock was recorded." :
		"Every recorded wait counts here, whichever calls were chosen.") +
		(nrLocks === byLock.length && nrCallers === byCaller.length ? "" :
			" These have most time; ktracedump --locks=all shows the rest.") +
		(!leftOut ? "" : ` Left out, as an end is unknown: at least ${spellCount(leftOut)}.`));
}
