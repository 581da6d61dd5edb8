// write_types.mjs verbs.wasm|TABLE.json: prints the types of verbs.js, from the library's table.

import { readFileSync } from "node:fs";
import process from "node:process";

import { listVerbs, loadVerbs } from "./verb_calls.js";
import { camelCase, typesOf } from "./verb_options.js";

const bytes = readFileSync(process.argv[2]);
const isJson = process.argv[2].endsWith(".json");
const table = isJson ? JSON.parse(bytes.toString()) : listVerbs(await loadVerbs(bytes, undefined));

const comment = (text) => `  /** ${text.replaceAll("*/", "*\\/")}. */\n`;
const optionsName = (verb) => `${camelCase(`_${verb.name}`)}Options`;

function member(option) {
  const one = typesOf(option).join(" | ");
  const type = option.repeats ? `${one} | ReadonlyArray<${one}>` : one;
  const isObvious = ["flag", "boolean", "choice"].includes(option.type);
  const help = isObvious ? option.help : `${option.help}. Takes ${option.value_name}`;
  return `${comment(help)}  ${camelCase(option.name)}?: ${type} | undefined;\n`;
}

function optionsOf(verb) {
  const members = verb.options.filter((option) => !option.operand).map(member);
  return `export interface ${optionsName(verb)} extends CommonOptions {\n${members.join("")}}\n`;
}

function functionOf(verb) {
  const operands = verb.options.filter((option) => option.operand);
  const lines = operands.map((o) => `\`${camelCase(o.name)}\`: ${o.help}`);
  const help = comment([verb.help, ...lines].join(". "));
  const fixed = operands.filter((o) => !o.repeats).map((o) => `${camelCase(o.name)}: string`);
  const rest = operands.find((option) => option.repeats);
  // A rest parameter can be followed by another only in a tuple.
  const list = rest && `...${camelCase(rest.name)}`;
  const endings = rest
    ? [`${list}: string[]`, `...given: [${list}: string[], options: ${optionsName(verb)}]`]
    : [`options?: ${optionsName(verb)}`];
  return endings
    .map((ending) => `${help}  ${camelCase(verb.name)}(${[...fixed, ending].join(", ")}): Report;\n`)
    .join("");
}

process.stdout.write(`/** It has the keys of the command's JSON. */
export interface Report {
  warnings: string[];
  errors: string[];
  [key: string]: any;
}

/** A verb failed, in whole or in part. */
export class VerbError extends Error {
  private constructor();
  /** Tells of whatever was done. */
  report: Report;
}

export interface CommonOptions {
  /** Files by path, to use in place of the disk. The outputs are added to it. Browsers need it. */
  files?: Map<string, Uint8Array> | undefined;
${table.common_options.map(member).join("")}}

${table.verbs.map(optionsOf).join("\n")}
export interface Verbs {
${table.verbs.map(functionOf).join("")}}

/**
 * Starts an instance of the library, with memory of its own.
 * @param wasm verbs.wasm, if it is not beside this file.
 */
export function load(
  wasm?: ArrayBufferLike | ArrayBufferView,
  page?: ArrayBufferLike | ArrayBufferView,
): Promise<Verbs>;
`);
