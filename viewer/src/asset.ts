import type { Files, Path } from "./paths.ts";
import { shellWord } from "./paths.ts";

/** An option by its name in the table of verbs. A flag has the value "yes". */
export type Argument = [name: string, value: Path];

/** What a command needs to read one mesh. */
export interface Source {
  files: Files;
  /** Where the command runs. */
  folder: Path;
  input: Path;
  arguments: Argument[];
}

export interface Asset extends Source {
  title: string;
  /** If its files are not the user's own, what they are, and what they have lost. */
  difference?: string;
  losses?: string[];
  opensTextured?: boolean;
  /** Says where the commands run, if not in the mesh's folder. */
  commandNote?: string;
  /** The PlayStation model that a scan made it from, and how many textures the scan missed. */
  stored?: Source & { missingTextures: number };
}

/** A path may lead out of it by many steps, and never reaches the root. */
export const deepFolder = "/-".repeat(32);

export const flagOf = (name: string) => `--${name.replaceAll("_", "-")}`;

/** The command line for a verb. `flags` names the options that take no value. */
export function commandOf(
  verb: string,
  operands: Path[],
  options: Argument[],
  flags: string[] = [],
) {
  const operand = (path: Path) => shellWord(path.startsWith("-") ? `./${path}` : path);
  const option = ([name, value]: Argument) => {
    if (name === "outside_files" || flags.includes(name)) return flagOf(name);
    // These would take further words, or be taken for an option.
    const isJoined = name === "textures" || name === "motion" || value.startsWith("-");
    return `${flagOf(name)}${isJoined ? "=" : " "}${shellWord(value)}`;
  };
  return ["trilace", verb, ...operands.map(operand), ...options.map(option)].join(" ");
}

/** The library's messages name an option as ‹name› or ‹name=value›. */
export const withFlags = (message: string) =>
  message.replace(/‹(\w+)(?:=([^‹›]+))?›/g, (_, name, value) =>
    value ? `${flagOf(name)} ${value}` : flagOf(name),
  );
