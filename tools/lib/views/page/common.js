// SPDX-License-Identifier: GPL-2.0-only
// Helpers. Text only ever reaches the document as textContent.
"use strict";

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @returns {T}
 */
function need(selector, type) {
	const found = document.querySelector(selector);

	if (!(found instanceof type))
		throw new Error(`the page has no ${selector}`);
	return found;
}

/** @type {(selector: string, text: string) => void} */
const setText = (selector, text) => {
	need(selector, HTMLElement).textContent = text;
};

/** @type {(parent: Element, tag: string, text?: string, className?: string) => HTMLElement} */
const append = (parent, tag, text = "", className = "") =>
	parent.appendChild(Object.assign(document.createElement(tag),
					 { textContent: visible(text), className }));

/**
 * Spells out control characters, and those that reorder a line.
 * @type {(text: string) => string}
 */
const visible = text => text.replace(/[\p{Cc}\p{Bidi_Control}]/gu, found => {
	const code = found.charCodeAt(0);

	return (code > 0xff ? "\\u" : "\\x") + code.toString(16).padStart(2, "0");
});

/** @type {(count: number) => string} */
const spellCount = count =>
	count.toLocaleString("en-US", { maximumFractionDigits: count < 100 ? 1 : 0 });

/**
 * "1 call", "2 calls".
 * @type {(count: number, plural: string) => string}
 */
const spellAmount = (count, plural) =>
	`${spellCount(count)} ${count === 1 ? plural.slice(0, -1) : plural}`;

/** @type {(part: number, whole: number) => string} */
const spellShare = (part, whole) => {
	const percent = 100 * part / whole;

	if (!whole)
		return "-";
	return part && percent < 0.01 ? "<0.01%" : `${percent.toFixed(percent < 10 ? 2 : 1)}%`;
};

/** @type {(ns: number) => string} */
const spellTime = ns => {
	const step = ns < 999.5 ? 0 : Math.min(Math.floor(Math.log10(ns / 0.9995) / 3), 3);

	return `${Number((ns / 1000 ** step).toPrecision(3))} ${["ns", "µs", "ms", "s"][step]}`;
};

/** @type {(name: string) => string} */
const themeColour = name => getComputedStyle(document.body).getPropertyValue(`--${name}`);

/**
 * Gives a canvas this height, and clears it.
 * @type {(canvas: HTMLCanvasElement, height: number) => CanvasRenderingContext2D}
 */
const startDrawing = (canvas, height) => {
	const pen = canvas.getContext("2d");
	// Browsers refuse a canvas much taller than this.
	const scale = Math.min(devicePixelRatio, 30000 / height);

	if (!pen)
		throw new Error("this browser cannot draw");
	canvas.style.height = `${height}px`;
	canvas.width = canvas.clientWidth * scale;
	canvas.height = height * scale;
	pen.scale(scale, scale);
	pen.font = "11px system-ui, sans-serif";
	pen.textBaseline = "middle";
	return pen;
};

/** @type {(draw: () => void) => void} */
const keepDrawn = draw => {
	addEventListener("resize", draw);
	matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
	draw();
};

/**
 * Shows these lines near a point of the window. With no lines, it hides the tip.
 * @type {(lines: string[], x: number, y: number) => void}
 */
const showTip = (lines, x, y) => {
	const tip = need("#tip", HTMLElement);

	tip.hidden = !lines.length;
	tip.textContent = lines.map(visible).join("\n");
	tip.style.left = "0";
	tip.style.left = `${Math.max(0, Math.min(x + 14, innerWidth - tip.offsetWidth - 20))}px`;
	tip.style.top = `${Math.max(0, Math.min(y + 16, innerHeight - tip.offsetHeight))}px`;
};

/** @type {(target: HTMLElement, describe: (event: MouseEvent) => string[]) => void} */
const addTip = (target, describe) => {
	target.addEventListener("mousemove",
				event => showTip(describe(event), event.clientX, event.clientY));
	target.addEventListener("mouseleave", () => showTip([], 0, 0));
};

/**
 * @typedef {object} Cursor where the keyboard is within a figure
 * @property {string[]} lines for the tip
 * @property {number} x
 * @property {number} y
 */

/**
 * Lets the keyboard reach a figure. After each of the actions, which are named by
 * their keys, show() draws the cursor and says where it is.
 * @param {HTMLElement} target
 * @param {Record<string, () => void>} actions
 * @param {() => Cursor} show
 */
function addKeys(target, actions, show) {
	const update = () => {
		const { lines, x, y } = show(), { left, top } = target.getBoundingClientRect();

		showTip(lines, left + x, top + y);
	};

	target.tabIndex = 0;
	target.addEventListener("focus", () => target.matches(":focus-visible") && update());
	target.addEventListener("blur", () => {
		show();
		showTip([], 0, 0);
	});
	target.addEventListener("keydown", event => {
		if (!(event.key in actions) || event.altKey || event.ctrlKey || event.metaKey)
			return;
		event.preventDefault();
		actions[event.key]();
		update();
	});
}

/** @type {(value: number, least: number, most: number) => number} */
const clamp = (value, least, most) => Math.max(least, Math.min(value, most));

/**
 * A search is a regular expression, or plain text if it is not a valid one. Case,
 * and spaces around it, do not matter.
 * @type {(search: string) => (name: string) => boolean}
 */
const matcher = search => {
	try {
		const pattern = new RegExp(search.trim(), "i");

		return name => pattern.test(name);
	} catch {
		return name => name.toLowerCase().includes(search.trim().toLowerCase());
	}
};
