// The tree of a scene's nodes, to hide or to fit to.

import type { Material, Mesh, Object3D } from "three";

import { byId, element } from "../dom.ts";
import { drawnIn } from "../scene/materials.ts";
import { pointsOf } from "../scene/points.ts";
import type { ShownScene } from "../scene/shown_scene.ts";
import type { Stage } from "../stage/stage.ts";
import { grouped } from "../words.ts";

const rowsAtOnce = 200;

/** A node's name, or else its mesh's. A primitive has its material's, or else a number. */
export function nameOfPart(part: Object3D): string {
  const { name, node } = part.userData;
  if (node !== undefined)
    return name || part.name.replace(/^mesh_(\d+).*/, "Mesh $1") || `Node ${node}`;
  return (
    ([(part as Mesh).material].flat()[0] as Material | undefined)?.name ||
    `Primitive ${part.parent?.children.indexOf(part)}`
  );
}

function childrenOf(part: Object3D) {
  const isOwn = (child: Object3D) => child.userData.node !== undefined || child.name !== "";
  return part.children.filter((child) => isOwn(child) && drawnIn(child).length > 0);
}

/** Parts by their names and their places among those so named, which a job does not change. */
function keysOf({ model }: ShownScene) {
  const [keys, counts] = [new Map<Object3D, string>(), new Map<string, number>()];
  model.traverse((part) => {
    const name = nameOfPart(part);
    counts.set(name, (counts.get(name) ?? 0) + 1);
    keys.set(part, `${counts.get(name)} ${name}`);
  });
  return keys;
}

class PartTree {
  #twins = new Map<string, Object3D>();
  readonly #keys: Map<Object3D, string>;
  /** Those that the user has hidden or shown. */
  readonly #changed = new Set<Object3D>();

  constructor(
    readonly before: ShownScene,
    private readonly stage: Stage,
  ) {
    this.#keys = keysOf(before);
    byId("parts").replaceChildren(...this.#rowsOf(childrenOf(before.model)));
  }

  follow(after?: ShownScene) {
    this.#twins = new Map(after ? Array.from(keysOf(after), ([part, key]) => [key, part]) : []);
    for (const part of this.#changed) this.#setVisible(part, part.visible);
  }

  #setVisible(part: Object3D, isVisible: boolean) {
    this.#changed.add(part);
    for (const each of [part, this.#twins.get(this.#keys.get(part)!)])
      if (each) each.visible = isVisible;
    this.stage.redraw();
  }

  #rowsOf(parts: Object3D[]): HTMLElement[] {
    const rows = parts.slice(0, rowsAtOnce).map((part) => this.#rowOf(part, parts.length === 1));
    if (parts.length <= rowsAtOnce) return rows;
    const more = element(
      "li",
      "",
      element("button", "", `${grouped(parts.length - rowsAtOnce)} more`),
    );
    more.onclick = () => more.replaceWith(...this.#rowsOf(parts.slice(rowsAtOnce)));
    return [...rows, more];
  }

  #rowOf(given: Object3D, isOpen: boolean) {
    // Exporters wrap a model in nodes that hold nothing else.
    let [part, children] = [given, childrenOf(given)];
    while (children.length === 1 && part.visible && !("geometry" in part))
      [part, children] = [children[0], childrenOf(children[0])];
    const name = nameOfPart(part);
    const box = element("input", { type: "checkbox", checked: part.visible });
    box.onchange = () => this.#setVisible(part, box.checked);
    const fit = element("button", { className: "fit", ariaLabel: `Fit to ${name}` }, "Fit");
    fit.onclick = () => this.stage.fit(pointsOf(part, 100_000));
    const fold = element("button", {
      className: "fold",
      ariaLabel: `Parts of ${name}`,
      ariaExpanded: "false",
    });
    const list = element("ul", { hidden: true });
    fold.disabled = children.length === 0;
    fold.onclick = () => {
      if (!list.firstChild) list.append(...this.#rowsOf(children));
      list.hidden = !list.hidden;
      fold.ariaExpanded = String(!list.hidden);
    };
    if (isOpen) fold.click();
    return element(
      "li",
      "",
      element("div", "", fold, element("label", { title: name }, box, name), fit),
      list,
    );
  }
}

let tree: PartTree | undefined;

export function offerParts([before, after]: ShownScene[], stage: Stage) {
  if (tree?.before !== before) tree = new PartTree(before, stage);
  tree.follow(after);
}
