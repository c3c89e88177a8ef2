// SPDX-License-Identifier: GPL-2.0-only
// The flame graph, with callees below their callers.
"use strict";

/**
 * @typedef {object} FlameNode
 * @property {string} name
 * @property {number} count its own
 * @property {number} total with all that lies below it
 * @property {number} depth
 * @property {FlameNode | undefined} parent
 * @property {FlameNode[]} children
 */

/** @type {(flame: Flame) => FlameNode[]} */
const buildFlame = ({ names, nodes }) => {
	/** @type {FlameNode[]} */
	const built = [];

	for (const [parentIndex, name, count, pruned] of nodes) {
		const parent = built.at(parentIndex), depth = parent ? parent.depth + 1 : 0;
		const node = { name: names[name], count, total: count + pruned, depth, parent,
			       children: [] };

		parent?.children.push(node);
		built.push(node);
	}
	for (const node of [...built].reverse()) {
		node.children.sort((a, b) => b.total - a.total);
		if (node.parent)
			node.parent.total += node.total;
	}
	return built;
};

/** @type {(node: FlameNode, sampled: boolean) => string} */
const flameColour = (node, sampled) => {
	let hash = 0;

	if (node.depth < 2)
		return "#b4cbee";
	if (!node.count && !sampled)
		return "#d5d8de";
	for (const letter of node.name)
		hash = (hash * 31 + letter.charCodeAt(0)) % 9973;
	return `hsl(${14 + hash % 34} 90% ${68 + hash % 11}%)`;
};

/** @param {Flame} flame */
function showFlame(flame) {
	const rowHeight = 17, nodes = buildFlame(flame), [calls, samples] = nodes;
	const canvas = need("#flame-canvas", HTMLCanvasElement);
	const search = need("#flame-search", HTMLInputElement);
	const unit = need("#flame-unit", HTMLSelectElement);
	const reset = need("#flame-reset", HTMLButtonElement);
	const pruned = flame.nodes.some(node => node[3]);
	let root = calls.total || !samples.total ? calls : samples, zoomed = root;
	/** @type {{node: FlameNode, x: number, width: number}[]} */
	let boxes = [];

	/** @type {(node: FlameNode, x: number, width: number) => void} */
	const place = (node, x, width) => {
		boxes.push({ node, x, width });
		for (const child of node.children) {
			const part = width * child.total / node.total;

			if (part >= 1)
				place(child, x, part);
			x += part;
		}
	};

	/** @type {(node: FlameNode, matches: (name: string) => boolean) => number} */
	const matchedTotal = (node, matches) => node.depth && matches(node.name) ? node.total :
		node.children.reduce((sum, child) => sum + matchedTotal(child, matches), 0);

	function explain() {
		setText("#flame-note", (root === samples ? "Widths count samples." :
			"Widths count kept calls, not time. Grey functions are known only as " +
			`callers. ${spellShare(flame.guessed, calls.total)} of calls are placed ` +
			"by a guess, and their callees with them.") +
			(pruned ? " The rarest paths are not drawn." : "") + " Click to zoom.");
	}

	function draw() {
		const matches = search.value ? matcher(search.value) : () => false;

		boxes = [];
		for (let node = zoomed.parent; node; node = node.parent)
			boxes.push({ node, x: 0, width: canvas.clientWidth });
		place(zoomed, 0, canvas.clientWidth);

		const depth = boxes.reduce((most, box) => Math.max(most, box.node.depth), 0);
		const before = canvas.clientWidth;
		const pen = startDrawing(canvas, (depth + 1) * rowHeight);
		// A scroll bar may have come or gone.
		const stretch = canvas.clientWidth / before;

		pen.font = `11px ${themeColour("mono")}`;
		const letter = pen.measureText("m").width;

		for (const box of boxes) {
			const { node } = box, y = node.depth * rowHeight, name = visible(node.name);
			const x = box.x *= stretch, width = box.width *= stretch;
			const room = Math.floor((width - 6) / letter);
			const label = name.length > room ? `${name.slice(0, room - 1)}…` : name;

			pen.globalAlpha = node.depth < zoomed.depth ? 0.55 : 1;
			pen.fillStyle = node.depth && matches(node.name) ? "#d98cf5" :
				flameColour(node, root === samples);
			pen.fillRect(x, y, Math.max(width - 1, 0.7), rowHeight - 1);
			pen.fillStyle = "#1c2230";
			if (room >= 3)
				pen.fillText(label, x + 3, y + rowHeight / 2);
		}
		reset.disabled = zoomed === root;
		setText("#flame-matches", search.value &&
			`${spellShare(matchedTotal(root, matches), root.total)} under matches`);
		explain();
	}

	/** @type {(event: MouseEvent) => FlameNode | undefined} */
	const nodeAt = ({ offsetX, offsetY }) => boxes.find(({ node, x, width }) =>
		node.depth === Math.floor(offsetY / rowHeight) &&
		offsetX >= x && offsetX < x + width)?.node;

	/** @type {(node: FlameNode) => void} */
	const zoom = node => {
		zoomed = node;
		draw();
	};

	unit.append(new Option("calls"), new Option("samples"));
	unit.value = root === calls ? "calls" : "samples";
	unit.hidden = !calls.total || !samples.total;
	unit.addEventListener("change",
			      () => zoom(root = unit.value === "calls" ? calls : samples));
	search.addEventListener("input", draw);
	reset.addEventListener("click", () => zoom(root));
	canvas.addEventListener("click", event => zoom(nodeAt(event) ?? zoomed));
	addTip(canvas, event => {
		const node = nodeAt(event);

		return !node ? [] : [node.name,
			`${spellCount(node.total)} ${unit.value} here and below, ` +
			`${spellShare(node.total, root.total)}; ${spellCount(node.count)} here`];
	});
	keepDrawn(draw);
}

/** @param {string} name */
function findInFlame(name) {
	const search = need("#flame-search", HTMLInputElement);

	search.value = `^${name.replace(/\W/g, "\\$&")}$`;
	search.dispatchEvent(new Event("input"));
	need("#flame", HTMLElement).scrollIntoView();
}
