// SPDX-License-Identifier: GPL-2.0-only
// Added to the end of a report: uses it as a reader would, and notes what it then shows.
"use strict";

(() => {
	/** @type {string[]} */
	const seen = [];
	/** @type {(selector: string) => HTMLElement[]} */
	const all = selector => [...document.querySelectorAll(selector)]
		.flatMap(found => found instanceof HTMLElement ? [found] : []);
	/** @type {(label: string, selector: string) => void} */
	const note = (label, selector) => {
		const texts = all(selector).slice(0, 5).map(found => found.textContent);

		seen.push(`${label}: ${texts.join("|")}`);
	};
	/** @type {(selector: string, text: string) => void} */
	const type = (selector, text) => {
		Object.assign(all(selector)[0], { value: text }).dispatchEvent(new Event("input"));
	};
	/** @type {(selector: string, kind: string, x: number, y: number) => void} */
	const mouse = (selector, kind, x, y) => {
		const [target] = all(selector), { left, top } = target.getBoundingClientRect();

		target.dispatchEvent(new MouseEvent(kind, { clientX: left + x, clientY: top + y }));
	};
	const right = all("#flame-canvas")[0].clientWidth - 3;

	note("tiles", ".tile b");
	note("hottest", "td.name");
	all("th button")[0].click();
	all("th button")[0].click();
	note("by name", "td.name");
	type("#functions-search", "^vfs");
	note("filtered", "td");
	note("histograms", "#histograms p");

	type("#flame-search", "rw_verify");
	note("search", "#flame-matches");
	mouse("#flame-canvas", "mousemove", right, 25);
	note("before zoom", "#tip");
	mouse("#flame-canvas", "click", 3, 25);
	mouse("#flame-canvas", "mousemove", right, 25);
	note("after zoom", "#tip");
	mouse("#timeline-canvas", "mousemove", 58, 5);
	note("marker", "#tip");
	seen.push(`injected: ${"hacked" in window || all("img").length > 0}`);

	document.body.textContent = seen.map(line => line.replace(/\n/g, " / "))
		.map(line => `\nseen ${encodeURIComponent(line)}\n`).join("");
})();
