// Compiled against the installed npm package, with neither Node's types nor a browser's, then run.
import { type Hits, load } from "trilace";
import { load as loadQueries } from "trilace/query";
import { load as loadVerbs, VerbError } from "trilace/verbs";

const { order, pack, unpack, open, createWorld } = await load();
const ordered: Uint32Array = order([0, 1, 2], 3, { effort: "fast" });
const { bytes } = pack(ordered, [0, 0, 0, 1, 0, 0, 0, 1, 0]);
if (unpack(bytes).groups[0].count !== 3) throw new Error("the triangle is not unpacked");
const small = (await loadQueries()).open(bytes);
if (small.nearest([0, 0, 3]).distance[0] !== 3) throw new Error("the nearest point is wrong");
const lace = open(bytes);
const hits: Hits = lace.raycast([0.25, 0.25, 2, 0, 0, -1]);
if (hits.t[0] !== 2) throw new Error(`the hit is at ${hits.t[0]}`);

const world = createWorld();
const door = world.add(lace.filtered({ cull: "back", skipMaterials: [0] }));
const swept = world.sweep([0.25, 0.25, 2, 0.25, 0.25, 3, 0.5, 0, 0, -2], { layers: 1 });
if (swept.instance[0] !== door) throw new Error(`the sweep meets ${swept.instance[0]}`);
// @ts-expect-error: only a world has instances.
export const alone = () => lace.raycast([], {}, hits).instance;

// @ts-expect-error: the types know the efforts.
export const misspelt = () => order(ordered, 3, { effort: "quick" });

const verbs = await loadVerbs();
const text = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
const files = new Map([["one.obj", Uint8Array.from(text, (letter) => letter.charCodeAt(0))]]);
verbs.optimize("one.obj", "one.glb", { files, cache: "amd", batchVertices: 32 });
verbs.pack("one.glb", "one.lace", { files, sourceIds: true, memory: "1G" });
const { rows } = verbs.raycast("one.lace", { files, ray: [[0.25, 0.25, 2, 0, 0, -1]] });
if (rows[0].t !== 2) throw new Error(`the hit is at ${rows[0].t}`);

export const errorsOf = (error: unknown): string[] =>
  error instanceof VerbError ? error.report.errors : [];
// @ts-expect-error: the types know each verb's options.
export const misplaced = () => verbs.pack("one.glb", "one.lace", { effort: "best" });
// @ts-expect-error: and its operands.
export const lacking = () => verbs.optimize("one.obj");
