import { type Argument, type Asset, commandOf, type Source } from "../asset.ts";
import { extensionOf, type Files, type Path, resolve, stemOf } from "../paths.ts";
import { previewFolder, type Report, runVerb, type Watch } from "../pipeline.ts";
import type { Drawing } from "../worker/answers.ts";
import type { Job } from "./jobs.ts";

export interface Outcome {
  report: Report;
  /** The report as the command prints it. */
  text: string;
  command: string;
  output: Path;
  /** What it wrote, and the user's images that those files link to. */
  saved: Files;
  /** Linked files that lie outside its folder. */
  unsaved: Path[];
  /** How to show the result. */
  source: Source;
  meshlets?: Drawing;
}

/** One that the folder does not have, so that the command needs no -f. */
function outputName({ files, folder, input }: Asset, job: Job, format: string) {
  const isNewFormat =
    extensionOf(input) !== format && (job.verb === "convert" || job.verb === "pack");
  const start = stemOf(input) + (isNewFormat ? "" : job.suffix);
  const stems = new Set(
    [...files.keys()].filter((path) => resolve(path, "..") === folder).map(stemOf),
  );
  // The input's own stem will do where nothing else is written, or has it.
  const isFree = (stem: Path) =>
    !stems.has(stem) ||
    (["glb", "lace", "stl"].includes(format) && !files.has(`${folder}/${stem}.${format}`));
  let stem = isFree(start) ? start : stemOf(input) + job.suffix;
  for (let number = 2; !isFree(stem); number++) stem = `${stemOf(input)}${job.suffix}${number}`;
  return `${stem}.${format}`;
}

export async function runJob(
  asset: Asset,
  job: Job,
  format: string,
  options: Argument[],
  flags: string[],
  watch: Watch,
): Promise<Outcome> {
  const output = outputName(asset, job, format);
  const operands: Argument[] =
    job.verb === "pack"
      ? [
          ["files", asset.input],
          ["files", output],
        ]
      : [
          ["input", asset.input],
          ["output", output],
        ];
  // No verb reads a C header, and a split mesh may be several files.
  const isReadBack = format !== "h" && !options.some(([name]) => name === "split");
  const preview = isReadBack ? "" : `${previewFolder}/result.glb`;
  const {
    report,
    text = "",
    written,
    links = [],
    meshlets,
  } = await runVerb(job.verb, [...operands, ...options], asset, watch, { output, preview });
  if (report.errors.length > 0) throw new Error(report.errors.join("\n"));

  const files = new Map([...asset.files, ...written]);
  const saved = new Map([...written].filter(([path]) => path !== preview));
  const unsaved = [];
  for (const { path } of links.filter(({ path }) => files.has(path))) {
    if (path.startsWith(`${asset.folder}/`)) saved.set(path, files.get(path)!);
    else unsaved.push(path);
  }
  // The result is read as the user's own files are, but has no motions and no pose.
  const reading = asset.arguments.filter(([name]) =>
    ["outside_files", "root", "textures"].includes(name),
  );
  return {
    report,
    text,
    command: commandOf(job.verb, [asset.input, output], [...options, ...asset.arguments], flags),
    output,
    saved,
    unsaved,
    source: { files, folder: asset.folder, input: preview || output, arguments: reading },
    meshlets: meshlets?.[0],
  };
}
