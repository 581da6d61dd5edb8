// What the page says of a job's outcome, and saving it.

import type { Asset } from "../asset.ts";
import { byId, control, element, fillList, showCommand } from "../dom.ts";
import { nameOf, stemOf, textOf } from "../paths.ts";
import { byteSize, counted } from "../words.ts";
import { saveFiles } from "../zip.ts";
import type { Outcome } from "./running.ts";
import type { Figure, Summary } from "./summary.ts";

function rowsOf({ label, gloss, before, after, verdict, change }: Figure) {
  const mark = element("td", verdict, verdict === "neutral" ? "" : `${change} ${verdict}`.trim());
  const row = element(
    "tr",
    "",
    element("th", "", label),
    element("td", "", before),
    element("td", "", after),
    mark,
  );
  return gloss ? [row, element("tr", "gloss", element("td", { colSpan: 4 }, gloss))] : [row];
}

/** Puts words in place of a result, of which nothing can then be saved. */
export function showNoResult(headline: string, className = "") {
  byId("headline").replaceChildren(element("span", className, headline));
  byId("result").hidden = true;
  fillList("losses", []);
  control("save").disabled = true;
  byId("save").textContent = "Save";
}

export function showResult(asset: Asset, outcome: Outcome, { headline, figures, notes }: Summary) {
  const { report, saved, output } = outcome;
  const phrases = headline.map(({ text, verdict }) => element("b", verdict, text));
  byId("headline").replaceChildren(
    ...phrases.flatMap((phrase, i) => (i > 0 ? [", ", phrase] : [phrase])),
  );
  byId("figures").replaceChildren(...figures.flatMap(rowsOf));
  fillList("notes", notes);
  const lost = (report.not_kept ?? []) as string[];
  fillList("losses", [
    ...(lost.length > 0 ? [`Not kept: ${lost.join(", ")}.`] : []),
    ...report.warnings,
    ...(asset.losses ?? []),
    ...outcome.unsaved.map(
      (path) =>
        `It links to ${textOf(nameOf(path))} in another folder, which is not saved with it.`,
    ),
  ]);
  byId("report").textContent = outcome.text;

  const where = asset.commandNote ?? "In the mesh's folder";
  byId("command-note").textContent = asset.difference
    ? `This page holds ${asset.difference}. Open your own files here to see a command that gives the same bytes.`
    : `${where}, this command writes the same bytes:`;
  showCommand("command", asset.difference ? undefined : outcome.command);

  const zipName = `${stemOf(output)}.zip`;
  const size = byteSize([...saved.values()].reduce((sum, blob) => sum + blob.size, 0));
  const [first] = saved.keys();
  const name = saved.size === 1 ? nameOf(first) : zipName;
  byId("save").replaceChildren(
    element("span", "", `Save ${textOf(name)}`),
    element("small", "", saved.size === 1 ? size : `${counted(saved.size, "file")}, ${size}`),
  );
  byId("save").onclick = () => saveFiles(saved, asset.folder, zipName);
  byId("result").hidden = false;
  control("save").disabled = false;
}
