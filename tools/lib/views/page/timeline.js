// SPDX-License-Identifier: GPL-2.0-only
// A row of bars for each CPU, under the markers.
"use strict";

/** @param {Timeline} timeline */
function showTimeline({ cpus, marks, nrMarks, startNs, spanNs, binNs }) {
	const canvas = need("#timeline-canvas", HTMLCanvasElement);
	const left = 58, top = marks.length ? 18 : 2, axis = 20;
	const rowHeight = Math.max(12, Math.min(64, Math.floor(300 / cpus.length)));
	const bottom = top + cpus.length * rowHeight;
	const endNs = (cpus[0]?.bins.length ?? 1) * binNs;
	const most = cpus.flatMap(cpu => cpu.bins)
		.reduce((n, bin) => Math.max(n, bin[0] + bin[1]), 1);
	/** @type {(ns: number) => number} */
	const xOf = ns => left + ns / endNs * (canvas.clientWidth - left);

	/** @param {CanvasRenderingContext2D} pen */
	function drawRows(pen) {
		const [dim, line, ...colours] =
			["dim", "line", "task", "interrupt", "lost"].map(themeColour);
		const width = Math.ceil(xOf(binNs) - left), height = rowHeight - 3;

		cpus.forEach(({ cpu, bins }, row) => {
			const base = top + (row + 1) * rowHeight;

			pen.fillStyle = dim;
			pen.fillText(`CPU ${cpu}`, 0, base - rowHeight / 2);
			pen.fillStyle = line;
			pen.fillRect(left, base, canvas.clientWidth, 1);
			bins.forEach(([task, interrupt, lost], i) => {
				const all = task + interrupt, x = Math.floor(xOf(i * binNs));
				const bar = all && Math.max(1, height * all / most);

				pen.fillStyle = colours[1];
				pen.fillRect(x, base, width, interrupt && -bar);
				pen.fillStyle = colours[0];
				pen.fillRect(x, base, width, task && -bar * task / all);
				pen.fillStyle = colours[2];
				pen.fillRect(x, base, lost && 2, -height);
			});
		});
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

	keepDrawn(() => {
		const pen = startDrawing(canvas, bottom + axis);

		drawRows(pen);
		drawAxis(pen);
		drawMarks(pen);
	});
	addTip(canvas, ({ offsetX, offsetY }) => {
		const index = Math.floor((offsetX - left) / (xOf(binNs) - left));
		const row = cpus[Math.floor((offsetY - top) / rowHeight)], bin = row?.bins[index];
		const lines = marks.filter(mark => Math.abs(xOf(mark.ns) - offsetX) < 4).slice(0, 5)
			.map(mark => `Marker: ${mark.text}`);
		const seconds = (startNs + index * binNs) / 1e9;

		if (bin)
			lines.push(`CPU ${row.cpu} at ${seconds.toFixed(6)} s`,
				   `${spellCount(bin[0])} in tasks`,
				   `${spellCount(bin[1])} in interrupts`);
		if (bin?.[2])
			lines.push(`${spellCount(bin[2])} lost next to these`);
		return lines;
	});
	setText("#timeline-note", !cpus.length ? "There are no records." :
		`Kept records in each ${spellTime(binNs)}, up to ${spellCount(most)}, over ` +
		`${spellTime(spanNs)} from AbsSec ${(startNs / 1e9).toFixed(6)}.` +
		(nrMarks > marks.length ? ` First ${marks.length} of ${nrMarks} markers.` : ""));
}
