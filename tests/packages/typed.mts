// Compiled against the installed npm package, with neither Node's types nor a browser's, then run.
import { type Hits, load } from "trilace";

const { order, pack, open } = await load();
const ordered: Uint32Array = order([0, 1, 2], 3, { effort: "fast" });
const lace = open(pack(ordered, [0, 0, 0, 1, 0, 0, 0, 1, 0]).bytes);
const hits: Hits = lace.raycast([0.25, 0.25, 2, 0, 0, -1]);
if (hits.t[0] !== 2) throw new Error(`the hit is at ${hits.t[0]}`);

// @ts-expect-error: the types know the efforts.
export const misspelt = () => order(ordered, 3, { effort: "quick" });
