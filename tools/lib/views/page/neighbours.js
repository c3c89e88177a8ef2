// SPDX-License-Identifier: GPL-2.0-only
// The callers and callees of one function, from the flame graph's paths.
"use strict";

/**
 * Adds up the weight that came from each caller of the name, and that went to each callee.
 * What lies within a recursion counts once, for the outermost call.
 * @type {(root: FlameNode, name: string) => Map<string, number>[]}
 */
const findNeighbours = (root, name) => {
	/** @type {Map<string, number>[]} */
	const [callers, callees] = [new Map(), new Map()];
	/** @type {(sums: Map<string, number>, key: string, weight: number) => void} */
	const add = (sums, key, weight) => void sums.set(key, (sums.get(key) ?? 0) + weight);
	/** @type {(node: FlameNode) => void} */
	const addCallees = node => {
		for (const child of node.children)
			if (child.name === name)
				addCallees(child);
			else
				add(callees, child.name, child.total);
	};

	// The root's children are tasks, not functions.
	for (const task of root.children)
		for (const node of findMatches(task, found => found === name)) {
			const caller = node.parent === task ? undefined : node.parent;

			add(callers, caller?.name ?? "", node.total);
			addCallees(node);
		}
	return [callers, callees];
};

/**
 * Hides the lists if the name is not that of a function below the root.
 * @type {(root: FlameNode, name: string, spell: (weight: number) => string) => void}
 */
const showNeighbours = (root, name, spell) => {
	const most = 12, [callers, callees] = name ? findNeighbours(root, name) : [];
	const whole = [...callers?.values() ?? []].reduce((sum, weight) => sum + weight, 0);
	const panel = need("#neighbours", HTMLElement);
	/** @type {(a: [string, number], b: [string, number]) => number} */
	const heaviestFirst = (a, b) => b[1] - a[1] || a[0].localeCompare(b[0]);
	/** @type {(title: string, sums: Map<string, number>) => void} */
	const addList = (title, sums) => {
		const box = append(panel, "div");

		append(box, "h3", `${title} ${name}`);
		const list = append(box, "ul");

		for (const [other, weight] of [...sums].sort(heaviestFirst).slice(0, most)) {
			const item = append(list, "li");

			if (other)
				append(item, "button", other).onclick = () => findInFlame(other);
			else
				append(item, "span", "not known");
			append(item, "span", `${spell(weight)} · ${spellShare(weight, whole)}`);
		}
		if (!sums.size || sums.size > most)
			append(box, "p", sums.size ? `and ${spellCount(sums.size - most)} more` :
			       "None was recorded.", "note");
	};

	panel.replaceChildren();
	panel.hidden = !callers?.size;
	if (panel.hidden)
		return;
	addList("Callers of", callers);
	addList("Callees of", callees);
};
