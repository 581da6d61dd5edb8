import type { Asset, Source } from "./asset.ts";
import { PaintedModel } from "./painted/painted_model.ts";
import { call, previewFolder, type Watch } from "./pipeline.ts";
import { ShownScene } from "./scene/shown_scene.ts";
import type { Space } from "./stage/space.ts";
import type { Drawing } from "./worker/answers.ts";

/** `model` is the size of a FIFO, "nvidia" or "amd". */
export const drawingOf = async (source: Source, model: string, watch?: Watch) =>
  (await call("draw", { model }, source, watch)).answer;

/** A file before or after a job. Each way of showing it is made when a view first needs it. */
export class Side {
  #painted?: { model: string; made: Promise<PaintedModel> };
  #scene?: Promise<ShownScene>;
  #meshlets?: PaintedModel;
  readonly #ending = new AbortController();

  constructor(
    readonly source: Source & Pick<Asset, "stored">,
    private readonly space: Space,
    private readonly known: { drawing?: [model: string, drawing: Drawing]; meshlets?: Drawing },
  ) {}

  meshlets() {
    const { meshlets } = this.known;
    return meshlets && (this.#meshlets ??= new PaintedModel(meshlets, this.space));
  }

  painted(model: string) {
    if (this.#painted?.model === model) return this.#painted.made;
    const [knownModel, known] = this.known.drawing ?? [];
    const drawing =
      knownModel === model
        ? Promise.resolve(known!)
        : drawingOf(this.source, model, { signal: this.#ending.signal });
    const earlier = this.#painted?.made;
    this.#painted = { model, made: drawing.then((made) => new PaintedModel(made, this.space)) };
    // It is drawn until the new one is on the stage.
    const releaseEarlier = () => setTimeout(() => release(earlier));
    this.#painted.made.then(releaseEarlier, releaseEarlier);
    return this.#painted.made;
  }

  scene() {
    return (this.#scene ??= this.#loadScene());
  }

  async #loadScene() {
    const path = `${previewFolder}/scene.glb`;
    const previewOf = (source: Source) =>
      call("preview", { preview: path }, source, { signal: this.#ending.signal });
    // The stored model has the console's blending, but the scan may have had further textures.
    const { stored, files } = this.source;
    const own = stored && (await previewOf(stored).catch(() => undefined));
    const isWhole = own && own.answer.missingTextures! <= stored.missingTextures;
    const { answer, written } = isWhole ? own : await previewOf(this.source);
    return ShownScene.load(written.get(path)!, new Map([...files, ...written]), this.space, answer);
  }

  dispose() {
    this.#ending.abort();
    release(this.#painted?.made);
    release(this.#scene);
    this.#meshlets?.dispose();
  }
}

/** Whoever waited for it has heard of a failure. */
function release(held?: Promise<{ dispose(): void }>) {
  held?.then(
    (made) => made.dispose(),
    () => {},
  );
}
