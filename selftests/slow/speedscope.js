// SPDX-License-Identifier: GPL-2.0-only
// node speedscope.js PACKAGE FILE: print the call trees that speedscope's importer finds in FILE,
// as "PROFILE|outer|inner WEIGHT". Whatever it warns of is printed too.
"use strict";

const fs = require("fs"), vm = require("vm");

/** @typedef {{frame: {name: string}, children: CallNode[], getTotalWeight(): number}} CallNode */

/** @type {(folder: string) => (name: string, text: string) => Promise<any>} */
const loadImporter = folder => {
	const context = vm.createContext({ console: { ...console, log() {} }, TextDecoder });
	/** @type {(prefix: string) => string} */
	const bundle = prefix => fs.readFileSync(`${folder}/${fs.readdirSync(folder).find(
		name => name.startsWith(prefix) && name.endsWith(".js"))}`, "utf8");

	// It comes only as a web application, whose modules are there before it misses the browser.
	try {
		vm.runInContext(bundle("speedscope."), context);
	} catch (error) {
		if (!context.parcelRequire)
			throw error;
	}
	vm.runInContext(bundle("import."), context);
	return Object.keys(context.parcelRequire.modules)
		.map(id => context.parcelRequire(id).importProfileGroupFromText).find(Boolean);
};

/** @type {(path: string, node: CallNode, scale: number) => void} */
const printTree = (path, node, scale) => {
	for (const child of node.children) {
		const childPath = `${path}|${child.frame.name}`;

		console.log(childPath, Math.round(child.getTotalWeight() * scale));
		printTree(childPath, child, scale);
	}
};

const [folder, file] = process.argv.slice(2);

loadImporter(`${folder}/dist/release`)(file, fs.readFileSync(file, "utf8")).then(group => {
	for (const profile of group.profiles)
		printTree(profile.getName(), profile.getGroupedCalltreeRoot(),
			  profile.getWeightUnit() === "microseconds" ? 1000 : 1);
});
