// Fits the GLB of src/wasm/page/previews.cpp to what three.js's loader can draw here.

import { Matrix4, Quaternion, Vector3 } from "three";

import { type Files, pathOfUrl, resolve } from "../paths.ts";
import { previewFolder } from "../pipeline.ts";

interface Node {
  name?: string;
  mesh?: number;
  children?: number[];
  matrix?: number[];
  translation?: number[];
  rotation?: number[];
  scale?: number[];
  extensions?: Record<string, { visible?: boolean }>;
}

export interface Document {
  scene?: number;
  scenes?: { nodes?: number[] }[];
  nodes?: Node[];
  meshes?: unknown[];
  buffers?: { uri?: string }[];
  images?: { uri?: string }[];
  textures?: { source?: number; extensions?: Record<string, { source?: number }> }[];
  materials?: Record<string, unknown>[];
  animations?: unknown[];
  skins?: unknown[];
  extensionsUsed?: string[];
  extensionsRequired?: string[];
}

/** Above so many nodes, a scene that stands still is drawn by instancing. */
const mostNodes = 5000;
const ktx2 = "KHR_texture_basisu";

export const isVisible = (node: Node) => node.extensions?.KHR_node_visibility?.visible !== false;

/** Every URI that is left is one of `addressOf`'s, so that loading makes no request. */
export async function readDocument(glb: Blob, files: Files, addressOf: (blob: Blob) => string) {
  const [jsonAt, chunkHeader] = [20, 8];
  const jsonEnd =
    jsonAt + new DataView(await glb.slice(0, jsonAt).arrayBuffer()).getUint32(12, true);
  const json: Document = JSON.parse(await glb.slice(jsonAt, jsonEnd).text());
  if (json.buffers) json.buffers[0].uri = addressOf(glb.slice(jsonEnd + chunkHeader));
  if (!json.scenes?.length) addScene(json);
  const isMissing = (json.images ?? []).map((image) => {
    if (image.uri === undefined) return false;
    const file = files.get(resolve(previewFolder, pathOfUrl(image.uri)));
    image.uri = file && addressOf(file);
    return !file;
  });
  const warnings = json.extensionsRequired?.includes(ktx2)
    ? ["KTX2 textures are kept, but not drawn here"]
    : [];
  // The loader would refuse the file or complain. What it knows it finds in the lists that stay.
  delete json.extensionsRequired;
  const canDraw = (index: number) => {
    const texture = json.textures?.[index];
    const others = Object.entries(texture?.extensions ?? {}).filter(([name]) => name !== ktx2);
    const source = others[0]?.[1].source ?? texture?.source;
    return source !== undefined && !isMissing[source];
  };
  for (const material of json.materials ?? []) dropTextures(material, canDraw);
  return { json, warnings };
}

/** A file with no scene shows all its nodes, or else all its meshes. */
function addScene(json: Document) {
  if (!json.nodes?.length) json.nodes = json.meshes?.map((_, mesh) => ({ mesh })) ?? [];
  const children = new Set(json.nodes.flatMap((node) => node.children ?? []));
  Object.assign(json, {
    scene: 0,
    scenes: [{ nodes: [...json.nodes.keys()].filter((id) => !children.has(id)) }],
  });
}

function dropTextures(holder: Record<string, unknown>, canDraw: (index: number) => boolean) {
  for (const [key, value] of Object.entries(holder)) {
    if (typeof value !== "object" || value === null || key === "extras") continue;
    if (!key.endsWith("Texture") || !("index" in value)) {
      dropTextures(value as Record<string, unknown>, canDraw);
    } else if (!canDraw(value.index as number)) {
      delete holder[key];
      // Without its texture, either factor would cover the whole surface.
      if (key === "emissiveTexture") delete holder.emissiveFactor;
      if (key === "metallicRoughnessTexture") holder.metallicFactor = 0;
    }
  }
}

function matrixOf({
  matrix,
  translation = [0, 0, 0],
  rotation = [0, 0, 0, 1],
  scale = [1, 1, 1],
}: Node) {
  if (matrix) return new Matrix4().fromArray(matrix);
  return new Matrix4().compose(
    new Vector3(...translation),
    new Quaternion(...rotation),
    new Vector3(...scale),
  );
}

/**
 * Leaves one node for each mesh, if there are very many. Gives the matrices of each of those, or
 * nothing if the document stays as it is.
 */
export function gatherInstances(json: Document) {
  const nodes = json.nodes ?? [];
  const hasGpuInstances = json.extensionsUsed?.includes("EXT_mesh_gpu_instancing");
  if (nodes.length <= mostNodes || json.animations || json.skins || hasGpuInstances)
    return undefined;
  const byMesh = new Map<number, Matrix4[]>();
  const roots = json.scenes?.[json.scene ?? 0]?.nodes ?? [];
  const waiting = roots.map((id) => ({ node: nodes[id], above: new Matrix4() }));
  for (const { node, above } of waiting) {
    if (!isVisible(node)) continue;
    const matrix = matrixOf(node).premultiply(above);
    if (node.mesh !== undefined) {
      if (!byMesh.has(node.mesh)) byMesh.set(node.mesh, []);
      byMesh.get(node.mesh)!.push(matrix);
    }
    for (const id of node.children ?? []) waiting.push({ node: nodes[id], above: matrix });
  }
  json.nodes = Array.from(byMesh.keys(), (mesh) => ({ mesh }));
  Object.assign(json, { scene: 0, scenes: [{ nodes: [...json.nodes.keys()] }] });
  return [...byMesh.values()];
}
