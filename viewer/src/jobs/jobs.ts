// The jobs that the page offers. Each is a verb, and takes its options from the library's table.

import type { Option } from "../../../bindings/npm/verb_options.js";
import type { Argument } from "../asset.ts";

export type VerbOption = Option & { default?: string };

export interface Job {
  verb: string;
  about: string;
  /** Ends the name of what it writes. */
  suffix: string;
  /** The options that stand in front, with the values that they start with. */
  fields: Argument[];
  /** If it cannot write all formats. */
  formats?: string[];
  /** The formats that show what it does, if not all do. */
  bestFormats?: string[];
  /** The tab that shows what it does. */
  view?: string;
}

export const jobs: Record<string, Job> = {
  optimize: {
    verb: "optimize",
    about:
      "Reorders triangles, so that a GPU transforms each vertex less often. The look stays the same.",
    suffix: "_optimized",
    fields: [
      ["cache", ""],
      ["effort", ""],
      ["overdraw", ""],
    ],
  },
  strip: {
    verb: "strip",
    about:
      "Joins triangles into strips, which take about one index for each triangle in place of three.",
    suffix: "_strips",
    fields: [
      ["target", ""],
      ["cache", ""],
      ["min_strip", ""],
      ["join", ""],
      ["effort", ""],
    ],
    bestFormats: ["ply", "glb", "gltf", "strip", "hmd"],
    view: "strips",
  },
  simplify: {
    verb: "simplify",
    about: "Leaves fewer triangles, and measures how far the surface has moved.",
    suffix: "_simplified",
    fields: [
      ["ratio", "0.5"],
      ["triangles", ""],
      ["max_error", ""],
      ["lock_borders", ""],
      ["effort", ""],
    ],
  },
  compress: {
    verb: "optimize",
    about: "Makes a small glTF file for the web, which three.js and Babylon.js load.",
    suffix: "_compressed",
    fields: [
      ["quantize", "yes"],
      ["compress", "meshopt"],
      ["position_bits", ""],
      ["cache", ""],
      ["effort", ""],
    ],
    formats: ["glb", "gltf"],
  },
  meshlets: {
    verb: "optimize",
    about:
      "Orders triangles as small clusters for mesh shaders. A C header also gets their tables and bounds.",
    suffix: "_meshlets",
    fields: [
      ["meshlets", "64,126"],
      ["effort", ""],
    ],
    view: "meshlets",
  },
  pack: {
    verb: "pack",
    about:
      "Compresses the mesh with its BVH into a .lace file, which rays are cast against directly.",
    suffix: "_packed",
    fields: [
      ["max_error", ""],
      ["bits", ""],
      ["positions_only", ""],
    ],
    formats: ["lace"],
    view: "cells",
  },
  convert: {
    verb: "convert",
    about: "Writes another format, with every triangle in its place.",
    suffix: "_converted",
    fields: [],
  },
};

/** Every format that the verbs write. */
export const formatNames: Record<string, string> = {
  glb: "glTF, one file",
  gltf: "glTF, with a .bin",
  obj: "Wavefront OBJ",
  ply: "Stanford PLY",
  stl: "STL",
  off: "OFF",
  m: "Hoppe's mesh",
  strip: "NvTriStrip",
  h: "C header",
  tmd: "PlayStation TMD",
  hmd: "PlayStation HMD",
  lace: "trilace",
};

export const formatsOf = (job: Job) =>
  job.formats ?? Object.keys(formatNames).filter((name) => name !== "lace");

/** The input's own format, where that serves. Only glTF keeps a PlayStation model's motion. */
export function usualFormat(job: Job, input: string, hasLooks: boolean) {
  const fits = (job.bestFormats ?? formatsOf(job)).includes(input) && job.verb !== "convert";
  if (fits && input !== "tmd" && input !== "hmd") return input;
  return hasLooks && job.bestFormats ? "glb" : (job.bestFormats ?? formatsOf(job))[0];
}

/** An option that is not here is called by its name. */
export const optionLabels: Record<string, string> = {
  bits: "Grid bits",
  cache: "Cache",
  compress: "Compression",
  lock_borders: "Keep open edges",
  max_error: "Largest error",
  meshlets: "Vertices, triangles",
  min_strip: "Shortest strip",
  overdraw: "Overdraw factor",
  ratio: "Share to keep",
  target: "Console",
  triangles: "Most triangles",
};

/** These are about folders, disks or images. */
export const unofferedOptions = [
  "to",
  "allow_loss",
  "palette",
  "memory",
  "neighbor",
  "finest_step",
];
