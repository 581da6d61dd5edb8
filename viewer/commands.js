// The commands that the page shows, to which a view adds its own settings.

/**
 * How the mesh was read. The paths are quoted for a shell, and lead from the mesh's folder.
 * @typedef {object} Source
 * @property {string} input
 * @property {string} strip Where its strips would go, in each of three formats.
 * @property {string} ply
 * @property {string} glb
 * @property {boolean} outsideFiles
 * @property {string[]} textures
 * @property {string[]} motions
 * @property {string[]} pose Flags.
 */

/** @param {Source} source */
function readingFlags({ outsideFiles, textures, motions, pose }) {
  return [
    ...(outsideFiles ? ["--outside-files"] : []),
    ...textures.map((path) => `--textures=${path}`),
    ...motions.map((path) => `--motion=${path}`),
    ...pose,
  ];
}

/**
 * @param {Source} source
 * @param {"strip" | "ply" | "glb"} format
 */
export function stripCommand(source, format) {
  return ["trilace strip", source.input, source[format], ...readingFlags(source)].join(" ");
}

/** @param {Source} source */
export function raycastCommand(source) {
  return ["trilace raycast", source.input, ...readingFlags(source)].join(" ");
}
