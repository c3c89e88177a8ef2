// SPDX-License-Identifier: GPL-2.0-only
// Added to the end of a report: uses it as a reader would, and notes what it then shows.
// The fragment of the URL names the steps to take; any other is the page's own state.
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
	/** @type {(selector: string, ...keys: string[]) => void} */
	const press = (selector, ...keys) => {
		all(selector)[0].focus();
		for (const key of keys)
			all(":focus")[0].dispatchEvent(new KeyboardEvent("keydown", { key }));
	};
	/**
	 * The share of a row of a canvas's pixels that has this colour.
	 * @type {(selector: string, y: number, colour: string) => number}
	 */
	const painted = (selector, y, colour) => {
		const [canvas] = all(selector);

		if (!(canvas instanceof HTMLCanvasElement))
			return NaN;
		// Chromium warns if one canvas is read several times.
		const copy = new OffscreenCanvas(canvas.width, 1).getContext("2d");

		copy?.drawImage(canvas, 0, -y);
		const row = copy?.getImageData(0, 0, canvas.width, 1).data ?? [];
		const hex = [...row].map(byte => byte.toString(16).padStart(2, "0")).join("");

		return (hex.match(/.{8}/g) ?? []).filter(pixel => `#${pixel}` === `${colour}ff`)
			.length / canvas.width;
	};
	/** @type {(name: string) => string} */
	const theme = name => getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();

	function story() {
		const right = all("#flame-canvas")[0].clientWidth - 3;

		note("tiles", ".tile b");
		note("hottest", "#functions td.name");
		all("th button")[0].click();
		all("th button")[0].click();
		note("by name", "td.name");
		type("#functions-search", "^vfs");
		note("filtered", "#functions td");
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
	}

	function summary() {
		note("tiles", ".tile b");
		note("good", ".tile.good");
		note("warning", "#warnings li:first-child");
		press("#timeline-canvas", "End");
		seen.push(`end unknown: ${/Unknown/.test(all("#tip")[0].textContent ?? "")}`);
	}

	function crowdFigures() {
		const heights = all("#histograms > :nth-child(2) .bars div")
			.map(bar => parseFloat(bar.style.getPropertyValue("--part")));
		const edge = all("#functions .scroll")[0].getBoundingClientRect().right;
		const inSight = all("#functions th").filter(cell => cell.offsetWidth &&
			cell.getBoundingClientRect().right <= edge + 1);
		// Each CPU's row is 64 pixels high, and this is near the foot of the second.
		const y = 2 + 2 * 64 - 3, unknown = painted("#timeline-canvas", y, theme("unknown"));

		seen.push(`unknown: ${unknown > 0.6 && unknown < 0.75}`);
		seen.push(`loss mark: ${painted("#timeline-canvas", y, theme("lost")) > 0}`);
		seen.push(`smooth: ${heights.length} bars, ${Math.min(...heights) > 95}`);
		seen.push(`columns: ${inSight.map(cell => cell.textContent).join()
			.match(/Function|Hits|Share|Total/g)}`);
		note("first card", "#histograms > :first-child > p");
		seen.push(`cards: ${all("#latency-note")[0].textContent?.split(". ").at(-1)}`);
	}

	function crowdSearches() {
		type("#functions-search", "lin");
		note("lin", "#functions-count");
		type("#functions-search", "vmlinux");
		note("module", "#functions-count");
		type("#functions-search", "cold ");
		note("space", "td.name");

		type("#flame-search", "cold ");
		seen.push(`cold is drawn: ${painted("#flame-canvas", 3 * 17 + 2, "#d98cf5") > 0}`);
		press("#flame-canvas", "ArrowDown", "Enter");
		note("zoomed", "#flame-matches");
		press("#flame-search", "Enter");
		seen.push(`next match: ${painted("#flame-canvas", 3 * 17 + 2, "#d98cf5") > 0.9}`);
		type("#flame-search", "nothing");
		note("absent", "#flame-matches");
	}

	function crowdKeys() {
		press("#flame-canvas", "Escape", "ArrowDown", "ArrowRight");
		press("#flame-canvas", "ArrowDown", "ArrowDown");
		note("flame keys", "#tip");
		press("#timeline-canvas", "ArrowDown", "PageDown");
		note("timeline keys", "#tip");
		press(".bars", "ArrowRight", "ArrowLeft");
		note("histogram keys", "#tip");
		press("td.name button");
		all(":focus")[0].click();
		press(":focus", "ArrowDown");
		note("row keys", "#tip");
	}

	function noteView() {
		press("#flame-canvas");
		note("weight", "#flame-unit :checked");
		note("neighbours", "#neighbours li");
		note("order", "#functions td.name");
	}

	function mounts() {
		note("weights", "#flame-unit option");
		press("#flame-canvas", "ArrowDown", "ArrowDown", "ArrowDown", "ArrowDown");
		note("widest", "#tip");
		note("times", "#functions tr:last-child td:is(:nth-child(6), :nth-child(7))");
		note("slowest", "#histograms > :nth-child(2) li");
		note("errors", "#errors td");
		all("#functions tbody tr")[2].click();
		noteView();
		Object.assign(all("#flame-unit")[0], { value: "calls" })
			.dispatchEvent(new Event("change"));
		all("#functions th button")[5].click();
		noteView();
	}

	function recorded() {
		const edge = document.documentElement.clientWidth;
		const marks = all("#timeline-canvas")[0].clientWidth, tips = new Set();

		note("tiles", ".tile b");
		note("cost", ".tile:nth-child(2) > :not(:first-child)");
		note("weights", "#flame-unit option");
		Object.assign(all("#flame-unit")[0], { value: "offcpu" })
			.dispatchEvent(new Event("change"));
		type("#flame-search", "^do_nanosleep$");
		press("#flame-search", "Enter");
		press("#flame-canvas", "Enter");
		note("asleep", "#tip");
		all("#histograms summary")[0].click();
		note("slowest", "#histograms li");
		for (const row of all("#by-lock tbody tr"))
			seen.push(`lock: ${[...row.children].map(cell => cell.textContent).join("|")}`);
		for (let x = 0; x < marks; x += 2) {
			mouse("#timeline-canvas", "mousemove", x, 5);
			tips.add(all("#tip")[0].textContent?.match(/Marker: .*/)?.[0] ?? "");
		}
		seen.push([...tips].join(""));
		seen.push(`fits: ${all(".tile, #histograms code, #locks :is(th, td):not(.minor)")
			.every(part => part.offsetWidth && part.getBoundingClientRect().right <= edge)}`);
	}

	function wrapped() {
		note("tiles", ".tile b");
		note("good", ".tile.good");
		note("counted", "#functions td:nth-child(3)");
		press("#timeline-canvas", "Home");
		note("start", "#tip");
	}

	/** @type {Record<string, (() => void)[]>} */
	const steps = {
		"#story": [story],
		"#summary": [summary],
		"#crowd": [crowdFigures, crowdSearches, crowdKeys],
		"#mounts": [mounts],
		"#recorded": [recorded],
		"#wrapped": [wrapped],
	};

	(steps[location.hash] ?? [noteView]).forEach(step => step());
	// The page takes a moment to put its state in the URL.
	setTimeout(() => {
		document.body.textContent = [...seen.map(line => line.replace(/\n/g, " / "))
			.map(line => `\nseen ${encodeURIComponent(line)}\n`),
		`\nlink ${encodeURIComponent(location.hash.slice(1))}\n`].join("");
	}, 1000);
})();
