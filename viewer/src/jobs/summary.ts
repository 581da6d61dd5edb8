// A verb's report, in words.

import type { Report } from "../pipeline.ts";
import { byteSize, capitalized, counted, grouped, rounded } from "../words.ts";

export type Verdict = "better" | "worse" | "same" | "neutral";

export interface Figure {
  label: string;
  /** What the term means. */
  gloss?: string;
  before: string;
  after: string;
  verdict: Verdict;
  /** Such as "37%". */
  change: string;
}

export interface Summary {
  headline: { text: string; verdict: Verdict }[];
  figures: Figure[];
  /** Why counts have changed. */
  notes: string[];
}

/** What the report does not say. */
export interface Circumstances {
  /** By the input, with each instance. */
  drawnTriangles: number;
  /** The output holds images that the input only names. */
  hasTakenImages: boolean;
}

/** The keys of figures that have a value before and after. Less is better, unless it is `neutral`. */
const pairs: {
  key: string;
  label: string;
  gloss?: string;
  show: (value: number) => string;
  neutral?: true;
}[] = [
  {
    key: "acmr",
    label: "Vertex loads",
    gloss: "For each triangle (ACMR), in the job's cache. The best is about 0.5.",
    show: (x) => x.toFixed(3),
  },
  {
    key: "misses_per_vertex",
    label: "Loads a vertex",
    gloss: "How often each one is transformed. The best is 1.",
    show: (x) => x.toFixed(3),
  },
  {
    key: "overdraw",
    label: "Overdraw",
    gloss: "How often a pixel is shaded. The best is 1.",
    show: (x) => x.toFixed(3),
  },
  {
    key: "indices_per_triangle",
    label: "Indices",
    gloss: "For each triangle. A list takes 3.",
    show: (x) => x.toFixed(3),
  },
  { key: "strips", label: "Strips", show: grouped, neutral: true },
  { key: "triangles", label: "Triangles", show: grouped },
  { key: "vertices", label: "Vertices", show: grouped },
  { key: "bytes", label: "File size", show: byteSize },
];

/** Those that have only a value after. */
const singles: [key: string, label: string, gloss: string, show: (value: number) => string][] = [
  ["max_error", "Largest error", "No point has moved further, in the mesh's units.", rounded],
  [
    "position_error",
    "Largest error",
    "Rounding has moved no vertex further, in the mesh's units.",
    rounded,
  ],
  ["meshlets", "Meshlets", "Clusters that a mesh shader draws, or culls, whole.", grouped],
  ["batches", "Batches", "Draws that fit the console's vertex buffer.", grouped],
  ["cells", "Cells", "Leaves of the BVH. A ray decodes only those that it reaches.", grouped],
  ["bits_per_triangle", "Bits a triangle", "With the BVH and all attributes.", rounded],
];

const explanations: [key: string, one: string, many: string, why: string][] = [
  [
    "vertices_joined",
    "vertex",
    "vertices",
    "equalled another in every attribute, and became one with it.",
  ],
  ["vertices_dropped", "vertex", "vertices", "belonged to no triangle, and went."],
  ["duplicates_removed", "triangle", "triangles", "repeated an earlier one, and went."],
  ["degenerates_removed", "triangle", "triangles", "had one vertex twice, drew nothing, and went."],
  ["list_triangles", "triangle", "triangles", "stayed in a list, which is drawn after the strips."],
  [
    "triangles_added",
    "triangle",
    "triangles",
    "came from cutting faces whose UVs the console cannot hold.",
  ],
  ["collapsed", "triangle", "triangles", "had corners that rounding made one."],
  ["dropped", "triangle", "triangles", "had no area, and went."],
  ["primitives_removed", "part", "parts", "had nothing left, and went."],
];

/** Changes under this share count as none. */
const leastChange = 0.005;

function verdictOf(before: number, after: number): Verdict {
  if (Math.abs(after - before) <= leastChange * before) return "same";
  return after < before ? "better" : "worse";
}

const percent = (before: number, after: number) =>
  `${grouped(Math.round((100 * Math.abs(after - before)) / before))}%`;

/** `words` follow the amount, for less and for more. */
function phraseOf(before: number, after: number, words: [string, string], isTimes: boolean) {
  const verdict = verdictOf(before, after);
  if (verdict === "same" || before === 0) return [];
  const ratio = Math.max(before / after, after / before);
  const amount =
    isTimes && ratio >= 2 && after > 0
      ? `${ratio.toFixed(ratio < 10 ? 1 : 0)} times`
      : percent(before, after);
  return [{ text: `${amount} ${words[verdict === "better" ? 0 : 1]}`, verdict }];
}

function headlineOf(numbers: Record<string, number>, verb: string): Summary["headline"] {
  const pair = (key: string): [number, number] => [
    numbers[`${key}_before`] ?? 0,
    numbers[`${key}_after`] ?? 0,
  ];
  const [acmr, triangles] = [pair("acmr"), pair("triangles")];
  const phrases = [
    ...(numbers.meshlets > 0
      ? [{ text: counted(numbers.meshlets, "meshlet"), verdict: "neutral" as const }]
      : []),
    ...phraseOf(...triangles, ["fewer triangles", "more triangles"], false),
    ...phraseOf(
      acmr[0] * triangles[0],
      acmr[1] * triangles[1],
      ["fewer vertex loads", "more vertex loads"],
      false,
    ),
    ...(verb === "strip"
      ? phraseOf(...pair("indices"), ["fewer indices", "more indices"], false)
      : []),
    ...phraseOf(...pair("bytes"), ["smaller", "larger"], true),
  ];
  return phrases.length > 0 ? phrases : [{ text: "No figure changes", verdict: "same" }];
}

function figuresOf(numbers: Record<string, number>): Figure[] {
  const figures: Figure[] = [];
  for (const { key, label, gloss, show, neutral } of pairs) {
    const [before, after] = [numbers[`${key}_before`], numbers[`${key}_after`]];
    const saysNothing = before === after && (key === "indices_per_triangle" || key === "strips");
    if (before === undefined || saysNothing) continue;
    const verdict = neutral ? "neutral" : verdictOf(before, after);
    const hasChange = (verdict === "better" || verdict === "worse") && before > 0;
    const change = hasChange ? percent(before, after) : "";
    figures.push({ label, gloss, before: show(before), after: show(after), verdict, change });
  }
  for (const [key, label, gloss, show] of singles) {
    const isCovered = key === "position_error" && "max_error" in numbers;
    if (numbers[key] > 0 && !isCovered)
      figures.push({
        label,
        gloss,
        before: "",
        after: show(numbers[key]),
        verdict: "neutral",
        change: "",
      });
  }
  return figures;
}

function notesOf(
  report: Report,
  numbers: Record<string, number>,
  { drawnTriangles, hasTakenImages }: Circumstances,
) {
  const notes = explanations
    .filter(([key]) => numbers[key] > 0)
    .map(([key, one, many, why]) => `${counted(numbers[key], one, many)} ${why}`);
  if (numbers.vertices_after > numbers.vertices_before) {
    notes.push(
      "There are more vertices, since some are copied for each draw that uses them, or for their normals.",
    );
  }
  if (numbers.strips_before > 0 && numbers.strips_after === 0) {
    notes.push("The file's strips became a list, which takes more indices. Strip makes new ones.");
  }
  if (numbers.triangles_before < drawnTriangles)
    notes.push("A mesh that the scene places several times counts once here.");
  if (hasTakenImages)
    notes.push("The size after includes the textures, which were files of their own.");
  for (const kept of (report.kept_in_order ?? []) as string[])
    notes.push(`${capitalized(kept)}: kept in order.`);
  return notes;
}

export function summarize(report: Report, verb: string, circumstances: Circumstances): Summary {
  const packed =
    verb === "pack" ? { bytes_before: report.input_bytes, bytes_after: report.bytes } : {};
  const numbers = { ...report, ...packed } as unknown as Record<string, number>;
  return {
    headline: headlineOf(numbers, verb),
    figures: figuresOf(numbers),
    notes: notesOf(report, numbers, circumstances),
  };
}
