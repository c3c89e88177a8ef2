// SPDX-License-Identifier: GPL-2.0-only
// Where the errors of failed calls began.
"use strict";

/** @param {TraceData} data */
function showErrors({ errors, nrTimed }) {
	const table = need("#errors table", HTMLElement);

	table.hidden = !errors?.found.length;
	if (!nrTimed || !errors) {
		setText("#errors-note", !nrTimed ? "Errors show only where returns are traced." :
			"Errors are left out, as --depth and --min-time hide their origins.");
		return;
	}
	for (const { error, name, path, calls, escaped } of errors.found) {
		const line = append(need("#errors tbody", HTMLElement), "tr");

		append(line, "td", error, "dim");
		append(append(line, "td", "", "name"), "button", name);
		append(line, "td", spellCount(calls));
		append(line, "td", spellCount(escaped));
		// The end of a long path says most.
		append(line, "td", path.split(";").reverse().slice(1).join(" ← "), "wide minor")
			.title = visible(path).replaceAll(";", "\n");
		line.addEventListener("click", () => findInFlame(name));
	}
	setText("#errors-note", !errors.count ? "No call returned an error." :
		"The deepest call that returned each error. It escaped if the outermost call " +
		"returned it too; the rest were handled." +
		(errors.count === errors.found.length ? "" :
			` Here are ${errors.found.length} of ${spellCount(errors.count)}.`) +
		(!errors.leftOut ? "" :
			` There was no room for ${spellAmount(errors.leftOut, "failures")}.`));
}
