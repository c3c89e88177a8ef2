// SPDX-License-Identifier: GPL-2.0-only
// What the reader has chosen is kept in the URL's fragment, so that a link shows the same.
"use strict";

/** @typedef {"weight" | "zoom" | "find" | "filter" | "sort"} StateKey */

const viewState = new URLSearchParams(location.hash.includes("=") ? location.hash.slice(1) : "");
let savePending = false;

/**
 * The empty string if nothing was chosen. Like any part of a link, it is untrusted.
 * @type {(key: StateKey) => string}
 */
const recall = key => viewState.get(key) ?? "";

/**
 * An empty value stands for the default.
 * @type {(key: StateKey, value: string) => void}
 */
const remember = (key, value) => {
	if (value === recall(key))
		return;
	if (value)
		viewState.set(key, value);
	else
		viewState.delete(key);
	// Browsers limit how often the URL may change, and a held key changes the state faster.
	if (!savePending)
		setTimeout(() => {
			savePending = false;
			history.replaceState(null, "", `#${viewState}`);
		}, 300);
	savePending = true;
};

function watchFragment() {
	addEventListener("hashchange", () => location.reload());
	// Following these as links would replace the state.
	for (const link of document.querySelectorAll("nav a"))
		link.addEventListener("click", event => {
			event.preventDefault();
			need(link.getAttribute("href") ?? "", HTMLElement).scrollIntoView();
		});
}
