import type { Asset } from "../asset.ts";
import type { Side } from "../side.ts";
import type { Space } from "../stage/space.ts";
import type { Pane, Stage } from "../stage/stage.ts";

/** What the views share. */
export interface Subject {
  stage: Stage;
  asset: Asset;
  space: Space;
  /** Before, and after if a job has a result. */
  sides: Side[];
  /** The size of a FIFO, "nvidia" or "amd". */
  cacheModel: string;
}

export interface Shown {
  /** One for each side, or for the first alone. */
  panes: (Pane | undefined)[];
  captions?: string[];
  /** Of what cannot be drawn. */
  warnings?: string[];
}

/** A tab. It loads what it needs, and gives the step that changes the page, which may be dropped. */
export interface View {
  prepare(subject: Subject): Promise<() => Shown>;
  /** Called when the tab is left. */
  leave?(): void;
}

export const paintedModels = ({ sides, cacheModel }: Subject) =>
  Promise.all(sides.map((side) => side.painted(cacheModel)));
