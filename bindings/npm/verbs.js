// "trilace/verbs": a function for each of the command's verbs, made from the library's table.
// write_types.mjs writes this module's types from the same table.

import { findDisk } from "./system.js";
import { listVerbs, loadVerbs, runVerb } from "./verb_calls.js";
import { camelCase, readCall, spellMessages } from "./verb_options.js";

export class VerbError extends Error {
  /** @param {{errors: string[]}} report */
  constructor(report) {
    super(report.errors.join("\n"));
    this.name = "VerbError";
    this.report = report;
  }
}

/**
 * @param {ArrayBufferLike | ArrayBufferView} [wasm]
 * @param {ArrayBufferLike | ArrayBufferView} [page]
 */
export async function load(wasm, page) {
  const disk = await findDisk();
  const native = await loadVerbs(wasm, disk, page);
  const table = listVerbs(native);
  /** @type {(verb: import("./verb_options.js").Verb, ...given: unknown[]) => object} */
  const run = (verb, ...given) => {
    const { pairs, files } = readCall(table, verb, given);
    if (!files && !disk) throw new TypeError("only Node has a disk; give the option files, a Map");
    const report = runVerb(native, verb.name, pairs, files);
    spellMessages(table, report);
    // The differences that a comparison finds are its answer.
    if (report.errors.length > 0 && !("same" in report)) throw new VerbError(report);
    return report;
  };
  return Object.fromEntries(
    table.verbs.map((verb) => [camelCase(verb.name), run.bind(null, verb)]),
  );
}
