// SPDX-License-Identifier: GPL-2.0-only
// The flame graph, with callees below their callers.
"use strict";

/**
 * @typedef {object} FlameNode
 * @property {string} name
 * @property {Weights} own
 * @property {Weights} all with everything that lies below it
 * @property {number} total that one of them which the widths stand for
 * @property {number} depth
 * @property {FlameNode | undefined} parent
 * @property {FlameNode[]} children
 */

/** @typedef {{count: number, ns: number}} Weights calls, samples or waits, and their time */

/** @type {(flame: Flame) => FlameNode[]} */
const buildFlame = ({ names, nodes }) => {
	/** @type {FlameNode[]} */
	const built = [];

	for (const [parentIndex, name, count, prunedCount, ns, prunedNs] of nodes) {
		const parent = built.at(parentIndex), depth = parent ? parent.depth + 1 : 0;
		const all = { count: count + prunedCount, ns: ns + prunedNs };
		const node = { name: names[name], own: { count, ns }, all, total: 0, depth, parent,
			       children: [] };

		parent?.children.push(node);
		built.push(node);
	}
	for (const { parent, all } of [...built].reverse()) {
		if (!parent)
			continue;
		parent.all.count += all.count;
		parent.all.ns += all.ns;
	}
	return built;
};

/** @type {(nodes: FlameNode[], weight: keyof Weights) => void} */
const weighFlame = (nodes, weight) => {
	for (const node of nodes)
		node.total = node.all[weight];
	for (const node of nodes)
		node.children.sort((a, b) => b.total - a.total);
};

/** @type {(node: FlameNode, sampled: boolean) => string} */
const flameColour = (node, sampled) => {
	let hash = 0;

	if (node.depth < 2)
		return "#b4cbee";
	if (!node.own.count && !sampled)
		return "#d5d8de";
	for (const letter of node.name)
		hash = (hash * 31 + letter.charCodeAt(0)) % 9973;
	return `hsl(${14 + hash % 34} 90% ${68 + hash % 11}%)`;
};

/** @type {(node: FlameNode | undefined, outer: FlameNode) => boolean} */
const liesWithin = (node, outer) =>
	node !== undefined && (node === outer || liesWithin(node.parent, outer));

/**
 * The outermost nodes below a root whose names match.
 * @type {(root: FlameNode, matches: (name: string) => boolean) => FlameNode[]}
 */
const findMatches = (root, matches) =>
	root.children.flatMap(child => matches(child.name) ? [child] : findMatches(child, matches));

/** @param {TraceData} data */
function showFlame({ flame, functions }) {
	const rowHeight = 17, nodes = buildFlame(flame), [calls, samples, offCpu] = nodes;
	const canvas = need("#flame-canvas", HTMLCanvasElement);
	const scroller = need("#flame .scroll", HTMLElement);
	const search = need("#flame-search", HTMLInputElement);
	const unit = need("#flame-unit", HTMLSelectElement);
	const reset = need("#flame-reset", HTMLButtonElement);
	const next = need("#flame-next", HTMLButtonElement);
	const pruned = flame.nodes.some(node => node[3]);
	let root = calls, zoomed = nodes[Number(recall("zoom"))] ?? root, cursor = zoomed;
	/** @type {{node: FlameNode, x: number, width: number}[]} */
	let boxes = [];
	/** @type {(name: string) => boolean} */
	let matches = () => false;
	/** @type {FlameNode[]} the heaviest first */
	let found = [];
	/** @type {Set<FlameNode>} these are drawn however narrow they are */
	const wanted = new Set();

	/** @type {(node: FlameNode, x: number, width: number) => void} */
	const place = (node, x, width) => {
		boxes.push({ node, x, width });
		for (const child of node.children) {
			const part = width * child.total / (node.total || 1);

			if (part >= 1 || wanted.has(child))
				place(child, x, part);
			x += part;
		}
	};

	function layOut() {
		wanted.clear();
		for (const leaf of [cursor, ...found])
			for (let node = leaf; node.parent && !wanted.has(node); node = node.parent)
				wanted.add(node);
		boxes = [];
		for (let node = zoomed.parent; node; node = node.parent)
			boxes.push({ node, x: 0, width: canvas.clientWidth });
		place(zoomed, 0, canvas.clientWidth);
	}

	function describeMatches() {
		const total = found.reduce((sum, node) => sum + node.total, 0);
		const outside = found.filter(node =>
			!liesWithin(node, zoomed) && !liesWithin(zoomed, node)).length;

		if (found.length)
			return `${spellShare(total, root.total)} under matches, in ` +
			       spellAmount(found.length, "places") +
			       (outside ? `; ${spellCount(outside)} outside the zoom` : "");
		for (const [kind, other] of Object.entries({ calls, samples, sleeps: offCpu }))
			if (findMatches(other, matches).length)
				return `Found only among the ${kind}`;
		if (functions.some(row => matches(row.name)))
			return "Only in the table: its calls were not kept" +
			       (pruned ? ", or its paths are too rare" : "");
		return "No function matches";
	}

	function explainWidths() {
		const untimed = calls.all.count - flame.timed, { detached } = flame;

		if (root === samples)
			return ["Widths count samples."];
		if (root === offCpu)
			return ["Widths are time asleep or waiting for a CPU, by blocking stack."];
		return [
			unit.value === "calls" ? "Widths count kept calls, not time." :
				"Widths are time, sleep included, less the cost of tracing.",
			...unit.value === "time" && untimed ?
				[`Calls whose self time is unknown: ${spellCount(untimed)}.`] : [],
			"Grey functions are known only as callers.",
			...detached ? ["Stacks that start at a caller, as what lies above it is " +
				       `not known: ${spellCount(detached)}.`] : [],
		];
	}

	function explain() {
		reset.disabled = zoomed === root;
		next.disabled = !found.length;
		setText("#flame-matches", search.value.trim() && describeMatches());
		setText("#flame-note", [
			...explainWidths(),
			...pruned ? ["The rarest paths are not drawn."] : [],
			"Click to zoom and to list callers and callees,",
			"or use the arrow keys, Enter and Escape.",
		].join(" "));
	}

	function draw() {
		layOut();
		const depth = boxes.reduce((most, box) => Math.max(most, box.node.depth), 0);
		const before = canvas.clientWidth;
		const pen = startDrawing(canvas, (depth + 1) * rowHeight);
		// A scroll bar may have come or gone.
		const stretch = canvas.clientWidth / before;
		/** @type {(box: {node: FlameNode}) => number} */
		const isMatch = ({ node }) => Number(node.depth > 0 && matches(node.name));

		pen.font = `11px ${themeColour("mono")}`;
		const letter = pen.measureText("m").width;

		// Matches come last, and are widened, so that no neighbour hides them.
		boxes.sort((a, b) => isMatch(a) - isMatch(b));
		for (const box of boxes) {
			const { node } = box, y = node.depth * rowHeight, name = visible(node.name);
			const width = box.width = Math.max(box.width * stretch, isMatch(box) * 4);
			const x = box.x = Math.min(box.x * stretch, canvas.clientWidth - width);
			const room = Math.floor((width - 6) / letter);
			const label = name.length > room ? `${name.slice(0, room - 1)}…` : name;

			pen.globalAlpha = node.depth < zoomed.depth ? 0.55 : 1;
			pen.fillStyle = isMatch(box) ? "#d98cf5" :
				flameColour(node, root !== calls);
			pen.fillRect(x, y, Math.max(width - 1, 0.7), rowHeight - 1);
			pen.fillStyle = "#1c2230";
			if (room >= 3)
				pen.fillText(label, x + 3, y + rowHeight / 2);
		}
		pen.globalAlpha = 1;
		pen.strokeStyle = themeColour("text");
		for (const { node, x, width } of boxes)
			if (node === cursor && canvas.matches(":focus-visible"))
				pen.strokeRect(x + 0.5, node.depth * rowHeight + 0.5, width - 1,
					       rowHeight - 1);
		explain();
	}

	/** @type {(event: MouseEvent) => FlameNode | undefined} */
	const nodeAt = ({ offsetX, offsetY }) => boxes.filter(({ node, x, width }) =>
		node.depth === Math.floor(offsetY / rowHeight) &&
		offsetX >= x && offsetX < x + width).at(-1)?.node;

	const isTimed = () => unit.value === "time" || unit.value === "offcpu";

	/** @type {(weight: number) => string} */
	const spell = weight => isTimed() ? spellTime(weight) : spellAmount(weight, unit.value);

	/** @type {(own: Weights) => string} */
	const describeOwn = ({ count, ns }) => !isTimed() ? `${spellCount(count)} here` :
		`${spellTime(ns)} here` +
		(count ? `, in ${spellAmount(count, root === calls ? "calls" : "waits")}` : "");

	/** @type {(node: FlameNode | undefined) => string[]} */
	const describe = node => !node ? [] : [node.name,
		`${spell(node.total)} here and below, ${spellShare(node.total, root.total)}; ` +
		describeOwn(node.own)];

	function followZoom() {
		// The first two levels are the root and the tasks.
		showNeighbours(root, zoomed.depth > 1 ? zoomed.name : "", spell);
		remember("zoom", zoomed === root ? "" : `${nodes.indexOf(zoomed)}`);
	}

	/**
	 * Moves the cursor, if there is such a node, and keeps it in sight.
	 * @type {(node: FlameNode | undefined) => void}
	 */
	const moveTo = (node = cursor) => {
		const y = node.depth * rowHeight;

		cursor = node;
		if (!liesWithin(cursor, zoomed))
			zoomed = cursor;
		followZoom();
		draw();
		scroller.scrollTop =
			clamp(scroller.scrollTop, y + 2 * rowHeight - scroller.clientHeight, y);
	};

	/** @type {(node: FlameNode) => void} */
	const zoom = node => moveTo(zoomed = node);

	/** @type {(step: number) => FlameNode | undefined} */
	const sibling = step => {
		const siblings = cursor.parent?.children ?? [];

		return siblings[siblings.indexOf(cursor) + step];
	};

	function find() {
		matches = search.value.trim() ? matcher(search.value) : () => false;
		found = findMatches(root, matches).sort((a, b) => b.total - a.total);
		remember("find", search.value);
		draw();
	}

	/** A zoom stays where it is, unless the new weight has other paths. */
	function weigh() {
		weighFlame(nodes, isTimed() ? "ns" : "count");
		root = unit.value === "samples" ? samples : unit.value === "offcpu" ? offCpu : calls;
		if (!liesWithin(zoomed, root))
			cursor = zoomed = root;
		remember("weight", unit.selectedIndex ? unit.value : "");
		followZoom();
		find();
	}

	// The first is the default.
	unit.append(...[
		...calls.all.ns ? ["time"] : [],
		...calls.all.count || !(samples.all.count || offCpu.all.ns) ? ["calls"] : [],
		...samples.all.count ? ["samples"] : [],
		...offCpu.all.ns ? ["offcpu"] : [],
	].map(weight => new Option(`By ${weight === "offcpu" ? "time off the CPU" : weight}`, weight,
				   false, weight === recall("weight"))));
	unit.hidden = unit.length < 2;
	unit.addEventListener("change", weigh);
	search.value = recall("find");
	search.addEventListener("input", find);
	search.addEventListener("keydown", event => event.key === "Enter" && next.click());
	next.addEventListener("click",
			      () => zoom(found[(found.indexOf(zoomed) + 1) % found.length]));
	reset.addEventListener("click", () => zoom(root));
	canvas.addEventListener("click", event => zoom(nodeAt(event) ?? zoomed));
	addTip(canvas, event => describe(nodeAt(event)));
	addKeys(canvas, {
		ArrowUp: () => moveTo(cursor.parent), ArrowDown: () => moveTo(cursor.children[0]),
		ArrowLeft: () => moveTo(sibling(-1)), ArrowRight: () => moveTo(sibling(1)),
		Enter: () => zoom(cursor), Escape: () => zoom(root),
	}, () => {
		draw();
		return { lines: describe(cursor), x: boxes.find(box => box.node === cursor)?.x ?? 0,
			 y: (cursor.depth + 1) * rowHeight };
	});
	weigh();
	keepDrawn(draw);
}

/**
 * Searches for exactly this function, and zooms to the place where it counts most.
 * @param {string} name
 */
function findInFlame(name) {
	const search = need("#flame-search", HTMLInputElement);

	search.value = `^${name.replace(/\W/g, "\\$&")}$`;
	search.dispatchEvent(new Event("input"));
	need("#flame-reset", HTMLButtonElement).click();
	need("#flame-next", HTMLButtonElement).click();
	need("#flame", HTMLElement).scrollIntoView();
	need("#flame-canvas", HTMLCanvasElement).focus({ preventScroll: true });
}
