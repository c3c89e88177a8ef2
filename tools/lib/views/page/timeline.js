// SPDX-License-Identifier: GPL-2.0-only
// A row of bars for each CPU, under the markers.
"use strict";

/** @param {Timeline} timeline */
function showTimeline({ cpus, marks, nrMarks, startNs, spanNs, binNs }) {
	const canvas = need("#timeline-canvas", HTMLCanvasElement);
	const left = 58, top = marks.length ? 18 : 2, axis = 20;
	const rowHeight = Math.max(12, Math.min(64, Math.floor(300 / cpus.length)));
	const bottom = top + cpus.length * rowHeight;
	const nrBins = cpus[0]?.bins.length ?? 1, endNs = nrBins * binNs;
	const cursor = { row: 0, index: 0 };
	const most = cpus.flatMap(cpu => cpu.bins)
		.reduce((n, bin) => Math.max(n, bin[0] + bin[1]), 1);
	/** @type {(ns: number) => number} */
	const xOf = ns => left + ns / endNs * (canvas.clientWidth - left);

	/**
	 * Draws one layer of every bin. Several bins may share a pixel, so what must not be
	 * painted over needs a later layer.
	 * @type {(pen: CanvasRenderingContext2D, colour: string, share: (bin: Bin) => number,
	 *	   width?: number) => void}
	 */
	const drawLayer = (pen, colour, share, width = Math.ceil(xOf(binNs) - left)) => {
		pen.fillStyle = themeColour(colour);
		cpus.forEach(({ bins }, row) => bins.forEach((bin, i) => pen.fillRect(
			Math.min(Math.floor(xOf(i * binNs)), canvas.clientWidth - width),
			top + (row + 1) * rowHeight, width, -share(bin) * (rowHeight - 3))));
	};

	/** @param {CanvasRenderingContext2D} pen */
	function drawRows(pen) {
		/** @type {(bin: Bin) => number} */
		const bar = ([task, interrupt]) =>
			Math.max(1 / (rowHeight - 3), (task + interrupt) / most);

		cpus.forEach(({ cpu }, row) => {
			const base = top + (row + 1) * rowHeight;

			pen.fillStyle = themeColour("dim");
			pen.fillText(`CPU ${cpu}`, 0, base - rowHeight / 2);
			pen.fillStyle = themeColour("line");
			pen.fillRect(left, base, canvas.clientWidth, 1);
		});
		drawLayer(pen, "unknown", bin => bin[3]);
		drawLayer(pen, "interrupt", bin => bin[1] && bar(bin));
		drawLayer(pen, "task", bin => bin[0] && bar(bin) * bin[0] / (bin[0] + bin[1]));
	}

	/** @param {CanvasRenderingContext2D} pen */
	function drawAxis(pen) {
		const rough = endNs * 90 / canvas.clientWidth;
		const unit = 10 ** Math.floor(Math.log10(rough));
		const step = Math.max(1, unit * ([1, 2, 5].find(n => n * unit >= rough) ?? 10));

		pen.fillStyle = themeColour("dim");
		for (let ns = 0; xOf(ns) < canvas.clientWidth - 45 && ns < endNs; ns += step) {
			pen.fillRect(Math.floor(xOf(ns)), bottom, 1, 5);
			pen.fillText(ns ? spellTime(ns) : "0", xOf(ns), bottom + 13);
		}
	}

	/** @param {CanvasRenderingContext2D} pen */
	function drawMarks(pen) {
		let free = 0;

		pen.fillStyle = themeColour("mark");
		for (const mark of marks) {
			const text = visible(mark.text).slice(0, 40), x = Math.floor(xOf(mark.ns));
			const width = pen.measureText(text).width;
			const start = x + 4 + width > canvas.clientWidth ? x - 4 - width : x + 4;

			pen.fillRect(x, 0, 1, bottom);
			if (start >= free) {
				pen.fillText(text, start, 8);
				free = start + width + 8;
			}
		}
	}

	function draw() {
		const pen = startDrawing(canvas, bottom + axis);

		drawRows(pen);
		drawAxis(pen);
		drawMarks(pen);
		drawLayer(pen, "lost", bin => Number(bin[2] > 0), 2);
		pen.strokeStyle = themeColour("text");
		if (canvas.matches(":focus-visible"))
			pen.strokeRect(xOf(cursor.index * binNs) - 1, top + cursor.row * rowHeight,
				       xOf(binNs) - left + 2, rowHeight);
	}

	/**
	 * Describes a bin, and the markers in it or near x.
	 * @type {(row: number, index: number, x: number) => string[]}
	 */
	const describe = (row, index, x) => {
		const bin = cpus[row]?.bins[index], seconds = (startNs + index * binNs) / 1e9;
		const lines = marks
			.filter(({ ns }) =>
				Math.abs(xOf(ns) - x) < 4 || Math.floor(ns / binNs) === index)
			.slice(0, 5).map(mark => `Marker: ${mark.text}`);

		if (!bin)
			return lines;
		lines.push(`CPU ${cpus[row].cpu} at ${seconds.toFixed(6)} s`);
		if (bin[0] || bin[1] || !bin[3])
			lines.push(`${spellCount(bin[0])} in tasks`,
				   `${spellCount(bin[1])} in interrupts`);
		if (bin[3])
			lines.push("Unknown: records may be missing here");
		if (bin[2])
			lines.push(`${spellCount(bin[2])} lost next to these`);
		return lines;
	};

	/** @type {(rows: number, bins: number) => () => void} */
	const move = (rows, bins) => () => {
		cursor.row = clamp(cursor.row + rows, 0, cpus.length - 1);
		cursor.index = clamp(cursor.index + bins, 0, nrBins - 1);
	};

	keepDrawn(draw);
	addTip(canvas, ({ offsetX, offsetY }) => describe(Math.floor((offsetY - top) / rowHeight),
		Math.floor((offsetX - left) / (xOf(binNs) - left)), offsetX));
	addKeys(canvas, {
		ArrowUp: move(-1, 0), ArrowDown: move(1, 0),
		ArrowLeft: move(0, -1), ArrowRight: move(0, 1),
		PageUp: move(0, -32), PageDown: move(0, 32),
		Home: move(0, -nrBins), End: move(0, nrBins),
	}, () => {
		const x = xOf(cursor.index * binNs);

		draw();
		return { lines: describe(cursor.row, cursor.index, x), x,
			 y: top + (cursor.row + 1) * rowHeight };
	});
	setText("#timeline-note", !cpus.length ? "There are no records." :
		`Kept records in each ${spellTime(binNs)}, up to ${spellCount(most)}, over ` +
		`${spellTime(spanNs)} from AbsSec ${(startNs / 1e9).toFixed(6)}.` +
		(cpus.some(({ bins }) => bins[0][3]) ? " Records are missing at the start." : "") +
		(cpus.some(({ bins }) => bins[nrBins - 1][3]) ?
			" Records may be missing at the end." : "") +
		(nrMarks > marks.length ? ` First ${marks.length} of ${nrMarks} markers.` : ""));
}
